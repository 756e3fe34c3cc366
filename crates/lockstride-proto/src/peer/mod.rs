//! The peer: one machine's side of a match.
//!
//! [`Peer`] gets into a room, and hands the rest to the part that owns the data:
//!
//! | part | owns | lasts |
//! | --- | --- | --- |
//! | `connection`, with its `watchdog` | connecting and reconnecting, and the lane | as the peer does |
//! | `entrance` | the hello and the token | as the peer does |
//! | `allegiance`, with `moving` | the charter, its votes, and where the match may go | beyond the process |
//! | `asking` | a question to a relay, by one who is no peer yet | until its answer |
//! | `setup` | the setup, and readiness | as the peer does |
//! | `membership` | the way from the lobby to a state | from the first welcome |
//! | `download`, `donations` | the blobs that come and go | one connection |
//! | `play`, with its `subscription`, `outbox`, `repeats` and `forecast` | inputs, reports, repairs | from the first state |
//! | `history`, with its `base` and `turns` | the last right state, and the turns since | beyond the process, by the `journal` |

mod allegiance;
mod asking;
mod base;
mod connection;
mod context;
mod donations;
mod download;
mod entrance;
mod forecast;
mod history;
mod journal;
mod membership;
mod moving;
mod outbox;
mod play;
mod repeats;
mod setup;
mod subscription;
mod turns;
mod types;
mod watchdog;

use std::time::Duration;

use crate::bucket::Bucket;
use crate::invariant;
use crate::invariant::Violation;
use crate::lane::{Malformed, Urgency};
use crate::refusal::{Limited, Refusal};
use crate::seat::{Seat, SeatSet};
use crate::spectator::Spectator;
use crate::text::{InvalidValue, ensure};
use crate::ticket::SignedTicket;
use crate::token::SeatToken;
use crate::transport::{Channel, Transport, TransportError, TransportEvent};
use crate::wire::{
    self, Action, Blob, Control, Dispute, Hello, PeerFrame, PeerMessage, PlayerReport,
    RelayMessage, SignedResult, Support, Tempo, Welcome,
};
use allegiance::Allegiance;
pub use allegiance::{Finding, Fork, Prospect, Seniority};
pub use asking::{PageRequest, Pinger};
use base::Base;
use connection::Connection;
use context::Context;
use entrance::Entrance;
pub use journal::{JournalCursor, JournalUpdate, Recovered};
use membership::Membership;
pub use outbox::{QUEUED_COMMAND_BYTES, QUEUED_COMMANDS};
use play::Play;
use setup::Setup;
use subscription::Subscription;

pub use types::{
    CommandId, ComparisonId, Guess, Hope, LoadedState, MatchStart, Outlook, PeerConfig, PeerError,
    PeerEvent, PeerOutput, PeerTask, Phase, Progress, Provenance, RoomView, SendError, TickInput,
    Traffic,
};

/// A frame ends even if the relay sends faster than this machine reads.
const EVENTS_PER_FRAME: usize = 4096;
/// A token that no journal goes with may be a wrong one, so it is tried for no longer.
const WRONG_KEYS_TIME: Duration = Duration::from_secs(10);

/// A peer without I/O.
///
/// Each frame, give it what its transport reports with [`Peer::handle`], call [`Peer::advance`],
/// do its [tasks](Peer::next_task), run the [ticks](Peer::take_tick) that are due, call
/// [`Peer::flush`], and carry out its [outputs](Peer::poll_output).
pub struct Peer {
    entrance: Entrance,
    /// Whether its session can look for the match on another relay.
    can_move: bool,
    context: Context,
    /// None until it has been let in.
    membership: Option<Membership>,
    controls: Bucket,
    /// Those that it has asked for by number.
    chosen_seats: SeatSet,
}

