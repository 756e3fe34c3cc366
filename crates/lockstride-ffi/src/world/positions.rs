//! Every unit and its position at once, for the rules and for drawing.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "floats are for drawing")]

use super::crowd::Crowd;
use super::from_unit;
use crate::handles::call;
use crate::memory::fill;
use crate::{LS_FX_ONE, LsResult, LsUnit, LsVec2, LsWorld};

/// A point in cells, for drawing and never for the rules.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LsFloat2 {
    /// Across.
    pub x: f32,
    /// Down.
    pub y: f32,
}

/// Gives the unit in every slot; `LS_NO_UNIT` for a vacant one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_units(
    world: LsWorld,
    units: *mut LsUnit,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let (ids, slots) = (world.ids(), 0..world.ids().slot_count() as u32);
        fill((units, capacity, count), slots.map(|slot| from_unit(ids.id_at(slot))))
    })
}

/// Gives the position in every slot; (0, 0) for a vacant one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_positions(
    world: LsWorld,
    positions: *mut LsVec2,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let (xs, ys) = world.raw_positions();
        let all = xs.iter().zip(ys).map(|(&x, &y)| LsVec2 { x: x.into(), y: y.into() });
        fill((positions, capacity, count), all)
    })
}

/// The same as the world holds them, in two arrays with 16 fractional bits. It is the cheapest way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_raw_positions(
    world: LsWorld,
    xs: *mut i32,
    ys: *mut i32,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let (own_xs, own_ys) = world.raw_positions();
        let copied_xs = fill((xs, capacity, count), own_xs.iter().copied());
        fill((ys, capacity, count), own_ys.iter().copied()).and(copied_xs)
    })
}

/// Keeps the positions as they are, for `ls_world_blend_positions`. Call it before a tick whose
/// `LsRequest.is_drawn` is set. This isn't state.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_keep_positions(world: LsWorld) -> LsResult {
    call(world, |crowd: &mut Crowd| {
        crowd.keep_positions();
        Ok(())
    })
}

/// Gives where to draw every slot: `alpha` of the way from the kept position to the present one. A
/// unit that is newer than the kept positions is where it is, and a vacant slot at (0, 0), as is a
/// unit that has left the map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_blend_positions(
    world: LsWorld,
    alpha: f32,
    positions: *mut LsFloat2,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |crowd: &mut Crowd| {
        let blend =
            |from: i32, to: i32| (from as f32 + (to - from) as f32 * alpha) / LS_FX_ONE as f32;
        let all = crowd
            .ways()
            .map(|(_, from, to)| LsFloat2 { x: blend(from[0], to[0]), y: blend(from[1], to[1]) });
        fill((positions, capacity, count), all)
    })
}
