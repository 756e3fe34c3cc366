//! Worlds, their units and their queries.

use std::ptr::{null, null_mut};

use lockstride::math::GameClock;
use lockstride::state::snapshot;
use lockstride::world::map::Map;
use lockstride::world::{UnitSpec, World};
use lockstride::{Fx, Vec2, fx};
use lockstride_ffi::*;

use crate::calls::{bytes, get, list, ok, refused, share, sized, text};

pub(crate) const SPAN: LsSpan = LsSpan { second: 0, tick_in_second: 0, rate: 20 };
/// A wall with a gap at its foot.
const MAP: &str = "type octile\nheight 8\nwidth 16\nmap\n........@.......\n........@.......\n\
    ........@.......\n........@.......\n........@.......\n................\n................\n................\n";
pub(crate) const SPEC: LsUnitSpec = LsUnitSpec {
    size: size_of::<LsUnitSpec>() as u32,
    team: 0,
    radius: LS_FX_ONE / 4,
    speed: 4 * LS_FX_ONE,
    flags: 0,
    sight: 0,
    layers: 0,
    collides_with: 0,
    movement_class: 0,
    facing: 0,
    turn_rate: 0,
};

pub(crate) fn at(x: i32, y: i32) -> LsVec2 {
    Vec2::from_ints(x, y).into()
}

fn map() -> LsMap {
    get!(ls_map_parse(MAP.as_ptr(), MAP.len()))
}

pub(crate) fn spawn(world: LsWorld, spec: LsUnitSpec, places: &[(i32, i32)]) -> Vec<LsUnit> {
    let places: Vec<_> = places.iter().map(|&(x, y)| at(x, y)).collect();
    let mut units = vec![LS_NO_UNIT; places.len()];
    ok!(ls_world_spawn(world, &spec, places.as_ptr(), places.len(), units.as_mut_ptr()));
    units
}

pub(crate) fn world_with(places: &[(i32, i32)]) -> (LsWorld, Vec<LsUnit>) {
    let world = get!(ls_world_create(map(), null()));
    (world, spawn(world, SPEC, places))
}

fn order(world: LsWorld, order: LsOrder, units: &[LsUnit], point: LsVec2, other: LsUnit) {
    ok!(ls_world_order(world, order, units.as_ptr(), units.len(), point, other));
}

pub(crate) fn property(world: LsWorld, property: LsProperty, unit: LsUnit) -> i64 {
    get!(ls_world_get(world, property, &unit, 1))
}

fn saved(world: LsWorld) -> Vec<u8> {
    bytes(get!(ls_world_save(world)))
}

#[test]
fn a_world_has_the_bytes_of_rusts_through_a_save_and_a_load() {
    let _handles = share();
    let places = [(1, 1), (2, 1), (2, 2)];
    let (world, units) = world_with(&places);
    order(world, LS_ORDER_MOVE, &units, at(14, 1), LS_NO_UNIT);
    let mut ours = World::new(&Map::parse(MAP).unwrap());
    let spec = UnitSpec::new(Fx::from_raw(SPEC.radius), Fx::from_raw(SPEC.speed));
    let ids = places.map(|(x, y)| ours.spawn(Vec2::from_ints(x, y), &spec).unwrap());
    ours.order_move(ids, at(14, 1).into());

    let (mut world, stored_map) = (world, bytes(get!(ls_map_save(map()))));
    let map = get!(ls_map_load(stored_map.as_ptr(), stored_map.len()));
    for _ in 0..40 {
        ours.step(GameClock::new(20).span());
        ok!(ls_world_step(world, &SPAN));
        let state = saved(world);
        assert_eq!(state, snapshot::to_vec(&ours).unwrap());
        world = get!(ls_world_load(map, state.as_ptr(), state.len()));
    }
    let positions: Vec<LsVec2> = list!(ls_world_positions(world));
    assert_eq!(positions, ours.positions().map(|(_, at)| at.into()).collect::<Vec<LsVec2>>());
    let (mut xs, mut ys) = ([0; 3], [0; 3]);
    ok!(ls_world_raw_positions(world, xs.as_mut_ptr(), ys.as_mut_ptr(), 3, &mut 0));
    assert_eq!((&xs[..], &ys[..]), ours.raw_positions());

    let (state, open) = (saved(get!(ls_world_clone(world))), get!(ls_map_create(16, 8, null())));
    refused!(ls_world_load(open, state.as_ptr(), state.len(), &mut 0), LS_ERROR_DATA, "map");
    refused!(ls_world_load(map, state.as_ptr(), 50, &mut 0), LS_ERROR_DATA, "can't read the world");
}

