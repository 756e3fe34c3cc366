//! Everything that decides a world's future, in the order that a snapshot holds it.

use std::collections::{BTreeMap, BTreeSet};

use lockstride_state::Arena;
use serde::{Deserialize, Serialize};

use super::formation::March;
use super::orders::Book;
use super::route::{Ground, Mover, Routes, Walls};
use super::traffic::Waits;
use super::turning::Turning;
use super::units::{Need, Units, flag};
use crate::Report;
use crate::map::Map;
use crate::nav::{PathBudget, Terrain};
use crate::relief::Relief;
use crate::revision::Stamp;
use crate::scale::{Point, is_within};
use crate::shared::Shared;
use crate::structure::Register;
use crate::teams::Alliances;
use crate::tiles::Tiles;

/// The names of the stored fields. No older revision has more.
pub(crate) const FIELDS: &[&str] = &[
    "revision",
    "ground",
    "ticks",
    "rate",
    "largest_radius",
    "alliances",
    "units",
    "book",
    "routes",
    "waits",
    "exits",
    "reports",
    "structures",
    "relief",
    "turning",
    "marches",
];

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename = "World")]
pub(crate) struct State {
    #[serde(skip_deserializing)]
    revision: Stamp<2>,
    pub(super) ground: Ground,
    /// Ticks so far, wrapping.
    pub(super) ticks: u32,
    /// Ticks a second, as of the last one.
    pub(super) rate: u32,
    /// Of any unit so far.
    pub(crate) largest_radius: u16,
    pub(crate) alliances: Alliances,
    pub(crate) units: Units,
    pub(super) book: Book,
    pub(super) routes: Routes,
    pub(super) waits: Waits,
    /// By slot, where each unit that stands in a wall comes out.
    pub(super) exits: BTreeMap<u32, Point>,
    pub(crate) reports: Vec<Report>,
    pub(crate) structures: Shared<Register>,
    pub(crate) relief: Shared<Relief>,
    pub(crate) turning: Turning,
    pub(super) marches: Arena<March>,
    /// The slots of the units under a stick, and perhaps of some that were.
    #[serde(skip)]
    pub(super) drivers: BTreeSet<u32>,
    #[serde(skip)]
    pub(crate) tiles: Tiles,
}

impl State {
    pub(crate) fn new(map: &Map, limits: PathBudget) -> Self {
        let ground = Ground::new(map);
        Self {
            revision: Stamp,
            tiles: Tiles::new(ground.terrain().last_point()),
            ground,
            ticks: 0,
            rate: 20,
            largest_radius: 0,
            alliances: Alliances::new(),
            units: Units::default(),
            book: Book::default(),
            routes: Routes::new(limits),
            waits: Waits::default(),
            exits: BTreeMap::new(),
            reports: Vec::new(),
            structures: Shared::default(),
            relief: Shared::default(),
            turning: Turning::default(),
            marches: Arena::new(),
            drivers: BTreeSet::new(),
        }
    }

    #[inline]
    pub(crate) fn terrain(&self) -> &Terrain {
        self.ground.terrain()
    }

    /// That of the map alone, if it has been edited.
    pub(crate) fn unedited_terrain(&self) -> Option<&Terrain> {
        self.ground.unedited(0).map(|walls| &walls.terrain)
    }

    /// The walls as a unit finds them.
    #[inline]
    pub(super) fn walls(&self, slot: usize) -> &Walls {
        self.ground.walls_of(Mover::of(&self.units, slot))
    }

    /// Has a unit take part in the next step.
    pub(crate) fn stir(&mut self, slot: usize) {
        if self.units.is_off_map(slot) {
            return;
        }
        self.tiles.set_awake(&mut self.units, slot, true);

        // The planner tells the game that such a unit is blocked.
        let is_sent = self.units.has(slot, flag::ORDERED | flag::CHASING);
        if is_sent && self.units.speed[slot] == 0 && !self.units.has(slot, flag::BLOCKED) {
            self.units.set_need(slot, Need::Way);
        }
    }

    /// Stops a unit dead.
    pub(super) fn halt(&mut self, slot: usize) {
        let units = &mut self.units;
        (units.vx[slot], units.vy[slot], units.turn[slot]) = (0, 0, 0);
        units.set(slot, flag::KNOCKED | flag::WEDGED | flag::SLIPPING | flag::FRESH, false);
        self.stir(slot);
    }

    pub(super) fn are_allies(&self, a: usize, b: usize) -> bool {
        self.alliances.of(self.units.team[a]) >> self.units.team[b] & 1 == 1
    }

    /// The tick that is so many quarters of a second away.
    pub(super) fn in_quarters(&self, quarters: u32) -> u32 {
        self.ticks.wrapping_add((self.rate * quarters).div_ceil(4))
    }

    pub(super) fn has_come(&self, tick: u32) -> bool {
        self.ticks.wrapping_sub(tick) as i32 >= 0
    }

    /// The slots within `half` of `centre` along each axis, in an order on which nothing may depend.
    pub(super) fn around(&self, centre: Point, half: i32) -> impl Iterator<Item = usize> {
        let (low, high) = (centre.map(|it| it - half), centre.map(|it| it + half));
        let slots = self.tiles.bins_in(low, high).flat_map(|bin| &bin.slots);
        slots.map(|&slot| slot as usize).filter(move |&slot| {
            (low[0]..=high[0]).contains(&self.units.x[slot])
                && (low[1]..=high[1]).contains(&self.units.y[slot])
        })
    }

    /// Those that a unit collides with and all but touches, in no order either.
    pub(super) fn neighbours(&self, slot: usize) -> impl Iterator<Item = usize> {
        let (units, at) = (&self.units, self.units.position(slot));
        let near = move |radius: i32| (units.reach(slot) + radius) / 4 * 5;
        self.around(at, near(crate::scale::widen(self.largest_radius))).filter(move |&other| {
            other != slot
                && units.collide(slot, other)
                && is_within(at, units.position(other), near(units.reach(other)))
        })
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self {
            ground: self.ground.clone(),
            alliances: self.alliances.clone(),
            units: self.units.clone(),
            book: self.book.clone(),
            routes: self.routes.clone(),
            waits: self.waits.clone(),
            exits: self.exits.clone(),
            reports: self.reports.clone(),
            structures: self.structures.clone(),
            relief: self.relief.clone(),
            turning: self.turning.clone(),
            marches: self.marches.clone(),
            drivers: self.drivers.clone(),
            tiles: self.tiles.clone(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self {
            revision: _,
            ground,
            ticks,
            rate,
            largest_radius,
            alliances,
            units,
            book,
            routes,
            waits,
            exits,
            reports,
            structures,
            relief,
            turning,
            marches,
            drivers,
            tiles,
        } = source;
        self.ground.clone_from(ground);
        self.ticks = *ticks;
        self.rate = *rate;
        self.largest_radius = *largest_radius;
        self.alliances.clone_from(alliances);
        self.units.clone_from(units);
        self.book.clone_from(book);
        self.routes.clone_from(routes);
        self.waits.clone_from(waits);
        self.exits.clone_from(exits);
        self.reports.clone_from(reports);
        self.structures.clone_from(structures);
        self.relief.clone_from(relief);
        self.turning.clone_from(turning);
        self.marches.clone_from(marches);
        self.drivers.clone_from(drivers);
        self.tiles.clone_from(tiles);
    }
}
