//! Benchmarks of the determinism kit.

mod maths;
mod snapshots;

fn main() -> std::process::ExitCode {
    bench_harness::run(|_, report| {
        maths::measure(report);
        snapshots::measure(report)
    })
}
