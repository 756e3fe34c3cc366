//! Seeds for new matches and bots.

use std::hash::{BuildHasher, RandomState};

pub(crate) fn random_seed() -> u64 {
    // In a browser the standard library's keys are always the same, so the time is mixed in.
    RandomState::new().hash_one(web_time::SystemTime::now())
}
