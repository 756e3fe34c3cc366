//! Everything that decides a world's future, in the order that a snapshot holds it.

use serde::{Deserialize, Serialize};

use crate::map::Map;
use crate::nav::{PathBudget, Terrain};
use crate::revision::Stamp;
use crate::revision1::crowd::{Paces, Tuning};
use crate::revision1::nav::Navigator;
use crate::revision1::orders::Book;
use crate::revision1::units::{Units, flag};
use crate::scale::Point;
use crate::teams::Alliances;
use crate::tiles::Tiles;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename = "World")]
pub(crate) struct State {
    #[serde(skip_deserializing)]
    revision: Stamp<1>,
    pub(crate) tuning: Tuning,
    /// Steps so far, wrapping. A tick is one step or several.
    pub(crate) steps: u32,
    /// What velocities are a step of.
    pub(crate) steps_per_second: u32,
    /// Of any unit so far.
    pub(crate) largest_radius: u16,
    pub(crate) alliances: Alliances,
    pub(crate) units: Units,
    pub(crate) book: Book,
    pub(crate) nav: Navigator,
    #[serde(skip)]
    pub(crate) tiles: Tiles,
    #[serde(skip)]
    pub(crate) paces: Paces,
}

impl State {
    pub(crate) fn new(map: &Map, limits: PathBudget) -> Self {
        let nav = Navigator::new(map, limits);
        Self {
            revision: Stamp,
            tuning: Tuning::DEFAULT,
            steps: 0,
            steps_per_second: 20,
            largest_radius: 0,
            alliances: Alliances::new(),
            units: Units::default(),
            book: Book::default(),
            tiles: Tiles::new(nav.terrain().last_point()),
            paces: Paces::default(),
            nav,
        }
    }

    pub(crate) fn terrain(&self) -> &Terrain {
        self.nav.terrain()
    }

    /// The largest position on the map.
    pub(crate) fn last_point(&self) -> Point {
        self.nav.terrain().last_point()
    }

    /// Has a unit take part in the next step, and wake those that it pushes.
    pub(crate) fn stir(&mut self, slot: usize) {
        self.tiles.set_awake(&mut self.units, slot, true);
        self.units.flags[slot] |= flag::STIRRED;
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self {
            alliances: self.alliances.clone(),
            units: self.units.clone(),
            book: self.book.clone(),
            nav: self.nav.clone(),
            tiles: self.tiles.clone(),
            paces: self.paces.clone(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self {
            revision: _,
            tuning,
            steps,
            steps_per_second,
            largest_radius,
            alliances,
            units,
            book,
            nav,
            tiles,
            paces,
        } = source;
        (self.tuning, self.steps) = (*tuning, *steps);
        (self.steps_per_second, self.largest_radius) = (*steps_per_second, *largest_radius);
        self.alliances.clone_from(alliances);
        self.units.clone_from(units);
        self.book.clone_from(book);
        self.nav.clone_from(nav);
        self.tiles.clone_from(tiles);
        self.paces.clone_from(paces);
    }
}
