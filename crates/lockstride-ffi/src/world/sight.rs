//! What hills and forests hide, other sources of sight, and what a team last saw.

use lockstride::world::{Lookout, Visibility};

use super::crowd::{Crowd, to_team};
use super::{Seen, describe, from_unit};
use crate::error::{Failure, LsResult};
use crate::handles::{ask, call, create, with};
use crate::memory::{array, fill};
use crate::types::narrow;
use crate::{LsBool, LsStructureInfo, LsUnit, LsVec2, LsVisibility, LsWorld};

/// Walls hide what is behind them from units that don't fly, at several times the cost.
pub const LS_SIGHT_WALLS_BLOCK: u32 = 1;
/// So do higher ground and cover.
pub const LS_SIGHT_TERRAIN_BLOCKS: u32 = 2;
/// It keeps what the team last saw of units, of structures and of the ground.
pub const LS_SIGHT_REMEMBERS: u32 = 4;

/// A source of sight that is neither a unit nor a structure: a flare, a ward, a spell.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsLookout {
    /// Where it is.
    pub at: LsVec2,
    /// How many cells far it sees.
    pub sight: u8,
    /// How far above a unit's eyes it sees from.
    pub height: u8,
    /// Whether it sees over everything.
    pub flies: LsBool,
}

/// A unit as a team last saw it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsSighting {
    /// Who it was. It may have been removed since.
    pub unit: LsUnit,
    /// Where it was.
    pub position: LsVec2,
    /// Whose it was.
    pub team: u32,
    /// How many updates ago that was. It is 0 for a unit in sight.
    pub age: u32,
}

/// A cell as a team last saw it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LsSeenCell {
    /// Whether the team remembers it at all.
    pub is_known: LsBool,
    /// Whether it was no wall.
    pub is_open: LsBool,
    /// Its kind.
    pub kind: u32,
}

/// Has what grows on a kind of ground stand `height` above it, up to 255, as a forest does. Ground or
/// cover that is higher than a viewer's eyes stops rays, and hides what is behind it.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_set_cover(world: LsWorld, kind: u32, height: u32) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.set_cover(narrow("the kind", kind)?, narrow("the height", height)?);
        Ok(())
    })
}

/// Sets how far above the ground all eyes are, up to 255. It is 0 at first.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_set_eye_height(world: LsWorld, height: u32) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.set_eye_height(narrow("the height", height)?);
        Ok(())
    })
}

/// As `ls_visibility_create`, with any of `LS_SIGHT_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_create_with(
    world: LsWorld,
    team: u32,
    square: u32,
    flags: u32,
    visibility: *mut LsVisibility,
) -> LsResult {
    create(visibility, || {
        if flags & !(LS_SIGHT_WALLS_BLOCK | LS_SIGHT_TERRAIN_BLOCKS | LS_SIGHT_REMEMBERS) != 0 {
            return Err(Failure::unknown("set of LS_SIGHT flags", flags));
        }
        let (team, square) = (to_team(team)?, narrow("a square's side", square)?);
        let mut seen = with(world, |it: &mut Crowd| Ok(Visibility::new(&it.world, team, square)))?;
        if flags & LS_SIGHT_WALLS_BLOCK != 0 {
            seen = seen.blocked_by_walls();
        }
        if flags & LS_SIGHT_TERRAIN_BLOCKS != 0 {
            seen = seen.blocked_by_terrain();
        }
        Ok(Seen::new(if flags & LS_SIGHT_REMEMBERS == 0 { seen } else { seen.remembering() }))
    })
}

/// As `ls_visibility_update`, with more sources of sight for this once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_update_with(
    visibility: LsVisibility,
    world: LsWorld,
    lookouts: *const LsLookout,
    count: usize,
) -> LsResult {
    call(visibility, |Seen { seen, .. }: &mut Seen| {
        let lookouts = array("the lookouts", lookouts, count)?.iter().map(|raw| {
            let lookout = Lookout::new(raw.at.into(), raw.sight).height(raw.height);
            if raw.flies == 0 { lookout } else { lookout.flying() }
        });
        with(world, |crowd: &mut Crowd| {
            seen.update_with(&crowd.world, &lookouts.collect::<Vec<_>>());
            Ok(())
        })
    })
}

/// Gives the units of other sides that are in sight or have been, by ascending slot. One is forgotten
/// if it goes in plain view, or when the team comes back to where it was and finds it gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_last_seen_units(
    visibility: LsVisibility,
    sightings: *mut LsSighting,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(visibility, |Seen { seen, .. }: &mut Seen| {
        let all = seen.last_seen_units().map(|it| LsSighting {
            unit: from_unit(Some(it.unit)),
            position: it.position.into(),
            team: it.team.number().into(),
            age: it.age,
        });
        fill((sightings, capacity, count), all.collect::<Vec<_>>().into_iter())
    })
}

/// Gives the team's and its allies' structures, and all others as it last saw them, by ascending slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_last_seen_structures(
    visibility: LsVisibility,
    infos: *mut LsStructureInfo,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(visibility, |Seen { seen, .. }: &mut Seen| {
        let all: Vec<_> = seen.last_seen_structures().map(describe).collect();
        fill((infos, capacity, count), all.into_iter())
    })
}

/// Gives a cell as the team last saw it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_last_seen_cell(
    visibility: LsVisibility,
    world: LsWorld,
    x: i32,
    y: i32,
    cell: *mut LsSeenCell,
) -> LsResult {
    ask(visibility, cell, |Seen { seen, .. }: &mut Seen| {
        let cell = with(world, |crowd: &mut Crowd| Ok(seen.last_seen_cell(&crowd.world, x, y)))?;
        Ok(cell.map_or_else(LsSeenCell::default, |it| LsSeenCell {
            is_known: true.into(),
            is_open: it.is_open().into(),
            kind: it.kind().into(),
        }))
    })
}
