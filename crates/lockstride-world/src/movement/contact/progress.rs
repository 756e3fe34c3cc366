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
/// A unit that gains so many radii without getting so many from where it was gains nothing.
const MOST_LAPS: i32 = 16;
const HAUNT: i32 = 6;
/// From a position to a quarter of a cell.
const HAUNT_SHIFT: i32 = 14;
/// The level of a stall from which a unit shakes itself free of idle allies.
const THRONG: i32 = 5;
/// The level from which one that is in range is no longer jostled at all.
const MOST_JOSTLED: u16 = 32;

/// The columns of a job that hold its units' stalls.
pub(super) struct Stalls<'a> {
    pub(super) gained: &'a mut [i16],
    pub(super) tried: &'a mut [u16],
    pub(super) haunt: &'a mut [u16],
    pub(super) laps: &'a mut [u8],
}

impl Stalls<'_> {
    /// Counts a step with `velocity` of the units from `slot` on. Gives the mask of the wedged.
    #[inline(always)]
    pub(super) fn count<B: Backend>(
        &mut self,
        block: &Block<B>,
        velocity: Vector<B>,
        walks: Lanes<B>,
        (slot, rate): (usize, u32),
        events: &mut Events,
    ) -> Lanes<B> {
        let Block { at, radius, step, touches, direction, distance, guide, .. } = *block;
        let forwards = in_radii(along(velocity, direction), radius);
        let mut attempt = in_radii(step, radius).max(1);
        let is_stuck = block.tried.gt(i32::from(2 * LEVEL));
        if is_stuck.any() {
            // However large and slow it is, it then goes up a level in a second.
            let least = Lanes::splat(LEVEL.into()).div(block.steps.max(1) * rate as i32);
            attempt = attempt.max(is_stuck & least);
        }
        let heads = walks & !direction.eq(0);

        // One that has been counted to the end while it stood can still stall when it walks on.
        let before = (heads & block.tried.eq(i32::from(LAST_LEVEL * LEVEL)))
            .select(i32::from(MOST_JOSTLED * LEVEL), block.tried);
        let gained = (Lanes::<B>::load(self.gained, at) + forwards).max(-MOST_LOST);
        // A unit so slow that its steps round to nothing here still gains by walking them.
        let is_free =
            touches.lacks(touch::AHEAD) & along(velocity, direction).gt(step - (step >> 3));
        let (has_gained, is_there) = (gained.gt(RADIUS - 1), walks & !heads);
        let mut restarts = is_free & attempt.lt(4);
        if has_gained.any() {
            restarts = restarts | (has_gained & !self.circles(block, has_gained));
        }
        // One that is in range is counted as one that stands.
        let is_jostled = is_there & !(velocity[0] | velocity[1]).eq(0);
        let tried = !restarts & (before + ((heads | is_jostled) & attempt));
        let is_over = tried
            .gt(is_jostled.select(i32::from(MOST_JOSTLED * LEVEL), i32::from(LAST_LEVEL * LEVEL)));
        let tried = is_over.select(i32::from(LAST_LEVEL * LEVEL), tried);
        (!(restarts | has_gained) & gained).store_narrow(self.gained, at, |it| it as i16);
        tried.store_u16(self.tried, at);

        let level = tried >> LEVEL.ilog2() as i32;
        let stalled = heads & level.gt(before >> LEVEL.ilog2() as i32);
        let is_pressed_in = approaches(block.flags) & (touches.has(touch::AHEAD) | level.gt(0));
        let reach = (guide.eq(Guide::Direct as i32) | is_pressed_in)
            & radius << (2 + RADIUS_SHIFT - DISTANCE_SHIFT);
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

    /// Counts a step of the units that stand and yet have moved, as if they had tried to walk it.
    #[inline(always)]
    pub(super) fn count_unrest<B: Backend>(&mut self, block: &Block<B>, stands: Lanes<B>) {
        let Block { at, radius, step, touches, turn, .. } = *block;
        let (before, is_pushed) =
            (Lanes::<B>::load(self.tried, at), touches.has(touch::JOSTLED) | turn.gt(0));
        let unrest = (before + in_radii(step, radius).max(1)).min(i32::from(LAST_LEVEL * LEVEL));
        stands.select(!is_pushed & unrest, before).store_u16(self.tried, at);
    }

    /// The mask of those that keep gaining, and stay where they are: they go to and fro, or round.
    #[inline(always)]
    fn circles<B: Backend>(&mut self, block: &Block<B>, has_gained: Lanes<B>) -> Lanes<B> {
        let Block { at, radius, position: [x, y], .. } = *block;
        let (haunt, here) =
            (Lanes::<B>::load(self.haunt, at), [x >> HAUNT_SHIFT, y >> HAUNT_SHIFT]);
        let [dx, dy] = [((here[0] - haunt) << 24) >> 24, ((here[1] - (haunt >> 8)) << 24) >> 24];
        let reach = radius.dot(HAUNT) >> (HAUNT_SHIFT - RADIUS_SHIFT);
        let has_left = has_gained & dx.abs().max(dy.abs()).gt(reach);
        has_left.select((here[0] & 0xff) | here[1] << 8, haunt).store_u16(self.haunt, at);
        let laps = !has_left & (Lanes::<B>::load(self.laps, at) - has_gained).min(MOST_LAPS);
        laps.store_narrow(self.laps, at, |it| it as u8);
        laps.eq(MOST_LAPS)
    }
}

/// A length at the scale of positions, in 256ths of a radius.
#[inline(always)]
fn in_radii<B: Backend>(length: Lanes<B>, radius: Lanes<B>) -> Lanes<B> {
    (length << (8 - RADIUS_SHIFT)).div(radius.max(1))
}

#[inline(always)]
fn approaches<B: Backend>(flags: Lanes<B>) -> Lanes<B> {
    flags.has(flag::CLOSING) & flags.lacks(flag::CHASING)
}
