//! Rounding, saturation and symmetry of `Fx`.

use fixed::types::I96F32;
use lockstride_math::{Fx, Rng, fx};

use crate::{any_fx, edges, pairs, steps_off, through_bytes};

/// The oracle's number holds a product exactly, and a quotient to 16 more bits than ours.
fn wide(value: Fx) -> I96F32 {
    I96F32::from_bits(i128::from(value.raw()) << 16)
}

/// `fixed` rounds halves away from zero in `round`.
fn nearest(value: Option<I96F32>) -> Option<Fx> {
    let steps: i64 = value?.checked_mul_int(65536)?.checked_round()?.checked_to_num()?;
    (steps != i64::MIN).then_some(Fx::from_raw(steps))
}

#[test]
fn arithmetic_gives_the_nearest_value_or_saturates() {
    for (a, b) in pairs() {
        let (x, y) = (wide(a), wide(b));
        let sign = a.signum() * b.signum();
        let cases = [
            (a + b, a.checked_add(b), x.checked_add(y), a.signum()),
            (a - b, a.checked_sub(b), x.checked_sub(y), a.signum()),
            (a * b, a.checked_mul(b), x.checked_mul(y), sign),
            (a / b, a.checked_div(b), x.checked_div(y), if y == 0 { a.signum() } else { sign }),
        ];
        for (case, (plain, checked, exact, sign)) in cases.into_iter().enumerate() {
            assert_eq!(checked, nearest(exact), "case {case} of {a} and {b}");
            assert_eq!(plain, checked.unwrap_or(Fx::MAX * sign), "case {case} of {a} and {b}");
        }
    }
}

#[test]
fn mirrored_input_gives_a_mirrored_result() {
    for (a, b) in pairs() {
        let small = b.raw() as i32;
        let all = |a: Fx| {
            [a * b, a / b, a % b, a * small, a / small, a.round(), a.trunc(), a.fract(), a.signum()]
        };
        assert_eq!(all(-a), all(a).map(|it| -it), "{a} and {b}");
        assert_eq!(-a + -b, -(a + b));
        assert_eq!((-a).floor(), -a.ceil());
        assert_eq!((-a).mul_div(b, fx!(3)), -a.mul_div(b, fx!(3)));
        for t in [fx!(0.5), fx!(0.3), Fx::MAX, Fx::MIN] {
            assert_eq!((-a).lerp(-b, t), -a.lerp(b, t));
        }
    }
}

#[test]
fn division_by_zero_has_a_value() {
    assert_eq!([fx!(2), fx!(0), fx!(-2)].map(|it| it / Fx::ZERO), [Fx::MAX, Fx::ZERO, Fx::MIN]);
    assert_eq!([fx!(2) / 0, Fx::from_ratio(-1, 0), fx!(2) % Fx::ZERO], [Fx::MAX, Fx::MIN, fx!(2)]);
}

#[test]
fn a_square_root_is_the_nearest_value() {
    let mut rng = Rng::new(2);
    let random: Vec<_> = (0..100_000).map(|_| any_fx(&mut rng, 63).abs()).collect();
    // Rounding flips around the squares of whole and half steps.
    let near_flips = random.iter().flat_map(|value| {
        let halves = i128::from(value.sqrt().raw()) * 2;
        [halves, halves + 1].into_iter().flat_map(|it| [0, 1].map(|up| ((it * it) >> 18) + up))
    });
    let near_flips = near_flips.filter_map(|raw| i64::try_from(raw).ok()).map(Fx::from_raw);
    let small = (0..70_000).map(Fx::from_raw);
    for value in random.iter().copied().chain(near_flips).chain(small).chain(edges().map(Fx::abs)) {
        let (halves, square) = (i128::from(value.sqrt().raw()) * 2, i128::from(value.raw()) << 18);
        assert!(((halves - 1).max(0).pow(2)..(halves + 1).pow(2)).contains(&square), "{value}");
    }
    assert_eq!((fx!(-4).sqrt(), fx!(-4).checked_sqrt()), (Fx::ZERO, None));
    assert_eq!(fx!(4).checked_sqrt(), Some(fx!(2)));
}

#[test]
fn whole_parts_agree_with_floats() {
    for value in (-40..=40).map(|quarters| Fx::from_ratio(quarters, 4)) {
        let it = value.to_f64();
        let ours = [value.floor(), value.ceil(), value.round(), value.trunc(), value.fract()];
        assert_eq!(
            ours.map(Fx::to_f64),
            [it.floor(), it.ceil(), it.round(), it.trunc(), it.fract()]
        );
        assert_eq!(value.to_int(), it as i32);
    }
    assert_eq!([Fx::MIN.to_int(), Fx::MAX.to_int()], [i32::MIN, i32::MAX]);
    assert_eq!([Fx::MIN.floor(), Fx::MAX.ceil()], [Fx::MIN, Fx::MAX]);
}

#[test]
fn lerp_hits_both_ends_and_mul_div_does_not_overflow() {
    for (a, b) in pairs() {
        assert_eq!((a.lerp(b, Fx::ZERO), a.lerp(b, Fx::ONE)), (a, b));
        assert_eq!(a.mul_div(b, b), if b == Fx::ZERO { b } else { a });
    }
    assert_eq!(fx!(2).lerp(fx!(4), fx!(1.25)), fx!(4.5));
}

#[test]
fn crossed_bounds_do_not_panic() {
    assert_eq!(fx!(5).clamp(fx!(3), fx!(1)), fx!(1));
    assert_eq!(
        [fx!(0), fx!(2), fx!(5)].map(|it| it.clamp(fx!(1), fx!(3))),
        [1, 2, 3].map(Fx::from)
    );
}

#[test]
fn floats_convert_to_the_nearest_value() {
    for value in [0.1, -0.1, 1234.56789, -1e-9, 0.5 / 65536.0, std::f64::consts::PI] {
        assert!(steps_off(Fx::from_f64(value), value) <= 0.5, "{value}");
    }
    let odd = [f64::NAN, f64::INFINITY, -1e300, -0.5 / 65536.0].map(Fx::from_f64);
    assert_eq!(odd, [Fx::ZERO, Fx::MAX, Fx::MIN, -Fx::EPSILON]);
    assert_eq!((Fx::PI, fx!(-1.5).to_f32()), (Fx::from_f64(std::f64::consts::PI), -1.5));
}

#[test]
fn the_value_that_cannot_be_negated_never_gets_in() {
    assert_eq!(Fx::from_raw(i64::MIN), Fx::MIN);
    assert_eq!(through_bytes::<Fx>(&i64::MIN), None);
    assert_eq!(through_bytes::<Fx>(&Fx::MIN), Some(Fx::MIN));
}
