//! What a skirmish lets the player do to the engine: spoil the link, change the pacing, cause faults.

use eframe::egui::emath::Numeric;
use eframe::egui::{Button, Slider, Ui};
use lockstride::Pacing;

use crate::venue::{Arrangement, Fault, Skirmish};
use crate::{buttons, widgets};

/// Gives the arrangement to go on with, if that needs a new room.
pub(super) fn show(ui: &mut Ui, skirmish: &mut Skirmish) -> Option<Arrangement> {
    let mut wanted = skirmish.arrangement();
    widgets::section(ui, "The network");
    slider(ui, "Delay", &mut wanted.conditions.round_trip_ms, 600, " ms");
    slider(ui, "Jitter", &mut wanted.conditions.jitter_ms, 100, " ms");
    slider(ui, "Loss", &mut wanted.conditions.loss_percent, 30, "%");
    skirmish.set_conditions(wanted.conditions);
    ui.add_enabled_ui(skirmish.session().outcome().is_none(), |ui| {
        widgets::row(ui, "Pacing", |ui| choose_pacing(ui, &mut wanted.pacing));
        widgets::row(ui, "Bots", |ui| choose_peers(ui, &mut wanted.has_second_peer));
    });
    widgets::section(ui, "Break it");
    show_faults(ui, skirmish);
    (wanted != skirmish.arrangement()).then_some(wanted)
}

pub(crate) fn choose_pacing(ui: &mut Ui, pacing: &mut Pacing) {
    let pacings = [(Pacing::Realtime, "Realtime"), (Pacing::Strict, "Strict")];
    let meaning =
        "Realtime: nobody waits for a slow player.\nStrict: each turn waits for everyone.";
    ui.scope(|ui| widgets::choice(ui, pacing, pacings)).response.on_hover_text(meaning);
}

pub(crate) fn choose_peers(ui: &mut Ui, has_second_peer: &mut bool) {
    let places = [(false, "On my peer"), (true, "On a second peer")];
    let meaning =
        "A second peer runs a whole simulation of its own, which can be frozen or corrupted.";
    ui.scope(|ui| widgets::choice(ui, has_second_peer, places)).response.on_hover_text(meaning);
}

fn slider<N: Numeric + Default>(ui: &mut Ui, label: &str, value: &mut N, most: N, unit: &str) {
    widgets::row(ui, label, |ui| {
        ui.spacing_mut().slider_width = ui.available_width() - 52.0;
        let slider = ui.add(Slider::new(value, N::default()..=most).show_value(false));
        buttons::note(ui, label, slider.rect);
        widgets::from_right(ui, |ui| ui.label(format!("{}{unit}", value.to_f64())));
    });
}

fn show_faults(ui: &mut Ui, skirmish: &mut Skirmish) {
    let faults = [
        (Fault::Freeze, "Freeze the bots"),
        (Fault::KillRelay, "Kill the relay"),
        (Fault::Corrupt, "Corrupt a unit"),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        for (fault, text) in faults {
            let button = ui.add_enabled_ui(skirmish.can_suffer(fault), |ui| {
                widgets::named(ui, text, Button::new(text))
            });
            if button.inner.clicked() {
                skirmish.inflict(fault);
            }
        }
    });
    let note = match skirmish.fault().map(|(fault, left)| (fault, left.as_secs() + 1)) {
        Some((Fault::Freeze, left)) => format!("The bots' peer is frozen for {left} s more."),
        Some((Fault::KillRelay, left)) => {
            format!("A new relay starts in {left} s, with only its keys.")
        }
        Some((Fault::Corrupt, _)) => "One unit's health has changed on the bots' peer.".into(),
        None if skirmish.arrangement().has_second_peer => {
            "The match survives each of these.".into()
        }
        None => "Freezing and corrupting need a second peer.".into(),
    };
    widgets::note(ui, note);
}
