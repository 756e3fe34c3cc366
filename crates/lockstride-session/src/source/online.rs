//! A match over a relay: a peer, its transport and its playout.

use std::time::Duration;

use lockstride_proto::{
    CommandId, Dispute, Guess, Hope, Peer, PeerError, PeerEvent, PeerTask, Phase, Progress, Reach,
    Refusal, RoomOptions, Seat, SeatSet, SeatToken, SendError, SignedResult, Spectator, TickInput,
    Violation,
};
use sync_wrapper::SyncWrapper;

use super::felt::Felt;
use super::horizon::{Horizon, LAST_TICK, Moment, TICK, moments_in};
use super::jitter::{Arrival, duration};
use super::lead::Lead;
use super::pace::Pace;
use super::playout::{Playout, wait_for_turn};
use crate::error::SessionError;
use crate::held::HeldInputs;
use crate::journal::{Ending, Journal};
use crate::machine::{StateMachine, machine};
use crate::notice::Notice;
use crate::stats::{PeerStats, SeatView, Stats};
use crate::status::Status;
use crate::switchboard::{Bearings, Switchboard, Ways};

/// So many commands of one frame leave in datagrams of their own. More share the next frame's.
const PROMPT_SENDS: u32 = 8;
/// A longer frame is this machine's own freeze, and no stall.
const LONGEST_STALLED_FRAME: Duration = Duration::from_millis(250);
/// After another's desync, this peer may be asked to compare its states for this long.
const COMPARISON_TIME: Duration = Duration::from_secs(10);
/// A desync in the last ticks takes a while to settle, once a silent player has been dropped.
const END_PATIENCE: Duration = Duration::from_secs(30);
/// A peer with more than this much to run says that it is catching up.
const FAR_BEHIND: Duration = Duration::from_millis(500);

/// A turn that is later than this says that the relay's clock may stand still.
const LONGEST_OVERDUE: Duration = Duration::from_millis(200);

pub(crate) struct Online {
    pub(super) pace: Pace,
    flow: Flow,
    peer: Peer,
    /// Wrapped, so that a session is `Sync` though a game's transport isn't.
    switchboard: SyncWrapper<Switchboard>,
    bearings: Bearings,
    is_migrating: bool,
    journal: Option<Journal>,
    /// Whether the game has made or loaded a state.
    has_state: bool,
    /// Whether this process's part has ended. It can still leave.
    has_parted: bool,
    /// Whether it has ended without a word.
    has_crashed: bool,
    playout: Playout,
    lead: Lead,
    felt: Felt,
    /// Whether the game has asked for prediction, and so knows the notice.
    tells_of_shown: bool,
    /// In this frame.
    has_new_turns: bool,
    now: Duration,
    /// Of what this frame takes in.
    arrival: Arrival,
    holds_states_until: Duration,
    sends_this_frame: u32,
    stats: Stats,
    notices: Vec<Notice>,
}

/// How the ticks come. The connection and the lobby are the peer's own states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flow {
    BeforeFirstTick,
    Flowing,
    /// In this frame a tick was due, and its turn had not come.
    Stalled,
    /// The state has an outcome. A resync can take that back.
    Finished {
        at: Duration,
    },
}

machine!("Online", Flow: BeforeFirstTick, Flowing, Stalled, Finished);

/// How a process's part in a match ends. Only leaving gives up its seats.
#[derive(Clone, Copy)]
pub(crate) enum Parting<'a> {
    Left,
    Dropped,
    Failed(&'a SessionError),
    Crashed,
}

enum FlowEvent {
    FrameBegan,
    TickTaken,
    TurnMissed,
    Progressed { is_finished: bool },
    Rerunning,
}

impl Online {
    pub(crate) fn new(mut peer: Peer, ways: Ways, journal: Option<Journal>) -> Self {
        peer.set_journal_due(journal.is_some());
        let mut online = Self {
            pace: Pace::networked(),
            flow: Flow::BeforeFirstTick,
            peer,
            switchboard: SyncWrapper::new(Switchboard::new(ways)),
            bearings: Bearings::default(),
            is_migrating: false,
            journal,
            has_state: false,
            has_parted: false,
            has_crashed: false,
            playout: Playout::new(),
            lead: Lead::default(),
            felt: Felt::default(),
            tells_of_shown: false,
            has_new_turns: false,
            now: Duration::ZERO,
            arrival: Arrival::default(),
            holds_states_until: Duration::ZERO,
            sends_this_frame: 0,
            stats: Stats::default(),
            notices: Vec::new(),
        };
        online.take_bearings();
        online
    }

