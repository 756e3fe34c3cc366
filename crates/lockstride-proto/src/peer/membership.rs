//! A peer's place in a room, from its first welcome on. It outlives connections.

use super::context::Context;
use super::donations::Donations;
use super::download::{Download, Downloaded};
use super::play::Play;
use super::subscription::{Event, Subscription};
use super::types::{ComparisonId, MatchStart, PeerError, PeerEvent, PeerTask, Phase, RoomView};
use crate::invariant;
use crate::invariant::Violation;
use crate::seat::{Seat, SeatInfo, SeatSet};
use crate::spectator::Spectator;
use crate::state::State;
use crate::text::{InvalidValue, MAX_MESSAGE_BYTES, MAX_NAME_BYTES, check_text, ensure};
use crate::wire::{
    BlobId, BlobKind, Claim, Holder, Ledger, Lobby, PeerMessage, RelayFrame, RelayMessage,
};

/// An honest relay asks one donor for at most 2 MiB at a time.
const MAX_UNSENT_BYTES: usize = 8 * 1024 * 1024;
/// More spectators than this are not listed.
const MAX_SPECTATORS: usize = 4096;

/// An error is something that no honest relay does, and ends this peer's part.
type Outcome = Result<(), InvalidValue>;

pub(super) struct Membership {
    me: Holder,
    lobby: Lobby,
    spectators: Vec<Spectator>,
    stage: Stage,
    /// It has sent a hash log, and has yet to report the desync.
    awaits_comparison: bool,
    // These three last as long as a connection does.
    download: Download,
    donations: Donations,
    /// What the relay has last been told of setup and readiness.
    announced: Option<PeerMessage>,
}

enum Stage {
    /// The match has not started.
    Lobby,
    /// It saw the match start from this ledger, and makes the first state once it has the setup.
    Starting(Box<Ledger>),
    /// The match started without it, so it needs another peer's state.
    Joining,
    /// It has a state.
    Playing(Box<Play>),
}

impl State for Stage {
    const MACHINE: &str = "membership";

    fn name(&self) -> &'static str {
        match self {
            Self::Lobby => "Lobby",
            Self::Starting(_) => "Starting",
            Self::Joining => "Joining",
            Self::Playing(_) => "Playing",
        }
    }
}

/// Every transition of the stage.
impl Membership {
    pub(super) fn new(me: Holder, lobby: Lobby) -> Self {
        Self {
            me,
            lobby,
            spectators: Vec::new(),
            stage: Stage::Lobby,
            awaits_comparison: false,
            download: Download::default(),
            donations: Donations::default(),
            announced: None,
        }
    }

    /// Takes each connection's welcome, the first included.
    pub(super) fn welcome(
        &mut self,
        context: &mut Context,
        me: Holder,
        lobby: Lobby,
        started: bool,
    ) -> Outcome {
        ensure(started || !self.has_started(), || {
            "a match that has started is back in its lobby".into()
        })?;
        self.take_lobby(context, lobby)?;
        self.me = me;
        self.spectators.clear();
        match &mut self.stage {
            Stage::Lobby if started => {
                self.stage.enter(Stage::Joining, "the match has started without it");
            }
            Stage::Playing(play) => play.welcome(me),
            _ => {}
        }
        // The relay has forgotten any hash log of the last connection.
        self.report_desync(context, None);
        Ok(())
    }

    fn take_start(&mut self, context: &mut Context, first: Box<Ledger>) -> Outcome {
        ensure(!self.has_started(), || "the match starts a second time".into())?;
        first.check()?;
        let (room, roster) = (first.room.clone(), first.roster.clone());
        self.take_lobby(context, Lobby { room, roster, ready: SeatSet::EMPTY, seal: None })?;
        self.stage.enter(Stage::Starting(first), "the match starts");
        Ok(())
    }

    fn make_first_state(&mut self, context: &mut Context) {
        if let Stage::Starting(first) = &self.stage {
            context.tasks.push_back(PeerTask::Start(MatchStart::of(first)));
            let play = Play::new(self.me, Ledger::clone(first));
            self.stage.enter(Stage::Playing(Box::new(play)), "it has the setup");
        }
    }

