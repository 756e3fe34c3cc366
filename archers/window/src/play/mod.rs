//! The screens of one match, from its lobby to its end: what they share, and which are shown.

mod banner;
mod chat;
mod dialogues;
mod failure;
mod invite;
mod lobby;
mod menu;
mod notices;
#[cfg(test)]
mod room_tests;
#[cfg(test)]
mod screen;

#[cfg(test)]
mod tests;
mod timeline;
mod toolbar;
mod visitors;

use std::time::Duration;

use archers_rules::{Colour, Event, Reins};
use archers_view::Scene;
use eframe::egui::{CentralPanel, Key, Ui};
use lockstride::{Blend, Cue, CueStage, Status};

use self::banner::Banner;
use self::chat::Chat;
use self::dialogues::Dialogues;
use self::failure::Failure;
use self::lobby::Lobby;
use self::timeline::Timeline;
use self::toolbar::Switches;
use crate::commander::Commander;
use crate::go::Go;
use crate::home::Home;
use crate::panel::{self, History, Report};
use crate::platform::NamedMap;
use crate::roster::Roster;
use crate::seed::random_seed;
use crate::venue::{Arrangement, Opening, Skirmish, Terms, Venue};
use crate::{theme, widgets};

/// A hidden window keeps so many cancelled cues, to take back what it last drew.
const MAX_UNSEEN_CUES: usize = 4000;

pub(crate) struct Play {
    pub(crate) venue: Venue,
    pub(crate) commander: Commander,
    /// The newest desync report, until it is closed.
    pub(crate) report: Option<Report>,
    pub(crate) banner: Banner,
    roster: Roster,
    cues: Vec<Cue<Event>>,
    /// Whether the field has been shown since the last update.
    is_shown: bool,
    history: History,
    chat: Chat,
    lobby: Lobby,
    timeline: Timeline,
    dialogues: Dialogues,
    failure: Failure,
    shows_panel: bool,
}

impl Play {
    pub(crate) fn new(venue: Venue) -> Self {
        let report = match &venue {
            Venue::Replay(_, replay) => Report::new(replay, None),
            _ => None,
        };
        Self {
            // A replay has no network, so the panel has little to show.
            shows_panel: !matches!(venue, Venue::Replay(..)),
            venue,
            commander: Commander::new(random_seed()),
            report,
            banner: Banner::default(),
            roster: Roster::default(),
            cues: Vec::new(),
            is_shown: false,
            history: History::default(),
            chat: Chat::default(),
            lobby: Lobby::default(),
            timeline: Timeline::default(),
            dialogues: Dialogues::default(),
            failure: Failure::default(),
        }
    }

