//! A peer's own orders, from `send` until every seat has the turn that carries them. Until then a
//! restarted relay may lose that turn, and they have to be sent again.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::{CommandId, SendError};
use crate::seat::{Seat, SeatSet};
use crate::wire::{Action, Holder, Ledger, Order, SEAT_CREDIT_BYTES};

/// How many of a seat's commands may wait for a turn.
pub const QUEUED_COMMANDS: usize = 4096;
/// How many bytes of a seat's commands may wait for a turn.
pub const QUEUED_COMMAND_BYTES: u32 = 1024 * 1024;
/// How much a seat keeps of sealed commands for the sake of a seat that doesn't answer.
const KEPT_BYTES: u64 = 4 * 1024 * 1024;

#[derive(Default)]
pub(super) struct Outbox {
    seats: BTreeMap<Seat, Orders>,
}

/// One seat's orders, oldest first: sealed, then on their way, then unsent.
#[derive(Default)]
struct Orders {
    entries: VecDeque<Entry>,
    sealed: usize,
    sent: usize,
    /// The oldest entries have run here.
    run: usize,
    next_sequence: u64,
    has_resigned: bool,
    sealed_cost: u64,
    credit_used: u32,
    unsealed_cost: u64,
}

struct Entry {
    order: Order,
    sent_at: Duration,
    /// A count of turns that includes the one that carries it, once it is sealed.
    sealed_by: u64,
}

impl Entry {
    /// Sealed entries count their bookkeeping too, as nothing else bounds their number.
    fn kept_cost(&self) -> u64 {
        u64::from(self.order.action.cost()) + size_of::<Self>() as u64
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
        let orders = self.seats.entry(seat).or_default();
        if orders.has_resigned {
            return Err(SendError::NotPlaying(seat));
        }
        let cost = orders.unsealed_cost + u64::from(action.cost());
        let is_full = orders.entries.len() - orders.sealed >= QUEUED_COMMANDS
            || cost > QUEUED_COMMAND_BYTES.into();
        orders.has_resigned = action == Action::Resign;
        if is_full && !orders.has_resigned {
            return Err(SendError::QueueFull);
        }
        let order = Order { seat, sequence: orders.next_sequence, turn, action };
        orders.entries.push_back(Entry { order, sent_at: now, sealed_by: 0 });
        (orders.unsealed_cost, orders.next_sequence) = (cost, orders.next_sequence + 1);
        Ok(CommandId::new(seat, orders.next_sequence - 1))
    }

    /// The next order for one of these seats that the relay has room for.
    pub(super) fn next_to_send(&mut self, held: SeatSet) -> Option<Order> {
        self.seats.iter_mut().filter(|(seat, _)| held.contains(**seat)).find_map(|(_, orders)| {
            let order = &orders.entries.get(orders.sent)?.order;
            let credit = orders.credit_used + order.action.credit();
            (credit <= SEAT_CREDIT_BYTES).then(|| {
                (orders.sent, orders.credit_used) = (orders.sent + 1, credit);
                order.clone()
            })
        })
    }

    /// The seats that have orders waiting.
    pub(super) fn unsealed_seats(&self) -> impl Iterator<Item = Seat> {
        self.seats
            .iter()
            .filter(|(_, orders)| orders.sealed < orders.entries.len())
            .map(|(&seat, _)| seat)
    }

    /// Notes which orders the newest turn has sealed.
    pub(super) fn note_sealed(&mut self, ledger: &Ledger, me: Holder) {
        for (&seat, orders) in &mut self.seats {
            let next = next_sequence(ledger, seat, me);
            while let Some(entry) = orders.entries.get_mut(orders.sealed)
                && entry.order.sequence < next
            {
                let cost = entry.order.action.cost();
                entry.sealed_by = ledger.turn;
                orders.sealed_cost += entry.kept_cost();
                orders.unsealed_cost -= u64::from(cost);
                if orders.sealed < orders.sent {
                    orders.credit_used -= entry.order.action.credit();
                }
                orders.sealed += 1;
                orders.sent = orders.sent.max(orders.sealed);
            }
        }
    }

    /// Whether every order that this ledger doesn't hold is still here to be sent again.
    pub(super) fn can_follow(&self, ledger: &Ledger, me: Holder) -> bool {
        self.seats.iter().all(|(&seat, orders)| {
            orders.next_sequence - orders.entries.len() as u64 <= next_sequence(ledger, seat, me)
        })
    }

    /// Counts as unsent all that this ledger doesn't hold, whatever another history did.
    pub(super) fn start_over(&mut self, ledger: &Ledger, me: Holder) {
        for orders in self.seats.values_mut() {
            (orders.sealed, orders.sent, orders.sealed_cost, orders.credit_used) = (0, 0, 0, 0);
            orders.unsealed_cost =
                orders.entries.iter().map(|entry| u64::from(entry.order.action.cost())).sum();
        }
        self.note_sealed(ledger, me);
    }

    /// Reports, once each, the commands that a state with this ledger has run.
    pub(super) fn note_run(
        &mut self,
        ledger: &Ledger,
        me: Holder,
        mut report: impl FnMut(CommandId, Duration),
    ) {
        for (&seat, orders) in &mut self.seats {
            let next = next_sequence(ledger, seat, me);
            for entry in
                orders.entries.range(orders.run..).take_while(|entry| entry.order.sequence < next)
            {
                orders.run += 1;
                if entry.order.action != Action::Resign {
                    report(CommandId::new(seat, entry.order.sequence), entry.sent_at);
                }
            }
            orders.release(0);
        }
    }

    /// Every seat has received this many turns.
    pub(super) fn note_stable(&mut self, turns: u64) {
        self.seats.values_mut().for_each(|orders| orders.release(turns));
    }
}

impl Orders {
    fn release(&mut self, stable_turns: u64) {
        while self.sealed.min(self.run) > 0
            && let Some(entry) = self.entries.pop_front_if(|entry| {
                entry.sealed_by <= stable_turns || self.sealed_cost > KEPT_BYTES
            })
        {
            self.sealed_cost -= entry.kept_cost();
            (self.sealed, self.sent, self.run) = (self.sealed - 1, self.sent - 1, self.run - 1);
        }
    }
}

/// The ledger's count for a seat speaks of this process only while it holds the seat.
fn next_sequence(ledger: &Ledger, seat: Seat, me: Holder) -> u64 {
    if ledger.roster.holder(seat) == Some(me) { ledger.sequences[seat.index()] } else { 0 }
}
