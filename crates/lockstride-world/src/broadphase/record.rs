//! What the passes of a step hand each other for one unit.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::scale::{COARSE_SHIFT, RADIUS_SHIFT};
use crate::simd::{Backend, LANES, Lanes};

/// The bit above a record's radius, for a unit whose steps last several ticks.
pub(crate) const LONG_STEP: i32 = 1 << 14;
const RADIUS_BITS: i32 = LONG_STEP - 1;

/// All that a unit's neighbours need to know of it, in half a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Record {
    /// Position, velocity and direction, each a pair of `i16`, then its order.
    pub(crate) motion: [i32; 4],
    /// Radius with [`LONG_STEP`], and turn, as a pair; tags, slot, and the coarse position as a pair of `u16`.
    pub(crate) body: [i32; 4],
}

/// Eight records, by field.
#[derive(Clone, Copy)]
pub(crate) struct Records<B> {
    /// Wraps every 64 cells, which differences between neighbours don't notice.
    pub(crate) position: Lanes<B>,
    /// In 1/16,384 cell a step.
    pub(crate) velocity: Lanes<B>,
    pub(crate) direction: Lanes<B>,
    /// The same for mates, and `NONE` for a unit that has none.
    pub(crate) order: Lanes<B>,
    pub(crate) radius: Lanes<B>,
    /// The mask of those whose steps last several ticks.
    pub(crate) is_long: Lanes<B>,
    pub(crate) turn: Lanes<B>,
    /// One byte each, from the lowest: flags, team, layers, mask.
    pub(crate) tags: Lanes<B>,
    pub(crate) slot: Lanes<B>,
}

/// The sum of a unit's contacts: the push in x and in y (1/2²⁴ cell a step), bits for what it touches, and a
/// pair of the deepest overlap ahead and the turn.
pub(crate) type Contact = [i32; 4];

/// A [`Contact`] that any thread may write. Only the unit's own patch does.
#[derive(Default)]
#[repr(align(16))]
pub(crate) struct SharedContact([AtomicU64; 2]);

impl SharedContact {
    #[inline(always)]
    pub(crate) fn set(&self, contact: Contact) {
        for (shared, &[low, high]) in self.0.iter().zip(contact.as_chunks().0) {
            shared.store(u64::from(low as u32) | u64::from(high as u32) << 32, Ordering::Relaxed);
        }
    }

    #[inline(always)]
    pub(crate) fn get(&mut self) -> Contact {
        let [a, b] = self.0.each_mut().map(|words| *words.get_mut());
        [a as i32, (a >> 32) as i32, b as i32, (b >> 32) as i32]
    }
}

impl Record {
    #[inline(always)]
    pub(crate) fn position(&self) -> i32 {
        self.motion[0]
    }

    #[inline(always)]
    pub(crate) fn radius(&self) -> i32 {
        self.body[0] & RADIUS_BITS
    }

    #[inline(always)]
    pub(crate) fn slot(&self) -> usize {
        self.body[2] as usize
    }

    #[inline(always)]
    pub(crate) fn coarse(&self) -> [i32; 2] {
        [self.body[3] & 0xffff, (self.body[3] as u32 >> 16) as i32]
    }
}

impl<B: Backend> Records<B> {
    #[inline(always)]
    pub(crate) fn gather(records: &[Record], indices: &[i32; LANES]) -> Self {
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
            radius: size & RADIUS_BITS,
            is_long: size.has(LONG_STEP),
            turn: size.high(),
            tags,
            slot,
        }
    }

    /// The `motion` and the `body` of each record.
    #[inline(always)]
    pub(crate) fn to_rows(self, coarse: Lanes<B>) -> [[[i32; 4]; LANES]; 2] {
        [
            Lanes::to_rows([self.position, self.velocity, self.direction, self.order]),
            Lanes::to_rows([
                (self.radius | (self.is_long & LONG_STEP)).pack(self.turn),
                self.tags,
                self.slot,
                coarse,
            ]),
        ]
    }
}

/// How near units must be to feel each other, given the sum of their radii.
#[inline(always)]
pub(crate) fn reach(radii: i32) -> i32 {
    radii + (radii >> 2)
}

/// The most that such units' coarse positions differ by.
#[inline(always)]
pub(crate) fn coarse_reach(radii: i32) -> i32 {
    const SHIFT: i32 = COARSE_SHIFT - RADIUS_SHIFT;
    (reach(radii) + (1 << SHIFT) - 1) >> SHIFT
}
