//! A unit's new velocity.
//!
//! Among others a unit keeps its momentum and drives only weakly, so that a crowd flows like a liquid
//! under low pressure instead of piling up like sand.

use super::{Block, Rules};
use crate::revision1::crowd::touch;
use crate::revision1::crowd::{FASTEST_STEP, LONGEST_STEP, Tuning};
use crate::revision1::units::flag;
use crate::scale::{DIRECTION_SHIFT, DISTANCE_SHIFT, RADIUS_SHIFT};
use crate::simd::{Backend, Lanes, rotate};

/// A wedged unit tries another direction after this many steps.
const SHAKE_PERIOD: u32 = 16;
/// The least that an idle unit moves, in 1/16,384 cell a step. Slower, its braking would round to
/// nothing and it would creep for ever.
const SLOWEST_DRIFT: i32 = 10;

type Vector<B> = [Lanes<B>; 2];

/// The new velocity of the units from `slot` on, before it is restrained.
#[inline(always)]
pub(super) fn accelerate<B: Backend>(
    rules: &Rules<'_>,
    block: &Block<B>,
    slot: usize,
    waited: &[u16],
) -> Vector<B> {
    let Block { velocity: [vx, vy], flags, step, .. } = *block;
    let (want, mut gain) = intent(&rules.tuning, block, waited);
    let knocked = flags.has(flag::KNOCKED);
    gain = knocked.select(rules.knock_gain, gain);
    let mut velocity = [
        vx + (((!knocked & want[0]) - vx) * gain).round_shift(8) + block.push[0],
        vy + (((!knocked & want[1]) - vy) * gain).round_shift(8) + block.push[1],
    ];

    // Discs form an arch over a narrow gate, which would stand for ever if nothing shook it.
    let wedged = flags.has(flag::WEDGED);
    if wedged.any() {
        let seed = (rules.steps / SHAKE_PERIOD).wrapping_mul(0x9e37_79b1).wrapping_add(slot as u32);
        let noise = (Lanes::<B>::from([0, 1, 2, 3, 4, 5, 6, 7]) + seed as i32).scramble();
        let strength = wedged & (step >> RADIUS_SHIFT).dot(i32::from(rules.tuning.shake)) >> 10;
        velocity = [
            velocity[0] + noise.dot(strength).round_shift(9),
            velocity[1] + noise.dot(strength << 16).round_shift(9),
        ];
    }
    velocity
}

/// The velocity that each unit wants, and how much of the way to it the unit goes.
#[inline(always)]
fn intent<B: Backend>(tuning: &Tuning, block: &Block<B>, waited: &[u16]) -> (Vector<B>, Lanes<B>) {
    let Block { velocity: [vx, vy], flags, radius, step, touches, deepest, direction, .. } = *block;
    let (left, right) = (touches.has(touch::BLOCKED_LEFT), touches.has(touch::BLOCKED_RIGHT));
    let remaining = block.distance.min(1 << 20) << DISTANCE_SHIFT;
    let stands = direction.eq(0);

    // It presses on less the deeper it is into whoever is ahead.
    let give = (radius.dot(i32::from(tuning.give)) >> 8).max(1);
    let throttle = (Lanes::splat(256) - (deepest << 8).div(give)).max(0);
    let speed = (step.min(remaining) * throttle) >> 8;

    let forwards = (vx >> 2).pack(vy >> 2).dot(direction) >> (DIRECTION_SHIFT - 2);
    let headway = (forwards.max(0).min(step) << 7).div(step.max(1));
    let mut hindered =
        deepest.gt(0).select(i32::from(tuning.blocked_gain), i32::from(tuning.loose_gain))
            + (headway.dot(headway).dot(i32::from(tuning.flow_gain)) >> 14);

    // It bears right among oncoming allies, and to the open side of one who stands in its way.
    let mut way = [direction.low(), direction.high()];
    if (touches.has(touch::OBSTACLE | touch::ONCOMING) | block.turn.gt(0)).any() {
        let may_dodge = touches.has(touch::OBSTACLE)
            & remaining.gt(radius << RADIUS_SHIFT)
            & flags.lacks(flag::PINNED);
        let mut dodges = may_dodge & (left ^ right);
        let sidestep = touches.has(touch::ONCOMING) & i32::from(tuning.sidestep_angle);
        let bearing = (block.turn.dot(i32::from(tuning.turn_angle)) >> 8).max(sidestep);
        let dodge = i32::from(tuning.dodge_angle);
        let mut slope = dodges.select(left.select(dodge, -dodge), bearing);
        let alone = may_dodge & touches.lacks(touch::WALKER);
        if alone.any() {
            let detour = alone & detour(tuning, block, waited);
            (slope, dodges) = (detour.eq(0).select(slope, detour), dodges | !detour.eq(0));
        }
        way = rotate(direction, slope);
        let turning = hindered + (block.turn.dot(i32::from(tuning.turn_gain)) >> 8);
        hindered = dodges.select(i32::from(tuning.dodging_gain), turning);
    }
    let gain = (left | right)
        .select(stands.select(i32::from(tuning.idle_gain), hindered), i32::from(tuning.free_gain));
    // A group sets out as one, and a unit lands exactly.
    let at_once =
        (flags.has(flag::FRESH) & deepest.lt(give >> 1)) | (!stands & remaining.lt(step + 1));
    (
        [
            (way[0] * speed).round_shift(DIRECTION_SHIFT),
            (way[1] * speed).round_shift(DIRECTION_SHIFT),
        ],
        at_once.select(256, gain),
    )
}