    fn load_state(&mut self, context: &mut Context, ledger: Ledger, state: Vec<u8>) -> Outcome {
        ensure(self.lobby.room == ledger.room, || "a snapshot of another match came".into())?;
        match &mut self.stage {
            Stage::Playing(play) if !play.can_resume_from(&ledger) => {
                context.connection.end(PeerError::Rewound);
                return Ok(());
            }
            Stage::Playing(play) => play.resync(context, ledger),
            _ => {
                let play = Play::new(self.me, ledger);
                self.stage.enter(Stage::Playing(Box::new(play)), "a state has come");
            }
        }
        context.tasks.push_back(PeerTask::LoadState(state));
        Ok(())
    }
}

impl Membership {
    /// Drops all that the relay forgets with a connection. The state, the turns and the inputs
    /// stay. `relay::transfers` tells what then becomes of a transfer, at both ends.
    pub(super) fn connection_lost(&mut self) {
        self.download.connection_lost();
        self.donations.connection_lost();
        self.announced = None;
        if let Some(play) = self.play_mut() {
            play.on(Event::ConnectionLost);
        }
    }

    /// Asks for the first thing that it lacks: the setup, a state, the turns, a comparison.
    pub(super) fn advance(&mut self, context: &mut Context) {
        let setup = self.lobby.room.setup;
        if let Some(blob) = context.setup.adopt(setup) {
            context.tasks.push_back(PeerTask::LoadSetup(blob));
        }
        if !context.setup.holds(setup) {
            return self.download.fetch(BlobKind::Setup, &mut context.connection);
        }
        // The room may have gone back to the setup that it holds, while it was fetching another.
        self.download.cancel(BlobKind::Setup);
        let ready = PeerMessage::Ready { setup: setup.digest, ready: context.setup.is_ready() };
        if self.announced.as_ref() != Some(&ready) {
            context.connection.send(&ready);
            self.announced = Some(ready);
        }
        self.make_first_state(context);
        let connection = &mut context.connection;
        match &mut self.stage {
            Stage::Lobby | Stage::Starting(_) => {}
            Stage::Joining => self.download.fetch(BlobKind::State, connection),
            Stage::Playing(play) => match play.subscription() {
                Subscription::Resyncing | Subscription::Outvoted { .. } => {
                    self.download.fetch(BlobKind::State, connection);
                }
                // The relay takes this to mean that the state is made, so the tasks come first.
                Subscription::Unsubscribed if context.tasks.is_empty() => {
                    play.subscribe(connection)
                }
                Subscription::Subscribed { .. } if self.awaits_comparison => {
                    self.download.fetch(BlobKind::Comparison, connection);
                }
                _ => {}
            },
        }
    }

    /// Takes a message that came on an open connection.
    pub(super) fn take_message(&mut self, context: &mut Context, message: RelayMessage) -> Outcome {
        match message {
            RelayMessage::Refused(_) | RelayMessage::Rebuilding | RelayMessage::Welcome(_) => {
                return Err(InvalidValue::new("the hello is answered a second time"));
            }
            RelayMessage::Lobby(lobby) => self.take_lobby(context, *lobby)?,
            RelayMessage::SpectatorCame(spectator) => {
                check_text("a spectator's name", &spectator.name, MAX_NAME_BYTES)?;
                if self.spectators.len() < MAX_SPECTATORS {
                    self.spectators.push(spectator);
                }
            }
            RelayMessage::SpectatorWent(id) => self.spectators.retain(|it| it.id != id),
            RelayMessage::Start(first) => self.take_start(context, first)?,
            RelayMessage::Denied(reason) => {
                check_text("a denial", &reason, MAX_MESSAGE_BYTES)?;
                context.notify(PeerEvent::Denied(reason));
            }
            RelayMessage::Message(message) => {
                message.check()?;
                context.notify(PeerEvent::Message(message));
            }
            RelayMessage::ReadChunk { blob, index } => self.send_chunk(context, blob, index)?,
            RelayMessage::Download(kind, blob, info) => self.download.start(kind, blob, info)?,
            RelayMessage::Chunk(packed) => {
                match self.download.take_chunk(&packed, &mut context.connection)? {
                    Some(Downloaded::Setup(setup)) => context.setup.propose(setup),
                    Some(Downloaded::State(ledger, state)) => {
                        self.load_state(context, *ledger, state)?;
                    }
                    Some(Downloaded::Comparison(bytes)) => self.report_desync(context, Some(bytes)),
                    None => {}
                }
            }
            RelayMessage::Pong => {}
            RelayMessage::NoComparison => self.report_desync(context, None),
        }
        Ok(())
    }

