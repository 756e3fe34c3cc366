//! Each seat's inputs that wait for a turn, and how a turn is filled from them.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use crate::bucket::Bucket;
use crate::invariant;
use crate::invariant::Violation;
use crate::refusal::Refusal;
use crate::seat::{Seat, SeatSet};
use crate::wire::{Action, Batch, Holder, Input, Ledger, Roster, SEAT_CREDIT_BYTES, seats_in_turn};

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
    /// The tick after that of its last spaced command.
    spaced_until: u64,
}

impl Queues {
    pub(super) fn new(ledger: &Ledger, bytes_per_second: u32) -> Self {
        let queue = |(seat, _)| Queue {
            holder: ledger.roster.holder(seat),
            next_sequence: ledger.sequences[seat.index()],
            inputs: VecDeque::new(),
            credit: 0,
            rate: Bucket::new(bytes_per_second, bytes_per_second.max(1)),
            spaced_until: 0,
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
    /// the least goes next, so that a flood from one delays no other. Each batch comes with its
    /// tick's offset in the turn.
    pub(super) fn fill(
        &mut self,
        now: Duration,
        turn: u64,
        ticks: Range<u64>,
        seats: SeatSet,
        is_narrow: bool,
    ) -> (Vec<(u8, Batch)>, SeatSet) {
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
        let mut shares: Vec<Share> = seats_in_turn(turn, self.seats.len())
            .filter(|&seat| seats.contains(seat) && !self.is_empty(seat))
            .map(|seat| Share { seat, batches: Vec::new(), cost: 0, is_open: true })
            .collect();
        let (mut total, mut resigned) = (0, SeatSet::EMPTY);
        while total < most
            && let Some(share) =
                shares.iter_mut().filter(|share| share.is_open).min_by_key(|share| share.cost)
        {
            let earliest = ticks.start + share.batches.last().map_or(0, |it| u64::from(it.0));
            let queue = &mut self.seats[share.seat.index()];
            let Some((tick, input)) = queue.take(now, turn, &ticks, earliest) else {
                share.is_open = false;
                continue;
            };
            share.cost += input.action.cost();
            total += input.action.cost();
            let batch = share.batch_at((tick - ticks.start) as u8);
            batch.next_sequence = input.sequence + 1;
            match input.action {
                Action::Command(command) | Action::Timed { command, .. } => {
                    batch.commands.push(command)
                }
                Action::Resign => {
                    resigned.insert(input.seat);
                    share.is_open = false;
                }
            }
        }
        let mut batches: Vec<_> = shares.into_iter().flat_map(|share| share.batches).collect();
        batches.sort_by_key(|&(offset, _)| offset);
        (batches, resigned)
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
    seat: Seat,
    batches: Vec<(u8, Batch)>,
    cost: u32,
    is_open: bool,
}

impl Share {
    fn batch_at(&mut self, offset: u8) -> &mut Batch {
        if self.batches.last().is_none_or(|&(last, _)| last != offset) {
            let batch = Batch { seat: self.seat, next_sequence: 0, commands: Vec::new() };
            self.batches.push((offset, batch));
        }
        &mut self.batches.last_mut().expect("there is one now").1
    }
}

impl Queue {
    /// The next input with its tick, if it belongs in this turn.
    fn take(
        &mut self,
        now: Duration,
        turn: u64,
        ticks: &Range<u64>,
        earliest: u64,
    ) -> Option<(u64, Input)> {
        let action = &self.inputs.front()?.1.action;
        let tick = action.tick_from(earliest, self.spaced_until);
        // Seats change with a turn's first tick, and no command may come after its seat has resigned.
        let fits = if *action == Action::Resign { tick == ticks.start } else { tick < ticks.end };
        let (_, input) = self.inputs.pop_front_if(|(from, input)| {
            fits && now >= *from && turn >= input.turn && self.rate.spend(now, input.action.cost())
        })?;
        self.credit -= input.action.credit();
        if input.action.is_spaced() {
            self.spaced_until = tick + 1;
        }
        Some((tick, input))
    }
}
