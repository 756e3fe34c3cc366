//! Adding and removing units, and reading and changing their properties, many at a time.

use std::mem::offset_of;

use lockstride::world::{Activity, ClassId, Layers, UnitId, UnitSpec, World};
use lockstride::{Angle, Fx};

use super::crowd::{Crowd, to_team};
use crate::error::{Failure, Fallible, LS_ERROR_FULL, LsResult};
use crate::handles::{call, tell};
use crate::memory::{array, outputs, read_grown};
use crate::types::narrow;
use crate::{LsAngle, LsFx, LsVec2, LsWorld};

/// Names one unit, and never another. Its lower 32 bits are its slot, which is its place in a game's
/// own arrays and in whatever comes by slot. The rest tells it from the slot's other holders.
pub type LsUnit = u64;
/// No unit.
pub const LS_NO_UNIT: LsUnit = 0;

/// A set of up to eight layers, for collisions and queries. Bits 2 to 7 are the game's to name.
pub type LsLayers = u32;
/// Where units are by default.
pub const LS_LAYER_GROUND: LsLayers = 1;
/// Where flying units are by default.
pub const LS_LAYER_AIR: LsLayers = 2;
/// Every layer.
pub const LS_LAYER_ALL: LsLayers = 255;

/// The unit ignores walls. By default it is in `LS_LAYER_AIR`, and collides with that alone.
pub const LS_UNIT_FLYING: u32 = 1;
/// The unit sees nothing.
pub const LS_UNIT_BLIND: u32 = 2;
/// The unit's `layers` and `collides_with` are as given, in place of the default.
pub const LS_UNIT_OWN_LAYERS: u32 = 4;

/// The properties that units are spawned with. Beside the radius and the speed, 0 is the default.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsUnitSpec {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// From 0 to 63.
    pub team: u32,
    /// In cells, from 1/8 to 4. It is rounded down to 1/1024.
    pub radius: LsFx,
    /// In cells a second, from 0 to 30. It is rounded down to 1/1024.
    pub speed: LsFx,
    /// Any of `LS_UNIT_*`.
    pub flags: u32,
    /// How many cells far it sees, up to 255. 0 stands for 8.
    pub sight: u32,
    /// The layers that it is in. Two units collide if each is in a layer that the other collides with.
    pub layers: LsLayers,
    /// The layers that it collides with.
    pub collides_with: LsLayers,
    /// Where it can go, and how fast: a number from `ls_world_add_class`. With 0 it crosses every open
    /// cell at full speed.
    pub movement_class: u32,
    /// Where it faces at first.
    pub facing: LsAngle,
    /// How fast it turns, from 1 to 65,535 degrees a second, or 0 for at once.
    pub turn_rate: u32,
}

/// A number that each unit has: one of `LS_PROPERTY_*`.
pub type LsProperty = u32;
/// To get: 1 if the unit exists.
pub const LS_PROPERTY_EXISTS: LsProperty = 1;
/// To get: its radius, as an `LsFx`.
pub const LS_PROPERTY_RADIUS: LsProperty = 2;
/// To get or set: how fast it walks, as an `LsFx` from 0 to 30.
pub const LS_PROPERTY_SPEED: LsProperty = 3;
/// To get or set: its team. A change stops it.
pub const LS_PROPERTY_TEAM: LsProperty = 4;
/// To get: the layers that it is in. `ls_world_set_layers` changes them.
pub const LS_PROPERTY_LAYERS: LsProperty = 5;
/// To get: one of `LS_ACTIVITY_*`.
pub const LS_PROPERTY_ACTIVITY: LsProperty = 6;
/// To get: 1 if it stands still with nothing pushing it, and so costs a step no work.
pub const LS_PROPERTY_IS_RESTING: LsProperty = 7;
/// To set: how many cells far it sees, from 0 to 255.
pub const LS_PROPERTY_SIGHT: LsProperty = 8;
/// To get: 1 if it has been reported blocked, and keeps its order until a way opens.
pub const LS_PROPERTY_IS_BLOCKED: LsProperty = 9;
/// To get or set: its movement class. After a change it keeps its order, and finds a new way.
pub const LS_PROPERTY_CLASS: LsProperty = 10;
/// To get or set: where it faces, as an `LsAngle`. Setting it turns a unit that stands, at its turning
/// rate. One that walks faces its way.
pub const LS_PROPERTY_FACING: LsProperty = 11;
/// To set: how fast it turns, from 1 to 65,535 degrees a second, or 0 for at once. It slows down while
/// it faces more than 15° from its way, and turns on the spot beyond 60°.
pub const LS_PROPERTY_TURN_RATE: LsProperty = 12;

