//! Every way to draw from `Rng`, among them those that take a length, which has 32 bits on wasm.

use lockstride_math::{Fx, Rng};

use crate::digest::Digest;
use crate::samples;

pub(super) fn run(digest: &mut Digest) {
    for seed in [0, 1, u64::from(u32::MAX) + 1, u64::MAX] {
        for mut rng in [Rng::new(seed), Rng::stream(seed, 1), Rng::stream(seed, u64::MAX)] {
            for len in 0..300 {
                numbers(digest, &mut rng);
                choices(digest, &mut rng, len);
            }
            digest.add((rng.fork(), &rng));
        }
    }
}

fn numbers(digest: &mut Digest, rng: &mut Rng) {
    let [a, b] = [(); 2].map(|()| samples::any_number(rng));
    digest.add((rng.next_u64(), rng.next_u32(), rng.fraction(), rng.angle()));
    digest.add((rng.chance(Fx::HALF), rng.chance(a), rng.odds(1, 3), rng.odds(0, 0)));
    digest.add((rng.range(0..=u8::MAX), rng.range(1..7_u16), rng.range(0..u32::MAX)));
    digest.add((rng.range(i8::MIN..0), rng.range(-3..=3_i16), rng.range(i32::MIN..=i32::MAX)));
    digest.add((rng.range(a..b), rng.range(Fx::MIN..=Fx::MAX), rng.range(a.raw()..=b.raw())));
    // Just over half the range: about half of the draws are rejected.
    digest.add((rng.range(0..=1_u64 << 63), rng.range(0..=u64::MAX)));
}

fn choices(digest: &mut Digest, rng: &mut Rng, len: u32) {
    let mut items: Vec<u32> = (0..len).collect();
    rng.shuffle(&mut items);
    digest.add((rng.choose(&items), rng.choose_weighted(&items, |item| item << 23), &items));
}
