//! Where a match runs: in this process, on a relay, or from a file.

mod interrupted;
mod online;
mod recording;
mod skirmish;
#[cfg(test)]
mod tests;

use std::time::Duration;

use archers_rules::{Battle, Setup};
use lockstride::net::RelayUrl;
use lockstride::{Replay, Session, SessionError};

use crate::home::Home;
use crate::pasted;
use crate::platform::Recording;
pub(crate) use interrupted::Interrupted;
pub(crate) use online::{Online, Room, Site, Terms, Watching};
pub(crate) use skirmish::{Arrangement, Fault, Opening, Skirmish};

/// A match that the player has asked for.
pub(crate) enum Plan {
    Skirmish(Opening, Arrangement),
    Host(Room),
    Quick(RelayUrl),
    Join(String),
    Rejoin(Interrupted),
    Watch(String),
    Replay(Replay),
}

pub(crate) enum Venue {
    Skirmish(Box<Skirmish>),
    Online(Box<Online>),
    Replay(Box<Session<Battle>>, Replay),
}

impl Venue {
    pub(crate) fn open(plan: Plan, home: &mut Home) -> Result<Self, SessionError> {
        let online = |it| Self::Online(Box::new(it));
        let relay = home.relay.clone();
        let read = |text: &str| {
            let invite = pasted::invite(text, relay.as_deref());
            invite.map(|it| it.to_string()).map_err(SessionError::Invalid)
        };
        Ok(match plan {
            Plan::Skirmish(opening, arrangement) => {
                Self::Skirmish(Box::new(Skirmish::new(opening, arrangement, home)?))
            }
            Plan::Host(room) => online(Online::host(room, home)?),
            Plan::Quick(relay) => online(Online::quick_match(relay, home)?),
            Plan::Join(text) if !pasted::asks_to_watch(&text) => {
                online(Online::join(&read(&text)?, home)?)
            }
            Plan::Rejoin(interrupted) => online(Online::rejoin(interrupted, home)?),
            Plan::Watch(text) | Plan::Join(text) => online(Online::watch(&read(&text)?, home)?),
            Plan::Replay(replay) => {
                Self::Replay(Box::new(Session::builder().replay(&replay)?), replay)
            }
        })
    }

    /// Runs what is due. An error stays in the session.
    pub(crate) fn update(&mut self, now: Duration) {
        match self {
            Self::Skirmish(skirmish) => skirmish.update(now),
            Self::Online(online) => online.update(now),
            Self::Replay(session, _) => drop(session.update(now)),
        }
    }

    pub(crate) fn session(&self) -> &Session<Battle> {
        match self {
            Self::Skirmish(skirmish) => skirmish.session(),
            Self::Online(online) => &online.session,
            Self::Replay(session, _) => session,
        }
    }

    pub(crate) fn session_mut(&mut self) -> &mut Session<Battle> {
        match self {
            Self::Skirmish(skirmish) => skirmish.session_mut(),
            Self::Online(online) => &mut online.session,
            Self::Replay(session, _) => session,
        }
    }

    /// Whether going to another screen would cost the player a match.
    pub(crate) fn is_live(&self) -> bool {
        !self.session().status().is_over() && !matches!(self, Self::Replay(..))
    }

    /// The same, or other players theirs: a host that has failed still serves its guests.
    pub(crate) fn is_needed(&self) -> bool {
        self.is_live() || (self.is_host() && self.session().error().is_some())
    }

    /// Whether other players' relay runs in this window.
    pub(crate) fn is_host(&self) -> bool {
        matches!(self, Self::Online(online) if online.session.reach().is_some())
    }

    /// Whether it has entered a room as a spectator.
    pub(crate) fn is_watching(&self) -> bool {
        matches!(self, Self::Online(online) if online.is_watching)
    }

    /// Whether fog hides the other sides from the player.
    pub(crate) fn hides_enemies(&self) -> bool {
        let session = self.session();
        session.setup().is_some_and(Setup::has_fog)
            && session.seat().is_some()
            && session.outcome().is_none()
    }

    pub(crate) fn recording(&self) -> Option<&Recording> {
        match self {
            Self::Skirmish(skirmish) => skirmish.recording.as_ref(),
            Self::Online(online) => online.recording.as_ref(),
            Self::Replay(..) => None,
        }
    }
}
