//! Formations, patrols, and units under a stick.

use lockstride::world::{Formation, Shape};
use lockstride::{Angle, Fx};

use super::crowd::Crowd;
use super::{read_units, to_unit};
use crate::error::{Failure, Fallible, LsResult};
use crate::handles::call;
use crate::memory::{array, fill, read_sized};
use crate::{LsAngle, LsBool, LsFx, LsUnit, LsVec2, LsWorld};

/// About as wide as it is deep.
pub const LS_SHAPE_BOX: u32 = 0;
/// One rank of up to 22 units. More stand about ten times as wide as deep.
pub const LS_SHAPE_LINE: u32 = 1;
/// Two files of up to 62 units. More stand about ten times as deep as wide.
pub const LS_SHAPE_COLUMN: u32 = 2;
/// One unit in front, and one more in each rank.
pub const LS_SHAPE_WEDGE: u32 = 3;
/// The formation's own `slots`.
pub const LS_SHAPE_SLOTS: u32 = 4;

/// How units stand and march together. With all fields 0 it is a box that faces the way it arrives.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsFormation {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// One of `LS_SHAPE_*`.
    pub shape: u32,
    /// Whether `facing` counts.
    pub has_facing: LsBool,
    /// Where it faces at its goal.
    pub facing: LsAngle,
    /// The distance between the centres of neighbours, up to 32 cells. With 0 it suits the units.
    pub spacing: LsFx,
    /// For `LS_SHAPE_SLOTS`: offsets from the goal, as they are when it faces along x. Fewer units
    /// take the first, and those for whom there is none stand in ranks behind.
    pub slots: *const LsVec2,
    /// How many.
    pub slot_count: usize,
    /// How many units stand abreast. With 0 that follows from the shape.
    pub files: u32,
}

/// Sends units to `goal` in formation, at the pace of the slowest. It narrows where it has to, forms
/// up again behind, and lasts through `LS_ORDER_QUEUE_MOVE`, `LS_ORDER_PAUSE` and `LS_ORDER_CHASE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_order_formation(
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
    goal: LsVec2,
    formation: *const LsFormation,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.order_formation(read_units(units, count)?, goal.into(), &read_formation(formation)?);
        Ok(())
    })
}

/// Gives the places that `ls_world_order_formation` would fill, one for each unit at most, for showing
/// them while the player drags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_formation_places(
    world: LsWorld,
    units: *const LsUnit,
    unit_count: usize,
    goal: LsVec2,
    formation: *const LsFormation,
    places: *mut LsVec2,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let (units, formation) = (read_units(units, unit_count)?, read_formation(formation)?);
        let found = world.formation_places(units, goal.into(), &formation);
        fill((places, capacity, count), found.into_iter().map(LsVec2::from))
    })
}

/// Has units walk to each of up to 65 points in turn, and start again after the last, until they get
/// another order. With one point they walk between that and where they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_order_patrol(
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
    points: *const LsVec2,
    point_count: usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let points = array("the points", points, point_count)?.iter().map(|&it| it.into());
        world.order_patrol(read_units(units, count)?, points);
        Ok(())
    })
}

/// Has a unit go in a direction at `speed`, or at its own if that is less, until it gets another
/// order. It slides along walls and through allies. A speed of 0 stops a unit that drives, and leaves
/// any other alone.
#[unsafe(no_mangle)]
pub extern "C" fn ls_world_drive(
    world: LsWorld,
    unit: LsUnit,
    direction: LsAngle,
    speed: LsFx,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        world.drive(to_unit(unit), Angle::from_raw(direction), Fx::from_raw(speed));
        Ok(())
    })
}

unsafe fn read_formation(formation: *const LsFormation) -> Fallible<Formation> {
    let raw = read_sized("the LsFormation", formation)?;
    let slots = array("the slots", raw.slots, raw.slot_count)?;
    let mut formation = match raw.shape {
        LS_SHAPE_SLOTS => Formation::with_slots(slots.iter().map(|&it| it.into())),
        _ if !slots.is_empty() => return Err(Failure::argument("slots need LS_SHAPE_SLOTS")),
        LS_SHAPE_BOX => Formation::new(Shape::Box),
        LS_SHAPE_LINE => Formation::new(Shape::Line),
        LS_SHAPE_COLUMN => Formation::new(Shape::Column),
        LS_SHAPE_WEDGE => Formation::new(Shape::Wedge),
        shape => return Err(Failure::unknown("LS_SHAPE", shape)),
    };
    if raw.has_facing != 0 {
        formation = formation.facing(Angle::from_raw(raw.facing));
    }
    if raw.spacing != 0 {
        formation = formation.spacing(Fx::from_raw(raw.spacing));
    }
    Ok(if raw.files == 0 { formation } else { formation.files(raw.files) })
}
