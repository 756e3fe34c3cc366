//! What goes into a peer and what comes out of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::ids::MemberId;
use crate::options::{Identity, RoomOptions};
use crate::refusal::Refusal;
use crate::seat::{Seat, SeatInfo, SeatSet, SeatStatus};
use crate::text::InvalidValue;
use crate::ticket::SignedTicket;
use crate::token::SeatToken;
use crate::transport::{Channel, TransportError};
use crate::wire::{
    Blob, BlobId, Claim, Intent, Ledger, Message, Mismatch, RoomInfo, Roster, Tempo,
};

/// How a peer enters a room.
#[derive(Clone, Debug)]
pub struct PeerConfig {
    /// The game that it plays.
    pub identity: Identity,
    /// The room's name; empty for the ticket's.
    pub room: String,
    /// The room's password, to give or to set.
    pub password: Option<String>,
    /// What lets it into a relay that requires tickets.
    pub ticket: Option<SignedTicket>,
    /// Whether it may make the room.
    pub intent: Intent,
    /// The setup that the intent's room is made from.
    pub setup: Option<Blob>,
    /// The seats that it wants; none for a spectator.
    pub claims: Vec<Claim>,
    /// What it is listed as if it claims no seat.
    pub spectator_name: String,
    /// To take an earlier process's place.
    pub token: Option<SeatToken>,
    /// Whether it agrees to start without being asked.
    pub ready: bool,
    /// How long it tries to get back to a relay that it has lost.
    pub reconnect_timeout: Duration,
    /// How many fallback relays its session has.
    pub fallbacks: usize,
    /// Whether its session can reach a host's successors.
    pub follows_successors: bool,
    /// Whether it asks to be the room's referee. It claims no seat then.
    pub is_referee: bool,
}

/// What a peer asks its transport to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PeerOutput {
    /// Start a new connection.
    Connect,
    /// Send a message.
    Send(Channel, Vec<u8>),
    /// End the connection.
    Close,
}

/// What a peer asks its simulation to do.
#[derive(Clone, Debug)]
pub enum PeerTask {
    /// Take this as the setup.
    LoadSetup(Blob),
    /// Make the first state.
    Start(MatchStart),
    /// Replace the state.
    LoadState(LoadedState),
    /// Give the state as it is now to [`Peer::provide_state`](crate::Peer::provide_state).
    SaveState,
    /// Run the ticks from the agreed checkpoint to this one again, on a copy, and say which
    /// hash that gives. The match goes on meanwhile.
    Rerun {
        /// Where the vote is tied.
        checkpoint: u64,
        /// None if none has been agreed since the last start or load.
        agreed: Option<u64>,
    },
    /// This peer has lost a vote. Keep all that may explain the desync, and call
    /// [`Peer::repair_from`](crate::Peer::repair_from).
    Repair(Mismatch),
    /// Send the wrong hashes since the last agreed one.
    SendHashLog {
        /// Whether the ticks have given the right hash the second time. If not, [`PeerTask::LoadState`] follows.
        is_repaired: bool,
    },
    /// Hold the own states against another peer's hash log, and provide the comparison.
    Compare(ComparisonId, Vec<u8>),
    /// Report the desync, with the comparison that answers the hash log if one could be had.
    ReportDesync(Option<Vec<u8>>),
}

/// A state to load.
#[derive(Clone, Debug)]
pub struct LoadedState {
    /// As it was given to [`Peer::provide_state`](crate::Peer::provide_state).
    pub state: Vec<u8>,
    /// Where it comes from.
    pub provenance: Provenance,
    /// The last ticks that lead to it, if this peer has them.
    pub inputs: Vec<TickInput>,
}

/// Where a state comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// This process has had it before, and goes back to it.
    Own,
    /// An earlier process on this machine has left it.
    Journal,
    /// Another peer or a file has given it.
    Foreign,
}

/// Names a [`PeerTask::Compare`].
#[derive(Clone, Copy, Debug)]
pub struct ComparisonId(pub(super) BlobId);

/// What a first state is made from, beside the setup.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchStart {
    /// The seed for all of the match's randomness.
    pub seed: u64,
    /// Ticks a second.
    pub rate: u32,
    /// Every seat.
    pub seats: Vec<SeatInfo>,
}

