//! What a session is doing.

use lockstride_proto::{Seat, SeatSet};

/// What a session is doing. Each is a state to show, and none is an error. It prints in words for
/// a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It is reaching the relay for the first time.
    Connecting,
    /// It is in a room whose match has not started.
    Lobby,
    /// It is getting the match from another player.
    #[non_exhaustive]
    Loading {
        /// How much has come.
        bytes: u64,
        /// Of how much; 0 until that is known.
        total: u64,
    },
    /// Ticks run on time.
    Playing,
    /// Ticks run as fast as they can, on the way back to the present.
    #[non_exhaustive]
    CatchingUp {
        /// How many are left of those that have come.
        ticks: u64,
    },
    /// A tick is due, and its turn has not come.
    #[non_exhaustive]
    Waiting {
        /// The seats that hold it up; empty if it is the link to the relay.
        seats: SeatSet,
    },
    /// The match is paused.
    #[non_exhaustive]
    Paused {
        /// Who paused it.
        by: Seat,
    },
    /// It has lost the relay, and tries to get back. Commands queue meanwhile.
    Reconnecting,
    /// Its host or its relay is gone, and the match is moving to another. Commands queue meanwhile.
    Migrating,
    /// The match has ended here. The other players' final hashes are yet to be compared.
    Finishing,
    /// The match is over, and nobody needs this session any more.
    #[non_exhaustive]
    Finished {
        /// Whether every player that was present had the same final hash, nothing was disputed, and it is no fork.
        /// False too if the relay went before saying so, or a player gave no hash within the drop
        /// time-out and 30 s more. In a room with a referee: whether that gave the same one in that time.
        agreed: bool,
        /// Whether the match was [disputed](crate::Notice::Disputed), so that its outcome may not be
        /// the one that the rules give.
        disputed: bool,
        /// Whether it ended as a [fork](crate::Notice::Forked), so that other players may have another end.
        forked: bool,
    },
    /// A replay is on its way to the tick that was sought.
    #[non_exhaustive]
    Seeking {
        /// How many ticks are left.
        ticks: u64,
    },
    /// A replay has played its last tick. It can still seek.
    #[non_exhaustive]
    ReplayEnded {
        /// Whether its file was closed properly. If not, the match went on beyond it.
        complete: bool,
    },
    /// The session has failed or left. Its last state can still be drawn and saved, and a host's
    /// relay serves its guests until it leaves or is dropped.
    Ended,
}

impl Status {
    /// Whether a game's loop can stop: the match is finished and its final hashes have been compared,
    /// a replay has played to its end, or the session has failed or left. An outcome comes sooner,
    /// while the other players may still need this session.
    pub fn is_over(self) -> bool {
        matches!(self, Self::Finished { .. } | Self::ReplayEnded { .. } | Self::Ended)
    }
}
