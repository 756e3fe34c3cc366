//! The menu's offer to go back into unfinished matches.

use std::time::Duration;

use eframe::egui::{Align, Label, Layout, Ui};
use web_time::Instant;

use crate::home::Home;
use crate::venue::{Interrupted, Plan};
use crate::{theme, widgets, words};

/// Another window may let go of a match at any time.
const REFRESH: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Rejoining {
    matches: Vec<Interrupted>,
    listed_at: Option<Instant>,
}

impl Rejoining {
    /// Offers the last match, and says whether the player has asked for all of them.
    pub(super) fn show_last(&mut self, ui: &mut Ui, home: &Home) -> (Option<Plan>, bool) {
        if self.listed_at.is_none_or(|at| at.elapsed() >= REFRESH) {
            // A ticket's own lock would hide it.
            self.matches.clear();
            self.matches = Interrupted::list(&home.storage);
            self.listed_at = Some(Instant::now());
        }
        let Some(last) = self.matches.first() else { return (None, false) };
        let (players, time) = describe(last);
        ui.spacing_mut().item_spacing.y = 4.0;
        ui.spacing_mut().button_padding.x = 8.0;
        ui.add(Label::new(format!("Unfinished: {players}")).truncate());
        widgets::note(ui, time);
        let others = self.matches.len() - 1;
        let buttons = ui.horizontal(|ui| {
            let plan = self.show_buttons(ui, 0, home);
            (plan, others > 0 && widgets::button(ui, &format!("{others} more")).clicked())
        });
        buttons.inner
    }

    pub(super) fn show_all(&mut self, ui: &mut Ui, home: &Home) -> Option<Plan> {
        let mut plan = None;
        theme::well().show(ui, |ui| {
            let lines: Vec<_> = self.matches.iter().map(describe).collect();
            if lines.is_empty() {
                ui.weak("There are none.");
            }
            for (index, (players, time)) in lines.into_iter().enumerate() {
                widgets::from_right(ui, |ui| {
                    plan = plan.take().or(self.show_buttons(ui, index, home));
                    widgets::note(ui, time);
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        ui.add(Label::new(players).truncate())
                    });
                });
            }
        });
        widgets::note(ui, "A match stays here until it ends or you leave it, for up to 7 days.");
        home.show_problem(ui);
        plan
    }

    fn show_buttons(&mut self, ui: &mut Ui, index: usize, home: &Home) -> Option<Plan> {
        if widgets::main_button(ui, "Rejoin").clicked() {
            return Some(Plan::Rejoin(self.matches.remove(index)));
        }
        if widgets::button(ui, "Forget it").clicked() {
            self.matches.remove(index).forget(&home.storage);
        }
        None
    }
}

/// Who plays, and when.
fn describe(interrupted: &Interrupted) -> (String, String) {
    let Interrupted::Journal(journal) = interrupted else {
        return ("your last match".into(), "from an earlier version".into());
    };
    let name = |(index, name)| words::name_or_number(name, index);
    let names: Vec<_> = journal.names().enumerate().map(name).collect();
    let played = words::clock(journal.time_played().as_secs());
    let host = if journal.is_hosted() { ", hosted here" } else { "" };
    (names.join(" v "), format!("{played} played, {}{host}", words::age(journal.age().as_secs())))
}
