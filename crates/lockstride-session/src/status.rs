//! What a session tells the game's interface: its status, notices, seats and statistics.

use std::path::PathBuf;
use std::time::Duration;

use lockstride_proto::{
    Audience, CommandId, Message, Payload, PlayerReport, Seat, SeatInfo, SeatSet, SeatStatus,
};
use lockstride_replay::Replay;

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
    /// The match has ended here. The other players' final hashes are yet to be compared.
    Finishing,
    /// The match is over, and nobody needs this session any more.
    #[non_exhaustive]
    Finished {
        /// Whether every player that was present had the same final hash. False if the relay went
        /// before saying so, or a player gave none within 30 s or the drop time-out.
        agreed: bool,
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
    /// The session has failed or left. Its last state can still be drawn and saved.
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

/// Something that has happened outside the simulation. Each is delivered once, and prints in words
/// for a player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// A line of chat, this session's own included. It holds no control characters.
    #[non_exhaustive]
    Chat {
        /// The sender; none for a spectator.
        from: Option<Seat>,
        /// Whom it is for.
        to: Audience,
        /// What it says.
        text: String,
    },
    /// A message of the game's own, this session's included.
    #[non_exhaustive]
    Message {
        /// The sender; none for a spectator.
        from: Option<Seat>,
        /// Whom it is for.
        to: Audience,
        /// What it says.
        bytes: Vec<u8>,
    },
    /// A seat's player has joined, resigned, left, or been dropped or kicked.
    #[non_exhaustive]
    SeatChanged {
        /// Which seat.
        seat: Seat,
        /// What it is now.
        status: SeatStatus,
    },
    /// One of this session's commands has run here.
    #[non_exhaustive]
    CommandRan {
        /// What `send` returned for it.
        id: CommandId,
        /// How long after `send`.
        latency: Duration,
    },
    /// A request, such as a kick or a start, was not carried out.
    #[non_exhaustive]
    Denied {
        /// Why, in words for a player.
        reason: String,
    },
    /// A peer has computed another state than the majority. It loads theirs and plays on.
    #[non_exhaustive]
    Desync {
        /// The hashes differed by this tick.
        tick: u64,
        /// That peer's seats; empty if it is this session and it is a spectator.
        seats: SeatSet,
    },
    /// This session was the one that diverged, and has found out where.
    #[non_exhaustive]
    DesyncReport {
        /// The report. [`Replay::desync`] has its findings.
        report: Replay,
        /// Where it was written, if there is a folder for reports, or why it couldn't be.
        file: Result<Option<PathBuf>, String>,
    },
    /// The recording has stopped, as on a full disk. The match goes on, and what was written plays.
    #[non_exhaustive]
    RecordingStopped {
        /// Why, in words for a player.
        reason: String,
    },
    /// The state was replaced by another player's or by a keyframe, as on a seek, so the view may
    /// jump.
    #[non_exhaustive]
    Loaded {
        /// The new state's tick.
        tick: u64,
    },
}

impl Notice {
    pub(crate) fn of_message(message: Message) -> Option<Self> {
        let Message { from, to, payload, .. } = message;
        match payload {
            Payload::Chat(text) => Some(Self::Chat { from, to, text }),
            Payload::Data(bytes) => Some(Self::Message { from, to, bytes }),
            _ => None,
        }
    }

    pub(crate) fn to_message(&self) -> Option<Message> {
        match self {
            Self::Chat { from, to, text } => {
                Message::new(*from, *to, Payload::Chat(text.clone())).ok()
            }
            Self::Message { from, to, bytes } => {
                Message::new(*from, *to, Payload::Data(bytes.clone())).ok()
            }
            _ => None,
        }
    }

    #[doc(hidden)]
    pub fn denied(reason: impl ToString) -> Self {
        Self::Denied { reason: reason.to_string() }
    }
}

