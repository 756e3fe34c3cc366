//! What a frame of Archers costs, and how large its orders are.

mod frames;
mod ground;
mod orders;
mod war;

use std::process::ExitCode;

fn main() -> ExitCode {
    bench_harness::run(|_, report| {
        ground::measure(report)?;
        frames::measure(report)?;
        orders::measure(report)
    })
}