    pub(super) fn take_frame(&mut self, context: &mut Context, frame: RelayFrame) -> Outcome {
        let Stage::Playing(play) = &mut self.stage else {
            // Only a peer with a state subscribes, but any may be told of its own desync.
            let is_harmless = matches!(
                frame,
                RelayFrame::Desync { .. } | RelayFrame::Resync { .. } | RelayFrame::Release(_)
            );
            return ensure(is_harmless, || "turns came unasked".into());
        };
        match frame {
            RelayFrame::Turn { turn, tag } => play.take_turn(context, turn.into_vec(), tag)?,
            RelayFrame::Subscribed => play.take_subscribed(&mut context.connection)?,
            RelayFrame::Awaited(awaited) => play.news.awaited = awaited,
            RelayFrame::Waiting(seats) => play.news.waiting_for = seats,
            RelayFrame::Status(status) => play.take_status(status),
            RelayFrame::Desync { tick, seats } => context.notify(PeerEvent::Desync { tick, seats }),
            RelayFrame::Resync { mismatch: None } => {
                self.donations.cancel_due_states();
                play.on(Event::ToldToResync);
            }
            RelayFrame::Resync { mismatch: Some(mismatch) } => {
                self.donations.cancel_due_states();
                if play.on(Event::LostVote) {
                    // An earlier desync is reported as it stands.
                    self.report_desync(context, None);
                    context.assign(PeerTask::SendHashLog(mismatch))?;
                }
            }
            RelayFrame::Rerun { checkpoint, agreed } => {
                context.tasks.retain(|task| !matches!(task, PeerTask::Rerun { .. }));
                context.assign(PeerTask::Rerun { checkpoint, agreed })?;
            }
            RelayFrame::SaveState { blob, turn } => self.donations.want_state(blob, turn),
            RelayFrame::Compare { blob, hash_log } => {
                if self.donations.want_comparison(blob) {
                    context.assign(PeerTask::Compare(ComparisonId(blob), hash_log.into_vec()))?;
                }
            }
            RelayFrame::Release(blob) => {
                context
                    .tasks
                    .retain(|task| !matches!(task, PeerTask::Compare(id, _) if id.0 == blob));
                self.donations.release(blob);
            }
        }
        Ok(())
    }

    fn take_lobby(&mut self, context: &mut Context, lobby: Lobby) -> Outcome {
        lobby.check(&self.lobby.room.identity)?;
        let is_fixed = self.has_started();
        ensure(!is_fixed || lobby.room == self.lobby.room, || {
            "the match's terms have changed".into()
        })?;
        if lobby.room.setup != self.lobby.room.setup {
            context.setup.note_replaced();
        }
        // A new setup makes the relay forget all readiness, though the next may undo it unseen.
        let own_seats = lobby.roster.seats_of(self.me.member);
        if !own_seats.is_empty() && !lobby.ready.intersects(own_seats) {
            self.announced = None;
        }
        self.lobby = lobby;
        Ok(())
    }

    fn send_chunk(&self, context: &mut Context, blob: BlobId, index: u64) -> Outcome {
        ensure(context.connection.unsent_bytes() < MAX_UNSENT_BYTES, || {
            "too many chunks are asked for".into()
        })?;
        let source =
            if blob == BlobId::SETUP { context.setup.held() } else { self.donations.offered(blob) };
        if let Some(packed) = source.and_then(|source| source.pack_chunk(index)) {
            context.connection.send(&PeerMessage::Chunk { blob, index, packed: packed.into() });
        }
        Ok(())
    }

