//! A match on a real relay.

use std::time::Duration;

use archers_rules::{Battle, Setup};
use lockstride::net::RelayUrl;
use lockstride::{Pacing, Refusal, Session, SessionBuilder, SessionError, Status};

use super::interrupted::Interrupted;
use super::recording::{new_recording, recorded};
use super::skirmish::Opening;
use crate::home::Home;
use crate::planner::Planner;
use crate::platform::{self, Recording, TicketSlot};
use crate::stored::Ticket;
use crate::takeover::Takeover;

/// A room to make.
pub(crate) struct Room {
    pub(crate) site: Site,
    pub(crate) opening: Opening,
    pub(crate) pacing: Pacing,
    pub(crate) watching: Watching,
    /// Whether its opening has fog.
    pub(crate) has_fog: bool,
}

/// When those with the invite may watch. They see through the fog, and could tell a player.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Watching {
    #[default]
    WithoutFog,
    Always,
    Never,
}

/// What a lobby's owner has to leave as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Terms {
    Free,
    /// There is no fog, and spectators may have been let in for that reason.
    Watched,
    /// The match goes on from a save, which another setup would replace.
    Saved,
}

pub(crate) enum Site {
    /// `advertised` is the name or address to put in the invite; empty for the machine's own.
    Here {
        address: String,
        advertised: String,
        maps_port: bool,
    },
    Relay {
        url: RelayUrl,
        is_listed: bool,
    },
}

pub(crate) struct Online {
    pub(super) session: Session<Battle>,
    pub(super) recording: Option<Recording>,

    /// None unless this window has made the room, or has seen it with fog.
    terms: Option<Terms>,
    pub(super) is_watching: bool,
    /// The ticket that it is coming back by, until a journal takes its place.
    ticket: Option<TicketSlot>,
}

impl Online {
    pub(super) fn host(room: Room, home: &mut Home) -> Result<Self, SessionError> {
        let Room { site, opening, pacing, watching, has_fog } = room;
        let is_open_without_fog = watching == Watching::WithoutFog && !has_fog;
        let has_spectators = is_open_without_fog || watching == Watching::Always;
        let (builder, recording) = builder(home);
        // An owner is ready by starting the match.
        let mut builder = builder.pacing(pacing).spectators(has_spectators).start_at(0).ready(true);
        let maps_port = matches!(site, Site::Here { maps_port: true, .. });
        if let Site::Here { advertised, .. } = &site {
            builder = advertise(builder, advertised).map_port(maps_port);
        }
        if let Site::Relay { is_listed, .. } = site {
            builder = builder.listed(is_listed).property("host", home.profile.short_name());
        }
        let terms = match opening {
            Opening::Saved { .. } => Terms::Saved,
            Opening::Fresh { .. } if is_open_without_fog => Terms::Watched,
            Opening::Fresh { .. } => Terms::Free,
        };
        let session = match (opening, site) {
            (Opening::Fresh { setup, seats }, Site::Here { address, .. }) => {
                builder.seats(seats).host(&address, setup)
            }
            (Opening::Fresh { setup, seats }, Site::Relay { url, .. }) => {
                builder.seats(seats).create(url, setup)
            }
            (Opening::Saved { save, seat }, Site::Here { address, .. }) => {
                builder.seat(seat).load(&save)?.host(&address)
            }
            (Opening::Saved { save, seat }, Site::Relay { url, .. }) => {
                builder.seat(seat).load(&save)?.create(url)
            }
        };
        let session = session?;
        if maps_port {
            remember_mapping(&session, home);
        }
        Ok(Self { terms: Some(terms), ..Self::new(session, recording) })
    }

    /// Between strangers, so neither has an owner's powers.
    pub(super) fn quick_match(relay: RelayUrl, home: &mut Home) -> Result<Self, SessionError> {
        let setup = Planner::default().setup().map_err(SessionError::Setup)?;
        let (builder, recording) = builder(home);
        Ok(Self::new(builder.ranked().ready(true).quick_match(relay, setup)?, recording))
    }