/// The slope at which a unit feels its way along those who bar it, or 0. Dodging alone would leave it
/// in the notch between two. It tries the right, then the left, and then stands.
#[inline(always)]
fn detour<B: Backend>(tuning: &Tuning, block: &Block<B>, waited: &[u16]) -> Lanes<B> {
    let Block { at, radius, step, touches, distance, .. } = *block;
    let tried = (Lanes::<B>::load(waited, at) * step) >> RADIUS_SHIFT;
    let (leg, angle) = (radius.dot(i32::from(tuning.detour_radii)), i32::from(tuning.detour_angle));
    let (first, second) = (tried.lt(leg << 1), tried.lt(leg << 2));
    let rightwards = tried.gt(leg) & first & touches.has(touch::BLOCKED_RIGHT);
    let leftwards = !first & second & touches.has(touch::BLOCKED_LEFT);
    let is_far = distance.gt(radius << (2 + RADIUS_SHIFT - DISTANCE_SHIFT));
    is_far & touches.has(touch::BARRIER) & ((rightwards & angle) | (leftwards & -angle))
}

/// The velocity bounded from above and from below, and the mask of units that a knock still carries.
#[inline(always)]
pub(super) fn restrain<B: Backend>(tuning: &Tuning, block: &Block<B>) -> (Vector<B>, Lanes<B>) {
    let Block { velocity: [vx, vy], flags, radius, step, touches, .. } = *block;
    let knocked = flags.has(flag::KNOCKED);
    let mut velocity @ [vx, vy] = [vx.within(FASTEST_STEP), vy.within(FASTEST_STEP)];
    let pair = vx.round_shift(2).pack(vy.round_shift(2));
    let squared = pair.dot(pair);

    // Pushes carry a unit little faster than it walks, unless it is knocked or crushed.
    let flung = (radius << RADIUS_SHIFT).min(LONGEST_STEP);
    let pushed = (step + (step >> 3)).max(touches.has(touch::CRUSHED) & (flung >> 1));
    let limit = knocked.select(flung, pushed) >> 2;
    let too_fast = squared.gt(limit.dot(limit));
    if too_fast.any() {
        let scale = too_fast.select((limit << 9).div(squared.sqrt().max(1)), 512);
        velocity = [(vx * scale).round_shift(9), (vy * scale).round_shift(9)];
    }

    let stands = block.direction.eq(0);
    let idle = stands & i32::from(tuning.idle_friction);
    let friction = flags.has(flag::PINNED).select(i32::from(tuning.pinned_friction), idle);
    let least = ((step >> 2).dot(friction) >> 8).max(stands & SLOWEST_DRIFT);
    let moves = !squared.lt(least.dot(least));
    let slow = (step >> 5).max(radius >> 4);
    ([moves & velocity[0], moves & velocity[1]], squared.gt(slow.dot(slow)))
}