/// The transport's side.
impl Peer {
    /// Starts to connect. Refuses a name or an option that the protocol can't carry.
    pub fn new(config: PeerConfig) -> Result<Self, InvalidValue> {
        let PeerConfig { identity, room, password, intent, claims, spectator_name, .. } = config;
        let connection = Connection::new(config.token.is_some(), config.reconnect_timeout);
        let datagram_bytes = connection.datagram_bytes() as u32;
        let hello = Hello {
            identity,
            room,
            password,
            intent,
            claims,
            spectator_name,
            visit: None,
            datagram_bytes,
            ticket: config.ticket,
            is_referee: config.is_referee,
        };
        hello.check()?;
        ensure(hello.ticket.is_none() || hello.claims.len() <= 1, || {
            "a ticket is for one seat".into()
        })?;
        ensure(config.fallbacks <= wire::MAX_FALLBACKS, || {
            format!(
                "{} fallback relays are named, and the limit is {}",
                config.fallbacks,
                wire::MAX_FALLBACKS
            )
        })?;
        let mut context = Context::new(connection, Setup::new(config.setup, config.ready));
        context.allegiance.means.has_fallback = config.fallbacks > 0;
        Ok(Self {
            chosen_seats: hello.claims.iter().filter_map(|claim| claim.seat).collect(),
            entrance: Entrance::new(hello, config.token, config.fallbacks),
            can_move: config.follows_successors || config.fallbacks > 0,
            context,
            membership: None,
            controls: Bucket::new(Control::PER_SECOND, Control::BURST),
        })
    }

    /// Goes on from an earlier process's journal. Call it first of all. What doesn't fit this peer's
    /// token and game is passed over.
    pub fn recover(&mut self, Recovered { setup, base, entries, has_started }: Recovered) {
        let Some(token) = self.token().filter(|_| self.membership.is_none()) else {
            return;
        };
        let fits = |Base { ledger, .. }: &Base| {
            ledger.room.id == token.room
                && ledger.room.setup == setup.info
                && ledger.room.identity.admit(&self.entrance.hello.identity).is_ok()
        };
        let base = base.and_then(Base::read).filter(fits);
        self.context.setup.recover(setup);
        self.context.connection.note_known();
        self.entrance.has_started = has_started;
        let Some(base) = base else { return };
        let (history, dispute) = journal::recover(base, &entries, &mut self.context.allegiance);
        self.entrance.has_started = true;
        self.context.dispute = dispute;
        self.membership = Some(Membership::recover(&mut self.context, token.member, history));
    }

    /// Takes in what the transport reports.
    pub fn handle(&mut self, now: Duration, event: TransportEvent) {
        self.context.connection.set_time(now);
        match event {
            TransportEvent::Connected => {
                let hello = self.greeting();
                self.context.connection.greet(&hello);
            }
            TransportEvent::Closed(error) => self.context.connection.lose(error),
            TransportEvent::Message(channel, message) => {
                if let Err(error) = self.receive(channel, &message) {
                    self.context.connection.end(PeerError::Protocol(error));
                }
            }
        }
        self.notice_lost_connection();
    }

    /// Notices time-outs, reconnects, and asks for what this peer lacks.
    pub fn advance(&mut self, now: Duration) {
        self.context.connection.advance(now);
        self.give_up_on_successors();
        self.notice_lost_connection();
        if self.context.connection.is_open()
            && let Some(membership) = &mut self.membership
        {
            membership.advance(&mut self.context);
            let Context { allegiance, connection, journaled_turns, .. } = &mut self.context;
            if let Some(signer) = self.entrance.signer() {
                allegiance.advance(signer, journaled_turns.is_some(), connection);
            }
        }
    }

    /// After a host has left, nobody will restart it, so there is little to wait for.
    fn give_up_on_successors(&mut self) {
        let (Some(to), Some(room)) = (self.farewell(), self.room()) else { return };
        let is_late =
            self.context.connection.outage() >= Allegiance::patience(room.options().drop_timeout());
        if !self.can_move || (is_late && to.is_none() && !self.has_somewhere_to_go()) {
            let refusal = if to.is_none() { Refusal::HostQuit } else { Refusal::Draining };
            self.context.connection.end(PeerError::Refused(refusal));
        }
    }

    /// Says how large a datagram the connection carries that is about to be reported.
    pub fn limit_datagrams(&mut self, bytes: usize) {
        self.context.connection.limit_datagrams(bytes);
    }

