//! The peer: one machine's side of a match.

mod blobs;
mod connection;
mod journal;
mod outbox;
mod receive;
mod types;

use std::collections::VecDeque;
use std::time::Duration;

use crate::bucket::Bucket;
use crate::lane::Urgency;
use crate::options::Pacing;
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::text::InvalidValue;
use crate::token::SeatToken;
use crate::transport::Transport;
use crate::wire::{
    Action, Blob, CHECKPOINT_TICKS, Control, Hello, Holder, Input, Ledger, Lobby, PlayerReport,
    Report, Request, Tempo, Visit, Wanted, checkpoint_of,
};
use blobs::Blobs;
use connection::Connection;
use journal::Journal;
use outbox::Outbox;
pub use outbox::{QUEUED_COMMAND_BYTES, QUEUED_COMMANDS};
pub use types::{
    CommandId, ComparisonId, MatchStart, PeerConfig, PeerError, PeerEvent, PeerOutput, PeerTask,
    Phase, Progress, RoomView, SendError, TickInput, Traffic,
};

/// A report goes out at least this often, also while no checkpoint passes.
const REPORT_INTERVAL: Duration = Duration::from_millis(600);
/// A frame ends even if the relay sends faster than this machine reads.
const EVENTS_PER_FRAME: usize = 4096;

/// A peer without I/O.
///
/// Each frame, give it what its transport reports with [`Peer::handle`], call [`Peer::advance`],
/// do its [duties](Peer::next_task), run the [ticks](Peer::take_tick) that are due, call
/// [`Peer::flush`], and carry out its [outputs](Peer::poll_output).
pub struct Peer {
    hello: Hello,
    connection: Connection,
    /// Who this peer is in the room, once it has been let in.
    holder: Option<Holder>,
    lobby: Option<Lobby>,
    started: bool,
    ready: bool,
    is_always_ready: bool,
    /// What this connection has last been told of setup and readiness.
    announced: Option<Request>,
    /// The ledger to start from, until the setup is here.
    genesis: Option<Box<Ledger>>,
    journal: Option<Journal>,
    feed: Subscription,
    outbox: Outbox,
    blobs: Blobs,
    /// Its state has been ruled wrong, so it asks for another's, on up to so many more connections
    /// that find none.
    outvoted_tries: u8,
    /// It has sent a trail, and the evidence has yet to come.
    awaits_evidence: bool,
    controls: Bucket,
    progress: Progress,
    report_at: Duration,
    news: News,
    duties: VecDeque<PeerTask>,
    events: VecDeque<PeerEvent>,
}

/// Where this connection stands with the turns.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Subscription {
    None,
    Asked,
    /// `closed`: the newest strict turn for which all orders have been sent.
    Following {
        closed: Option<u64>,
    },
    /// The relay sends no turns until this peer has taken a snapshot.
    Refused,
}

/// What the relay last said of the match.
#[derive(Default)]
struct News {
    awaited: bool,
    waiting_for: SeatSet,
    agreed_tick: Option<u64>,
    settled_tick: Option<u64>,
    players: Vec<PlayerReport>,
}

impl Peer {
    /// Starts to connect. Refuses a name or an option that the protocol can't carry.
    pub fn new(config: PeerConfig) -> Result<Self, InvalidValue> {
        let PeerConfig { identity, room, password, intent, claims, token, .. } = config;
        let visit = token.map(|token| Visit { token, incarnation: None });
        let hello = Hello { identity, room, password, intent, claims, visit };
        hello.check()?;
        Ok(Self {
            hello,
            connection: Connection::new(visit.is_some(), config.reconnect_timeout),
            holder: None,
            lobby: None,
            started: false,
            ready: config.ready,
            is_always_ready: config.ready,
            announced: None,
            genesis: None,
            journal: None,
            feed: Subscription::None,
            outbox: Outbox::default(),
            blobs: Blobs::new(config.setup),
            outvoted_tries: 0,
            awaits_evidence: false,
            controls: Bucket::new(Control::PER_SECOND, Control::BURST),
            progress: Progress::default(),
            report_at: Duration::ZERO,
            news: News::default(),
            duties: VecDeque::new(),
            events: VecDeque::new(),
        })
    }

    /// Notices time-outs, reconnects, and asks for what this peer lacks.
    pub fn advance(&mut self, now: Duration) {
        self.connection.advance(now);
        if self.connection.is_open() {
            self.seek_state();
        }
    }

