//! Placing, changing and demolishing structures, and finding room beside them.

use lockstride_math::{Fx, Vec2};
use lockstride_state::Arena;

use super::rules::Rules;
use crate::movement::FARTHEST_SPOT;
use crate::scale::to_vec2;
use crate::structure::{self, Register};
use crate::{
    PlaceError, Sealed, Structure, StructureId, StructureSpec, Target, Team, UnitSpec, World,
};

impl World {
    /// The most structures that a world holds.
    pub const MAX_STRUCTURES: usize = structure::MAX_STRUCTURES;

    /// Adds a structure. Units that stand there step out on their own side, and those on their way
    /// find another.
    ///
    /// ```
    /// # use lockstride_math::{Vec2, fx};
    /// # use lockstride_world::{PlaceError, StructureSpec, UnitSpec, World, map::Map};
    /// # let mut world = World::new(&Map::from_fn(32, 32, |_, _| true)?);
    /// let (hall, worker) = (StructureSpec::new([4, 4, 8, 8]), UnitSpec::new(fx!(0.3), fx!(2)));
    /// assert!(world.can_place(&hall).is_ok() && world.would_seal(&hall, &worker).is_empty());
    /// let id = world.place(&hall)?;
    /// assert_eq!(world.can_place(&hall), Err(PlaceError::Structure(id)));
    ///
    /// let door = world.free_spot_beside(id, Vec2::from_ints(20, 6), fx!(2), &worker);
    /// world.spawn(door.ok_or("it is hemmed in")?, &worker)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`can_place`](Self::can_place).
    pub fn place(&mut self, spec: &StructureSpec) -> Result<StructureId, PlaceError> {
        match &mut self.rules {
            Rules::First(_) => Err(PlaceError::Revision),
            Rules::Second(state) => state.build(spec),
        }
    }

    /// Whether the ground is free for a structure. Units don't count, as they step out; a game that
    /// minds them asks [`units_in_box`](Self::units_in_box) too.
    ///
    /// # Errors
    /// The first reason why it isn't.
    pub fn can_place(&self, spec: &StructureSpec) -> Result<(), PlaceError> {
        match &self.rules {
            Rules::First(_) => Err(PlaceError::Revision),
            Rules::Second(state) => state.can_place(spec),
        }
    }

    /// What a structure would cut off for a unit of `walker`'s radius, class and team. Where it
    /// would split the ground, all but the largest part counts as cut off.
    ///
    /// Near another wall this copies the terrain, so ask when the site changes and not each frame.
    pub fn would_seal(&self, spec: &StructureSpec, walker: &UnitSpec) -> Sealed {
        match &self.rules {
            Rules::First(_) => Sealed::default(),
            Rules::Second(state) => state.would_seal(&spec.structure, walker),
        }
    }

    /// Removes a structure and frees its ground. Says whether it existed.
    pub fn demolish(&mut self, id: StructureId) -> bool {
        match &mut self.rules {
            Rules::First(_) => false,
            Rules::Second(state) => state.demolish(id),
        }
    }

    /// A structure, if it stands.
    pub fn structure(&self, id: StructureId) -> Option<&Structure> {
        self.structures().get(id)
    }

    /// All structures: for iterating, for `IdSet`, and for the length of a game's columns.
    pub fn structures(&self) -> &Arena<Structure> {
        self.register().all()
    }

    /// Hands a structure to another team. A gate then shuts its old owners out.
    pub fn set_structure_team(&mut self, id: StructureId, team: Team) {
        if let Rules::Second(state) = &mut self.rules {
            state.set_structure_team(id, team);
        }
    }

    /// Changes how many cells far a structure sees.
    pub fn set_structure_sight(&mut self, id: StructureId, cells: u8) {
        if let Rules::Second(state) = &mut self.rules {
            state.set_structure_sight(id, cells);
        }
    }

    /// A spot beside a structure, a unit or an area where a unit of `spec` fits: on ground that it
    /// can walk, clear of other units, and with no wall between the two.
    ///
    /// It is as close to the target as can be, on the side nearest to `toward`, and if possible one
    /// from which `toward` can be reached. Its gap is at most `within` cells, which counts up to 32.
    pub fn free_spot_beside(
        &self,
        target: impl Into<Target>,
        toward: Vec2,
        within: Fx,
        spec: &UnitSpec,
    ) -> Option<Vec2> {
        let Rules::Second(state) = &self.rules else { return None };
        let within = within.raw().clamp(0, FARTHEST_SPOT.into()) as i32;
        state.free_spot_beside(target.into(), self.onto_map(toward), within, spec).map(to_vec2)
    }

    #[inline]
    pub(crate) fn register(&self) -> &Register {
        static NONE: Register = Register::new();
        match &self.rules {
            Rules::First(_) => &NONE,
            Rules::Second(state) => &state.structures,
        }
    }
}
