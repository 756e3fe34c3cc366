//! A unit's new velocity.
//!
//! Among others a unit keeps its momentum and drives only weakly, so that a crowd flows like a liquid
//! under low pressure instead of piling up like sand.

use super::block::{Block, Vector};
use super::tuning::{
    DODGE_ANGLE, DODGING_GAIN, FLOW_GAIN, FREE_GAIN, FRICTION, GIVE, LONG_PRESSED_GAIN, LOOSE_GAIN,
    PRESSED_GAIN, SHAKE, SHOVING_GAIN, SIDESTEP_ANGLE, TURN_ANGLE,
};
use crate::movement::traffic::{LAST_LEVEL, LEVEL, touch};
use crate::movement::units::{FASTEST_STEP, Guide, LONGEST_STEP, flag};
use crate::scale::{DIRECTION_SHIFT, DISTANCE_SHIFT, RADIUS_SHIFT};
use crate::simd::{Backend, Lanes, rotate};

/// A wedged unit tries another direction after 2 to the power of this many steps.
const SHAKE_SHIFT: i32 = 4;
/// The least that an idle unit moves, in 1/16,384 cell a step. Slower, its braking would round to
/// nothing and it would creep for ever.
const SLOWEST_DRIFT: i32 = 10;
/// From the velocity of a unit that presses on an enemy to what it loses of that in a step.
const GRIP_SHIFT: i32 = 4;
/// From the square of a level of restlessness to the friction that it adds.
const SETTLING_SHIFT: i32 = 7;

/// The tick, and the ticks in a second.
#[derive(Clone, Copy)]
pub(super) struct Time {
    pub(super) ticks: u32,
    pub(super) rate: u32,
}

/// The new velocity of the units from `slot` on, before it is restrained.
#[inline(always)]
pub(super) fn accelerate<B: Backend>(block: &Block<B>, slot: usize, time: Time) -> Vector<B> {
    let Block { velocity: [vx, vy], flags, step, steps, .. } = *block;
    let (mut want, mut gain) = intent(block);
    let knocked = flags.has(flag::KNOCKED);
    if knocked.any() {
        // It stops in about a quarter of a second.
        let braking = Lanes::splat(4 * 256).div(steps.max(1) * time.rate as i32).max(1).min(256);
        (want, gain) = ([!knocked & want[0], !knocked & want[1]], knocked.select(braking, gain));
    }
    let mut velocity = [
        vx + ((want[0] - vx) * gain).round_shift(8) + block.push[0],
        vy + ((want[1] - vy) * gain).round_shift(8) + block.push[1],
    ];

    // Discs form an arch over a narrow gate, which would stand long if nothing shook it.
    let wedged = flags.has(flag::WEDGED);
    if wedged.any() {
        let period = ((steps * time.ticks as i32) >> SHAKE_SHIFT) * 0x1e37_79b1;
        let noise = (Lanes::<B>::from([0, 1, 2, 3, 4, 5, 6, 7]) + slot as i32 + period).scramble();
        let strength = wedged & (step >> RADIUS_SHIFT).dot(SHAKE) >> 10;
        velocity = [
            velocity[0] + noise.dot(strength).round_shift(9),
            velocity[1] + noise.dot(strength << 16).round_shift(9),
        ];
    }
    velocity
}