    fn take_bearings(&mut self) {
        let bearings = self.switchboard.get_mut().bearings(self.peer.room_name());
        if bearings != self.bearings {
            self.journal.iter_mut().for_each(|journal| journal.set_bearings(&bearings));
            self.bearings = bearings;
        }
    }

    fn receive(&mut self) {
        let switchboard = self.switchboard.get_mut();
        let was_let_in = self.peer.was_let_in();
        let is_due = switchboard.receive(self.now, &mut self.peer);
        // The first welcome may name the room.
        let may_have_changed = is_due || self.peer.was_let_in() != was_let_in;
        let has_moved = switchboard.has_moved(&self.peer);
        self.is_migrating = switchboard.is_migrating(&self.peer);
        self.stats.carrier = switchboard.carrier_name();
        if may_have_changed || has_moved {
            self.take_bearings();
        }
        if has_moved {
            let Bearings { invite, host, .. } = &self.bearings;
            self.notices.push(Notice::Moved { invite: invite.clone(), is_host: host.is_some() });
        }
    }

    fn note(&mut self, event: FlowEvent) {
        let next = match (self.flow, event) {
            (Flow::BeforeFirstTick, FlowEvent::TickTaken) => Flow::Flowing,
            (Flow::Flowing, FlowEvent::TurnMissed) => Flow::Stalled,
            (Flow::Stalled, FlowEvent::FrameBegan) => Flow::Flowing,
            (Flow::Finished { .. }, FlowEvent::Progressed { is_finished: false }) => Flow::Flowing,
            // The wait for the others' word begins anew.
            (Flow::Finished { .. }, FlowEvent::Rerunning) => Flow::Finished { at: self.now },
            (Flow::Finished { .. }, _) => return,
            (_, FlowEvent::Progressed { is_finished: true }) => Flow::Finished { at: self.now },
            _ => return,
        };
        self.flow.enter(next);
    }

    pub(super) fn begin_frame(&mut self, now: Duration) {
        if self.flow == Flow::Stalled {
            self.stats.stalled += now.saturating_sub(self.now).min(LONGEST_STALLED_FRAME);
        }
        self.note(FlowEvent::FrameBegan);
        self.arrival = Arrival::between(self.now, now);
        self.now = self.now.max(now);
        self.sends_this_frame = 0;
        self.has_new_turns = false;
        self.serve(now);
        if self.journal.as_mut().is_some_and(|journal| !journal.recover(&mut self.peer)) {
            return;
        }
        self.receive();
        self.take_events();
        self.pace.timing.begin_frame(now);
        self.playout.steer(self.now, &self.peer, &mut self.pace);
    }

    /// Lets a relay in this process work.
    pub(crate) fn serve(&mut self, now: Duration) {
        self.now = self.now.max(now);
        self.switchboard.get_mut().serve(self.now);
    }

    pub(super) fn next_task(&mut self) -> Option<PeerTask> {
        self.peer.next_task()
    }

    /// A rerun is under way, whose result the end has to wait for.
    pub(crate) fn note_rerunning(&mut self) {
        self.note(FlowEvent::Rerunning);
    }

    pub(super) fn has_overdue_tick(&self) -> bool {
        self.peer.ticks_overdue() > 0
    }

    pub(super) fn take_tick(&mut self) -> Option<TickInput> {
        let input = self.peer.take_tick();
        self.pace.note_tempo(self.peer.tempo());
        if input.is_some() {
            self.note(FlowEvent::TickTaken);
        } else {
            wait_for_turn(&mut self.pace);
            if self.expects_turns() {
                self.note(FlowEvent::TurnMissed);
            }
        }
        input
    }

    pub(super) fn has_tick(&self) -> bool {
        self.peer.ticks_ready() > 0
    }

    pub(super) fn note_progress(&mut self, progress: Progress) {
        self.note(FlowEvent::Progressed { is_finished: progress.finished });
        self.has_state = true;
        self.peer.note_progress(progress);
    }

    pub(super) fn end_frame(&mut self, notices: &mut Vec<Notice>) {
        if self.journal.as_ref().is_some_and(Journal::is_reading) {
            return;
        }
        // A state that was made or loaded in this frame can follow at once.
        self.peer.advance(self.now);
        self.flush();
        self.take_events();
        notices.append(&mut self.notices);
    }

    /// Has the peer queue something, which leaves at once unless this frame has sent much.
    pub(crate) fn send_with<T>(&mut self, queue: impl FnOnce(&mut Peer) -> T) -> T {
        let result = queue(&mut self.peer);
        self.sends_this_frame += 1;
        if self.sends_this_frame <= PROMPT_SENDS {
            self.flush();
        }
        result
    }