    /// Sends what is due.
    pub fn flush(&mut self) {
        if self.is_following() {
            self.send_orders();
            if self.connection.now() >= self.report_at {
                self.report();
            }
        }
        self.connection.transmit();
    }

    /// Takes the next thing for the transport to do.
    pub fn poll_output(&mut self) -> Option<PeerOutput> {
        self.connection.poll_output()
    }

    /// Handles what a transport reports, then advances.
    pub fn receive_from(&mut self, now: Duration, transport: &mut dyn Transport) {
        for event in std::iter::from_fn(|| transport.poll()).take(EVENTS_PER_FRAME) {
            self.handle(now, event);
        }
        self.advance(now);
    }

    /// Flushes, and has a transport carry out the outputs.
    pub fn send_to(&mut self, transport: &mut dyn Transport) {
        self.flush();
        while let Some(output) = self.poll_output() {
            match output {
                PeerOutput::Connect => transport.connect(),
                PeerOutput::Send(channel, message) => transport.send(channel, &message),
                PeerOutput::Close => transport.close(),
            }
        }
    }

    /// Takes the next thing that has happened.
    pub fn poll_event(&mut self) -> Option<PeerEvent> {
        self.events.pop_front()
    }

    /// What the simulation has to do before its next tick.
    pub fn next_task(&mut self) -> Option<PeerTask> {
        if let Some(duty) = self.duties.pop_front() {
            return Some(duty);
        }
        let journal = self.journal.as_mut()?;
        loop {
            if journal.boundary().is_some_and(|ledger| self.blobs.is_wanted_at(ledger.turn)) {
                return Some(PeerTask::SaveState);
            }
            // A finished match has no more ticks to run, but its turns still pass.
            if !self.progress.finished || journal.take_tick().is_none() {
                return None;
            }
        }
    }

    /// Answers [`PeerTask::SaveState`].
    pub fn provide_state(&mut self, state: &[u8]) {
        if let Some(ledger) = self.journal.as_ref().and_then(Journal::boundary) {
            self.blobs.capture(ledger, state, &mut self.connection);
        }
    }

    /// Answers [`PeerTask::Rerun`].
    pub fn answer_rerun(&mut self, checkpoint: u64, repeats: bool) {
        self.connection.push(&Input::Rerun { checkpoint, repeats }, Urgency::Pressing);
    }

    /// Answers [`PeerTask::SendHashLog`], with up to [`MAX_HASH_LOG_BYTES`](crate::MAX_HASH_LOG_BYTES).
    /// [`PeerTask::ReportDesync`] follows, unless this peer's part in the match ends first.
    pub fn send_hash_log(&mut self, trail: Vec<u8>) {
        self.connection.request(&Request::Trail(trail.into()));
        self.awaits_evidence = true;
    }

    /// Answers [`PeerTask::Compare`].
    pub fn provide_comparison(&mut self, summons: ComparisonId, evidence: Vec<u8>) {
        self.blobs.testify(summons.0, evidence, &mut self.connection);
    }

    /// No desync can come to light that states before this checkpoint would help to explain.
    pub fn settled_tick(&self) -> Option<u64> {
        self.news.settled_tick
    }

    /// How many ticks have come and have not been taken.
    pub fn ticks_ready(&self) -> u64 {
        let can_run = self.feed != Subscription::Refused && !self.progress.finished;
        self.journal.as_ref().filter(|_| can_run).map_or(0, Journal::ticks_ready)
    }

    /// The tempo of the next tick if it has come, else of the last one.
    pub fn tempo(&self) -> Option<Tempo> {
        self.journal.as_ref().map(Journal::next_tempo)
    }

    /// Takes the next tick to run. [`Peer::note_progress`] must follow.
    pub fn take_tick(&mut self) -> Option<TickInput> {
        if self.ticks_ready() == 0 {
            return None;
        }
        let input = self.journal.as_mut()?.take_tick()?;
        self.note_commands_run();
        Some(input)
    }

    /// Says where the simulation stands, after each start, load and tick.
    pub fn note_progress(&mut self, progress: Progress) {
        self.progress = progress;
        if self.is_following() && self.is_at_checkpoint() {
            self.report();
        }
    }

    /// Queues a command. It runs exactly once on every peer, unless the match or this peer's part
    /// in it ends first.
    pub fn send(&mut self, seat: Seat, command: Vec<u8>) -> Result<CommandId, SendError> {
        self.order(seat, Action::Command(command.into()))
    }

