//! The world as a whole: making, stepping, copying and storing it, and changing its terrain.

use std::fmt;

use lockstride_math::TickSpan;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::crowd::{self, Workspace};
use crate::map::Map;
use crate::nav::{PathBudget, Terrain};
use crate::scale::{CELL, widen};
use crate::state::State;
use crate::workers::Workers;
use crate::{AttachError, Simd};

/// Units on a map.
///
/// Lengths are in cells, and cell (x, y) covers x..x+1 and y..y+1. No argument causes a panic:
/// points off the map are moved onto it, and the ids of removed units are ignored.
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
    pub(crate) state: State,
    /// A deserialised state, kept out of reach until it has been checked. `state` is empty meanwhile.
    detached: Option<Box<State>>,
    pub(crate) simd: Simd,
    pub(crate) workers: Workers,
    workspace: Workspace,
}

impl World {
    /// An empty world.
    pub fn new(map: &Map) -> Self {
        Self::with_path_budget(map, PathBudget::default())
    }

    /// An empty world, with other bounds on the work and the memory for finding the way.
    pub fn with_path_budget(map: &Map, limits: PathBudget) -> Self {
        Self {
            state: State::new(map, limits),
            detached: None,
            simd: Simd::active(),
            workers: Workers::default(),
            workspace: Workspace::default(),
        }
    }

    /// Gives a deserialised world the map that it was made with, and checks all of its state. Until
    /// this succeeds the world seems empty. On a world that has its map, it does nothing.
    ///
    /// # Errors
    /// The map is another one, or the state is one that no world could have been in.
    pub fn attach(&mut self, map: &Map) -> Result<(), AttachError> {
        if let Some(state) = &mut self.detached {
            state.restore(map)?;
        }
        if let Some(state) = self.detached.take() {
            self.state = *state;
        }
        Ok(())
    }

    /// Moves every unit by one tick.
    ///
    /// # Panics
    /// If the world was deserialised and hasn't been [attached](Self::attach).
    pub fn step(&mut self, span: TickSpan) {
        assert!(
            self.detached.is_none(),
            "a deserialised World needs attach(&map) before step: call it in Game::restore"
        );
        crowd::tick(&mut self.state, &mut self.workspace, &self.workers, self.simd, span.rate());
    }

    /// The map with every change made to it so far.
    pub fn terrain(&self) -> &Terrain {
        self.state.nav.terrain()
    }

    /// Turns the cells `x0 <= x < x1`, `y0 <= y < y1` into wall, and says whether any was open.
    /// Units that stand there step out, and those on their way find another.
    pub fn block(&mut self, [x0, y0, x1, y1]: [i32; 4]) -> bool {
        let state = &mut self.state;
        if !state.nav.set_area([x0, y0, x1, y1], false) {
            return false;
        }
        state.book.doubt_straight_routes();
        let (last, reach) = (state.last_point(), widen(state.largest_radius));
        let point =
            |x: i32, y: i32| [x.clamp(0, last[0] / CELL + 1), y.clamp(0, last[1] / CELL + 1)];
        let low = point(x0, y0).map(|cell| cell * CELL - reach);
        let high = point(x1, y1).map(|cell| cell * CELL + reach);
        let near: Vec<u32> =
            state.tiles.bins_in(low, high).flat_map(|bin| bin.slots.iter().copied()).collect();
        near.into_iter().for_each(|slot| state.stir(slot as usize));
        true
    }

    /// Opens the cells `x0 <= x < x1`, `y0 <= y < y1`, and says whether any was wall.
    pub fn open(&mut self, area: [i32; 4]) -> bool {
        self.state.nav.set_area(area, true)
    }

    /// The nodes that the last tick spent on finding the way, which [`PathBudget`] bounds.
    pub fn path_work(&self) -> u32 {
        self.workspace.path_work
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
}

impl Clone for World {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            detached: self.detached.clone(),
            simd: self.simd,
            workers: self.workers.clone(),
            workspace: Workspace::default(),
        }
    }

    /// Reuses this world's allocations.
    fn clone_from(&mut self, source: &Self) {
        self.state.clone_from(&source.state);
        self.detached.clone_from(&source.detached);
        self.simd = source.simd;
        self.workers.clone_from(&source.workers);
    }
}

impl Serialize for World {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.detached.as_deref().unwrap_or(&self.state).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for World {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let detached = Some(Box::deserialize(deserializer)?);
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
