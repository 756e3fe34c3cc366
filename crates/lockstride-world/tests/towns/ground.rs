//! Kinds of ground, movement classes and gates.

use lockstride_math::{Fx, Rng, fx};
use lockstride_state::snapshot;
use lockstride_world::map::{Cell, Map};
use lockstride_world::nav::Pathfinder;
use lockstride_world::{
    ClassError, ClassId, MoveClass, ReportKind, SpawnError, Team, UnitId, World,
};

use crate::town::{FOE, RATE, Town, WORKER, at, covers};

const GRASS: u8 = 0;
const ROAD: u8 = 1;
const SWAMP: u8 = 2;
const WATER: u8 = 3;
const FOOT: ClassId = ClassId::new(1);
const WHEELS: ClassId = ClassId::new(2);
const BOAT: ClassId = ClassId::new(3);
const GATE: [i32; 4] = [20, 14, 21, 17];

fn town(width: u32, height: u32, cell: impl Fn(i32, i32) -> Cell) -> Town {
    let mut town =
        Town::on(Map::from_cells(width, height, |x, y| cell(x as i32, y as i32)).unwrap());
    let foot = MoveClass::anywhere().speed(SWAMP, fx!(0.25)).forbid(WATER).max_slope(2);
    let wheels = foot.clone().speed(GRASS, Fx::HALF).max_slope(1);
    let boat = MoveClass::nowhere().speed(WATER, Fx::ONE);
    assert_eq!([foot, wheels, boat].map(|it| town.add_class(&it).unwrap()), [FOOT, WHEELS, BOAT]);
    town
}

/// 41 × 31, with a river down columns 18 to 22.
fn riverside() -> Town {
    town(41, 31, |x, _| Cell::ground(if (18..23).contains(&x) { WATER } else { GRASS }))
}

/// Whether any of the units is in `area` before all are idle.
fn pass_through(town: &mut Town, units: &[UnitId], area: [i32; 4]) -> bool {
    let mut has_passed = false;
    for _ in 0..120 * RATE {
        town.tick();
        has_passed |=
            town.places(units).iter().any(|it| covers(area, it.x.to_int(), it.y.to_int()));
        if units.iter().all(|&it| town.is_idle(it)) {
            return has_passed;
        }
    }
    panic!("they are still on their way, at {:?}", town.places(units));
}

#[test]
fn a_unit_walks_at_its_share_of_speed_unless_it_flies_or_has_no_class() {
    let mut town = town(40, 12, |_, _| Cell::ground(SWAMP));
    let specs = [WORKER.class(FOOT), WORKER, WORKER.class(FOOT).flying()];
    let units: Vec<_> =
        (1..).zip(specs).map(|(row, spec)| town.add(at(2, 3 * row), spec)).collect();
    (1..).zip(&units).for_each(|(row, &unit)| town.send(&[unit], at(38, 3 * row)));
    town.run(10);
    for (unit, walked) in units.into_iter().zip([6, 24, 24]) {
        assert!(
            (town.place(unit).x - at(2 + walked, 0).x).abs() < fx!(0.1),
            "{}",
            town.place(unit)
        );
    }
}

#[test]
fn units_take_about_as_long_as_the_quickest_path_across_random_ground() {
    for seed in 0..12 {
        let mut town = town(130, 90, |x, y| {
            let mut patch = Rng::new((seed * 10_000 + y / 7 * 100 + x / 7) as u64);
            Cell::ground(
                *patch.choose(&[GRASS, GRASS, GRASS, GRASS, ROAD, SWAMP, SWAMP, WATER]).unwrap(),
            )
        });
        let (from, to, class) = (at(4, 4), at(124, 80), [FOOT, WHEELS][seed as usize % 2]);
        town.set_kind([0, 0, 130, 14], SWAMP);
        town.set_kind([116, 0, 130, 90], SWAMP);
        town.set_kind([0, 0, 14, 14], GRASS);
        town.set_kind([116, 70, 130, 90], GRASS);
        let terrain = town.terrain_for(class, Team::new(0));
        let least =
            Pathfinder::new().shortest(terrain, from, to, Fx::HALF).unwrap().cost() / fx!(2.4);
        let (shape, slack) = if seed % 3 == 0 { ([3, 3], fx!(1.12)) } else { ([1, 1], fx!(1.05)) };
        let units = town.squad(from, shape, WORKER.class(class));
        town.send(&units, to);
        town.finish(&units, least * slack);
        town.assert_near(&units, to, fx!(3));
    }
}

