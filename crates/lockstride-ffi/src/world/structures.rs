//! Structures, and units that leave the map.

use lockstride::Fx;
use lockstride::world::{ClassId, PlaceError, Structure, StructureId, StructureSpec, Target};

use super::crowd::{Crowd, to_team};
use super::{fill_units, read_units, to_unit};
use crate::error::{Failure, Fallible, LS_ERROR_FULL, LsResult};
use crate::handles::{ask, call, tell};
use crate::memory::{fill, output, read_sized, write_sized};
use crate::types::narrow;
use crate::{LS_NO_UNIT, LsBool, LsFx, LsUnit, LsUnitSpec, LsVec2, LsWorld};

/// Names one structure, and never another. Its lower 32 bits are its slot, as a unit's are.
pub type LsStructure = u64;
/// No structure.
pub const LS_NO_STRUCTURE: LsStructure = 0;

/// The properties that a structure is placed with. Beside the footprint, 0 is the default.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsStructureSpec {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// From 0 to 63.
    pub team: u32,
    /// Its footprint is the cells `x0 <= x < x1`, `y0 <= y < y1`.
    pub x0: i32,
    /// The first row.
    pub y0: i32,
    /// The first column beyond it.
    pub x1: i32,
    /// The first row beyond it.
    pub y1: i32,
    /// How many cells far it sees from its centre, up to 255. It sees over walls.
    pub sight: u32,
    /// How far above its ground it sees from, up to 255.
    pub height: u32,
    /// Whether its team and their allies walk through it. Otherwise it is a wall to all.
    pub is_gate: LsBool,
    /// It may stand only where units of this movement class can walk.
    pub ground_class: u32,
}

/// A structure that stands, or stood.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LsStructureInfo {
    /// Which.
    pub id: LsStructure,
    /// Its footprint is the cells `x0 <= x < x1`, `y0 <= y < y1`.
    pub x0: i32,
    /// The first row.
    pub y0: i32,
    /// The first column beyond it.
    pub x1: i32,
    /// The first row beyond it.
    pub y1: i32,
    /// Whose it is.
    pub team: u32,
    /// How many cells far it sees.
    pub sight: u32,
    /// How far above its ground it sees from.
    pub height: u32,
    /// Whether it is a gate.
    pub is_gate: LsBool,
}

/// A structure can be placed there. Any units step out.
pub const LS_SITE_FREE: u32 = 0;
/// Some of the footprint is off the map.
pub const LS_SITE_OFF_MAP: u32 = 1;
/// Another structure stands on some of it.
pub const LS_SITE_STRUCTURE: u32 = 2;
/// A cell is a wall, or a gate.
pub const LS_SITE_WALL: u32 = 3;
/// The structure's `ground_class` can't walk on a cell.
pub const LS_SITE_GROUND: u32 = 4;

/// Whether the ground is free for a structure.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsSite {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// One of `LS_SITE_*`.
    pub verdict: u32,
    /// The structure that is in the way, if that is the verdict.
    pub structure: LsStructure,
    /// The column of the cell that the verdict speaks of.
    pub x: i32,
    /// Its row.
    pub y: i32,
}

/// What a free spot is to be beside: the structure if there is one, or else the unit, or else the
/// cells `x0 <= x < x1`, `y0 <= y < y1`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsTarget {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// The first column.
    pub x0: i32,
    /// The first row.
    pub y0: i32,
    /// The first column beyond it.
    pub x1: i32,
    /// The first row beyond it.
    pub y1: i32,
    /// Or `LS_NO_STRUCTURE`.
    pub structure: LsStructure,
    /// Or `LS_NO_UNIT`.
    pub unit: LsUnit,
}

