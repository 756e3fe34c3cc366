//! Checks a deserialised state, and rebuilds what is derived from it.
//!
//! A snapshot may come from a stranger. Whatever passes here must never make the world panic.

use lockstride_math::GameClock;

use super::roster::stored;
use super::route::FAR_AIM;
use super::state::State;
use super::turning::Turning;
use super::units::{FASTEST_STEP, Guide, NO_LEG, Need, flag};
use crate::error::ensure;
use crate::map::Map;
use crate::scale::{CELL, NONE, Point};
use crate::spec::MAX_UNITS;
use crate::tiles::Tiles;
use crate::{AttachError, ClassId, Team, UnitSpec};

/// How far off the map a unit may aim: at a place in the widest formation.
const FARTHEST_AIM: i32 = 4 * FAR_AIM * CELL;

impl State {
    pub(crate) fn restore(&mut self, map: &Map) -> Result<(), AttachError> {
        ensure(self.alliances.is_valid(), "its alliances aren't mutual")?;
        self.ground.restore(map, &self.alliances)?;
        ensure((1..=GameClock::MAX_RATE).contains(&self.rate), "its tick rate is out of range")?;
        ensure(self.units.ids.slot_count() <= MAX_UNITS as usize, "it has too many units")?;
        ensure(self.units.has_a_value_for_each_slot(), "its columns differ in length")?;
        self.units.pad();
        let most = stored(UnitSpec::MAX_RADIUS);
        ensure(self.largest_radius <= most, "its largest radius is out of range")?;
        (0..self.units.x.len()).try_for_each(|slot| self.check_unit(slot))?;
        self.check_tables()?;
        self.restore_structures()?;
        ensure(self.relief.is_valid(), "its cover is out of range")?;
        self.book.restore(&self.units, self.ground.terrain().last_point())?;
        self.routes.restore(&self.units, &self.ground)?;
        let (slots, last) = (self.units.ids.slot_count(), self.terrain().last_point());
        let marches_fit = self.marches.values_mut().all(|march| march.restore(slots, last));
        ensure(marches_fit, "a formation is out of place")?;
        let drivers = self.units.slots().filter(|&slot| self.stick(slot).is_some());
        self.drivers = drivers.map(|slot| slot as u32).collect();
        self.tiles = Tiles::new(last);
        for slot in self.units.slots().collect::<Vec<_>>() {
            self.tiles.insert(&self.units, slot);
            self.units.pace(slot, self.rate);
        }
        Ok(())
    }

    fn is_on_map(&self, at: Point, margin: i32) -> bool {
        let last = self.terrain().last_point();
        (0..2).all(|axis| (-margin..=last[axis] + margin).contains(&at[axis]))
    }

    fn check_unit(&self, slot: usize) -> Result<(), AttachError> {
        let units = &self.units;
        if units.ids.id_at(slot as u32).is_none() {
            return ensure(units.is_vacant(slot), "a vacant slot holds a unit");
        }
        ensure(self.is_on_map(units.position(slot), 0), "a unit is off the map")?;
        let aim_margin = if units.has(slot, flag::DISPLACED) { 0 } else { FARTHEST_AIM };
        ensure(self.is_on_map(units.aim(slot), aim_margin), "a unit aims off the map")?;
        let step = units.vx[slot].unsigned_abs().max(units.vy[slot].unsigned_abs());
        let is_plausible =
            step <= FASTEST_STEP as u32 && units.speed[slot] <= stored(UnitSpec::MAX_SPEED);
        ensure(is_plausible, "a unit is too fast")?;
        let radii = stored(UnitSpec::MIN_RADIUS)..=self.largest_radius;
        ensure(radii.contains(&units.radius[slot]), "a radius is out of range")?;
        ensure(units.team[slot] < Team::COUNT, "a team is out of range")?;
        let class = self.ground.check_class(ClassId::new(units.class[slot]));
        ensure(class.is_ok(), "a unit's movement class is missing")?;
        let is_known = usize::from(units.guide[slot]) < Guide::ALL.len()
            && usize::from(units.need[slot]) < Need::ALL.len();
        ensure(is_known, "a unit is in an unknown state")?;
        let has = |flags| units.has(slot, flags);
        let is_idle = !has(flag::ORDERED | flag::CHASING | flag::PAUSED | flag::BLOCKED);
        let is_off_its_way = !matches!(units.guide(slot), Guide::Leg | Guide::Pursuit | Guide::Led);
        let are_consistent = has(flag::FIRM) == (has(flag::HOLDING) || units.speed[slot] == 0)
            && (!has(flag::DISPLACED) || is_idle)
            && (!has(flag::BLOCKED) || has(flag::ORDERED | flag::CHASING))
            && (!is_idle || is_off_its_way)
            && (units.prey[slot] == NONE
                || units.prey[slot] < 1 << 31 && has(flag::CHASING | flag::PAUSED));
        ensure(are_consistent, "a unit's flags contradict each other")?;
        let has_nothing_to_do = || {
            units.position(slot) == [0; 2]
                && !has(!(flag::FLYING | flag::FIRM))
                && (units.order[slot], units.leg[slot]) == (NONE, NO_LEG)
                && units.need(slot) == Need::Nothing
                && self.routes.path(slot).is_none()
        };
        ensure(
            units.guide(slot) != Guide::OffMap || has_nothing_to_do(),
            "a unit is both on the map and off it",
        )
    }

    fn check_tables(&self) -> Result<(), AttachError> {
        let having = |flag| {
            self.units.slots().filter(move |&it| self.units.has(it, flag)).map(|it| it as u32)
        };
        let waits_fit = having(flag::BLOCKED).eq(self.waits.entries().map(|(slot, _)| slot))
            && self
                .waits
                .entries()
                .flat_map(|(_, points)| points)
                .all(|at| self.is_on_map(at, CELL));
        ensure(waits_fit, "a blocked unit doesn't fit its wait")?;
        let Turning { rate, facing } = &self.turning;
        let exists = |slot: usize| self.units.ids.id_at(slot as u32).is_some();
        let turners_fit = rate.len() == facing.len()
            && rate.last() != Some(&0)
            && rate.iter().enumerate().all(|(slot, &rate)| rate == 0 || exists(slot));
        ensure(turners_fit, "a turning rate is out of place")?;
        // A report may be of a unit that has been removed since.
        let slots = self.reports.iter().map(|report| report.unit.index() as usize);
        let reports_fit = slots.clone().is_sorted()
            && slots.max().is_none_or(|it| it < self.units.ids.slot_count());
        ensure(reports_fit, "a report is out of place")?;
        let exits_fit = having(flag::EVICTED).eq(self.exits.keys().copied())
            && self.exits.values().all(|&exit| self.is_on_map(exit, 0));
        ensure(exits_fit, "a unit in a wall doesn't fit its way out")
    }
}
