//! Adding and removing units, and changing their properties.

use lockstride_math::{Fx, Vec2};

use super::state::State;
use super::traffic::Cause;
use super::units::{FASTEST_STEP, Guide, LONGEST_STEP, flag};
use crate::heading::Bearing;
use crate::scale::{Point, RADIUS_SHIFT, to_vec2};
use crate::{SpawnError, SpeedError, UnitId, UnitSpec};

impl State {
    pub(crate) fn spawn(&mut self, at: Point, spec: &UnitSpec) -> Result<UnitId, SpawnError> {
        if !(UnitSpec::MIN_RADIUS..=UnitSpec::MAX_RADIUS).contains(&spec.radius) {
            return Err(SpawnError::Radius(spec.radius));
        }
        SpeedError::check(spec.speed)?;
        self.ground.check_class(spec.class)?;
        let id = self.units.ids.insert();
        self.units.pad();
        self.fill(id.index() as usize, at, spec);
        Ok(id)
    }

    /// Puts a unit in a slot that has just been taken. The radius and the speed are in range.
    pub(crate) fn fill(&mut self, slot: usize, at: Point, spec: &UnitSpec) {
        let units = &mut self.units;
        [units.x[slot], units.y[slot]] = at;
        units.radius[slot] = stored(spec.radius);
        units.speed[slot] = stored(spec.speed);
        units.flags[slot] = flag::AWAKE | flag::MOVED;
        units.set(slot, flag::FLYING, spec.flying);
        units.set(slot, flag::FIRM, units.speed[slot] == 0);
        units.team[slot] = spec.team.number();
        units.layers[slot] = spec.layers.bits();
        units.mask[slot] = spec.mask.bits();
        units.sight[slot] = spec.sight;
        units.facing[slot] = Bearing::of(spec.facing).0;
        self.turning.set(slot, spec.turn_rate, Bearing::of(spec.facing));
        units.class[slot] = spec.class.number();
        units.pace(slot, self.rate);
        self.largest_radius = self.largest_radius.max(units.radius[slot]);
        self.tiles.insert(units, slot);
    }

    pub(crate) fn remove(&mut self, slot: usize) {
        if !self.units.is_off_map(slot) {
            self.leave_map(slot);
        }
        self.turning.set(slot, 0, Bearing::default());
        self.units.remove(self.units.id(slot));
    }

    pub(crate) fn leave_map(&mut self, slot: usize) {
        self.dismiss(slot);
        self.exits.remove(&(slot as u32));
        self.tiles.remove(&self.units, slot);
        let units = &mut self.units;
        for column in [&mut units.x, &mut units.y, &mut units.vx, &mut units.vy] {
            column[slot] = 0;
        }
        (units.turn[slot], units.gait[slot]) = (0, 0);
        units.flags[slot] &= flag::FLYING | flag::FIRM;
        units.guide[slot] = Guide::OffMap as u8;
    }

    pub(crate) fn enter_map(&mut self, slot: usize, at: Point) {
        let units = &mut self.units;
        [units.x[slot], units.y[slot]] = at;
        units.guide[slot] = Guide::Direct as u8;
        units.set(slot, flag::AWAKE | flag::MOVED, true);
        units.pace(slot, self.rate);
        self.tiles.insert(units, slot);
    }

    pub(crate) fn set_speed(&mut self, slot: usize, speed: Fx) -> Result<(), SpeedError> {
        SpeedError::check(speed)?;
        if speed == Fx::ZERO {
            self.keep_facing(slot);
        }
        let units = &mut self.units;
        units.speed[slot] = stored(speed);
        units.set(slot, flag::FIRM, units.speed[slot] == 0 || units.has(slot, flag::HOLDING));
        self.pace_again(slot, self.rate);
        if self.units.speed[slot] == 0 && self.units.has(slot, flag::DISPLACED) {
            self.settle(slot);
        } else if matches!(self.waits.cause(slot), Some(Cause::Lame)) && speed > Fx::ZERO {
            self.release(slot);
        }
        self.stir(slot);
        Ok(())
    }

    pub(crate) fn teleport(&mut self, slot: usize, to: Point) {
        self.order_stop(slot);
        self.exits.remove(&(slot as u32));
        self.units.set(slot, flag::EVICTED, false);
        self.units.set(slot, flag::MOVED, true);
        [self.units.x[slot], self.units.y[slot]] = to;
        self.tiles.refile(&self.units, slot);
    }

    pub(crate) fn steps_per_second(&self, slot: usize) -> u32 {
        self.rate * u32::from(self.units.steps[slot])
    }

    pub(crate) fn impulse(&mut self, slot: usize, velocity: Vec2) {
        if self.units.has(slot, flag::FIRM) {
            return;
        }
        let (steps, units) = (i64::from(self.steps_per_second(slot)), &mut self.units);
        let [x, y] = [velocity.x, velocity.y].map(|it| Fx::from_raw(it.raw() / steps));
        let limit = Fx::from_raw(units.reach(slot).min(LONGEST_STEP).into());
        let step = to_vec2([units.vx[slot], units.vy[slot]]) + Vec2::new(x, y);
        let step = step.clamp_length(limit);
        (units.vx[slot], units.vy[slot]) = (step.x.raw() as i32, step.y.raw() as i32);
        units.set(slot, flag::KNOCKED | flag::MOVED, true);
        units.gait[slot] = 0;
        units.forget_stall(slot);
        self.stir(slot);
    }

    pub(super) fn set_rate(&mut self, rate: u32) {
        if rate != self.rate {
            for slot in self.units.slots().collect::<Vec<_>>() {
                self.pace_again(slot, rate);
            }
            self.rate = rate;
        }
    }

    /// A velocity is of one step, so it changes with the number of those in a second.
    fn pace_again(&mut self, slot: usize, rate: u32) {
        let before = self.steps_per_second(slot);
        let units = &mut self.units;
        units.pace(slot, rate);
        let after = rate * u32::from(units.steps[slot]);
        for step in [&mut units.vx[slot], &mut units.vy[slot]] {
            let scaled = i64::from(*step) * i64::from(before) / i64::from(after);
            *step = scaled.clamp((-FASTEST_STEP).into(), FASTEST_STEP.into()) as i32;
        }
    }
}

/// A radius or a speed that is in range, as a column holds it.
pub(super) fn stored(value: Fx) -> u16 {
    (value.raw() >> RADIUS_SHIFT) as u16
}