/// Says whether the ground is free for a structure, or the first reason why it isn't.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_can_place(
    world: LsWorld,
    spec: *const LsStructureSpec,
    site: *mut LsSite,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        write_sized("the LsSite", site, || {
            let (verdict, structure, [x, y]) = match world.can_place(&read_spec(spec)?) {
                Ok(()) => (LS_SITE_FREE, None, [0; 2]),
                Err(PlaceError::OffMap) => (LS_SITE_OFF_MAP, None, [0; 2]),
                Err(PlaceError::Structure(other)) => (LS_SITE_STRUCTURE, Some(other), [0; 2]),
                Err(PlaceError::Wall(cell)) => (LS_SITE_WALL, None, cell),
                Err(PlaceError::Ground(cell)) => (LS_SITE_GROUND, None, cell),
                Err(error) => return Err(refusal(error)),
            };
            Ok(LsSite { size: 0, verdict, structure: from_structure(structure), x, y })
        })
    })
}

/// Gives what a structure would cut off for a unit like `walker`: about how many cells, the units on
/// those, and the structures that could no longer be walked up to. Where it would split the ground,
/// all but the largest part counts as cut off. Ask when the site changes, and not each frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_would_seal(
    world: LsWorld,
    spec: *const LsStructureSpec,
    walker: *const LsUnitSpec,
    cells: *mut u32,
    units: *mut LsUnit,
    unit_capacity: usize,
    unit_count: *mut usize,
    structures: *mut LsStructure,
    structure_capacity: usize,
    structure_count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let walker = read_sized("the LsUnitSpec", walker)?.checked()?;
        let sealed = world.would_seal(&read_spec(spec)?, &walker);
        output("the place for the cells", cells)?.write(sealed.cells);
        let took_units = fill_units((units, unit_capacity, unit_count), &sealed.units);
        fill_structures((structures, structure_capacity, structure_count), &sealed.structures)
            .and(took_units)
    })
}

/// Adds a structure. Units that stand there step out on their own side. Ground that isn't free is
/// `LS_ERROR_ARGUMENT`. `structure` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_place(
    world: LsWorld,
    spec: *const LsStructureSpec,
    structure: *mut LsStructure,
) -> LsResult {
    tell(world, structure, |Crowd { world, .. }: &mut Crowd| {
        Ok(from_structure(Some(world.place(&read_spec(spec)?).map_err(refusal)?)))
    })
}

/// Removes a structure, if it stands, and frees its ground.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_demolish(world: LsWorld, structure: LsStructure) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.demolish(to_structure(structure));
        Ok(())
    })
}

/// Describes a structure. The `id` is `LS_NO_STRUCTURE` if it doesn't stand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_structure(
    world: LsWorld,
    structure: LsStructure,
    info: *mut LsStructureInfo,
) -> LsResult {
    ask(world, info, |Crowd { world, .. }: &mut Crowd| {
        let id = to_structure(structure);
        Ok(world.structure(id).map(|it| describe((id, it))).unwrap_or_default())
    })
}

/// Describes every structure, by ascending slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_structures(
    world: LsWorld,
    infos: *mut LsStructureInfo,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let all: Vec<_> = world.structures().iter().map(describe).collect();
        fill((infos, capacity, count), all.into_iter())
    })
}

/// Hands a structure to another team. A gate then shuts its old owners out.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_set_structure_team(
    world: LsWorld,
    structure: LsStructure,
    team: u32,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.set_structure_team(to_structure(structure), to_team(team)?);
        Ok(())
    })
}

/// Changes how many cells far a structure sees, up to 255.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_set_structure_sight(
    world: LsWorld,
    structure: LsStructure,
    cells: u32,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.set_structure_sight(to_structure(structure), narrow("the sight", cells)?);
        Ok(())
    })
}

/// As `ls_world_approach`, for a structure. If it falls, those on their way are reported blocked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_approach_structure(
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
    target: LsStructure,
    range: LsFx,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.approach(read_units(units, count)?, to_structure(target), Fx::from_raw(range));
        Ok(())
    })
}

