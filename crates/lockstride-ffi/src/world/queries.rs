//! Questions about who is where.

use lockstride::Fx;
use lockstride::world::{Filter, Hit, UnitId};

use super::crowd::{Crowd, to_team};
use super::{from_unit, to_layers, to_unit};
use crate::error::{Failure, Fallible, LsResult};
use crate::handles::{ask, call};
use crate::memory::{array, fill, read_sized, write_sized};
use crate::{LsBool, LsFx, LsLayers, LsUnit, LsVec2, LsWorld};

/// Units of any team.
pub const LS_SIDES_ALL: u32 = 0;
/// Only units of the filter's team.
pub const LS_SIDES_TEAM: u32 = 1;
/// Only units of the filter's team and of its allies.
pub const LS_SIDES_ALLIES: u32 = 2;
/// Only units of teams that aren't allied with the filter's team.
pub const LS_SIDES_ENEMIES: u32 = 3;

/// Which units a query considers. With all fields 0, or a null filter, it is every unit that is in
/// some layer. No answer depends on anything but the state, and a tie goes to the lowest slot.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsFilter {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// One of `LS_SIDES_*`.
    pub sides: u32,
    /// The team that `sides` speaks of.
    pub team: u32,
    /// The layers not to look in. With `LS_LAYER_ALL`, no unit passes.
    pub skipped_layers: LsLayers,
    /// A unit that doesn't pass.
    pub except: LsUnit,
    /// Whether a query takes the units whose discs touch its shape, not only those centred inside.
    pub touching: LsBool,
    /// Whether a ray passes over walls.
    pub over_walls: LsBool,
}

/// The first thing that a ray meets.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsHit {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Whether it meets anything.
    pub is_hit: LsBool,
    /// The unit; `LS_NO_UNIT` for anything else.
    pub unit: LsUnit,
    /// Where the ray meets it.
    pub point: LsVec2,
    /// How far along the ray that is, from 0 to 1.
    pub fraction: LsFx,
}

/// Gives the units within `radius` of `centre`, by ascending slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_units_in_circle(
    world: LsWorld,
    centre: LsVec2,
    radius: LsFx,
    filter: *const LsFilter,
    units: *mut LsUnit,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, found, .. }: &mut Crowd| {
        world.units_in_circle(
            centre.into(),
            Fx::from_raw(radius),
            read_filter(filter)?.checked()?,
            found,
        );
        fill_units((units, capacity, count), found)
    })
}

/// Gives the units in the box that has these opposite corners, edges included, by ascending slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_units_in_box(
    world: LsWorld,
    corner: LsVec2,
    opposite: LsVec2,
    filter: *const LsFilter,
    units: *mut LsUnit,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, found, .. }: &mut Crowd| {
        world.units_in_box(corner.into(), opposite.into(), read_filter(filter)?.checked()?, found);
        fill_units((units, capacity, count), found)
    })
}

/// Gives the unit whose centre is nearest to `point` within `range`, or `LS_NO_UNIT`. Positions and
/// the range are rounded down to 1/64 cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_nearest(
    world: LsWorld,
    point: LsVec2,
    range: LsFx,
    filter: *const LsFilter,
    unit: *mut LsUnit,
) -> LsResult {
    ask(world, unit, |Crowd { world, .. }: &mut Crowd| {
        Ok(from_unit(world.nearest(
            point.into(),
            Fx::from_raw(range),
            read_filter(filter)?.checked()?,
        )))
    })
}

/// Gives every slot's nearest enemy in any of `layers`, or `LS_NO_UNIT`, far more cheaply than one
/// by one. A slot looks as far as its entry in `ranges`, and those beyond `range_count` as far as
/// `range`. With a negative range it doesn't look.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_nearest_enemies(
    world: LsWorld,
    layers: LsLayers,
    range: LsFx,
    ranges: *const LsFx,
    range_count: usize,
    enemies: *mut LsUnit,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, found, .. }: &mut Crowd| {
        let ranges = array("the ranges", ranges, range_count)?;
        let range_of = |unit: UnitId| {
            let range = *ranges.get(unit.index() as usize).unwrap_or(&range);
            (range >= 0).then_some(Fx::from_raw(range))
        };
        world.nearest_enemies(to_layers(layers)?, range_of, found);
        fill_units((enemies, capacity, count), found)
    })
}

/// Gives the first wall or unit on the line from `from` to `to`. A ray that starts inside one hits
/// it at once. In a tie a unit goes before a wall. Structures, higher ground and cover count as walls,
/// and `ls_world_sweep` tells which structure it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_ray(
    world: LsWorld,
    from: LsVec2,
    to: LsVec2,
    filter: *const LsFilter,
    hit: *mut LsHit,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        write_sized("the LsHit", hit, || {
            let filter = read_filter(filter)?;
            let hit = match filter.over_walls {
                0 => world.ray(from.into(), to.into(), filter.checked()?),
                _ => world.ray_over_walls(from.into(), to.into(), filter.checked()?),
            };
            Ok(LsHit::of(hit))
        })
    })
}

/// Says whether no wall lies between two units' centres, nor any third unit that passes `blockers`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_line_of_sight(
    world: LsWorld,
    viewer: LsUnit,
    target: LsUnit,
    blockers: *const LsFilter,
    is_clear: *mut LsBool,
) -> LsResult {
    ask(world, is_clear, |Crowd { world, .. }: &mut Crowd| {
        Ok(world
            .line_of_sight(to_unit(viewer), to_unit(target), read_filter(blockers)?.checked()?)
            .into())
    })
}

pub(super) unsafe fn fill_units(
    buffer: (*mut LsUnit, usize, *mut usize),
    units: &[UnitId],
) -> Fallible {
    fill(buffer, units.iter().map(|&unit| from_unit(Some(unit))))
}

pub(super) unsafe fn read_filter(filter: *const LsFilter) -> Fallible<LsFilter> {
    if filter.is_null() { Ok(LsFilter::default()) } else { read_sized("the LsFilter", filter) }
}

impl LsHit {
    pub(super) fn of(hit: Option<Hit>) -> Self {
        hit.map_or_else(Self::default, |hit| Self {
            size: 0,
            is_hit: true.into(),
            unit: from_unit(hit.unit),
            point: hit.point.into(),
            fraction: hit.fraction.raw(),
        })
    }
}

impl LsFilter {
    pub(super) fn checked(self) -> Fallible<Filter> {
        let layers = to_layers(self.skipped_layers ^ crate::LS_LAYER_ALL)?;
        let mut filter = Filter::ANY.layers(layers).except(to_unit(self.except));
        if self.touching != 0 {
            filter = filter.touching();
        }
        let team = to_team(self.team)?;
        match self.sides {
            LS_SIDES_ALL => Ok(filter),
            LS_SIDES_TEAM => Ok(filter.team(team)),
            LS_SIDES_ALLIES => Ok(filter.allies_of(team)),
            LS_SIDES_ENEMIES => Ok(filter.enemies_of(team)),
            _ => Err(Failure::unknown("LS_SIDES", self.sides)),
        }
    }
}
