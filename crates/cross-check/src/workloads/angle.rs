//! Every operation of `Angle`, and the sine and cosine of every `Fx` from −π to π.

use lockstride_math::{Angle, Fx};

use crate::digest::Digest;
use crate::samples;

pub(super) fn run(digest: &mut Digest) {
    for radians in -Fx::PI.raw() - 2..=Fx::PI.raw() + 2 {
        circle(digest, Angle::from_radians(Fx::from_raw(radians)));
    }
    // Angles are finer than an `Fx` of radians: take each one near where the octant changes.
    for eighth in 0..8 {
        for offset in -512..=512 {
            circle(
                digest,
                Angle::from_raw((1_i32 << 29).wrapping_mul(eighth).wrapping_add(offset)),
            );
        }
    }
    for numbers @ [x, y, t] in samples::triples(10_000) {
        let [a, b, limit] = numbers.map(|number| Angle::from_raw(number.raw() as i32));
        digest.add([Angle::from_turns(x), Angle::from_degrees(x), Angle::from_radians(x)]);
        digest.add([a.to_turns(), a.to_degrees(), a.to_radians()]);
        digest.add([Angle::atan2(y, x), a + b, a - b, -a, a * limit.raw()]);
        digest.add((a.lerp(b, t), a.turn_towards(b, limit), a.is_within(b, limit)));
        digest.add((a.to_radians_f32(), a.to_radians_f64(), a.to_string()));
    }
}

fn circle(digest: &mut Digest, angle: Angle) {
    let (sin, cos) = (angle.sin(), angle.cos());
    digest.add((sin, cos, Angle::atan2(sin, cos)));
}
