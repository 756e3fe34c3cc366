//! The crate's promises, checked through its public API on virtual time.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "alpha is a float")]

mod buffers;
mod delivery;
mod drawing;
mod handoff;
mod loops;
mod smoothing;
mod snapping;
mod timing;

use std::time::Duration;

use lockstride_loop::{FixedStep, Step};
use proptest::test_runner::{Config, RngSeed};

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// `timing` after a first frame at zero.
fn started(mut timing: FixedStep) -> FixedStep {
    timing.begin_frame(Duration::ZERO);
    timing
}

/// Begins a frame and takes every tick that is due.
fn frame(timing: &mut FixedStep, now: Duration) -> Vec<Step> {
    timing.begin_frame(now);
    std::iter::from_fn(|| timing.take_tick()).collect()
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
