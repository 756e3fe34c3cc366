//! Who sat where at each tick of a recording, by its own ticks. The room can't say: it goes on
//! changing after a match's last tick.

use std::collections::VecDeque;

use lockstride_replay::{SeatRecord, TickRecord};

/// A recording never goes back over so many changes.
const MAX_CHANGES: usize = 1024;

#[derive(Default)]
pub(super) struct Seating {
    before: Vec<SeatRecord>,
    /// Each with its tick and its seat's number, the oldest first.
    changes: VecDeque<(u64, u8, SeatRecord)>,
}

impl Seating {
    pub(super) fn new(before: Vec<SeatRecord>) -> Self {
        Self { before, changes: VecDeque::new() }
    }

    /// A tick that is recorded again takes back all from there on.
    pub(super) fn add(&mut self, tick: &TickRecord) {
        while self.changes.pop_back_if(|change| change.0 >= tick.tick).is_some() {}
        for (seat, record) in &tick.seats {
            self.changes.push_back((tick.tick, *seat, record.clone()));
        }
        let surplus = self.changes.len().saturating_sub(MAX_CHANGES);
        for (_, seat, record) in self.changes.drain(..surplus) {
            change(&mut self.before, seat, record);
        }
    }

    /// The seats once so many ticks have run.
    pub(super) fn after(&self, ticks: u64) -> Vec<SeatRecord> {
        let mut seats = self.before.clone();
        for (_, seat, record) in self.changes.iter().take_while(|change| change.0 < ticks) {
            change(&mut seats, *seat, record.clone());
        }
        seats
    }
}

fn change(seats: &mut [SeatRecord], seat: u8, record: SeatRecord) {
    if let Some(known) = seats.get_mut(usize::from(seat)) {
        *known = record;
    }
}