/// The velocity that each unit wants, and how much of the way to it the unit goes.
#[inline(always)]
fn intent<B: Backend>(block: &Block<B>) -> (Vector<B>, Lanes<B>) {
    let Block { velocity, flags, radius, step, touches, deepest, direction, turn, .. } = *block;
    let (left, right) = (touches.has(touch::LEFT), touches.has(touch::RIGHT));
    let remaining = block.distance.min(1 << 20) << DISTANCE_SHIFT;
    let to_land = block.is_long.select(remaining >> 1, remaining);
    let (stands, is_exact) = (direction.eq(0), block.guide.eq(Guide::Detour as i32));

    // It presses on less the deeper it is into whoever is ahead.
    let give = (radius.dot(GIVE) >> 8).max(1);
    let throttle = (Lanes::splat(256) - (deepest << 8).div(give)).max(0);
    let speed = (step.min(to_land) * throttle) >> 8;

    let headway = (along(velocity, direction).max(0).min(step) << 7).div(step.max(1));
    let pressed = block.is_long.select(LONG_PRESSED_GAIN, PRESSED_GAIN);
    let flow = block.is_long.select(2 * FLOW_GAIN, FLOW_GAIN);
    let mut hindered =
        deepest.gt(0).select(pressed, LOOSE_GAIN) + (headway.dot(headway).dot(flow) >> 14);

    // It bears right among oncoming allies, and to the open side of one who is in its way.
    let mut way = [direction.low(), direction.high()];
    if (touches.has(touch::OBSTACLE | touch::ONCOMING) | turn.gt(0)).any() {
        let has_obstacle = touches.has(touch::OBSTACLE);
        let dodges = has_obstacle & remaining.gt(radius << RADIUS_SHIFT) & (left ^ right);
        let sidestep = touches.has(touch::ONCOMING) & SIDESTEP_ANGLE;
        let bearing = (turn.dot(TURN_ANGLE) >> 8).max(sidestep);
        // A wall may be on that side. Then it presses on, and so pushes or finds what stops it.
        let dodge = !is_exact
            & block.tried.lt(i32::from(LEVEL / 2))
            & left.select(DODGE_ANGLE, -DODGE_ANGLE);
        // Latecomers skirt the crowd at their goal, on the side that they drift to, and so keep it round.
        let skirts = touches.has(touch::ARRIVED_MATE)
            & has_obstacle
            & !is_exact
            & remaining.gt(radius << (RADIUS_SHIFT + 3));
        let drifts_right = along(velocity, (-direction.high()).pack(direction)).gt(0);
        let skirt = drifts_right.select(DODGE_ANGLE, -DODGE_ANGLE);
        way = rotate(direction, skirts.select(skirt, dodges.select(dodge, bearing)));
        let dodges = dodges | skirts;
        let shoves = (touches & (touch::STANDING_ALLY | touch::ARRIVED_MATE | touch::BLOCKED_MATE))
            .eq(touch::STANDING_ALLY);
        let turning = hindered.max(shoves & SHOVING_GAIN) + (turn.dot(FLOW_GAIN) >> 8);
        hindered = (dodges | (has_obstacle & is_exact) | touches.has(touch::SLOWER))
            .select(DODGING_GAIN, turning);
    }
    if stands.any() {
        // Those who stand coast while they are into each other, so that a crowd packs. But not far
        // from a post, or at their target.
        let slight = flags.has(flag::DISPLACED).select(give >> 1, give >> 3);
        let coasting = deepest.gt(slight).select(PRESSED_GAIN, SHOVING_GAIN);
        let is_at_target = flags.has(flag::CLOSING) & flags.lacks(flag::BLOCKED);
        hindered = stands.select(is_at_target.select(FREE_GAIN, coasting), hindered);
    }

    let gain = (left | right).select(hindered, FREE_GAIN);
    // A group sets out as one, and a unit lands exactly.
    let at_once =
        (flags.has(flag::FRESH) & deepest.lt(give >> 1)) | (!stands & to_land.lt(step + 1));
    (
        [
            (way[0] * speed).round_shift(DIRECTION_SHIFT),
            (way[1] * speed).round_shift(DIRECTION_SHIFT),
        ],
        at_once.select(256, gain),
    )
}

/// The part of a velocity, within `FASTEST_STEP`, that is in a direction.
#[inline(always)]
pub(super) fn along<B: Backend>([x, y]: Vector<B>, direction: Lanes<B>) -> Lanes<B> {
    (x >> 2).pack(y >> 2).dot(direction) >> (DIRECTION_SHIFT - 2)
}

