//! Checks a deserialised state, and rebuilds what is derived from it.
//!
//! A snapshot may come from a stranger. Whatever passes here must never make the world panic.

use lockstride_math::{Fx, GameClock};

use crate::error::ensure;
use crate::map::Map;
use crate::revision1::crowd::{FASTEST_STEP, MOST_STEPS, Paces};
use crate::revision1::state::State;
use crate::revision1::units::flag;
use crate::scale::narrow;
use crate::tiles::Tiles;
use crate::{AttachError, Team, UnitSpec, World};

impl State {
    pub(crate) fn restore(&mut self, map: &Map) -> Result<(), AttachError> {
        self.nav.attach(map)?;
        let step_rates = 1..=GameClock::MAX_RATE * MOST_STEPS;
        ensure(step_rates.contains(&self.steps_per_second), "its step rate is out of range")?;
        ensure(self.tuning.is_valid(), "its tuning is out of range")?;
        ensure(self.alliances.is_valid(), "its alliances aren't mutual")?;
        self.check_units()?;
        self.book.restore(&self.units, &self.nav)?;
        (self.tiles, self.paces) = (Tiles::new(self.last_point()), Paces::default());
        for slot in self.units.slots() {
            self.tiles.insert(&self.units, slot);
            self.paces.add(&self.units, slot);
        }
        Ok(())
    }

    fn check_units(&self) -> Result<(), AttachError> {
        let (units, last) = (&self.units, self.last_point());
        let [least_radius, most_radius, most_speed] =
            [UnitSpec::MIN_RADIUS, UnitSpec::MAX_RADIUS, UnitSpec::MAX_SPEED]
                .map(|limit| narrow(limit, Fx::ZERO, Fx::MAX));
        ensure(units.ids.slot_count() <= World::MAX_UNITS as usize, "it has too many units")?;
        ensure(units.has_whole_columns(), "its columns differ in length")?;
        ensure(self.largest_radius <= most_radius, "its largest radius is out of range")?;
        for slot in 0..units.x.len() {
            if units.ids.id_at(slot as u32).is_none() {
                ensure(units.is_vacant(slot), "a vacant slot holds a unit")?;
                continue;
            }
            let [x, y] = units.position(slot);
            let on_map = (0..=last[0]).contains(&x) && (0..=last[1]).contains(&y);
            ensure(on_map, "a unit is off the map")?;
            let step = units.vx[slot].unsigned_abs().max(units.vy[slot].unsigned_abs());
            let plausible = step <= FASTEST_STEP as u32 && units.speed[slot] <= most_speed;
            ensure(plausible, "a unit is too fast")?;
            let radii = least_radius..=self.largest_radius;
            ensure(radii.contains(&units.radius[slot]), "a radius is out of range")?;
            ensure(units.team[slot] < Team::COUNT, "a team is out of range")?;
            ensure(units.turn[slot] <= u8::MAX.into(), "a turn is out of range")?;
            ensure(units.flags[slot] <= flag::ALL, "a unit has an unknown flag")?;
        }
        Ok(())
    }
}