/// Every report of so many steps.
fn reports(world: LsWorld, steps: u32) -> Vec<(LsUnit, LsReportKind)> {
    let step = |_| -> Vec<LsUnitReport> {
        ok!(ls_world_step(world, &SPAN));
        list!(ls_world_reports(world))
    };
    (0..steps).flat_map(step).map(|report| (report.unit, report.kind)).collect()
}

#[test]
fn units_approach_a_unit_and_an_area_and_are_reported() {
    let _handles = share();
    let (world, units) = world_with(&[(1, 1), (1, 6), (14, 1)]);
    ok!(ls_world_approach(world, &units[0], 1, units[2], 2 * LS_FX_ONE));
    ok!(ls_world_approach_area(world, &units[1], 1, 6, 5, 7, 8, LS_FX_ONE));
    assert_eq!(reports(world, 150), [(units[1], LS_REPORT_ARRIVED), (units[0], LS_REPORT_ARRIVED)]);
    let positions: Vec<LsVec2> = list!(ls_world_positions(world));
    let [hunter, worker, prey] = [0, 1, 2].map(|unit| Vec2::from(positions[unit]));
    assert!((fx!(2)..=fx!(2.51)).contains(&hunter.distance(prey)), "{hunter}");
    assert!((fx!(4.74)..=fx!(5.25)).contains(&worker.x), "{worker}");
}

#[test]
fn a_waypoint_and_a_shut_way_are_reported() {
    let _handles = share();
    let (world, units) = world_with(&[(1, 1)]);
    order(world, LS_ORDER_MOVE, &units, at(4, 6), LS_NO_UNIT);
    order(world, LS_ORDER_QUEUE_MOVE, &units, at(14, 6), LS_NO_UNIT);
    ok!(ls_world_set_area(world, 8, 5, 9, 8, 0, null_mut()));
    let expected = [(units[0], LS_REPORT_PASSED_WAYPOINT), (units[0], LS_REPORT_BLOCKED)];
    assert_eq!(reports(world, 300), expected);
    assert_eq!(property(world, LS_PROPERTY_IS_BLOCKED, units[0]), 1);
    ok!(ls_world_set_area(world, 8, 5, 9, 8, 1, null_mut()));
    assert_eq!(reports(world, 150), [(units[0], LS_REPORT_ARRIVED)]);
    assert_eq!(property(world, LS_PROPERTY_IS_BLOCKED, units[0]), 0);
}

#[test]
fn a_radius_or_speed_out_of_range_is_refused_with_the_range_and_changes_nothing() {
    let _handles = share();
    let ((world, units), bad) = (world_with(&[(1, 1)]), LS_ERROR_ARGUMENT);
    let (before, too_much) = (saved(world), 31 * LS_FX_ONE);
    let (wide, fast) =
        (LsUnitSpec { radius: too_much, ..SPEC }, LsUnitSpec { speed: too_much, ..SPEC });
    refused!(ls_world_spawn(world, &wide, &at(3, 3), 1, null_mut()), bad, "0.125 to 4");
    refused!(ls_world_spawn(world, &fast, &at(3, 3), 1, null_mut()), bad, "0 to 30");
    refused!(ls_world_set(world, LS_PROPERTY_SPEED, units.as_ptr(), 1, -1), bad, "0 to 30");
    assert_eq!(saved(world), before);
}

