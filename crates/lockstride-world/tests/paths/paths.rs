//! Single paths.

use lockstride_math::{Fx, Rng, Vec2};
use lockstride_world::nav::Pathfinder;

use crate::oracle::{self, Square};

#[test]
fn shortest_paths_are_as_long_as_dijkstras_and_can_be_walked() {
    let (mut finder, mut found) = (Pathfinder::new(), 0);
    for seed in 0..300 {
        let rng = &mut Rng::new(seed);
        let (terrain, unit) = (oracle::generate(rng), Square::random(rng));
        let from = oracle::cell(rng, &terrain);
        let lengths = unit.lengths(&terrain, from);
        for _ in 0..60 {
            let to = oracle::cell(rng, &terrain);
            let ends = [from, to].map(|end| unit.centre(end));
            let path = finder.shortest(&terrain, ends[0], ends[1], unit.radius());
            assert_eq!(path.is_some(), lengths.contains_key(&to), "seed {seed}");
            let Some(path) = path else { continue };
            let (points, legs) = (path.points(), path.points().windows(2));
            assert!((path.length().to_f64() - lengths[&to]).abs() < 1e-4, "seed {seed}, to {to:?}");
            assert_eq!([points[0], points[points.len() - 1]], ends);
            assert!(legs.clone().all(|leg| terrain.can_walk(leg[0], leg[1], unit.radius())));
            let walked: f64 = legs.map(|leg| leg[0].distance(leg[1]).to_f64()).sum();
            assert!((walked - lengths[&to]).abs() < 0.01);
            found += 1;
        }
    }
    assert!(found > 4000, "{found}");
}

#[test]
fn a_walk_clears_the_walls_and_ends_at_the_nearest_spot_in_reach() {
    let (mut finder, mut fell_short) = (Pathfinder::new(), 0);
    for seed in 0..150 {
        let rng = &mut Rng::new(seed);
        let (terrain, unit) = (oracle::generate(rng), Square::random(rng));
        let from = oracle::cell(rng, &terrain);
        let lengths = unit.lengths(&terrain, from);
        for _ in 0..if lengths.is_empty() { 0 } else { 10 } {
            let to = oracle::cell(rng, &terrain).map(|v| (v - unit.0).max(0));
            let path =
                finder.walk(&terrain, unit.centre(from), unit.centre(to), unit.radius()).unwrap();
            let missed_by = |[x, y]: [i32; 2]| (x - to[0]).pow(2) + (y - to[1]).pow(2);
            let last = *path.points().last().unwrap() - Vec2::splat(unit.radius());
            let last = [last.x.to_int(), last.y.to_int()];
            assert_eq!(
                Some(missed_by(last)),
                lengths.keys().copied().map(missed_by).min(),
                "{seed}"
            );
            assert_eq!(path.reaches_goal(), last == to);
            assert!(path.length().to_f64() <= lengths[&last] + 0.01);
            assert!(path.points().windows(2).all(|leg| terrain.can_walk(
                leg[0],
                leg[1],
                unit.radius()
            )));
            fell_short += u32::from(last != to);
        }
    }
    assert!(fell_short > 100, "{fell_short}");
}

#[test]
fn a_walk_is_straight_in_the_open_and_taut_round_a_wall() {
    let terrain = oracle::terrain(100, 100, |x, y| x != 50 || y >= 60);
    let walk = |from, to| Pathfinder::new().walk(&terrain, from, to, Fx::from_ratio(2, 5)).unwrap();
    let (from, to) = (Vec2::from_ints(3, 95), Vec2::from_ints(90, 70));
    assert_eq!(walk(from, to).points(), [from, to]);
    let round = walk(Vec2::from_ints(10, 40), Vec2::from_ints(91, 40));
    let taut = 2.0 * f64::hypot(40.0, 20.0) + 1.0;
    assert!((taut..taut + 1.0).contains(&round.length().to_f64()), "{round:?}");
}

#[test]
fn a_unit_passes_exactly_the_gates_that_it_fits() {
    for gate in 1..=16 {
        let terrain = oracle::terrain(90, 40, |x, y| x != 64 || (11..11 + gate).contains(&y));
        for twentieths in 1..=160 {
            let (from, to) = (Vec2::from_ints(20, 20), Vec2::from_ints(78, 20));
            let path = Pathfinder::new().walk(&terrain, from, to, Fx::from_ratio(twentieths, 20));
            assert_eq!(path.unwrap().reaches_goal(), twentieths <= i64::from(gate) * 10);
        }
    }
}

#[test]
fn a_goal_against_a_wall_is_moved_off_it() {
    let terrain = oracle::terrain(20, 20, |_, _| true);
    let goal = Vec2::new(Fx::from_ratio(1, 10), Fx::from_ratio(33, 4));
    let path = Pathfinder::new().walk(&terrain, Vec2::from_ints(9, 9), goal, Fx::HALF).unwrap();
    assert_eq!(path.points().last(), Some(&Vec2::new(Fx::HALF, goal.y)));
}

#[test]
fn the_largest_map_is_crossed() {
    let mut terrain = oracle::terrain(4096, 4096, |_, _| true);
    terrain.block([2048, 0, 2049, 4095]);
    let [from, to] = [[0, 0], [4095, 0]].map(|cell| Square(1).centre(cell));
    let path = Pathfinder::new().shortest(&terrain, from, to, Fx::HALF).unwrap();
    let expected = (2047.0 + 2046.0) * 2f64.sqrt() + 2048.0 + 2049.0 + 2.0;
    assert!((path.length().to_f64() - expected).abs() < 1e-3);
}
