//! Where units face.
//!
//! A unit on its way faces its aim, which costs nothing until somebody asks. The column `facing` is
//! written when it stops. Only a unit with a turning rate is turned tick by tick.

use lockstride_math::Angle;

use super::pacing::Throttles;
use super::state::State;
use super::units::{Guide, flag};
use crate::heading::Bearing;
use crate::scale::is_within;

/// A unit walks at full speed while it faces within 15° of its way, and not at all beyond 60°.
const FREE_ANGLE: i32 = 65_536 / 24;
const HALTING_ANGLE: i32 = 65_536 / 6;

impl State {
    #[inline]
    pub(crate) fn facing(&self, slot: usize) -> Bearing {
        self.turning.facing(slot).unwrap_or_else(|| self.wanted_facing(slot))
    }

    /// Has a unit face this way while it stands.
    pub(crate) fn face(&mut self, slot: usize, facing: Bearing) {
        self.units.facing[slot] = facing.0;
    }

    pub(crate) fn set_turn_rate(&mut self, slot: usize, rate: u16) {
        self.turning.set(slot, rate, self.facing(slot));
    }

    /// A unit is about to stop, or to lose its aim.
    #[inline]
    pub(super) fn keep_facing(&mut self, slot: usize) {
        if self.has_heading(slot) {
            self.face(slot, self.facing(slot));
        }
    }

    /// Turns those that take time to, and holds back the ones that have far to turn.
    pub(super) fn turn_units(&mut self, throttles: &mut Throttles) {
        let (tick, ticks) = (u64::from(self.ticks % self.rate), u64::from(self.rate));
        for slot in 0..self.turning.rate.len() {
            let Some(facing) = self.turning.facing(slot) else { continue };
            let wanted = self.wanted_facing(slot);
            if facing == wanted {
                continue;
            }
            // The ticks of a second add up to the rate.
            let a_second = (u64::from(self.turning.rate[slot]) << 16) / 360;
            let most = (a_second * (tick + 1) / ticks - a_second * tick / ticks).min(1 << 15);
            let most = Angle::from_raw((most << 16) as i32);
            let turned = Bearing::of(facing.angle().turn_towards(wanted.angle(), most));
            self.turning.facing[slot] = turned.0;
            if self.has_heading(slot) {
                let left = i32::from(wanted.0.wrapping_sub(turned.0) as i16).abs();
                let share = (HALTING_ANGLE - left).clamp(0, HALTING_ANGLE - FREE_ANGLE);
                let step = self.units.step[slot] * share / (HALTING_ANGLE - FREE_ANGLE);
                throttles.shorten(&mut self.units, slot, step);
            }
        }
    }

    /// One that only steps aside, or back to its post, doesn't turn.
    #[inline]
    fn has_heading(&self, slot: usize) -> bool {
        self.units.has(slot, flag::ORDERED | flag::CHASING) && !self.units.has(slot, flag::STANDS)
    }

    #[inline]
    fn wanted_facing(&self, slot: usize) -> Bearing {
        let heading = if self.has_heading(slot) { self.heading(slot) } else { None };
        heading.unwrap_or(Bearing(self.units.facing[slot]))
    }

    fn heading(&self, slot: usize) -> Option<Bearing> {
        let (units, at) = (&self.units, self.units.position(slot));
        let aim = match units.guide(slot) {
            Guide::Pursuit => self.goal(slot).map_or(units.aim(slot), |goal| goal.nearest(at)),
            Guide::Led => match self.facing_in_formation(slot) {
                Some(facing) => return Some(facing),
                None => units.aim(slot),
            },
            _ => units.aim(slot),
        };
        // On its aim, it faces the way that it came.
        let way = if is_within(at, aim, units.reach(slot) / 16) {
            [units.vx[slot], units.vy[slot]]
        } else {
            [aim[0] - at[0], aim[1] - at[1]]
        };
        (way != [0; 2]).then(|| Bearing::along(way))
    }
}
