//! A peer that has a state: it takes turns, and sends inputs and reports.

mod repair;

use std::time::Duration;

use super::base::Base;
use super::connection::Connection;
use super::context::Context;
use super::forecast;
use super::history::{History, Standing};
use super::outbox::Outbox;
use super::repeats::Repeats;
use super::subscription::{Event, Subscription};
use super::turns::TurnBuffer;
use super::types::{CommandId, Guess, PeerEvent, Progress, Provenance, SendError, TickInput};
use crate::invariant;
use crate::invariant::Violation;
use crate::keys::PublicKey;
use crate::lane::Urgency;
use crate::options::Pacing;
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::text::{InvalidValue, ensure};
use crate::wire::{
    Action, CHECKPOINT_TICKS, Change, Control, Ending, Holder, Ledger, MatchResult, OwnState,
    PeerFrame, PeerMessage, Report, SealedDispute, SignedResult, Status, checkpoint_of,
};

/// A report goes out at least this often, also while no checkpoint passes.
const REPORT_INTERVAL: Duration = Duration::from_millis(600);

pub(super) struct Play {
    me: Holder,
    history: History,
    subscription: Subscription,
    /// A state that is to replace an outvoted one, once the turns up to it have come. With those,
    /// the recording has no gap.
    replacement: Option<Box<(Base, Standing)>>,
    outbox: Outbox,
    repeats: Repeats,
    /// The ticks before this one have had their time, and run as fast as they can.
    first_live_tick: u64,
    /// The most turns that it has had, before any going back.
    most_turns: u64,
    progress: Progress,
    /// What it says of its end, and the turn that has its last tick.
    ending: Option<(Ending, u64)>,
    result: Option<Box<SignedResult>>,
    /// It stays so when the relay or the other players go.
    is_end_agreed: bool,
    /// Its state has lost a vote, and it has had no other since. Such an end is never agreed.
    is_known_wrong: bool,
    may_repair_again: bool,
    /// Its latest turns may be those of a fork, or of a relay that had lost the match.
    may_have_strayed: bool,
    pub(super) news: News,
}

/// What the relay last said of the match.
#[derive(Default)]
pub(super) struct News {
    pub(super) awaited: bool,
    pub(super) waiting_for: SeatSet,
    pub(super) status: Status,
}

/// How it stands.
impl Play {
    /// Has the simulation begin at the history's base.
    pub(super) fn new(
        context: &mut Context,
        me: Holder,
        history: History,
        provenance: Provenance,
    ) -> Self {
        context.tasks.push_back(history.base().task(provenance, Vec::new()));
        Self {
            me,
            subscription: Subscription::Unsubscribed,
            replacement: None,
            outbox: Outbox::default(),
            repeats: Repeats::default(),
            first_live_tick: history.turns().received().tick,
            most_turns: 0,
            history,
            progress: Progress::default(),
            ending: None,
            result: None,
            is_end_agreed: false,
            is_known_wrong: false,
            may_repair_again: false,
            may_have_strayed: false,
            news: News::default(),
        }
    }

    pub(super) fn history(&self) -> &History {
        &self.history
    }

    pub(super) fn turns(&self) -> &TurnBuffer {
        self.history.turns()
    }

    pub(super) fn subscription(&self) -> Subscription {
        self.subscription
    }

    /// This peer's seats, as of the newest turn that has come.
    pub(super) fn seats(&self) -> SeatSet {
        self.turns().received().roster.seats_of(self.me.member)
    }

    pub(super) fn is_finished(&self) -> bool {
        self.progress.finished
    }

    pub(super) fn is_end_agreed(&self) -> bool {
        self.is_end_agreed && !self.is_known_wrong
    }

    pub(super) fn signed_result(&self) -> Option<&SignedResult> {
        let Progress { hash, finished, .. } = self.progress;
        self.result.as_deref().filter(|it| finished && it.result.hash == hash.to_le_bytes())
    }

    fn is_referee(&self) -> bool {
        self.turns().received().roster.is_referee(self.me.member)
    }