    /// Writes what is due, or removes the journal of a match that is over.
    pub(crate) fn keep_journal(
        &mut self,
        is_over: bool,
        token: Option<SeatToken>,
        notices: &mut Vec<Notice>,
    ) {
        match &mut self.journal {
            Some(journal) if is_over => {
                journal.close(Ending::Remove, self.now, &mut self.peer, token)
            }
            Some(journal) => journal.advance(self.now, &mut self.peer, token, notices),
            None => {}
        }
    }

    pub(super) fn part(&mut self, parting: Parting<'_>, token: Option<SeatToken>) {
        self.has_crashed |= matches!(parting, Parting::Crashed);
        if std::mem::replace(&mut self.has_parted, true) && !matches!(parting, Parting::Left) {
            return self.close_relay(parting);
        }
        let ending = self.ending(parting);
        match parting {
            Parting::Left => self.peer.leave(),
            Parting::Dropped | Parting::Failed(_) => self.peer.disconnect(),
            Parting::Crashed => {}
        }
        if !matches!(parting, Parting::Crashed) {
            self.flush();
        }
        self.close_relay(parting);
        if let Some(journal) = &mut self.journal {
            journal.close(ending, self.now, &mut self.peer, token);
        }
    }

    /// A host that is only dropped may come back, so guests that have nowhere to go wait for it.
    fn close_relay(&mut self, parting: Parting<'_>) {
        let quits = matches!(parting, Parting::Left)
            || (matches!(parting, Parting::Dropped) && self.peer.has_successor());
        if quits && !self.has_crashed {
            self.switchboard.get_mut().quit(self.now);
        }
    }

    fn ending(&self, parting: Parting<'_>) -> Ending {
        use Refusal::{
            Abandoned, AlreadyStarted, Diverged, HostQuit, Kicked, Left, MatchGone, MatchOver,
            NoSuchRoom, RoomExists, RoomFull, SeatTaken,
        };
        let error = match parting {
            Parting::Left => return Ending::Remove,
            Parting::Dropped => return Ending::Flush,
            Parting::Crashed => return Ending::Keep,
            Parting::Failed(error) => error,
        };
        match error {
            SessionError::Refused(
                Kicked | Left | Diverged | HostQuit | MatchOver | NoSuchRoom | RoomExists
                | RoomFull | SeatTaken | AlreadyStarted | Abandoned,
            ) => Ending::Remove,
            SessionError::Refused(MatchGone) if !self.has_state => Ending::Remove,
            SessionError::Setup(_) | SessionError::State(_) | SessionError::Panicked { .. }
                if !self.has_state =>
            {
                Ending::KeepToken
            }
            // What the peer holds now may be what the game has failed on.
            SessionError::Setup(_) | SessionError::State(_) => Ending::Keep,
            _ => Ending::Flush,
        }
    }

    pub(super) fn peer(&mut self) -> &mut Peer {
        &mut self.peer
    }

    pub(crate) fn check_protocol_invariants(&mut self) -> Result<(), Violation> {
        self.peer.check_invariants()?;
        self.switchboard.get_mut().check_invariants()
    }

    fn flush(&mut self) {
        self.switchboard.get_mut().send(self.now, &mut self.peer);
    }

    fn take_events(&mut self) {
        self.pace.note_tempo(self.peer.tempo());
        while let Some(event) = self.peer.poll_event() {
            match event {
                PeerEvent::Turn { ticks, length, after_break } => {
                    self.stats.ticks_per_turn = ticks.into();
                    self.has_new_turns = true;
                    self.playout.note_turn(self.arrival, length, after_break);
                }
                PeerEvent::CommandRan { id, latency, tick } => {
                    let notices = self.tells_of_shown.then_some(&mut self.notices);
                    if self.felt.note_ran(id, latency, tick, notices) {
                        self.lead.note_late(self.now);
                    }
                    self.notices.push(Notice::CommandRan { id, latency });
                }
                PeerEvent::Message(message) => self.notices.extend(Notice::of_message(message)),
                PeerEvent::Denied(reason) => self.notices.push(Notice::Denied { reason }),
                PeerEvent::Desync { tick, seats } => {
                    self.holds_states_until = self.now + COMPARISON_TIME;
                    self.notices.push(Notice::Desync { tick, seats });
                }
            }
        }
    }
}

/// Predicting.
impl Online {
    pub(crate) fn now(&self) -> Duration {
        self.now
    }