    /// Gives up a seat, after the commands already sent for it.
    pub fn resign(&mut self, seat: Seat) -> Result<(), SendError> {
        self.order(seat, Action::Resign).map(drop)
    }

    /// Asks the relay for something outside the simulation. It may answer [`PeerEvent::Denied`].
    pub fn control(&mut self, control: Control) -> Result<(), SendError> {
        if !self.connection.is_open() {
            return Err(SendError::NotConnected);
        }
        if !self.controls.spend(self.connection.now(), 1) {
            return Err(SendError::TooOften { per_second: Control::PER_SECOND });
        }
        self.connection.request(&Request::Control(control));
        Ok(())
    }

    /// The owner, in the lobby: replaces the setup.
    pub fn set_setup(&mut self, setup: Blob) -> Result<(), SendError> {
        self.control(Control::SetSetup(setup.info))?;
        self.blobs.propose(setup);
        Ok(())
    }

    /// Says whether this peer's players agree to start.
    pub fn set_ready(&mut self, ready: bool) {
        self.ready = ready;
        self.is_always_ready &= ready;
    }

    /// Goes without leaving, so that the seat token stays good.
    pub fn disconnect(&mut self) {
        self.connection.end(PeerError::Left);
    }

    /// Leaves for good. The commands that are on their way still run.
    pub fn leave(&mut self) {
        if let (Some(journal), Some(holder)) = (&self.journal, self.holder)
            && self.connection.is_open()
        {
            self.outbox.start_over(journal.received(), holder);
            let held = journal.received().roster.seats_of(holder.member);
            while let Some(order) = self.outbox.next_to_send(held) {
                self.connection.request(&Request::Order(order));
            }
        }
        self.connection.request(&Request::Leave);
        self.connection.end(PeerError::Left);
    }

    /// Where this peer stands.
    pub fn phase(&self) -> Phase {
        if !self.connection.is_open() {
            return if self.holder.is_some() { Phase::Reconnecting } else { Phase::Connecting };
        }
        if !self.started {
            Phase::Lobby
        } else if self.journal.is_none() || self.feed == Subscription::Refused {
            let (bytes, total) = self.blobs.download_progress();
            Phase::Loading { bytes, total }
        } else {
            Phase::Running
        }
    }

    /// Why this peer's part in the match has ended, if it has.
    pub fn error(&self) -> Option<&PeerError> {
        self.connection.error()
    }

