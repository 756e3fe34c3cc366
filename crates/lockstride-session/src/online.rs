//! A match over a relay: a peer, its transport and its playout.

use std::time::Duration;

use lockstride_loop::{FixedStep, FrameStats};
use lockstride_proto::{
    Blob, CommandId, Control, Peer, PeerError, PeerEvent, PeerTask, Phase, Progress, Refusal, Seat,
    SeatSet, SeatToken, SendError, TickInput, Transport,
};
use sync_wrapper::SyncWrapper;

use crate::jitter::Arrival;
use crate::playout::Playout;
use crate::{Host, Notice, PeerStats, SeatView, SessionError, Source, Stats, Status};

/// So many commands of one frame leave in datagrams of their own. More share the next frame's.
const PROMPT_SENDS: u32 = 8;
/// A longer frame is this machine's own freeze, and no stall.
const LONGEST_STALLED_FRAME: Duration = Duration::from_millis(250);
/// After another's desync, this peer may be asked for its states for this long.
const TESTIMONY_TIME: Duration = Duration::from_secs(10);
/// A desync in the last ticks takes a while to settle, however short the drop time-out.
const END_PATIENCE: Duration = Duration::from_secs(30);
/// A peer with more than this much to run says that it is catching up.
const FAR_BEHIND: Duration = Duration::from_millis(500);

/// How a session reaches its relay.
pub enum Carrier {
    /// The relay is elsewhere.
    Remote(Box<dyn Transport>),
    /// The relay is in this process.
    Hosted(Box<dyn Host>),
}

impl Carrier {
    fn transport(&mut self) -> &mut dyn Transport {
        match self {
            Self::Remote(transport) => transport.as_mut(),
            Self::Hosted(host) => host.as_mut(),
        }
    }

    fn serve(&mut self, now: Duration) {
        if let Self::Hosted(host) = self {
            host.serve(now);
        }
    }
}

pub(crate) struct Online {
    peer: Peer,
    /// Wrapped, so that a session is `Sync` though a game's transport isn't.
    carrier: SyncWrapper<Carrier>,
    playout: Playout,
    now: Duration,
    /// Of what this frame takes in.
    arrival: Arrival,
    finished_at: Option<Duration>,
    holds_states_until: Duration,
    has_ticked: bool,
    is_stalled: bool,
    sends_this_frame: u32,
    stats: Stats,
    notices: Vec<Notice>,
}

impl Online {
    pub(crate) fn new(peer: Peer, carrier: Carrier) -> Self {
        Self {
            peer,
            carrier: SyncWrapper::new(carrier),
            playout: Playout::new(),
            now: Duration::ZERO,
            arrival: Arrival::default(),
            finished_at: None,
            holds_states_until: Duration::ZERO,
            has_ticked: false,
            is_stalled: false,
            sends_this_frame: 0,
            stats: Stats::default(),
            notices: Vec::new(),
        }
    }

    fn flush(&mut self) {
        self.peer.send_to(self.carrier.get_mut().transport());
        self.carrier.get_mut().serve(self.now);
    }

    fn sent<T>(&mut self, result: Result<T, SendError>) -> Result<T, SendError> {
        self.sends_this_frame += 1;
        if self.sends_this_frame <= PROMPT_SENDS {
            self.flush();
        }
        result
    }

    fn take_events(&mut self) {
        while let Some(event) = self.peer.poll_event() {
            match event {
                PeerEvent::Turn { ticks, length, after_break } => {
                    self.stats.ticks_per_turn = ticks.into();
                    self.playout.note_turn(self.arrival, length, after_break);
                }
                PeerEvent::CommandRan { id, latency } => {
                    self.notices.push(Notice::CommandRan { id, latency })
                }
                PeerEvent::Message(message) => self.notices.extend(Notice::of_message(message)),
                PeerEvent::Denied(reason) => self.notices.push(Notice::Denied { reason }),
                PeerEvent::Desync { tick, seats } => {
                    self.holds_states_until = self.now + TESTIMONY_TIME;
                    self.notices.push(Notice::Desync { tick, seats });
                }
            }
        }
    }

    /// Whether the match is over here, and no word on the others' hashes is to be expected.
    fn is_end_unconfirmed(&self) -> bool {
        let patience =
            self.peer.room().map_or(Duration::ZERO, |room| room.options().drop_timeout());
        let patience = patience.max(END_PATIENCE);
        self.finished_at.is_some_and(|at| self.peer.error().is_some() || self.now - at >= patience)
    }

    fn paused_by(&self) -> Option<Seat> {
        self.peer.tempo()?.paused_by.filter(|_| self.peer.ticks_ready() == 0)
    }
}

impl Source for Online {
    fn begin_frame(&mut self, now: Duration) {
        if std::mem::take(&mut self.is_stalled) {
            self.stats.stalled += now.saturating_sub(self.now).min(LONGEST_STALLED_FRAME);
        }
        self.arrival = Arrival::between(self.now, now);
        (self.now, self.sends_this_frame) = (self.now.max(now), 0);
        self.carrier.get_mut().serve(self.now);
        let transport = self.carrier.get_mut().transport();
        self.peer.receive_from(self.now, transport);
        self.stats.carrier = transport.carrier_name();
        self.take_events();
        self.playout.timing.begin_frame(now);
        self.playout.steer(self.now, &self.peer);
    }

    fn next_task(&mut self) -> Option<PeerTask> {
        self.peer.next_task()
    }

    fn peer(&mut self) -> Option<&mut Peer> {
        Some(&mut self.peer)
    }

