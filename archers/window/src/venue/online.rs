//! A match on a real relay, and the ticket that leads back into it after a crash.

use std::time::Duration;

use archers_rules::{Battle, Setup};
use lockstride::net::RelayUrl;
use lockstride::{Pacing, Refusal, SeatToken, Session, SessionBuilder, SessionError, Status};

use super::recording::{new_recording, recorded};
use crate::home::Home;
use crate::planner::Planner;
use crate::platform::{self, Recording, Storage, TicketSlot};
use crate::stored::{self, Hosted, Ticket};

/// A room to make.
pub(crate) struct Room {
    pub(crate) site: Site,
    pub(crate) setup: Setup,
    pub(crate) seats: u8,
    pub(crate) pacing: Pacing,
    pub(crate) has_spectators: bool,
}

pub(crate) enum Site {
    Here(Hosted),
    Relay(RelayUrl),
}

/// The ticket of a match that its window has not left properly.
pub(crate) struct Orphan {
    pub(crate) ticket: Ticket,
    slot: TicketSlot,
}

pub(crate) struct Online {
    pub(super) session: Session<Battle>,
    pub(super) recording: Option<Recording>,
    /// None for a spectator, and once there is no way back.
    slot: Option<TicketSlot>,
    hosted: Option<Hosted>,
    stored_token: Option<SeatToken>,
    /// Why the ticket could not be stored, until that has been shown.
    pub(crate) mishap: Option<String>,
}

impl Orphan {
    pub(crate) fn find(storage: &Storage) -> Option<Self> {
        let (text, slot) = storage.orphaned_ticket()?;
        Some(Self { ticket: stored::read(&text)?, slot })
    }

    pub(crate) fn discard(self) {
        self.slot.discard();
    }
}

impl Online {
    pub(super) fn host(room: Room, home: &mut Home) -> Result<Self, SessionError> {
        let Room { site, setup, seats, pacing, has_spectators } = room;
        let (builder, recording) = builder(home);
        // An owner is ready by starting the match.
        let builder =
            builder.seats(seats).pacing(pacing).spectators(has_spectators).start_at(0).ready(true);
        let (session, hosted) = match site {
            Site::Here(mut hosted) => (platform::host(builder, &mut hosted, setup)?, Some(hosted)),
            Site::Relay(url) => (builder.create(url, setup)?, None),
        };
        Ok(Self::new(session, recording, new_ticket(home), hosted))
    }

    pub(super) fn join(invite: &str, home: &mut Home) -> Result<Self, SessionError> {
        let (builder, recording) = builder(home);
        Ok(Self::new(builder.join(invite)?, recording, new_ticket(home), None))
    }

    pub(super) fn watch(invite: &str, home: &mut Home) -> Result<Self, SessionError> {
        let (builder, recording) = builder(home);
        Ok(Self::new(builder.watch(invite)?, recording, None, None))
    }

    pub(super) fn rejoin(orphan: Orphan, home: &mut Home) -> Result<Self, SessionError> {
        let Orphan { ticket: Ticket { invite, token, mut hosted }, slot } = orphan;
        let (builder, recording) = builder(home);
        let token = token.parse()?;
        let builder = builder.seat_token(token).start_at(0);
        // The others hand the match or the lobby back. Only an owner who was alone needs this setup.
        let setup = Planner::default().setup().map_err(SessionError::Setup)?;
        let session = match &mut hosted {
            Some(hosted) => platform::host(builder, hosted, setup)?,
            None => builder.join_or_create(&invite, setup)?,
        };
        let mut online = Self::new(session, recording, Some(slot), hosted);
        online.stored_token = Some(token);
        Ok(online)
    }

    fn new(
        session: Session<Battle>,
        recording: Option<Recording>,
        slot: Option<TicketSlot>,
        hosted: Option<Hosted>,
    ) -> Self {
        Self { session, recording, slot, hosted, stored_token: None, mishap: None }
    }

    pub(crate) fn hosted(&self) -> Option<&Hosted> {
        self.hosted.as_ref()
    }

    /// Whether it is out of the room in a way that leaves its seat to come back to.
    pub(crate) fn can_rejoin(&self) -> bool {
        use Refusal::{Draining, Limit, NoDonor};
        use SessionError::{Lost, Refused, Unreachable};
        let is_out = match self.session.error() {
            Some(error) => matches!(
                error,
                Lost(_) | Unreachable(_) | Refused(NoDonor | Limit { .. } | Draining)
            ),
            None => self.session.status() == Status::Connecting,
        };
        is_out && self.slot.is_some() && self.stored_token.is_some()
    }

    pub(super) fn update(&mut self, now: Duration) {
        drop(self.session.update(now));
        if self.session.status().is_over() {
            self.settle_ticket();
        } else if let Some((slot, token)) = self.slot.as_mut().zip(self.session.seat_token())
            && self.stored_token.replace(token) != Some(token)
        {
            let invite = self.session.invite().unwrap_or_default().into();
            let ticket = Ticket { invite, token: token.to_string(), hosted: self.hosted.clone() };
            self.mishap = slot.store(&stored::write(&ticket)).err().map(no_way_back);
        }
    }

    fn settle_ticket(&mut self) {
        if !self.can_rejoin()
            && let Some(slot) = self.slot.take()
        {
            slot.discard();
        }
    }
}

impl Drop for Online {
    fn drop(&mut self) {
        // The session leaves for good too, unless this is a crash.
        if !std::thread::panicking() {
            self.settle_ticket();
        }
    }
}

fn builder(home: &mut Home) -> (SessionBuilder<Battle>, Option<Recording>) {
    let recording = new_recording(home);
    let builder = Session::builder().name(home.profile.short_name()).settings(home.profile.colour);
    (recorded(builder.ready(home.autopilot), recording.as_ref()), recording)
}

fn new_ticket(home: &mut Home) -> Option<TicketSlot> {
    let slot = home.storage.new_ticket();
    home.check(slot.map_err(no_way_back))
}

fn no_way_back(error: std::io::Error) -> String {
    format!("you can't rejoin this match after a crash: {error}")
}
