//! What a world's handle stands for.

use lockstride::world::nav::Pathfinder;
use lockstride::world::{StructureId, Team, UnitId, World};

use crate::error::{Failure, Fallible};
use crate::handles::Kind;

/// A world, and the buffers that its calls reuse.
pub(crate) struct Crowd {
    pub(super) world: World,
    pub(super) saved: Vec<u8>,
    pub(super) packed: Vec<u8>,
    pub(super) found: Vec<UnitId>,
    pub(super) structures: Vec<StructureId>,
    pub(super) encounters: Vec<(UnitId, UnitId)>,
    pub(super) pathfinder: Pathfinder,
    /// Each slot's unit and position, as they were.
    pub(super) kept: Vec<(Option<UnitId>, [i32; 2])>,
}

impl Kind for Crowd {
    const NAME: &str = "LsWorld";
}

impl Crowd {
    pub(super) fn new(world: World) -> Self {
        let (saved, packed, found, structures, encounters, pathfinder, kept) = Default::default();
        Self { world, saved, packed, found, structures, encounters, pathfinder, kept }
    }

    pub(super) fn keep_positions(&mut self) {
        let (ids, (xs, ys)) = (self.world.ids(), self.world.raw_positions());
        self.kept.clear();
        let slots = (0..).zip(xs.iter().zip(ys));
        self.kept.extend(slots.map(|(slot, (&x, &y))| (ids.id_at(slot), [x, y])));
    }

    /// Each slot's unit, where to draw it from, and where it is.
    pub(crate) fn ways(
        &self,
    ) -> impl ExactSizeIterator<Item = (Option<UnitId>, [i32; 2], [i32; 2])> {
        let (ids, (xs, ys)) = (self.world.ids(), self.world.raw_positions());
        xs.iter().zip(ys).enumerate().map(move |(slot, (&x, &y))| {
            let (unit, to) = (ids.id_at(slot as u32), [x, y]);
            match self.kept.get(slot) {
                // A unit that is off the map is at the origin, and must not glide to or from there.
                Some(&(kept, from)) if kept == unit && from != [0; 2] && to != [0; 2] => {
                    (unit, from, to)
                }
                _ => (unit, to, to),
            }
        })
    }
}

pub(super) fn to_team(number: impl Into<i64>) -> Fallible<Team> {
    let number = number.into();
    let team = u8::try_from(number).ok().filter(|&it| it < Team::COUNT).map(Team::new);
    team.ok_or_else(|| Failure::argument(format!("the team is {number}, and must be from 0 to 63")))
}