/// There is no such unit.
pub const LS_ACTIVITY_NONE: i64 = 0;
/// It has no order, or has arrived. Allies can push it aside; enemies can't.
pub const LS_ACTIVITY_IDLE: i64 = 1;
/// It is on its way to a goal.
pub const LS_ACTIVITY_MOVING: i64 = 2;
/// It keeps up with another unit.
pub const LS_ACTIVITY_FOLLOWING: i64 = 3;
/// It stands where it is, and nobody can push it.
pub const LS_ACTIVITY_HOLDING: i64 = 4;
/// It stands like an idle unit, and keeps its order for when it resumes.
pub const LS_ACTIVITY_PAUSED: i64 = 5;
/// It runs at another unit, and keeps its order for when it resumes.
pub const LS_ACTIVITY_CHASING: i64 = 6;
/// It walks from point to point, and starts again after the last.
pub const LS_ACTIVITY_PATROLLING: i64 = 7;
/// It goes in a direction, under a stick.
pub const LS_ACTIVITY_DRIVING: i64 = 8;
/// It has left the map.
pub const LS_ACTIVITY_OFF_MAP: i64 = 9;

/// A vector that each unit has: one of `LS_VECTOR_*`.
pub type LsVector = u32;
/// Where its centre is.
pub const LS_VECTOR_POSITION: LsVector = 1;
/// How fast it last moved, in cells a second.
pub const LS_VECTOR_VELOCITY: LsVector = 2;

/// Adds a unit at each position, or none if the world would then hold more than 2,097,152. Those
/// that land on others or on a wall move clear over the next ticks. `units` may be null. A radius or
/// speed out of range is `LS_ERROR_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_spawn(
    world: LsWorld,
    spec: *const LsUnitSpec,
    positions: *const LsVec2,
    count: usize,
    units: *mut LsUnit,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let spec = read_grown("the LsUnitSpec", spec, offset_of!(LsUnitSpec, movement_class))?
            .checked()?;
        if count > World::MAX_UNITS as usize - world.len() {
            let message = format!("a world holds at most {} units", World::MAX_UNITS);
            return Err(Failure::new(LS_ERROR_FULL, message));
        }
        let units = outputs("the units", units, if units.is_null() { 0 } else { count })?;
        for (index, &at) in array("the positions", positions, count)?.iter().enumerate() {
            let unit = from_unit(Some(world.spawn(at.into(), &spec).map_err(Failure::argument)?));
            units.get_mut(index).map(|place| place.write(unit));
        }
        Ok(())
    })
}

/// Adds a unit with the properties that `model` has now, which must exist. `unit` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_spawn_like(
    world: LsWorld,
    model: LsUnit,
    at: LsVec2,
    unit: *mut LsUnit,
) -> LsResult {
    tell(world, unit, |Crowd { world, .. }: &mut Crowd| {
        let spec = world.spec(to_unit(model));
        let spec = spec.ok_or_else(|| Failure::argument("the world has no such unit to copy"))?;
        let made = world.spawn(at.into(), &spec).map_err(|it| Failure::new(LS_ERROR_FULL, it))?;
        Ok(from_unit(Some(made)))
    })
}

/// Removes units.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_remove(
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        for unit in read_units(units, count)? {
            world.remove(unit);
        }
        Ok(())
    })
}

/// Gets a number of each of `count` units; 0 for one that doesn't exist.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_get(
    world: LsWorld,
    property: LsProperty,
    units: *const LsUnit,
    count: usize,
    values: *mut i64,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let get: fn(&World, UnitId) -> Option<i64> = match property {
            LS_PROPERTY_EXISTS => |world, unit| Some(world.contains(unit).into()),
            LS_PROPERTY_RADIUS => |world, unit| Some(world.radius(unit)?.raw()),
            LS_PROPERTY_SPEED => |world, unit| Some(world.speed(unit)?.raw()),
            LS_PROPERTY_TEAM => |world, unit| Some(world.team(unit)?.number().into()),
            LS_PROPERTY_CLASS => |world, unit| Some(world.class(unit)?.number().into()),
            LS_PROPERTY_LAYERS => |world, unit| Some(world.layers(unit)?.bits().into()),
            LS_PROPERTY_ACTIVITY => |world, unit| world.activity(unit).map(from_activity),
            LS_PROPERTY_IS_RESTING => |world, unit| Some(world.is_resting(unit).into()),
            LS_PROPERTY_IS_BLOCKED => |world, unit| Some(world.is_blocked(unit).into()),
            LS_PROPERTY_FACING => |world, unit| Some(world.facing(unit)?.raw().into()),
            _ => return Err(Failure::unknown("LS_PROPERTY to get", property)),
        };
        for_each_unit(units, count, values, |unit| get(world, unit))
    })
}

/// Gets a vector of each of `count` units; (0, 0) for one that doesn't exist.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_get_vectors(
    world: LsWorld,
    vector: LsVector,
    units: *const LsUnit,
    count: usize,
    values: *mut LsVec2,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let get = match vector {
            LS_VECTOR_POSITION => World::position,
            LS_VECTOR_VELOCITY => World::velocity,
            _ => return Err(Failure::unknown("LS_VECTOR", vector)),
        };
        for_each_unit(units, count, values, |unit| get(world, unit).map(LsVec2::from))
    })
}

