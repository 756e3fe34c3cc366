//! A match's menu. What can't be taken back has to be confirmed.

use eframe::egui::{Button, PointerButton, ScrollArea, Ui};
use lockstride::{Seat, Status};

use super::{invite, visitors};
use crate::home::Home;
use crate::roster::Roster;
use crate::venue::Venue;
use crate::widgets;

pub(super) const HOST_LEAVES: &str =
    "You are the host. If you leave, another player takes over, or the match ends if nobody can.";

/// What the open menu shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Page {
    Choices,
    Resigning(Seat),
    Leaving,
}

/// What the player has asked for.
pub(super) enum Wish {
    Page(Page),
    Field,
    Scores,
    Leave,
}

pub(super) fn show(
    ui: &mut Ui,
    page: Page,
    has_scores: bool,
    venue: &mut Venue,
    roster: &Roster,
    home: &mut Home,
) -> Option<Wish> {
    match page {
        Page::Choices => {
            let wish =
                ui.vertical_centered_justified(|ui| show_choices(ui, has_scores, venue, roster));
            ScrollArea::vertical().id_salt("visitors").max_height(160.0).show(ui, |ui| {
                if matches!(venue, Venue::Online(_)) && venue.is_live() {
                    visitors::show_guests(ui, venue.session_mut(), roster, home);
                }
                visitors::show_spectators(ui, venue.session_mut(), roster, home);
            });
            wish.inner
        }
        Page::Resigning(seat) => {
            if !ask(ui, "Resign?", "Your keep falls, and you can only watch.", "Yes, resign")? {
                return Some(Wish::Page(Page::Choices));
            }
            let session = venue.session_mut();
            // A resignation takes a tick to count.
            if matches!(session.status(), Status::Paused { .. }) {
                home.check(session.resume());
            }
            home.check(session.resign(seat));
            Some(Wish::Field)
        }
        Page::Leaving => {
            let cost = match venue {
                _ if venue.is_host() => HOST_LEAVES,
                Venue::Online(_) => {
                    "You give up your seat for good. Closing the game would keep it."
                }
                _ => "The match ends here. You can play on from its replay.",
            };
            let leaves = ask(ui, "Leave the match?", cost, "Yes, leave")?;
            Some(if leaves { Wish::Leave } else { Wish::Page(Page::Choices) })
        }
    }
}

fn show_choices(ui: &mut Ui, has_scores: bool, venue: &Venue, roster: &Roster) -> Option<Wish> {
    let wide = |ui: &mut Ui, text| widgets::named(ui, text, Button::new(text)).clicked();
    let session = venue.session();
    ui.heading("Menu");
    ui.spacing_mut().interact_size.y = 36.0;
    let mut wish = widgets::main_button(ui, "Back to the field").clicked().then_some(Wish::Field);
    if has_scores && wide(ui, "Scores") {
        wish = Some(Wish::Scores);
    }
    invite::show_copy_button(ui, session);
    invite::show_reach(ui, session);
    if let Some(seat) = roster.playing_seat(session)
        && wide(ui, "Resign")
    {
        wish = Some(Wish::Page(Page::Resigning(seat)));
    }
    if wide(ui, "Leave") {
        let has_a_cost = venue.is_live() && session.seat().is_some();
        wish = Some(if has_a_cost { Wish::Page(Page::Leaving) } else { Wish::Leave });
    }
    wish
}

/// Gives the answer, once there is one.
fn ask(ui: &mut Ui, question: &str, cost: &str, yes: &str) -> Option<bool> {
    let answer = ui.vertical_centered_justified(|ui| {
        ui.heading(question);
        ui.vertical_centered(|ui| ui.label(cost));
        ui.spacing_mut().interact_size.y = 36.0;
        // The second half of a double click may fall on this button.
        let is_double = ui.input(|it| it.pointer.button_double_clicked(PointerButton::Primary));
        let agrees = widgets::button(ui, yes).clicked() && !is_double;
        let declines = widgets::main_button(ui, "No").clicked();
        (agrees || declines).then_some(agrees)
    });
    answer.inner
}
