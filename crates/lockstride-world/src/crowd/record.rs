//! What the passes of a step hand each other for one unit.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::scale::{COARSE_SHIFT, RADIUS_SHIFT};
use crate::simd::{Backend, LANES, Lanes, pack};
use crate::state::State;
use crate::units::NONE;

/// All that a unit's neighbours need to know of it, in half a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Record {
    /// Position, velocity and direction, each a pair of `i16`, then its order.
    pub(super) motion: [i32; 4],
    /// Radius and turn as a pair, tags, slot, and the coarse position as a pair of `u16`.
    pub(super) body: [i32; 4],
}

/// Eight records, by field.
#[derive(Clone, Copy)]
pub(super) struct Records<B> {
    /// Wraps every 64 cells, which differences between neighbours don't notice.
    pub(super) position: Lanes<B>,
    /// In 1/16,384 cell a step.
    pub(super) velocity: Lanes<B>,
    pub(super) direction: Lanes<B>,
    /// The same for mates, and `NONE` for a unit that has none.
    pub(super) order: Lanes<B>,
    pub(super) radius: Lanes<B>,
    pub(super) turn: Lanes<B>,
    /// One byte each, from the lowest: flags, team, layers, mask.
    pub(super) tags: Lanes<B>,
    pub(super) slot: Lanes<B>,
}

/// The sum of a unit's contacts: the push in x and in y (1/2²⁴ cell a step), [`touch`] bits, and a
/// pair of the deepest overlap ahead and the turn.
pub(super) type Contact = [i32; 4];

/// The bits of a [`Contact`].
pub(super) mod touch {
    /// Somebody is ahead, on that side. A unit that stands is blocked by all that it touches.
    pub(crate) const BLOCKED_LEFT: i32 = 1;
    pub(crate) const BLOCKED_RIGHT: i32 = 1 << 1;
    /// Somebody who is ahead is standing.
    pub(crate) const OBSTACLE: i32 = 1 << 2;
    pub(crate) const ARRIVED_MATE: i32 = 1 << 3;
    /// Pushed by a unit that is on the move.
    pub(crate) const DISTURBED: i32 = 1 << 4;
    /// Overlapped more deeply than walking ever causes.
    pub(crate) const CRUSHED: i32 = 1 << 5;
    /// Somebody ahead won't give way, or is pinned.
    pub(crate) const BARRIER: i32 = 1 << 6;
    /// An ally ahead is going the other way.
    pub(crate) const ONCOMING: i32 = 1 << 7;
    /// The unit and another are each ahead of the other.
    pub(crate) const LOCKED: i32 = 1 << 8;
    /// An ally ahead has no order left.
    pub(crate) const IDLE_ALLY: i32 = 1 << 9;
    /// The unit walks, and so does somebody near it.
    pub(crate) const WALKER: i32 = 1 << 10;
}

/// A [`Contact`] that any thread may write. Only the unit's own patch does.
#[derive(Default)]
#[repr(align(16))]
pub(super) struct SharedContact([AtomicU64; 2]);

impl SharedContact {
    #[inline(always)]
    pub(super) fn set(&self, contact: Contact) {
        for (shared, &[low, high]) in self.0.iter().zip(contact.as_chunks().0) {
            shared.store(u64::from(low as u32) | u64::from(high as u32) << 32, Ordering::Relaxed);
        }
    }

    #[inline(always)]
    pub(super) fn get(&mut self) -> Contact {
        let [a, b] = self.0.each_mut().map(|words| *words.get_mut());
        [a as i32, (a >> 32) as i32, b as i32, (b >> 32) as i32]
    }
}

impl Record {
    /// The record of a unit that is asleep, and so has no velocity, direction or turn.
    pub(super) fn sleeper(state: &State, slot: usize) -> Self {
        let units = &state.units;
        let [x, y] = units.position(slot);
        let order = state.book.route(units.route[slot]).map_or(NONE, |route| route.order);
        let tags =
            [units.flags[slot] as u8, units.team[slot], units.layers[slot], units.mask[slot]];
        let coarse = pack(x >> COARSE_SHIFT, y >> COARSE_SHIFT);
        Self {
            motion: [pack(x >> RADIUS_SHIFT, y >> RADIUS_SHIFT), 0, 0, order as i32],
            body: [units.radius[slot].into(), i32::from_le_bytes(tags), slot as i32, coarse],
        }
    }

    #[inline(always)]
    pub(super) fn position(&self) -> i32 {
        self.motion[0]
    }

    #[inline(always)]
    pub(super) fn radius(&self) -> i32 {
        self.body[0] & 0xffff
    }

    #[inline(always)]
    pub(super) fn slot(&self) -> usize {
        self.body[2] as usize
    }

    #[inline(always)]
    pub(super) fn coarse(&self) -> [i32; 2] {
        [self.body[3] & 0xffff, (self.body[3] as u32 >> 16) as i32]
    }
}

impl<B: Backend> Records<B> {
    #[inline(always)]
    pub(super) fn gather(records: &[Record], indices: &[i32; LANES]) -> Self {
        let (mut motions, mut bodies) = ([&[0; 4]; LANES], [&[0; 4]; LANES]);
        for lane in 0..LANES {
            let record = &records[indices[lane] as u32 as usize];
            (motions[lane], bodies[lane]) = (&record.motion, &record.body);
        }
        let [position, velocity, direction, order] = Lanes::from_rows(motions);
        let [size, tags, slot, _] = Lanes::from_rows(bodies);
        Self {
            position,
            velocity,
            direction,
            order,
            radius: size & 0xffff,
            turn: size.high(),
            tags,
            slot,
        }
    }

    /// The `motion` and the `body` of each record.
    #[inline(always)]
    pub(super) fn to_rows(self, coarse: Lanes<B>) -> [[[i32; 4]; LANES]; 2] {
        [
            Lanes::to_rows([self.position, self.velocity, self.direction, self.order]),
            Lanes::to_rows([self.radius.pack(self.turn), self.tags, self.slot, coarse]),
        ]
    }
}
