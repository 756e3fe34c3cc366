//! Each seat's orders that wait for a turn, and how a turn is filled from them.

use std::collections::VecDeque;
use std::time::Duration;

use crate::bucket::Bucket;
use crate::refusal::Refusal;
use crate::seat::{Seat, SeatSet};
use crate::wire::{Action, Batch, Holder, Ledger, Order, Roster, SEAT_CREDIT_BYTES};

/// A turn takes no further command once it holds this much.
const TURN_BYTES: u32 = 16 * 1024;

pub(super) struct Queues {
    seats: Vec<Queue>,
}

struct Queue {
    holder: Option<Holder>,
    /// Orders below this number have been taken already.
    next_sequence: u64,
    orders: VecDeque<(Duration, Order)>,
    credit: u32,
    rate: Bucket,
}

impl Queues {
    pub(super) fn new(ledger: &Ledger, bytes_per_second: u32) -> Self {
        let queue = |(seat, _)| Queue {
            holder: ledger.roster.holder(seat),
            next_sequence: ledger.sequences[seat.index()],
            orders: VecDeque::new(),
            credit: 0,
            rate: Bucket::new(bytes_per_second, bytes_per_second.max(1)),
        };
        Self { seats: ledger.roster.iter().map(queue).collect() }
    }

    /// Drops the orders of any process that no longer holds its seat.
    pub(super) fn follow_roster(&mut self, roster: &Roster, ledger: &Ledger) {
        for ((seat, record), queue) in roster.iter().zip(&mut self.seats) {
            if queue.holder != record.holder {
                let is_sealed_holder = ledger.roster.holder(seat) == record.holder;
                queue.next_sequence =
                    if is_sealed_holder { ledger.sequences[seat.index()] } else { 0 };
                (queue.holder, queue.credit) = (record.holder, 0);
                queue.orders.clear();
            }
        }
    }

    /// Queues an order, to be sealed no sooner than `from`.
    pub(super) fn add(
        &mut self,
        sender: Holder,
        order: Order,
        from: Duration,
    ) -> Result<(), Refusal> {
        let queue = self.seats.get_mut(order.seat.index());
        let Some(queue) = queue.filter(|queue| queue.holder == Some(sender)) else { return Ok(()) };
        // A peer that reconnects sends again all that it hasn't seen sealed.
        if order.sequence < queue.next_sequence {
            return Ok(());
        }
        if queue.credit + order.action.credit() > SEAT_CREDIT_BYTES || order.sequence == u64::MAX {
            return Err(Refusal::Invalid("more unsealed commands than a seat may have".into()));
        }
        queue.credit += order.action.credit();
        queue.next_sequence = order.sequence + 1;
        queue.orders.push_back((from, order));
        Ok(())
    }

    pub(super) fn is_empty(&self, seat: Seat) -> bool {
        self.seats[seat.index()].orders.is_empty()
    }

    /// Fills a turn from these seats, and says which of them resign in it. The seat that has had
    /// the least goes next, so that a flood from one delays no other. The first seat rotates.
    pub(super) fn fill(
        &mut self,
        now: Duration,
        turn: u64,
        seats: SeatSet,
    ) -> (Vec<Batch>, SeatSet) {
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
        while total < TURN_BYTES
            && let Some(share) =
                shares.iter_mut().filter(|share| share.is_open).min_by_key(|share| share.cost)
        {
            let Some(order) = self.seats[share.batch.seat.index()].take(now, turn) else {
                share.is_open = false;
                continue;
            };
            share.cost += order.action.cost();
            total += order.action.cost();
            share.batch.next_sequence = order.sequence + 1;
            match order.action {
                Action::Command(bytes) => share.batch.commands.push(bytes),
                Action::Resign => {
                    resigned.insert(order.seat);
                    share.is_open = false;
                }
            }
        }
        let used = shares.into_iter().filter(|share| share.cost > 0);
        (used.map(|share| share.batch).collect(), resigned)
    }
}

/// What one seat has had of a turn so far.
struct Share {
    batch: Batch,
    cost: u32,
    is_open: bool,
}

impl Queue {
    fn take(&mut self, now: Duration, turn: u64) -> Option<Order> {
        let (_, order) = self.orders.pop_front_if(|(from, order)| {
            now >= *from && turn >= order.turn && self.rate.spend(now, order.action.cost())
        })?;
        self.credit -= order.action.credit();
        Some(order)
    }
}
