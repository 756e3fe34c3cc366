//! Whether a unit is getting anywhere, and whether it may have arrived.

use super::block::{Block, Vector};
use super::drive::along;
use crate::movement::traffic::{
    BREAKS_RANKS, JOSTLED, LAST_LEVEL, LEVEL, WEIGHS, WEIGHS_AGAIN, touch,
};
use crate::movement::units::{Guide, flag};
use crate::scale::{DISTANCE_SHIFT, RADIUS_SHIFT};
use crate::simd::{Backend, Lanes};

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
const MOST_JOSTLED: i32 = (JOSTLED * LEVEL) as i32;
const LAST: i32 = (LAST_LEVEL * LEVEL) as i32;
/// One step in so many is counted, for them all. It is odd, so that trembling isn't taken for progress.
pub(super) const SAMPLE: i32 = 3;

/// The columns of a job that hold its units' stalls.
pub(super) struct Stalls<'a> {
    pub(super) gained: &'a mut [i16],
    pub(super) tried: &'a mut [u16],
    pub(super) haunt: &'a mut [u16],
    pub(super) laps: &'a mut [u8],
}

impl Stalls<'_> {
    /// Counts [`SAMPLE`] steps like this one, with `velocity`. Gives the mask of the units whose
    /// stalls have risen to a level that calls for a decision.
    #[inline(always)]
    pub(super) fn count<B: Backend>(
        &mut self,
        block: &Block<B>,
        velocity: Vector<B>,
        walks: Lanes<B>,
        rate: u32,
    ) -> Lanes<B> {
        let Block { at, radius, step, touches, direction, .. } = *block;
        let (heads, is_there) = (walks & !direction.eq(0), walks & direction.eq(0));
        let speed = along(velocity, direction);
        let mut attempt = in_radii(step, radius).max(1);
        // A unit so slow that its steps round to nothing here still gains by walking them.
        let crawls = attempt.lt(4) & touches.lacks(touch::AHEAD) & speed.gt(step - (step >> 3));
        attempt = block.tried.gt(i32::from(2 * LEVEL)).select(paced(block, attempt, rate), attempt);

        let forwards = in_radii(speed, radius).dot(sampled_ticks(block));
        let gained = (Lanes::<B>::load(self.gained, at) + forwards).max(-MOST_LOST);
        let has_gained = gained.gt(RADIUS - 1);
        let restarts = walks & (crawls | (has_gained & !self.circles(block, has_gained)));
        (!(restarts | has_gained) & gained).store_narrow(self.gained, at, |it| it as i16);

        // One that has been counted to the end while it stood can still stall when it walks on.
        let before = (heads & block.tried.eq(LAST)).select(MOST_JOSTLED, block.tried);
        // One that is in range is counted as one that stands.
        let is_jostled = is_there & !(velocity[0] | velocity[1]).eq(0);
        let tried =
            !restarts & (before + ((heads | is_jostled) & attempt.dot(sampled_ticks(block))));
        let tried = tried.gt(is_jostled.select(MOST_JOSTLED, LAST)).select(LAST, tried);
        tried.store_u16(self.tried, at);

        // In the thick of a crowd that goes its way, few levels give it anything to decide.
        let is_in_throng = touches.has(touch::AHEAD)
            & touches.lacks(!(touch::AHEAD | touch::CRUSHED | touch::SLOWER))
            & block.flags.lacks(flag::CLOSING)
            & !block.near_wall;
        let level = level_of(tried);
        let is_decisive = (level & i32::from(WEIGHS_AGAIN - 1)).eq(i32::from(WEIGHS))
            | level.eq(i32::from(BREAKS_RANKS));
        heads & level.gt(level_of(before)) & (is_decisive | !is_in_throng)
    }

    /// Counts as many steps of the units that stand and yet have moved, as if they had tried to walk.
    #[inline(always)]
    pub(super) fn count_unrest<B: Backend>(
        &mut self,
        block: &Block<B>,
        stands: Lanes<B>,
        rate: u32,
    ) {
        let Block { at, radius, step, touches, turn, .. } = *block;
        let (before, is_pushed) =
            (Lanes::<B>::load(self.tried, at), touches.has(touch::JOSTLED) | turn.gt(0));
        let unrest = (before
            + paced(block, in_radii(step, radius), rate).dot(sampled_ticks(block)))
        .min(LAST);
        stands.select(!is_pushed & unrest, before).store_u16(self.tried, at);
    }

    /// The mask of those that keep gaining, and stay where they are: they go to and fro, or round.
    #[inline(always)]
    fn circles<B: Backend>(&mut self, block: &Block<B>, has_gained: Lanes<B>) -> Lanes<B> {
        let Block { at, radius, position: [x, y], .. } = *block;
        let laps = (Lanes::<B>::load(self.laps, at) - has_gained).min(MOST_LAPS);
        let (haunt, here) =
            (Lanes::<B>::load(self.haunt, at), [x >> HAUNT_SHIFT, y >> HAUNT_SHIFT]);
        let [dx, dy] = [((here[0] - haunt) << 24) >> 24, ((here[1] - (haunt >> 8)) << 24) >> 24];
        let reach = radius.dot(HAUNT) >> (HAUNT_SHIFT - RADIUS_SHIFT);
        let has_left = has_gained & dx.abs().max(dy.abs()).gt(reach);
        has_left.select((here[0] & 0xff) | here[1] << 8, haunt).store_u16(self.haunt, at);
        let laps = !has_left & laps;
        laps.store_narrow(self.laps, at, |it| it as u8);
        laps.eq(MOST_LAPS)
    }
}

