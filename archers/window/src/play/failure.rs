//! The dialogue for a session that has failed, with the ways on from there.

use eframe::egui::Ui;
use lockstride::{Refusal, SessionError};

use crate::go::Go;
use crate::home::Home;
use crate::venue::{Arrangement, Interrupted, Opening, Plan, Venue};
use crate::{theme, widgets, words};

#[derive(Default)]
pub(super) struct Failure {
    /// Whether the player has a seat to go back to in this room, once that has been looked up.
    can_rejoin: Option<bool>,
}

impl Failure {
    pub(super) fn show(&mut self, ui: &Ui, venue: &Venue, home: &mut Home) -> Option<Go> {
        let session = venue.session();
        let error = session.error()?;
        let interrupted = |home: &Home| Interrupted::in_room(&home.storage, session.invite()?);
        let can_rejoin = *self.can_rejoin.get_or_insert_with(|| interrupted(home).is_some());
        widgets::dialogue(ui, "error", 520.0, |ui| {
            ui.heading(match venue {
                Venue::Replay(..) => "The replay can't go on",
                _ if session.current().is_some() => "The match can't go on here",
                _ => "No match",
            });
            ui.colored_label(theme::BAD, words::sentence(error));
            words::advice(error).map(|advice| ui.label(advice));
            if venue.is_host() {
                ui.label("You are the host: the others play on while this stays open.");
            }
            home.show_problem(ui);
            ui.add_space(6.0);
            widgets::from_right(ui, |ui| {
                if widgets::main_button(ui, "Back to the menu").clicked() {
                    return Some(Go::Menu);
                }
                if can_rejoin && widgets::button(ui, "Rejoin").clicked() {
                    return Some(
                        interrupted(home).map_or(Go::Menu, |it| Go::play(Plan::Rejoin(it))),
                    );
                }
                // Its room's name may be another match's by now.
                let is_over =
                    matches!(error, SessionError::Refused(Refusal::MatchOver | Refusal::MatchGone));
                if let Some(invite) = session.invite().filter(|_| is_over && !can_rejoin)
                    && !venue.is_host()
                    && widgets::button(ui, "Join anew").clicked()
                {
                    return Some(Go::play(Plan::Join(invite.into())));
                }
                let has_no_seat = matches!(
                    error,
                    SessionError::Refused(Refusal::RoomFull | Refusal::AlreadyStarted)
                );
                if let Some(invite) = session.invite().filter(|_| has_no_seat)
                    && widgets::button(ui, "Watch").clicked()
                {
                    return Some(Go::play(Plan::Watch(invite.into())));
                }
                let seat = session.seat().filter(|_| session.current().is_some())?;
                let plays_on = widgets::button(ui, "Play on against bots").clicked();
                let save = plays_on.then(|| home.check(session.save()))??;
                let opening = Opening::Saved { save, seat };
                Some(Go::play(Plan::Skirmish(opening, Arrangement::default())))
            })
        })
    }
}
