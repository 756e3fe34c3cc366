//! The menu's pages for starting a match.

use archers_rules::Colour;
use eframe::egui::Ui;

use super::{Menu, Page};
use crate::go::Saved;
use crate::home::Home;
use crate::planner::Freedom;
use crate::platform::CAN_HOST;
use crate::venue::{Opening, Plan, Room};
use crate::{panel, widgets, words};

const MOST_SEATS: u8 = 8;

impl Menu {
    pub(super) fn show_page(&mut self, page: Page, ui: &mut Ui, home: &mut Home) -> Option<Plan> {
        match page {
            Page::Skirmish => self.show_skirmish(ui, home),
            Page::Find => {
                show_name(ui, home);
                let chosen = self.finding.show(ui, home);
                let is_asked = self.show_foot(ui, home, "Quick match", self.finding.has_relay());
                chosen.or_else(|| is_asked.then(|| self.finding.quick_match(home))?)
            }
            Page::Host => self.show_host(ui, home),
            Page::Join => {
                show_name(ui, home);
                if CAN_HOST {
                    home.takeover.show(ui);
                }
                self.ask_for_invite(ui, home, "Join").map(Plan::Join)
            }
            Page::Watch => self.ask_for_invite(ui, home, "Watch").map(Plan::Watch),
            Page::HostSave => self.show_host_save(ui, home),
            Page::Unfinished => self.rejoining.show_all(ui, home),
            Page::Replays => {
                self.replays.show(ui, home);
                None
            }
        }
    }

    fn show_skirmish(&mut self, ui: &mut Ui, home: &mut Home) -> Option<Plan> {
        self.show_terms(ui, home);
        widgets::row(ui, "Bots", |ui| {
            panel::choose_peers(ui, &mut self.arrangement.has_second_peer)
        });
        widgets::row(ui, "Colour", |ui| {
            let chosen = widgets::palette(ui, home.profile.colour.unwrap_or(Colour::ALL[0]), &[]);
            home.profile.colour = chosen.or(home.profile.colour);
        });
        show_name(ui, home);
        let can_start = self.planner.setup().is_ok();
        self.show_foot(ui, home, "Start", can_start).then(|| home.check(self.skirmish()))?
    }

    fn show_host(&mut self, ui: &mut Ui, home: &mut Home) -> Option<Plan> {
        self.show_terms(ui, home);
        show_name(ui, home);
        self.hosting.show(ui);
        let setup = self.planner.setup().ok();
        self.show_foot(ui, home, "Open the lobby", setup.is_some()).then_some(())?;
        let setup = setup?;
        let has_fog = setup.has_fog();
        self.room(Opening::Fresh { setup, seats: self.planner.seats() }, has_fog, home)
    }

    fn show_host_save(&mut self, ui: &mut Ui, home: &mut Home) -> Option<Plan> {
        let Saved { save, seat, .. } = self.save.as_ref()?;
        let own = words::name_or_number(save.names().nth(seat.index())?, seat.index());
        ui.label(format!(
            "You play on as {own}. Whoever joins under their old name gets their old side."
        ));
        widgets::row(ui, "Pacing", |ui| panel::choose_pacing(ui, &mut self.arrangement.pacing));
        show_name(ui, home);
        self.hosting.show(ui);
        self.show_foot(ui, home, "Open the lobby", true).then_some(())?;
        let Saved { save, seat, has_fog } = self.save.clone()?;
        self.room(Opening::Saved { save, seat }, has_fog, home)
    }

    fn room(&mut self, opening: Opening, has_fog: bool, home: &mut Home) -> Option<Plan> {
        let site = home.check(self.hosting.take_site())?;
        let (pacing, watching) = (self.arrangement.pacing, self.hosting.watching);
        Some(Plan::Host(Room { site, opening, pacing, watching, has_fog }))
    }

    fn show_terms(&mut self, ui: &mut Ui, home: &mut Home) {
        let mut seats = self.planner.seats();
        self.planner.show(ui, home, Freedom::All, |ui, _| {
            let counts = (2..=MOST_SEATS).map(|count| (count, count.to_string()));
            widgets::row(ui, "Players", |ui| widgets::choice(ui, &mut seats, counts));
            widgets::row(ui, "Pacing", |ui| panel::choose_pacing(ui, &mut self.arrangement.pacing));
        });
        if seats != self.planner.seats() {
            self.planner.set_seats(seats);
        }
    }

    fn ask_for_invite(&mut self, ui: &mut Ui, home: &mut Home, verb: &str) -> Option<String> {
        let hint = match home.relay {
            Some(_) => "Paste an invite, or type a room's name",
            None => "Paste the host's invite",
        };
        let field =
            widgets::row(ui, "Invite", |ui| widgets::field(ui, &mut self.invite, hint, 2048));
        let is_entered = widgets::is_entered(&field);
        if ui.memory(|memory| memory.focused().is_none()) && !field.lost_focus() {
            field.request_focus();
        }
        let invite = self.invite.trim().to_owned();
        let is_asked = self.show_foot(ui, home, verb, !invite.is_empty()) || is_entered;
        is_asked.then_some(invite)
    }

    /// Says whether the page's main button was clicked.
    fn show_foot(&mut self, ui: &mut Ui, home: &mut Home, verb: &str, is_enabled: bool) -> bool {
        home.show_problem(ui);
        ui.add_space(6.0);
        widgets::from_right(ui, |ui| {
            let main = ui.add_enabled_ui(is_enabled, |ui| widgets::main_button(ui, verb)).inner;
            if widgets::button(ui, "Back").clicked() {
                (self.page, home.problem) = (None, None);
            }
            main.clicked()
        })
    }
}

fn show_name(ui: &mut Ui, home: &mut Home) {
    widgets::row(ui, "Name", |ui| widgets::name_field(ui, &mut home.profile.name));
}
