//! Each seat's inputs that wait for a turn, and how a turn is filled from them.

use std::collections::VecDeque;
use std::time::Duration;

use crate::bucket::Bucket;
use crate::invariant;
use crate::invariant::Violation;
use crate::refusal::Refusal;
use crate::seat::{Seat, SeatSet};
use crate::wire::{Action, Batch, Holder, Input, Ledger, Roster, SEAT_CREDIT_BYTES};

/// A turn takes no further command once it holds this much.
const TURN_BYTES: u32 = 16 * 1024;
/// On narrow links, commands that happen to come together would make their turn late for everyone.
/// So a turn there takes no further one once it holds this much, or this part of what waits.
const NARROW_TURN_BYTES: u32 = 64;
const NARROW_PARTS: u32 = 4;

pub(super) struct Queues {
    seats: Vec<Queue>,
}

struct Queue {
    holder: Option<Holder>,
    /// Inputs below this number have been taken already.
    next_sequence: u64,
    /// Each with the time from which it may be sealed.
    inputs: VecDeque<(Duration, Input)>,
    credit: u32,
    rate: Bucket,
}

impl Queues {
    pub(super) fn new(ledger: &Ledger, bytes_per_second: u32) -> Self {
        let queue = |(seat, _)| Queue {
            holder: ledger.roster.holder(seat),
            next_sequence: ledger.sequences[seat.index()],
            inputs: VecDeque::new(),
            credit: 0,
            rate: Bucket::new(bytes_per_second, bytes_per_second.max(1)),
        };
        Self { seats: ledger.roster.iter().map(queue).collect() }
    }

    /// Drops the inputs of any process that no longer holds its seat.
    pub(super) fn follow_roster(&mut self, roster: &Roster, ledger: &Ledger) {
        for ((seat, record), queue) in roster.iter().zip(&mut self.seats) {
            if queue.holder != record.holder {
                queue.holder = record.holder;
                queue.next_sequence = record.holder.map_or(0, |it| ledger.next_sequence(seat, it));
                queue.credit = 0;
                queue.inputs.clear();
            }
        }
    }

    /// Queues an input, to be sealed no sooner than `from`.
    pub(super) fn add(
        &mut self,
        sender: Holder,
        input: Input,
        from: Duration,
    ) -> Result<(), Refusal> {
        let queue = self.seats.get_mut(input.seat.index());
        let Some(queue) = queue.filter(|queue| queue.holder == Some(sender)) else { return Ok(()) };
        // A peer that reconnects sends again all that it hasn't seen sealed.
        if input.sequence < queue.next_sequence {
            return Ok(());
        }
        if queue.credit + input.action.credit() > SEAT_CREDIT_BYTES || input.sequence == u64::MAX {
            return Err(Refusal::Invalid("more unsealed commands than a seat may have".into()));
        }
        queue.credit += input.action.credit();
        queue.next_sequence = input.sequence + 1;
        queue.inputs.push_back((from, input));
        Ok(())
    }

    pub(super) fn is_empty(&self, seat: Seat) -> bool {
        self.seats[seat.index()].inputs.is_empty()
    }

    /// Fills a turn from these seats, and says which of them resign in it. The seat that has had
    /// the least goes next, so that a flood from one delays no other. The first seat rotates.
    pub(super) fn fill(
        &mut self,
        now: Duration,
        turn: u64,
        seats: SeatSet,
        is_narrow: bool,
    ) -> (Vec<Batch>, SeatSet) {
        let waiting = || {
            self.seats
                .iter()
                .flat_map(|queue| &queue.inputs)
                .map(|it| it.1.action.cost())
                .sum::<u32>()
        };
        let most = if is_narrow {
            (waiting() / NARROW_PARTS).clamp(NARROW_TURN_BYTES, TURN_BYTES)
        } else {
            TURN_BYTES
        };
        let count = self.seats.len() as u64;
        let rotated = (0..count).map(|place| Seat::new(((turn + place) % count) as u8));
        let mut shares: Vec<Share> = rotated
            .filter(|&seat| seats.contains(seat) && !self.is_empty(seat))
            .map(|seat| Share {
                batch: Batch { seat, next_sequence: 0, commands: Vec::new() },
                cost: 0,
                is_open: true,
            })
            .collect();
        let (mut total, mut resigned) = (0, SeatSet::EMPTY);
        while total < most
            && let Some(share) =
                shares.iter_mut().filter(|share| share.is_open).min_by_key(|share| share.cost)
        {
            let Some(input) = self.seats[share.batch.seat.index()].take(now, turn) else {
                share.is_open = false;
                continue;
            };
            share.cost += input.action.cost();
            total += input.action.cost();
            share.batch.next_sequence = input.sequence + 1;
            match input.action {
                Action::Command(bytes) => share.batch.commands.push(bytes),
                Action::Resign => {
                    resigned.insert(input.seat);
                    share.is_open = false;
                }
            }
        }
        let used = shares.into_iter().filter(|share| share.cost > 0);
        (used.map(|share| share.batch).collect(), resigned)
    }

    pub(super) fn check_invariants(&self, ledger: &Ledger) -> Result<(), Violation> {
        for ((seat, _), queue) in ledger.roster.iter().zip(&self.seats) {
            let credit: u32 = queue.inputs.iter().map(|(_, input)| input.action.credit()).sum();
            invariant!(
                credit == queue.credit && credit <= SEAT_CREDIT_BYTES,
                "{seat}'s waiting inputs take {credit} bytes, and are counted as {}",
                queue.credit
            );
            let mut next = queue.holder.map_or(0, |holder| ledger.next_sequence(seat, holder));
            for (_, input) in &queue.inputs {
                invariant!(input.sequence >= next, "{seat}'s input {} waits twice", input.sequence);
                next = input.sequence + 1;
            }
        }
        Ok(())
    }
}

/// What one seat has had of a turn so far.
struct Share {
    batch: Batch,
    cost: u32,
    is_open: bool,
}

impl Queue {
    fn take(&mut self, now: Duration, turn: u64) -> Option<Input> {
        let (_, input) = self.inputs.pop_front_if(|(from, input)| {
            now >= *from && turn >= input.turn && self.rate.spend(now, input.action.cost())
        })?;
        self.credit -= input.action.credit();
        Some(input)
    }
}
