//! Kinds of ground, heights, movement classes and gates.

use std::ptr::{null, null_mut};

use lockstride_ffi::*;

use crate::calls::{get, list, ok, refused, share, sized};
use crate::world::{SPAN, SPEC, at, property, spawn};

const WATER: u8 = 1;

/// 8 x 2, with water in column 4 and a step up at column 6.
fn shore() -> (LsMap, LsWorld) {
    let kinds = [[0, 0, 0, 0, WATER, 0, 0, 0]; 2];
    let elevations = [[0_u8, 0, 0, 0, 0, 0, 3, 3]; 2];
    let map = get!(ls_map_create_with_kinds(
        8,
        2,
        null(),
        kinds.as_ptr().cast(),
        elevations.as_ptr().cast()
    ));
    (map, get!(ls_world_create(map, null())))
}

fn class(world: LsWorld, shares: &[LsFx], slope: u32) -> LsUnitSpec {
    let movement_class = get!(ls_world_add_class(world, shares.as_ptr(), shares.len(), slope));
    LsUnitSpec { movement_class, ..SPEC }
}

#[test]
fn maps_and_worlds_give_their_kinds_heights_and_gates() {
    let _handles = share();
    let (map, world) = shore();
    assert_eq!((list!(ls_map_kinds(map))[12], list!(ls_map_elevations(map))[14]), (WATER, 3));
    assert_eq!([0; 2].map(|_| get!(ls_world_set_kind(world, 6, 1, 7, 2, 9))), [1, 0]);
    ok!(ls_world_set_gate(world, 6, 0, 7, 2, 5, null_mut()));
    let cell = sized!(LsCell, ls_world_cell(world, 6, 1));
    assert_eq!((cell.is_wall, cell.kind, cell.elevation, cell.gate), (0, 9, 3, 5));
    assert_eq!((list!(ls_world_kinds(world))[14], list!(ls_map_kinds(map))[14]), (9, 0));
    ok!(ls_world_set_gate(world, 6, 0, 7, 2, LS_NO_GATE, null_mut()));
    assert_eq!(sized!(LsCell, ls_world_cell(world, 6, 1)).gate, LS_NO_GATE);

    let text = "type octile\nheight 1\nwidth 3\nmap\n.wT\n";
    let map = get!(ls_map_parse_kinds(text.as_ptr(), text.len(), c".W".as_ptr()));
    assert_eq!(
        (list!(ls_map_kinds(map)), list!(ls_map_cells(map))),
        (b".WT".into(), vec![1, 1, 0])
    );
}

#[test]
fn a_class_and_a_team_decide_where_a_unit_gets_and_how_soon() {
    let _handles = share();
    let (_, world) = shore();
    let (foot, wader) =
        (class(world, &[LS_FX_ONE], 255), class(world, &[LS_FX_ONE, LS_FX_ONE / 4], 2));
    let reaches = |spec: LsUnitSpec| {
        [3, 5, 7].map(|x| get!(ls_world_connected_for(world, &spec, at(1, 1), at(x, 1))))
    };
    assert_eq!([SPEC, wader, foot].map(reaches), [[1, 1, 1], [1, 1, 0], [1, 0, 0]]);
    let (mut cost, middle) = (0, |x| LsVec2 { x: x * LS_FX_ONE + LS_FX_ONE / 2, y: LS_FX_ONE / 2 });
    let points =
        list!(ls_world_find_path_for(world, &wader, middle(1), middle(5), null_mut(), &mut cost));
    assert_eq!((points.len(), cost), (2, 7 * LS_FX_ONE));

    let unit = spawn(world, foot, &[(1, 1)])[0];
    ok!(ls_world_set(world, LS_PROPERTY_CLASS, &unit, 1, wader.movement_class.into()));
    assert_eq!(property(world, LS_PROPERTY_CLASS, unit), 2);
    ok!(ls_world_order(world, LS_ORDER_MOVE, &unit, 1, middle(5), LS_NO_UNIT));
    (0..60).for_each(|_| ok!(ls_world_step(world, &SPAN)));
    let place: LsVec2 = get!(ls_world_get_vectors(world, LS_VECTOR_POSITION, &unit, 1));
    assert_eq!(place.x / LS_FX_ONE, 5);

    ok!(ls_world_set_gate(world, 2, 0, 3, 2, 1, null_mut()));
    assert_eq!([0, 1].map(|team| reaches(LsUnitSpec { team, ..SPEC })), [[0; 3], [1; 3]]);
}

#[test]
fn what_is_out_of_range_is_refused() {
    let _handles = share();
    let (_, world) = shore();
    refused!(
        ls_world_add_class(world, &(2 * LS_FX_ONE), 1, 0, &mut 0),
        LS_ERROR_ARGUMENT,
        "1/128 to 1"
    );
    refused!(ls_world_add_class(world, null(), 257, 0, &mut 0), LS_ERROR_ARGUMENT, "256 kinds");
    refused!(ls_world_set_kind(world, 0, 0, 1, 1, 256, null_mut()), LS_ERROR_ARGUMENT, "the kind");
    refused!(ls_world_set_gate(world, 0, 0, 1, 1, 64, null_mut()), LS_ERROR_ARGUMENT, "the team");
    let spec = LsUnitSpec { movement_class: 1, ..SPEC };
    refused!(ls_world_spawn(world, &spec, &at(1, 1), 1, null_mut()), LS_ERROR_ARGUMENT, "class 1");
    (0..63).for_each(|_| _ = class(world, &[], 0));
    refused!(ls_world_add_class(world, null(), 0, 0, &mut 0), LS_ERROR_FULL, "63");
}

#[test]
fn a_spec_of_the_first_release_has_no_class() {
    let _handles = share();
    let (_, world) = shore();
    let old = LsUnitSpec { size: 40, movement_class: 99, ..SPEC };
    assert_eq!(property(world, LS_PROPERTY_CLASS, spawn(world, old, &[(1, 1)])[0]), 0);
    let short = LsUnitSpec { size: 36, ..SPEC };
    refused!(ls_world_spawn(world, &short, &at(1, 1), 1, null_mut()), LS_ERROR_ARGUMENT, "size");
}
