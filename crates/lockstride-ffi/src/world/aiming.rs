//! Cones, swept circles, and questions about structures. To a filter those are in `LS_LAYER_GROUND`.

use lockstride::world::{Cone, StructureId, World};
use lockstride::{Angle, Fx};

use super::crowd::Crowd;
use super::{fill_structures, fill_units, from_structure, read_filter, to_structure};
use crate::error::{Fallible, LsResult};
use crate::handles::{ask, call};
use crate::memory::{input, optional_output, write_sized};
use crate::{LsAngle, LsFilter, LsFx, LsHit, LsStructure, LsUnit, LsVec2, LsWorld};

/// A slice of a circle: a field of view, or the reach of a blow.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsCone {
    /// Its tip.
    pub apex: LsVec2,
    /// Where it points.
    pub direction: LsAngle,
    /// How far it opens to either side of that.
    pub half_angle: LsAngle,
    /// How long it is.
    pub range: LsFx,
}

/// Gives the units in a cone, by ascending slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_units_in_cone(
    world: LsWorld,
    cone: *const LsCone,
    filter: *const LsFilter,
    units: *mut LsUnit,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, found, .. }: &mut Crowd| {
        world.units_in_cone(read_cone(cone)?, read_filter(filter)?.checked()?, found);
        fill_units((units, capacity, count), found)
    })
}

/// As `ls_world_ray`, for a circle of `radius`, which may be 0 and counts up to 64 cells. The hit's
/// point is the circle's centre. It passes through the structure `except`, so that a tower can shoot
/// from its centre. `structure` gets the one that it hits, if any, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_sweep(
    world: LsWorld,
    from: LsVec2,
    to: LsVec2,
    radius: LsFx,
    filter: *const LsFilter,
    except: LsStructure,
    hit: *mut LsHit,
    structure: *mut LsStructure,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        write_sized("the LsHit", hit, || {
            let raw = read_filter(filter)?;
            let sweep = if raw.over_walls == 0 { World::sweep } else { World::sweep_over_walls };
            let filter = raw.checked()?.except_structure(to_structure(except));
            let hit = sweep(world, from.into(), to.into(), Fx::from_raw(radius), filter);
            if let Some(place) = optional_output("the place for the structure", structure)? {
                place.write(from_structure(hit.and_then(|it| it.structure)));
            }
            Ok(LsHit::of(hit))
        })
    })
}

/// Gives the structure whose footprint holds `point`, or `LS_NO_STRUCTURE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_structure_at(
    world: LsWorld,
    point: LsVec2,
    structure: *mut LsStructure,
) -> LsResult {
    ask(world, structure, |Crowd { world, .. }: &mut Crowd| {
        Ok(from_structure(world.structure_at(point.into())))
    })
}

/// Gives the structure whose footprint is nearest to `point` within `range`, or `LS_NO_STRUCTURE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_nearest_structure(
    world: LsWorld,
    point: LsVec2,
    range: LsFx,
    filter: *const LsFilter,
    structure: *mut LsStructure,
) -> LsResult {
    ask(world, structure, |Crowd { world, .. }: &mut Crowd| {
        let filter = read_filter(filter)?.checked()?;
        Ok(from_structure(world.nearest_structure(point.into(), Fx::from_raw(range), filter)))
    })
}

/// Gives the structures that come within `radius` of `centre`, by ascending slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_structures_in_circle(
    world: LsWorld,
    centre: LsVec2,
    radius: LsFx,
    filter: *const LsFilter,
    structures: *mut LsStructure,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    list(world, (structures, capacity, count), &|world, found| {
        let filter = read_filter(filter)?.checked()?;
        world.structures_in_circle(centre.into(), Fx::from_raw(radius), filter, found);
        Ok(())
    })
}

/// Gives the structures that touch the box with these opposite corners, by ascending slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_structures_in_box(
    world: LsWorld,
    corner: LsVec2,
    opposite: LsVec2,
    filter: *const LsFilter,
    structures: *mut LsStructure,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    list(world, (structures, capacity, count), &|world, found| {
        let filter = read_filter(filter)?.checked()?;
        world.structures_in_box(corner.into(), opposite.into(), filter, found);
        Ok(())
    })
}

/// Gives the structures that reach into a cone, by ascending slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_structures_in_cone(
    world: LsWorld,
    cone: *const LsCone,
    filter: *const LsFilter,
    structures: *mut LsStructure,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    list(world, (structures, capacity, count), &|world, found| {
        world.structures_in_cone(read_cone(cone)?, read_filter(filter)?.checked()?, found);
        Ok(())
    })
}

unsafe fn list(
    world: LsWorld,
    buffer: (*mut LsStructure, usize, *mut usize),
    find: &dyn Fn(&World, &mut Vec<StructureId>) -> Fallible,
) -> LsResult {
    call(world, |Crowd { world, structures, .. }: &mut Crowd| {
        find(world, structures)?;
        fill_structures(buffer, structures)
    })
}

unsafe fn read_cone(cone: *const LsCone) -> Fallible<Cone> {
    let LsCone { apex, direction, half_angle, range } = input("the LsCone", cone)?;
    let [direction, half_angle] = [direction, half_angle].map(Angle::from_raw);
    Ok(Cone::new(apex.into(), direction, half_angle, Fx::from_raw(range)))
}
