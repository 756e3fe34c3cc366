//! The world as a whole: making, stepping, copying and storing it, and changing its terrain.

use std::fmt;

use lockstride_math::TickSpan;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::rules::{Detached, Rules, either};
use crate::bodies::Bodies;
use crate::map::Map;
use crate::nav::{PathBudget, Terrain};
use crate::workers::Workers;
use crate::{AttachError, Report, Simd, Team, movement, revision1};

/// Units on a map.
///
/// Lengths are in cells, and cell (x, y) covers x..x+1 and y..y+1. Points off the map are moved onto
/// it, and the ids of removed units are ignored.
///
/// # Snapshots
/// A world serialises exactly, but without its map, so a deserialised one needs
/// [`attach`](Self::attach) before anything else. A game calls that in `Game::restore`.
///
/// ```
/// use lockstride_state::snapshot;
/// use lockstride_world::{World, map::Map};
///
/// let map = Map::from_fn(64, 64, |_, _| true)?;
/// let bytes = snapshot::to_vec(&World::new(&map))?;
/// let mut world: World = snapshot::read(&bytes)?;
/// world.attach(&map)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct World {
    pub(super) rules: Rules,
    /// A deserialised state, kept out of reach until it has been checked. `rules` is empty meanwhile.
    detached: Option<Detached>,
    pub(crate) simd: Simd,
    pub(crate) workers: Workers,
    workspaces: (revision1::Workspace, movement::Workspace),
    path_work: u32,
    /// Only its ids and positions are up to date.
    is_outline: bool,
}

impl World {
    /// An empty world.
    pub fn new(map: &Map) -> Self {
        Self::with_path_budget(map, PathBudget::default())
    }

    /// An empty world, with other bounds on the work and the memory for finding the way.
    pub fn with_path_budget(map: &Map, limits: PathBudget) -> Self {
        Self {
            rules: Rules::new(map, limits),
            detached: None,
            simd: Simd::active(),
            workers: Workers::default(),
            workspaces: Default::default(),
            path_work: 0,
            is_outline: false,
        }
    }

    /// Copies from `source` only what drawing between two ticks needs: which units there are, and
    /// where. That takes a fifth of the time of a `clone_from`, until which all else in this world is
    /// out of date, and it is only for reading.
    pub fn copy_positions_from(&mut self, source: &Self) {
        match (&mut self.rules, &source.rules) {
            (Rules::Second(state), Rules::Second(source))
                if state.units.x.len() <= source.units.x.len() =>
            {
                state.units.copy_positions_from(&source.units);
                self.is_outline = true;
            }
            _ => self.clone_from(source),
        }
    }

    /// Gives a deserialised world the map that it was made with, and checks all of its state. Until
    /// this succeeds the world seems empty. On a world that has its map, it does nothing.
    ///
    /// # Errors
    /// The map is another one, or the state is one that no world could have been in.
    pub fn attach(&mut self, map: &Map) -> Result<(), AttachError> {
        if let Some(detached) = &mut self.detached {
            detached.attach(map)?;
        }
        if let Some(detached) = self.detached.take() {
            self.rules = detached.rules;
        }
        Ok(())
    }

    /// Moves every unit by one tick.
    ///
    /// # Panics
    /// If the world was deserialised and hasn't been [attached](Self::attach), or holds only
    /// [positions](Self::copy_positions_from).
    pub fn step(&mut self, span: TickSpan) {
        assert!(
            self.detached.is_none(),
            "a deserialised World needs attach(&map) before step: call it in Game::restore"
        );
        assert!(!self.is_outline, "a World that holds only positions can't step");
        let Self { workspaces: (first, second), workers, simd, .. } = self;
        self.path_work = match &mut self.rules {
            Rules::First(state) => revision1::tick(state, first, workers, *simd, span.rate()),
            Rules::Second(state) => movement::tick(state, second, workers, *simd, span.rate()),
        };
    }

