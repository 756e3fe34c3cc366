//! Telling units what to do, and naming many of them in a small command.

use lockstride::world::Unit;
use lockstride::{Fx, IdSet};

use super::codec::{decode, encode};
use super::crowd::Crowd;
use super::{fill_units, read_units, to_unit};
use crate::error::{Failure, LsResult};
use crate::handles::{ask, call};
use crate::memory::fill;
use crate::{LsBytes, LsFx, LsUnit, LsVec2, LsWorld};

/// What to tell units: one of `LS_ORDER_*`.
pub type LsOrder = u32;
/// Go to the point, or to the nearest spot that can be reached, in place of all else. They keep
/// their shape while the ground is open. A group shares its search, so order it in one call.
pub const LS_ORDER_MOVE: LsOrder = 1;
/// Go to the point after the goals that they have, of which a unit keeps 64.
pub const LS_ORDER_QUEUE_MOVE: LsOrder = 2;
/// Keep up with the other unit, around walls too, until it is removed.
pub const LS_ORDER_FOLLOW: LsOrder = 3;
/// Stop, and drop all orders.
pub const LS_ORDER_STOP: LsOrder = 4;
/// Stop, drop all orders, and let nobody push them until they get another.
pub const LS_ORDER_HOLD: LsOrder = 5;
/// Stand, to shoot for instance, and keep the order until they resume.
pub const LS_ORDER_PAUSE: LsOrder = 6;
/// Run at the other unit, round walls too, and keep the order until they resume or it is removed.
/// Units that hold ignore it.
pub const LS_ORDER_CHASE: LsOrder = 7;
/// End a pause or a chase, and take up the order.
pub const LS_ORDER_RESUME: LsOrder = 8;
/// Be at the point at once, and stop.
pub const LS_ORDER_TELEPORT: LsOrder = 9;
/// Be knocked away, with the point as a velocity in cells a second. Units that hold ignore it.
pub const LS_ORDER_IMPULSE: LsOrder = 10;

/// Gives units an order. The order says whether it uses `point` and `other`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_order(
    world: LsWorld,
    order: LsOrder,
    units: *const LsUnit,
    count: usize,
    point: LsVec2,
    other: LsUnit,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let (units, point, other) = (read_units(units, count)?, point.into(), to_unit(other));
        match order {
            LS_ORDER_MOVE => world.order_move(units, point),
            LS_ORDER_QUEUE_MOVE => world.queue_move(units, point),
            LS_ORDER_FOLLOW => world.order_follow(units, other),
            LS_ORDER_STOP => world.order_stop(units),
            LS_ORDER_HOLD => world.order_hold(units),
            LS_ORDER_PAUSE => units.for_each(|unit| world.pause(unit)),
            LS_ORDER_CHASE => units.for_each(|unit| world.chase(unit, other)),
            LS_ORDER_RESUME => units.for_each(|unit| world.resume(unit)),
            LS_ORDER_TELEPORT => units.for_each(|unit| world.teleport(unit, point)),
            LS_ORDER_IMPULSE => units.for_each(|unit| world.impulse(unit, point)),
            _ => return Err(Failure::unknown("LS_ORDER", order)),
        }
        Ok(())
    })
}

/// Has units walk until the gap between their discs and the target's is at most `range`, in place
/// of all else. They spread round it, and each is then reported as `LS_REPORT_ARRIVED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_approach(
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
    target: LsUnit,
    range: LsFx,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.approach(read_units(units, count)?, to_unit(target), Fx::from_raw(range));
        Ok(())
    })
}

/// The same for the cells `x0 <= x < x1`, `y0 <= y < y1`, such as a building's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_approach_area(
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
    x0: i32,
    y0: i32,
    x1: i32,
    y1: i32,
    range: LsFx,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.approach(read_units(units, count)?, [x0, y0, x1, y1], Fx::from_raw(range));
        Ok(())
    })
}

/// As `LS_ORDER_CHASE`, with prey of its own for each of `count` units. Those whose prey doesn't
/// exist go on as they were, so the results of `ls_world_nearest_enemies` can be passed as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_chase(
    world: LsWorld,
    units: *const LsUnit,
    prey: *const LsUnit,
    count: usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let pairs = read_units(units, count)?.zip(read_units(prey, count)?);
        pairs.for_each(|(unit, prey)| world.chase(unit, prey));
        Ok(())
    })
}

/// Gives the goal that a unit has yet to reach, then its waypoints: 65 at most.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_goals(
    world: LsWorld,
    unit: LsUnit,
    goals: *mut LsVec2,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let found: Vec<LsVec2> = world.goals(to_unit(unit)).map(LsVec2::from).collect();
        fill((goals, capacity, count), found.into_iter())
    })
}

/// Packs a set of units for a command, and lends the bytes until the next `ls_world_pack_units`.
/// Neighbouring slots take a few bytes however many they are, and scattered ones about a bit for
/// each slot that they span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_pack_units(
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
    bytes: *mut LsBytes,
) -> LsResult {
    ask(world, bytes, |Crowd { world, packed, .. }: &mut Crowd| {
        encode(&IdSet::new(world, read_units(units, count)?), packed)
    })
}

/// Gives those units of a packed set that still exist, by ascending slot, and never one that has
/// taken over a member's slot. The bytes may come from anyone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_unpack_units(
    world: LsWorld,
    data: *const u8,
    len: usize,
    units: *mut LsUnit,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, found, .. }: &mut Crowd| {
        let set: IdSet<Unit> = decode("set of units", data, len)?;
        found.clear();
        found.extend(set.iter(world));
        fill_units((units, capacity, count), found)
    })
}