    pub(crate) fn tell_of_shown_commands(&mut self) {
        self.tells_of_shown = true;
    }

    /// None while the main timeline, whose state has run so many ticks, is not at the present.
    pub(crate) fn horizon(&mut self, main_tick: u64) -> Option<Horizon> {
        let outlook = self.peer.outlook()?;
        let is_live = matches!(self.flow, Flow::Flowing | Flow::Stalled);
        if !is_live
            || self.is_catching_up()
            || self.is_cut_off()
            || main_tick.max(outlook.next_tick) > LAST_TICK
        {
            return None;
        }
        let (tempo, turn) = (outlook.tempo, Moment::from(outlook.turn_ticks) * TICK);
        let timing = &self.pace.timing;
        let owed = timing.time_owed().as_micros() * u128::from(timing.rate());
        let confirmed = main_tick as Moment * TICK + owed.min(TICK as u128 - 1) as Moment;
        let aim = if outlook.is_strict {
            // While a turn runs here, commands go into the one after the next. The rest keeps a tick
            // of this timeline from falling into the frame after the main one's.
            confirmed + 2 * turn + TICK / 4
        } else {
            let overdue = self.playout.jitter.next_turn_overdue(self.now)?;
            let overdue = if tempo.paused_by.is_some() { 0 } else { overdue };
            let late = moments_in(duration(overdue).min(LONGEST_OVERDUE), tempo);
            let early = moments_in(duration(-overdue), tempo);
            let lead = moments_in(self.lead.follow(self.now, outlook.reach), tempo);
            // The relay seals all of a turn's ticks when the first is due.
            outlook.next_tick as Moment * TICK + late - early + lead + turn
        };
        let has_seats = !self.local_seats().is_empty();
        Some(Horizon { confirmed, aim, tempo, has_new_turns: self.has_new_turns, has_seats })
    }

    pub(crate) fn guess(&self, tick: u64) -> Option<Guess> {
        self.peer.guess(tick)
    }

    /// Queues a command that its player gave at that time.
    pub(crate) fn send(
        &mut self,
        seat: Seat,
        command: Vec<u8>,
        hope: Hope,
        given_at: Duration,
    ) -> Result<CommandId, SendError> {
        let id = self.send_with(|peer| peer.send_hoping(seat, command, hope))?;
        if hope.tick > 0 {
            self.felt.note_sent(id, given_at, hope.tick);
        }
        Ok(id)
    }

    /// Sends the changes that are due while this tick is the next to be drawn.
    pub(crate) fn flush_held(&mut self, held: &mut HeldInputs, tick: u64, hoped_tick: u64) {
        held.flush(tick, |seat, change, is_spaced| {
            let hope = Hope { tick: hoped_tick, is_spaced };
            self.send(seat, change.command.clone(), hope, change.at).map(drop)
        });
    }

    /// A predicted tick runs, with the commands of a [`Guess::own`].
    pub(crate) fn note_shown(&mut self, own: &[CommandId], tick: u64) {
        own.iter().for_each(|&next| self.felt.note_shown(self.now, next, tick, &mut self.notices));
    }
}

/// How it stands.
impl Online {
    pub(super) fn status(&self) -> Status {
        let ready = self.peer.ticks_ready();
        match (self.peer.phase(), self.flow) {
            (Phase::Loading { bytes, total }, _) => Status::Loading { bytes, total },
            (_, Flow::Finished { at }) => self.status_since_finishing(at),
            _ if self.is_catching_up() => Status::CatchingUp { ticks: ready },
            (Phase::Connecting, _) => Status::Connecting,
            (Phase::Lobby, _) => Status::Lobby,
            (Phase::Reconnecting, _) if self.is_migrating => Status::Migrating,
            (Phase::Reconnecting, _) => Status::Reconnecting,
            (Phase::Running, flow) => match self.paused_by() {
                Some(by) => Status::Paused { by },
                None if flow == Flow::Flowing => Status::Playing,
                None => Status::Waiting { seats: self.peer.waiting_for() },
            },
        }
    }

    /// The turns that have come are run first, as the match may end within them. Once it has
    /// ended, the relay's going is no failure. A repair is finished first too, for its report.
    pub(super) fn error(&self) -> Option<SessionError> {
        let error = self.peer.error().filter(|_| self.is_cut_off())?;
        let is_relay_gone = matches!(
            error,
            PeerError::Lost(_)
                | PeerError::Refused(Refusal::HostQuit | Refusal::MatchGone | Refusal::MatchOver)
        );
        if is_relay_gone && (matches!(self.flow, Flow::Finished { .. }) || self.has_tick()) {
            return None;
        }
        Some(SessionError::of_peer(error))
    }

