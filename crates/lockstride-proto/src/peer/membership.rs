//! A peer's place in a room, from its first welcome on. It outlives connections.

use std::time::Duration;

use super::base::Base;
use super::context::Context;
use super::donations::Donations;
use super::download::{Download, Downloaded};
use super::history::{History, Standing, Supplement};
use super::play::Play;
use super::subscription::Subscription;
use super::types::{ComparisonId, PeerEvent, PeerTask, Phase, Provenance, RoomView};
use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::Violation;
use crate::keys::PublicKey;
use crate::seat::{Seat, SeatInfo, SeatSet, SeatStatus};
use crate::spectator::Spectator;
use crate::state::State;
use crate::text::{InvalidValue, MAX_MESSAGE_BYTES, MAX_NAME_BYTES, check_text, ensure};
use crate::transport::TransportError;
use crate::wire::{
    BlobId, BlobKind, Claim, Holder, Incarnation, Ledger, Lobby, PeerMessage, RelayFrame,
    RelayMessage, Succession,
};

/// An honest relay asks one donor for at most 2 MiB at a time.
const MAX_UNSENT_BYTES: usize = 8 * 1024 * 1024;
/// More spectators than this are not listed.
const MAX_SPECTATORS: usize = 4096;

/// A slower disk holds up the start no longer.
const FIRST_WRITE_TIME: Duration = Duration::from_secs(1);

/// An error is something that no honest relay does, and ends this peer's part.
type Outcome = Result<(), InvalidValue>;

pub(super) struct Membership {
    me: Holder,
    lobby: Lobby,
    spectators: Vec<Spectator>,
    stage: Stage,
    /// Until then, a match that has just started waits for its journal.
    starts_by: Duration,
    /// From its losing a vote until it reports the desync.
    inquiry: Option<Inquiry>,
    // The rest last as long as a connection does.
    download: Download,
    donations: Donations,
    /// What the relay has last been told of setup and readiness.
    announced: Option<PeerMessage>,
    /// Turns have come on the stream, so those on the lane are old.
    has_last_turns: bool,
}

/// The search for where this peer went wrong.
struct Inquiry {
    /// The seats that were right.
    kept: SeatSet,
    hash_log: Option<Vec<u8>>,
    /// The relay forgets a hash log with the connection, so it goes again on the next.
    is_sent: bool,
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
            starts_by: Duration::ZERO,
            inquiry: None,
            download: Download::default(),
            donations: Donations::default(),
            announced: None,
            has_last_turns: false,
        }
    }

    /// A new process's, from its journal. It has a state before it has a connection.
    pub(super) fn recover(context: &mut Context, member: MemberId, history: History) -> Self {
        let Ledger { room, roster, .. } = history.turns().received().clone();
        // No process has this one, so no input counts as sealed until the welcome names the real one.
        let me = Holder {
            member,
            incarnation: Incarnation { generation: 0, nonce: [0; 4] },
            key: PublicKey::default(),
        };
        let mut membership =
            Self::new(me, Lobby { room, roster, ready: SeatSet::EMPTY, seal: None });
        membership.adopt_setup(context);
        let play = Play::new(context, me, history, Provenance::Journal);
        membership.stage.enter(Stage::Playing(Box::new(play)), "its journal has a state");
        membership
    }

    /// Takes each connection's welcome, the first included.
    pub(super) fn welcome(
        &mut self,
        context: &mut Context,
        me: Holder,
        lobby: Lobby,
        started: bool,
        relay: PublicKey,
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
            Stage::Playing(play) => play.welcome(me, relay),
            _ => {}
        }

        Ok(())
    }

    fn take_start(&mut self, context: &mut Context, first: Box<Ledger>) -> Outcome {
        first.check()?;
        // A referee that comes late runs the match from here.
        if matches!(self.stage, Stage::Joining) && self.is_referee() {
            ensure(first.room == self.lobby.room, || "the match's terms have changed".into())?;
            self.download.cancel(BlobKind::State);
            self.stage.enter(Stage::Starting(first), "a referee is given the start");
            return Ok(());
        }
        ensure(!self.has_started(), || "the match starts a second time".into())?;
        let (room, roster) = (first.room.clone(), first.roster.clone());
        self.take_lobby(context, Lobby { room, roster, ready: SeatSet::EMPTY, seal: None })?;
        self.stage.enter(Stage::Starting(first), "the match starts");
        Ok(())
    }

    fn make_first_state(&mut self, context: &mut Context) {
        if let Stage::Starting(first) = &self.stage {
            let history = History::new(Base::new(Ledger::clone(first), &[]), Standing::Own);
            self.starts_by = context.connection.now() + FIRST_WRITE_TIME;
            self.begin_play(context, history, "it has the setup");
        }
    }

    fn take_state(&mut self, context: &mut Context, base: Base, standing: Standing) -> Outcome {
        ensure(self.lobby.room == base.ledger.room, || "a snapshot of another match came".into())?;
        match &mut self.stage {
            Stage::Playing(play) => play.take_state(context, base, standing),
            _ => self.begin_play(context, History::new(base, standing), "a state has come"),
        }
        Ok(())
    }

    fn take_history(
        &mut self,
        context: &mut Context,
        supplement: &Supplement,
        goal: &Ledger,
    ) -> Outcome {
        ensure(self.lobby.room == goal.room, || "a history of another match came".into())?;
        if let Stage::Playing(play) = &mut self.stage {
            return play.take_supplement(context, supplement, goal);
        }
        let base =
            supplement.base.clone().expect("without turns of its own, it takes only an anchor");
        self.begin_play(context, History::new(base, Standing::Own), "an anchor has come");
        self.play_mut().map_or(Ok(()), |play| play.append(supplement))
    }

    fn begin_play(&mut self, context: &mut Context, history: History, cause: &'static str) {
        let play = Play::new(context, self.me, history, Provenance::Foreign);
        self.stage.enter(Stage::Playing(Box::new(play)), cause);
    }
}

