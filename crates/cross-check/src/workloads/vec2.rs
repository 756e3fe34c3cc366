//! Every operation of `Vec2`, from the zero vector to those whose length saturates.

use lockstride_math::{Rng, Vec2};

use crate::digest::Digest;
use crate::samples;

pub(super) fn run(digest: &mut Digest) {
    let mut rng = Rng::new(2);
    let mut b = Vec2::ZERO;
    for [x, y, scale] in samples::triples(10_000) {
        let (a, angle, integer) = (Vec2::new(x, y), rng.angle(), scale.raw() as i32);
        digest.add([a + b, a - b, -a, a * scale, a / scale, a * integer, a / integer]);
        digest.add([a.dot(b), a.cross(b), a.length(), a.length_squared()]);
        digest.add((a.distance(b), a.distance_squared(b), a.is_within(b, scale), a.angle()));
        digest.add([a.normalize(), a.with_length(scale), a.clamp_length(scale), a.perp()]);
        digest.add([a.move_towards(b, scale), a.lerp(b, scale), a.rotate(angle)]);
        digest.add([a.abs(), a.min(b), a.max(b), a.clamp(-b.abs(), b.abs())]);
        digest.add((Vec2::from_angle(angle), Vec2::from_f32(a.to_f32()), a.to_f64()));
        b = a;
    }
}
