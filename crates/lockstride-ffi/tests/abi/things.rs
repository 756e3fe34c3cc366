//! Structures, garrisons, formations and sight.

use std::ptr::{null, null_mut};

use lockstride_ffi::*;

use crate::calls::{get, list, ok, refused, share, sized};
use crate::world::{SPAN, SPEC, at, property, spawn, world_with};

const QUARTER_TURN: LsAngle = 1 << 30;

fn site([x0, y0, x1, y1]: [i32; 4]) -> LsStructureSpec {
    LsStructureSpec {
        size: size_of::<LsStructureSpec>() as u32,
        x0,
        y0,
        x1,
        y1,
        ..Default::default()
    }
}

fn run(world: LsWorld, ticks: u32) {
    (0..ticks).for_each(|_| ok!(ls_world_step(world, &SPAN)));
}

#[track_caller]
fn assert_at(world: LsWorld, unit: LsUnit, spot: LsVec2) {
    let own: LsVec2 = get!(ls_world_get_vectors(world, LS_VECTOR_POSITION, &unit, 1));
    assert!((own.x - spot.x).abs().max((own.y - spot.y).abs()) < LS_FX_ONE / 16, "{own:?}");
}

#[test]
fn a_structure_is_asked_about_placed_found_and_demolished() {
    let _handles = share();
    let (world, units) = world_with(&[(14, 1)]);
    let spec = LsStructureSpec { team: 1, sight: 7, height: 3, ..site([10, 2, 12, 4]) };
    let tower = get!(ls_world_place(world, &spec));
    let verdict = |area| {
        let site = sized!(LsSite, ls_world_can_place(world, &site(area)));
        (site.verdict, site.structure, site.x, site.y)
    };
    assert_eq!(verdict([8, 5, 9, 8]), (LS_SITE_FREE, LS_NO_STRUCTURE, 0, 0));
    assert_eq!(verdict([7, 3, 9, 5]), (LS_SITE_WALL, LS_NO_STRUCTURE, 8, 3));
    assert_eq!(verdict([11, 3, 13, 5]), (LS_SITE_STRUCTURE, tower, 0, 0));
    refused!(ls_world_place(world, &spec, null_mut()), LS_ERROR_ARGUMENT, "is in the way");
    refused!(ls_world_place(world, &site([3; 4]), null_mut()), LS_ERROR_ARGUMENT, "x0 < x1");

    let (mut cells, mut inside, mut count) = (0, LS_NO_UNIT, 0);
    let plug = site([8, 5, 9, 8]);
    let sealed: Vec<LsStructure> =
        list!(ls_world_would_seal(world, &plug, &SPEC, &mut cells, &mut inside, 1, &mut count));
    assert_eq!((cells, inside, sealed), (7 * 8 - 4, units[0], vec![tower]));

    ok!(ls_world_set_structure_team(world, tower, 2));
    ok!(ls_world_set_structure_sight(world, tower, 9));
    let info = LsStructureInfo {
        id: tower,
        x0: 10,
        y0: 2,
        x1: 12,
        y1: 4,
        team: 2,
        sight: 9,
        height: 3,
        is_gate: 0,
    };
    let all: Vec<LsStructureInfo> = list!(ls_world_structures(world));
    assert_eq!((all, get!(ls_world_structure(world, tower))), (vec![info], info));

    let (range, half_angle) = (3 * LS_FX_ONE, QUARTER_TURN / 2);
    let cone = LsCone { apex: at(14, 3), direction: -3 * half_angle, half_angle, range };
    let found: [Vec<LsStructure>; 3] = [
        list!(ls_world_structures_in_circle(world, at(14, 3), range, null())),
        list!(ls_world_structures_in_box(world, at(12, 0), at(14, 3), null())),
        list!(ls_world_structures_in_cone(world, &cone, null())),
    ];
    assert_eq!(found, [[tower]; 3]);
    let cone = LsCone { direction: -QUARTER_TURN, ..cone };
    let in_cone: Vec<LsUnit> = list!(ls_world_units_in_cone(world, &cone, null()));
    assert_eq!(in_cone, units);
    assert_eq!(tower, get!(ls_world_nearest_structure(world, at(14, 3), range, null())));
    let sweep = |except| {
        let mut hit = LsHit { size: size_of::<LsHit>() as u32, ..Default::default() };
        let structure: LsStructure =
            get!(ls_world_sweep(world, at(11, 3), at(14, 2), LS_FX_ONE, null(), except, &mut hit));
        (hit.unit, structure)
    };
    assert_eq!(
        [sweep(LS_NO_STRUCTURE), sweep(tower)],
        [(LS_NO_UNIT, tower), (units[0], LS_NO_STRUCTURE)]
    );
    ok!(ls_world_demolish(world, tower));
    assert_eq!(LS_NO_STRUCTURE, get!(ls_world_structure_at(world, at(11, 3))));
}

