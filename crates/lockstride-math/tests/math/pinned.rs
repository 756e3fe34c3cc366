//! Results and bytes that replays depend on. A change that fails here breaks every stored match.

use lockstride_math::{Angle, Fx, GameClock, GameTime, Rng, Timer, Vec2, fx};

use crate::angle::angles;
use crate::pairs;

/// A hash that every bit of every value reaches.
fn digest(values: impl Iterator<Item = i64>) -> u64 {
    values.fold(0xcbf2_9ce4_8422_2325, |hash: u64, value| {
        (hash.rotate_left(23) ^ value as u64).wrapping_mul(0x100_0000_01b3)
    })
}

#[test]
fn every_operation_keeps_its_bits() {
    let arithmetic = pairs().flat_map(|(a, b)| [a * b, a / b, a.sqrt(), a.lerp(b, fx!(0.3))]);
    let sines = angles().flat_map(|it| [it.sin(), it.cos(), it.to_radians(), it.to_degrees()]);
    let arctangents = pairs().flat_map(|(y, x)| [Angle::atan2(y, x), Angle::from_radians(x)]);
    let vectors = pairs().zip(angles()).flat_map(|((x, y), angle)| {
        let vector = Vec2::new(x, y);
        [vector.length(), vector.normalize().x, vector.with_length(y).y, vector.rotate(angle).x]
    });
    let digests = [
        digest(arithmetic.map(Fx::raw)),
        digest(sines.map(Fx::raw)),
        digest(arctangents.map(|angle| angle.raw().into())),
        digest(vectors.map(Fx::raw)),
    ];
    let pinned = [
        0x1eeb_98a7_c51d_3c94,
        0xfc0e_df53_f321_709e,
        0x3123_43d0_87d0_5a1b,
        0xaac5_0d4b_33e1_014b,
    ];
    assert_eq!(digests, pinned);
}

#[test]
fn a_seed_keeps_its_draws() {
    let mut rng = Rng::stream(42, 7);
    let mut cards = [1, 2, 3, 4, 5];
    rng.shuffle(&mut cards);
    let drawn = (rng.range(-100..100), rng.fraction().raw(), rng.fork().next_u32(), cards);
    assert_eq!(drawn, (-88, 60_267, 4_204_917_830, [3, 5, 2, 4, 1]));
}

#[test]
fn every_type_keeps_its_bytes() {
    let mut clock = GameClock::new(2);
    (0..7).for_each(|_| clock.advance());
    let timer = Timer::repeating(GameTime::from_nanos(5), GameTime::from_nanos(4));
    let values = (Vec2::new(fx!(1), -Fx::EPSILON), Angle::from_raw(-2), clock, timer);
    assert_eq!(postcard::to_allocvec(&values).unwrap(), [128, 128, 8, 1, 3, 7, 2, 3, 1, 1, 9, 4]);
}
