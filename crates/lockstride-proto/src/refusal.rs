//! Why a relay turns a peer away.

use serde::{Deserialize, Serialize};

use crate::ticket::TicketFault;

/// Why a relay has turned a peer away, in words for a player.
// The order is the wire format. `Protocol` stays first, so that every version can read it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The relay doesn't speak this game's protocol.
    #[error("the relay speaks protocol {relay}, and this game speaks protocol {peer}")]
    Protocol {
        /// The relay's version.
        relay: u32,
        /// This game's version.
        peer: u32,
    },
    /// The room plays another game.
    #[error("the room plays the game {room:?}, and this is {peer:?}")]
    Game {
        /// The room's game.
        room: String,
        /// This one.
        peer: String,
    },
    /// The room plays another version of the game.
    #[error("the room plays version {room} of the game, and this is version {peer}")]
    Version {
        /// The room's version.
        room: u32,
        /// This one.
        peer: u32,
    },
    /// The room plays by another revision of the engine's rules.
    #[error("the room plays by rules revision {room}, and this game by revision {peer}")]
    RulesRevision {
        /// The room's revision.
        room: u32,
        /// This one.
        peer: u32,
    },
    /// The room has not been made, or is gone.
    #[error("there is no room of that name on the relay")]
    NoSuchRoom,
    /// A room of that name has been made already.
    #[error("there is already a room of that name on the relay")]
    RoomExists,
    /// Fewer seats are free than were asked for.
    #[error("the room has no free seat")]
    RoomFull,
    /// A seat that was asked for by number is not free.
    #[error("that seat is taken")]
    SeatTaken,
    /// The match has started, without late joining.
    #[error("the match has started, and takes no late players")]
    AlreadyStarted,
    /// The room was made without spectators.
    #[error("the room takes no spectators")]
    NoSpectators,
    /// The password is wrong or missing.
    #[error("the password is wrong")]
    WrongPassword,
    /// The seat token is another relay's, or forged.
    #[error("the seat token was not made by this relay")]
    WrongToken,
    /// One of the relay's limits has been reached.
    #[error("the relay's limit on {what} is {limit}")]
    Limit {
        /// Which.
        what: Limited,
        /// Its value.
        limit: u64,
    },
    /// The relay is shutting down.
    #[error("the relay is shutting down, and takes no new rooms")]
    Draining,
    /// The relay was sent something malformed, as the text says.
    #[error("the relay can't accept this: {}", .0.escape_debug())]
    Invalid(String),
    /// The owner has thrown this player or spectator out, or has banned its address.
    #[error("the room's owner has kicked you")]
    Kicked,
    /// This player has left the match for good.
    #[error("you have left this match")]
    Left,
    /// Another session has taken over this one's seat.
    #[error("your seat has passed to another program")]
    Replaced,
    /// This peer diverged again and again, after each repair.
    #[error("your game kept computing another state than the other players'")]
    Diverged,
    /// No player could give a snapshot. The seat token stays good.
    #[error("no player is there to hand over the match")]
    NoDonor,
    /// The relay doesn't have the match, and no player has handed it back.
    #[error("the match is over, or none of its players is left")]
    MatchGone,
    /// The game that held the relay has left, and no guest could take over. A save plays on with another host.
    #[error("the host has quit")]
    HostQuit,
    /// The seat token is for another room than the one that was named.
    #[error("the seat token is for another room")]
    WrongRoom,
    /// The room's build of the game has the same version, and types of another layout.
    #[error("the room's build has the same VERSION as this one, and another layout: raise VERSION")]
    Layout,
    /// The match has been played to its end, and its room has closed.
    #[error("the match is over")]
    MatchOver,
    /// The relay requires a ticket, and this one won't do.
    #[error("{0}")]
    Ticket(TicketFault),
    /// Only a referee's ticket makes a referee, or on a relay without tickets making the room.
    #[error("a referee needs a referee's ticket, or has to make the room")]
    NotReferee,
    /// The relay no longer has the match's first turns, and no referee has vouched for a later state.
    #[error("the match has gone on too long for a referee to check it from its start")]
    TooLateToReferee,
    /// The referee is told that the match has no outcome, and no player to bring one about.
    #[error("every player has gone before the match had an outcome")]
    Abandoned,
}

/// The things that a relay limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Limited {
    /// The seats of a room.
    #[error("players in a room")]
    Players,
    /// The spectators of a room.
    #[error("spectators in a room")]
    Spectators,
    /// The size of a setup or a snapshot.
    #[error("the bytes of a setup or snapshot")]
    SnapshotBytes,
    /// The rooms on the relay.
    #[error("rooms")]
    Rooms,
    /// The rooms that one address has made.
    #[error("rooms per address")]
    RoomsPerAddress,
    /// The connections to the relay.
    #[error("connections")]
    Connections,
    /// The connections from one address.
    #[error("connections per address")]
    ConnectionsPerAddress,
    /// The wrong passwords that one address has given in a minute.
    #[error("wrong passwords per address in a minute")]
    PasswordTries,
    /// The chat, messages and requests that a peer sends in a second.
    #[error("messages a second")]
    Messages,
}

impl Limited {
    /// Refuses an amount above the limit.
    pub(crate) fn check(self, amount: u64, limit: impl Into<u64>) -> Result<(), Refusal> {
        let limit = limit.into();
        if amount <= limit { Ok(()) } else { Err(Refusal::Limit { what: self, limit }) }
    }
}

impl From<crate::InvalidValue> for Refusal {
    fn from(error: crate::InvalidValue) -> Self {
        Self::Invalid(error.to_string())
    }
}