#[test]
fn a_road_that_is_laid_is_taken_and_a_swamp_that_spreads_is_left() {
    for shape in [[1, 1], [3, 3]] {
        let mut town = town(140, 40, |_, _| Cell::ground(GRASS));
        let carts = town.squad(at(3, 20), shape, WORKER.class(WHEELS));
        town.send(&carts, at(135, 20));
        town.run(1);
        let (road, swamp) = ([0, 10, 140, 13], [90, 5, 110, 18]);
        assert!(town.set_kind(road, ROAD) && !town.set_kind(road, ROAD));
        town.run(20);
        assert!(town.places(&carts).iter().all(|it| covers(road, it.x.to_int(), it.y.to_int())));
        town.set_kind(swamp, SWAMP);
        assert!(!pass_through(&mut town, &carts, [91, 6, 109, 17]));
    }
}

#[test]
fn a_chase_goes_round_a_swamp() {
    let swamp = [15, 10, 35, 21];
    let mut town =
        town(50, 31, |x, y| Cell::ground(if covers(swamp, x, y) { SWAMP } else { GRASS }));
    let (hunter, prey) = (town.add(at(5, 15), WORKER.class(FOOT)), town.add(at(45, 15), FOE));
    town.chase(hunter, prey);
    town.run(20);
    assert!(town.gap(hunter, prey) < fx!(0.2));
}

#[test]
fn a_bridge_that_falls_puts_walkers_ashore_and_lets_boats_by() {
    let (mut town, bridge) = (riverside(), [18, 14, 23, 17]);
    town.set_kind(bridge, ROAD);
    let walker = town.add(at(19, 15), WORKER.class(FOOT));
    let boat = town.add(at(20, 3), WORKER.class(BOAT));
    town.send(&[boat], at(20, 28));
    town.run(8);
    assert!(town.is_blocked(boat));
    town.set_kind(bridge, WATER);
    town.finish(&[boat], 8);
    town.assert_near(&[boat], at(20, 28), fx!(0.1));
    town.assert_near(&[walker], at(17, 15), fx!(0.3));
}

#[test]
fn a_unit_that_is_given_another_class_goes_on_with_it() {
    let mut town = riverside();
    let unit = town.add(at(3, 15), WORKER.class(FOOT));
    town.send(&[unit], at(10, 15));
    town.queue_move([unit], at(35, 15));
    town.run(1);
    town.set_class(unit, ClassId::DEFAULT).unwrap();
    town.finish(&[unit], 14);
    assert_eq!(town.heard_of(unit), [ReportKind::PassedWaypoint, ReportKind::Arrived]);
    assert_eq!(town.class(unit), Some(ClassId::DEFAULT));
}

#[test]
fn one_order_takes_each_class_as_far_as_it_can_go() {
    let mut town = riverside();
    let walkers = town.squad(at(3, 13), [2, 3], WORKER.class(FOOT));
    let hovercraft = town.squad(at(5, 13), [2, 3], WORKER);
    town.send(&[&walkers[..], &hovercraft].concat(), at(35, 15));
    town.run(25);
    town.assert_near(&hovercraft, at(35, 15), fx!(3));
    town.assert_near(&walkers, at(17, 15), fx!(3));
    assert!(walkers.iter().all(|&it| town.heard_of(it) == [ReportKind::Blocked]));
}

#[test]
fn a_boat_and_a_hovercraft_collide() {
    let mut town = town(30, 1, |_, _| Cell::ground(WATER));
    let (boat, hovercraft) = (town.add(at(3, 0), WORKER.class(BOAT)), town.add(at(15, 0), FOE));
    town.send(&[boat], at(28, 0));
    town.run(15);
    assert!(town.is_blocked(boat) && town.place(boat).x < town.place(hovercraft).x);
}

#[test]
fn wheels_go_round_to_the_slope_where_feet_climb() {
    // A plateau whose edge rises by 2, but by 1 at a time along the top row.
    let height =
        |x: i32, y: i32| (x - 19).clamp(0, 2).max(if y > 2 && x >= 20 { 2 } else { 0 }) as u8;
    for (class, goes_round) in [(FOOT, false), (WHEELS, true)] {
        let mut town = town(41, 31, |x, y| Cell::ground(ROAD).at_elevation(height(x, y)));
        let unit = town.add(at(10, 20), WORKER.class(class));
        town.send(&[unit], at(30, 20));
        assert_eq!(pass_through(&mut town, &[unit], [20, 0, 21, 3]), goes_round);
        town.assert_near(&[unit], at(30, 20), fx!(0.1));
    }
}