    /// Takes the old seat again, if the player has lately had one in that room.
    pub(super) fn join(invite: &str, home: &mut Home) -> Result<Self, SessionError> {
        let interrupted = Interrupted::in_room(&home.storage, invite);
        if let Some(interrupted) = interrupted.filter(Interrupted::is_recent) {
            return Self::rejoin(interrupted, home);
        }
        let (builder, recording) = builder(home);
        let maps_port = home.takeover == Takeover::OverInternet;
        let session = builder
            .map_port(maps_port)
            .host_migration(home.takeover != Takeover::Never)
            .join(invite)?;
        if maps_port {
            remember_mapping(&session, home);
        }
        Ok(Self::new(session, recording))
    }

    pub(super) fn watch(invite: &str, home: &mut Home) -> Result<Self, SessionError> {
        let (builder, recording) = builder(home);
        Ok(Self { is_watching: true, ..Self::new(builder.watch(invite)?, recording) })
    }

    pub(super) fn rejoin(interrupted: Interrupted, home: &mut Home) -> Result<Self, SessionError> {
        let (builder, recording) = builder(home);
        Ok(match interrupted {
            Interrupted::Journal(journal) => {
                let maps_port = home.profile.mapped_room.as_deref() == Some(journal.room());
                let takes_part = journal.is_hosted() || home.takeover != Takeover::Never;
                let builder = builder.map_port(maps_port).host_migration(takes_part);
                Self::new(builder.resume(&journal)?, recording)
            }
            Interrupted::Ticket(ticket, slot) => {
                Self { ticket: Some(slot), ..Self::new(redeem(ticket, builder)?, recording) }
            }
        })
    }

    pub(super) fn new(session: Session<Battle>, recording: Option<Recording>) -> Self {
        Self { session, recording, terms: None, is_watching: false, ticket: None }
    }

    pub(crate) fn terms(&self) -> Terms {
        if self.session.seats().iter().any(|it| !it.saved_name.is_empty()) {
            return Terms::Saved;
        }
        self.terms.unwrap_or(Terms::Watched)
    }

    /// After an error too, as a host's guests play on.
    pub(super) fn update(&mut self, now: Duration) {
        use Refusal::{Draining, Limit, NoDonor};

        let is_spent = match self.session.update(now) {
            Ok(frame) => frame.status() != Status::Connecting,
            Err(SessionError::Refused(refusal)) => {
                !matches!(refusal, NoDonor | Limit { .. } | Draining)
            }
            Err(_) => false,
        };
        if self.session.setup().is_some_and(Setup::has_fog) {
            self.terms.get_or_insert(Terms::Free);
        }
        if let Some(slot) = self.ticket.take_if(|_| is_spent) {
            slot.discard();
        }
    }
}

fn builder(home: &mut Home) -> (SessionBuilder<Battle>, Option<Recording>) {
    let recording = new_recording(home);
    let profile = &home.profile;
    let builder = home.storage.builder().name(profile.short_name()).settings(profile.colour);
    (recorded(builder.ready(home.autopilot), recording.as_ref()), recording)
}

fn remember_mapping(session: &Session<Battle>, home: &mut Home) {
    let invite = session.invite().and_then(|invite| invite.parse::<RelayUrl>().ok());
    home.profile.mapped_room = invite.and_then(|invite| invite.room().map(String::from));
    home.store_profile();
}

fn advertise(builder: SessionBuilder<Battle>, name: &str) -> SessionBuilder<Battle> {
    match name.trim() {
        "" => builder,
        name => builder.advertise(name),
    }
}

fn redeem(
    ticket: Ticket,
    builder: SessionBuilder<Battle>,
) -> Result<Session<Battle>, SessionError> {
    let builder = builder.seat_token(ticket.token.parse()?);
    let Some(hosted) = ticket.hosted else { return builder.join(&ticket.invite) };
    // Any setup will do, as the others hand the match or the lobby back.
    let setup = Planner::default().setup().map_err(SessionError::Setup)?;
    let builder = platform::with_keys(builder, &hosted.keys);
    advertise(builder, &hosted.advertised).host(&hosted.address, setup)
}