/// Looks for a spot beside `target` for a unit like `spec`, or with a null `spec` for `unit`, which
/// may be off the map. The spot is on its ground, clear of other units, with no wall between the two,
/// and on the side nearest to `toward`. Its gap is at most `within` cells, which counts up to 32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_free_spot_beside(
    world: LsWorld,
    target: *const LsTarget,
    toward: LsVec2,
    within: LsFx,
    spec: *const LsUnitSpec,
    unit: LsUnit,
    spot: *mut LsVec2,
    is_found: *mut LsBool,
) -> LsResult {
    ask(world, is_found, |Crowd { world, .. }: &mut Crowd| {
        let target: Target = match read_sized("the LsTarget", target)? {
            LsTarget { structure: LS_NO_STRUCTURE, unit: LS_NO_UNIT, x0, y0, x1, y1, .. } => {
                [x0, y0, x1, y1].into()
            }
            LsTarget { structure: LS_NO_STRUCTURE, unit, .. } => to_unit(unit).into(),
            LsTarget { structure, .. } => to_structure(structure).into(),
        };
        let spec = if spec.is_null() {
            world.spec(to_unit(unit))
        } else {
            Some(read_sized("the LsUnitSpec", spec)?.checked()?)
        };
        let within = Fx::from_raw(within);
        let found = spec.and_then(|it| world.free_spot_beside(target, toward.into(), within, &it));
        output("the place for the spot", spot)?.write(found.unwrap_or_default().into());
        Ok(found.is_some().into())
    })
}

/// Takes units off the map, into a tower or a ship. They keep their ids and their properties, and drop
/// their orders. Until they come back they are `LS_ACTIVITY_OFF_MAP`, no query finds them, they ignore
/// orders, and their positions read as (0, 0).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_leave_map(
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        read_units(units, count)?.for_each(|unit| _ = world.leave_map(unit));
        Ok(())
    })
}

/// Puts a unit that has left the map back on it, idle. Any other stays as it is.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_enter_map(world: LsWorld, unit: LsUnit, at: LsVec2) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.enter_map(to_unit(unit), at.into());
        Ok(())
    })
}

pub(super) fn to_structure(structure: LsStructure) -> StructureId {
    if structure == LS_NO_STRUCTURE { StructureId::NONE } else { StructureId::from_bits(structure) }
}

pub(super) fn from_structure(structure: Option<StructureId>) -> LsStructure {
    structure.map_or(LS_NO_STRUCTURE, StructureId::to_bits)
}

pub(super) unsafe fn fill_structures(
    buffer: (*mut LsStructure, usize, *mut usize),
    structures: &[StructureId],
) -> Fallible {
    fill(buffer, structures.iter().map(|id| id.to_bits()))
}

pub(super) fn describe((id, structure): (StructureId, &Structure)) -> LsStructureInfo {
    let [x0, y0, x1, y1] = structure.area;
    LsStructureInfo {
        id: id.to_bits(),
        x0,
        y0,
        x1,
        y1,
        team: structure.team.number().into(),
        sight: structure.sight.into(),
        height: structure.height.into(),
        is_gate: structure.is_gate.into(),
    }
}

unsafe fn read_spec(spec: *const LsStructureSpec) -> Fallible<StructureSpec> {
    let raw = read_sized("the LsStructureSpec", spec)?;
    let spec = StructureSpec::new([raw.x0, raw.y0, raw.x1, raw.y1])
        .team(to_team(raw.team)?)
        .sight(narrow("the sight", raw.sight)?)
        .height(narrow("the height", raw.height)?)
        .ground(ClassId::new(narrow("the movement class", raw.ground_class)?));
    Ok(if raw.is_gate == 0 { spec } else { spec.gate() })
}

fn refusal(error: PlaceError) -> Failure {
    match error {
        PlaceError::Full => Failure::new(LS_ERROR_FULL, error.to_string()),
        _ => Failure::argument(error),
    }
}
