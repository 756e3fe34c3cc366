//! Adding and removing units, changing their properties, and changing the walls.

use lockstride_math::{Fx, Vec2};

use crate::revision1::crowd::LONGEST_STEP;
use crate::revision1::state::State;
use crate::revision1::units::flag;
use crate::scale::{CELL, Point, narrow, to_vec2, widen};
use crate::{UnitId, UnitSpec};

impl State {
    pub(crate) fn spawn(&mut self, position: Point, spec: &UnitSpec) -> UnitId {
        let units = &mut self.units;
        let id = units.insert();
        let slot = id.index() as usize;
        [units.x[slot], units.y[slot]] = position;
        units.radius[slot] = narrow(spec.radius, UnitSpec::MIN_RADIUS, UnitSpec::MAX_RADIUS);
        units.speed[slot] = narrow(spec.speed, Fx::ZERO, UnitSpec::MAX_SPEED);
        units.flags[slot] =
            flag::AWAKE | flag::STIRRED | if spec.flying { flag::FLYING } else { 0 };
        units.team[slot] = spec.team.number();
        units.layers[slot] = spec.layers.bits();
        units.mask[slot] = spec.mask.bits();
        units.sight[slot] = spec.sight;
        self.largest_radius = self.largest_radius.max(units.radius[slot]);
        self.tiles.insert(units, slot);
        self.paces.add(units, slot);
        id
    }

    pub(crate) fn remove(&mut self, slot: usize) {
        self.dismiss(slot);
        self.tiles.remove(&self.units, slot);
        self.paces.remove(&self.units, slot);
        self.units.remove(self.units.id(slot));
    }

    pub(crate) fn set_speed(&mut self, slot: usize, speed: Fx) {
        self.paces.remove(&self.units, slot);
        self.units.speed[slot] = narrow(speed, Fx::ZERO, UnitSpec::MAX_SPEED);
        self.paces.add(&self.units, slot);
        self.stir(slot);
    }

    pub(crate) fn teleport(&mut self, slot: usize, to: Point) {
        self.order_stop(slot);
        [self.units.x[slot], self.units.y[slot]] = to;
        self.tiles.refile(&self.units, slot);
    }

    pub(crate) fn steps_per_second(&self, _slot: usize) -> u32 {
        self.steps_per_second
    }

    pub(crate) fn impulse(&mut self, slot: usize, velocity: Vec2) {
        let units = &mut self.units;
        if units.has(slot, flag::HOLDING) {
            return;
        }
        let per_step = |it: Fx| Fx::from_raw(it.raw() / i64::from(self.steps_per_second));
        let limit = Fx::from_raw(widen(units.radius[slot]).min(LONGEST_STEP).into());
        let change = Vec2::new(per_step(velocity.x), per_step(velocity.y));
        let step = (to_vec2([units.vx[slot], units.vy[slot]]) + change).clamp_length(limit);
        (units.vx[slot], units.vy[slot]) = (step.x.raw() as i32, step.y.raw() as i32);
        units.flags[slot] |= flag::KNOCKED;
        self.stir(slot);
    }

    pub(crate) fn block(&mut self, [x0, y0, x1, y1]: [i32; 4]) -> bool {
        if !self.nav.set_area([x0, y0, x1, y1], false) {
            return false;
        }
        self.book.doubt_straight_routes();
        let (last, reach) = (self.last_point(), widen(self.largest_radius));
        let point =
            |x: i32, y: i32| [x.clamp(0, last[0] / CELL + 1), y.clamp(0, last[1] / CELL + 1)];
        let low = point(x0, y0).map(|cell| cell * CELL - reach);
        let high = point(x1, y1).map(|cell| cell * CELL + reach);
        let near: Vec<u32> =
            self.tiles.bins_in(low, high).flat_map(|bin| bin.slots.iter().copied()).collect();
        near.into_iter().for_each(|slot| self.stir(slot as usize));
        true
    }

    pub(crate) fn open(&mut self, area: [i32; 4]) -> bool {
        self.nav.set_area(area, true)
    }
}
