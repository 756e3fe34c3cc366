//! Flow fields.

use lockstride_math::{Fx, Rng, Vec2};
use lockstride_world::nav::FlowField;

use crate::oracle::{self, Square};

#[test]
fn on_open_ground_a_field_points_at_its_goal_from_every_angle() {
    let (terrain, goal) = (oracle::terrain(201, 201, |_, _| true), Square(1).centre([100, 100]));
    let field = FlowField::new(&terrain, goal, Fx::HALF).unwrap();
    let places = (0..201 * 201).map(|index| Square(1).centre([index % 201, index / 201]));
    for at in places.filter(|at| at.distance(goal) >= Fx::from_int(20)) {
        let (direction, straight) = (field.direction(at).unwrap(), (goal - at).normalize());
        assert!((direction.length().to_f64() - 1.0).abs() < 0.001);
        // Steps in eight directions would be up to 22.5 degrees off.
        assert!(direction.dot(straight).to_f64() > 5f64.to_radians().cos(), "at {at:?}");
        let excess = (field.distance(at).unwrap() - at.distance(goal)).to_f64();
        assert!((-0.1..2.0).contains(&excess), "at {at:?}: {excess}");
    }
}

#[test]
fn an_army_is_not_funnelled_into_a_diagonal_line() {
    let terrain = oracle::terrain(300, 300, |_, _| true);
    let field = FlowField::new(&terrain, Vec2::from_ints(280, 280), Fx::HALF).unwrap();
    let [left, right] = [Vec2::from_ints(10, 30), Vec2::from_ints(30, 10)]
        .map(|start| (0..184).fold(start, |at, _| at + field.direction(at).unwrap()));
    // Halfway, straight lines are half as far apart as at the start.
    assert!((13.0..15.5).contains(&left.distance(right).to_f64()), "{left:?} {right:?}");
}

#[test]
fn a_field_covers_its_region_and_leads_downhill_to_the_goal() {
    for seed in 0..120 {
        let rng = &mut Rng::new(seed);
        let (terrain, unit) = (oracle::generate(rng), Square::random(rng));
        let goal = oracle::cell(rng, &terrain);
        let lengths = unit.lengths(&terrain, goal);
        let Some(field) = FlowField::new(&terrain, unit.centre(goal), unit.radius()) else {
            assert!(lengths.is_empty());
            continue;
        };
        for (&[x, y], &length) in lengths.iter().filter(|(cell, _)| **cell != goal) {
            let distance = |cell| field.distance(unit.centre(cell)).unwrap().to_f64();
            // Through speckles, a field can do no better than steps in four directions.
            assert!((0.92 * length..1.42 * length).contains(&distance([x, y])), "seed {seed}");
            let way = field.direction(unit.centre([x, y])).unwrap();
            let [dx, dy] = [way.x, way.y].map(|v| v.signum().to_int());
            assert_ne!([dx, dy], [0, 0]);
            for next in [[x + dx, y], [x, y + dy]].into_iter().filter(|&next| next != [x, y]) {
                assert!(
                    unit.fits(&terrain, next) && distance(next) < distance([x, y]),
                    "seed {seed}"
                );
            }
            assert!(unit.fits(&terrain, [x + dx, y + dy]), "seed {seed}");
        }
        let other = oracle::cell(rng, &terrain);
        if !lengths.is_empty() && unit.fits(&terrain, other) {
            assert_eq!(field.distance(unit.centre(other)).is_some(), lengths.contains_key(&other));
        }
    }
}

#[test]
fn a_large_unit_is_led_to_the_gate_that_it_fits() {
    let terrain = oracle::terrain(60, 60, |x, y| x != 30 || y == 10 || (50..53).contains(&y));
    let heading = |radius| {
        let field = FlowField::new(&terrain, Square(1).centre([50, 10]), radius).unwrap();
        field.direction(Square(1).centre([20, 10])).unwrap()
    };
    assert_eq!(heading(Fx::from_ratio(2, 5)), Vec2::X);
    assert!(heading(Fx::from_ratio(3, 2)).y.to_f64() > 0.9);
}

#[test]
fn a_field_leads_out_of_walls_and_away_from_them() {
    let terrain = oracle::terrain(60, 30, |_, y| y >= 10);
    let field = FlowField::new(&terrain, Square(1).centre([50, 11]), Fx::from_ratio(3, 2)).unwrap();
    assert_eq!(field.direction(Square(1).centre([20, 5])), Some(Vec2::Y));
    let [x, y] = field.direction(Square(1).centre([20, 10])).unwrap().to_f64();
    assert!((x / y - 2.0).abs() < 0.01 && y > 0.0, "{x} {y}");
}
