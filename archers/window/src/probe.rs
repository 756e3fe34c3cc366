//! Reports what the window shows as JSON, for the tests that drive it from outside.

use std::collections::BTreeMap;
use std::time::Duration;

use archers_rules::{Battle, UnitView};
use eframe::egui::{Context, Pos2};
use lockstride::{GameTime, Session, Status};
use serde::Serialize;
use serde_json::{Value, json};

use crate::home::Home;
use crate::play::Play;
use crate::{Observer, buttons};

const PERIOD: Duration = Duration::from_millis(200);
/// The report lists a sample of the player's soldiers, by their indexes, of about this size.
const SAMPLE: u32 = 400;
const MAX_BUSY_FRAMES: usize = 2000;

pub(crate) struct Probe {
    observer: Observer,
    reported_at: Duration,
    frames: u64,
    ticks_run: u64,
    /// One in so many soldiers is listed.
    stride: Option<u32>,
    catch_up: Vec<BusyFrame>,
    /// The last frame and when it began, if it was a busy one.
    last_busy: Option<(BusyFrame, Duration)>,
}

/// A frame that has caught up or sought.
#[derive(Serialize)]
struct BusyFrame {
    is_behind: bool,
    ticks: u64,
    update_ms: f64,
    /// Until the next frame, so with all drawing.
    frame_ms: f64,
}

impl Probe {
    pub(crate) fn new(observer: Observer) -> Self {
        Self {
            observer,
            reported_at: Duration::ZERO,
            frames: 0,
            ticks_run: 0,
            stride: None,
            catch_up: Vec::new(),
            last_busy: None,
        }
    }

    /// Looks at the frame that began at `now`, and whose update took `update_time`.
    pub(crate) fn observe(
        &mut self,
        context: &Context,
        screen: &str,
        play: Option<&Play>,
        home: &Home,
        now: Duration,
        update_time: Duration,
    ) {
        self.frames += 1;
        match play {
            Some(play) => self.time_frame(play.venue.session(), now, update_time),
            None => self.stride = None,
        }
        if now - self.reported_at < PERIOD {
            return;
        }
        self.reported_at = now;
        let pixels = |point: Pos2| {
            [point.x, point.y].map(|it| (it * context.pixels_per_point()).round() as i32)
        };
        let buttons: BTreeMap<_, _> = buttons::places(context)
            .into_iter()
            .map(|(name, rect)| (name, pixels(rect.center())))
            .collect();
        let mut report = play.map_or_else(|| json!({}), describe);
        report["screen"] = screen.into();
        report["frames"] = self.frames.into();
        report["buttons"] = json!(buttons);
        report["name"] = json!(home.profile.name);
        report["problem"] = json!(home.problem);
        report["catch_up"] = json!(self.catch_up);
        report["selected"] = home.field.selected().len().into();
        let place = |unit: UnitView| {
            let is_selected = home
                .field
                .selected()
                .binary_search_by_key(&unit.id.index(), |id| id.index())
                .is_ok();
            let battle = play.and_then(|play| play.venue.session().current());
            json!({
                "id": unit.id.index(),
                "at": home.field.on_screen(unit.at).map(pixels),
                "selected": is_selected,
                "has_goal": battle.is_some_and(|it| it.world().goals(unit.id).next().is_some()),
            })
        };
        let champion = play.and_then(|play| {
            let session = play.venue.session();
            let battle = session.frame().current()?;
            let champion = battle.champion(session.seat()?)?;
            let at = battle.unit(champion.unit()?)?.at;
            Some(json!({
                "cell": at.to_f32(),
                "at": home.field.on_screen(at).map(pixels),
                "has_charged": champion.next_charge() > GameTime::ZERO,
            }))
        });
        report["champion"] = json!(champion);
        let soldiers = play.and_then(|play| self.sample(play.venue.session())).unwrap_or_default();
        report["soldiers"] = soldiers.into_iter().map(place).collect();
        (self.observer)(&report.to_string());
    }

    fn sample(&mut self, session: &Session<Battle>) -> Option<Vec<UnitView>> {
        let (battle, seat) = (session.current()?, session.seat()?);
        let stride =
            *self.stride.get_or_insert(battle.sides().get(seat.index())?.soldiers() / SAMPLE + 1);
        let ids = battle.world().ids().iter().filter(|id| id.index().is_multiple_of(stride));
        Some(
            ids.filter_map(|id| battle.unit(id))
                .filter(|it| it.seat == seat && it.kind.is_soldier())
                .collect(),
        )
    }

    fn time_frame(&mut self, session: &Session<Battle>, now: Duration, update_time: Duration) {
        let ms = |time: Duration| time.as_secs_f64() * 1000.0;
        let ticks_run = session.stats().ticks_run;
        let ticks = ticks_run.saturating_sub(std::mem::replace(&mut self.ticks_run, ticks_run));
        if let Some((frame, began)) = self.last_busy.take() {
            self.catch_up.push(BusyFrame { frame_ms: ms(now - began), ..frame });
            self.catch_up.truncate(MAX_BUSY_FRAMES);
        }
        // The frame that gets there is no longer behind, but has run more than a second's ticks.
        let is_behind =
            matches!(session.status(), Status::CatchingUp { .. } | Status::Seeking { .. });
        if is_behind || ticks > session.stats().tick_rate.into() {
            self.last_busy = Some((
                BusyFrame { is_behind, ticks, update_ms: ms(update_time), frame_ms: 0.0 },
                now,
            ));
        }
    }
}

fn describe(play: &Play) -> Value {
    let session = play.venue.session();
    let (status, agreed) = match session.status() {
        Status::Connecting => ("connecting", None),
        Status::Lobby => ("lobby", None),
        Status::Loading { .. } => ("loading", None),
        Status::Playing => ("playing", None),
        Status::CatchingUp { .. } => ("catching_up", None),
        Status::Waiting { .. } => ("waiting", None),
        Status::Paused { .. } => ("paused", None),
        Status::Reconnecting => ("reconnecting", None),
        Status::Migrating => ("migrating", None),
        Status::Seeking { .. } => ("seeking", None),
        Status::ReplayEnded { .. } => ("replay_ended", None),
        Status::Finishing => ("finishing", None),
        Status::Finished { agreed, .. } => ("finished", Some(agreed)),
        _ => ("ended", None),
    };
    let sides = session.current().map_or(&[][..], Battle::sides);
    json!({
        "status": status,
        "agreed": agreed,
        "disputed": session.is_disputed(),
        "forked": session.is_fork(),
        "reach": session.reach().map(|reach| reach.to_string()),
        "error": session.error().map(ToString::to_string),
        "banner": play.banner.text,
        "invite": session.invite(),
        "seat": session.seat().map(|seat| seat.number()),
        "tick": session.tick(),
        "ticks_ahead": session.stats().prediction_depth,
        "hash": format!("{:016x}", session.hash()),
        "transport": session.stats().carrier,
        "commands_run": sides.iter().map(|side| side.tally().count()).sum::<u64>(),
        "commands_sent": play.commander.commands_sent,
        "desync": play.report.as_ref().map(|report| report.desync.to_string()),
    })
}
