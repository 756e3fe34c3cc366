//! Frames on the lane: the ordered stream that is carried by datagrams.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::blob::BlobId;
use super::ledger::Ledger;
use super::result::{Ending, SignedResult};
use super::trust::{OwnState, SealedDispute};
use super::turn::Anchor;
use crate::ids::MemberId;
use crate::seat::{Seat, SeatSet};

/// Peers report their hash after every tick count that this divides, and at the match's end.
pub const CHECKPOINT_TICKS: u64 = 10;

/// The largest command.
pub const MAX_COMMAND_BYTES: u32 = 64 * 1024;

/// How much a seat may have sent that is not yet sealed, by [`Action::credit`].
pub(crate) const SEAT_CREDIT_BYTES: u32 = 128 * 1024;

/// The most that evening out latency holds a command back.
pub(crate) const MAX_HOLD_BACK: Duration = Duration::from_millis(500);

/// The most that a peer may send of its hashes after a mismatch.
pub const MAX_HASH_LOG_BYTES: usize = 16 * 1024;

/// A final hash is filed under the next checkpoint, where a peer that played on will differ.
pub(crate) fn checkpoint_of(tick: u64) -> u64 {
    tick.div_ceil(CHECKPOINT_TICKS).saturating_mul(CHECKPOINT_TICKS)
}

/// From a peer to the relay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PeerFrame {
    /// Asks for the turns from this one on. `chain` says which history leads up to it.
    Subscribe {
        turn: u64,
        chain: [u8; 32],
    },
    Input(Input),
    /// Strict pacing: the peer has sent all its inputs for this turn.
    InputsDone {
        turn: u64,
    },
    Report(Report),
    /// Answers [`RelayFrame::Rerun`] with the hash that it got; none if it has no state to run from.
    Rerun {
        checkpoint: u64,
        hash: Option<[u8; 8]>,
    },
    /// The peer holds this state, which has run so many ticks, and keeps it if it is announced.
    Propose {
        tick: u64,
        anchor: Anchor,
    },
    /// Comes before `Subscribe` in a match that the peer knows to be disputed. `is_copy`: its own
    /// state comes of one that it took on trust.
    Disputed {
        dispute: SealedDispute,
        is_copy: bool,
    },
    /// Follows `Subscribe` while no turn has announced the witnessed state that the peer goes on from.
    /// That turn may have been lost with a relay.
    Witnessed {
        anchor: Anchor,
        seal: [u8; 8],
    },
    /// Comes before a report that says that the match is finished.
    Ending(Ending),
}

/// One thing that a seat does in the simulation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Input {
    pub(crate) seat: Seat,
    /// Counts up for each seat and incarnation. The relay takes each number once.
    pub(crate) sequence: u64,
    /// The first turn that may carry it; 0 in realtime pacing.
    pub(crate) turn: u64,
    pub(crate) action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Action {
    Command(ByteBuf),
    Resign,
    /// A command that hopes for a tick, and runs on no earlier one.
    Timed {
        tick: u64,
        /// It shares no tick with another of its seat that says so, as a button's press and release.
        is_spaced: bool,
        command: ByteBuf,
    },
}

impl Action {
    pub(crate) fn command(&self) -> Option<&[u8]> {
        match self {
            Self::Command(command) | Self::Timed { command, .. } => Some(command),
            Self::Resign => None,
        }
    }

    pub(crate) fn is_spaced(&self) -> bool {
        matches!(self, Self::Timed { is_spaced: true, .. })
    }

    /// The tick that it gets, if its seat's spaced commands have taken those before `spaced_until`.
    pub(crate) fn tick_from(&self, earliest: u64, spaced_until: u64) -> u64 {
        match *self {
            Self::Timed { tick, is_spaced: true, .. } => tick.max(earliest).max(spaced_until),
            Self::Timed { tick, .. } => tick.max(earliest),
            Self::Command(_) | Self::Resign => earliest,
        }
    }

    /// What the limits on commands count: a few bytes more than its own, so that empty ones count.
    pub(crate) fn cost(&self) -> u32 {
        const OVERHEAD: u32 = 8;
        OVERHEAD + self.command().map_or(0, |bytes| bytes.len() as u32)
    }