impl MatchStart {
    pub(super) fn of(first: &Ledger) -> Self {
        let seats = first.roster.seats.iter().map(|record| record.info.clone()).collect();
        Self { seed: first.room.seed, rate: first.tempo.rate, seats }
    }
}

/// All that goes into one tick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TickInput {
    /// Its number.
    pub tick: u64,
    /// Ticks a second from this tick on.
    pub rate: u32,
    /// Seats that may have changed. The first tick lists all, as a resumed match has new players.
    pub seats: Vec<(Seat, SeatInfo)>,
    /// The commands, in the order in which they run.
    pub commands: Vec<(Seat, Vec<u8>)>,
    /// It has run in this process before, so its events have been told.
    pub is_repeat: bool,
}

/// What a peer expects of a tick that it has not run.
#[derive(Clone, Debug, Default)]
pub struct Guess {
    /// The tick's input.
    pub input: TickInput,
    /// For each of its own seats that has commands in it, the id that follows the last of them.
    pub own: Vec<CommandId>,
}

impl Guess {
    pub(super) fn note_own(&mut self, seat: Seat, next_sequence: u64) {
        self.own.retain(|id| id.seat != seat);
        self.own.push(CommandId::new(seat, next_sequence));
    }
}

/// How far the relay has come, and what it takes to reach it in time.
#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// The first tick whose turn has not come.
    pub next_tick: u64,
    /// The length of the newest turn.
    pub turn_ticks: u8,
    /// After the newest turn.
    pub tempo: Tempo,
    /// Whether turns wait for the players.
    pub is_strict: bool,
    /// How long before a turn comes a command has to be sent to be in it, even if it is lost once.
    pub reach: Duration,
}

/// When a command is to run. The default is as soon as it can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hope {
    /// On this tick, or on the first one after it that the relay can give.
    pub tick: u64,
    /// On another tick than its seat's last command that said so.
    pub is_spaced: bool,
}

/// Where a simulation stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// How many ticks it has run.
    pub tick: u64,
    /// The chain of its states' hashes.
    pub hash: u64,
    /// Whether the match is over.
    pub finished: bool,
    /// What a tick costs this machine.
    pub tick_cost: Duration,
}

/// Names a command that this peer has sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommandId {
    seat: Seat,
    sequence: u64,
}

impl CommandId {
    #[doc(hidden)]
    pub fn new(seat: Seat, sequence: u64) -> Self {
        Self { seat, sequence }
    }

    /// The seat that it was sent for.
    pub fn seat(self) -> Seat {
        self.seat
    }

    /// How many commands this session sent for that seat before it.
    pub fn sequence(self) -> u64 {
        self.sequence
    }
}

/// Something that has happened to a peer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PeerEvent {
    /// A turn has come.
    Turn {
        /// How many ticks it has.
        ticks: u8,
        /// The real time that it lasts.
        length: Duration,
        /// The relay's clock stood still before it.
        after_break: bool,
    },
    /// One of this peer's commands has run here.
    CommandRan {
        /// Which.
        id: CommandId,
        /// How long after it was sent.
        latency: Duration,
        /// On which tick; the last of a state that was loaded, if it ran within that.
        tick: u64,
    },
    /// A message has come.
    Message(Message),
    /// The relay didn't carry out a control, for this reason.
    Denied(String),
    /// These seats' peer had another hash than the majority by this tick, and resyncs.
    Desync {
        /// The checkpoint.
        tick: u64,
        /// Empty if it is this peer and it is a spectator.
        seats: SeatSet,
    },
}

/// Where a peer stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// It has not been let in yet.
    Connecting,
    /// The match has not started.
    Lobby,
    /// It waits for a setup or a state.
    Loading {
        /// How much has come.
        bytes: u64,
        /// Of how much; 0 until a donor has answered.
        total: u64,
    },
    /// It has a state and gets turns.
    Running,
    /// It has lost the relay.
    Reconnecting,
}

