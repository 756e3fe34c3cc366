//! Questions about the terrain as it stands: walls, and the ways around them.

use lockstride::Fx;
use lockstride::world::nav::Path;

use super::by_rows;
use super::crowd::Crowd;
use crate::error::{Fallible, LsResult};
use crate::handles::{ask, call};
use crate::memory::{fill, write_sized};
use crate::{LsBool, LsFx, LsVec2, LsWorld};

/// What a path is like.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsPath {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// False if it leads only to the nearest spot that can be reached, or if there is none.
    pub reaches_goal: LsBool,
    /// Its length in cells.
    pub length: LsFx,
}

/// Gives the cells with every change made so far, row by row: 0 for a wall and 1 for ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_cells(
    world: LsWorld,
    cells: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let terrain = world.terrain();
        let all = by_rows(terrain.width(), terrain.height(), |x, y| !terrain.is_wall(x, y));
        fill((cells, capacity, count), all)
    })
}

/// Says whether a cell is wall. Everything outside the map is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_is_wall(
    world: LsWorld,
    x: i32,
    y: i32,
    is_wall: *mut LsBool,
) -> LsResult {
    ask(world, is_wall, |Crowd { world, .. }: &mut Crowd| Ok(world.terrain().is_wall(x, y).into()))
}

/// Says whether a disc can slide straight from `from` to `to` without overlapping a wall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_can_walk(
    world: LsWorld,
    from: LsVec2,
    to: LsVec2,
    radius: LsFx,
    can_walk: *mut LsBool,
) -> LsResult {
    ask(world, can_walk, |Crowd { world, .. }: &mut Crowd| {
        Ok(world.terrain().can_walk(from.into(), to.into(), Fx::from_raw(radius)).into())
    })
}

/// Says whether a unit at `from` can get to `to` by any way. It takes no search.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_connected(
    world: LsWorld,
    from: LsVec2,
    to: LsVec2,
    radius: LsFx,
    is_connected: *mut LsBool,
) -> LsResult {
    ask(world, is_connected, |Crowd { world, .. }: &mut Crowd| {
        Ok(world.terrain().connected(from.into(), to.into(), Fx::from_raw(radius)).into())
    })
}

/// Finds a path to walk, from `from` to `to` or else to the nearest spot that can be reached: its
/// start, waypoints and end, joined by straight lines. There are none if the unit fits nowhere.
/// Orders find their own ways, so this is for previews and bots. `path` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_find_path(
    world: LsWorld,
    from: LsVec2,
    to: LsVec2,
    radius: LsFx,
    path: *mut LsPath,
    points: *mut LsVec2,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, pathfinder, .. }: &mut Crowd| {
        let found = pathfinder.walk(world.terrain(), from.into(), to.into(), Fx::from_raw(radius));
        give_path(found.as_ref(), path, (points, capacity, count))
    })
}

pub(super) unsafe fn give_path(
    found: Option<&Path>,
    path: *mut LsPath,
    points: (*mut LsVec2, usize, *mut usize),
) -> Fallible {
    if !path.is_null() {
        let described = found.map(|found| LsPath {
            size: 0,
            reaches_goal: found.reaches_goal().into(),
            length: found.length().raw(),
        });
        write_sized("the LsPath", path, || Ok(described.unwrap_or_default()))?;
    }
    let all = found.map_or(&[][..], Path::points);
    fill(points, all.iter().copied().map(LsVec2::from))
}
