//! A world as a whole: making, stepping, copying and storing it, and changing its terrain.

use std::ffi::c_char;

use lockstride::world::map::Map;
use lockstride::world::nav::PathBudget;
use lockstride::world::{Simd, World};

use super::codec::{decode, encode, unreadable};
use super::crowd::{Crowd, to_team};
use super::map::{Ground, LsMap};
use crate::error::{Fallible, LsResult};
use crate::handles::{self, ask, call, create, tell, with};
use crate::math::read_span;
use crate::memory::{read_sized, write_sized};
use crate::{LsBool, LsBytes, LsHandle, LsSpan};

/// Units, which are discs, on a map. It walks them to their goals, keeps them out of each other and
/// out of walls, and gives the same bits on every machine.
///
/// Lengths are in cells, and cell (x, y) covers x to x + 1 and y to y + 1. Points off the map are
/// moved onto it, and units that were removed are ignored. To make it part of a game's state, put
/// the bytes of `ls_world_save` into each snapshot, and its map into the setup.
pub type LsWorld = LsHandle;

/// Bounds on the work and the memory that go into finding the way. They decide on which tick a way
/// is known, so they are part of the state.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsPathBudget {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// The work of one tick, in cells added to flow fields: at least 256. 0 stands for 16,384.
    pub nodes_per_tick: u32,
    /// The memory for all flow fields: at most 1 GiB. 0 stands for 128 MiB.
    pub field_bytes: u64,
}

/// How large a world is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsWorldInfo {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Its columns of cells.
    pub width: u32,
    /// Its rows of cells.
    pub height: u32,
    /// How many units it has.
    pub unit_count: u32,
    /// How many slots it has, vacant ones included: the length of whatever comes by slot.
    pub slot_count: u32,
    /// The nodes that the last tick spent on finding the way.
    pub path_work: u32,
}

/// Makes an empty world. `budget` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_create(
    map: LsMap,
    budget: *const LsPathBudget,
    world: *mut LsWorld,
) -> LsResult {
    create(world, || {
        let chosen = (!budget.is_null()).then(|| read_sized("the LsPathBudget", budget));
        let LsPathBudget { nodes_per_tick, field_bytes, .. } =
            chosen.transpose()?.unwrap_or_default();
        let mut limits = PathBudget::default();
        if nodes_per_tick != 0 {
            limits = limits.with_nodes_per_tick(nodes_per_tick);
        }
        if field_bytes != 0 {
            limits = limits.with_field_bytes(field_bytes);
        }
        Ok(Crowd::new(World::with_path_budget(&map_of(map)?, limits)))
    })
}

/// Lends a world's exact state, without its map, until the next `ls_world_save`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_save(world: LsWorld, bytes: *mut LsBytes) -> LsResult {
    ask(world, bytes, |crowd: &mut Crowd| encode(&crowd.world, &mut crowd.saved))
}

/// Makes a world from the bytes of `ls_world_save` and the map that it was made with. All of it is
/// checked, so the bytes may come from anyone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_load(
    map: LsMap,
    data: *const u8,
    len: usize,
    world: *mut LsWorld,
) -> LsResult {
    create(world, || {
        let (map, mut world) = (map_of(map)?, decode::<World>("world", data, len)?);
        world.attach(&map).map_err(|error| unreadable("world", error))?;
        Ok(Crowd::new(world))
    })
}

/// Makes a copy of a world, with its positions kept as `ls_world_copy` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_clone(world: LsWorld, copy: *mut LsWorld) -> LsResult {
    create(copy, || {
        let mut made = with(world, |crowd: &mut Crowd| Ok(Crowd::new(crowd.world.clone())))?;
        made.keep_positions();
        Ok(made)
    })
}

/// Makes `to` equal to another world, in the memory that it has, for `LS_REQUEST_COPY`. It also keeps
/// the positions, so a predicted world is ready for `ls_world_blend_positions` after its step.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_copy(to: LsWorld, from: LsWorld) -> LsResult {
    handles::copy(to, from, |to: &mut Crowd, from| {
        to.world.clone_from(&from.world);
        to.keep_positions();
    })
}

/// Moves every unit by one tick: that of `LsRequest.span`, or without a session any span with a rate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_step(world: LsWorld, span: *const LsSpan) -> LsResult {
    call(world, |crowd: &mut Crowd| read_span(span).map(|span| crowd.world.step(span)))
}

/// Shares each step among so many threads (1 to 64), the caller's included. This isn't state: it
/// changes no result, and a loaded world starts with one.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_set_threads(world: LsWorld, count: u32) -> LsResult {
    call(world, |crowd: &mut Crowd| {
        crowd.world.set_threads(count as usize);
        Ok(())
    })
}

/// Names the vector instructions that worlds use on this machine, which change no result. The text is constant.
#[unsafe(no_mangle)]
pub extern "C" fn ls_simd() -> *const c_char {
    let name = match Simd::active() {
        Simd::Avx2 => c"avx2",
        Simd::Neon => c"neon",
        _ => c"scalar",
    };
    name.as_ptr()
}

/// Says how large a world is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_info(world: LsWorld, info: *mut LsWorldInfo) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        write_sized("the LsWorldInfo", info, || {
            Ok(LsWorldInfo {
                size: 0,
                width: world.terrain().width(),
                height: world.terrain().height(),
                unit_count: world.len() as u32,
                slot_count: world.ids().slot_count() as u32,
                path_work: world.path_work(),
            })
        })
    })
}

/// Opens the cells `x0 <= x < x1`, `y0 <= y < y1`, or turns them into wall. Units that stand there
/// step out, and those on their way find another. `changed`, which may be null, says whether any did.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_set_area(
    world: LsWorld,
    x0: i32,
    y0: i32,
    x1: i32,
    y1: i32,
    is_open: LsBool,
    changed: *mut LsBool,
) -> LsResult {
    tell(world, changed, |Crowd { world, .. }: &mut Crowd| {
        let area = [x0, y0, x1, y1];
        Ok(if is_open == 0 { world.block(area) } else { world.open(area) }.into())
    })
}

/// Makes two teams allies or enemies, from the next step on. Teams start as enemies, an ally's ally
/// is no ally, and a team is always its own.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_set_allied(
    world: LsWorld,
    team: u32,
    other: u32,
    allied: LsBool,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.set_allied(to_team(team)?, to_team(other)?, allied != 0);
        Ok(())
    })
}

/// Says whether two teams are allies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_are_allied(
    world: LsWorld,
    team: u32,
    other: u32,
    allied: *mut LsBool,
) -> LsResult {
    ask(world, allied, |Crowd { world, .. }: &mut Crowd| {
        Ok(world.are_allied(to_team(team)?, to_team(other)?).into())
    })
}

fn map_of(map: LsMap) -> Fallible<Map> {
    with(map, |ground: &mut Ground| Ok(ground.map.clone()))
}
