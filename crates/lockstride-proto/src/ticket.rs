//! Tickets: a backend's word on who may enter which room, and as what.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::seat::Seat;
use crate::text::{InvalidValue, MAX_NAME_BYTES, check_identity, check_size, check_text};

/// The longest ticket.
pub const MAX_TICKET_BYTES: usize = 4096;

/// Checks tickets for a relay. It runs on the relay's thread, so it must not block.
pub trait TicketReader: Send + Sync {
    /// What a ticket says, if the backend has signed it. An expired one is no error.
    fn read(&self, jwt: &str) -> Result<Ticket, TicketFault>;
}

/// What a ticket says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ticket {
    /// Who its holder is, in the backend's words.
    pub identity: String,
    /// The name of the room that it is for.
    pub room: String,
    /// The seat that its holder gets; with none, it chooses.
    pub seat: Option<Seat>,
    /// The name that its holder gets; with none, it chooses.
    pub name: Option<String>,
    /// What its holder enters as.
    pub role: Role,
    /// It then serves only a rejoin.
    pub is_expired: bool,
}

/// What somebody is in a room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It has a seat.
    Player,
    /// It watches.
    Spectator,
    /// It simulates the match without a seat, and its word outranks any vote.
    Referee,
}

/// What is wrong with a ticket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum TicketFault {
    /// None was given.
    #[error("the relay admits only the holders of a ticket, and none was given")]
    Missing,
    /// It is no JWT, or a claim is missing or out of range.
    #[error("the ticket is malformed")]
    Malformed,
    /// It has no signature.
    #[error("the ticket is unsigned")]
    Unsigned,
    /// None of the relay's keys has signed it.
    #[error("the ticket is wrongly signed")]
    WronglySigned,
    /// Its time has not come.
    #[error("the ticket is not yet valid")]
    NotYetValid,
    /// Its time is over, and its holder has no place in the room to come back to.
    #[error("the ticket has expired")]
    Expired,
    /// It names another room than the invite does.
    #[error("the ticket is for another room")]
    WrongRoom,
    /// It names another player than the seat token's.
    #[error("the ticket is for another player than the seat token")]
    WrongPlayer,
}

/// A ticket as its backend has signed it. It stays out of logs.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SignedTicket(String);

impl Ticket {
    /// A player's, who chooses its seat and its name.
    pub fn new(identity: impl Into<String>, room: impl Into<String>) -> Self {
        let (identity, room) = (identity.into(), room.into());
        Self { identity, room, seat: None, name: None, role: Role::Player, is_expired: false }
    }

    /// Refuses an identity or a name that the protocol can't carry.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), InvalidValue> {
        check_identity(&self.identity)?;
        check_text("the room's name", &self.room, MAX_NAME_BYTES)?;
        check_text("the player's name", self.name.as_deref().unwrap_or_default(), MAX_NAME_BYTES)
    }
}

impl SignedTicket {
    /// Takes it without the space and the byte order mark that a file may have around it.
    pub fn new(jwt: &str) -> Self {
        Self(jwt.trim_start_matches('\u{feff}').trim().into())
    }

    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        check_size("the ticket", self.0.as_bytes(), MAX_TICKET_BYTES)
    }
}

impl fmt::Debug for SignedTicket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SignedTicket").finish_non_exhaustive()
    }
}