    /// Tells a rebuilding relay where the room stands, unless its own state is known to be wrong.
    pub(super) fn hand_back(&self, context: &mut Context) {
        match &self.stage {
            Stage::Lobby if self.lobby.seal.is_some() => {
                context.connection.send(&PeerMessage::Lobby(Box::new(self.lobby.clone())));
            }
            Stage::Starting(first) => context.connection.send(&PeerMessage::Ledger(first.clone())),
            Stage::Playing(play)
                if !matches!(play.subscription(), Subscription::Outvoted { .. }) =>
            {
                play.turns().hand_back().for_each(|message| context.connection.send(&message));
            }
            _ => {}
        }
    }

    /// Whether another peer wants the state as it is now.
    pub(super) fn is_state_due(&self) -> bool {
        let ledger = self.play().and_then(|play| play.turns().boundary());
        ledger.is_some_and(|ledger| self.donations.is_state_due(ledger.turn))
    }

    pub(super) fn offer_state(&mut self, context: &mut Context, state: &[u8]) {
        if let Stage::Playing(play) = &self.stage
            && let Some(ledger) = play.turns().boundary()
        {
            self.donations.offer_state(ledger, state, &mut context.connection);
        }
    }

    pub(super) fn offer_comparison(
        &mut self,
        context: &mut Context,
        id: ComparisonId,
        bytes: Vec<u8>,
    ) {
        self.donations.offer_comparison(id.0, bytes, &mut context.connection);
    }

    pub(super) fn send_hash_log(&mut self, context: &mut Context, hash_log: Vec<u8>) {
        if context.connection.is_open() {
            context.connection.send(&PeerMessage::HashLog(hash_log.into()));
        }
        self.awaits_comparison = true;
    }

    fn report_desync(&mut self, context: &mut Context, comparison: Option<Vec<u8>>) {
        self.download.cancel(BlobKind::Comparison);
        if self.awaits_comparison {
            self.awaits_comparison = false;
            context.tasks.push_back(PeerTask::ReportDesync(comparison));
        }
    }

    pub(super) fn has_started(&self) -> bool {
        !matches!(self.stage, Stage::Lobby)
    }

    pub(super) fn play(&self) -> Option<&Play> {
        match &self.stage {
            Stage::Playing(play) => Some(play),
            _ => None,
        }
    }

    pub(super) fn play_mut(&mut self) -> Option<&mut Play> {
        match &mut self.stage {
            Stage::Playing(play) => Some(play),
            _ => None,
        }
    }

    /// Where it stands while its connection is open.
    pub(super) fn phase(&self) -> Phase {
        match &self.stage {
            Stage::Lobby => Phase::Lobby,
            Stage::Playing(play) if !play.subscription().needs_state() => Phase::Running,
            _ => {
                let (bytes, total) = self.download.progress();
                Phase::Loading { bytes, total }
            }
        }
    }

    pub(super) fn spectators(&self) -> &[Spectator] {
        &self.spectators
    }

    pub(super) fn view(&self) -> RoomView<'_> {
        let Lobby { room, roster, ready, .. } = &self.lobby;
        let roster = self.play().map_or(roster, |play| &play.turns().executed().roster);
        RoomView { room, roster, ready: *ready, me: self.me.member }
    }

    /// Its own seats as they stand. Before the start, any seat will do as well. A late joiner
    /// without a state has none to insist on: a rebuild may have given it back to another.
    pub(super) fn claims(&self) -> Vec<Claim> {
        if matches!(self.stage, Stage::Joining) {
            return Vec::new();
        }
        let view = self.view();
        let claim = |seat: Seat| {
            let SeatInfo { name, settings, .. } = view.roster.seats[seat.index()].info.clone();
            Claim { seat: self.has_started().then_some(seat), name, settings }
        };
        view.mine().iter().map(claim).collect()
    }

    pub(super) fn check_invariants(&mut self, is_connected: bool) -> Result<(), Violation> {
        invariant!(
            is_connected || (self.download.kind().is_none() && self.donations.is_empty()),
            "a peer's transfer has outlived its connection"
        );
        invariant!(
            self.download.kind() != Some(BlobKind::State)
                || matches!(self.phase(), Phase::Loading { .. }),
            "a peer fetches a state that it doesn't need"
        );
        self.download.check_invariants()?;
        self.donations.check_invariants()?;
        let Stage::Playing(play) = &mut self.stage else { return Ok(()) };
        invariant!(play.turns().received().room == self.lobby.room, "a peer plays another match");
        play.check_invariants(is_connected)
    }
}
