//! The menu's list of recorded matches.

use eframe::egui::{Align, Label, Layout, RichText, ScrollArea, Ui};

use crate::home::Home;
use crate::platform::{Listed, Pending, Recording, Wanted};
use crate::{file_field, theme, widgets, words};

const LIST_HEIGHT: f32 = 320.0;

#[derive(Default)]
pub(super) struct Replays {
    listing: Option<Pending<Vec<Listed<Recording>>>>,
    listed: Option<Vec<Listed<Recording>>>,
    path: String,
}

impl Replays {
    /// Has the list made anew when it is next shown.
    pub(super) fn refresh(&mut self) {
        (self.listing, self.listed) = (None, None);
    }

    pub(super) fn show(&mut self, ui: &mut Ui, home: &mut Home) {
        if let Some(listed) = self.listing.get_or_insert_with(|| home.storage.replays()).take() {
            self.listed = Some(listed);
        }
        theme::well().show(ui, |ui| {
            ui.set_height(LIST_HEIGHT);
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match self.listed.as_deref() {
                None => drop(ui.weak("Looking…")),
                Some([]) => {
                    drop(ui.weak("Nothing yet. Every match that you play or watch is recorded."))
                }
                Some(listed) => listed.iter().for_each(|it| show_line(ui, home, it)),
            });
        });
        widgets::note(ui, home.storage.about_replays());
        file_field::show(ui, home, &mut self.path, "a .lockstride file", Wanted::Replay);
        home.show_problem(ui);
    }
}

fn show_line(ui: &mut Ui, home: &mut Home, listed: &Listed<Recording>) {
    widgets::from_right(ui, |ui| {
        ui.add_space(10.0);
        if listed.summary.is_ok() && widgets::button(ui, "Play").clicked() {
            home.open(listed.recording.open());
        }
        file_field::offer_download(ui, home, &listed.recording);
        widgets::note(ui, format!("{}   {}", listed.name, words::age(listed.age_seconds)));
        let text = match &listed.summary {
            Ok(summary) => RichText::new(summary),
            Err(problem) => RichText::new(problem).color(theme::BAD),
        };
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(text).truncate())
        });
    });
}