    /// The room: as of the tick last taken once the match runs, else as the lobby stands.
    pub fn room(&self) -> Option<RoomView<'_>> {
        let lobby = self.lobby.as_ref()?;
        let roster =
            self.journal.as_ref().map_or(&lobby.roster, |journal| &journal.executed().roster);
        Some(RoomView {
            charter: &lobby.charter,
            roster,
            ready: lobby.ready,
            me: self.holder?.member,
        })
    }

    /// What a new process needs to take this peer's place.
    pub fn token(&self) -> Option<SeatToken> {
        self.hello.visit.map(|visit| visit.token)
    }

    /// Strict pacing: whether turns wait for this peer, whose own clock then sets the pace.
    pub fn is_awaited(&self) -> bool {
        self.news.awaited
    }

    /// The seats that the next turn is overdue for.
    pub fn waiting_for(&self) -> SeatSet {
        self.news.waiting_for
    }

    /// Whether the match is over and every player that is present has the same final hash.
    pub fn is_end_agreed(&self) -> bool {
        self.progress.finished && self.news.agreed_tick >= Some(checkpoint_of(self.progress.tick))
    }

    /// How each player's peer is doing.
    pub fn players(&self) -> &[PlayerReport] {
        &self.news.players
    }

    /// What this peer has sent and received.
    pub fn traffic(&self) -> Traffic {
        self.connection.traffic()
    }

    /// Checks all that must hold between any two calls. For tests, after every step.
    pub fn check_invariants(&mut self) -> Result<(), crate::Violation> {
        self.connection.lane().map_or(Ok(()), |lane| lane.check_invariants())
    }

    fn is_following(&self) -> bool {
        self.connection.is_open() && matches!(self.feed, Subscription::Following { .. })
    }

    fn is_at_checkpoint(&self) -> bool {
        let Progress { tick, finished, .. } = self.progress;
        finished || tick > 0 && tick.is_multiple_of(CHECKPOINT_TICKS)
    }

    fn order(&mut self, seat: Seat, action: Action) -> Result<CommandId, SendError> {
        if self.error().is_some() || self.progress.finished {
            return Err(SendError::Ended);
        }
        let (Some(journal), Some(holder)) = (&self.journal, self.holder) else {
            return Err(SendError::NotStarted);
        };
        let Ledger { roster, charter, turn, .. } = journal.executed();
        let is_in_play = |seat: Seat| {
            matches!(
                roster.seats[seat.index()].info.status,
                SeatStatus::Playing | SeatStatus::Dropped
            )
        };
        if !(roster.seats_of(holder.member).contains(seat) && is_in_play(seat)) {
            return Err(SendError::NotPlaying(seat));
        }
        if let Action::Command(bytes) = &action {
            SendError::check_size(bytes.len(), charter.command_bytes)?;
        }
        // Turn N is running, so `turn` is N+1.
        let turn = if charter.options.pacing == Pacing::Strict { turn + 1 } else { 0 };
        self.outbox.push(self.connection.now(), seat, turn, action)
    }

    /// Gets the setup, then a state, then the turns.
    fn seek_state(&mut self) {
        let Some(lobby) = &self.lobby else { return };
        let wanted = lobby.charter.setup;
        if let Some(setup) = self.blobs.adopt_setup(wanted) {
            self.duties.push_back(PeerTask::LoadSetup(setup));
        }
        if !self.blobs.has_setup(wanted) {
            return self.blobs.fetch(Wanted::Setup, &mut self.connection);
        }
        let announcement = Request::Ready { setup: wanted.digest, ready: self.ready };
        if self.announced.as_ref() != Some(&announcement) {
            self.connection.request(self.announced.insert(announcement));
        }
        if let Some(genesis) = self.genesis.take() {
            self.duties.push_back(PeerTask::Start(MatchStart::of(&genesis)));
            self.journal = Some(Journal::new(*genesis));
        }
        match (&self.journal, self.feed) {
            (None, _) | (_, Subscription::Refused) if self.started => {
                self.blobs.fetch(Wanted::Snapshot, &mut self.connection);
            }
            // The relay takes this to mean that the state is made, so the duties come first.
            (Some(journal), Subscription::None) if self.duties.is_empty() => {
                let Ledger { turn, link, .. } = *journal.received();
                self.connection.push(&Input::Follow { turn, chain: link.chain }, Urgency::Pressing);
                self.feed = Subscription::Asked;
            }
            // Playing on comes before explaining.
            (_, Subscription::Following { .. }) if self.awaits_evidence => {
                self.blobs.fetch(Wanted::Evidence, &mut self.connection);
            }
            _ => {}
        }
    }

    fn send_orders(&mut self) {
        let (Some(journal), Some(holder)) = (&self.journal, self.holder) else { return };
        let held = journal.received().roster.seats_of(holder.member);
        while let Some(order) = self.outbox.next_to_send(held) {
            self.connection.push(&Input::Order(order), Urgency::Pressing);
        }
        let Ledger { turn, charter, .. } = journal.executed();
        let closing = Subscription::Following { closed: Some(*turn) };
        let is_needed = charter.options.pacing == Pacing::Strict && !held.is_empty();
        if is_needed && self.feed != closing && !self.progress.finished {
            self.feed = closing;
            self.connection.push(&Input::Close { turn: *turn }, Urgency::Pressing);
        }
    }

    fn report(&mut self) {
        let Some(journal) = &self.journal else { return };
        let Progress { tick, hash, finished, tick_cost } = self.progress;
        let report = Report {
            turns: journal.received().turn,
            tick,
            tick_cost_us: u32::try_from(tick_cost.as_micros()).unwrap_or(u32::MAX),
            finished,
            hash: self.is_at_checkpoint().then_some(hash.to_le_bytes()),
        };
        self.connection.push(&Input::Report(report), Urgency::Idle);
        self.report_at = self.connection.now() + REPORT_INTERVAL;
    }

    fn note_commands_run(&mut self) {
        if let (Some(journal), Some(holder)) = (&self.journal, self.holder) {
            let now = self.connection.now();
            self.outbox.note_run(journal.executed(), holder, |id, sent_at| {
                self.events.push_back(PeerEvent::CommandRan { id, latency: now - sent_at });
            });
        }
    }
}
