//! How the seats and their peers are doing, and the session itself.

use std::time::Duration;

use lockstride_proto::{PlayerReport, Seat, SeatInfo, SeatStatus};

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
    /// Who its player is, by the ticket that the relay has checked; none on a relay without tickets.
    pub identity: Option<String>,
    /// The name of who sat here in the save that the match resumes; otherwise empty.
    pub saved_name: String,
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
    /// One for each of a match's seats, as yet neither taken nor ready.
    pub(crate) fn list<'a>(
        seats: impl IntoIterator<Item = &'a SeatInfo>,
        saved_names: &[String],
    ) -> Vec<Self> {
        let view = |(info, number): (&SeatInfo, u8)| Self {
            seat: Seat::new(number),
            status: info.status,
            name: info.name.clone(),
            identity: info.identity.clone(),
            saved_name: saved_names.get(usize::from(number)).cloned().unwrap_or_default(),
            settings: info.settings.clone(),
            is_taken: false,
            is_local: false,
            is_ready: false,
            is_owner: false,
            stats: None,
        };
        seats.into_iter().zip(0..=u8::MAX).map(view).collect()
    }
}

impl<Settings> SeatView<Settings> {
    #[doc(hidden)]
    pub fn map<T>(self, convert: impl FnOnce(Settings) -> T) -> SeatView<T> {
        let Self {
            seat,
            status,
            name,
            identity,
            saved_name,
            settings,
            is_taken,
            is_local,
            is_ready,
            is_owner,
            stats,
        } = self;
        SeatView {
            seat,
            status,
            name,
            identity,
            saved_name,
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
    /// How often it has diverged, and was repaired.
    pub repairs: u32,
    /// In a match over a relay: how long its commands take lately to run in the state that is drawn.
    pub felt_latency: Duration,
    /// How many ticks the drawn state is ahead of the confirmed one now.
    pub prediction_depth: u32,
    /// How many ticks a predicted command waits now: the game's own input delay, or more where the
    /// link needs a deeper prediction than the cap or the machine allows.
    pub input_delay: u32,
    /// How often a tick has come otherwise than it was predicted.
    pub rollbacks: u64,
    /// How many predicted ticks those have thrown away.
    pub ticks_rerun: u64,
    /// How many of its commands have been predicted, and have run since.
    pub commands_predicted: u64,
    /// How many of those have run on another tick than they first showed on.
    pub commands_displaced: u64,
}
