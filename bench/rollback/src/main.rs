//! What prediction costs: a small game against GGRS, and a large one's rollback against plain ticks.

#![allow(clippy::float_arithmetic, reason = "statistics")]

mod army;
mod duel;
mod game;
mod peer;
mod table;

use std::process::ExitCode;

fn main() -> ExitCode {
    bench_harness::run(|_, report| {
        duel::measure(report)?;
        army::measure(report)
    })
}
