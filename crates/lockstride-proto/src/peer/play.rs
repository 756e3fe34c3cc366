//! A peer that has a state: it takes turns, and sends inputs and reports.

use std::time::Duration;

use super::connection::Connection;
use super::context::Context;
use super::outbox::Outbox;
use super::subscription::{Event, Subscription};
use super::turns::TurnBuffer;
use super::types::{CommandId, PeerEvent, Progress, SendError, TickInput};
use crate::invariant;
use crate::invariant::Violation;
use crate::lane::Urgency;
use crate::options::Pacing;
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::text::{InvalidValue, ensure};
use crate::wire::{
    Action, CHECKPOINT_TICKS, Change, Control, Holder, Ledger, PeerFrame, PeerMessage, Report,
    Status, checkpoint_of,
};

/// A report goes out at least this often, also while no checkpoint passes.
const REPORT_INTERVAL: Duration = Duration::from_millis(600);

pub(super) struct Play {
    me: Holder,
    turns: TurnBuffer,
    subscription: Subscription,
    outbox: Outbox,
    progress: Progress,
    pub(super) news: News,
}

/// What the relay last said of the match.
#[derive(Default)]
pub(super) struct News {
    pub(super) awaited: bool,
    pub(super) waiting_for: SeatSet,
    pub(super) status: Status,
}

impl Play {
    pub(super) fn new(me: Holder, ledger: Ledger) -> Self {
        Self {
            me,
            turns: TurnBuffer::new(ledger),
            subscription: Subscription::Unsubscribed,
            outbox: Outbox::default(),
            progress: Progress::default(),
            news: News::default(),
        }
    }

    pub(super) fn turns(&self) -> &TurnBuffer {
        &self.turns
    }

    pub(super) fn subscription(&self) -> Subscription {
        self.subscription
    }

    /// Says whether the event changed the subscription.
    pub(super) fn on(&mut self, event: Event) -> bool {
        self.subscription.on(event)
    }

    /// This peer's seats, as of the newest turn that has come.
    pub(super) fn seats(&self) -> SeatSet {
        self.turns.received().roster.seats_of(self.me.member)
    }

    pub(super) fn is_finished(&self) -> bool {
        self.progress.finished
    }

    pub(super) fn is_end_agreed(&self) -> bool {
        let last = checkpoint_of(self.progress.tick);
        self.progress.finished && self.news.status.agreed_tick >= Some(last)
    }

    /// A new connection is open. Whether it is awaited stays until it has subscribed again.
    pub(super) fn welcome(&mut self, me: Holder) {
        self.me = me;
        self.subscription.on(Event::Welcomed);
        self.news = News { awaited: self.news.awaited, ..News::default() };
    }

    /// Whether every input that this history lacks is still here to be sent again.
    pub(super) fn can_resume_from(&self, ledger: &Ledger) -> bool {
        self.outbox.can_resume_from(ledger, self.me)
    }

    /// Goes on from another peer's state, which has this ledger.
    pub(super) fn resync(&mut self, context: &mut Context, ledger: Ledger) {
        self.turns = TurnBuffer::new(ledger);
        self.subscription.on(Event::StateLoaded);
        self.note_commands_run(context);
    }

    /// Asks for the turns after those that it has, unless it has asked.
    pub(super) fn subscribe(&mut self, connection: &mut Connection) {
        if self.subscription.on(Event::Asked) {
            let Ledger { turn, link, .. } = *self.turns.received();
            connection.push(&PeerFrame::Subscribe { turn, chain: link.chain }, Urgency::Pressing);
        }
    }