#[test]
fn every_order_gives_its_activity() {
    let _handles = share();
    let (world, units) = world_with(&[(1, 1), (5, 5)]);
    for (given, activity) in [
        (LS_ORDER_MOVE, LS_ACTIVITY_MOVING),
        (LS_ORDER_PAUSE, LS_ACTIVITY_PAUSED),
        (LS_ORDER_CHASE, LS_ACTIVITY_CHASING),
        (LS_ORDER_RESUME, LS_ACTIVITY_MOVING),
        (LS_ORDER_FOLLOW, LS_ACTIVITY_FOLLOWING),
        (LS_ORDER_HOLD, LS_ACTIVITY_HOLDING),
        (LS_ORDER_STOP, LS_ACTIVITY_IDLE),
        (LS_ORDER_QUEUE_MOVE, LS_ACTIVITY_MOVING),
    ] {
        order(world, given, &units[..1], at(3, 3), units[1]);
        assert_eq!(property(world, LS_PROPERTY_ACTIVITY, units[0]), activity, "order {given}");
    }
    order(world, LS_ORDER_QUEUE_MOVE, &units, at(4, 1), LS_NO_UNIT);
    let goals: Vec<LsVec2> = list!(ls_world_goals(world, units[0]));
    assert_eq!(goals, [at(3, 3), at(4, 1)]);
    order(world, LS_ORDER_TELEPORT, &units[..1], at(12, 2), LS_NO_UNIT);
    order(world, LS_ORDER_IMPULSE, &units[..1], at(5, 0), LS_NO_UNIT);
    let vector = |vector| get!(ls_world_get_vectors(world, vector, units.as_ptr(), 1));
    let vectors: [LsVec2; 2] = [LS_VECTOR_POSITION, LS_VECTOR_VELOCITY].map(vector);
    assert_eq!(vectors, [at(12, 2), at(5, 0)]);

    ok!(ls_world_set(world, LS_PROPERTY_TEAM, units.as_ptr(), 2, 9));
    ok!(ls_world_set(world, LS_PROPERTY_SPEED, units.as_ptr(), 2, LS_FX_ONE));
    ok!(ls_world_set_layers(world, units.as_ptr(), 2, 12, 4));
    let asked = [LS_PROPERTY_TEAM, LS_PROPERTY_SPEED, LS_PROPERTY_LAYERS, LS_PROPERTY_RADIUS];
    assert_eq!(asked.map(|it| property(world, it, units[1])), [9, LS_FX_ONE, 12, SPEC.radius]);
}

#[test]
#[allow(clippy::disallowed_types, reason = "they are for drawing")]
fn a_slots_new_holder_is_in_no_old_set_and_is_not_drawn_from_the_old_place() {
    let _handles = share();
    let (world, units) = world_with(&[(1, 1), (5, 5)]);
    let packed = bytes(get!(ls_world_pack_units(world, units.as_ptr(), 2)));
    ok!(ls_world_keep_positions(world));
    ok!(ls_world_remove(world, units.as_ptr(), 1));
    let slots: Vec<LsUnit> = list!(ls_world_units(world));
    assert_eq!(
        (slots, property(world, LS_PROPERTY_EXISTS, units[0])),
        (vec![LS_NO_UNIT, units[1]], 0)
    );
    assert_eq!(spawn(world, SPEC, &[(3, 7)])[0] as u32, units[0] as u32);
    order(world, LS_ORDER_TELEPORT, &units[1..], at(7, 1), LS_NO_UNIT);

    let members: Vec<LsUnit> = list!(ls_world_unpack_units(world, packed.as_ptr(), packed.len()));
    assert_eq!(members, units[1..]);
    let drawn: Vec<LsFloat2> = list!(ls_world_blend_positions(world, 0.25));
    assert_eq!(drawn, [LsFloat2 { x: 3.0, y: 7.0 }, LsFloat2 { x: 5.5, y: 4.0 }]);
}

