//! Who watches, for all to see and for the owner to remove.

use archers_rules::Battle;
use eframe::egui::{Align, Button, Label, Layout, Ui};
use lockstride::Session;

use crate::home::Home;
use crate::roster::Roster;
use crate::widgets;

/// Shows nothing if nobody watches.
pub(super) fn show(ui: &mut Ui, session: &mut Session<Battle>, roster: &Roster, home: &mut Home) {
    let spectators = session.spectators().to_vec();
    if !spectators.is_empty() {
        widgets::caption(ui, "Watching");
    }
    for spectator in spectators {
        widgets::from_right(ui, |ui| {
            if roster.is_owner() {
                if small_button(ui, "Ban", BAN_HINT) {
                    home.check(session.ban_spectator(spectator.id));
                }
                if small_button(ui, "Remove", KICK_HINT) {
                    home.check(session.kick_spectator(spectator.id));
                }
            }
            let name = if spectator.name.is_empty() { "A spectator" } else { &spectator.name };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(name).truncate());
            });
        });
    }
}

const KICK_HINT: &str = "They can come back with the invite";
const BAN_HINT: &str = "Nobody else can come in from their address";

fn small_button(ui: &mut Ui, text: &str, hint: &str) -> bool {
    widgets::named(ui, text, Button::new(text).small()).on_hover_text(hint).clicked()
}
