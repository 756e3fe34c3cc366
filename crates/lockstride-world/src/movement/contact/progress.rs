//! Whether a unit is getting anywhere, and whether it may have arrived.

use super::block::{Block, Vector};
use super::drive::along;
use super::events::{Event, Events};
use crate::movement::traffic::{LAST_LEVEL, LEVEL, touch};
use crate::movement::units::{Guide, flag};
use crate::scale::{DISTANCE_SHIFT, RADIUS_SHIFT};
use crate::simd::{Backend, Lanes, set_bits};

/// One radius, in the measure of `gained` and `tried`.
const RADIUS: i32 = 256;
/// A unit that was carried back has to make up at most so much of it.
const MOST_LOST: i32 = 3 * RADIUS;
/// The level of a stall from which a unit shakes itself free of idle allies.
const THRONG: i32 = 5;

/// The columns of a job that hold its units' stalls.
pub(super) struct Stalls<'a> {
    pub(super) gained: &'a mut [i16],
    pub(super) tried: &'a mut [u16],
}

impl Stalls<'_> {
    /// Counts a step with `velocity` of the units from `slot` on. Gives the mask of the wedged.
    #[inline(always)]
    pub(super) fn count<B: Backend>(
        &mut self,
        block: &Block<B>,
        velocity: Vector<B>,
        walks: Lanes<B>,
        slot: usize,
        events: &mut Events,
    ) -> Lanes<B> {
        let Block { at, radius, step, touches, direction, distance, guide, .. } = *block;
        // Lengths over the radius, in 256ths, from their two scales.
        let radius_or_one = radius.max(1);
        let forwards = (along(velocity, direction) << (8 - RADIUS_SHIFT)).div(radius_or_one);
        let attempt = (step << (8 - RADIUS_SHIFT)).div(radius_or_one).max(1);
        let heads = walks & !direction.eq(0);

        let before = Lanes::<B>::load(self.tried, at);
        let gained = (Lanes::<B>::load(self.gained, at) + forwards).max(-MOST_LOST);
        // A unit so slow that its steps round to nothing here still gains by walking them.
        let is_free =
            touches.lacks(touch::AHEAD) & along(velocity, direction).gt(step - (step >> 3));
        let restarts = gained.gt(RADIUS - 1) | (is_free & attempt.lt(4)) | (walks & !heads);
        let tried = !restarts & (before + (heads & attempt)).min(i32::from(LAST_LEVEL * LEVEL));
        (!restarts & gained).store_narrow(self.gained, at, |it| it as i16);
        tried.store_u16(self.tried, at);

        let level = tried >> LEVEL.ilog2() as i32;
        let stalled = level.gt(before >> LEVEL.ilog2() as i32);
        let reach = if_direct(guide, radius << (2 + RADIUS_SHIFT - DISTANCE_SHIFT));
        let is_close = distance.lt(reach.max(step >> (DISTANCE_SHIFT - 1)) + 1);
        let is_escort = guide.eq(Guide::Pursuit as i32) & !approaches(block.flags);
        let near = walks & ((is_close & !is_escort) | touches.has(touch::ARRIVED_MATE));
        if (stalled | near).any() {
            let (touches, stalled) = (touches.to_array(), stalled.bits());
            for lane in set_bits(stalled | near.bits()) {
                let event = if stalled >> lane & 1 == 1 { Event::Stalled } else { Event::Near };
                events.push(slot + lane, event(touches[lane]));
            }
        }

        let in_arch = level.gt(0) & block.near_wall & touches.has(touch::LOCKED);
        let in_throng = level.gt(THRONG - 1)
            & touches.has(touch::STANDING_ALLY)
            & touches.lacks(touch::ARRIVED_MATE);
        heads & (in_arch | in_throng) & touches.lacks(touch::BARRIER)
    }
}

#[inline(always)]
fn if_direct<B: Backend>(guide: Lanes<B>, value: Lanes<B>) -> Lanes<B> {
    guide.eq(Guide::Direct as i32) & value
}

#[inline(always)]
fn approaches<B: Backend>(flags: Lanes<B>) -> Lanes<B> {
    flags.has(flag::CLOSING) & flags.lacks(flag::CHASING)
}