#[test]
fn queries_take_filters_and_see_walls() {
    let _handles = share();
    let (world, own) = world_with(&[(2, 2), (6, 2)]);
    let foe = spawn(world, LsUnitSpec { team: 1, ..SPEC }, &[(10, 2)])[0];
    let bird = spawn(world, LsUnitSpec { team: 1, flags: LS_UNIT_FLYING, ..SPEC }, &[(2, 4)])[0];
    let any = LsFilter { size: size_of::<LsFilter>() as u32, ..Default::default() };
    let (enemies, far) = (LsFilter { sides: LS_SIDES_ENEMIES, ..any }, 20 * LS_FX_ONE);
    let around = |range, filter: LsFilter| -> Vec<LsUnit> {
        list!(ls_world_units_in_circle(world, at(2, 2), range, &filter))
    };
    assert_eq!(around(far, enemies), [foe, bird]);
    assert_eq!(around(far, LsFilter { skipped_layers: LS_LAYER_AIR, ..enemies }), [foe]);
    assert_eq!(around(2 * LS_FX_ONE - 9, LsFilter { touching: 1, except: own[0], ..any }), [bird]);
    let boxed: Vec<LsUnit> = list!(ls_world_units_in_box(world, at(7, 3), at(0, 0), null()));
    assert_eq!(boxed, own);
    let nearest: LsUnit = get!(ls_world_nearest(world, at(2, 2), far, &enemies));
    let targets: Vec<LsUnit> = list!(ls_world_nearest_enemies(world, LS_LAYER_GROUND, far, &-1, 1));
    assert_eq!((nearest, &targets[..]), (bird, &[LS_NO_UNIT, foe, own[1], own[0]][..]));
    ok!(ls_world_chase(world, own.as_ptr(), targets.as_ptr(), 2));
    let activities = [0, 1].map(|index| property(world, LS_PROPERTY_ACTIVITY, own[index]));
    assert_eq!(activities, [LS_ACTIVITY_IDLE, LS_ACTIVITY_CHASING]);

    let ray = |filter| sized!(LsHit, ls_world_ray(world, at(7, 2), at(15, 2), &filter));
    assert_eq!((ray(any).is_hit, ray(any).unit, ray(any).point), (1, LS_NO_UNIT, at(8, 2)));
    assert_eq!(ray(LsFilter { over_walls: 1, ..any }).unit, foe);
    let sees = || -> LsBool { get!(ls_world_line_of_sight(world, own[1], foe, null())) };
    assert_eq!(sees(), 0);
    ok!(ls_world_set_area(world, 8, 0, 9, 5, 1, null_mut()));
    assert_eq!(sees(), 1);
    ok!(ls_world_set_allied(world, 0, 1, 1));
    assert_eq!(around(far, enemies), [LS_NO_UNIT; 0]);
}

#[test]
fn ways_follow_the_terrain_as_it_is_edited() {
    let _handles = share();
    let (world, _) = world_with(&[]);
    let (from, to, radius) = (at(2, 2), at(14, 2), SPEC.radius);
    let mut path = LsPath { size: size_of::<LsPath>() as u32, ..Default::default() };
    let points: Vec<LsVec2> = list!(ls_world_find_path(world, from, to, radius, &mut path));
    assert!(points.len() > 2 && path.reaches_goal == 1 && path.length > 13 * LS_FX_ONE);
    let answers = || -> [LsBool; 3] {
        [
            get!(ls_world_can_walk(world, from, to, radius)),
            get!(ls_world_connected(world, from, to, radius)),
            get!(ls_world_is_wall(world, 8, 6)),
        ]
    };
    assert_eq!(answers(), [0, 1, 0]);
    let changed: LsBool = get!(ls_world_set_area(world, 8, 0, 9, 8, 0));
    assert_eq!((changed, answers()), (1, [0, 0, 1]));
    let (before, after): (Vec<u8>, Vec<u8>) =
        (list!(ls_map_cells(map())), list!(ls_world_cells(world)));
    assert_eq!((before[6 * 16 + 8], after[6 * 16 + 8], after.len()), (1, 0, 128));
    let copy: Vec<u8> = list!(ls_map_cells(get!(ls_map_create(16, 8, after.as_ptr()))));
    assert_eq!(copy, after);
}