    pub(crate) fn screen_name(&self) -> &'static str {
        match &self.venue {
            Venue::Replay(..) => "replay",
            _ if self.is_in_lobby() => "lobby",
            venue if venue.session().current().is_none() => "waiting",
            _ => "match",
        }
    }

    /// Whether it is in a lobby or on its way into a match, with no battle of its own to show.
    pub(crate) fn is_gathering(&self) -> bool {
        matches!(self.venue, Venue::Online(_)) && self.venue.session().current().is_none()
    }

    pub(crate) fn take_map(&mut self, map: NamedMap, home: &mut Home) {
        if matches!(&self.venue, Venue::Online(online) if online.terms() == Terms::Saved) {
            return home.complain("this match goes on from a save, so its map stays");
        }
        match self.is_in_lobby() && self.roster.is_owner() {
            true => self.lobby.take_map(map, self.venue.session_mut(), home),
            false => home.complain("only a room's owner can change the map, and only in the lobby"),
        }
    }

    pub(crate) fn update(&mut self, now: Duration, home: &Home) {
        // A hidden window reads no keys, so it must not hold the last ones.
        if !std::mem::take(&mut self.is_shown) {
            self.hold(Reins::default(), home);
        }
        self.venue.session_mut().set_predicting(home.predicting.is_on(home.field.reins()));
        self.venue.update(now);
        let players = self.venue.session().seats();
        let colours = Colour::assign(players.iter().map(|player| player.settings));
        let before = std::mem::replace(&mut self.roster, Roster { players, colours });
        self.chat.set_time(now);
        self.take_notices(&before);
        let session = self.venue.session_mut();
        self.cues.retain(|cue| cue.stage == CueStage::Cancelled);
        self.cues.truncate(MAX_UNSEEN_CUES);
        self.cues.extend(session.frame().cues());
        self.history.note(now, session, &self.roster.players);
        self.banner.note(now, session.status(), &self.roster.players);
        let human = session.seat().filter(|_| !home.autopilot);
        self.commander.play_bots(session, human);
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, home: &mut Home) -> Option<Go> {
        if self.is_gathering() {
            ui.painter().rect_filled(ui.max_rect(), 0, theme::INK.gamma_multiply(0.5));
        }
        let session = self.venue.session();
        if session.current().is_some() && session.setup().is_some() {
            self.show_match(ui, home)
        } else if session.error().is_some() {
            self.failure.show(ui, &self.venue, home)
        } else if let Venue::Online(online) = &self.venue
            && self.is_in_lobby()
        {
            let terms = online.terms();
            let session = self.venue.session_mut();
            self.lobby.show(ui, session, &self.roster, &mut self.chat, home, terms)
        } else {
            self.banner.show_alone(ui)
        }
    }

    fn is_in_lobby(&self) -> bool {
        matches!(self.venue, Venue::Online(_)) && self.venue.session().status() == Status::Lobby
    }

    fn show_match(&mut self, ui: &mut Ui, home: &mut Home) -> Option<Go> {
        let mut go = None;
        if let Some(problem) = home.problem.take() {
            self.chat.warn(problem);
        }
        let wish = self
            .shows_panel
            .then(|| panel::show(ui, &mut self.venue, &self.history, &self.roster, home));
        if let Venue::Replay(session, replay) = &mut self.venue {
            go = self.timeline.show(ui, session, replay, &self.roster, home);
        }
        let field = ui.available_rect_before_wrap();
        CentralPanel::no_frame().show(ui, |ui| self.show_field(ui, home));
        let switches = Switches {
            shows_panel: &mut self.shows_panel,
            shows_menu: &mut self.dialogues.shows_menu,
        };
        toolbar::show(ui, field, &mut self.venue, &self.roster, switches, home);
        self.banner.show(ui, field, matches!(self.venue, Venue::Replay(..)));
        self.report.take_if(|report| !report.show(ui, field, &self.roster));
        let may_talk = !matches!(self.venue, Venue::Replay(..));
        self.chat.show_over(ui, field, may_talk.then(|| self.venue.session_mut()));
        if widgets::hotkey(ui, &[Key::Escape]) && self.report.take().is_none() {
            self.dialogues.shows_menu = !self.dialogues.shows_menu;
        }
        go = go.or(match self.venue.session().error() {
            Some(_) => self.failure.show(ui, &self.venue, home),
            None => self.dialogues.show(ui, &mut self.venue, &self.roster, home),
        });
        if let Some(arrangement) = wish.flatten() {
            self.rearrange(arrangement, home);
        }
        go
    }

    fn show_field(&mut self, ui: &mut Ui, home: &mut Home) {
        let seat = self.roster.playing_seat(self.venue.session());
        let frame = self.venue.session().frame();
        let Some(scene) = Scene::of(&frame) else { return };
        let blend = Blend::with_smoothing(home.smoothing, frame.alpha());
        let (colours, cues) = (&self.roster.colours, &std::mem::take(&mut self.cues));
        let orders = home.field.show(ui, &Scene { blend, seat, colours, cues, ..scene });
        self.hold(home.field.reins(), home);
        self.is_shown = true;
        for (seat, order) in seat.into_iter().cycle().zip(orders) {
            home.check(self.commander.send(self.venue.session_mut(), seat, order));
        }
    }

    fn hold(&mut self, reins: Reins, home: &Home) {
        let session = self.venue.session_mut();
        let seat = self.roster.playing_seat(session).filter(|_| !home.autopilot);
        if let Some(seat) = seat.filter(|_| session.current().is_some()) {
            // If it is refused, as while the link is down, the next frame says it again.
            let _ = session.hold_as(seat, reins.into(), reins.buttons());
        }
    }

    /// A room's pacing and peers are fixed, so the skirmish goes on from a save, in a new room.
    fn rearrange(&mut self, arrangement: Arrangement, home: &mut Home) {
        let Venue::Skirmish(old) = &mut self.venue else { return };
        let Some((save, seat)) = home.check(old.session().save()).zip(old.session().seat()) else {
            return;
        };
        let new = Skirmish::new(Opening::Saved { save, seat }, arrangement, home);
        if let Some(mut new) = home.check(new) {
            new.succeed(old);
            (**old, self.commander) = (new, Commander::new(random_seed()));
        }
    }
}
