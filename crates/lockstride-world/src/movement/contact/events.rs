//! What a step leaves for the other layers to decide, one unit after another.

use crate::simd::{Backend, Lanes, set_bits};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    /// Its way has to be looked at.
    Review,
    /// It may have arrived. With whom it touches.
    Near(i32),
    /// Its stall has risen by a level. With whom it touches.
    Stalled(i32),
    /// It has walked into a wall. With whom it touches.
    Bumped(i32),
    /// It has walked onto slower ground.
    Slowed,
    /// It stands where it doesn't fit.
    InWall,
    /// It has been turned too far from its way to keep a place in a formation.
    Disordered,
    ChangedTile,
    Rested,
}

/// On a cache line of its own, as each thread pushes to one.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Events(pub(super) Vec<(u32, Event)>);

impl Events {
    #[inline]
    pub(super) fn push(&mut self, slot: usize, event: Event) {
        self.0.push((slot as u32, event));
    }

    /// For each of eight units, from `first` on, whose lane is set in `mask`.
    #[inline(always)]
    pub(super) fn push_all<B: Backend>(&mut self, first: usize, mask: Lanes<B>, event: Event) {
        for lane in set_bits(mask.bits()) {
            self.push(first + lane, event);
        }
    }
}