    /// The units that arrived, passed a waypoint or found themselves blocked in the last step, by
    /// ascending index. They are part of the state, so rules may also read them in the next tick.
    pub fn reports(&self) -> &[Report] {
        match &self.rules {
            Rules::First(_) => &[],
            Rules::Second(state) => &state.reports,
        }
    }

    /// Makes two teams allies or enemies, from the next step on. An ally's ally is no ally, and a
    /// team is always its own.
    pub fn set_allied(&mut self, a: Team, b: Team, allied: bool) {
        match &mut self.rules {
            Rules::First(state) => state.alliances.set(a, b, allied),
            Rules::Second(state) => state.set_allied(a, b, allied),
        }
    }

    /// Whether two teams are allies.
    pub fn are_allied(&self, a: Team, b: Team) -> bool {
        either!(&self.rules, state => state.alliances.of(a.number())) >> b.number() & 1 == 1
    }

    /// The map with every change made to it so far. Gates are open in it: see [`terrain_for`](Self::terrain_for).
    pub fn terrain(&self) -> &Terrain {
        either!(&self.rules, state => state.terrain())
    }

    /// Turns the cells `x0 <= x < x1`, `y0 <= y < y1` into wall, and says whether any was open.
    /// Units that stand there step out on their own side, and those on their way find another.
    pub fn block(&mut self, area: [i32; 4]) -> bool {
        either!(&mut self.rules, state => state.block(area))
    }

    /// Opens the cells `x0 <= x < x1`, `y0 <= y < y1`, and says whether any was wall. Structures stay.
    pub fn open(&mut self, area: [i32; 4]) -> bool {
        match &mut self.rules {
            Rules::First(state) => state.open(area),
            Rules::Second(state) => state.open_round_structures(area),
        }
    }

    /// The nodes that the last tick spent on finding the way, which [`PathBudget`] bounds.
    pub fn path_work(&self) -> u32 {
        self.path_work
    }

    /// Makes this world compute with the scalar reference, for comparing results. This isn't state.
    #[doc(hidden)]
    pub fn use_scalar(&mut self) {
        self.simd = Simd::Scalar;
    }

    /// The number of threads that share a step, the caller's included.
    pub fn threads(&self) -> usize {
        self.workers.count()
    }

    /// Shares each step among `count` threads (1 to 64), the caller's included. This isn't state: it
    /// changes no result, and a deserialised world starts with one.
    #[cfg(feature = "threads")]
    pub fn set_threads(&mut self, count: usize) {
        if count != self.threads() {
            self.workers = Workers::new(count);
        }
    }

    #[inline]
    pub(crate) fn bodies(&self) -> Bodies<'_> {
        either!(&self.rules, state => Bodies {
            ids: &state.units.ids,
            x: &state.units.x,
            y: &state.units.y,
            radius: &state.units.radius,
            flags: &state.units.flags,
            team: &state.units.team,
            layers: &state.units.layers,
            sight: &state.units.sight,
            largest_radius: state.largest_radius,
            alliances: &state.alliances,
            tiles: &state.tiles,
        })
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        Self {
            rules: self.rules.clone(),
            detached: self.detached.clone(),
            simd: self.simd,
            workers: self.workers.clone(),
            workspaces: Default::default(),
            path_work: 0,
            is_outline: self.is_outline,
        }
    }

    /// Reuses this world's allocations.
    fn clone_from(&mut self, source: &Self) {
        self.rules.clone_from(&source.rules);
        self.detached.clone_from(&source.detached);
        (self.simd, self.is_outline) = (source.simd, source.is_outline);
        self.workers.clone_from(&source.workers);
    }
}

impl Serialize for World {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.detached.as_ref().map_or(&self.rules, |it| &it.rules).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for World {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let detached = Some(Detached::deserialize(deserializer)?);
        let nowhere = Map::from_fn(1, 1, |_, _| true).map_err(de::Error::custom)?;
        Ok(Self { detached, ..Self::new(&nowhere) })
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("World")
            .field("units", &self.len())
            .field("attached", &self.detached.is_none())
            .finish_non_exhaustive()
    }
}
