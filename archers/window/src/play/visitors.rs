//! Who else is in the room, for all to see and for the owner to remove.

use archers_rules::Battle;
use eframe::egui::{Align, Button, Label, Layout, Ui};
use lockstride::Session;

use crate::home::Home;
use crate::roster::Roster;
use crate::widgets;
use crate::words::Player;

const KICK_HINT: &str = "They can come back with the invite";
const BAN_HINT: &str = "Nobody else can come in from their address";

/// Shows nothing if nobody watches.
pub(super) fn show_spectators(
    ui: &mut Ui,
    session: &mut Session<Battle>,
    roster: &Roster,
    home: &mut Home,
) {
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
            show_name(ui, if spectator.name.is_empty() { "A spectator" } else { &spectator.name });
        });
    }
}

/// Shows the owner the players that they can remove.
pub(super) fn show_guests(
    ui: &mut Ui,
    session: &mut Session<Battle>,
    roster: &Roster,
    home: &mut Home,
) {
    let mut guests = roster.players.iter().filter(|it| may_remove(it, roster)).peekable();
    if guests.peek().is_some() {
        widgets::caption(ui, "Players");
    }
    for player in guests {
        widgets::from_right(ui, |ui| {
            offer_removal(ui, session, player, roster, home);
            show_name(ui, &roster.name(player.seat));
        });
    }
}

/// The owner's buttons for one player.
pub(super) fn offer_removal(
    ui: &mut Ui,
    session: &mut Session<Battle>,
    player: &Player,
    roster: &Roster,
    home: &mut Home,
) {
    if !may_remove(player, roster) {
        return;
    }
    if small_button(ui, "Ban", BAN_HINT) {
        home.check(session.ban(player.seat));
    }
    if small_button(ui, "Remove", "They lose their seat, and can still use the invite") {
        home.check(session.kick(player.seat));
    }
}

fn may_remove(player: &Player, roster: &Roster) -> bool {
    roster.is_owner() && player.is_taken && !player.is_local
}

fn show_name(ui: &mut Ui, name: &str) {
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
}

fn small_button(ui: &mut Ui, text: &str, hint: &str) -> bool {
    widgets::named(ui, text, Button::new(text).small()).on_hover_text(hint).clicked()
}
