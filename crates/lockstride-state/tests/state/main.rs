//! Containers, snapshots and listings, as a game uses them.

mod arena;
mod diff;
mod id_set;
mod layout;
mod listing;
mod object;
mod packed;
mod sample;
mod snapshots;

use lockstride_math::Rng;
use lockstride_state::snapshot;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Reads the snapshot of `value` as a `T`, which may be another type with the same layout.
fn reread<T: DeserializeOwned>(value: &impl Serialize) -> Result<T, snapshot::Error> {
    snapshot::read(&snapshot::to_vec(value).unwrap())
}

/// `count` copies of `bytes`, each with a few bytes changed, added or taken out.
fn damaged(bytes: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = Rng::new(1);
    (0..count).map(move |_| {
        let mut bytes = bytes.to_vec();
        for _ in 0..rng.range(1..=3) {
            let at = rng.range(0..bytes.len() as u32) as usize;
            match rng.range(0..6) {
                0 => bytes.insert(at, 0xff),
                1 => drop(bytes.remove(at)),
                2 => bytes[at] = rng.range(0..=255),
                3 => bytes[at] = rng.range(0..20),
                _ => bytes[at] ^= 1 << rng.range(0..8),
            }
        }
        bytes
    })
}