    fn settled_tick(&self) -> Option<u64> {
        self.peer.settled_tick().filter(|_| self.now >= self.holds_states_until)
    }

    fn is_cut_off(&self) -> bool {
        self.peer.error().is_some()
    }

    fn take_tick(&mut self) -> Option<TickInput> {
        let input = self.peer.take_tick();
        self.has_ticked |= input.is_some();
        if input.is_none() {
            self.playout.block();
            let expects_turns = matches!(self.peer.phase(), Phase::Running | Phase::Reconnecting)
                && self.peer.error().is_none();
            self.is_stalled = self.has_ticked
                && expects_turns
                && self.finished_at.is_none()
                && self.paused_by().is_none();
        }
        input
    }

    fn has_tick(&self) -> bool {
        self.peer.ticks_ready() > 0
    }

    fn note_progress(&mut self, progress: Progress) {
        self.finished_at = self.finished_at.or(Some(self.now)).filter(|_| progress.finished);
        self.peer.note_progress(progress);
    }

    fn end_frame(&mut self, notices: &mut Vec<Notice>) {
        // A state that was made or loaded in this frame can follow at once.
        self.peer.advance(self.now);
        self.flush();
        self.take_events();
        notices.append(&mut self.notices);
    }

    fn timing(&mut self) -> &mut FixedStep {
        &mut self.playout.timing
    }

    fn frame_stats(&self) -> &FrameStats {
        self.playout.timing.stats()
    }

    fn send(&mut self, seat: Seat, command: Vec<u8>) -> Result<CommandId, SendError> {
        let result = self.peer.send(seat, command);
        self.sent(result)
    }

    fn resign(&mut self, seat: Seat) -> Result<(), SendError> {
        let result = self.peer.resign(seat);
        self.sent(result)
    }

    fn control(&mut self, control: Control) -> Result<(), SendError> {
        let result = self.peer.control(control);
        self.sent(result)
    }

    fn set_setup(&mut self, setup: Blob) -> Result<(), SendError> {
        let result = self.peer.set_setup(setup);
        self.sent(result)
    }

    fn set_ready(&mut self, ready: bool) {
        self.peer.set_ready(ready);
    }

    fn leave(&mut self, keeps_seat: bool) {
        if keeps_seat {
            self.peer.disconnect()
        } else {
            self.peer.leave()
        }
        self.flush();
        if let Carrier::Hosted(host) = self.carrier.get_mut() {
            host.quit(self.now);
        }
    }

    fn status(&self) -> Status {
        let ready = self.peer.ticks_ready();
        match self.peer.phase() {
            Phase::Loading { bytes, total } => Status::Loading { bytes, total },
            _ if self.peer.is_end_agreed() => Status::Finished { agreed: true },
            _ if self.is_end_unconfirmed() => Status::Finished { agreed: false },
            _ if self.finished_at.is_some() => Status::Finishing,
            _ if ready > 0 && self.playout.timing.time_owed() > FAR_BEHIND => {
                Status::CatchingUp { ticks: ready }
            }
            Phase::Connecting => Status::Connecting,
            Phase::Lobby => Status::Lobby,
            Phase::Reconnecting => Status::Reconnecting,
            Phase::Running => match self.paused_by() {
                Some(by) => Status::Paused { by },
                None if self.is_stalled || !self.has_ticked => {
                    Status::Waiting { seats: self.peer.waiting_for() }
                }
                None => Status::Playing,
            },
        }
    }

    /// The turns that have come are run first, as the match may end within them. Once it has
    /// ended, the relay's going is no failure.
    fn error(&self) -> Option<SessionError> {
        let error = self.peer.error()?;
        let is_relay_gone = matches!(
            error,
            PeerError::Lost(_) | PeerError::Refused(Refusal::HostQuit | Refusal::MatchGone)
        );
        let is_harmless = is_relay_gone && (self.finished_at.is_some() || self.has_tick());
        (!is_harmless).then(|| SessionError::of_peer(error))
    }

    fn seats(&self) -> Vec<SeatView<Vec<u8>>> {
        let Some(room) = self.peer.room() else { return Vec::new() };
        let sets = [room.taken(), room.mine(), room.ready()];
        let view = |(seat, info)| SeatView {
            is_owner: room.owner() == seat,
            stats: self
                .peer
                .players()
                .iter()
                .find(|report| report.seats.contains(seat))
                .map(PeerStats::of),
            ..SeatView::new(seat, info, sets)
        };
        (0..=u8::MAX).map(Seat::new).zip(room.seats()).map(view).collect()
    }

    fn local_seats(&self) -> SeatSet {
        self.peer.room().map_or(SeatSet::EMPTY, |room| room.mine())
    }

    fn cadence(&self) -> Option<(u32, u32)> {
        self.peer.room().map(|room| (room.options().tick_rate, room.options().snapshot_interval))
    }

    fn token(&self) -> Option<SeatToken> {
        self.peer.token()
    }

    fn stats(&self) -> Stats {
        let (traffic, tempo) = (self.peer.traffic(), self.peer.tempo());
        Stats {
            round_trip: traffic.round_trip,
            jitter_buffer: if self.peer.is_awaited() {
                Duration::ZERO
            } else {
                self.playout.jitter.depth()
            },
            tick_rate: tempo.map_or(0, |tempo| tempo.rate),
            speed_percent: tempo.map_or(100, |tempo| tempo.speed_ppm() / 10_000),
            bytes_up: traffic.bytes_up,
            bytes_down: traffic.bytes_down,
            ..self.stats
        }
    }
}
