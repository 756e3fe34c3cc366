//! Pause and speed, and the buttons for the panel and the menu.

use eframe::egui::{Align2, Button, Key, Label, Rect, Ui, vec2};
use lockstride::Status;

use crate::home::Home;
use crate::roster::Roster;
use crate::venue::Venue;
use crate::{theme, widgets, words};

const SPEEDS: [u32; 7] = [25, 50, 100, 150, 200, 400, 800];

/// What the toolbar's buttons turn on.
pub(super) struct Switches<'a> {
    pub(super) shows_panel: &'a mut bool,
    pub(super) shows_menu: &'a mut bool,
}

pub(super) fn show(
    ui: &Ui,
    field: Rect,
    venue: &mut Venue,
    roster: &Roster,
    switches: Switches<'_>,
    home: &mut Home,
) {
    widgets::floating("toolbar", field.shrink(10.0), Align2::RIGHT_TOP).show(ui.ctx(), |ui| {
        theme::glass().show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.horizontal(|ui| {
                if venue.session().is_disputed() {
                    ui.colored_label(theme::BAD, "This match is disputed")
                        .on_hover_text(words::DISPUTE);
                    ui.add_space(6.0);
                }
                if venue.session().is_fork() {
                    ui.colored_label(theme::BAD, "This is a fork").on_hover_text(words::FORK);
                    ui.add_space(6.0);
                }
                let watching = venue.session().spectators().len();
                if watching > 0 {
                    ui.label(format!("{watching} watching")).on_hover_text("The menu lists them");
                }
                show_tempo(ui, venue, roster, home);
                let panel = widgets::named(
                    ui,
                    "Engine",
                    Button::new("Engine").selected(*switches.shows_panel),
                );
                *switches.shows_panel ^=
                    panel.on_hover_text("F2").clicked() | widgets::hotkey(ui, &[Key::F2]);
                *switches.shows_menu |= widgets::button(ui, "Menu").on_hover_text("Esc").clicked();
            });
        });
    });
}

fn show_tempo(ui: &mut Ui, venue: &mut Venue, roster: &Roster, home: &mut Home) {
    let is_replay = matches!(venue, Venue::Replay(..));
    let is_running = venue.is_live() && venue.session().outcome().is_none();
    let session = venue.session_mut();
    if is_replay || is_running && session.seat().is_some() {
        let is_paused = matches!(session.status(), Status::Paused { .. });
        let text = if is_paused { "Resume" } else { "Pause" };
        let button = widgets::named(ui, text, Button::new(text).min_size(vec2(80.0, 0.0)));
        if button.on_hover_text("Space").clicked() | widgets::hotkey(ui, &[Key::Space, Key::P]) {
            home.check(if is_paused { session.resume() } else { session.pause() });
        }
    }
    let speed = session.stats().speed_percent;
    let may_set = is_replay || is_running && roster.is_owner();
    let mut step = |ui: &mut Ui, text, keys: &[Key], next: Option<u32>| {
        let is_asked = may_set && widgets::button(ui, text).clicked() | widgets::hotkey(ui, keys);
        if let Some(next) = next.filter(|_| is_asked) {
            home.check(session.set_speed(next));
        }
    };
    step(ui, "−", &[Key::Minus], SPEEDS.into_iter().rfind(|&it| it < speed));
    ui.add_sized(vec2(46.0, 28.0), Label::new(format!("{speed}%")));
    step(ui, "+", &[Key::Plus, Key::Equals], SPEEDS.into_iter().find(|&it| it > speed));
}
