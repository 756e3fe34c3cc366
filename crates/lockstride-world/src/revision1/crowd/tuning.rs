//! The numbers that shape a crowd's movement, and how many steps a tick takes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::revision1::units::Units;
use crate::scale::{CELL, widen};

/// The farthest that a unit walks in a step.
pub(crate) const LONGEST_STEP: i32 = 3 * CELL / 2;
/// The farthest that anything moves it along an axis, so that a velocity fits an `i16` in contacts.
pub(crate) const FASTEST_STEP: i32 = 2 * CELL - 4;
/// The most steps in a tick. Units that would need more walk slower.
pub(crate) const MOST_STEPS: u32 = 32;

/// Stored with each world, so that a match keeps the numbers that it began with. Each is a fraction
/// of 256 unless it says otherwise, and applies per step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Tuning {
    /// The longest step, as a share of the radius.
    pub(crate) stride: u8,
    /// The share of an overlap that turns into a push.
    pub(crate) stiffness: u8,
    /// The share of a closing speed that turns into a push on both units.
    pub(crate) damping: u8,
    /// The share of a closing speed that brakes the unit that walks in.
    pub(crate) braking: u8,
    /// The overlap, as a share of the radius, at which a unit stops pressing on.
    pub(crate) give: u8,
    /// The least share of a push, in 128ths, that a unit which stands takes from an ally that walks.
    pub(crate) idle_share: u8,
    /// How much of the way to its wanted velocity a unit goes when nobody is ahead,
    pub(crate) free_gain: u8,
    /// when somebody is near ahead,
    pub(crate) loose_gain: u8,
    /// when it presses on them,
    pub(crate) blocked_gain: u8,
    /// when it steps round somebody who stands,
    pub(crate) dodging_gain: u8,
    /// and when it wants to stand but touches others.
    pub(crate) idle_gain: u8,
    /// What is added to the gain of a blocked unit that still moves at full speed,
    pub(crate) flow_gain: u8,
    /// and to that of one at full turn.
    pub(crate) turn_gain: u8,
    /// What a step against oncoming allies adds to a unit's turn.
    pub(crate) turn_rise: u8,
    /// What a turn loses in passing back to a mate.
    pub(crate) turn_loss: u8,
    /// What a turn loses in a step.
    pub(crate) turn_fade: u8,
    /// The turn at which a unit leaves its formation.
    pub(crate) turn_disorder: u8,
    /// Angles, as the tangent of their half in 64ths: of a full turn,
    pub(crate) turn_angle: u8,
    /// of the first step aside from an oncoming ally,
    pub(crate) sidestep_angle: u8,
    /// of a step round somebody who stands,
    pub(crate) dodge_angle: u8,
    /// and of a detour along several.
    pub(crate) detour_angle: u8,
    /// How many radii a barred unit tries to walk before a detour, and how far that goes either way.
    pub(crate) detour_radii: u8,
    /// How many radii a unit may try to walk without gaining two, before it can count as wedged,
    pub(crate) wedge_radii: u8,
    /// before it counts as stalled,
    pub(crate) stall_radii: u8,
    /// before it counts as stuck,
    pub(crate) stuck_radii: u8,
    /// and before it gives up short of its goal.
    pub(crate) patience_radii: u8,
    /// How far beyond the disc that its arrived mates would fill a unit may stop against them.
    pub(crate) looseness: u8,
    /// The share of its step below which a pinned unit doesn't move,
    pub(crate) pinned_friction: u8,
    /// and below which one that stands doesn't.
    pub(crate) idle_friction: u8,
    /// The share of its step, in 1024ths, by which a wedged unit shakes,
    pub(crate) shake: u8,
    /// and that of its radius by which it draws itself in.
    pub(crate) squeeze: u8,
}

impl Tuning {
    pub(crate) const DEFAULT: Self = Self {
        stride: 108,
        stiffness: 230,
        damping: 32,
        braking: 48,
        give: 32,
        idle_share: 64,
        free_gain: 128,
        loose_gain: 16,
        blocked_gain: 5,
        dodging_gain: 64,
        idle_gain: 5,
        flow_gain: 20,
        turn_gain: 20,
        turn_rise: 8,
        turn_loss: 2,
        turn_fade: 8,
        turn_disorder: 64,
        turn_angle: 84,
        sidestep_angle: 32,
        dodge_angle: 40,
        detour_angle: 76,
        detour_radii: 9,
        wedge_radii: 4,
        stall_radii: 19,
        stuck_radii: 40,
        patience_radii: 56,
        looseness: 28,
        pinned_friction: 40,
        idle_friction: 3,
        shake: 144,
        squeeze: 20,
    };

    pub(crate) fn is_valid(&self) -> bool {
        self.stride > 0 && self.squeeze <= 128 && self.idle_share <= 64
    }
}

/// How many units have each pace: speed over radius, in 256ths a second.
#[derive(Clone, Debug, Default)]
pub(crate) struct Paces(BTreeMap<u32, u32>);

impl Paces {
    pub(crate) fn add(&mut self, units: &Units, slot: usize) {
        *self.0.entry(pace(units, slot)).or_default() += 1;
    }

    pub(crate) fn remove(&mut self, units: &Units, slot: usize) {
        let pace = pace(units, slot);
        match self.0.get_mut(&pace) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(self.0.remove(&pace)),
        }
    }

    /// Enough steps that no unit outruns its stride, in a tick of `rate` a second.
    pub(crate) fn steps(&self, tuning: &Tuning, rate: u32) -> u32 {
        let fastest = self.0.last_key_value().map_or(0, |(&pace, _)| pace);
        fastest.div_ceil(u32::from(tuning.stride) * rate).clamp(1, MOST_STEPS)
    }
}

fn pace(units: &Units, slot: usize) -> u32 {
    // The largest units are held back by the longest step, not by their radius.
    let radius = widen(units.radius[slot]).min(2 * LONGEST_STEP) as u32;
    (widen(units.speed[slot]) as u32 * 256).div_ceil(radius)
}