    /// What a rebuilding relay is handed. To sign the end, it needs the turns from there on.
    pub(super) fn hand_back(&self) -> Vec<PeerMessage> {
        let running = self.is_referee().then(|| self.turns().executed().turn.saturating_sub(1));
        self.history.hand_back(self.ending.map(|(_, turn)| turn).or(running).unwrap_or(u64::MAX))
    }

    /// Whether no tick may run until another state has come.
    pub(super) fn needs_state(&self) -> bool {
        self.subscription.needs_state() || self.replacement.is_some()
    }

    /// What it tells the relay of its state when it asks for another.
    pub(super) fn own_state(&self) -> OwnState {
        let Ledger { turn, link, .. } = *self.turns().received();
        match self.subscription {
            Subscription::Outvoted { checkpoint, .. } => OwnState::Outvoted { checkpoint },
            _ => OwnState::Sound { tick: self.turns().next_tick(), turn, chain: link.chain },
        }
    }

    pub(super) fn ticks_ready(&self) -> u64 {
        if self.needs_state() || self.progress.finished { 0 } else { self.turns().ticks_ready() }
    }

    pub(super) fn ticks_overdue(&self) -> u64 {
        self.first_live_tick.saturating_sub(self.turns().next_tick()).min(self.ticks_ready())
    }

    pub(super) fn check_invariants(&mut self, is_connected: bool) -> Result<(), Violation> {
        let has_asked = matches!(
            self.subscription,
            Subscription::Subscribing | Subscription::Subscribed { .. }
        );
        invariant!(is_connected || !has_asked, "a peer is subscribed without a connection");
        self.history.check_invariants()?;
        self.outbox.check_invariants()
    }
}

/// Getting turns.
impl Play {
    /// A new connection is open. Whether it is awaited stays until it has subscribed again.
    pub(super) fn welcome(&mut self, me: Holder, relay: PublicKey) {
        self.may_have_strayed |= self.turns().received().tenure.is_some_and(|it| it.relay != relay);
        self.me = me;
        self.subscription.on(Event::Welcomed);
        self.news = News { awaited: self.news.awaited, ..News::default() };
    }

    pub(super) fn connection_lost(&mut self, context: &mut Context) {
        self.subscription.on(Event::ConnectionLost);
        self.load_replacement(context);
    }

    /// The relay has no state for it. Says whether it has another try.
    pub(super) fn note_no_donor(&mut self) -> bool {
        self.subscription.on(Event::NoDonor)
    }

    /// Asks for the turns after those that it has, unless it has asked.
    pub(super) fn subscribe(
        &mut self,
        connection: &mut Connection,
        dispute: Option<&SealedDispute>,
    ) {
        if !self.subscription.on(Event::Asked) {
            return;
        }
        if let Some(dispute) = dispute.cloned() {
            let replaced = self.replacement.as_ref().map(|it| it.1 == Standing::Copied);
            let is_copy = replaced.unwrap_or(self.history.is_copy());
            connection.push(&PeerFrame::Disputed { dispute, is_copy }, Urgency::Pressing);
        }
        let Ledger { turn, link, .. } = *self.turns().received();
        connection.push(&PeerFrame::Subscribe { turn, chain: link.chain }, Urgency::Pressing);
        if let Some(seal) = self.history.unannounced_seal() {
            let anchor = self.history.base().anchor();
            connection.push(&PeerFrame::Witnessed { anchor, seal }, Urgency::Pressing);
        }
    }

    /// Inputs wait for this, as only now is it sure which of them the relay's history holds.
    pub(super) fn take_subscribed(
        &mut self,
        connection: &mut Connection,
    ) -> Result<(), InvalidValue> {
        ensure(self.subscription.on(Event::Accepted), || "turns came unasked".into())?;
        self.news.awaited = false;
        self.may_have_strayed = false;
        self.outbox.start_over();
        self.note_sealed();

        // A rebuild may have undone the taking over of a seat.
        let roster = &self.turns().received().roster;
        if roster.holder(roster.owner) == Some(self.me) {
            let held = self.seats();
            for seat in self.outbox.unsealed_seats().filter(|&seat| !held.contains(seat)) {
                connection.send(&PeerMessage::Control(Control::Adopt(seat)));
            }
        }
        Ok(())
    }