#[test]
fn a_gate_lets_allies_through_from_when_they_are_allies() {
    for shape in [[1, 1], [3, 3]] {
        for (is_allied_at_first, is_allied_later) in
            [(false, false), (false, true), (true, false), (true, true)]
        {
            let mut town = Town::gated(&[0, 1, 2, 14, 15, 16]);
            assert!(
                town.set_gate(GATE, Some(Team::new(0))) && town.gate(20, 15) == Some(Team::new(0))
            );
            town.set_allied(Team::new(0), Team::new(1), is_allied_at_first);
            let units = town.squad(at(3, 20), shape, FOE);
            town.send(&units, at(36, 20));
            town.run(2);
            town.set_allied(Team::new(0), Team::new(1), is_allied_later);
            assert_eq!(pass_through(&mut town, &units, GATE), is_allied_later);
            town.assert_near(&units, at(36, 20), fx!(3));
        }
    }
}

#[test]
fn an_enemy_waits_at_the_only_gate_until_it_is_gone() {
    let mut town = Town::gated(&[14, 15, 16]);
    let (own, foe) = (town.add(at(20, 14), WORKER), town.add(at(20, 16), FOE));
    town.set_gate(GATE, Some(Team::new(0)));
    town.run(2);
    assert_eq!(town.place(own), at(20, 14));
    assert!(town.gap_to_area(foe, GATE) > fx!(-0.01));
    let beyond = at(if town.place(foe).x < fx!(20) { 36 } else { 4 }, 16);
    town.send(&[foe], beyond);
    town.run(5);
    assert!(town.is_blocked(foe) && !town.terrain().is_wall(20, 15));
    assert!(town.terrain_for(ClassId::DEFAULT, Team::new(1)).is_wall(20, 15));
    assert!(town.set_gate(GATE, None) && !town.set_gate(GATE, None));
    town.finish(&[foe], 9);
    town.assert_near(&[foe], beyond, fx!(0.1));
}

#[test]
fn edits_that_are_undone_leave_nothing_in_a_snapshot() {
    let mut town = riverside();
    let before = town.bytes().len();
    town.set_kind([-5, 3, 10, 9], ROAD);
    town.set_gate([30, 3, 90, 9], Some(Team::new(63)));
    let copy = town.restored();
    assert_eq!((copy.terrain().kind(9, 8), copy.gate(40, 8)), (ROAD, Some(Team::new(63))));
    town.set_kind([0, 0, 18, 31], GRASS);
    town.set_gate([i32::MIN, i32::MIN, i32::MAX, i32::MAX], None);
    town.tick();
    assert_eq!(town.bytes().len(), before);
}

#[test]
fn classes_out_of_range_are_refused() {
    for share in [fx!(-1), fx!(0.005), fx!(1.01)] {
        assert_eq!(MoveClass::nowhere().try_speed(0, share), Err(ClassError::Share(share)));
    }
    let (mut town, unknown) = (riverside(), ClassId::new(4));
    let refusal = ClassError::Unknown(unknown);
    assert_eq!(town.spawn(at(1, 1), &WORKER.class(unknown)), Err(SpawnError::Class(refusal)));
    let unit = town.add(at(1, 1), WORKER);
    assert_eq!(town.set_class(unit, unknown), Err(refusal));
    let added = std::iter::from_fn(|| town.add_class(&MoveClass::nowhere()).ok()).last().unwrap();
    assert_eq!(usize::from(added.number()), World::MAX_CLASSES);
    // It has nowhere to be, and stays where it is.
    town.set_class(unit, added).unwrap();
    town.send(&[unit], at(9, 9));
    town.run(1);
    assert_eq!(town.restored().place(unit), at(1, 1));
}

#[test]
fn a_damaged_snapshot_with_kinds_and_gates_is_refused_or_plays_on() {
    let cell = |x: i32, y: i32| {
        Cell::ground([GRASS, SWAMP, ROAD, WATER][(x / 4 + y / 4) as usize % 4].min(y as u8))
    };
    let (mut town, map) =
        (town(24, 12, cell), Map::from_cells(24, 12, |x, y| cell(x as i32, y as i32)).unwrap());
    let units = town.squad(at(0, 0), [5, 1], WORKER.class(WHEELS));
    town.send(&units, at(22, 9));
    town.run(1);
    town.set_kind([8, 0, 12, 3], SWAMP);
    town.set_gate([14, 0, 15, 3], Some(Team::new(1)));
    let (bytes, mut rng, span) =
        (town.bytes(), Rng::new(1), lockstride_math::GameClock::new(RATE).span());
    let (mut refused, mut played) = (0, 0);
    for index in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[index] ^= *rng.choose(&[0x01, 0x04, 0x40, 0x7f]).unwrap();
        let Ok(mut world) = snapshot::read::<World>(&damaged) else { continue };
        if world.attach(&map).is_ok() {
            (0..3).for_each(|_| world.step(span));
            played += 1;
        } else {
            refused += 1;
        }
    }
    assert!(refused > 100 && played > 100, "{refused} were refused and {played} played");
}
