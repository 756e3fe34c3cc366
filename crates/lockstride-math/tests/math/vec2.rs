//! Error bounds and symmetry of `Vec2`.

use lockstride_math::{Angle, Fx, Rng, Vec2, fx};

use crate::angle::angles;
use crate::{any_fx, pairs, steps_off};

fn any_vec2(rng: &mut Rng, bits: u32) -> Vec2 {
    Vec2::new(any_fx(rng, bits), any_fx(rng, bits))
}

fn worst_steps_off(vector: Vec2, [x, y]: [f64; 2]) -> f64 {
    steps_off(vector.x, x).max(steps_off(vector.y, y))
}

#[test]
fn lengths_and_products_are_the_nearest_value() {
    let mut rng = Rng::new(6);
    for _ in 0..30_000 {
        let long = any_vec2(&mut rng, 40);
        assert!(steps_off(long.length(), long.x.to_f64().hypot(long.y.to_f64())) <= 0.501);
        let (a, b) = (any_vec2(&mut rng, 25), any_vec2(&mut rng, 25));
        let ([ax, ay], [bx, by]) = (a.to_f64(), b.to_f64());
        assert!(steps_off(a.dot(b), ax * bx + ay * by) <= 0.5);
        assert!(steps_off(a.cross(b), ax * by - ay * bx) <= 0.5);
        assert!(steps_off(a.distance(b), (ax - bx).hypot(ay - by)) <= 0.501);
    }
    assert_eq!(Vec2::splat(Fx::MIN).length(), Fx::MAX);
}

#[test]
fn the_shortest_and_longest_vectors_scale_within_the_bound() {
    for vector in pairs().map(|(x, y)| Vec2::new(x, y)).filter(|&it| it != Vec2::ZERO) {
        let [x, y] = vector.to_f64();
        for length in [1, -7, 4096] {
            let scale = f64::from(length) / x.hypot(y);
            let off = worst_steps_off(vector.with_length(length.into()), [x * scale, y * scale]);
            assert!(off <= 0.5 + f64::from(length).abs() / 8192.0, "{vector} to {length}: {off}");
        }
    }
    assert_eq!(Vec2::ZERO.normalize(), Vec2::ZERO);
}

#[test]
fn rotation_keeps_its_bound_and_quarter_turns_are_exact() {
    let mut rng = Rng::new(7);
    for angle in angles() {
        let vector = any_vec2(&mut rng, 34);
        let ([x, y], (sin, cos)) = (vector.to_f64(), angle.to_radians_f64().sin_cos());
        let off = worst_steps_off(vector.rotate(angle), [x * cos - y * sin, x * sin + y * cos]);
        assert!(off <= 0.5 + x.hypot(y) / 8192.0, "{vector} by {angle:?}: {off}");
    }
    for vector in pairs().map(|(x, y)| Vec2::new(x, y)) {
        let turned = [0, 1, 2, 3].map(|quarters| vector.rotate(Angle::QUARTER_TURN * quarters));
        assert_eq!(turned, [vector, vector.perp(), -vector, -vector.perp()]);
    }
}

#[test]
fn mirrored_input_gives_a_mirrored_result() {
    let mirrors: [fn(Vec2) -> Vec2; 3] =
        [|it| Vec2::new(-it.x, it.y), |it| Vec2::new(it.x, -it.y), |it| Vec2::new(it.y, it.x)];
    let mut rng = Rng::new(8);
    for (x, y) in pairs().take(10_000) {
        let (a, b) = (Vec2::new(x, y), any_vec2(&mut rng, 63));
        let (by, angle) = (any_fx(&mut rng, 63), rng.angle());
        let all = |a: Vec2, b: Vec2, angle| {
            [a.normalize(), a * by, a / by, a.lerp(b, by), a.move_towards(b, by), a.rotate(angle)]
        };
        for mirror in mirrors {
            let (c, d) = (mirror(a), mirror(b));
            assert_eq!(all(c, d, -angle), all(a, b, angle).map(mirror));
            assert_eq!(
                (c.dot(d), c.cross(d), c.distance(d)),
                (a.dot(b), -a.cross(b), a.distance(b))
            );
        }
    }
}

#[test]
fn walking_ends_exactly_on_the_goal() {
    let (start, goal) = (Vec2::from_ints(-3, 2), Vec2::from_ints(27, 42));
    let walk = std::iter::successors(Some(start), |at| Some(at.move_towards(goal, fx!(0.3))));
    assert_eq!(walk.take(200).position(|at| at == goal), Some(167));
    assert_eq!(start.move_towards(goal, fx!(-1)), start);
}

#[test]
fn a_range_includes_its_edge_and_nothing_beyond() {
    let target = Vec2::from_ints(3, 4);
    assert!(Vec2::ZERO.is_within(target, fx!(5)));
    assert!(!Vec2::ZERO.is_within(target, fx!(5) - Fx::EPSILON));
    assert!(!Vec2::ZERO.is_within(target, fx!(-5)));
}

#[cfg(feature = "mint")]
#[test]
fn a_vector_converts_to_mint() {
    assert_eq!(
        mint::Point2::from(Vec2::new(fx!(1.5), fx!(-2))),
        mint::Point2 { x: 1.5f32, y: -2.0 }
    );
}
