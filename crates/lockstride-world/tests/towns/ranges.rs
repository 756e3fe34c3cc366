//! A radius or a speed out of range is an error that names the range.

use lockstride_math::{Fx, fx};
use lockstride_world::{SpawnError, UnitSpec};

use crate::town::{Town, WORKER, at};

#[test]
fn a_radius_out_of_range_is_refused() {
    let mut town = Town::field(16, 16);
    for radius in [Fx::MIN, Fx::ZERO, fx!(0.124), fx!(4.001), Fx::MAX] {
        let error = town.spawn(at(8, 8), &UnitSpec::new(radius, fx!(1))).unwrap_err();
        assert!(matches!(error, SpawnError::Radius { .. }), "{error:?}");
        assert!(error.to_string().contains("0.125 to 4"), "{error}");
    }
    assert!(town.is_empty());
}

#[test]
fn a_speed_out_of_range_is_refused() {
    let mut town = Town::field(16, 16);
    let worker = town.add(at(8, 8), WORKER);
    let before = town.bytes();
    for speed in [Fx::MIN, fx!(-0.001), fx!(30.001), Fx::MAX] {
        let error = town.spawn(at(8, 8), &UnitSpec::new(fx!(1), speed)).unwrap_err();
        assert!(matches!(error, SpawnError::Speed { .. }), "{error:?}");
        assert!(error.to_string().contains("0 to 30"), "{error}");
        let error = town.try_set_speed(worker, speed).unwrap_err();
        assert!(error.to_string().contains("0 to 30"), "{error}");
    }
    assert_eq!(town.bytes(), before);
}

#[test]
#[should_panic(expected = "0 to 30")]
fn setting_a_speed_out_of_range_panics_with_the_range() {
    let mut town = Town::field(16, 16);
    let worker = town.add(at(8, 8), WORKER);
    town.set_speed(worker, fx!(31));
}

#[test]
fn the_ends_of_the_ranges_are_taken_as_they_are() {
    let mut town = Town::field(32, 32);
    for (radius, speed) in
        [(UnitSpec::MIN_RADIUS, UnitSpec::MAX_SPEED), (UnitSpec::MAX_RADIUS, Fx::ZERO)]
    {
        let unit = town.add(at(16, 16), UnitSpec::new(radius, speed));
        assert_eq!((town.radius(unit), town.speed(unit)), (Some(radius), Some(speed)));
        town.try_set_speed(unit, UnitSpec::MAX_SPEED - speed).unwrap();
        assert_eq!(town.speed(unit), Some(UnitSpec::MAX_SPEED - speed));
    }
}
