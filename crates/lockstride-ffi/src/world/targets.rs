//! Combat for large armies, without a look at every unit.

use lockstride::Fx;
use lockstride::world::UnitId;

use super::crowd::Crowd;
use super::{fill_units, from_unit, to_layers};
use crate::error::{Failure, LsResult};
use crate::handles::call;
use crate::memory::{array, fill};
use crate::{LsFx, LsLayers, LsUnit, LsWorld};

/// The cells along a side of the squares of `ls_world_find_targets`.
pub const LS_TARGET_SQUARE: u32 = 8;

/// A unit that has found an enemy.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LsEncounter {
    /// The one that looked.
    pub unit: LsUnit,
    /// Its nearest enemy.
    pub enemy: LsUnit,
}

/// As `ls_world_nearest_enemies`, at a cost that follows the fronts and not the armies: it gives only the units
/// that have found an enemy, by ascending slot. None looks farther than `longest`, or than 256 cells.
///
/// To spread the work over several ticks, give `due`: a byte for each square of the map, row by row, in which
/// only those look whose square's byte isn't 0. With a `due_count` of 0, all look.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_find_targets(
    world: LsWorld,
    layers: LsLayers,
    longest: LsFx,
    ranges: *const LsFx,
    range_count: usize,
    due: *const u8,
    due_count: usize,
    encounters: *mut LsEncounter,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, encounters: found, .. }: &mut Crowd| {
        let ranges = array("the ranges", ranges, range_count)?;
        let due = array("the squares that are due", due, due_count)?;
        let sides = [world.terrain().width(), world.terrain().height()];
        let [columns, rows] = sides.map(|cells| cells.div_ceil(LS_TARGET_SQUARE) as usize);
        if !due.is_empty() && due.len() != columns * rows {
            let message = format!("there are {due_count} bytes for {columns} by {rows} squares");
            return Err(Failure::argument(message));
        }
        let is_due = |cell: [i32; 2]| {
            let [x, y] = cell.map(|it| it as usize / LS_TARGET_SQUARE as usize);
            due.get(y * columns + x) != Some(&0)
        };
        let range_of = |unit: UnitId| {
            let range = *ranges.get(unit.index() as usize).unwrap_or(&longest);
            (range >= 0).then_some(Fx::from_raw(range))
        };
        world.find_targets(to_layers(layers)?, Fx::from_raw(longest), is_due, range_of, found);
        let all = found.iter().map(|&(unit, enemy)| LsEncounter {
            unit: from_unit(Some(unit)),
            enemy: from_unit(Some(enemy)),
        });
        fill((encounters, capacity, count), all)
    })
}

/// Gives the units that are paused or chase, by ascending slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_interrupted(
    world: LsWorld,
    units: *mut LsUnit,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, found, .. }: &mut Crowd| {
        found.clear();
        found.extend(world.interrupted());
        fill_units((units, capacity, count), found)
    })
}