    pub(super) fn is_cut_off(&self) -> bool {
        self.peer.error().is_some() && !self.peer.is_repairing()
    }

    pub(super) fn settled_tick(&self) -> Option<u64> {
        if self.now < self.holds_states_until { None } else { self.peer.settled_tick() }
    }

    pub(super) fn seats(&self) -> Vec<SeatView<Vec<u8>>> {
        let Some(room) = self.peer.room() else { return Vec::new() };
        let (taken, mine) = (room.taken(), room.mine());
        let mut views = SeatView::list(room.seats(), room.saved_names());
        for view in &mut views {
            let seat = view.seat;
            view.is_taken = taken.contains(seat);
            view.is_local = mine.contains(seat);
            view.is_ready = room.ready().contains(seat);
            view.is_owner = room.owner() == Some(seat);
            let report = self.peer.players().iter().find(|report| report.seats.contains(seat));
            view.stats = report.map(PeerStats::of);
        }
        views
    }

    pub(super) fn local_seats(&self) -> SeatSet {
        self.peer.room().map_or(SeatSet::EMPTY, |room| room.mine())
    }

    pub(super) fn lent_seats(&self) -> SeatSet {
        self.peer.room().map_or(SeatSet::EMPTY, |room| room.lent())
    }

    pub(super) fn dispute(&self) -> Option<&Dispute> {
        self.peer.dispute()
    }

    pub(super) fn signed_result(&self) -> Option<&SignedResult> {
        self.peer.signed_result()
    }

    pub(crate) fn has_referee(&self) -> bool {
        self.peer.room().is_some_and(|room| room.has_referee())
    }

    pub(super) fn saved_names(&self) -> &[String] {
        self.peer.room().map_or(&[], |room| room.saved_names())
    }

    pub(super) fn options(&self) -> Option<&RoomOptions> {
        self.peer.room().map(|room| room.options())
    }

    pub(crate) fn token(&self) -> Option<SeatToken> {
        self.peer.token()
    }

    pub(crate) fn spectators(&self) -> &[Spectator] {
        self.peer.spectators()
    }

    pub(crate) fn invite(&self) -> Option<&str> {
        self.bearings.invite.as_deref()
    }

    pub(crate) fn reach(&self) -> Option<Reach> {
        self.bearings.reach
    }

    /// A claim that has ended without its relay's word was never confirmed.
    pub(crate) fn is_fork(&self) -> bool {
        let is_over = matches!(self.flow, Flow::Finished { at } if self.has_waited_out(at));
        self.peer.is_fork()
            || (is_over && !self.peer.is_end_agreed() && self.peer.follows_a_claim())
    }

    pub(crate) fn is_end_agreed(&self) -> bool {
        self.peer.is_end_agreed()
    }

    /// Whether no word on the others' hashes is to be expected any more, of a match that finished then.
    fn has_waited_out(&self, at: Duration) -> bool {
        let drop_timeout = self.options().map_or(Duration::ZERO, RoomOptions::drop_timeout);
        self.is_cut_off() || self.now - at >= drop_timeout + END_PATIENCE
    }

    pub(super) fn stats(&self) -> Stats {
        let traffic = self.peer.traffic();
        let jitter_buffer =
            if self.peer.is_awaited() { Duration::ZERO } else { self.playout.jitter.depth() };
        self.felt.add_stats(Stats {
            round_trip: traffic.round_trip,
            jitter_buffer,
            bytes_up: traffic.bytes_up,
            bytes_down: traffic.bytes_down,
            ..self.stats
        })
    }

    fn status_since_finishing(&self, at: Duration) -> Status {
        let (disputed, forked) = (self.dispute().is_some(), self.is_fork());
        if self.peer.is_end_agreed() {
            Status::Finished { agreed: !disputed && !forked, disputed, forked }
        } else if self.has_waited_out(at) {
            Status::Finished { agreed: false, disputed, forked }
        } else {
            Status::Finishing
        }
    }

    fn is_catching_up(&self) -> bool {
        self.has_overdue_tick() || (self.has_tick() && self.pace.timing.time_owed() > FAR_BEHIND)
    }

    fn expects_turns(&self) -> bool {
        matches!(self.peer.phase(), Phase::Running | Phase::Reconnecting)
            && !self.is_cut_off()
            && self.paused_by().is_none()
    }

    /// A pause begins here once the ticks before it have run.
    fn paused_by(&self) -> Option<Seat> {
        if self.has_tick() { None } else { self.pace.paused_by() }
    }
}
