//! Facing, patrols, and units under a stick.

use lockstride_math::{Angle, Fx, GameClock, Vec2, fx};
use lockstride_world::{Activity, ReportKind, UnitId, UnitSpec};

use crate::yard::{FOE, SOLDIER, Yard, at};

fn degrees(degrees: i32) -> Angle {
    Angle::from_degrees(Fx::from_int(degrees))
}

#[track_caller]
fn assert_faces(yard: &Yard, unit: UnitId, angle: i32) {
    let facing = yard.facing(unit).unwrap();
    assert!(facing.is_within(degrees(angle), degrees(2)), "it faces {facing}, not {angle}°");
}

#[test]
fn a_unit_faces_its_way_and_keeps_that_when_it_stops() {
    let mut yard = Yard::open(32, 32);
    let unit = yard.add(16, 16, SOLDIER.facing(degrees(30)));
    assert_faces(&yard, unit, 30);
    yard.order_move([unit], at(16, 6));
    yard.run(10);
    assert_faces(&yard, unit, -90);
    yard.pause(unit);
    assert_faces(&yard, unit, -90);
    yard.face(unit, degrees(10));
    assert_faces(&yard, unit, 10);
    yard.resume(unit);
    yard.run_to_the_end(100);
    assert_faces(&yard, unit, -90);

    let passer = yard.add(10, 6, SOLDIER);
    yard.order_move([passer], at(22, 6));
    for _ in 0..120 {
        yard.run(1);
        assert_faces(&yard, unit, -90);
    }
    let prey = yard.add(6, 16, FOE);
    yard.chase(unit, prey);
    yard.run(120);
    yard.remove(prey);
    yard.run(5);
    assert_faces(&yard, unit, 135);
}

#[test]
fn a_unit_with_a_turning_rate_turns_before_it_goes_at_any_tick_rate() {
    for rate in [10, 20, 60] {
        let mut yard = Yard { clock: GameClock::new(rate), ..Yard::open(32, 32) };
        let tank = yard.add(16, 16, SOLDIER.turn_rate(45));
        yard.order_move([tank], at(6, 17));
        yard.run(2 * rate);
        assert_faces(&yard, tank, 90);
        assert_eq!(yard.place(tank), at(16, 16));
        yard.run_to_the_end(6 * rate);
        yard.assert_near(tank, at(6, 17), fx!(0.01));

        yard.face(tank, degrees(84));
        yard.run(rate);
        assert_faces(&yard, tank, 129);
        yard.run(2 * rate);
        assert_faces(&yard, tank, 84);
    }
}

#[test]
fn a_squad_that_turns_slowly_gets_round_a_wall() {
    let mut yard = Yard::walled();
    let squad = yard.squad(16, 4, 5, SOLDIER.turn_rate(90));
    yard.order_move(squad.clone(), at(32, 6));
    yard.run_to_the_end(900);
    squad.iter().for_each(|&unit| yard.assert_near(unit, at(32, 6), fx!(5.5)));
}

#[test]
fn a_patrol_goes_round_and_round_and_on_after_a_fight() {
    let mut yard = Yard::walled();
    let (guard, points) = (yard.add(4, 4, SOLDIER), [at(14, 4), at(30, 20), at(4, 20)]);
    yard.order_patrol([guard], points);
    let mut passed = Vec::new();
    for tick in 0..1700 {
        match tick % 400 {
            100 => yard.pause(guard),
            120 => yard.resume(guard),
            _ => {}
        }
        if yard.reports_of(1) == [(guard, ReportKind::PassedWaypoint)] {
            passed.push(points.iter().position(|it| it.is_within(yard.place(guard), fx!(1))));
        }
    }
    assert_eq!(passed[..7], [0, 1, 2, 0, 1, 2, 0].map(Some));
    assert_eq!((yard.activity(guard), yard.goals(guard).count()), (Some(Activity::Patrolling), 3));
}

#[test]
fn a_squad_patrols_between_one_point_and_where_it_stood() {
    let mut yard = Yard::open(40, 16);
    let squad = yard.squad(4, 6, 4, SOLDIER);
    yard.order_patrol(squad.clone(), [at(30, 8)]);
    let reports = yard.reports_of(1100);
    for unit in squad {
        let laps = reports.iter().filter(|&&it| it == (unit, ReportKind::PassedWaypoint)).count();
        assert!((6..=7).contains(&laps), "{unit} turned {laps} times");
    }
}

#[test]
fn a_driven_unit_answers_at_once_and_goes_no_faster_than_it_can() {
    let mut yard = Yard::open(64, 64);
    for spec in [SOLDIER, UnitSpec::new(fx!(0.2), fx!(3))] {
        let hero = yard.add(20, 20, spec);
        yard.drive(hero, degrees(90), fx!(2));
        yard.run(20);
        yard.assert_near(hero, at(20, 22), fx!(0.01));
        yard.drive(hero, degrees(180), fx!(30));
        yard = yard.restored();
        yard.run(40);
        yard.assert_near(hero, at(14, 22), fx!(0.01));
        assert_eq!(yard.activity(hero), Some(Activity::Driving));
        yard.drive(hero, degrees(0), Fx::ZERO);
        yard.run(5);
        yard.assert_near(hero, at(14, 22), fx!(0.01));
        assert_faces(&yard, hero, 180);

        yard.order_move([hero], at(30, 30));
        yard.drive(hero, degrees(0), Fx::ZERO);
        yard.run_to_the_end(200);
        yard.assert_near(hero, at(30, 30), fx!(0.01));
        yard.remove(hero);
    }
}

#[test]
fn a_driven_unit_slides_along_a_wall_and_never_gives_up() {
    let mut yard = Yard::walled();
    let hero = yard.add(23, 4, SOLDIER);
    yard.drive(hero, degrees(30), fx!(3));
    yard.run(200);
    yard.assert_near(hero, Vec2::new(fx!(23.6), fx!(19)), fx!(0.1));
    assert_eq!(yard.reports_of(1500), []);
    yard.assert_near(hero, Vec2::new(fx!(47.6), fx!(31.6)), fx!(0.05));
}

#[test]
fn a_driven_unit_goes_through_allies_and_not_through_enemies() {
    let mut yard = Yard::open(48, 12);
    let crowd = yard.squad(10, 1, 10, SOLDIER);
    let posts: Vec<_> = crowd.iter().map(|&it| yard.place(it)).collect();
    for row in 0..15 {
        yard.spawn(Vec2::new(fx!(30), fx!(0.4) + fx!(0.8) * row), &FOE).unwrap();
    }
    let hero = yard.add(5, 6, SOLDIER);
    yard.drive(hero, Angle::ZERO, fx!(3));
    yard.run(140);
    yard.assert_near(hero, at(26, 6), fx!(0.2));
    yard.run(400);
    assert!(yard.place(hero).x < fx!(29.5), "{}", yard.place(hero));
    crowd.into_iter().zip(posts).for_each(|(unit, post)| yard.assert_near(unit, post, fx!(0.2)));
}
