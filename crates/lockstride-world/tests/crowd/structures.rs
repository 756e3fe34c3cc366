//! Structures, and units that leave the map.

use lockstride_math::{Angle, Fx, Rng, Vec2, fx};
use lockstride_world::map::{Cell, Map};
use lockstride_world::{
    Activity, ClassId, Cone, Filter, Layers, MoveClass, PlaceError, ReportKind, StructureId,
    StructureSpec, Team, UnitId, World,
};

use crate::yard::{FOE, SOLDIER, Yard, at};

const WATER: u8 = 1;

fn build(yard: &mut Yard, area: [i32; 4]) -> StructureId {
    yard.world.place(&StructureSpec::new(area)).unwrap()
}

/// Land to the left of x = 16, with the classes of those who walk and those who sail.
fn shore() -> (Yard, ClassId, ClassId) {
    let map = Map::from_cells(32, 24, |x, _| Cell::ground(if x < 16 { 0 } else { WATER }));
    let mut yard = Yard::on(map.unwrap());
    let foot = yard.add_class(&MoveClass::anywhere().forbid(WATER)).unwrap();
    let boat = yard.add_class(&MoveClass::nowhere().speed(WATER, Fx::ONE)).unwrap();
    (yard, foot, boat)
}

#[test]
fn a_site_is_refused_with_its_cause() {
    let (mut yard, foot, boat) = shore();
    yard.block([2, 2, 3, 3]);
    let hall = build(&mut yard, [8, 8, 12, 12]);
    let before = yard.bytes();
    for (spec, error) in [
        (StructureSpec::new([5, 5, 5, 9]), PlaceError::Empty),
        (StructureSpec::new([-1, 5, 3, 9]), PlaceError::OffMap),
        (StructureSpec::new([30, 5, i32::MAX, 9]), PlaceError::OffMap),
        (StructureSpec::new([0, 0, 4, 4]), PlaceError::Wall([2, 2])),
        (StructureSpec::new([11, 11, 13, 13]).gate(), PlaceError::Structure(hall)),
        (StructureSpec::new([15, 0, 17, 2]).ground(foot), PlaceError::Ground([16, 0])),
        (StructureSpec::new([15, 0, 17, 2]).ground(boat), PlaceError::Ground([15, 0])),
    ] {
        assert_eq!((yard.can_place(&spec), yard.world.place(&spec)), (Err(error), Err(error)));
    }
    assert!(yard.bytes() == before);
    assert_eq!(yard.can_place(&StructureSpec::new([12, 8, 14, 10]).ground(foot)), Ok(()));
}

#[test]
fn only_demolishing_frees_a_footprint() {
    let mut yard = Yard::open(32, 32);
    let hall = build(&mut yard, [8, 8, 12, 12]);
    assert!(!yard.world.open([0, 0, 32, 32]));
    yard.block([0, 10, 32, 11]);
    assert!(yard.world.open([0, 0, 32, 32]));
    let walls =
        |yard: &Yard| (0..32 * 32).filter(|it| yard.terrain().is_wall(it % 32, it / 32)).count();
    assert_eq!(walls(&yard.restored()), 16);
    assert!(yard.demolish(hall) && !yard.demolish(hall));
    assert_eq!((walls(&yard), yard.structure(hall), yard.structure_at(at(9, 9))), (0, None, None));
}

#[test]
fn a_gate_lets_its_side_through_until_it_is_captured() {
    let mut yard = Yard::walled();
    yard.world.open([24, 4, 25, 7]);
    let gate = yard.world.place(&StructureSpec::new([24, 4, 25, 7]).gate()).unwrap();
    assert!(!yard.set_gate([0, 0, 48, 32], None));
    let lowest = |yard: &mut Yard, spec| {
        let (unit, mut lowest) = (yard.add(20, 5, spec), Fx::ZERO);
        yard.order_move([unit], at(28, 5));
        while yard.activity(unit) == Some(Activity::Moving) {
            yard.run(1);
            lowest = lowest.max(yard.place(unit).y);
        }
        yard.assert_near(unit, at(28, 5), fx!(0.1));
        yard.remove(unit);
        lowest
    };
    assert!(lowest(&mut yard, SOLDIER) < fx!(7) && lowest(&mut yard, FOE) > fx!(26));
    let hit = |team| yard.ray(at(20, 5), at(28, 5), Filter::ANY.enemies_of(Team::new(team)));
    assert_eq!((hit(0), hit(1).unwrap().structure), (None, Some(gate)));
    yard.set_structure_team(gate, Team::new(1));
    yard = yard.restored();
    assert!(lowest(&mut yard, SOLDIER) > fx!(26) && lowest(&mut yard, FOE) < fx!(7));
}

