//! A peer's own inputs, from `send` until every seat has the turn that carries them. Until then a
//! restarted relay may lose that turn, and they have to be sent again.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::types::{CommandId, SendError};
use crate::invariant;
use crate::invariant::Violation;
use crate::seat::{Seat, SeatSet};
use crate::wire::{Action, Holder, Input, Ledger, SEAT_CREDIT_BYTES};

/// How many of a seat's commands may wait for a turn.
pub const QUEUED_COMMANDS: usize = 4096;
/// How many bytes of a seat's commands may wait for a turn.
pub const QUEUED_COMMAND_BYTES: u32 = 1024 * 1024;
/// How much a seat keeps of sealed commands for the sake of a seat that doesn't answer.
const KEPT_BYTES: u64 = 4 * 1024 * 1024;

#[derive(Default)]
pub(super) struct Outbox {
    seats: BTreeMap<Seat, SeatQueue>,
}

/// One seat's inputs, oldest first: sealed, then on their way, then unsent.
#[derive(Default)]
struct SeatQueue {
    entries: VecDeque<Entry>,
    /// How many of the oldest entries are sealed, have been sent, and have run here.
    sealed: usize,
    sent: usize,
    run: usize,
    next_sequence: u64,
    has_resigned: bool,
    sealed_cost: u64,
    unsealed_cost: u64,
    /// What the entries that are sent and not yet sealed take at the relay.
    credit_used: u32,
}

struct Entry {
    input: Input,
    sent_at: Duration,
    /// A count of turns that includes the one that carries it, once it is sealed.
    sealed_by: u64,
}

impl Entry {
    /// Sealed entries count their bookkeeping too, as nothing else bounds their number.
    fn kept_cost(&self) -> u64 {
        u64::from(self.input.action.cost()) + size_of::<Self>() as u64
    }
}

impl Outbox {
    pub(super) fn push(
        &mut self,
        now: Duration,
        seat: Seat,
        turn: u64,
        action: Action,
    ) -> Result<CommandId, SendError> {
        let queue = self.seats.entry(seat).or_default();
        if queue.has_resigned {
            return Err(SendError::NotPlaying(seat));
        }
        let cost = queue.unsealed_cost + u64::from(action.cost());
        let is_full = queue.entries.len() - queue.sealed >= QUEUED_COMMANDS
            || cost > QUEUED_COMMAND_BYTES.into();
        match action {
            Action::Resign => queue.has_resigned = true,
            _ if is_full => return Err(SendError::QueueFull),
            _ => {}
        }
        let sequence = queue.next_sequence;
        let input = Input { seat, sequence, turn, action };
        queue.entries.push_back(Entry { input, sent_at: now, sealed_by: 0 });
        queue.unsealed_cost = cost;
        queue.next_sequence += 1;
        Ok(CommandId::new(seat, sequence))
    }

    /// The next input for one of these seats that the relay has room for.
    pub(super) fn next_to_send(&mut self, held: SeatSet) -> Option<Input> {
        let mut queues = self.seats.iter_mut().filter(|(seat, _)| held.contains(**seat));
        queues.find_map(|(_, queue)| queue.next_to_send())
    }

    /// The seats that have inputs waiting.
    pub(super) fn unsealed_seats(&self) -> impl Iterator<Item = Seat> {
        self.seats
            .iter()
            .filter(|(_, queue)| queue.sealed < queue.entries.len())
            .map(|(&seat, _)| seat)
    }

    /// A seat's inputs that no turn has carried yet, oldest first.
    pub(super) fn unsealed(&self, seat: Seat) -> impl Iterator<Item = &Input> {
        let queue = self.seats.get(&seat).into_iter();
        queue.flat_map(|queue| queue.entries.range(queue.sealed..)).map(|entry| &entry.input)
    }

    /// Notes which inputs the newest turn has sealed.
    pub(super) fn note_sealed(&mut self, ledger: &Ledger, me: Holder) {
        for (&seat, queue) in &mut self.seats {
            let next = ledger.next_sequence(seat, me);
            while let Some(entry) = queue.entries.get_mut(queue.sealed)
                && entry.input.sequence < next
            {
                let cost = entry.input.action.cost();
                entry.sealed_by = ledger.turn;
                queue.sealed_cost += entry.kept_cost();
                queue.unsealed_cost -= u64::from(cost);
                if queue.sealed < queue.sent {
                    queue.credit_used -= entry.input.action.credit();
                }
                queue.sealed += 1;
                queue.sent = queue.sent.max(queue.sealed);
            }
        }
    }