/// A velocity with `speed` in a direction taken out of it.
#[inline(always)]
fn without<B: Backend>([x, y]: Vector<B>, direction: Lanes<B>, speed: Lanes<B>) -> Vector<B> {
    [
        (x - (direction.low() * (speed >> 2)).round_shift(DIRECTION_SHIFT - 2))
            .within(FASTEST_STEP),
        (y - (direction.high() * (speed >> 2)).round_shift(DIRECTION_SHIFT - 2))
            .within(FASTEST_STEP),
    ]
}

/// The velocity bounded from above and from below, and the mask of units that a knock still carries.
#[inline(always)]
pub(super) fn restrain<B: Backend>(block: &Block<B>) -> (Vector<B>, Lanes<B>) {
    let Block { velocity: [vx, vy], flags, radius, step, touches, direction, .. } = *block;
    let knocked = flags.has(flag::KNOCKED);
    let mut velocity = [vx.within(FASTEST_STEP), vy.within(FASTEST_STEP)];

    // An enemy that walks against it stops it, and drives it back only out of a deep overlap.
    let resists =
        touches.has(touch::OPPOSED) & !knocked & block.deepest.lt(radius.dot(GIVE + GIVE / 4) >> 8);
    if resists.any() {
        velocity = without(velocity, direction, resists & along(velocity, direction).min(0));
        // Two fronts grip each other a little.
        let grips = resists & block.deepest.gt(0);
        velocity = [
            velocity[0] - (grips & velocity[0].round_shift(GRIP_SHIFT)),
            velocity[1] - (grips & velocity[1].round_shift(GRIP_SHIFT)),
        ];
    }
    // And no pressure from behind drives it through one that won't give way.
    let is_stopped = touches.has(touch::BARRIER) & block.deepest.gt(radius >> 1);
    if is_stopped.any() {
        velocity = without(velocity, direction, is_stopped & along(velocity, direction).max(0));
    }
    let [vx, vy] = velocity;
    let pair = vx.round_shift(2).pack(vy.round_shift(2));
    let squared = pair.dot(pair);

    // Pushes carry a unit little faster than it walks, unless it is knocked, or stands in a heap.
    let (stands, flung) = (direction.eq(0), (radius << RADIUS_SHIFT).min(LONGEST_STEP));
    let crushed = touches.has(touch::CRUSHED) & (step + (step >> 2) + (step >> 3)).min(flung >> 1);
    let limit = knocked.select(flung, (step + (step >> 3)).max(crushed)) >> 2;
    let too_fast = squared.gt(limit.dot(limit));
    if too_fast.any() {
        let scale = too_fast.select((limit << 9).div(squared.sqrt().max(1)), 512);
        velocity = [(vx * scale).round_shift(9), (vy * scale).round_shift(9)];
    }

    if stands.any() {
        let moves = !(stands & !knocked & squared.lt(least_squared(block, limit)));
        velocity = [moves & velocity[0], moves & velocity[1]];
    }
    let slow = (step >> 5).max(radius >> 4);
    (velocity, squared.gt(slow.dot(slow)))
}

/// The square of the least speed of a unit that stands. The longer it has been shoved about, the more
/// it takes to move it. So even a crowd that has too little room comes to rest.
#[inline(always)]
fn least_squared<B: Backend>(block: &Block<B>, limit: Lanes<B>) -> Lanes<B> {
    let level = block.tried >> LEVEL.ilog2() as i32;
    let friction = level
        .lt(i32::from(LAST_LEVEL))
        .select((level.dot(level) >> SETTLING_SHIFT) + FRICTION, 0x7fff);
    let least =
        ((block.step >> 2).dot(friction) >> 8).max((limit >> 1).min(SLOWEST_DRIFT)).min(0x7fff);
    // Its pushes are half as strong in a long step, and it is to rest as loosely.
    let least = block.is_long.select((least + 1) >> 1, least);
    least.dot(least)
}
