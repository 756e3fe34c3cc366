//! The engine on show: a side panel with its live figures.

mod history;
mod knobs;
mod plot;
mod prediction;
mod report;

use archers_rules::Battle;
use eframe::egui::{
    Align, Frame, Label, Layout, Panel, RichText, ScrollArea, Sense, TextStyle, Ui, vec2,
};
use lockstride::{SeatStatus, Smoothing};

use self::plot::Plot;
use crate::home::Home;
use crate::roster::Roster;
use crate::venue::{Arrangement, Venue};
use crate::words::Player;
use crate::{theme, widgets, words};
pub(crate) use history::History;
pub(crate) use knobs::{choose_pacing, choose_peers};
pub(crate) use report::Report;

const WIDTH: f32 = 328.0;
const GAP: f32 = 5.0;

/// Gives the arrangement that the player wants a skirmish changed to.
pub(crate) fn show(
    ui: &mut Ui,
    venue: &mut Venue,
    history: &History,
    roster: &Roster,
    home: &mut Home,
) -> Option<Arrangement> {
    let frame = Frame::new().fill(theme::SLATE).inner_margin(12);
    let panel =
        Panel::right("engine").exact_size(WIDTH).resizable(false).frame(frame).show(ui, |ui| {
            let style = ui.style_mut();
            for text in [TextStyle::Body, TextStyle::Button] {
                style.text_styles.entry(text).and_modify(|font| font.size = 13.0);
            }
            style.spacing.item_spacing = vec2(GAP, GAP);
            style.spacing.button_padding = vec2(8.0, 3.0);
            style.spacing.interact_size.y = 22.0;
            let scrolled = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                let is_networked = !matches!(venue, Venue::Replay(..));
                show_state(ui, venue);
                show_plots(ui, history, is_networked);
                if is_networked {
                    prediction::show(ui, venue.session(), history, &mut home.predicting);
                    widgets::section(ui, "Each player's lag");
                    roster.players.iter().for_each(|player| show_lag(ui, player, history, roster));
                }
                widgets::section(ui, "Motion between ticks");
                let ways = [
                    (Smoothing::Interpolate, "Interpolate"),
                    (Smoothing::Extrapolate, "Extrapolate"),
                    (Smoothing::Off, "None"),
                ];
                ui.horizontal(|ui| widgets::choice(ui, &mut home.smoothing, ways));
                match venue {
                    Venue::Skirmish(skirmish) => knobs::show(ui, skirmish),
                    _ => None,
                }
            });
            scrolled.inner
        });
    panel.inner
}

fn show_state(ui: &mut Ui, venue: &Venue) {
    let session = venue.session();
    let stats = session.stats();
    let carrier = stats.carrier.map(|name| format!(" · {name}")).unwrap_or_default();
    widgets::caption(ui, &format!("Lockstride{carrier}"));
    ui.horizontal(|ui| {
        ui.label(format!("Tick {}", words::count(session.tick())));
        widgets::from_right(ui, |ui| {
            let hash = ui.label(RichText::new(format!("{:016x}", session.hash())).monospace());
            hash.on_hover_text(
                "The hash of every state so far. All peers have the same one at this tick.",
            );
            ui.weak("hash");
        });
    });
    if venue.hides_enemies() {
        // The state's size would tell the enemy's numbers too.
        ui.weak(format!("{} ticks/s", stats.tick_rate));
        return;
    }
    let soldiers = words::count(session.current().map_or(0, Battle::soldiers));
    let snapshot = words::bytes(stats.snapshot_bytes);
    ui.weak(format!("{soldiers} soldiers · {snapshot} of state · {} ticks/s", stats.tick_rate));
}

fn show_plots(ui: &mut Ui, history: &History, is_networked: bool) {
    let time = |title, meaning, colour, least_top| Plot {
        title,
        meaning,
        colour,
        least_top,
        format: |ms| format!("{ms:.*} ms", usize::from(ms < 10.0)),
    };
    let traffic = |title, meaning| Plot {
        title,
        meaning,
        colour: theme::SKY,
        least_top: 1000.0,
        format: |bytes| format!("{}/s", words::bytes(bytes as u64)),
    };
    let plots = [
        (
            time("Frame", "The longest frame of each quarter of a second.", theme::GOLD, 34.0),
            &history.frame_ms,
        ),
        (
            time(
                "Tick",
                "The step, the snapshot, its hash and the copy for drawing.",
                theme::GOLD,
                5.0,
            ),
            &history.tick_ms,
        ),
        (time("Round trip", "To the relay and back.", theme::GOOD, 100.0), &history.round_trip_ms),
        (
            time("Command", "From sending the last command until it ran.", theme::GOOD, 200.0),
            &history.latency_ms,
        ),
        (
            traffic("Sent", "Only commands and hashes are sent, never units."),
            &history.up_bytes_per_s,
        ),
        (traffic("Received", "The turns, with everyone's commands."), &history.down_bytes_per_s),
    ];
    let width = (ui.available_width() - GAP) / 2.0;
    for pair in plots.chunks(2).take(if is_networked { 3 } else { 1 }) {
        ui.horizontal(|ui| pair.iter().for_each(|(plot, series)| plot.show(ui, series, width)));
    }
}

fn show_lag(ui: &mut Ui, player: &Player, history: &History, roster: &Roster) {
    let (colour, text) = match (player.status, player.stats) {
        (SeatStatus::Playing, Some(stats)) if stats.is_present => {
            let (ticks, ms) = (stats.ticks_behind, stats.round_trip.as_millis());
            (theme::TEXT, format!("{ticks} tick{} · {ms} ms", if ticks == 1 { "" } else { "s" }))
        }
        (SeatStatus::Playing, Some(_)) => (theme::BAD, "silent".into()),
        (SeatStatus::Playing, None) => (theme::MUTED, "–".into()),
        (SeatStatus::Resigned, _) => (theme::MUTED, "resigned".into()),
        _ => (theme::MUTED, "played by a bot".into()),
    };
    widgets::from_right(ui, |ui| {
        ui.allocate_ui(vec2(104.0, 20.0), |ui| {
            ui.set_min_width(104.0);
            ui.colored_label(colour, text)
                .on_hover_text("Ticks behind the newest turn, and the round trip.");
        });
        let (rect, _) = ui.allocate_exact_size(vec2(80.0, 16.0), Sense::hover());
        if let Some(series) = history.ticks_behind.get(player.seat.index()) {
            plot::line(ui, rect, series, 10.0, theme::GOOD);
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            widgets::swatch(ui, roster.colour(player.seat));
            ui.add(Label::new(roster.name(player.seat)).truncate());
        });
    });
}