/// Why a peer's part in a match has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PeerError {
    /// The relay has turned it away.
    Refused(Refusal),
    /// The relay could not be reached.
    Unreachable(TransportError),
    /// The relay was lost, and didn't come back in time.
    Lost(TransportError),
    /// The relay has sent something that no honest one does.
    Protocol(InvalidValue),
    /// The match goes on from a history that lacks commands which every seat had acknowledged.
    Rewound,
    /// It has left.
    Left,
}

/// Why something was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The session has no state yet: it is connecting, in the lobby or loading.
    #[error("the match has not started here yet")]
    NotStarted,
    /// The match is over, or the session has failed or left.
    #[error("the match has ended for this session")]
    Ended,
    /// The session doesn't hold this seat, or has resigned it.
    #[error("this session doesn't play {0}")]
    NotPlaying(Seat),
    /// The session is a spectator's or a replay's.
    #[error("a spectator has no seat to act for")]
    NoSeat,
    /// The command is larger than the relay takes.
    #[error("the command takes {bytes} bytes, and the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// Its size.
        bytes: u64,
        /// The most bytes that it may have.
        limit: u32,
    },
    /// Too many commands are waiting for a turn. Try again later.
    #[error("too many commands are waiting for a turn")]
    QueueFull,
    /// A request or a message can't wait for the relay, as a command does.
    #[error("there is no connection to the relay at the moment")]
    NotConnected,
    /// Too many requests and messages have been sent lately.
    #[error("more than {per_second} messages and requests a second")]
    #[non_exhaustive]
    TooOften {
        /// How many may be.
        per_second: u32,
    },
    /// The command names something that was only predicted, and a rollback has taken that back.
    #[error("the command names something that was predicted, and has not come true")]
    Mispredicted,
    /// An argument is out of range, or this kind of session can't do that, as the text says.
    #[error("{0}")]
    Invalid(String),
}

impl SendError {
    #[doc(hidden)]
    pub fn check_size(bytes: usize, limit: u32) -> Result<(), Self> {
        let bytes = bytes as u64;
        if bytes <= limit.into() { Ok(()) } else { Err(Self::TooLarge { bytes, limit }) }
    }
}

impl From<InvalidValue> for SendError {
    fn from(error: InvalidValue) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// What a peer has sent and received, without the transport's headers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Bytes sent.
    pub bytes_up: u64,
    /// Bytes received.
    pub bytes_down: u64,
    /// The round trip to the relay.
    pub round_trip: Duration,
}

/// A room as a peer knows it.
#[derive(Clone, Copy, Debug)]
pub struct RoomView<'a> {
    pub(super) room: &'a RoomInfo,
    pub(super) roster: &'a Roster,
    pub(super) ready: SeatSet,
    pub(super) me: MemberId,
}

impl<'a> RoomView<'a> {
    /// Its options.
    pub fn options(&self) -> &'a RoomOptions {
        &self.room.options
    }

    /// Every seat, in order.
    pub fn seats(&self) -> impl Iterator<Item = &'a SeatInfo> + use<'a> {
        self.roster.seats.iter().map(|record| &record.info)
    }

    /// Who sat where in the save that it resumes; empty for a new match.
    pub fn saved_names(&self) -> &'a [String] {
        &self.room.saved_names
    }

    /// The seats that a peer holds.
    pub fn taken(&self) -> SeatSet {
        self.roster.taken_seats()
    }

    /// The seats that this peer holds.
    pub fn mine(&self) -> SeatSet {
        self.roster.seats_of(self.me)
    }

    /// The seats that were adopted from dropped players, who can take them back.
    pub fn lent(&self) -> SeatSet {
        self.roster.seats_where(|record| record.lender.is_some())
    }

    /// Whether it has a referee, which may be away.
    pub fn has_referee(&self) -> bool {
        self.roster.referee.is_some()
    }

    /// The seats that are ready to start.
    pub fn ready(&self) -> SeatSet {
        self.ready
    }

    /// The owner, if it has any powers.
    pub fn owner(&self) -> Option<Seat> {
        let owner = self.roster.owner;
        let has_resigned = self.roster.status(owner) == SeatStatus::Resigned;
        (self.room.options.owner_powers && !has_resigned).then_some(owner)
    }
}
