//! Why a relay turns a peer away.

use serde::{Deserialize, Serialize};

/// Why a relay has turned a peer away, in words for a player.
// The order is the wire format. `Protocol` stays first, so that every version can read it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum Refusal {
    #[error("the relay speaks protocol {relay}, and this game speaks protocol {peer}")]
    Protocol { relay: u32, peer: u32 },
    #[error("the room plays the game {room:?}, and this is {peer:?}")]
    Game { room: String, peer: String },
    #[error("the room plays version {room} of the game, and this is version {peer}")]
    Version { room: u32, peer: u32 },
    #[error("the room plays by rules revision {room}, and this game by revision {peer}")]
    RulesRevision { room: u32, peer: u32 },
    #[error("there is no room of that name on the relay")]
    NoSuchRoom,
    #[error("there is already a room of that name on the relay")]
    RoomExists,
    #[error("the room has no free seat")]
    RoomFull,
    #[error("that seat is taken")]
    SeatTaken,
    #[error("the match has started, and takes no late players")]
    AlreadyStarted,
    #[error("the room takes no spectators")]
    NoSpectators,
    #[error("the password is wrong")]
    WrongPassword,
    #[error("the seat token was not made by this relay")]
    WrongToken,
    #[error("the relay's limit on {what} is {limit}")]
    Limit { what: Limited, limit: u64 },
    #[error("the relay is shutting down, and takes no new rooms")]
    Draining,
    #[error("the relay can't accept this: {}", .0.escape_debug())]
    Invalid(String),
    #[error("the room's owner has kicked you")]
    Kicked,
    #[error("you have left this match")]
    Left,
    #[error("your seat has passed to another player or program")]
    Replaced,
    #[error("your game kept computing another state than the other players'")]
    Diverged,
    #[error("no player is there to hand over the match")]
    NoDonor,
    #[error("the match is over, or none of its players is left")]
    MatchGone,
    #[error("the host has quit")]
    HostQuit,
}

/// The things that a relay limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it means")]
pub enum Limited {
    #[error("players in a room")]
    Players,
    #[error("spectators in a room")]
    Spectators,
    #[error("the bytes of a setup or snapshot")]
    SnapshotBytes,
    #[error("rooms")]
    Rooms,
    #[error("rooms per address")]
    RoomsPerAddress,
    #[error("connections")]
    Connections,
    #[error("connections per address")]
    ConnectionsPerAddress,
    #[error("wrong passwords per address in a minute")]
    PasswordTries,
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
