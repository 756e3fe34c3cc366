//! The maths against oracles: `f64`, the `fixed` crate and `rand_xoshiro`.
#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "floats are the oracle")]

mod angle;
mod decimal;
mod fx;
mod pinned;
mod rng;
mod time;
mod vec2;
mod vectors;

use lockstride_math::{Fx, Rng};

/// A value of either sign below 2^`bits` steps, with every magnitude as likely as any other.
fn any_fx(rng: &mut Rng, bits: u32) -> Fx {
    Fx::from_raw(rng.next_u64() as i64 >> rng.range(63 - bits..64))
}

/// The values at which arithmetic tends to go wrong, with both signs.
fn edges() -> impl Iterator<Item = Fx> + Clone {
    [0, 1, 2, 0x7fff, 0x8000, 0xffff, 0x1_0000, 0x1_8000, 1 << 32, 1 << 48, i64::MAX - 1, i64::MAX]
        .into_iter()
        .flat_map(|raw| [Fx::from_raw(raw), Fx::from_raw(-raw)])
}

/// Every pair of edges, then random pairs from the whole range.
fn pairs() -> impl Iterator<Item = (Fx, Fx)> {
    let mut rng = Rng::new(1);
    let random = (0..50_000).map(move |_| (any_fx(&mut rng, 63), any_fx(&mut rng, 63)));
    edges().flat_map(|a| edges().map(move |b| (a, b))).chain(random)
}

/// How far `value` is from `exact`, in steps.
fn steps_off(value: Fx, exact: f64) -> f64 {
    (value.to_f64() - exact).abs() * 65536.0
}

fn through_bytes<T: serde::de::DeserializeOwned>(value: &impl serde::Serialize) -> Option<T> {
    postcard::from_bytes(&postcard::to_allocvec(value).unwrap()).ok()
}