    pub(super) fn take_turn(
        &mut self,
        context: &mut Context,
        bytes: Vec<u8>,
        tag: [u8; 8],
    ) -> Result<(), InvalidValue> {
        ensure(self.subscription.is_subscribed(), || "turns came unasked".into())?;
        self.turns().received().check_signature(&bytes)?;
        let turn = self.history.receive(bytes, tag)?;
        let ticks = turn.ticks;
        let after_break = turn.changes.contains(&Change::Break);
        let length = self.turns().received().tempo.duration_of(ticks.into());
        self.note_sealed();
        self.news.waiting_for = SeatSet::EMPTY;
        context.events.push_back(PeerEvent::Turn { ticks, length, after_break });
        let received = self.turns().received().turn;
        if self.replacement.as_ref().is_some_and(|it| it.0.ledger.turn == received) {
            self.load_replacement(context);
        }
        Ok(())
    }

    pub(super) fn take_status(&mut self, context: &mut Context, mut status: Status) {
        if !self.is_end_agreed {
            context.allegiance.note_fork(status.is_fork);
        }
        // Only the match's own relay can make turns final.
        if context.allegiance.is_relay_unproven() {
            status.stable_turns = 0;
        }
        if self.turns().received().tenure.is_some() {
            let stable = status.stable_turns.min(self.history.mark().turn);
            context.allegiance.floor = context.allegiance.floor.max(stable);
        }
        if status.players.is_empty() {
            status.players = std::mem::take(&mut self.news.status.players);
        }
        self.history.note_status(status.stable_turns, status.settled_tick);
        self.outbox.note_stable(status.stable_turns);
        let last = checkpoint_of(self.progress.tick);
        self.is_end_agreed |= self.progress.finished && status.agreed_tick >= Some(last);
        if let Some(result) =
            status.result.take().filter(|it| self.result.as_ref() != Some(it) && it.is_genuine())
        {
            self.result = Some(result);
        }
        self.news.status = status;
    }

    fn note_sealed(&mut self) {
        let ledger = self.history.turns().received();
        self.outbox.note_sealed(ledger, self.me);
        // A seat that was taken back long ago may have been adopted again since.
        if ledger.turn >= self.most_turns {
            self.most_turns = ledger.turn;
            self.outbox.note_taken_back(ledger, self.me);
        }
    }
}

/// Running ticks, and what it sends.
impl Play {
    pub(super) fn take_tick(&mut self, context: &mut Context) -> Option<TickInput> {
        if self.ticks_ready() == 0 {
            return None;
        }
        let mut input = self.history.take_tick()?;
        input.is_repeat = self.repeats.note(input.tick, self.history.turns().executed());
        self.note_commands_run(context);
        Some(input)
    }

    pub(super) fn guess(&self, tick: u64) -> Guess {
        forecast::guess(self.turns(), &self.outbox, self.me, tick)
    }

    /// A finished match has no more ticks to run, but its turns still pass. False if none did.
    pub(super) fn skip_tick_after_end(&mut self) -> bool {
        self.progress.finished && !self.needs_state() && self.history.take_tick().is_some()
    }

    pub(super) fn note_outcome(&mut self, outcome: &[u8], neutral: Option<&[u8]>) {
        let ending = Ending {
            transcript: self.turns().transcript(),
            outcome: MatchResult::digest(outcome),
            neutral: neutral.map(MatchResult::digest),
        };
        self.ending = Some((ending, self.turns().executed().turn.saturating_sub(1)));
    }

    pub(super) fn note_progress(&mut self, context: &mut Context, progress: Progress) {
        self.progress = progress;
        self.review_repair(context);
        if self.is_at_checkpoint() {
            self.report(context);
        }
    }

    /// Whether its history wants the state as it is now.
    pub(super) fn wants_state(&self) -> bool {
        !self.needs_state() && self.history.wants_state(self.progress.finished)
    }

