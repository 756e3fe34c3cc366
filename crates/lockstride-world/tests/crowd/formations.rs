//! Formations.

use lockstride_math::{Angle, Fx, Rng, Vec2, fx};
use lockstride_world::map::{Cell, Map};
use lockstride_world::{Activity, Formation, MoveClass, ReportKind, Shape, UnitId, UnitSpec};

use crate::yard::{FOE, SOLDIER, Yard, at};

const SHAPES: [Shape; 4] = [Shape::Box, Shape::Line, Shape::Column, Shape::Wedge];
const EAST: Angle = Angle::ZERO;

/// Runs to the end, and checks that the units fill the places that were promised.
#[track_caller]
fn assert_forms(yard: &mut Yard, units: &[UnitId], goal: Vec2, formation: &Formation, most: u32) {
    let places = yard.formation_places(units.to_vec(), goal, formation);
    yard.run_to_the_end(most);
    yard.run(60);
    assert_eq!(places.len(), units.len());
    for place in places {
        let is_taken = units.iter().any(|&it| yard.place(it).is_within(place, fx!(0.3)));
        assert!(is_taken, "{formation:?}: nobody stands at {place}");
    }
    assert!(units.iter().all(|&it| yard.is_resting(it)));
}

/// The sides of the box round the units.
fn span(yard: &Yard, units: &[UnitId]) -> Vec2 {
    let places = units.iter().map(|&it| yard.place(it));
    places.clone().reduce(Vec2::max).unwrap() - places.reduce(Vec2::min).unwrap()
}

fn least_distance(yard: &Yard, units: &[UnitId]) -> Fx {
    let pairs = (0..units.len()).flat_map(|a| (0..a).map(move |b| (units[a], units[b])));
    pairs.map(|(a, b)| yard.place(a).distance(yard.place(b))).min().unwrap()
}

#[test]
fn each_shape_has_its_ranks_and_files_and_faces_as_told() {
    for (shape, files, ranks) in
        [(Shape::Box, 6, 6), (Shape::Line, 18, 2), (Shape::Column, 2, 18), (Shape::Wedge, 8, 8)]
    {
        let mut yard = Yard::open(64, 48);
        let squad = yard.squad(4, 20, 6, SOLDIER);
        let formation = Formation::new(shape).facing(Angle::QUARTER_TURN).spacing(fx!(1.5));
        yard.order_formation(squad.clone(), at(44, 24), &formation);
        assert_forms(&mut yard, &squad, at(44, 24), &formation, 600);
        assert!(
            span(&yard, &squad).is_within(at(files - 1, ranks - 1) * fx!(1.5), fx!(0.1)),
            "{shape:?}"
        );
        assert!(squad.iter().all(|&it| yard.facing(it) == Some(Angle::QUARTER_TURN)));
    }
}

#[test]
fn a_games_own_slots_are_turned_with_the_facing_and_the_rest_stand_behind() {
    let mut yard = Yard::open(48, 48);
    let squad = yard.squad(4, 4, 2, SOLDIER);
    let formation = Formation::with_slots([at(3, 0), at(0, 2), at(0, -2)])
        .facing(Angle::QUARTER_TURN)
        .spacing(fx!(2));
    let places = yard.formation_places(squad.clone(), at(30, 30), &formation);
    assert_eq!(places, [at(30, 33), at(28, 30), at(32, 30), at(30, 28)]);
    yard.order_formation(squad.clone(), at(30, 30), &formation);
    assert_forms(&mut yard, &squad, at(30, 30), &formation, 400);
}

#[test]
fn units_take_their_slots_without_running_into_each_other() {
    for (seed, shape) in (0..12).zip(SHAPES.into_iter().cycle()) {
        let (mut yard, mut rng) = (Yard::open(64, 64), Rng::new(seed));
        let mut spots: Vec<_> = (0..64).map(|it| at(24 + it % 8 * 2, 24 + it / 8 * 2)).collect();
        rng.shuffle(&mut spots);
        let squad: Vec<_> =
            spots[..30].iter().map(|&it| yard.spawn(it, &SOLDIER).unwrap()).collect();
        let formation = Formation::new(shape).facing(rng.angle()).spacing(fx!(1.5));
        let goal = at(32, 32) + Vec2::from_angle(rng.angle()) * rng.range(fx!(0)..fx!(16));
        yard.order_formation(squad.clone(), goal, &formation);
        for tick in 0..300 {
            yard.run(1);
            let least = least_distance(&yard, &squad);
            assert!(least > fx!(0.72), "{seed}: two are {least} apart at tick {tick}");
        }
        assert_forms(&mut yard, &squad, goal, &formation, 1);
    }
}

