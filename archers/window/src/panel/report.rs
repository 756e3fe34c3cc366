//! A desync report, shown over the battlefield.

use std::path::PathBuf;

use eframe::egui::{Grid, Label, Rect, RichText, ScrollArea, Ui};
use lockstride::Replay;
use lockstride::desync::{Desync, Side, Verdict};

use crate::roster::Roster;
use crate::{theme, widgets, words};

pub(crate) struct Report {
    pub(crate) desync: Desync,
    /// Where its file is, in words.
    whereabouts: Option<String>,
}

impl Report {
    /// None if the file is no report.
    pub(crate) fn new(
        report: &Replay,
        file: Option<&Result<Option<PathBuf>, String>>,
    ) -> Option<Self> {
        let whereabouts = match file {
            Some(Ok(Some(path))) => Some(format!("The report is in {}.", path.display())),
            Some(Err(error)) => {
                Some(words::sentence(format!("the report wasn't written: {error}")))
            }
            _ => None,
        };
        Some(Self { desync: report.desync()?.clone(), whereabouts })
    }

    /// Says whether it stays open.
    pub(crate) fn show(&self, ui: &Ui, field: Rect, roster: &Roster) -> bool {
        let who = |side| match self.desync.side(side).seats() {
            seats if seats.is_empty() => self.desync.side(side).to_string(),
            seats => words::names(&roster.players, seats),
        };
        let (kept, repaired) = (who(Side::Kept), who(Side::Repaired));
        let why = match self.desync.verdict() {
            Verdict::Majority => "The majority's state was kept",
            Verdict::Referee => "The referee's state was kept",
            Verdict::Repeated => {
                "Both sides ran their ticks again, and the state that repeated was kept"
            }
            _ => "Nothing told the sides apart, so the lowest seat's state was kept",
        };
        widgets::page(ui, "desync report", field.with_max_y(field.bottom() - 160.0), 560.0, |ui| {
            ui.heading(format!("Desync at tick {}", words::count(self.desync.tick())));
            ui.label(format!("{why}. The peer of {repaired} loaded it, and the match went on."));
            theme::well().show(ui, |ui| {
                let scroll = ScrollArea::both().max_height(200.0).auto_shrink([false, true]);
                scroll.show(ui, |ui| self.show_differences(ui, &kept, &repaired));
            });
            self.desync
                .remarks()
                .into_iter()
                .chain(self.whereabouts.clone())
                .for_each(|it| widgets::note(ui, it));
            !widgets::from_right(ui, |ui| widgets::main_button(ui, "Close").clicked())
        })
    }

    fn show_differences(&self, ui: &mut Ui, kept: &str, repaired: &str) {
        ui.spacing_mut().interact_size.y = 18.0;
        Grid::new("differences").min_col_width(170.0).show(ui, |ui| {
            ["Field", kept, repaired].into_iter().for_each(|title| widgets::note(ui, title));
            ui.end_row();
            for found in self.desync.differences() {
                let cells = [
                    (found.path(), theme::TEXT),
                    (found.value(Side::Kept), theme::GOOD),
                    (found.value(Side::Repaired), theme::BAD),
                ];
                for (text, colour) in cells {
                    ui.add(
                        Label::new(RichText::new(text).monospace().color(colour)).selectable(true),
                    );
                }
                ui.end_row();
            }
        });
    }
}