impl Membership {
    /// Drops all that the relay forgets with a connection. The state, the turns and the inputs
    /// stay. `relay::transfers` tells what then becomes of a transfer, at both ends.
    pub(super) fn connection_lost(&mut self, context: &mut Context) {
        self.download.connection_lost();
        self.donations.connection_lost();
        self.has_last_turns = false;
        self.announced = None;
        if let Some(inquiry) = &mut self.inquiry {
            inquiry.is_sent = false;
        }
        if let Some(play) = self.play_mut() {
            play.connection_lost(context);
        }
    }

    fn adopt_setup(&self, context: &mut Context) {
        if let Some(blob) = context.setup.adopt(self.lobby.room.setup) {
            context.tasks.push_back(PeerTask::LoadSetup(blob));
        }
    }

    /// Asks for the first thing that it lacks: the setup, a state, the turns, a comparison.
    pub(super) fn advance(&mut self, context: &mut Context) {
        let setup = self.lobby.room.setup;
        self.adopt_setup(context);
        if !context.setup.holds(setup) {
            return self.download.fetch(BlobKind::Setup, None, &mut context.connection);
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
        if let Some(Inquiry { kept, hash_log: Some(log), is_sent: is_sent @ false }) =
            &mut self.inquiry
        {
            connection.send(&PeerMessage::HashLog(*kept, log.clone().into()));
            *is_sent = true;
        }
        let is_comparing = self.inquiry.as_ref().is_some_and(|inquiry| inquiry.is_sent);
        match &mut self.stage {
            Stage::Lobby | Stage::Starting(_) => {}
            Stage::Joining => self.download.fetch(BlobKind::State, None, connection),
            Stage::Playing(play) => match play.subscription() {
                Subscription::Resyncing | Subscription::Outvoted { .. } => {
                    self.download.fetch(BlobKind::State, Some(play.own_state()), connection);
                }
                Subscription::Unsubscribed
                    if context.is_journal_due && connection.now() < self.starts_by => {}
                // The relay takes this to mean that the state is made, so the tasks come first.
                Subscription::Unsubscribed if context.tasks.is_empty() => {
                    play.subscribe(connection, context.dispute.as_ref());
                }
                Subscription::Subscribed { .. } if is_comparing => {
                    self.download.fetch(BlobKind::Comparison, None, connection);
                }
                _ => {}
            },
        }
    }

    /// Takes a message that came on an open connection.
    pub(super) fn take_message(&mut self, context: &mut Context, message: RelayMessage) -> Outcome {
        match message {
            RelayMessage::Refused(_)
            | RelayMessage::Rebuilding
            | RelayMessage::Welcome(_)
            | RelayMessage::Challenge(_) => {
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
            RelayMessage::Download(kind, blob, info, warrant) => {
                self.download.start(kind, blob, info, warrant)?
            }
            RelayMessage::Chunk(packed) => self.take_chunk(context, &packed)?,
            RelayMessage::Pong | RelayMessage::Answer(_) => {}
            RelayMessage::Succession(succession) => self.take_succession(context, succession)?,
            RelayMessage::NoComparison => self.report_desync(context, None),
        }
        Ok(())
    }

    fn take_succession(&mut self, context: &mut Context, succession: Succession) -> Outcome {
        let allegiance = &mut context.allegiance;
        match succession {
            Succession::Handover(handover) => allegiance.take_handover(*handover)?,
            Succession::Charter(charter) => allegiance.take_charter(self.lobby.room.id, charter)?,
            Succession::Sites { sites, is_confirmed } => {
                allegiance.take_sites(sites, is_confirmed)?
            }
            // Without a state it couldn't tell which turns the match must keep.
            Succession::Canvass { base, term, from } => {
                self.play()
                    .into_iter()
                    .for_each(|it| allegiance.take_canvass(base, term, from, it.history().mark()));
            }
            Succession::Draining => allegiance.note_draining(),
            Succession::Turn { number, turn, tag } => {
                if let Some(play) = self.play_mut()
                    && play.subscription().is_subscribed()
                    && play.turns().received().turn == number
                {
                    play.take_turn(context, turn.into_vec(), tag)?;
                    self.has_last_turns = true;
                }
            }
            Succession::Farewell { to } => {
                allegiance.farewell = Some(to);
                context.connection.lose(TransportError::new("the relay has handed the match on"));
            }
        }
        Ok(())
    }

    fn take_chunk(&mut self, context: &mut Context, packed: &[u8]) -> Outcome {
        let own = match &self.stage {
            Stage::Playing(play) => Some(play.turns().received()),
            _ => None,
        };
        let is_referee = self.is_referee();
        match self.download.take_chunk(packed, own, is_referee, &mut context.connection)? {
            Some(Downloaded::Setup(setup)) => context.setup.propose(setup),
            Some(Downloaded::State(base, None)) => {
                self.take_state(context, *base, Standing::Own)?
            }
            Some(Downloaded::State(base, Some(dispute))) => {
                context.note_dispute(dispute)?;
                self.take_state(context, *base, Standing::Copied)?;
            }
            Some(Downloaded::History(supplement, goal)) => {
                self.take_history(context, &supplement, &goal)?
            }
            Some(Downloaded::Comparison(bytes)) => self.report_desync(context, Some(bytes)),
            None => {}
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
            RelayFrame::Turn { .. } if self.has_last_turns => {}
            RelayFrame::Turn { turn, tag } => {
                play.take_turn(context, turn.into_vec(), tag)?;
                self.donations.offer_histories(play.history(), &mut context.connection);
            }
            RelayFrame::Subscribed => play.take_subscribed(&mut context.connection)?,
            RelayFrame::Awaited(awaited) => play.news.awaited = awaited,
            RelayFrame::Waiting(seats) => play.news.waiting_for = seats,
            RelayFrame::Status(status) => play.take_status(context, status),
            RelayFrame::Desync { tick, seats } => context.notify(PeerEvent::Desync { tick, seats }),
            RelayFrame::Resync { mismatch: None } => {
                self.donations.cancel_due_states();
                play.take_resync(context);
            }
            RelayFrame::Forked { oldest_turn, ledger, rebuilt_by } => {
                ledger.check()?;
                ensure(self.lobby.room == ledger.room, || "the match's terms have changed".into())?;
                play.take_fork(context, oldest_turn, &ledger, rebuilt_by);
            }
            RelayFrame::Disputed(dispute) => context.note_dispute(dispute)?,
            RelayFrame::Resync { mismatch: Some(mismatch) } => {
                self.donations.cancel_due_states();
                if play.lose_vote(mismatch) {
                    // An earlier desync is reported as it stands.
                    self.report_desync(context, None);
                    self.inquiry =
                        Some(Inquiry { kept: mismatch.kept, hash_log: None, is_sent: false });
                    context.assign(PeerTask::Repair(mismatch))?;
                }
            }
            RelayFrame::Rerun { checkpoint, agreed } => {
                play.note_rerun_asked();
                context.tasks.retain(|task| !matches!(task, PeerTask::Rerun { .. }));
                context.assign(PeerTask::Rerun { checkpoint, agreed })?;
            }
            RelayFrame::SaveState { blob, turn } => self.donations.want_state(blob, turn),
            RelayFrame::SaveHistory { blob, turn, own } => {
                self.donations.want_history(blob, turn, own);
                self.donations.offer_histories(play.history(), &mut context.connection);
            }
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
        context.allegiance.hand_back(&mut context.connection);
        match &self.stage {
            Stage::Lobby if self.lobby.seal.is_some() => {
                context.connection.send(&PeerMessage::Lobby(Box::new(self.lobby.clone())));
            }
            Stage::Starting(first) => context.connection.send(&PeerMessage::Ledger(first.clone())),
            Stage::Playing(play)
                if !matches!(play.subscription(), Subscription::Outvoted { .. }) =>
            {
                play.hand_back().iter().for_each(|message| context.connection.send(message));
            }
            _ => {}
        }
    }

    /// Whether another peer, or its own history, wants the state as it is now.
    pub(super) fn is_state_due(&self) -> bool {
        let Some(play) = self.play() else { return false };
        let ledger = play.turns().boundary().filter(|_| !play.needs_state());
        ledger.is_some_and(|ledger| self.donations.is_state_due(ledger.turn)) || play.wants_state()
    }

    pub(super) fn take_own_state(&mut self, context: &mut Context, state: &[&[u8]]) {
        if let Stage::Playing(play) = &mut self.stage
            && let Some(ledger) = play.turns().boundary()
        {
            let state = Base::new(ledger.clone(), state);
            self.donations.offer_state(&state, &mut context.connection);
            if play.wants_state() {
                play.keep_state(&mut context.connection, state);
            }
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

    pub(super) fn send_hash_log(&mut self, hash_log: Vec<u8>) {
        if let Some(inquiry) = &mut self.inquiry {
            inquiry.hash_log = Some(hash_log);
        }
    }

    fn report_desync(&mut self, context: &mut Context, comparison: Option<Vec<u8>>) {
        self.download.cancel(BlobKind::Comparison);
        if self.inquiry.take().is_some() {
            context.tasks.push_back(PeerTask::ReportDesync(comparison));
        }
    }

    /// As of the last welcome.
    pub(super) fn had_resigned(&self, seat: Seat) -> bool {
        self.lobby.roster.seats_with(SeatStatus::Resigned).contains(seat)
    }

    fn is_referee(&self) -> bool {
        self.lobby.roster.is_referee(self.me.member)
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
            Stage::Playing(play) if !play.needs_state() => Phase::Running,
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

    /// Its own seats as they stand. Before the start, any will do for one that it has not `chosen`.
    /// A late joiner without a state has none to insist on: a rebuild may have given it to another.
    pub(super) fn claims(&self, chosen: SeatSet) -> Vec<Claim> {
        if matches!(self.stage, Stage::Joining) {
            return Vec::new();
        }
        let view = self.view();
        let claim = |seat: Seat| {
            let SeatInfo { name, settings, .. } = view.roster.seats[seat.index()].info.clone();
            Claim {
                seat: (self.has_started() || chosen.contains(seat)).then_some(seat),
                name,
                settings,
            }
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