#[test]
fn a_site_tells_what_it_would_seal_in() {
    // A room of 10 × 10 with a door two cells wide, and a second one of one cell.
    let is_door = |x, y| x == 10 && (4..6).contains(&y) || (x, y) == (3, 10);
    let mut yard = Yard::new(40, 40, |x, y| x.max(y) == 10 && !is_door(x, y));
    let (inside, _outside) = (yard.add(7, 7, SOLDIER), yard.add(20, 20, SOLDIER));
    let (store, hut) = (build(&mut yard, [1, 1, 3, 3]), build(&mut yard, [38, 38, 40, 40]));
    let plug = StructureSpec::new([11, 3, 13, 7]);
    assert!(yard.would_seal(&plug, &SOLDIER).is_empty());
    let wide = lockstride_world::UnitSpec::new(fx!(0.9), fx!(1));
    assert_eq!(yard.would_seal(&plug, &wide).units, [inside]);

    yard.block([3, 10, 4, 11]);
    let before = yard.bytes();
    let sealed = yard.would_seal(&plug, &SOLDIER);
    assert_eq!((sealed.cells, sealed.units, sealed.structures), (98, vec![inside], vec![store]));
    assert!(yard.would_seal(&plug.gate(), &SOLDIER).is_empty());
    assert!(!yard.would_seal(&plug.gate(), &FOE).is_empty());
    assert!(yard.would_seal(&plug, &SOLDIER.flying()).is_empty());
    assert!(yard.would_seal(&StructureSpec::new([20, 0, 24, 30]), &SOLDIER).is_empty());
    assert!(yard.bytes() == before);

    build(&mut yard, [38, 36, 40, 38]);
    let sealed = yard.would_seal(&StructureSpec::new([36, 38, 38, 40]), &SOLDIER);
    assert_eq!((sealed.cells, sealed.structures), (0, vec![hut]));
}

#[test]
fn units_approach_a_structure_and_give_up_when_it_falls() {
    let mut yard = Yard::walled();
    let keep = build(&mut yard, [36, 4, 40, 8]);
    let (squad, late) = (yard.squad(14, 20, 3, SOLDIER), yard.add(2, 2, SOLDIER));
    yard.approach(squad.clone(), keep, fx!(0.25));
    yard.run_to_the_end(600);
    for unit in squad {
        assert_eq!(yard.nearest_structure(yard.place(unit), fx!(0.67), Filter::ANY), Some(keep));
    }
    yard.approach([late], keep, fx!(0.25));
    yard.run(20);
    yard.demolish(keep);
    let reports = yard.reports_of(40);
    assert_eq!(
        (reports, yard.activity(late)),
        (vec![(late, ReportKind::Blocked)], Some(Activity::Idle))
    );
}

