//! What interrupts a match: its menu, victory and defeat.

use archers_rules::Outcome;
use eframe::egui::{Align, Grid, Label, Layout, RichText, ScrollArea, Ui, vec2};
use lockstride::{Seat, Status};

use super::menu::{self, HOST_LEAVES, Page, Wish};
use crate::go::Go;
use crate::home::Home;
use crate::roster::Roster;
use crate::venue::{Plan, Venue};
use crate::{file_field, theme, widgets, words};

#[derive(Default)]
pub(super) struct Dialogues {
    pub(super) shows_menu: bool,
    /// What the menu shows in place of its choices.
    question: Option<Page>,
    /// The ending that the player has closed, to look at the field.
    seen_ending: Option<Ending>,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    /// The player's keep has fallen, and others fight on.
    Fallen,
    Over(Outcome),
}

impl Dialogues {
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        venue: &mut Venue,
        roster: &Roster,
        home: &mut Home,
    ) -> Option<Go> {
        let ending = ending(venue);
        let page = self.question.take().unwrap_or(Page::Choices);
        if let Some(ending) = ending.filter(|&it| Some(it) != self.seen_ending) {
            // Escape closes the ending, and opens no menu.
            if std::mem::take(&mut self.shows_menu) {
                self.seen_ending = Some(ending);
            }
            widgets::dialogue(ui, "ending", 580.0, |ui| {
                self.show_ending(ui, ending, venue, roster, home)
            })
        } else if self.shows_menu {
            let wish = widgets::dialogue(ui, "game menu", 280.0, |ui| {
                menu::show(ui, page, ending.is_some(), venue, roster, home)
            });
            match wish.unwrap_or(Wish::Page(page)) {
                Wish::Page(page) => self.question = Some(page),
                Wish::Field => self.shows_menu = false,
                Wish::Scores => (self.shows_menu, self.seen_ending) = (false, None),
                Wish::Leave => return Some(Go::Leave),
            }
            None
        } else {
            None
        }
    }

    fn show_ending(
        &mut self,
        ui: &mut Ui,
        ending: Ending,
        venue: &Venue,
        roster: &Roster,
        home: &mut Home,
    ) -> Option<Go> {
        let session = venue.session();
        let last = |seat| format!("{} has the last keep standing.", roster.name(seat));
        let (title, colour, text) = match (ending, session.seat()) {
            (Ending::Fallen, _) => {
                ("DEFEAT", theme::BAD, "Your keep has fallen. The others fight on.".into())
            }
            (Ending::Over(Outcome::Drawn), _) => ("DRAW", theme::TEXT, "Nobody has won.".into()),
            (Ending::Over(Outcome::Won(seat)), None) => ("THE END", theme::GOLD, last(seat)),
            (Ending::Over(Outcome::Won(seat)), Some(own)) if seat != own => {
                ("DEFEAT", theme::BAD, last(seat))
            }
            _ => ("VICTORY", theme::GOLD, "Yours is the last keep standing.".into()),
        };
        ui.vertical_centered(|ui| {
            ui.label(RichText::new(title).size(52.0).extra_letter_spacing(9.0).color(colour));
            ui.label(text);
        });
        if session.is_disputed() {
            let advice = "To check the match, run `archers replay FILE --verify` on its replay.";
            show_warning(ui, "This result is disputed", words::DISPUTE, advice);
        }
        if session.is_fork() {
            show_warning(
                ui,
                "This is the end of a fork",
                words::FORK,
                "The others may have another result.",
            );
        }
        ui.add_space(6.0);
        theme::well().show(ui, |ui| {
            ScrollArea::vertical().max_height(260.0).show(ui, |ui| show_scores(ui, venue, roster))
        });
        let (ticks, hash) = (words::count(session.tick()), session.hash());
        match session.status() {
            Status::Finishing => widgets::note(ui, "Comparing the players' final hashes…"),
            Status::Finished { forked: true, .. } => {}
            Status::Finished { agreed: true, .. } => {
                widgets::note(
                    ui,
                    format!("After {ticks} ticks, every peer has the hash {hash:016x}."),
                );
            }
            Status::Finished { disputed: false, .. } => {
                widgets::note(ui, "The other players did not confirm the final hash.")
            }
            _ => {}
        }
        if ending == Ending::Fallen && venue.is_host() {
            widgets::note(ui, HOST_LEAVES);
        }
        ui.add_space(6.0);
        widgets::from_right(ui, |ui| {
            let mut go =
                widgets::main_button(ui, "Back to the menu").clicked().then_some(Go::Leave);
            if let Venue::Skirmish(skirmish) = venue
                && widgets::button(ui, "Play again").clicked()
            {
                go = Some(Go::play(Plan::Skirmish(
                    skirmish.opening.clone(),
                    skirmish.arrangement(),
                )));
            }
            if let Some(recording) = venue.recording().filter(|_| !venue.is_live()) {
                file_field::offer_download(ui, home, recording);
                if widgets::button(ui, "Replay").clicked() {
                    home.open(recording.open());
                }
            }
            if widgets::button(ui, "See the field").clicked() {
                self.seen_ending = Some(ending);
            }
            go
        })
    }
}

fn show_warning(ui: &mut Ui, title: &str, text: &str, advice: &str) {
    ui.add_space(6.0);
    theme::well().stroke((1.0, theme::BAD)).show(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.label(RichText::new(title).size(19.0).color(theme::BAD));
            ui.label(text);
            widgets::note(ui, advice);
        });
    });
}

fn ending(venue: &Venue) -> Option<Ending> {
    let session = venue.session();
    if matches!(venue, Venue::Replay(..)) {
        return None;
    }
    session.outcome().map(|&outcome| Ending::Over(outcome)).or_else(|| {
        let side = session.current()?.sides().get(session.seat()?.index())?;
        side.keep().is_none().then_some(Ending::Fallen)
    })
}

fn show_scores(ui: &mut Ui, venue: &Venue, roster: &Roster) {
    let sides = venue.session().current().map_or(&[][..], |battle| battle.sides());
    ui.spacing_mut().interact_size.y = 20.0;
    Grid::new("scores").min_col_width(78.0).show(ui, |ui| {
        ["Player", "Keep", "Soldiers", "Lost"]
            .into_iter()
            .for_each(|title| widgets::caption(ui, title));
        ui.end_row();
        for (seat, side) in (0..=u8::MAX).map(Seat::new).zip(sides) {
            ui.allocate_ui_with_layout(
                vec2(296.0, 20.0),
                Layout::left_to_right(Align::Center),
                |ui| {
                    ui.set_width(296.0);
                    widgets::swatch(ui, roster.colour(seat));
                    ui.add(Label::new(roster.name(seat)).truncate());
                },
            );
            ui.label(if side.keep().is_some() { "stands" } else { "fallen" });
            let is_hidden = venue.hides_enemies() && venue.session().seat() != Some(seat);
            for number in [words::count(side.soldiers()), words::count(side.losses())] {
                ui.label(if is_hidden { "?" } else { &number });
            }
            ui.end_row();
        }
    });
}
