//! A room before its match: the invite, the players, the setup and the chat.

use archers_rules::{Battle, Setup};
use eframe::egui::{Align, Label, Layout, RichText, ScrollArea, Ui};
use lockstride::{SeatSet, Session};

use super::chat::Chat;
use super::{invite, visitors};
use crate::go::Go;
use crate::home::Home;
use crate::planner::{Freedom, Planner};
use crate::platform::NamedMap;
use crate::roster::Roster;
use crate::venue::Terms;
use crate::words::{self, Player};
use crate::{theme, widgets};

const WIDTH: f32 = 1100.0;
const PLAYERS_WIDTH: f32 = 380.0;
const PLAYERS_HEIGHT: f32 = 300.0;

#[derive(Default)]
pub(super) struct Lobby {
    planner: Planner,
    /// The room's setup as the planner last took it: its map's digest, its soldiers and its fog.
    adopted: Option<(u64, u32, bool)>,
}

impl Lobby {
    pub(super) fn take_map(
        &mut self,
        map: NamedMap,
        session: &mut Session<Battle>,
        home: &mut Home,
    ) {
        self.planner.take_map(map);
        self.propose(session, home);
    }

    pub(super) fn show(
        &mut self,
        ui: &Ui,
        session: &mut Session<Battle>,
        roster: &Roster,
        chat: &mut Chat,
        home: &mut Home,
        terms: Terms,
    ) -> Option<Go> {
        let is_from_save = terms == Terms::Saved;
        let may_change = roster.is_owner() && !is_from_save;
        let freedom = match terms {
            _ if !may_change => Freedom::Nothing,
            Terms::Watched => Freedom::AllButFog,
            _ => Freedom::All,
        };
        if let Some(setup) = session.setup() {
            self.follow(setup, roster);
        }
        widgets::page(ui, "lobby", ui.max_rect(), WIDTH, |ui| {
            ui.heading("Lobby");
            invite::show(ui, session);
            ui.add_space(6.0);
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    ui.set_width(PLAYERS_WIDTH);
                    show_players(ui, session, roster, home);
                });
                ui.add_space(16.0);
                ui.vertical(|ui| {
                    widgets::caption(
                        ui,
                        if is_from_save {
                            "The match, which goes on from a save"
                        } else if may_change || !roster.players.iter().any(|it| it.is_owner) {
                            "The match"
                        } else {
                            "The match, as its owner sets it"
                        },
                    );
                    if self.adopted.is_none() {
                        ui.weak("Getting the map…");
                    } else if self.planner.show(ui, home, freedom, |_, _| ()) {
                        self.propose(session, home);
                    }
                    session.setup().into_iter().for_each(|setup| show_oddities(ui, setup));
                    chat.show_whole(ui, session, 104.0);
                });
            });
            home.show_problem(ui);
            ui.add_space(6.0);
            widgets::from_right(ui, |ui| self.show_foot(ui, session, roster, home))
        })
    }

    fn follow(&mut self, setup: &Setup, roster: &Roster) {
        let key = (setup.map().digest(), setup.soldiers(), setup.has_fog());
        if self.adopted.replace(key) != Some(key) {
            self.planner.adopt(setup, roster.players.len() as u8);
        }
    }

    /// Choices that make no match stay here, where the planner says why.
    fn propose(&mut self, session: &mut Session<Battle>, home: &mut Home) {
        home.problem = None;
        if let Ok(setup) = self.planner.setup() {
            home.check(session.set_setup(&setup));
        }
    }

    fn show_foot(
        &mut self,
        ui: &mut Ui,
        session: &mut Session<Battle>,
        roster: &Roster,
        home: &mut Home,
    ) -> Option<Go> {
        let awaited =
            roster.players.iter().filter(|it| it.is_taken && !it.is_ready && !it.is_local);
        let awaited: SeatSet = awaited.map(|player| player.seat).collect();
        let own = roster.players.iter().find(|player| player.is_local);
        if roster.is_owner() {
            let can_start = awaited.is_empty() && self.planner.setup().is_ok();
            if ui.add_enabled_ui(can_start, |ui| widgets::main_button(ui, "Start")).inner.clicked()
            {
                home.check(session.start());
            }
        } else if let Some(own) = own {
            let button = if own.is_ready {
                widgets::button(ui, "Not ready")
            } else {
                widgets::main_button(ui, "Ready")
            };
            if button.clicked() {
                session.set_ready(!own.is_ready);
            }
        }
        let has_owner = roster.players.iter().any(|player| player.is_owner);
        let leaves = widgets::button(ui, "Leave").clicked();
        let text = match own {
            None => "You are watching. The match appears when it starts.".into(),
            Some(_) if !awaited.is_empty() => {
                format!("Waiting for {} to be ready.", words::names(&roster.players, awaited))
            }
            Some(own) if own.is_owner && roster.players.iter().all(|it| it.is_taken) => {
                "Everyone is ready.".into()
            }
            Some(own) if own.is_owner => "Bots play the seats that are open.".into(),
            Some(own) if own.is_ready && !has_owner => "Waiting for an opponent.".into(),
            Some(own) if own.is_ready => "Waiting for the owner to start.".into(),
            Some(_) => "Say when you are ready.".into(),
        };
        ui.add(Label::new(RichText::new(text).weak()).truncate());
        leaves.then_some(Go::Leave)
    }
}