#[test]
fn queries_find_the_structures_that_looking_at_each_finds() {
    let (mut yard, mut rng) = (Yard::open(90, 70), Rng::new(3));
    for _ in 0..120 {
        let (x, y, team) = (rng.range(0..90), rng.range(0..70), Team::new(rng.range(0..2)));
        let area = [x, y, x + rng.range(1..20), y + rng.range(1..6)];
        _ = yard.world.place(&StructureSpec::new(area).team(team));
    }
    let (yard, mut found, mut total) = (yard.restored(), Vec::new(), 0);
    let filter = Filter::ANY.enemies_of(Team::new(0));
    for _ in 0..300 {
        let point = Vec2::new(rng.range(fx!(-9)..fx!(99)), rng.range(fx!(-9)..fx!(79)));
        let (range, direction) = (rng.range(fx!(0)..fx!(25)), rng.angle());
        let theirs = || yard.structures().iter().filter(|(_, it)| it.team == Team::new(1));
        let nearest = |[x0, y0, x1, y1]: [i32; 4], to: Vec2| to.clamp(at(x0, y0), at(x1, y1));
        let near = || theirs().filter(|(_, it)| nearest(it.area, point).is_within(point, range));
        yard.structures_in_circle(point, range, filter, &mut found);
        assert!(near().map(|it| it.0).eq(found.iter().copied()));
        let closest = near().min_by_key(|(_, it)| nearest(it.area, point).distance_squared(point));
        assert_eq!(yard.nearest_structure(point, range, filter), closest.map(|it| it.0));

        let far = point + Vec2::splat(range);
        yard.structures_in_box(far, point, filter, &mut found);
        let touches = |area| nearest(area, point) == nearest(area, point).clamp(point, far);
        assert!(
            theirs().filter(|(_, it)| touches(it.area)).map(|it| it.0).eq(found.iter().copied())
        );

        // Whatever a ray within a cone hits is in the cone, and a narrow cone holds little else.
        let end = point + Vec2::from_angle(direction) * range;
        let half = Angle::from_degrees(fx!(0.01));
        yard.structures_in_cone(Cone::new(point, direction, half, range), filter, &mut found);
        let hit = yard.ray_over_walls(point, end, filter).and_then(|it| it.structure);
        assert_eq!(hit.is_some_and(|it| found.contains(&it)), !found.is_empty());
        total += found.len();
    }
    assert!(total > 50, "{total}");
}

#[test]
fn a_ray_names_the_structure_that_it_hits_and_leaves_its_own() {
    let mut yard = Yard::walled();
    let (tower, hut) = (build(&mut yard, [4, 4, 6, 6]), build(&mut yard, [12, 4, 14, 6]));
    let hit = |to, filter| {
        let hit = yard.ray(at(5, 5), to, filter)?;
        Some((hit.structure, (hit.point.x + fx!(0.5)).to_int()))
    };
    let out = Filter::ANY.except_structure(tower);
    assert_eq!(hit(at(30, 5), Filter::ANY), Some((Some(tower), 5)));
    assert_eq!(hit(at(30, 5), out), Some((Some(hut), 12)));
    assert_eq!(hit(at(30, 20), out), Some((None, 24)));
    assert_eq!(hit(at(10, 5), out), None);
    let graze = yard.sweep(at(8, 7), at(20, 7), fx!(1.25), Filter::ANY).unwrap();
    assert!(
        graze.structure == Some(hut)
            && graze.point.is_within(Vec2::new(fx!(11.25), fx!(7)), fx!(0.01))
    );
}

#[test]
fn recruits_come_out_on_the_rally_points_side_and_touch_nothing() {
    let mut yard = Yard::walled();
    let barracks = build(&mut yard, [20, 8, 24, 12]);
    let mut spots = Vec::new();
    while let Some(spot) = yard.free_spot_beside(barracks, at(21, 20), fx!(2), &SOLDIER) {
        spots.push((yard.spawn(spot, &SOLDIER).unwrap(), spot));
    }
    assert!(spots[0].1.is_within(Vec2::new(fx!(21), fx!(12.4)), fx!(0.11)), "{}", spots[0].1);
    assert!(spots.len() > 40 && spots.iter().all(|(_, spot)| spot.x < fx!(24)), "{}", spots.len());
    yard.run(20);
    spots.into_iter().for_each(|(unit, spot)| yard.assert_near(unit, spot, fx!(0.01)));
}

#[test]
fn a_free_spot_is_on_ground_for_the_unit_and_not_in_a_nook() {
    let (mut yard, foot, boat) = shore();
    let dock = build(&mut yard, [14, 8, 18, 10]);
    let spot = |yard: &Yard, target: StructureId, toward, class| {
        yard.free_spot_beside(target, toward, fx!(1), &SOLDIER.class(class)).unwrap()
    };
    assert!(
        spot(&yard, dock, at(0, 9), boat).x > fx!(16)
            && spot(&yard, dock, at(30, 9), foot).x < fx!(16)
    );

    let ferry = yard.add(18, 18, SOLDIER.class(boat));
    let ashore = |within| yard.free_spot_beside(ferry, at(0, 18), within, &SOLDIER.class(foot));
    assert!(ashore(fx!(1)).is_none() && ashore(fx!(3)).unwrap().x < fx!(15.7));

    for area in [[12, 7, 14, 8], [12, 10, 14, 11], [12, 8, 13, 10]] {
        yard.block(area);
    }
    assert!(spot(&yard, dock, at(0, 9), foot).x >= fx!(14));
}