#[test]
fn a_formation_keeps_the_pace_of_its_slowest_on_any_ground() {
    let map = Map::from_cells(120, 24, |x, _| Cell::ground(u8::from((50..70).contains(&x))));
    let mut yard = Yard::on(map.unwrap());
    let wheels = yard.add_class(&MoveClass::anywhere().speed(1, fx!(0.5))).unwrap();
    let mut squad = yard.squad(4, 10, 4, UnitSpec::new(fx!(0.4), fx!(9)));
    squad[0] = {
        yard.remove(squad[0]);
        yard.add(4, 10, UnitSpec::new(fx!(0.4), fx!(2)).class(wheels))
    };
    yard.order_formation(squad.clone(), at(110, 12), &Formation::new(Shape::Box));
    let mut ticks = 0;
    while squad.iter().any(|&it| yard.activity(it) == Some(Activity::Moving)) {
        yard.run(1);
        ticks += 1;
        assert!(span(&yard, &squad).x < fx!(3.7), "{} at tick {ticks}", span(&yard, &squad));
    }
    // 84.5 cells at 2 a second and 20 at 1.
    assert!((1240..1300).contains(&ticks), "{ticks}");
}

#[test]
fn a_column_keeps_to_a_road_round_a_bend() {
    let is_road = |x, y| x < 50 && (4..10).contains(&y) || (44..50).contains(&x) && y >= 4;
    let mut yard =
        Yard::on(Map::from_cells(60, 60, |x, y| Cell::ground(is_road(x, y).into())).unwrap());
    let wheels = yard.add_class(&MoveClass::anywhere().speed(0, fx!(0.2))).unwrap();
    let squad = yard.squad(4, 5, 4, SOLDIER.class(wheels));
    yard.order_formation(squad, at(47, 52), &Formation::new(Shape::Column));
    // By the middle of the road it is 87 cells, or 580 ticks. Across country it would take 2,100.
    yard.run_to_the_end(700);
}

#[test]
fn each_shape_narrows_for_a_gate_and_has_formed_again_long_before_its_goal() {
    for shape in SHAPES {
        let mut yard = Yard::new(130, 40, |x, y| x == 40 && !(19..22).contains(&y));
        let squad = yard.squad(4, 17, 6, SOLDIER);
        let formation = Formation::new(shape).facing(EAST);
        let places = yard.formation_places(squad.clone(), at(116, 20), &formation);
        let whole = places.iter().copied().reduce(Vec2::max).unwrap()
            - places.iter().copied().reduce(Vec2::min).unwrap();
        yard.order_formation(squad.clone(), at(116, 20), &formation);
        for _ in 0..1000 {
            yard.run(u32::from(squad.iter().any(|&it| yard.place(it).x < fx!(70))));
        }
        assert!(
            span(&yard, &squad).is_within(whole, fx!(0.5)),
            "{shape:?}: {}",
            span(&yard, &squad)
        );
        assert_forms(&mut yard, &squad, at(116, 20), &formation, 330);
    }
}

#[test]
fn a_formation_gets_round_holders_and_a_wall_that_is_built_on_its_way() {
    let mut yard = Yard::open(110, 48);
    let rank: Vec<_> = (12..36).map(|y| yard.add(30, y, FOE)).collect();
    yard.order_hold(rank);
    let (squad, formation) =
        (yard.squad(4, 22, 5, SOLDIER), Formation::new(Shape::Box).facing(EAST));
    yard.order_formation(squad.clone(), at(100, 24), &formation);
    yard.run(300);
    yard.block([70, 4, 72, 48]);
    assert_forms(&mut yard, &squad, at(100, 24), &formation, 1100);
}

#[test]
fn ordering_a_formation_again_and_again_does_not_slow_it() {
    let ticks = |every: u32| {
        let (mut yard, mut rng) =
            (Yard::new(100, 40, |x, y| x == 40 && !(24..28).contains(&y)), Rng::new(1));
        let (squad, formation) = (yard.squad(4, 12, 5, SOLDIER), Formation::new(Shape::Box));
        (0..1000)
            .position(|tick: u32| {
                if tick.is_multiple_of(every) {
                    yard.order_formation(squad.clone(), at(92, rng.range(15..18)), &formation);
                }
                yard.run(1);
                squad.iter().all(|&it| yard.place(it).x > fx!(80))
            })
            .unwrap()
    };
    let [once, clicked @ ..] = [1000, 1, 4, 15].map(ticks);
    assert!(clicked.iter().all(|&it| it <= once + once / 10), "{clicked:?} ticks against {once}");
}