/// What another program may have put into a setup, and the planner has no line for.
fn show_oddities(ui: &mut Ui, setup: &Setup) {
    let limit =
        setup.tick_limit().map(|it| format!("The match ends after {} ticks.", words::count(it)));
    let placed = (setup.placed() > 0)
        .then(|| format!("The owner has placed {} more soldiers.", setup.placed()));
    for oddity in limit.into_iter().chain(placed) {
        ui.colored_label(theme::GOLD, oddity);
    }
}

fn show_players(ui: &mut Ui, session: &mut Session<Battle>, roster: &Roster, home: &mut Home) {
    widgets::caption(ui, "Players");
    theme::well().show(ui, |ui| {
        ui.set_height(PLAYERS_HEIGHT);
        ScrollArea::vertical().id_salt("players").auto_shrink(false).show(ui, |ui| {
            for player in &roster.players {
                widgets::from_right(ui, |ui| {
                    visitors::offer_removal(ui, session, player, roster, home);
                    show_player(ui, player, roster);
                });
            }
            visitors::show_spectators(ui, session, roster, home);
        });
    });
    let Some(seat) = session.seat() else { return };
    let is_named =
        widgets::row(ui, "Name", |ui| widgets::name_field(ui, &mut home.profile.name)).lost_focus();
    let taken = roster.players.iter().filter(|it| it.is_taken).map(|it| roster.colour(it.seat));
    let taken: Vec<_> = taken.collect();
    let colour = widgets::row(ui, "Colour", |ui| widgets::palette(ui, roster.colour(seat), &taken));
    if is_named || colour.is_some() {
        home.profile.colour = colour.or(home.profile.colour);
        home.store_profile();
        home.check(session.set_player(seat, &home.profile.short_name(), home.profile.colour));
    }
}

fn show_player(ui: &mut Ui, player: &Player, roster: &Roster) {
    let (colour, state) = match player {
        Player { is_taken: false, .. } => (theme::MUTED, "open"),
        Player { is_owner: true, .. } => (theme::GOLD, "owner"),
        Player { is_ready: true, .. } => (theme::GOOD, "ready"),
        _ => (theme::BAD, "not ready"),
    };
    ui.colored_label(colour, state);
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        widgets::swatch(ui, roster.colour(player.seat));
        let name = RichText::new(match (roster.name(player.seat), &player.saved_name) {
            (name, saved) if saved.is_empty() => name,
            (name, saved) if name == *saved => format!("{name}, as before"),
            (_, saved) if !player.is_taken => format!("{saved} sat here"),
            (name, saved) => format!("{name}, where {saved} sat"),
        });
        ui.add(Label::new(if player.is_taken { name } else { name.weak() }).truncate());
    });
}
