//! What the counter of rooms should say: the rooms that are open, and those that were allocated
//! and are yet to be opened.

use std::collections::VecDeque;
use std::time::Duration;

use super::sidecar::Counter;

/// The allocator adds to the counter before a room's first player comes, and nobody takes that
/// back if none does. Where it can't tell, this counts a room too many for a while, never too few.
#[derive(Default)]
pub(super) struct Bookings {
    /// When each batch lapses and how many rooms it holds, the oldest first. One is added a round
    /// at most.
    waiting: VecDeque<(Duration, u32)>,
    /// The count when the relay last read or changed it.
    count: u32,
    rooms: u32,
}

impl Bookings {
    /// What the count should be. Bookings that are new in it lapse at `now + wait`.
    pub(super) fn settle(
        &mut self,
        now: Duration,
        wait: Duration,
        counter: Counter,
        rooms: u32,
    ) -> u32 {
        if counter.count > self.count {
            self.waiting.push_back((now.saturating_add(wait), counter.count - self.count));
        }
        let mut opened = rooms.saturating_sub(self.rooms);
        for (_, booked) in &mut self.waiting {
            let taken = opened.min(*booked);
            *booked -= taken;
            opened -= taken;
        }
        self.waiting.retain(|&(lapse, booked)| booked > 0 && now < lapse);
        self.count = counter.count;
        self.rooms = rooms;
        let total = self.waiting.iter().fold(rooms, |sum, &(_, booked)| sum.saturating_add(booked));
        total.min(counter.capacity)
    }

    /// The sidecar has taken the relay's change.
    pub(super) fn note_count(&mut self, count: u32) {
        self.count = count;
    }
}