    /// About the memory that it takes while it waits at the relay.
    pub(crate) fn credit(&self) -> u32 {
        self.cost() + 64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Report {
    /// How many turns the peer has received, and would still have after a crash.
    pub(crate) turns: u64,
    /// How many ticks it has run.
    pub(crate) tick: u64,
    pub(crate) tick_cost_us: u32,
    pub(crate) finished: bool,
    /// The chained hash of its state, at a checkpoint.
    pub(crate) hash: Option<[u8; 8]>,
}

/// From the relay to a peer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RelayFrame {
    /// The next turn, with the tag of the ledger after it.
    Turn {
        turn: ByteBuf,
        tag: [u8; 8],
    },
    /// The turns that the peer asked for follow, and it may send inputs.
    Subscribed,
    /// No more turns come until the peer subscribes from a state that it has repaired or fetched.
    Resync {
        mismatch: Option<Mismatch>,
    },
    /// The peer is to keep its state as it is before this turn, and offer it.
    SaveState {
        blob: BlobId,
        turn: u64,
    },
    /// Strict pacing: whether turns wait for this peer.
    Awaited(bool),
    /// The next turn is overdue because of these seats.
    Waiting(SeatSet),
    /// These seats' peer had another hash than the majority at this checkpoint.
    Desync {
        tick: u64,
        seats: SeatSet,
    },
    Status(Status),
    /// This state or comparison is no longer needed.
    Release(BlobId),
    /// The vote on a checkpoint is tied. The peer is to run its ticks again from the one agreed.
    Rerun {
        checkpoint: u64,
        agreed: Option<u64>,
    },
    /// The peer is to hold its own states against another's hash log, and offer the result.
    Compare {
        blob: BlobId,
        hash_log: ByteBuf,
    },
    /// Answers a `Subscribe` from turns that a rebuild didn't keep. The relay has those from
    /// `oldest_turn` up to this ledger. `rebuilt_by`: the member whose history it has kept.
    Forked {
        oldest_turn: u64,
        ledger: Box<Ledger>,
        rebuilt_by: Option<MemberId>,
    },
    /// The peer is to offer the history up to this turn, for a receiver with this state.
    SaveHistory {
        blob: BlobId,
        turn: u64,
        own: Option<OwnState>,
    },
    /// The match is disputed, for good. It also follows each `Subscribed`.
    Disputed(SealedDispute),
}

/// What every peer hears once a second.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Status {
    /// Every seat has received this many turns.
    pub(crate) stable_turns: u64,
    /// This peer has the same hash at this checkpoint as every player that is present.
    pub(crate) agreed_tick: Option<u64>,
    /// Up to this checkpoint no desync can come to light that this peer's states would explain.
    pub(crate) settled_tick: Option<u64>,
    /// The relay lacks the players to say that it carries the match itself.
    pub(crate) is_fork: bool,
    pub(crate) players: Vec<PlayerReport>,
    /// For a peer that has come to the end that the relay has signed.
    pub(crate) result: Option<Box<SignedResult>>,
}

/// How a peer has lost a vote, and so has to resync.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mismatch {
    /// Where its hash was wrong.
    pub checkpoint: u64,
    /// The newest checkpoint at which a second witness had its hash, since it last loaded.
    pub agreed: Option<u64>,
    /// Its own seats.
    pub seats: SeatSet,
    /// The seats whose hash is kept.
    pub kept: SeatSet,
    /// Why theirs.
    pub verdict: Verdict,
    /// Their hash.
    pub hash: [u8; 8],
}

/// How a relay decided which side of a desync to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Verdict {
    /// More of the players' peers were on it than on any other.
    Majority,
    /// The vote was tied, and only its result repeated when each side ran its ticks again.
    Repeated,
    /// Nothing told the sides apart. The one with the lowest seat was kept, and the match is disputed.
    Undecided,
    /// The room's referee was on it.
    Referee,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Majority => "majority",
            Self::Repeated => "repeated",
            Self::Undecided => "undecided",
            Self::Referee => "referee",
        })
    }
}

/// How one player's peer is doing, as the relay sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerReport {
    /// The seats that it holds.
    pub seats: SeatSet,
    /// Whether the relay has heard from it lately.
    pub present: bool,
    /// Its round trip to the relay.
    pub round_trip_ms: u32,
    /// The share of the relay's datagrams that it misses, in thousandths.
    pub loss_permille: u32,
    /// How far its state is behind the newest turn that can have reached it.
    pub ticks_behind: u32,
    /// What one tick costs it.
    pub tick_cost_us: u32,
    /// What it sends.
    pub up_bytes_per_s: u32,
    /// What it is sent.
    pub down_bytes_per_s: u32,
}
