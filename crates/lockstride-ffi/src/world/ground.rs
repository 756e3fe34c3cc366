//! Kinds of ground, heights, movement classes and gates.

use std::ffi::c_char;

use lockstride::Fx;
use lockstride::world::map::{Cell, Map};
use lockstride::world::nav::Terrain;
use lockstride::world::{ClassError, ClassId, MoveClass, World};

use super::codec::unreadable;
use super::crowd::{Crowd, to_team};
use super::map::{Ground, by_rows};
use super::ways::give_path;
use crate::error::{Failure, Fallible, LS_ERROR_FULL, LsResult};
use crate::handles::{ask, call, create, tell};
use crate::memory::{array, fill, optional_output, read_sized, text, write_sized};
use crate::types::narrow;
use crate::{LsBool, LsFx, LsMap, LsPath, LsUnitSpec, LsVec2, LsWorld};

/// In place of a team: the cell is no gate.
pub const LS_NO_GATE: u32 = 255;

/// One cell as it stands. Outside the map it is a wall of kind 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsCell {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Whether it stops everybody.
    pub is_wall: LsBool,
    /// From 0 to 255.
    pub kind: u32,
    /// Its height, from 0 to 255.
    pub elevation: u32,
    /// The team whose gate it is, or `LS_NO_GATE`.
    pub gate: u32,
}

/// As `ls_map_create`, with a kind and a height for each cell. `kinds` and `elevations` are
/// `width * height` bytes each, or null if all are 0. Water is open ground of a kind that some
/// movement classes forbid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_create_with_kinds(
    width: u32,
    height: u32,
    cells: *const u8,
    kinds: *const u8,
    elevations: *const u8,
    map: *mut LsMap,
) -> LsResult {
    create(map, || {
        // A map that is too large is refused before any cell is asked for.
        let [columns, rows] =
            [width, height].map(|side| if side > Map::MAX_SIDE { 0 } else { side as usize });
        let read = |what, bytes: *const u8| {
            array(what, bytes, if bytes.is_null() { 0 } else { columns * rows })
        };
        let layers = [
            read("the cells", cells)?,
            read("the kinds", kinds)?,
            read("the elevations", elevations)?,
        ];
        let cell = |x, y| {
            let [open, kind, elevation] =
                layers.map(|it| it.get(y as usize * columns + x as usize).copied());
            let cell = if open == Some(0) { Cell::wall } else { Cell::ground };
            cell(kind.unwrap_or(0)).at_elevation(elevation.unwrap_or(0))
        };
        Map::from_cells(width, height, cell).map(Ground::new).map_err(Failure::argument)
    })
}

/// As `ls_map_parse`, but each cell's kind is its letter in upper case, such as `'W'`. The letters in
/// the string `open` are ground, and the format's other letters are walls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_parse_kinds(
    data: *const u8,
    len: usize,
    open: *const c_char,
    map: *mut LsMap,
) -> LsResult {
    create(map, || {
        let (data, open) = (
            String::from_utf8_lossy(array("the text", data, len)?),
            text("the open letters", open)?,
        );
        Map::parse_kinds(&data, open).map(Ground::new).map_err(|error| unreadable("map", error))
    })
}

/// Gives the kinds of a map's cells, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_kinds(
    map: LsMap,
    kinds: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(map, |Ground { map, .. }: &mut Ground| {
        fill((kinds, capacity, count), by_rows(map.width(), map.height(), |x, y| map.kind(x, y)))
    })
}

/// Gives the heights of a map's cells, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_elevations(
    map: LsMap,
    elevations: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(map, |Ground { map, .. }: &mut Ground| {
        fill(
            (elevations, capacity, count),
            by_rows(map.width(), map.height(), |x, y| map.elevation(x, y)),
        )
    })
}

/// Gives the kinds with every change made so far, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_kinds(
    world: LsWorld,
    kinds: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let terrain = world.terrain();
        fill(
            (kinds, capacity, count),
            by_rows(terrain.width(), terrain.height(), |x, y| terrain.kind(x, y)),
        )
    })
}

/// Describes one cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_cell(
    world: LsWorld,
    x: i32,
    y: i32,
    cell: *mut LsCell,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        write_sized("the LsCell", cell, || {
            Ok(LsCell {
                size: 0,
                is_wall: world.terrain().is_wall(x, y).into(),
                kind: world.terrain().kind(x, y).into(),
                elevation: world.terrain().elevation(x, y).into(),
                gate: world.gate(x, y).map_or(LS_NO_GATE, |team| team.number().into()),
            })
        })
    })
}