#[test]
fn a_unit_off_the_map_keeps_its_id_and_is_nowhere() {
    let mut yard = Yard::open(32, 32);
    let (unit, other) = (yard.add(1, 1, SOLDIER.sight(3).turn_rate(90)), yard.add(0, 0, FOE));
    let spec = yard.spec(unit);
    yard.order_move([unit], at(20, 1));
    yard.run(5);
    assert!(yard.leave_map(unit) && !yard.leave_map(unit));
    yard.order_move([unit], at(20, 20));
    yard.teleport(unit, at(5, 5));
    yard = yard.restored();
    yard.run(20);
    let mut found = Vec::new();
    yard.nearest_enemies(Layers::ALL, |_| Some(fx!(99)), &mut found);
    assert_eq!(found, [UnitId::NONE; 2]);
    assert!(yard.positions().map(|it| it.0).eq([other]));
    assert_eq!((yard.position(unit), yard.activity(unit)), (None, Some(Activity::OffMap)));
    assert_eq!((yard.len(), yard.spec(unit)), (2, spec));

    yard.set_team(unit, Team::new(1));
    yard.set_speed(unit, fx!(6));
    assert!(yard.enter_map(unit, at(9, 9)) && !yard.enter_map(unit, at(3, 3)));
    assert_eq!(yard.nearest(at(12, 12), fx!(9), Filter::ANY.team(Team::new(1))), Some(unit));
    yard.order_move([unit], at(21, 9));
    assert!(yard.run_to_the_end(50) >= 40);
    yard.leave_map(unit);
    assert!(yard.remove(unit) && !yard.enter_map(unit, at(9, 9)));
    assert_eq!(World::len(&yard.restored()), 1);
}

#[test]
fn those_after_a_unit_that_leaves_the_map_give_up() {
    let mut yard = Yard::walled();
    let prey = yard.add(40, 4, FOE);
    let [follower, chaser, visitor] = [4, 8, 12].map(|y| yard.add(18, y, SOLDIER));
    yard.order_follow([follower], prey);
    yard.chase(chaser, prey);
    yard.approach([visitor], prey, fx!(1));
    yard.run(20);
    yard.leave_map(prey);
    assert_eq!(yard.reports_of(20), [(visitor, ReportKind::Blocked)]);
    assert!(
        [follower, chaser, visitor].iter().all(|&it| yard.activity(it) == Some(Activity::Idle))
    );
}

#[test]
fn a_barred_gate_is_what_a_missile_hits_and_leaves_no_wall_when_it_falls() {
    let (mut yard, area) = (Yard::walled(), [24, 4, 25, 7]);
    yard.world.open(area);
    let gate = yard.world.place(&StructureSpec::new(area).gate()).unwrap();
    yard.world.block(area);
    for (from, to) in [(at(20, 5), at(28, 5)), (at(28, 5), at(20, 5))] {
        for radius in [Fx::ZERO, fx!(0.3)] {
            assert_eq!(yard.sweep(from, to, radius, Filter::ANY).unwrap().structure, Some(gate));
        }
    }
    yard.world.demolish(gate);
    assert_eq!(yard.ray(at(20, 5), at(28, 5), Filter::ANY), None);
}

#[test]
fn a_recruit_does_not_appear_beyond_an_enemys_gate() {
    let mut yard = Yard::walled();
    yard.world.open([24, 4, 25, 7]);
    yard.world.block([24, 0, 25, 4]);
    yard.world.block([24, 7, 25, 32]);
    yard.world.place(&StructureSpec::new([24, 4, 25, 7]).gate()).unwrap();
    let barracks = yard.world.place(&StructureSpec::new([21, 4, 23, 7])).unwrap();
    let spot = yard.free_spot_beside(barracks, at(30, 5), fx!(6), &FOE).unwrap();
    assert!(spot.x < fx!(24), "{spot:?}");
}
