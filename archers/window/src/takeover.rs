//! A guest's choice of whether its game hosts the match if the host goes.

use eframe::egui::Ui;

use crate::widgets;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Takeover {
    /// It listens, and asks its router for nothing.
    #[default]
    Nearby,
    OverInternet,
    Never,
}

impl Takeover {
    pub(crate) fn show(&mut self, ui: &mut Ui) {
        let choices = [
            (Self::Nearby, "If the others reach me"),
            (Self::OverInternet, "Open a port for it"),
            (Self::Never, "Never"),
        ];
        widgets::row(ui, "Take over", |ui| widgets::choice(ui, self, choices));
        let note = match self {
            Self::Nearby => {
                "If the host goes, you may host. The other players may learn your address."
            }
            Self::OverInternet => {
                "The same, and your router is asked to let players on the internet in."
            }
            Self::Never => "If the host goes, you follow whoever takes over. Nothing listens here.",
        };
        widgets::row(ui, "", |ui| widgets::note(ui, note));
    }
}
