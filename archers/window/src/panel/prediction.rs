//! The switch for prediction, and what it gains and costs.

use archers_rules::Battle;
use eframe::egui::Ui;
use lockstride::Session;

use super::history::History;
use super::plot::Plot;
use crate::predicting::Predicting;
use crate::{theme, widgets};

pub(super) fn show(
    ui: &mut Ui,
    session: &Session<Battle>,
    history: &History,
    predicting: &mut Predicting,
) {
    let ways = [
        (Predicting::Never, "Never"),
        (Predicting::WhileRiding, "While riding"),
        (Predicting::Always, "Always"),
    ];
    widgets::row(ui, "Predict", |ui| {
        let meaning = "Shows your commands at once, and rolls back when another peer's come.\nTo feel it, set the delay to 200 ms, and press R to ride.";
        ui.scope(|ui| widgets::choice(ui, predicting, ways)).response.on_hover_text(meaning);
    });
    let rollbacks = Plot {
        title: "Rollbacks",
        meaning: "How often another peer's command has proved the prediction wrong.",
        colour: theme::BAD,
        least_top: 4.0,
        format: |rate| format!("{rate:.0}/s"),
    };
    let depth = Plot {
        title: "Depth",
        meaning: "How many ticks a rollback has run again.",
        least_top: 8.0,
        format: |ticks| format!("{ticks:.1} ticks"),
        ..rollbacks
    };
    let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
    ui.horizontal(|ui| {
        rollbacks.show(ui, &history.rollbacks_per_s, width);
        depth.show(ui, &history.rollback_depth, width);
    });

    ui.weak(
        match (session.stats().prediction_depth, history.felt_latency.map(|it| it.as_millis())) {
            (0, _) => "It draws only confirmed ticks.".into(),
            (ticks, None) => format!("Ticks ahead: {ticks}"),
            (ticks, Some(ms)) => format!("Ticks ahead: {ticks} · last command shown in {ms} ms"),
        },
    );
}