#[test]
fn a_fog_remembers_and_both_it_and_a_world_list_their_fields() {
    let _handles = share();
    let (world, _) = world_with(&[]);
    let scout = spawn(world, LsUnitSpec { sight: 2, ..SPEC }, &[(1, 1)]);
    let fog = get!(ls_visibility_create(world, 0, 1, 0));
    let [before, after] = [at(1, 1), at(12, 6)].map(|place| {
        order(world, LS_ORDER_TELEPORT, &scout, place, LS_NO_UNIT);
        ok!(ls_visibility_update(fog, world));
        let (listing, state, seen) =
            (get!(ls_listing_create()), saved(world), bytes(get!(ls_visibility_save(fog))));
        ok!(ls_listing_world(listing, c"world".as_ptr(), state.as_ptr(), state.len()));
        ok!(ls_listing_visibility(listing, c"fog".as_ptr(), seen.as_ptr(), seen.len()));
        listing
    });
    let count: u32 = get!(ls_listing_diff(before, after, 99));
    let path = |index| text(sized!(LsDifference, ls_listing_difference(before, index)).path);
    assert!(path(0) == "world.units.x[0]" && path(count - 1).starts_with("fog.explored"));

    let seen = bytes(get!(ls_visibility_save(fog)));
    let (fog, mut values) = (get!(ls_visibility_load(seen.as_ptr(), seen.len())), [1; 3]);
    ok!(ls_visibility_at(fog, [at(12, 6), at(1, 1), at(6, 6)].as_ptr(), 3, values.as_mut_ptr()));
    assert_eq!(values, [LS_VISIBILITY_VISIBLE, LS_VISIBILITY_EXPLORED, LS_VISIBILITY_HIDDEN]);
    let texels: Vec<u8> = list!(ls_visibility_texels(fog));
    assert_eq!([texels[6 * 16 + 12], texels[16 + 1], texels[6 * 16 + 6]], values);
}

#[test]
fn no_point_range_or_foreign_world_causes_a_panic() {
    let _handles = share();
    let (world, units) = world_with(&[(1, 1), (15, 7)]);
    let edges = [i64::MIN, -1, 0, 3 << 16, 1 << 31, i64::MAX];
    let points = edges.map(|x| edges.map(|y| LsVec2 { x, y }));
    let fog = get!(ls_visibility_create(world, 0, 0, 1));
    for (&from, &to) in
        points.as_flattened().iter().zip(points.as_flattened().iter().cycle().skip(7))
    {
        for range in edges {
            let _: Vec<LsUnit> = list!(ls_world_units_in_circle(world, from, range, null()));
            let _: Vec<LsUnit> = list!(ls_world_nearest_enemies(world, 255, range, null(), 0));
            let _: Vec<LsVec2> = list!(ls_world_find_path(world, from, to, range, null_mut()));
            ok!(ls_world_nearest(world, from, range, null(), &mut 0));
            ok!(ls_world_can_walk(world, from, to, range, &mut 0));
            ok!(ls_world_connected(world, from, to, range, &mut 0));
        }
        let _: Vec<LsUnit> = list!(ls_world_units_in_box(world, from, to, null()));
        sized!(LsHit, ls_world_ray(world, from, to, null()));
        ok!(ls_visibility_at(fog, &from, 1, &mut 0));
        (LS_ORDER_MOVE..=LS_ORDER_IMPULSE).for_each(|it| order(world, it, &units, to, to.x as u64));
        ok!(ls_world_step(world, &SPAN));
    }
    ok!(ls_world_set_area(world, i32::MIN, i32::MIN, i32::MAX, i32::MAX, 0, null_mut()));
    ok!(ls_world_step(world, &SPAN));
    for side in [1, 300] {
        let other = get!(ls_world_create(get!(ls_map_create(side, side, null())), null()));
        spawn(other, SPEC, &[(0, 0), (299, 299), (0, 299), (299, 0)]);
        ok!(ls_visibility_update(fog, other));
    }
}