#[test]
fn a_unit_goes_into_a_tower_and_is_not_drawn_gliding_out() {
    let _handles = share();
    let (world, units) = world_with(&[(6, 6)]);
    let (archer, structure) = (units[0], get!(ls_world_place(world, &site([2, 2, 4, 4]))));
    ok!(ls_world_approach_structure(world, &archer, 1, structure, 0));
    run(world, 30);
    ok!(ls_world_leave_map(world, &archer, 1));
    assert_eq!(property(world, LS_PROPERTY_ACTIVITY, archer), LS_ACTIVITY_OFF_MAP);

    let target = LsTarget { size: size_of::<LsTarget>() as u32, structure, ..Default::default() };
    let mut spot = LsVec2::default();
    assert_eq!(
        1,
        get!(ls_world_free_spot_beside(world, &target, at(3, 0), 0, null(), archer, &mut spot))
    );
    ok!(ls_world_keep_positions(world));
    ok!(ls_world_enter_map(world, archer, spot));
    assert_at(world, archer, LsVec2 { y: 7 * LS_FX_ONE / 4, ..at(3, 0) });
    let [early, late]: [Vec<LsFloat2>; 2] =
        [0.0, 1.0].map(|it| list!(ls_world_blend_positions(world, it)));
    assert_eq!(early, late);
}

#[test]
fn units_form_up_patrol_turn_and_follow_a_stick() {
    let _handles = share();
    let (world, units) = world_with(&[(1, 1), (3, 1)]);
    let (size, slots) = (size_of::<LsFormation>() as u32, [at(0, 2), at(0, -1)]);
    let line = LsFormation {
        size,
        shape: LS_SHAPE_LINE,
        has_facing: 1,
        facing: QUARTER_TURN,
        ..Default::default()
    };
    let wide = LsFormation { spacing: 4 * LS_FX_ONE, ..line };
    let places: Vec<LsVec2> =
        list!(ls_world_formation_places(world, units.as_ptr(), 2, at(4, 6), &wide));
    assert_eq!(places, [at(6, 6), at(2, 6)]);
    let order = |formation| unsafe {
        ls_world_order_formation(world, units.as_ptr(), 2, at(4, 6), &formation)
    };
    let own = LsFormation { slots: slots.as_ptr(), slot_count: 2, ..line };
    refused!(order(own), LS_ERROR_ARGUMENT, "LS_SHAPE_SLOTS");
    refused!(order(LsFormation { shape: 9, ..line }), LS_ERROR_ARGUMENT, "LS_SHAPE");
    ok!(order(LsFormation { shape: LS_SHAPE_SLOTS, ..own }));
    run(world, 60);
    assert_at(world, units[0], at(2, 6));

    ok!(ls_world_set(world, LS_PROPERTY_TURN_RATE, &units[0], 1, 45));
    ok!(ls_world_set(world, LS_PROPERTY_FACING, &units[0], 1, 0));
    ok!(ls_world_drive(world, units[1], -QUARTER_TURN, 2 * LS_FX_ONE));
    run(world, 20);
    assert_eq!(property(world, LS_PROPERTY_FACING, units[0]), i64::from(QUARTER_TURN / 2));
    assert_at(world, units[1], at(5, 4));
    ok!(ls_world_order_patrol(world, &units[0], 1, &at(1, 1), 1));
    let activities = units.iter().map(|&unit| property(world, LS_PROPERTY_ACTIVITY, unit));
    assert!(activities.eq([LS_ACTIVITY_PATROLLING, LS_ACTIVITY_DRIVING]));
}

#[test]
fn cover_hides_and_fog_remembers() {
    let _handles = share();
    let (world, _) = world_with(&[]);
    let foe = spawn(world, LsUnitSpec { team: 1, ..SPEC }, &[(6, 2)])[0];
    let hut = get!(ls_world_place(world, &LsStructureSpec { team: 1, ..site([2, 5, 3, 6]) }));
    refused!(ls_visibility_create_with(world, 0, 1, 8, &mut 0), LS_ERROR_ARGUMENT, "LS_SIGHT");
    let fog =
        get!(ls_visibility_create_with(world, 0, 1, LS_SIGHT_TERRAIN_BLOCKS | LS_SIGHT_REMEMBERS));
    ok!(ls_world_set_cover(world, 0, 2));
    ok!(ls_world_set_eye_height(world, 1));
    let seen_from = |height| {
        ok!(ls_visibility_update_with(
            fog,
            world,
            &LsLookout { at: at(2, 2), sight: 5, height, flies: 0 },
            1
        ));
        let seen: Vec<LsSighting> = list!(ls_visibility_last_seen_units(fog));
        seen.iter().map(|it| (it.unit, it.position, it.team, it.age)).collect::<Vec<_>>()
    };
    assert_eq!((seen_from(0), seen_from(1)), (vec![], vec![(foe, at(6, 2), 1, 0)]));
    ok!(ls_world_demolish(world, hut));
    ok!(ls_visibility_update(fog, world));
    let structures: Vec<LsStructureInfo> = list!(ls_visibility_last_seen_structures(fog));
    assert!(structures.iter().map(|it| it.id).eq([hut]));
    let cell = LsSeenCell { is_known: 1, is_open: 0, kind: 0 };
    assert_eq!(cell, get!(ls_visibility_last_seen_cell(fog, world, 2, 5)));
}