    /// Inputs wait for this, as only now is it sure which of them the relay's history holds.
    pub(super) fn take_subscribed(
        &mut self,
        connection: &mut Connection,
    ) -> Result<(), InvalidValue> {
        ensure(self.subscription.on(Event::Accepted), || "turns came unasked".into())?;
        self.news.awaited = false;
        let ledger = self.turns.received();
        self.outbox.start_over(ledger, self.me);
        // A rebuild may have undone the taking over of a seat.
        if ledger.roster.holder(ledger.roster.owner) == Some(self.me) {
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
        let turn = self.turns.receive(bytes, tag)?;
        let ticks = turn.ticks;
        let after_break = turn.changes.contains(&Change::Break);
        let length = self.turns.received().tempo.duration_of(ticks.into());
        self.outbox.note_sealed(self.turns.received(), self.me);
        self.news.waiting_for = SeatSet::EMPTY;
        context.events.push_back(PeerEvent::Turn { ticks, length, after_break });
        Ok(())
    }

    pub(super) fn take_status(&mut self, status: Status) {
        self.turns.note_stable(status.stable_turns);
        self.outbox.note_stable(status.stable_turns);
        self.news.status = status;
    }

    pub(super) fn ticks_ready(&self) -> u64 {
        let can_run = !self.subscription.needs_state() && !self.progress.finished;
        if can_run { self.turns.ticks_ready() } else { 0 }
    }

    pub(super) fn take_tick(&mut self, context: &mut Context) -> Option<TickInput> {
        if self.ticks_ready() == 0 {
            return None;
        }
        let input = self.turns.take_tick()?;
        self.note_commands_run(context);
        Some(input)
    }

    /// A finished match has no more ticks to run, but its turns still pass. False if none did.
    pub(super) fn skip_tick_after_end(&mut self) -> bool {
        self.progress.finished && self.turns.take_tick().is_some()
    }

    pub(super) fn note_progress(&mut self, connection: &mut Connection, progress: Progress) {
        self.progress = progress;
        if self.is_at_checkpoint() {
            self.report(connection);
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
        let Ledger { roster, room, turn: next_turn, .. } = self.turns.executed();
        let plays_it = roster.seats_of(self.me.member).contains(seat)
            && matches!(roster.status(seat), SeatStatus::Playing | SeatStatus::Dropped);
        if !plays_it {
            return Err(SendError::NotPlaying(seat));
        }
        if let Action::Command(bytes) = &action {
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
    pub(super) fn flush(&mut self, connection: &mut Connection) {
        let held = self.seats();
        let Subscription::Subscribed { inputs_done, report_at } = &mut self.subscription else {
            return;
        };
        while let Some(input) = self.outbox.next_to_send(held) {
            connection.push(&PeerFrame::Input(input), Urgency::Pressing);
        }
        let Ledger { turn, room, .. } = self.turns.executed();
        let holds_up_turns =
            room.options.pacing == Pacing::Strict && !held.is_empty() && !self.progress.finished;
        if holds_up_turns && *inputs_done != Some(*turn) {
            *inputs_done = Some(*turn);
            connection.push(&PeerFrame::InputsDone { turn: *turn }, Urgency::Pressing);
        }
        if connection.now() >= *report_at {
            self.report(connection);
        }
    }

    /// Sends all unsealed inputs on the stream, as the lane gets no time to repeat them.
    pub(super) fn send_last_inputs(&mut self, connection: &mut Connection) {
        self.outbox.start_over(self.turns.received(), self.me);
        let held = self.seats();
        while let Some(input) = self.outbox.next_to_send(held) {
            connection.send(&PeerMessage::Input(input));
        }
    }

    fn is_at_checkpoint(&self) -> bool {
        let Progress { tick, finished, .. } = self.progress;
        finished || (tick > 0 && tick.is_multiple_of(CHECKPOINT_TICKS))
    }

    fn report(&mut self, connection: &mut Connection) {
        let Subscription::Subscribed { report_at, .. } = &mut self.subscription else { return };
        *report_at = connection.now() + REPORT_INTERVAL;
        let Progress { tick, hash, finished, tick_cost } = self.progress;
        let report = Report {
            turns: self.turns.received().turn,
            tick,
            tick_cost_us: u32::try_from(tick_cost.as_micros()).unwrap_or(u32::MAX),
            finished,
            hash: self.is_at_checkpoint().then_some(hash.to_le_bytes()),
        };
        connection.push(&PeerFrame::Report(report), Urgency::Idle);
    }

    fn note_commands_run(&mut self, context: &mut Context) {
        let now = context.connection.now();
        self.outbox.note_run(self.turns.executed(), self.me, |id, sent_at| {
            context.events.push_back(PeerEvent::CommandRan { id, latency: now - sent_at });
        });
    }

    pub(super) fn check_invariants(&mut self, is_connected: bool) -> Result<(), Violation> {
        let has_asked = matches!(
            self.subscription,
            Subscription::Subscribing | Subscription::Subscribed { .. }
        );
        invariant!(is_connected || !has_asked, "a peer is subscribed without a connection");
        self.turns.check_invariants()?;
        self.outbox.check_invariants()
    }
}