    pub(super) fn keep_state(&mut self, connection: &mut Connection, state: Base) {
        let tick = state.ledger.tick;
        if let Some(anchor) = self.history.take_state(state)
            && self.subscription.is_subscribed()
            && (!self.seats().is_empty() || self.is_referee())
        {
            connection.push(&PeerFrame::Propose { tick, anchor }, Urgency::Idle);
        }
    }

    pub(super) fn queue_input(
        &mut self,
        now: Duration,
        seat: Seat,
        action: Action,
    ) -> Result<CommandId, SendError> {
        if self.progress.finished {
            return Err(SendError::Ended);
        }
        let Ledger { roster, room, turn: next_turn, .. } = self.turns().executed();
        let plays_it = roster.seats_of(self.me.member).contains(seat)
            && matches!(roster.status(seat), SeatStatus::Playing | SeatStatus::Dropped);
        if !plays_it {
            return Err(SendError::NotPlaying(seat));
        }
        if let Some(bytes) = action.command() {
            SendError::check_size(bytes.len(), room.command_bytes)?;
        }
        let turn = match room.options.pacing {
            Pacing::Realtime => 0,
            // The inputs for the next turn went when this one began.
            Pacing::Strict => next_turn + 1,
        };
        self.outbox.push(now, seat, turn, action)
    }

    /// Sends the inputs that the relay has room for, and a report if one is due.
    pub(super) fn flush(&mut self, context: &mut Context) {
        let held = self.seats();
        let Subscription::Subscribed { inputs_done, report_at } = &mut self.subscription else {
            return;
        };
        let connection = &mut context.connection;
        while let Some(input) = self.outbox.next_to_send(held) {
            connection.push(&PeerFrame::Input(input), Urgency::Pressing);
        }
        let Ledger { turn, room, .. } = self.history.turns().executed();
        let holds_up_turns =
            room.options.pacing == Pacing::Strict && !held.is_empty() && !self.progress.finished;
        if holds_up_turns && *inputs_done != Some(*turn) {
            *inputs_done = Some(*turn);
            connection.push(&PeerFrame::InputsDone { turn: *turn }, Urgency::Pressing);
        }
        if connection.now() >= *report_at {
            self.report(context);
        }
    }

    /// Sends all unsealed inputs on the stream, as the lane gets no time to repeat them.
    pub(super) fn send_last_inputs(&mut self, connection: &mut Connection) {
        self.outbox.start_over();
        // Until then, the relay may lack turns that this peer has.
        if self.subscription.is_subscribed() {
            self.note_sealed();
        }
        let held = self.seats();
        while let Some(input) = self.outbox.next_to_send(held) {
            connection.send(&PeerMessage::Input(input));
        }
    }

    fn is_at_checkpoint(&self) -> bool {
        let Progress { tick, finished, .. } = self.progress;
        finished || (tick > 0 && tick.is_multiple_of(CHECKPOINT_TICKS))
    }

    fn report(&mut self, context: &mut Context) {
        let Subscription::Subscribed { report_at, .. } = &mut self.subscription else { return };
        if self.replacement.is_some() {
            return;
        }
        *report_at = context.connection.now() + REPORT_INTERVAL;
        let Progress { tick, hash, finished, tick_cost } = self.progress;
        let report = Report {
            turns: self.turns().received().turn.min(context.journaled_turns.unwrap_or(u64::MAX)),
            tick,
            tick_cost_us: u32::try_from(tick_cost.as_micros()).unwrap_or(u32::MAX),
            finished,
            hash: self.is_at_checkpoint().then_some(hash.to_le_bytes()),
        };
        if let Some((ending, _)) = self.ending.filter(|_| finished) {
            context.connection.push(&PeerFrame::Ending(ending), Urgency::Idle);
        }
        context.connection.push(&PeerFrame::Report(report), Urgency::Idle);
    }

    fn note_commands_run(&mut self, context: &mut Context) {
        let now = context.connection.now();
        let (turns, me) = (self.history.turns(), self.me);
        let tick = turns.next_tick().saturating_sub(1);
        self.outbox.note_run(
            |seat| turns.next_to_run(seat, me),
            |id, sent_at| {
                context.events.push_back(PeerEvent::CommandRan {
                    id,
                    latency: now - sent_at,
                    tick,
                });
            },
        );
    }
}