    /// Sends what is due.
    pub fn flush(&mut self) {
        if let Some(play) = self.membership.as_mut().and_then(Membership::play_mut) {
            play.flush(&mut self.context);
        }
        self.context.connection.transmit();
    }

    /// Takes the next thing for the transport to do.
    pub fn poll_output(&mut self) -> Option<PeerOutput> {
        self.context.connection.poll_output()
    }

    /// Handles what a transport reports, then advances.
    pub fn receive_from(&mut self, now: Duration, transport: &mut dyn Transport) {
        for _ in 0..EVENTS_PER_FRAME {
            let Some(event) = transport.poll() else { break };
            if event == TransportEvent::Connected {
                self.context.connection.limit_datagrams(transport.max_datagram_bytes());
            }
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

    fn receive(&mut self, channel: Channel, bytes: &[u8]) -> Result<(), InvalidValue> {
        let now = self.context.connection.now();
        let Some(lane) = self.context.connection.lane() else { return Ok(()) };
        match channel {
            Channel::Datagram => lane.receive(now, bytes)?,
            Channel::Stream => self.take_message(wire::decode(bytes).ok_or(Malformed)?)?,
        }
        self.context.connection.hear(channel, bytes);
        // Frames that have overtaken the welcome wait in the lane until it has come.
        while self.context.connection.is_open()
            && let Some(membership) = &mut self.membership
            && let Some(lane) = self.context.connection.lane()
            && let Some(frame) = lane.next_frame()?
        {
            membership.take_frame(&mut self.context, frame)?;
        }
        Ok(())
    }

    fn take_message(&mut self, message: RelayMessage) -> Result<(), InvalidValue> {
        let connection = &mut self.context.connection;
        match (message, &mut self.membership) {
            (RelayMessage::Refused(refusal), _) => self.take_refusal(refusal),
            (message, Some(membership)) if connection.is_open() => {
                membership.take_message(&mut self.context, message)?;
            }
            // It is late: the session has asked on this connection before.
            (RelayMessage::Answer(_), _) => {}
            (RelayMessage::Challenge(relay), _) if self.entrance.take_challenge(relay) => {
                let hello = self.greeting();
                self.context.connection.greet_again(&hello);
            }
            (RelayMessage::Welcome(welcome), _) => self.take_welcome(*welcome)?,
            (RelayMessage::Rebuilding, membership) => {
                // The relay repeats this while it waits, and the last word then only shows life.
                if connection.note_rebuilding()
                    && let Some(membership) = membership
                {
                    membership.hand_back(&mut self.context);
                }
                let Context { allegiance, connection, .. } = &mut self.context;
                if allegiance.is_relay_gone || allegiance.farewell.is_some() {
                    connection.send(&PeerMessage::Support(Support::RelayIsGone));
                }
                connection.send(&PeerMessage::HandedBack);
            }
            _ => return Err(InvalidValue::new("no welcome came")),
        }
        Ok(())
    }

    fn take_welcome(&mut self, welcome: Welcome) -> Result<(), InvalidValue> {
        self.entrance.check_welcome(&welcome)?;
        let Welcome { token, relay, is_hosted, incarnation, lobby, started } = welcome;
        lobby.check(&self.entrance.hello.identity)?;
        let told = self.entrance.hello.visit.map(|visit| visit.pledge).unwrap_or_default();
        let me = self.entrance.welcome(token, incarnation, (relay, is_hosted));
        let me = me.ok_or_else(|| InvalidValue::new("the welcome has no token"))?;
        self.entrance.has_started = started;
        self.entrance.learn_room(&lobby.room.name);
        self.context.connection.open();
        self.context.allegiance.welcome(relay, told);
        let membership = self.membership.get_or_insert_with(|| Membership::new(me, lobby.clone()));
        membership.welcome(&mut self.context, me, lobby, started, relay)
    }

    fn take_refusal(&mut self, refusal: Refusal) {
        if refusal == Refusal::Draining && !self.has_started() && self.entrance.pass_relay() {
            self.membership = None;
            self.entrance.start_over();
            return self.context.connection.try_another(TransportError::new(refusal.to_string()));
        }
        // A host that goes while it waits for the match to be handed back can't hand it on.
        if refusal == Refusal::HostQuit && self.has_somewhere_to_go() {
            self.context.allegiance.farewell = Some(None);
            return self.context.connection.lose(TransportError::new(refusal.to_string()));
        }
        let has_seat = self.room().is_some_and(|room| !room.mine().is_empty());
        let is_in_lobby = self.membership.as_ref().is_some_and(|it| !it.has_started());
        let play = self.membership.as_mut().and_then(Membership::play_mut);
        let is_known = self.context.connection.is_known();
        let may_try_again = match (&refusal, play) {
            // No player has handed the lobby back, so this peer starts over.
            (Refusal::MatchGone, _) if is_in_lobby => {
                self.membership = None;
                self.entrance.start_over();
                true
            }
            // A player with a state may yet come, if this is none.
            (Refusal::MatchGone, Some(play)) => play.note_no_donor() || !play.is_finished(),
            // But a lobby is gone, if that is all that its journal knows of.
            (Refusal::MatchGone, None) => {
                !self.context.setup.has_recovered() || self.entrance.has_started
            }
            // The relay has waited long for any other, and briefly for one that was outvoted.
            (Refusal::NoDonor, Some(play)) => play.note_no_donor(),
            // A relay may come back with the wrong keys, and then again with the right ones.
            (Refusal::WrongToken, _) => {
                let outage = self.context.connection.outage();
                is_known
                    || outage.saturating_sub(*self.entrance.doubted_since.get_or_insert(outage))
                        < WRONG_KEYS_TIME
            }
            // A player who has a good ticket may yet bring the match to this relay.
            (Refusal::Ticket(_), Some(_)) => has_seat,
            (Refusal::Limit { what, .. }, _) => {
                use Limited::{Connections, ConnectionsPerAddress, Rooms, RoomsPerAddress};
                is_known
                    && matches!(what, Connections | ConnectionsPerAddress | Rooms | RoomsPerAddress)
            }
            _ => false,
        };
        let connection = &mut self.context.connection;
        if may_try_again && connection.has_patience() {
            connection.lose(TransportError::new(refusal.to_string()));
        } else {
            connection.end(PeerError::Refused(refusal));
        }
    }

    fn greeting(&mut self) -> Hello {
        let mut claims = Vec::new();
        if let Some(membership) = &self.membership {
            claims = membership.claims(self.chosen_seats);
            self.entrance.has_started = membership.has_started();
        }
        let (Context { allegiance, connection, .. }, mark) = (&self.context, self.mark());
        self.entrance
            .greeting(claims, (allegiance.pledge(), mark), connection.datagram_bytes())
            .clone()
    }

    /// Follows whatever may have closed the connection.
    fn notice_lost_connection(&mut self) {
        if !self.context.connection.is_open()
            && let Some(membership) = &mut self.membership
        {
            membership.connection_lost(&mut self.context);
        }
    }
}

/// The simulation's side.
impl Peer {
    /// Takes the next thing that has happened.
    pub fn poll_event(&mut self) -> Option<PeerEvent> {
        self.context.events.pop_front()
    }

    /// What the simulation has to do before its next tick.
    pub fn next_task(&mut self) -> Option<PeerTask> {
        if self.awaits_first_welcome() {
            return None;
        }
        if let Some(task) = self.context.tasks.pop_front() {
            return Some(task);
        }
        let membership = self.membership.as_mut()?;
        while !membership.is_state_due() {
            if !membership.play_mut()?.skip_tick_after_end() {
                return None;
            }
        }
        Some(PeerTask::SaveState)
    }

    /// Whether the next task is [`PeerTask::SaveState`].
    pub fn is_state_due(&self) -> bool {
        self.context.tasks.is_empty()
            && self.membership.as_ref().is_some_and(Membership::is_state_due)
    }

    /// Answers [`PeerTask::SaveState`], with the state in parts.
    pub fn provide_state(&mut self, state: &[&[u8]]) {
        if let Some(membership) = &mut self.membership {
            membership.take_own_state(&mut self.context, state);
        }
    }

    /// Answers [`PeerTask::Rerun`] with the hash that the ticks gave; none if they couldn't be run.
    pub fn answer_rerun(&mut self, checkpoint: u64, hash: Option<u64>) {
        let hash = hash.map(u64::to_le_bytes);
        self.context.connection.push(&PeerFrame::Rerun { checkpoint, hash }, Urgency::Pressing);
    }

    /// Answers [`PeerTask::Repair`], with the tick of the newest right state that the simulation holds.
    /// True if it is to load that one. Otherwise the next task says what to do.
    pub fn repair_from(&mut self, tick: Option<u64>) -> bool {
        let play = self.membership.as_mut().and_then(Membership::play_mut);
        play.is_some_and(|play| play.repair_from(&mut self.context, tick))
    }

    /// Whether it is running ticks again after a lost vote. It needs no connection for that.
    pub fn is_repairing(&self) -> bool {
        self.play().is_some_and(|play| matches!(play.subscription(), Subscription::Repairing(_)))
    }

    /// Answers [`PeerTask::SendHashLog`], with up to [`crate::MAX_HASH_LOG_BYTES`].
    /// [`PeerTask::ReportDesync`] follows, unless this peer's part in the match ends first.
    pub fn send_hash_log(&mut self, hash_log: Vec<u8>) {
        if let Some(membership) = &mut self.membership {
            membership.send_hash_log(hash_log);
        }
    }

    /// Answers [`PeerTask::Compare`].
    pub fn provide_comparison(&mut self, id: ComparisonId, comparison: Vec<u8>) {
        if let Some(membership) = &mut self.membership {
            membership.offer_comparison(&mut self.context, id, comparison);
        }
    }

    /// How many ticks have come and have not been taken.
    pub fn ticks_ready(&self) -> u64 {
        self.play().filter(|_| !self.awaits_first_welcome()).map_or(0, Play::ticks_ready)
    }

    /// How many of those have had their time, as after going back, and are due at once.
    pub fn ticks_overdue(&self) -> u64 {
        self.play().map_or(0, Play::ticks_overdue).min(self.ticks_ready())
    }

    /// The tempo of the next tick if it has come, else of the last one.
    pub fn tempo(&self) -> Option<Tempo> {
        Some(self.play()?.turns().next_tempo())
    }

    /// Takes the next tick to run. [`Peer::note_progress`] must follow.
    pub fn take_tick(&mut self) -> Option<TickInput> {
        self.membership.as_mut()?.play_mut()?.take_tick(&mut self.context)
    }

    /// What it expects of a tick that has not been taken; none while it has no state to go on from.
    pub fn guess(&self, tick: u64) -> Option<Guess> {
        Some(self.play().filter(|play| !play.needs_state())?.guess(tick))
    }

    /// How far the relay has come; none while it has no state to go on from.
    pub fn outlook(&self) -> Option<Outlook> {
        let play = self.play().filter(|play| !play.needs_state())?;
        let round_trip = self.traffic().round_trip;
        let reach = self.context.connection.reach().unwrap_or(round_trip);
        Some(forecast::outlook(play.turns(), reach, round_trip, self.players()))
    }

    /// Says where the simulation stands, after each start, load and tick.
    pub fn note_progress(&mut self, progress: Progress) {
        if let Some(play) = self.membership.as_mut().and_then(Membership::play_mut) {
            play.note_progress(&mut self.context, progress);
        }
    }

    /// Says how the match has ended, before the [`Peer::note_progress`] of that state. `neutral` is the
    /// command that the game runs for a seat whose player goes.
    pub fn note_outcome(&mut self, outcome: &[u8], neutral: Option<&[u8]>) {
        if let Some(play) = self.membership.as_mut().and_then(Membership::play_mut) {
            play.note_outcome(outcome, neutral);
        }
    }

    /// The relay's signature on the end that this peer has come to.
    pub fn signed_result(&self) -> Option<&SignedResult> {
        self.play()?.signed_result()
    }

    /// No desync can come to light that states before this checkpoint would help to explain.
    pub fn settled_tick(&self) -> Option<u64> {
        self.play()?.news.status.settled_tick
    }
}

/// The journal's side.
impl Peer {
    /// Whether this process has had a welcome.
    pub fn was_let_in(&self) -> bool {
        self.entrance.was_let_in()
    }

    /// Whether it knows that the match has started.
    pub fn has_started(&self) -> bool {
        self.membership.as_ref().is_some_and(Membership::has_started)
    }

    /// The room's setup, once this peer holds it.
    pub fn setup(&self) -> Option<&Blob> {
        self.context.setup.held()
    }

    /// How many ticks the turns have that have come.
    pub fn newest_tick(&self) -> u64 {
        self.play().map_or(0, |play| play.turns().received().tick)
    }

    /// Whether a journal that has got so far holds a state that this peer has given up.
    pub fn is_journal_outdated(&self, cursor: JournalCursor) -> bool {
        self.play().is_some_and(|play| cursor.is_outdated(play.history()))
    }

    /// What a journal that has got so far lacks, if anything.
    pub fn journal_update(&mut self, cursor: &mut JournalCursor) -> Option<JournalUpdate> {
        let update = cursor.advance(
            self.play()?.history(),
            self.context.dispute.as_ref(),
            &self.context.allegiance,
        );
        self.context.allegiance.note_writing();
        update
    }

    /// Whether such a journal lacks something that the other players wait for.
    pub fn is_journal_urgent(&self, cursor: JournalCursor) -> bool {
        self.has_state() && cursor.lacks(&self.context.allegiance)
    }

    /// Says how many turns would outlast a crash; none if there is no journal. The other players
    /// keep their commands until then.
    pub fn note_journaled(&mut self, turns: Option<u64>) {
        self.context.journaled_turns = turns;
        self.context.allegiance.note_written();
    }

    /// Says whether a journal is yet to hold the match. The first turn waits a moment for that, so
    /// that no tick runs of a match that a power cut would lose whole.
    pub fn set_journal_due(&mut self, is_due: bool) {
        self.context.is_journal_due = is_due;
    }
}

/// The player's side.
impl Peer {
    /// Queues a command. It runs exactly once on every peer, unless the match or this peer's part
    /// in it ends first.
    pub fn send(&mut self, seat: Seat, command: Vec<u8>) -> Result<CommandId, SendError> {
        self.send_hoping(seat, command, Hope::default())
    }

    /// The same, for a command that hopes for a tick.
    pub fn send_hoping(
        &mut self,
        seat: Seat,
        command: Vec<u8>,
        hope: Hope,
    ) -> Result<CommandId, SendError> {
        let (Hope { tick, is_spaced }, command) = (hope, command.into());
        let action = if hope == Hope::default() {
            Action::Command(command)
        } else {
            Action::Timed { tick, is_spaced, command }
        };
        self.queue_input(seat, action)
    }

    /// Gives up a seat, after the commands already sent for it.
    pub fn resign(&mut self, seat: Seat) -> Result<(), SendError> {
        self.queue_input(seat, Action::Resign).map(drop)
    }

    fn queue_input(&mut self, seat: Seat, action: Action) -> Result<CommandId, SendError> {
        if self.error().is_some() {
            return Err(SendError::Ended);
        }
        let is_let_in = !self.awaits_first_welcome();
        let membership =
            self.membership.as_mut().filter(|_| is_let_in).ok_or(SendError::NotStarted)?;
        if membership.had_resigned(seat) {
            return Err(SendError::NotPlaying(seat));
        }
        membership.play_mut().ok_or(SendError::NotStarted)?.queue_input(
            self.context.connection.now(),
            seat,
            action,
        )
    }

    /// Asks the relay for something outside the simulation. It may answer [`PeerEvent::Denied`].
    pub fn control(&mut self, control: Control) -> Result<(), SendError> {
        let connection = &mut self.context.connection;
        if !connection.is_open() {
            return Err(SendError::NotConnected);
        }
        if !self.controls.spend(connection.now(), 1) {
            return Err(SendError::TooOften { per_second: Control::PER_SECOND });
        }
        connection.send(&PeerMessage::Control(control));
        Ok(())
    }

    /// The owner, in the lobby: replaces the setup.
    pub fn set_setup(&mut self, setup: Blob) -> Result<(), SendError> {
        self.control(Control::SetSetup(setup.info))?;
        self.context.setup.propose(setup);
        Ok(())
    }

    /// Says whether this peer's players agree to start.
    pub fn set_ready(&mut self, ready: bool) {
        self.context.setup.set_ready(ready);
    }

    /// Goes without leaving: the seat token stays good, and nobody waits for this peer meanwhile.
    /// The commands that are on their way still run.
    pub fn disconnect(&mut self) {
        self.say_last(&PeerMessage::Away);
    }

    /// Leaves for good. The commands that are on their way still run.
    pub fn leave(&mut self) {
        self.say_last(&PeerMessage::Leave);
    }

    fn say_last(&mut self, message: &PeerMessage) {
        let connection = &mut self.context.connection;
        if connection.is_open()
            && let Some(play) = self.membership.as_mut().and_then(Membership::play_mut)
        {
            play.send_last_inputs(connection);
        }
        if connection.is_open() || *message == PeerMessage::Leave {
            connection.send(message);
        }
        connection.end(PeerError::Left);
        self.notice_lost_connection();
    }

    /// Where this peer stands.
    pub fn phase(&self) -> Phase {
        match &self.membership {
            None => Phase::Connecting,
            Some(membership) if self.context.connection.is_open() => membership.phase(),
            Some(_) if self.awaits_first_welcome() => Phase::Connecting,
            Some(_) => Phase::Reconnecting,
        }
    }

    /// Why this peer's part in the match has ended, if it has.
    pub fn error(&self) -> Option<&PeerError> {
        self.context.connection.error()
    }

    /// The room: as of the tick last taken once the match runs, else as the lobby stands.
    pub fn room(&self) -> Option<RoomView<'_>> {
        self.membership.as_ref().map(Membership::view)
    }

    /// Who watches, in the order in which this peer has heard of them.
    pub fn spectators(&self) -> &[Spectator] {
        self.membership.as_ref().map_or(&[], Membership::spectators)
    }

    /// The name of the room that it asks for.
    pub fn room_name(&self) -> &str {
        &self.entrance.hello.room
    }

    /// The ticket that it shows.
    pub fn ticket(&self) -> Option<&SignedTicket> {
        self.entrance.hello.ticket.as_ref()
    }

    /// What a new process needs to take this peer's place.
    pub fn token(&self) -> Option<SeatToken> {
        self.entrance.token()
    }

    /// Strict pacing: whether turns wait for this peer, whose own clock then sets the pace.
    pub fn is_awaited(&self) -> bool {
        self.play().is_some_and(|play| play.news.awaited)
    }

    /// The seats that the next turn is overdue for.
    pub fn waiting_for(&self) -> SeatSet {
        self.play().map_or(SeatSet::EMPTY, |play| play.news.waiting_for)
    }

    /// Whether the match is over and every player that is present has the same final hash.
    pub fn is_end_agreed(&self) -> bool {
        self.play().is_some_and(Play::is_end_agreed)
    }

    /// Why nobody can tell whether the match's state is right, if that is so.
    pub fn dispute(&self) -> Option<&Dispute> {
        self.context.dispute.as_ref().map(|sealed| &sealed.dispute)
    }

    /// How each player's peer is doing.
    pub fn players(&self) -> &[PlayerReport] {
        self.play().map_or(&[], |play| &play.news.status.players)
    }

    /// What this peer has sent and received.
    pub fn traffic(&self) -> Traffic {
        self.context.connection.traffic()
    }

    /// Checks all that must hold between any two calls. For tests, after every step.
    pub fn check_invariants(&mut self) -> Result<(), Violation> {
        self.context.check_invariants()?;
        let is_connected = self.context.connection.is_open();
        let Some(membership) = &mut self.membership else {
            invariant!(!is_connected, "a peer has been let in, and has no place in a room");
            return Ok(());
        };
        membership.check_invariants(is_connected)
    }

    fn play(&self) -> Option<&Play> {
        self.membership.as_ref()?.play()
    }

    /// A journal's state is held back until then, as a game that has a state may send, and the
    /// journal may be older than the seat's resignation. If no welcome comes, it can still be saved.
    fn awaits_first_welcome(&self) -> bool {
        self.error().is_none() && !self.was_let_in()
    }
}
