//! Interpolation and extrapolation.

use lockstride_loop::{Blend, FixedStep, Motion, Radians, Smoothing, pair_by_id};

use crate::{frame, ms, started};

const EVERY_SMOOTHING: [Smoothing; 3] =
    [Smoothing::Interpolate, Smoothing::Extrapolate, Smoothing::Off];

#[test]
fn steady_motion_is_drawn_a_tick_behind_by_default_and_on_time_when_extrapolated() {
    let mut timing = started(FixedStep::offline(20));
    let (mut previous, mut current) = (-50.0, 0.0_f32);
    for now in (0..1000).step_by(7) {
        for _ in frame(&mut timing, ms(now)) {
            (previous, current) = (current, current + 50.0);
        }
        let alpha = timing.end_frame();
        let drawn = |smoothing| Blend::with_smoothing(smoothing, alpha).value(&previous, &current);
        assert!((drawn(Smoothing::default()) - (now as f32 - 50.0)).abs() < 0.001);
        assert!((drawn(Smoothing::Extrapolate) - now as f32).abs() < 0.001);
        assert_eq!(drawn(Smoothing::Off), current);
    }
}

#[test]
fn both_ends_and_a_value_at_rest_are_exact() {
    assert_eq!(Blend::new(0.0).value(&0.1, &1e17), 0.1);
    assert_eq!(Blend::new(1.0).value(&1e17, &0.1), 0.1);
    assert_eq!(Blend::new(0.37).value(&4095.3_f32, &4095.3), 4095.3);
}

#[test]
fn an_alpha_out_of_range_cannot_throw_a_unit_away() {
    let factors =
        [-3.0, 9.0, f32::NAN].map(|a| Blend::with_smoothing(Smoothing::Extrapolate, a).factor());
    assert_eq!(factors, [1.0, 2.0, 2.0]);
}

#[test]
fn units_that_appear_or_teleport_do_not_slide_and_the_dead_are_not_drawn() {
    let too_far = |from: &f32, to: &f32| (to - from).abs() > 2.0;
    for smoothing in EVERY_SMOOTHING {
        let blend = Blend::with_smoothing(smoothing, 0.5);
        assert_eq!(blend.unit(Motion::new(None, 40.0)), Some(40.0));
        assert_eq!(blend.unit(Motion::new(Some(1.0), 40.0).teleported_if(too_far)), Some(40.0));
        assert_eq!(blend.unit(Motion::Died(40.0)), None);
        let walk = Motion::new(Some(1.0), 2.0).teleported_if(too_far);
        assert_eq!(blend.unit(walk), Some(1.0 + blend.factor()));
    }
}

#[test]
fn a_unit_in_a_reused_slot_is_not_paired_with_the_dead_one() {
    let previous = [((0, 0), 'a'), ((1, 0), 'b'), ((3, 0), 'd')];
    let current = [((0, 0), 'A'), ((1, 1), 'X'), ((2, 0), 'Y')];
    let motions: Vec<_> = pair_by_id(previous, current).map(|(_, motion)| motion).collect();
    use Motion::{Appeared, Died, Moved};
    assert_eq!(motions, [Moved('a', 'A'), Died('b'), Appeared('X'), Appeared('Y'), Died('d')]);
}

/// From, to, and what interpolation and extrapolation draw at an alpha of 0.75, all in degrees.
const TURNS: [(i32, i32, [f32; 2]); 4] = [
    (170, -170, [-175.0, -155.0]),
    (-170, 170, [175.0, 155.0]),
    (350, 10, [5.0, 25.0]),
    (0, 160, [120.0, -80.0]),
];

fn check_turns<A: lockstride_loop::Interpolate<Drawn = f32>>(from_degrees: impl Fn(i32) -> A) {
    for (from, to, expected) in TURNS {
        for (smoothing, expected) in EVERY_SMOOTHING.into_iter().zip(expected) {
            let drawn = Blend::with_smoothing(smoothing, 0.75)
                .value(&from_degrees(from), &from_degrees(to));
            assert!((drawn.to_degrees() - expected).abs() < 0.001, "{from} to {to}: {drawn}");
        }
    }
}

#[test]
fn angles_turn_the_short_way_across_the_wrap() {
    check_turns(|degrees| Radians((degrees as f32).to_radians()));
}

#[test]
fn fixed_point_values_are_drawn_as_floats() {
    use lockstride_math::{Angle, Fx, Vec2};

    check_turns(|degrees| Angle::from_degrees(Fx::from_int(degrees)));
    let walk = Motion::Moved((Vec2::from_ints(0, 8), Fx::ONE), (Vec2::from_ints(4, 0), Fx::ZERO));
    assert_eq!(Blend::new(0.25).unit(walk), Some(([1.0, 6.0], 0.75)));
    assert_eq!(Blend::new(0.5).value(&Fx::MIN, &Fx::MAX), 0.0);
}
