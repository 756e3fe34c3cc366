//! What a world's handle stands for.

use lockstride::world::nav::Pathfinder;
use lockstride::world::{StructureId, Team, UnitId, World};

use crate::error::{Failure, Fallible};
use crate::handles::Kind;

/// A world, and the buffers that its calls reuse.
pub(super) struct Crowd {
    pub(super) world: World,
    pub(super) saved: Vec<u8>,
    pub(super) packed: Vec<u8>,
    pub(super) found: Vec<UnitId>,
    pub(super) structures: Vec<StructureId>,
    pub(super) pathfinder: Pathfinder,
    /// Each slot's unit and position, as they were.
    pub(super) kept: Vec<(Option<UnitId>, [i32; 2])>,
}

impl Kind for Crowd {
    const NAME: &str = "LsWorld";
}

impl Crowd {
    pub(super) fn new(world: World) -> Self {
        let (saved, packed, found, pathfinder, kept) = Default::default();
        Self { world, saved, packed, found, structures: Vec::new(), pathfinder, kept }
    }
}

pub(super) fn to_team(number: impl Into<i64>) -> Fallible<Team> {
    let number = number.into();
    let team = u8::try_from(number).ok().filter(|&it| it < Team::COUNT).map(Team::new);
    team.ok_or_else(|| Failure::argument(format!("the team is {number}, and must be from 0 to 63")))
}
