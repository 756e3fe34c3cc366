//! Kinds of ground, movement classes and gates. No match of revision 1 can have used any of them.

use super::rules::Rules;
use crate::nav::Terrain;
use crate::{ClassError, ClassId, MoveClass, Team, UnitId, World, class};

impl World {
    /// The most movement classes that can be added to a world.
    pub const MAX_CLASSES: usize = class::MAX_CLASSES;

    /// Adds a movement class, for [`UnitSpec::class`](crate::UnitSpec::class). It is part of the state.
    ///
    /// # Errors
    /// The world has [`MAX_CLASSES`](Self::MAX_CLASSES) already.
    pub fn add_class(&mut self, class: &MoveClass) -> Result<ClassId, ClassError> {
        match &mut self.rules {
            Rules::First(_) => Ok(ClassId::DEFAULT),
            Rules::Second(state) => state.add_class(class),
        }
    }

    /// A unit's movement class.
    pub fn class(&self, id: UnitId) -> Option<ClassId> {
        let slot = self.index(id)?;
        Some(match &self.rules {
            Rules::First(_) => ClassId::DEFAULT,
            Rules::Second(state) => ClassId::new(state.units.class[slot]),
        })
    }

    /// Gives a unit another movement class. It keeps its order, and finds a new way.
    ///
    /// # Errors
    /// The world has no such class.
    pub fn set_class(&mut self, id: UnitId, class: ClassId) -> Result<(), ClassError> {
        match (self.index(id), &mut self.rules) {
            (Some(slot), Rules::Second(state)) => state.set_class(slot, class),
            _ => Ok(()),
        }
    }

    /// Gives the cells `x0 <= x < x1`, `y0 <= y < y1` a kind, and says whether any had another.
    /// Walls stay walls. Units that can't stand on the new kind step out, and those on their way
    /// take account of it.
    pub fn set_kind(&mut self, area: [i32; 4], kind: u8) -> bool {
        match &mut self.rules {
            Rules::First(_) => false,
            Rules::Second(state) => state.set_kind(area, kind),
        }
    }

    /// Makes such cells a gate, which is a wall to all but `team` and its allies, or with `None` no
    /// longer one. Says whether anything changed. Walls stay walls, so [`open`](Self::open) them too.
    /// Structures stay as they are.
    pub fn set_gate(&mut self, area: [i32; 4], team: Option<Team>) -> bool {
        match &mut self.rules {
            Rules::First(_) => false,
            Rules::Second(state) => state.set_gate_round_structures(area, team),
        }
    }

    /// The team whose gate a cell is.
    pub fn gate(&self, x: i32, y: i32) -> Option<Team> {
        match &self.rules {
            Rules::First(_) => None,
            Rules::Second(state) => state.gate([x, y]),
        }
    }

    /// The terrain as a unit of `class` and `team` finds it: what the class forbids and the gates of
    /// enemies are walls, and paths across it take the quickest way. A class that the world doesn't
    /// have counts as [`ClassId::DEFAULT`].
    pub fn terrain_for(&self, class: ClassId, team: Team) -> &Terrain {
        match &self.rules {
            Rules::First(state) => state.terrain(),
            Rules::Second(state) => state.terrain_for(class, team),
        }
    }
}