/// Sets a number of all these units to one value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_set(
    world: LsWorld,
    property: LsProperty,
    units: *const LsUnit,
    count: usize,
    value: i64,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let units = read_units(units, count)?;
        match property {
            LS_PROPERTY_SPEED => {
                for unit in units {
                    world.try_set_speed(unit, Fx::from_raw(value)).map_err(Failure::argument)?;
                }
            }
            LS_PROPERTY_TEAM => {
                let team = to_team(value)?;
                units.for_each(|unit| world.set_team(unit, team));
            }
            LS_PROPERTY_CLASS => {
                let class = ClassId::new(narrow("the movement class", value)?);
                for unit in units {
                    world.set_class(unit, class).map_err(Failure::argument)?;
                }
            }
            LS_PROPERTY_SIGHT => {
                let sight = narrow("the sight", value)?;
                units.for_each(|unit| world.set_sight(unit, sight));
            }
            LS_PROPERTY_FACING => {
                let facing = Angle::from_raw(narrow("the facing", value)?);
                units.for_each(|unit| world.face(unit, facing));
            }
            LS_PROPERTY_TURN_RATE => {
                let rate = narrow("the turning rate", value)?;
                units.for_each(|unit| world.set_turn_rate(unit, rate));
            }
            _ => return Err(Failure::unknown("LS_PROPERTY to set", property)),
        }
        Ok(())
    })
}

/// Changes the layers that units are in, and those that they collide with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_set_layers(
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
    layers: LsLayers,
    collides_with: LsLayers,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let (layers, collides_with) = (to_layers(layers)?, to_layers(collides_with)?);
        read_units(units, count)?.for_each(|unit| world.set_layers(unit, layers, collides_with));
        Ok(())
    })
}

impl LsUnitSpec {
    pub(super) fn checked(self) -> Fallible<UnitSpec> {
        let has = |flag| self.flags & flag != 0;
        if has(!(LS_UNIT_FLYING | LS_UNIT_BLIND | LS_UNIT_OWN_LAYERS)) {
            return Err(Failure::unknown("set of LS_UNIT flags", self.flags));
        }
        let mut spec = UnitSpec::new(Fx::from_raw(self.radius), Fx::from_raw(self.speed));
        if has(LS_UNIT_FLYING) {
            spec = spec.flying();
        }
        if has(LS_UNIT_OWN_LAYERS) {
            spec = spec.layers(to_layers(self.layers)?, to_layers(self.collides_with)?);
        } else if self.layers | self.collides_with != 0 {
            return Err(Failure::argument("a unit's layers need the flag LS_UNIT_OWN_LAYERS"));
        }
        if has(LS_UNIT_BLIND) {
            spec = spec.sight(0);
        } else if self.sight != 0 {
            spec = spec.sight(narrow("the sight", self.sight)?);
        }
        let class = ClassId::new(narrow("the movement class", self.movement_class)?);
        let spec = spec.facing(Angle::from_raw(self.facing));
        let spec = spec.turn_rate(narrow("the turning rate", self.turn_rate)?);
        Ok(spec.team(to_team(self.team)?).class(class))
    }
}

#[inline]
pub(crate) fn to_unit(unit: LsUnit) -> UnitId {
    if unit == LS_NO_UNIT { UnitId::NONE } else { UnitId::from_bits(unit) }
}

#[inline]
pub(crate) fn from_unit(unit: Option<UnitId>) -> LsUnit {
    unit.filter(|&unit| unit != UnitId::NONE).map_or(LS_NO_UNIT, UnitId::to_bits)
}

pub(super) unsafe fn read_units<'a>(
    units: *const LsUnit,
    count: usize,
) -> Fallible<impl Iterator<Item = UnitId> + 'a> {
    Ok(array("the units", units, count)?.iter().copied().map(to_unit))
}

pub(super) fn to_layers(bits: LsLayers) -> Fallible<Layers> {
    narrow("a set of layers", bits).map(Layers::from_bits)
}

unsafe fn for_each_unit<T: Default>(
    units: *const LsUnit,
    count: usize,
    values: *mut T,
    get: impl Fn(UnitId) -> Option<T>,
) -> Fallible {
    for (unit, place) in read_units(units, count)?.zip(outputs("the values", values, count)?) {
        place.write(get(unit).unwrap_or_default());
    }
    Ok(())
}

fn from_activity(activity: Activity) -> i64 {
    match activity {
        Activity::Moving => LS_ACTIVITY_MOVING,
        Activity::Following => LS_ACTIVITY_FOLLOWING,
        Activity::Holding => LS_ACTIVITY_HOLDING,
        Activity::Paused => LS_ACTIVITY_PAUSED,
        Activity::Chasing => LS_ACTIVITY_CHASING,
        Activity::Patrolling => LS_ACTIVITY_PATROLLING,
        Activity::Driving => LS_ACTIVITY_DRIVING,
        Activity::OffMap => LS_ACTIVITY_OFF_MAP,
        _ => LS_ACTIVITY_IDLE,
    }
}