    /// Discards what waits for the adopted seats that have gone back to their players.
    pub(super) fn note_taken_back(&mut self, ledger: &Ledger, me: Holder) {
        for (&seat, queue) in &mut self.seats {
            if ledger.was_taken_back(seat, me) {
                queue.discard_unsealed();
            }
        }
    }

    /// Whether every input that this ledger doesn't hold is still here to be sent again.
    pub(super) fn can_resume_from(&self, ledger: &Ledger, me: Holder) -> bool {
        self.seats.iter().all(|(&seat, queue)| {
            queue.next_sequence - queue.entries.len() as u64 <= ledger.next_sequence(seat, me)
        })
    }

    /// Counts all as unsent, whatever another history did, until [`Self::note_sealed`] says more.
    pub(super) fn start_over(&mut self) {
        for queue in self.seats.values_mut() {
            queue.sealed = 0;
            queue.sent = 0;
            queue.sealed_cost = 0;
            queue.credit_used = 0;
            queue.unsealed_cost =
                queue.entries.iter().map(|entry| u64::from(entry.input.action.cost())).sum();
        }
    }

    /// Reports, once each, the commands that have run: a seat's before `next_sequence`.
    pub(super) fn note_run(
        &mut self,
        next_sequence: impl Fn(Seat) -> u64,
        mut report: impl FnMut(CommandId, Duration),
    ) {
        for (&seat, queue) in &mut self.seats {
            let next = next_sequence(seat);
            for entry in
                queue.entries.range(queue.run..).take_while(|entry| entry.input.sequence < next)
            {
                queue.run += 1;
                if entry.input.action != Action::Resign {
                    report(CommandId::new(seat, entry.input.sequence), entry.sent_at);
                }
            }
            queue.release(0);
        }
    }

    /// Every seat has received this many turns.
    pub(super) fn note_stable(&mut self, turns: u64) {
        self.seats.values_mut().for_each(|queue| queue.release(turns));
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        self.seats.iter().try_for_each(|(&seat, queue)| queue.check_invariants(seat))
    }
}

impl SeatQueue {
    fn next_to_send(&mut self) -> Option<Input> {
        let input = &self.entries.get(self.sent)?.input;
        let credit = self.credit_used + input.action.credit();
        if credit > SEAT_CREDIT_BYTES {
            return None;
        }
        self.sent += 1;
        self.credit_used = credit;
        Some(input.clone())
    }

    /// What a bot had ordered for an adopted seat must not run if it ever gets that seat again.
    fn discard_unsealed(&mut self) {
        self.next_sequence -= (self.entries.len() - self.sealed) as u64;
        self.entries.truncate(self.sealed);
        self.sent = self.sealed;
        self.run = self.run.min(self.sealed);
        self.unsealed_cost = 0;
        self.credit_used = 0;
        self.has_resigned = false;
    }

    fn check_invariants(&self, seat: Seat) -> Result<(), Violation> {
        let Self { entries, sealed, sent, run, .. } = self;
        let count = entries.len();
        invariant!(
            sealed <= sent && *sent <= count && *run <= count,
            "of {seat}'s {count} inputs, {sent} are sent, {sealed} sealed and {run} run"
        );
        let sequences = entries.iter().map(|entry| entry.input.sequence);
        invariant!(
            sequences.eq(self.next_sequence - count as u64..self.next_sequence),
            "{seat}'s inputs are not numbered in a row"
        );
        let credit: u32 = entries.range(sealed..sent).map(|one| one.input.action.credit()).sum();
        invariant!(credit <= SEAT_CREDIT_BYTES, "{seat} has sent {credit} unsealed bytes");
        let sealed_cost: u64 = entries.range(..sealed).map(Entry::kept_cost).sum();
        let unsealed_cost: u64 =
            entries.range(sealed..).map(|one| u64::from(one.input.action.cost())).sum();
        invariant!(
            (credit, sealed_cost, unsealed_cost)
                == (self.credit_used, self.sealed_cost, self.unsealed_cost),
            "the bytes of {seat}'s inputs are miscounted"
        );
        Ok(())
    }

    /// Forgets the inputs that have run here and that no rebuild can ask for again.
    fn release(&mut self, stable_turns: u64) {
        while self.sealed.min(self.run) > 0
            && let Some(entry) = self.entries.pop_front_if(|entry| {
                entry.sealed_by <= stable_turns || self.sealed_cost > KEPT_BYTES
            })
        {
            self.sealed_cost -= entry.kept_cost();
            self.sealed -= 1;
            self.sent -= 1;
            self.run -= 1;
        }
    }
}
