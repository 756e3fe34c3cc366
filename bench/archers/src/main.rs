//! What a frame and a journal of Archers cost, and how large its orders are.

mod frames;
mod ground;
mod journal;
mod orders;
mod war;

use std::process::ExitCode;

fn main() -> ExitCode {
    bench_harness::run(|_, report| {
        ground::measure(report)?;
        frames::measure(report)?;
        journal::measure(report)?;
        orders::measure(report)
    })
}
