//! Has units walk slower than they can, for one tick.

use super::state::State;
use super::units::{Units, flag};
use crate::class::FULL_SHARE;

/// Added to a step, so that rounding never leaves a unit short of an aim that it was to reach.
const SPARE: i64 = 32;

/// The slots whose steps have been shortened, and what those were. It is empty between ticks.
#[derive(Default)]
pub(crate) struct Throttles(Vec<(u32, i32)>);

impl Throttles {
    #[inline]
    pub(super) fn shorten(&mut self, units: &mut Units, slot: usize, step: i32) {
        if step < units.step[slot] {
            self.0.push((slot as u32, std::mem::replace(&mut units.step[slot], step)));
        }
    }

    pub(super) fn lift(&mut self, units: &mut Units) {
        self.0.drain(..).rev().for_each(|(slot, step)| units.step[slot as usize] = step);
    }
}

impl State {
    /// How far a unit can walk in a tick, on the ground that it is on.
    #[inline]
    pub(super) fn full_pace(&self, slot: usize) -> i32 {
        let a_tick = i64::from(self.units.step[slot]) * i64::from(self.units.steps[slot]);
        (a_tick * self.footing_share(slot) / i64::from(FULL_SHARE)) as i32
    }

    /// Has it walk no farther than `a_tick` there.
    #[inline]
    pub(super) fn throttle(&mut self, throttles: &mut Throttles, slot: usize, a_tick: i32) {
        let parts = self.footing_share(slot) * i64::from(self.units.steps[slot]);
        let step = i64::from(a_tick) * i64::from(FULL_SHARE) / parts + SPARE;
        throttles.shorten(&mut self.units, slot, step.min(i32::MAX.into()) as i32);
    }

    #[inline]
    fn footing_share(&self, slot: usize) -> i64 {
        if self.ground.has_slow_ground() && !self.units.has(slot, flag::FLYING) {
            self.ground.share(self.units.class[slot], self.units.position(slot)).into()
        } else {
            FULL_SHARE.into()
        }
    }
}
