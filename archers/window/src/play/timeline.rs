//! The replay viewer's timeline, and playing on from where it stands.

use archers_rules::{Battle, Setup};
use eframe::egui::{ComboBox, Frame, Key, Panel, Rect, Sense, Ui, pos2, remap_clamp, vec2};
use lockstride::{Replay, Seat, Session};

use crate::go::{Go, Saved};
use crate::home::Home;
use crate::roster::Roster;
use crate::venue::{Arrangement, Opening, Plan};
use crate::{buttons, theme, widgets, words};

#[derive(Default)]
pub(super) struct Timeline {
    /// The tick that the pointer holds, which has been sought.
    held: Option<u64>,
    /// The seat to play from here.
    seat: u8,
}

impl Timeline {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session<Battle>,
        replay: &Replay,
        roster: &Roster,
        home: &mut Home,
    ) -> Option<Go> {
        let frame = Frame::new().fill(theme::SLATE).inner_margin(12);
        let panel = Panel::bottom("timeline").frame(frame).resizable(false).show(ui, |ui| {
            widgets::from_right(ui, |ui| {
                let go = self.offer_playing(ui, session, roster, home);
                if widgets::button(ui, "Step").on_hover_text("One tick (.)").clicked()
                    | widgets::hotkey(ui, &[Key::Period])
                {
                    home.check(session.single_step());
                }
                let time = |tick| words::clock(tick / u64::from(replay.tick_rate().max(1)));
                let (now, end) = (self.held.unwrap_or(session.tick()), *replay.ticks().end());
                ui.monospace(format!("{} / {}", time(now), time(end)));
                let held = show_track(ui, replay, session.tick(), self.held);
                if let Some(tick) = held.filter(|_| held != self.held) {
                    home.check(session.seek(tick));
                }
                self.held = held;
                go
            })
        });
        panel.inner
    }

    fn offer_playing(
        &mut self,
        ui: &mut Ui,
        session: &Session<Battle>,
        roster: &Roster,
        home: &mut Home,
    ) -> Option<Go> {
        let seat = Seat::new(self.seat);
        let seats = ComboBox::from_id_salt("seat").width(130.0).truncate();
        ui.allocate_ui(vec2(140.0, 28.0), |ui| {
            seats.selected_text(format!("as {}", roster.name(seat))).show_ui(ui, |ui| {
                for player in &roster.players {
                    ui.selectable_value(
                        &mut self.seat,
                        player.seat.number(),
                        roster.name(player.seat),
                    );
                }
            })
        });
        let buttons = ui.add_enabled_ui(session.outcome().is_none(), |ui| {
            let plays = widgets::main_button(ui, "Play from here").clicked();
            (plays, widgets::button(ui, "Host from here").clicked())
        });
        let (plays, hosts) = buttons.inner;
        let save = (plays || hosts).then(|| home.check(session.save()))??;
        if hosts {
            return Some(Go::Host(Saved {
                save,
                seat,
                has_fog: session.setup().is_some_and(Setup::has_fog),
            }));
        }
        Some(Go::play(Plan::Skirmish(Opening::Saved { save, seat }, Arrangement::default())))
    }
}

/// Gives the tick that the pointer holds.
fn show_track(ui: &mut Ui, replay: &Replay, tick: u64, held: Option<u64>) -> Option<u64> {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 28.0), Sense::click_and_drag());
    let rail = Rect::from_center_size(rect.center(), vec2(rect.width() - 16.0, 6.0));
    buttons::note(ui, "Timeline", rail);
    let (first, last) = replay.ticks().into_inner();
    let ticks = first as f64..=last.max(first + 1) as f64;
    let width = f64::from(rail.left())..=f64::from(rail.right());
    let x = |tick: u64| remap_clamp(tick as f64, ticks.clone(), width.clone()) as f32;
    let painter = ui.painter();
    painter.rect_filled(rail, 3, theme::RAISED);
    painter.rect_filled(rail.with_max_x(x(tick)), 3, theme::GOLD);
    for gap in replay.gaps().take(1000) {
        painter.rect_filled(
            rail.with_min_x(x(gap.start)).with_max_x(x(gap.end) + 1.0),
            0,
            theme::BAD,
        );
    }
    for line in replay.chat().take(1000) {
        painter.circle_filled(pos2(x(line.tick), rail.top() - 6.0), 2.0, theme::GOOD);
    }
    painter.circle(
        pos2(x(held.unwrap_or(tick)), rail.center().y),
        7.0,
        theme::TEXT,
        (1.0, theme::INK),
    );
    let pointer = response.interact_pointer_pos()?;
    Some(remap_clamp(f64::from(pointer.x), width, ticks).round() as u64)
}
