//! What a structure is, as a game describes it, and what it is told about a site.

use lockstride_math::Vec2;
use lockstride_state::Id;
use serde::{Deserialize, Serialize};

use crate::nav::geometry::Area;
use crate::scale::{CELL, Point, to_vec2};
use crate::{ClassError, ClassId, Team, UnitId};

/// Names one structure. Its [`index`](Id::index) is the structure's place in a game's own columns.
pub type StructureId = Id<Structure>;

/// A structure that stands in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Structure {
    /// Its footprint: the cells `x0 <= x < x1`, `y0 <= y < y1`, as `[x0, y0, x1, y1]`.
    pub area: [i32; 4],
    /// Whose it is.
    pub team: Team,
    /// How many cells far it sees from its centre.
    pub sight: u8,
    /// How far above its ground it sees from.
    pub height: u8,
    /// Whether its team and their allies walk through it.
    pub is_gate: bool,
}

/// The properties that a structure is placed with.
///
/// ```
/// use lockstride_world::{StructureSpec, Team};
///
/// let tower = StructureSpec::new([10, 4, 12, 6]).team(Team::new(1)).sight(14).height(3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct StructureSpec {
    pub(crate) structure: Structure,
    pub(crate) ground: ClassId,
}

/// Why a structure can't stand somewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlaceError {
    /// The footprint has no cell.
    #[error("a structure's footprint is [x0, y0, x1, y1], with x0 < x1 and y0 < y1")]
    Empty,
    /// Some of the footprint is off the map.
    #[error("a structure must lie on the map")]
    OffMap,
    /// This structure stands on some of it.
    #[error("the structure {0} is in the way")]
    Structure(StructureId),
    /// This cell is a wall, or a gate.
    #[error("the cell {0:?} is a wall or a gate")]
    Wall([i32; 2]),
    /// The class of [`StructureSpec::ground`] can't walk on this cell.
    #[error("the cell {0:?} is no ground for this structure")]
    Ground([i32; 2]),
    /// The world doesn't have that class.
    #[error(transparent)]
    Class(#[from] ClassError),
    /// The world holds [`World::MAX_STRUCTURES`](crate::World::MAX_STRUCTURES).
    #[error("the world holds as many structures as it can")]
    Full,
    /// The world plays a replay of rules revision 1.
    #[error("rules revision 1 has no structures")]
    Revision,
}

/// What a structure [would cut off](crate::World::would_seal) from the rest of the ground.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sealed {
    /// About how many cells.
    pub cells: u32,
    /// The units on those, of any team, by ascending index.
    pub units: Vec<UnitId>,
    /// The structures that could no longer be walked up to, by ascending index.
    pub structures: Vec<StructureId>,
}

impl Structure {
    /// The middle of its footprint.
    pub fn centre(&self) -> Vec2 {
        to_vec2(self.middle())
    }

    pub(crate) fn cells(&self) -> Area {
        let [x0, y0, x1, y1] = self.area;
        Area { min: [x0, y0], end: [x1, y1] }
    }

    /// The lowest and the highest, at the scale of positions.
    pub(crate) fn corners(&self) -> [Point; 2] {
        [self.cells().min, self.cells().end].map(|cell| cell.map(|it| it.saturating_mul(CELL)))
    }

    pub(crate) fn middle(&self) -> Point {
        let [low, high] = self.corners();
        [0, 1].map(|axis| low[axis].midpoint(high[axis]))
    }

    /// The point of its footprint that is nearest to `from`.
    pub(crate) fn nearest(&self, from: Point) -> Point {
        let [low, high] = self.corners();
        [0, 1].map(|axis| from[axis].min(high[axis]).max(low[axis]))
    }
}

impl StructureSpec {
    /// A blind structure of team 0 on the cells `x0 <= x < x1`, `y0 <= y < y1`, which are then a
    /// wall to all.
    pub const fn new(area: [i32; 4]) -> Self {
        let structure = Structure { area, team: Team::new(0), sight: 0, height: 0, is_gate: false };
        Self { structure, ground: ClassId::DEFAULT }
    }

    /// Gives it to `team`.
    pub const fn team(mut self, team: Team) -> Self {
        self.structure.team = team;
        self
    }

    /// Sets how many cells far it sees from its centre, for [`Visibility`](crate::Visibility). It
    /// sees over walls.
    pub const fn sight(mut self, cells: u8) -> Self {
        self.structure.sight = cells;
        self
    }

    /// Has it see from so far above its ground, and so over hills and cover that are no higher.
    pub const fn height(mut self, height: u8) -> Self {
        self.structure.height = height;
        self
    }

    /// Makes it a gate, which is a wall to all but its team and their allies.
    pub const fn gate(mut self) -> Self {
        self.structure.is_gate = true;
        self
    }

    /// Lets it stand only where units of `class` can walk: a house on land, a dock on water.
    pub const fn ground(mut self, class: ClassId) -> Self {
        self.ground = class;
        self
    }
}

impl Sealed {
    /// Whether nothing would be cut off.
    pub fn is_empty(&self) -> bool {
        self.cells == 0 && self.structures.is_empty()
    }
}
