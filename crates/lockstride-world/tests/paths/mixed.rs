//! The quickest ways across ground of several kinds.

use lockstride_math::{Fx, Rng, Vec2, fx};
use lockstride_world::MoveClass;
use lockstride_world::map::{Cell, Map};
use lockstride_world::nav::{FlowField, Pathfinder, Terrain};

use crate::oracle::{self, Square};

/// Patches or speckles of five kinds among generated walls, and a class with random shares.
fn generate(rng: &mut Rng) -> (Terrain, MoveClass) {
    let walls = oracle::generate(rng);
    let (grain, seed) = (*rng.choose(&[1, 3, 9, 20]).unwrap(), rng.range(0..1000_u32));
    let map = Map::from_cells(walls.width(), walls.height(), |x, y| {
        let kind = Rng::new(u64::from((seed * 200 + y / grain) * 200 + x / grain)).range(0..5);
        if walls.is_wall(x as i32, y as i32) { Cell::wall(kind) } else { Cell::ground(kind) }
    });
    let shares =
        [fx!(1), fx!(1), fx!(0.97), fx!(0.7), fx!(0.5), fx!(0.3), MoveClass::MIN_SHARE, fx!(0)];
    let class = (0..5)
        .fold(MoveClass::nowhere(), |all, kind| all.speed(kind, *rng.choose(&shares).unwrap()));
    (Terrain::new(&map.unwrap()).for_class(&class), class)
}

/// A road along y = 2, at twice the speed of the grass.
fn roadside() -> Terrain {
    let map = Map::from_cells(100, 40, |_, y| Cell::ground(u8::from(y <= 2))).unwrap();
    Terrain::new(&map).for_class(&MoveClass::anywhere().speed(0, Fx::HALF))
}

#[test]
fn a_path_costs_within_one_percent_of_dijkstras_least() {
    let (mut finder, mut found) = (Pathfinder::new(), 0);
    for seed in 0..40 {
        let rng = &mut Rng::new(seed);
        let ((terrain, class), unit) = (generate(rng), Square(*rng.choose(&[1, 1, 1, 3]).unwrap()));
        let pace = |[x, y]: oracle::Cell| {
            1.0 / class.share(terrain.kind(x + unit.0 / 2, y + unit.0 / 2)).to_f64()
        };
        let from = oracle::cell(rng, &terrain);
        let least = unit.costs(&terrain, from, &pace);
        for terrain in [terrain.clone(), terrain.clone().with_landmarks(rng.range(1..=9))] {
            for _ in 0..15 {
                let to = oracle::cell(rng, &terrain);
                let ends = [from, to].map(|it| unit.centre(it));
                let path = finder.shortest(&terrain, ends[0], ends[1], unit.radius());
                assert_eq!(path.is_some(), least.contains_key(&to), "seed {seed}");
                let Some(path) = path else { continue };
                let (cost, least) = (path.cost().to_f64(), least[&to]);
                assert!(
                    (least - 0.001..=least * 1.01).contains(&cost),
                    "seed {seed}: {cost} for {least}"
                );

                let walked = finder.walk(&terrain, ends[0], ends[1], unit.radius()).unwrap();
                let passes =
                    |leg: &[Vec2]| terrain.can_walk(leg[0], leg[1], unit.radius() - fx!(0.001));
                assert!(
                    walked.reaches_goal() && walked.points().windows(2).all(passes),
                    "seed {seed}"
                );
                assert!(
                    walked.cost().to_f64() <= least * 1.02,
                    "seed {seed}: {walked:?} for {least}"
                );
                found += 1;
            }
        }
    }
    assert!(found > 300, "only {found} queries had a path");
}

#[test]
fn a_walk_and_a_field_meet_a_road_at_the_angle_of_refraction() {
    let (terrain, from, to) = (roadside(), Vec2::from_ints(5, 33), Vec2::new(fx!(95), fx!(2.5)));
    // 30 cells from the road, it is quickest to join it at 30°.
    let least = 2.0 * 30.0 / 30_f64.to_radians().cos() + 90.0 - 30.0 * 30_f64.to_radians().tan();
    let cost = Pathfinder::new().walk(&terrain, from, to, Fx::HALF).unwrap().cost().to_f64();
    assert!((least..least * 1.01).contains(&cost), "{cost} for {least}");
    let field = FlowField::new(&terrain, to, Fx::HALF).unwrap();
    let [x, y] = field.direction(from).unwrap().to_f64();
    assert!((x.atan2(-y).to_degrees() - 30.0).abs() < 3.0, "{x}, {y}");
    let length = 30.0 / 30_f64.to_radians().cos() + 90.0 - 30.0 * 30_f64.to_radians().tan();
    assert!((field.distance(from).unwrap().to_f64() - length).abs() < 2.5);
}

#[test]
fn following_a_field_leads_to_its_goal_about_as_soon_as_a_path() {
    let mut arrivals = 0;
    for seed in 100..130 {
        let rng = &mut Rng::new(seed);
        let (terrain, class) = generate(rng);
        let [from, goal] = [(); 2].map(|()| Square(1).centre(oracle::cell(rng, &terrain)));
        let Some(path) = Pathfinder::new().shortest(&terrain, from, goal, Fx::HALF) else {
            continue;
        };
        let field = FlowField::new(&terrain, goal, Fx::HALF).unwrap();
        // It may leave a very slow cell by a corner, where a path takes a side.
        let (mut at, mut time) = (from, Fx::ZERO);
        while let Some(direction) = field.direction(at).filter(|&it| it != Vec2::ZERO) {
            let share = class.share(terrain.kind(at.x.to_int(), at.y.to_int()));
            at += direction * share.max(MoveClass::MIN_SHARE) / fx!(8);
            time += fx!(0.125);
            assert!(
                time < path.cost() * fx!(1.42) + fx!(2),
                "seed {seed}: at {at}, for {}",
                path.cost()
            );
        }
        assert!(at.is_within(goal, Fx::ONE), "seed {seed}");
        arrivals += 1;
    }
    assert!(arrivals > 8, "{arrivals}");
}

#[test]
fn forbidden_kinds_and_the_brink_of_a_cliff_are_walls() {
    let heights = [0, 1, 3, 3, 9, 9, 9];
    let map = Map::from_cells(7, 1, |x, _| Cell::ground(x as u8).at_elevation(heights[x as usize]));
    let terrain = Terrain::new(&map.unwrap());
    let walls = |class| {
        let terrain = terrain.for_class(&class);
        (0..7).filter(|&x| terrain.is_wall(x, 0)).collect::<Vec<_>>()
    };
    assert_eq!(walls(MoveClass::anywhere()), [0; 0]);
    assert_eq!(walls(MoveClass::anywhere().max_slope(2)), [4]);
    assert_eq!(walls(MoveClass::anywhere().max_slope(1).forbid(6)), [2, 4, 6]);
}

#[test]
fn a_path_takes_account_of_an_edit() {
    let (mut terrain, mut finder) = (roadside().with_landmarks(4), Pathfinder::new());
    let mut cost = |terrain: &Terrain| {
        let [from, to] = [[0, 2], [99, 2]].map(|it| Square(1).centre(it));
        finder.shortest(terrain, from, to, Fx::HALF).unwrap().cost()
    };
    assert_eq!(cost(&terrain), fx!(99));
    terrain.block([50, 0, 51, 10]);
    assert!(cost(&terrain) > fx!(120));
    terrain.open([50, 2, 51, 3]);
    assert_eq!(cost(&terrain), fx!(99));
}