/// Adds a movement class, for `LsUnitSpec`, and gives its number. They count from 1, and the 64th is
/// `LS_ERROR_FULL`. `shares` has the share of full speed on each kind from 0 on: 0 to forbid it, or
/// from 1/128 to 1. Kinds from `count` on are forbidden. A cell that is more than `max_slope` higher
/// than one of its four neighbours is a wall, so 255 allows any slope.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_add_class(
    world: LsWorld,
    shares: *const LsFx,
    count: usize,
    max_slope: u32,
    movement_class: *mut u32,
) -> LsResult {
    ask(world, movement_class, |Crowd { world, .. }: &mut Crowd| {
        if count > 256 {
            return Err(Failure::argument(format!(
                "there are {count} shares, and at most 256 kinds"
            )));
        }
        let mut class = MoveClass::nowhere().max_slope(narrow("the slope", max_slope)?);
        for (kind, &share) in (0..=u8::MAX).zip(array("the shares", shares, count)?) {
            class = class.try_speed(kind, Fx::from_raw(share)).map_err(Failure::argument)?;
        }
        let full = |error: ClassError| Failure::new(LS_ERROR_FULL, error.to_string());
        Ok(world.add_class(&class).map_err(full)?.number().into())
    })
}

/// Gives the cells from (x0, y0) up to, but not including, (x1, y1) a kind, and says whether any had
/// another. Walls stay walls. Units that can't stand on it step out. `changed` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_set_kind(
    world: LsWorld,
    x0: i32,
    y0: i32,
    x1: i32,
    y1: i32,
    kind: u32,
    changed: *mut LsBool,
) -> LsResult {
    tell(world, changed, |Crowd { world, .. }: &mut Crowd| {
        Ok(world.set_kind([x0, y0, x1, y1], narrow("the kind", kind)?).into())
    })
}

/// Makes such cells a gate, which is a wall to all but `team` and its allies, or with `LS_NO_GATE` no
/// longer one. Walls stay walls. It says whether anything changed, and `changed` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_set_gate(
    world: LsWorld,
    x0: i32,
    y0: i32,
    x1: i32,
    y1: i32,
    team: u32,
    changed: *mut LsBool,
) -> LsResult {
    tell(world, changed, |Crowd { world, .. }: &mut Crowd| {
        let team = (team != LS_NO_GATE).then(|| to_team(team)).transpose()?;
        Ok(world.set_gate([x0, y0, x1, y1], team).into())
    })
}

/// As `ls_world_connected`, for a unit with the radius, the team and the movement class of `spec`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_connected_for(
    world: LsWorld,
    spec: *const LsUnitSpec,
    from: LsVec2,
    to: LsVec2,
    is_connected: *mut LsBool,
) -> LsResult {
    ask(world, is_connected, |Crowd { world, .. }: &mut Crowd| {
        let (terrain, radius) = terrain_for(world, spec)?;
        Ok(terrain.connected(from.into(), to.into(), radius).into())
    })
}

/// As `ls_world_find_path`, but the quickest for such a unit. `cost` is the time that it takes, as the
/// cells that the unit would cover at full speed in that time. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_find_path_for(
    world: LsWorld,
    spec: *const LsUnitSpec,
    from: LsVec2,
    to: LsVec2,
    path: *mut LsPath,
    cost: *mut LsFx,
    points: *mut LsVec2,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, pathfinder, .. }: &mut Crowd| {
        let (terrain, radius) = terrain_for(world, spec)?;
        let found = pathfinder.walk(terrain, from.into(), to.into(), radius);
        if let Some(cost) = optional_output("the place for the cost", cost)? {
            cost.write(found.as_ref().map_or(0, |found| found.cost().raw()));
        }
        give_path(found.as_ref(), path, (points, capacity, count))
    })
}

/// With the unit's radius.
pub(super) unsafe fn terrain_for(
    world: &World,
    spec: *const LsUnitSpec,
) -> Fallible<(&Terrain, Fx)> {
    let spec = read_sized("the LsUnitSpec", spec)?;
    let class = ClassId::new(narrow("the movement class", spec.movement_class)?);
    Ok((world.terrain_for(class, to_team(spec.team)?), Fx::from_raw(spec.radius)))
}
