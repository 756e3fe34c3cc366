//! Every operation of `Fx`, through saturation and division by zero.

use lockstride_math::Fx;

use crate::digest::Digest;
use crate::samples;

pub(super) fn run(digest: &mut Digest) {
    for [a, b, c] in samples::triples(20_000) {
        let integer = b.raw() as i32;
        digest.add([a + b, a - b, a * b, a / b, a % b, -a, a * integer, a / integer]);
        digest.add([a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_div(b)]);
        digest.add([a.abs(), a.signum(), a.floor(), a.ceil(), a.round(), a.trunc(), a.fract()]);
        digest.add([a.min(b), a.max(b), a.clamp(b, c), a.lerp(b, c), a.mul_div(b, c)]);
        digest.add((a.sqrt(), a.checked_sqrt(), a.to_int(), a < b, [a, b, c].iter().sum::<Fx>()));
        digest.add([Fx::from_int(integer), Fx::from_ratio(a.raw(), b.raw())]);
        text(digest, a, c);
        floats(digest, a);
    }
    // A square root that starts from a float's estimate is most likely wrong beside a square.
    for root in (1..20_000).map(|step: i64| step * step * 7 + step) {
        digest.add([-1, 0, 1].map(|off| Fx::from_raw(root * root + off).sqrt()));
    }
}

fn text(digest: &mut Digest, number: Fx, digits: Fx) {
    let printed = number.to_string();
    let typed = format!("{}.{}", number.to_int(), digits.raw().unsigned_abs());
    digest.add((printed.parse::<Fx>().ok(), typed.parse::<Fx>().ok()));
    digest.add((printed, format!("{number:.3}")));
}

#[expect(clippy::disallowed_types, reason = "conversions to and from floats must agree too")]
fn floats(digest: &mut Digest, number: Fx) {
    let bits = number.raw() as u64;
    digest.add((number.to_f32(), number.to_f64()));
    digest.add([Fx::from_f32(number.to_f32()), Fx::from_f64(number.to_f64())]);
    digest.add([Fx::from_f32(f32::from_bits(bits as u32)), Fx::from_f64(f64::from_bits(bits))]);
}