/// The mask of the walkers that may have arrived.
#[inline(always)]
pub(super) fn are_near<B: Backend>(block: &Block<B>, walks: Lanes<B>) -> Lanes<B> {
    let Block { radius, step, touches, distance, guide, flags, tried, .. } = *block;
    let (widely, closely) =
        (radius << (2 + RADIUS_SHIFT - DISTANCE_SHIFT), step >> (DISTANCE_SHIFT - 1));
    let meets_arrived = touches.has(touch::ARRIVED_MATE);
    if !(distance.lt(widely.max(closely) + 1) | meets_arrived).any() {
        return Lanes::splat(0);
    }
    let approaches = flags.has(flag::CLOSING) & flags.lacks(flag::CHASING);
    let is_pressed_in = approaches & (touches.has(touch::AHEAD) | level_of(tried).gt(0));
    let reach = (guide.eq(Guide::Direct as i32) | is_pressed_in) & widely;
    let is_close = distance.lt(reach.max(closely) + 1);
    let is_escort = guide.eq(Guide::Pursuit as i32) & !approaches;
    walks & !guide.eq(Guide::Led as i32) & ((is_close & !is_escort) | meets_arrived)
}

/// The mask of the walkers that are part of an arch over a gate, or caught among idle allies.
#[inline(always)]
pub(super) fn are_wedged<B: Backend>(block: &Block<B>, walks: Lanes<B>) -> Lanes<B> {
    let (touches, level) = (block.touches, level_of(block.tried));
    let in_arch = level.gt(block.near_wall.select(0, 2)) & touches.has(touch::LOCKED);
    let among_idle = level.gt(THRONG - 1)
        & touches.has(touch::STANDING_ALLY)
        & touches.lacks(touch::ARRIVED_MATE);
    walks & !block.direction.eq(0) & (in_arch | among_idle) & touches.lacks(touch::BARRIER)
}

/// How many steps of one tick a counted step stands for.
#[inline(always)]
fn sampled_ticks<B: Backend>(block: &Block<B>) -> Lanes<B> {
    block.is_long.select(2 * SAMPLE, SAMPLE)
}

/// What a step adds to a stall, bounded so that a level takes from a quarter of a second to two.
#[inline(always)]
fn paced<B: Backend>(block: &Block<B>, attempt: Lanes<B>, rate: u32) -> Lanes<B> {
    let least = Lanes::splat(i32::from(LEVEL) / 2).div(block.steps.max(1).dot(rate as i32)).max(1);
    attempt.min(least << 3).max(least)
}

#[inline(always)]
fn level_of<B: Backend>(tried: Lanes<B>) -> Lanes<B> {
    tried >> LEVEL.ilog2() as i32
}

/// A length at the scale of positions, in 256ths of a radius.
#[inline(always)]
fn in_radii<B: Backend>(length: Lanes<B>, radius: Lanes<B>) -> Lanes<B> {
    (length << (8 - RADIUS_SHIFT)).div(radius.max(1))
}
