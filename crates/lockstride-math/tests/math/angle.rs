//! Error bounds and symmetry of the trigonometry.

use std::f64::consts::{PI, TAU};

use lockstride_math::{Angle, Fx, Rng, fx};

use crate::{any_fx, pairs, steps_off};

/// A sweep of the whole turn, and the neighbours of each axis and diagonal.
pub(crate) fn angles() -> impl Iterator<Item = Angle> {
    let near_eighths =
        (-4..4).flat_map(|it: i32| (-99..99).map(move |by| (it << 29).wrapping_add(by)));
    (i32::MIN..=i32::MAX).step_by(32_771).chain(near_eighths).map(Angle::from_raw)
}

fn degrees(degrees: i32) -> Angle {
    Angle::from_degrees(degrees.into())
}

fn radians_off(angle: Angle, exact: f64) -> f64 {
    ((angle.to_radians_f64() - exact + PI).rem_euclid(TAU) - PI).abs()
}

#[test]
fn sine_and_cosine_keep_their_bound() {
    for angle in angles() {
        let (sin, cos) = angle.to_radians_f64().sin_cos();
        assert!(steps_off(angle.sin(), sin) <= 0.501, "{angle:?}");
        assert!(steps_off(angle.cos(), cos) <= 0.501, "{angle:?}");
    }
}

#[test]
fn sine_and_cosine_mirror_in_both_axes_and_the_diagonal() {
    for angle in angles() {
        let point = |angle: Angle| (angle.cos(), angle.sin());
        let (x, y) = point(angle);
        assert_eq!(point(-angle), (x, -y));
        assert_eq!(point(Angle::HALF_TURN - angle), (-x, y));
        assert_eq!(point(Angle::QUARTER_TURN - angle), (y, x));
    }
}

#[test]
fn atan2_keeps_its_bound_and_mirrors() {
    let around = angles().map(|angle| (angle.sin() * 1000, angle.cos() * 1000));
    for (y, x) in pairs().chain(around).filter(|&point| point != (Fx::ZERO, Fx::ZERO)) {
        let angle = Angle::atan2(y, x);
        assert!(radians_off(angle, y.to_f64().atan2(x.to_f64())) < 1e-8, "({x}, {y})");
        assert_eq!(Angle::atan2(-y, x), -angle);
        assert_eq!(Angle::atan2(y, -x), Angle::HALF_TURN - angle);
        assert_eq!(Angle::atan2(x, y), Angle::QUARTER_TURN - angle);
    }
}

#[test]
fn axes_and_diagonals_are_exact() {
    let around = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    for (eighths, (x, y)) in (0..).zip(around) {
        for scale in [Fx::EPSILON, fx!(3), Fx::MAX] {
            assert_eq!(Angle::atan2(scale * y, scale * x), degrees(45 * eighths));
        }
    }
    assert_eq!(Angle::atan2(Fx::ZERO, Fx::ZERO), Angle::ZERO);
}

#[test]
fn plus_and_minus_a_half_turn_are_one_angle() {
    assert_eq!(
        [degrees(180), degrees(-180), degrees(540), -Angle::HALF_TURN],
        [Angle::HALF_TURN; 4]
    );
    assert_eq!((Angle::HALF_TURN.cos(), Angle::HALF_TURN.sin()), (-Fx::ONE, Fx::ZERO));
    for pi in [Fx::PI, -Fx::PI].map(Angle::from_radians) {
        assert_eq!((pi.cos(), pi.sin()), (-Fx::ONE, Fx::ZERO));
    }
}

#[test]
fn units_convert_both_ways() {
    let mut rng = Rng::new(4);
    for value in (0..20_000).map(|_| any_fx(&mut rng, 30)) {
        let made =
            [Angle::from_radians(value), Angle::from_degrees(value), Angle::from_turns(value)];
        for (angle, unit) in made.into_iter().zip([1.0, TAU / 360.0, TAU]) {
            assert!(radians_off(angle, value.to_f64() * unit) < 1e-9, "{value}");
        }
        assert_eq!(Angle::from_radians(-value), -made[0]);
        assert_eq!(Angle::from_degrees(-value), -made[1]);

        let (angle, radians) = (made[0], made[0].to_radians_f64());
        assert!(steps_off(angle.to_radians(), radians) <= 0.501);
        assert!(steps_off(angle.to_degrees(), radians.to_degrees()) <= 0.501);
        assert!(steps_off(angle.to_turns(), radians / TAU) <= 0.501);
    }
    assert_eq!(Angle::from_radians(Fx::MIN), -Angle::from_radians(Fx::MAX));
}

#[test]
fn turning_takes_the_shorter_way() {
    assert_eq!(degrees(135).lerp(degrees(-135), fx!(0.5)), Angle::HALF_TURN);
    assert_eq!(degrees(135).turn_towards(degrees(-135), degrees(45)), Angle::HALF_TURN);
    assert_eq!(degrees(10).turn_towards(degrees(-20), degrees(45)), degrees(-20));
    assert!(degrees(179).is_within(degrees(-179), degrees(3)));
    assert!(!degrees(179).is_within(degrees(-179), degrees(1)));
}

#[test]
fn turning_mirrors_even_between_opposite_directions() {
    let mut rng = Rng::new(5);
    for _ in 0..5000 {
        let (from, t) = (rng.angle(), rng.fraction());
        for to in [rng.angle(), from + Angle::HALF_TURN] {
            assert_eq!((from.lerp(to, Fx::ZERO), from.lerp(to, Fx::ONE)), (from, to));
            for axis in [Angle::ZERO, Angle::HALF_TURN] {
                assert_eq!((axis - from).lerp(axis - to, t), axis - from.lerp(to, t));
                let turned = from.turn_towards(to, degrees(5));
                assert_eq!((axis - from).turn_towards(axis - to, degrees(5)), axis - turned);
            }
        }
    }
}