#[test]
fn slots_in_walls_give_way_to_free_ground() {
    let mut yard = Yard::new(48, 32, |x, y| x == 36 || (x, y) == (32, 18));
    let (squad, formation) =
        (yard.squad(4, 12, 7, SOLDIER), Formation::new(Shape::Box).facing(EAST));
    let places = yard.formation_places(squad.clone(), at(34, 16), &formation);
    assert!(places.iter().all(|&it| it.x < fx!(36) && yard.terrain().can_walk(it, it, fx!(0.39))));
    yard.order_formation(squad.clone(), at(34, 16), &formation);
    assert_forms(&mut yard, &squad, at(34, 16), &formation, 500);
}

#[test]
fn a_formation_lasts_through_waypoints_fights_and_losses() {
    let mut yard = Yard::open(64, 64);
    let (mut squad, formation) =
        (yard.squad(4, 4, 5, SOLDIER), Formation::new(Shape::Box).facing(EAST));
    yard.order_formation(squad.clone(), at(50, 8), &formation.clone().files(5));
    yard.queue_move(squad.clone(), at(50, 50));
    yard.run(40);
    squad[..5].iter().for_each(|&it| yard.pause(it));
    yard.run(40);
    squad[..5].iter().for_each(|&it| yard.resume(it));
    squad.drain(10..15).for_each(|it| _ = yard.remove(it));
    let reports = yard.reports_of(800);
    for kind in [ReportKind::PassedWaypoint, ReportKind::Arrived] {
        assert_eq!(reports.iter().filter(|it| it.1 == kind).count(), 20);
    }
    assert!(
        span(&yard, &squad).is_within(Vec2::new(fx!(3.15), fx!(4.2)), fx!(0.3)),
        "{}",
        span(&yard, &squad)
    );
    squad.iter().for_each(|&it| yard.assert_near(it, at(50, 50), fx!(3.1)));
}

#[test]
fn a_formation_that_is_cut_off_is_blocked_and_goes_on_when_the_way_opens() {
    let mut yard = Yard::open(96, 24);
    yard.block([30, 0, 31, 24]);
    let squad = yard.squad(4, 10, 4, SOLDIER);
    yard.order_formation(squad.clone(), at(90, 12), &Formation::new(Shape::Wedge));
    yard.run(400);
    assert!(squad.iter().all(|&it| yard.is_blocked(it)));
    yard.world.open([30, 0, 31, 24]);
    yard.run_to_the_end(600);
    squad.iter().for_each(|&it| yard.assert_near(it, at(90, 12), fx!(5)));
}

#[test]
fn thousands_cost_no_more_searching_than_a_crowd_does() {
    let work = |is_formed: bool| {
        let mut yard = Yard::new(220, 120, |x, y| x == 110 && y < 50);
        let (army, goal) = (yard.squad(10, 10, 45, SOLDIER), at(180, 32));
        if is_formed {
            yard.order_formation(army, goal, &Formation::new(Shape::Box));
        } else {
            yard.order_move(army, goal);
        }
        (0..300)
            .map(|_| {
                yard.run(1);
                u64::from(yard.path_work())
            })
            .sum::<u64>()
    };
    let (formed, loose) = (work(true), work(false));
    assert!(formed <= 2 * loose, "{formed} nodes against {loose}");
}

/// Whatever stands in the way, every unit that a crowd would get there gets there.
#[test]
fn formations_among_random_houses_all_arrive() {
    for seed in 0..24 {
        let mut rng = Rng::new(seed);
        let mut yard = Yard::open(80, 48);
        for _ in 0..rng.range(4..30) {
            let (x, y) = (rng.range(18..74), rng.range(0..46));
            let house = lockstride_world::StructureSpec::new([
                x,
                y,
                x + rng.range(1..5),
                y + rng.range(1..12),
            ]);
            if yard.would_seal(&house, &SOLDIER).is_empty() {
                _ = yard.world.place(&house);
            }
        }
        let spec = |rng: &mut Rng| {
            UnitSpec::new(rng.range(fx!(0.25)..fx!(0.45)), rng.range(fx!(3)..fx!(7)))
        };
        let squad: Vec<_> = (0..rng.range(1..50))
            .map(|it| yard.add(2 + it % 7 * 2, 16 + it / 7 * 2, spec(&mut rng)))
            .collect();
        let goal = at(rng.range(60..78), rng.range(2..46));
        let formation = Formation::new(SHAPES[seed as usize % 4]).facing(rng.angle());
        yard.order_formation(squad.clone(), goal, &formation);
        let reports = yard.reports_of(1400);
        let arrived = reports.iter().filter(|it| it.1 == ReportKind::Arrived).count();
        assert_eq!((arrived, reports.len()), (squad.len(), squad.len()), "seed {seed}");
        squad.iter().for_each(|&it| yard.assert_near(it, goal, fx!(16)));
        assert!(squad.iter().all(|&it| yard.is_resting(it)), "seed {seed}");
    }
}
