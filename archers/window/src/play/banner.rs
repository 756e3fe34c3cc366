//! Says why ticks don't run on time, and how far the work has come.

use std::mem::discriminant;
use std::time::Duration;

use eframe::egui::{Align2, Label, ProgressBar, Rect, RichText, Ui};
use lockstride::Status;

use crate::go::Go;
use crate::words::{self, Player};
use crate::{theme, widgets};

/// A shorter wait is not worth a word, and the banner would flicker.
const PATIENCE: Duration = Duration::from_millis(350);
const WIDTH: f32 = 400.0;

#[derive(Default)]
pub(crate) struct Banner {
    pub(crate) text: Option<String>,
    progress: Option<f32>,
    /// The status, and since when it has been of this kind.
    status: Option<(Status, Duration)>,
    /// The most ticks that have been left to run in that time.
    most_ticks: u64,
}

impl Banner {
    pub(super) fn note(&mut self, now: Duration, status: Status, players: &[Player]) {
        let same = self.status.filter(|(last, _)| discriminant(last) == discriminant(&status));
        let since = same.map_or(now, |(_, since)| since);
        self.status = Some((status, since));
        self.most_ticks = same.map_or(1, |_| self.most_ticks);
        self.progress = match status {
            Status::Loading { bytes, total, .. } => Some(bytes as f32 / total.max(1) as f32),
            Status::CatchingUp { ticks, .. } | Status::Seeking { ticks, .. } => {
                self.most_ticks = self.most_ticks.max(ticks);
                Some(1.0 - ticks as f32 / self.most_ticks as f32)
            }
            _ => None,
        };
        let may_pass = matches!(status, Status::Waiting { .. } | Status::Seeking { .. });
        self.text = words::status(status, players).filter(|_| !may_pass || now - since >= PATIENCE);
    }

    pub(super) fn show(&self, ui: &Ui, field: Rect, is_replay: bool) {
        let is_plain = is_replay && matches!(self.status, Some((Status::Paused { .. }, _)));
        let Some(text) = self.text.as_ref().filter(|_| !is_plain) else { return };
        let area = widgets::floating("banner", field.shrink(72.0), Align2::CENTER_TOP);
        area.interactable(false).show(ui.ctx(), |ui| {
            theme::glass().inner_margin(12).stroke((1.0, theme::BRONZE)).show(ui, |ui| {
                ui.set_width(WIDTH);
                self.show_text(ui, text);
            });
        });
    }

    /// For when there is no match to show yet.
    pub(super) fn show_alone(&self, ui: &Ui) -> Option<Go> {
        widgets::page(ui, "waiting", ui.max_rect(), WIDTH, |ui| {
            self.show_text(ui, self.text.as_deref().unwrap_or("Setting out the armies…"));
            ui.add_space(6.0);
            // One who is on the way back keeps the seat for another try.
            let is_outside = matches!(self.status, Some((Status::Connecting, _)));
            let (way_out, go) =
                if is_outside { ("Cancel", Go::Menu) } else { ("Leave the match", Go::Leave) };
            ui.vertical_centered(|ui| widgets::button(ui, way_out).clicked().then_some(go)).inner
        })
    }

    fn show_text(&self, ui: &mut Ui, text: &str) {
        ui.vertical_centered(|ui| ui.add(Label::new(RichText::new(text).size(17.0)).wrap()));
        if let Some(progress) = self.progress {
            ui.add(ProgressBar::new(progress).desired_height(6.0).fill(theme::GOLD));
        }
    }
}
