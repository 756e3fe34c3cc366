//! Hiding the jumps that rollbacks make.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "floats are for drawing")]

use std::time::Duration;

use lockstride::Smoother;

use crate::error::{Failure, LsResult};
use crate::handles::{Kind, ask, call, create, with};
use crate::memory::{fill, input};
use crate::session::Session;
use crate::world::{Crowd, from_unit};
use crate::{LS_FX_ONE, LsFloat2, LsHandle, LsSession, LsWorld};

/// As many as a world has slots at most.
const MOST_INDICES: u32 = 1 << 21;

/// Interpolates positions between ticks. When a rollback moves a unit, it draws the unit on from where
/// it was, and lets the difference fade. One serves a hero, or all the units of one world or array.
pub type LsSmoother = LsHandle;

/// A point for drawing. A flat game leaves `z` at 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LsFloat3 {
    /// The first coordinate.
    pub x: f32,
    /// The second.
    pub y: f32,
    /// The third.
    pub z: f32,
}

/// Makes one that makes up half of a correction in each `half_life_us`. A correction beyond
/// `snap_distance` is drawn as a jump.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_smoother_create(
    half_life_us: u64,
    snap_distance: f32,
    smoother: *mut LsSmoother,
) -> LsResult {
    create(smoother, || {
        if !(snap_distance.is_finite() && snap_distance >= 0.0) {
            return Err(Failure::argument(format!("the snap distance can't be {snap_distance}")));
        }
        Ok(Tracks::new(Duration::from_micros(half_life_us), snap_distance))
    })
}

/// Call it once after each of the session's frames, before placing anything.
#[unsafe(no_mangle)]
pub extern "C" fn ls_smoother_begin_frame(smoother: LsSmoother, session: LsSession) -> LsResult {
    call(smoother, |tracks: &mut Tracks| {
        tracks.begin_frame(with(session, |session: &mut Session| Ok(session.draw_time()))?);
        Ok(())
    })
}

/// Gives where to draw a unit, from its positions in the two drawn states.
///
/// `index` is a small number that no other unit has now, below 2,097,152. A unit that wasn't placed in
/// the last frame, or whose index another `id` had, is drawn where it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_smoother_place(
    smoother: LsSmoother,
    index: u32,
    id: u64,
    previous: *const LsFloat3,
    current: *const LsFloat3,
    place: *mut LsFloat3,
) -> LsResult {
    ask(smoother, place, |tracks: &mut Tracks| {
        if index >= MOST_INDICES {
            let message = format!("the index is {index}, and must be below {MOST_INDICES}");
            return Err(Failure::argument(message));
        }
        let ends = [input("the previous position", previous)?, input("the position", current)?];
        let [from, to] = ends.map(|LsFloat3 { x, y, z }| [x, y, z]);
        let [x, y, z] = tracks.place(index as usize, id, from, to);
        Ok(LsFloat3 { x, y, z })
    })
}

/// Gives where to draw every slot of the drawn state's world, as `ls_world_blend_positions` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_smoother_place_world(
    smoother: LsSmoother,
    world: LsWorld,
    positions: *mut LsFloat2,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(smoother, |tracks: &mut Tracks| {
        with(world, |crowd: &mut Crowd| {
            let all = crowd.ways().enumerate().map(|(slot, (unit, from, to))| {
                if to == [0; 2] {
                    return LsFloat2::default();
                }
                let cells = |raw: i32| raw as f32 / LS_FX_ONE as f32;
                let [from, to] = [from, to].map(|[x, y]| [cells(x), cells(y), 0.0]);
                let [x, y, _] = tracks.place(slot, from_unit(unit), from, to);
                LsFloat2 { x, y }
            });
            fill((positions, capacity, count), all)
        })
    })
}

type Tracks = Smoother<u64, 3>;

impl Kind for Tracks {
    const NAME: &str = "LsSmoother";
}
