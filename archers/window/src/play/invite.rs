//! A room's invite, and who can reach a host by it.

use archers_rules::Battle;
use eframe::egui::{Align, Label, Layout, RichText, Ui};
use lockstride::Session;
use lockstride::net::Reach;

use crate::{theme, widgets};

/// As rows of the lobby.
pub(super) fn show(ui: &mut Ui, session: &Session<Battle>) {
    let invite = session.invite().unwrap_or_default();
    widgets::row(ui, "Invite", |ui| {
        widgets::from_right(ui, |ui| {
            show_copy_button(ui, session);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(invite).monospace()).truncate().selectable(true));
            });
        });
    });
    if session.reach().is_some() {
        widgets::row(ui, "", |ui| show_reach(ui, session));
    }
}

/// It waits for the router's answer, which adds the address that friends need.
pub(super) fn show_copy_button(ui: &mut Ui, session: &Session<Battle>) {
    if let Some(invite) = session.invite() {
        let is_final = session.reach() != Some(Reach::Asking);
        ui.add_enabled_ui(is_final, |ui| widgets::copy_button(ui, "Copy the invite", invite));
    }
}

pub(super) fn show_reach(ui: &mut Ui, session: &Session<Battle>) {
    let Some(reach) = session.reach() else { return };
    let colour = match reach {
        Reach::Internet => theme::GOOD,
        Reach::NoPort(_) => theme::BAD,
        _ => theme::MUTED,
    };
    ui.add(Label::new(RichText::new(reach.to_string()).size(13.0).color(colour)).wrap());
}