/// One seat, for a lobby or a list of players.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeatView<Settings> {
    /// Which seat.
    pub seat: Seat,
    /// Its status as of the current state; `Open` for every seat in the lobby.
    pub status: SeatStatus,
    /// Its player's name. It holds no control characters.
    pub name: String,
    /// The game's settings for it.
    pub settings: Settings,
    /// Whether a peer holds it.
    pub is_taken: bool,
    /// Whether this session holds it.
    pub is_local: bool,
    /// In the lobby: whether its peer has the setup and agrees to start.
    pub is_ready: bool,
    /// Whether it owns the room.
    pub is_owner: bool,
    /// How its peer is doing, once a networked match runs.
    pub stats: Option<PeerStats>,
}

impl SeatView<Vec<u8>> {
    /// From the seats that are taken, local and ready.
    pub(crate) fn new(seat: Seat, info: &SeatInfo, sets: [SeatSet; 3]) -> Self {
        let SeatInfo { status, name, settings } = info.clone();
        let [is_taken, is_local, is_ready] = sets.map(|set| set.contains(seat));
        Self {
            seat,
            status,
            name,
            settings,
            is_taken,
            is_local,
            is_ready,
            is_owner: false,
            stats: None,
        }
    }
}

impl<Settings> SeatView<Settings> {
    #[doc(hidden)]
    pub fn map<T>(self, convert: impl FnOnce(Settings) -> T) -> SeatView<T> {
        let Self { seat, status, name, settings, is_taken, is_local, is_ready, is_owner, stats } =
            self;
        SeatView {
            seat,
            status,
            name,
            settings: convert(settings),
            is_taken,
            is_local,
            is_ready,
            is_owner,
            stats,
        }
    }
}

/// How a player's peer is doing, as the relay saw it within the last second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerStats {
    /// Whether the relay hears from it.
    pub is_present: bool,
    /// Its round trip to the relay.
    pub round_trip: Duration,
    /// The share of datagrams that it misses, in thousandths.
    pub loss_permille: u32,
    /// How far its state is behind the newest turn that can have reached it.
    pub ticks_behind: u32,
    /// What one tick costs its machine.
    pub tick_cost: Duration,
    /// The protocol bytes that it sends.
    pub up_bytes_per_s: u32,
    /// The protocol bytes that it is sent.
    pub down_bytes_per_s: u32,
}

impl PeerStats {
    pub(crate) fn of(report: &PlayerReport) -> Self {
        Self {
            is_present: report.present,
            round_trip: Duration::from_millis(report.round_trip_ms.into()),
            loss_permille: report.loss_permille,
            ticks_behind: report.ticks_behind,
            tick_cost: Duration::from_micros(report.tick_cost_us.into()),
            up_bytes_per_s: report.up_bytes_per_s,
            down_bytes_per_s: report.down_bytes_per_s,
        }
    }
}

/// This session's own figures. Totals count from its making.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// What the latest connection to a relay elsewhere runs over: `"WebTransport"`, `"WebSocket"`,
    /// or what a game's own transport calls itself.
    pub carrier: Option<&'static str>,
    /// The round trip to the relay.
    pub round_trip: Duration,
    /// How long the jitter buffer holds a turn that comes on time.
    pub jitter_buffer: Duration,
    /// Ticks a second now.
    pub tick_rate: u32,
    /// The length of the newest turn.
    pub ticks_per_turn: u32,
    /// The speed now, with any slowing down for a slow machine.
    pub speed_percent: u32,
    /// What a whole tick costs lately: the step, the snapshot, its hash and the copy for drawing.
    pub tick_cost: Duration,
    /// The size of the newest snapshot.
    pub snapshot_bytes: u64,
    /// The total time after the start in which a tick was due and its turn had not come.
    pub stalled: Duration,
    /// The total protocol bytes sent.
    pub bytes_up: u64,
    /// The total protocol bytes received.
    pub bytes_down: u64,
    /// How many ticks it has run, whatever it has loaded or sought between them.
    pub ticks_run: u64,
    /// How often another player's state or a keyframe was loaded, for any reason.
    pub loads: u32,
    /// How often that was to repair a desync.
    pub repairs: u32,
}
