//! The crowd against rapier2d and dodgy_2d on the scene `clash`, and by itself at scale.

mod clash;
mod dodgy;
mod ground;
mod rapier;
mod scale;

fn main() -> std::process::ExitCode {
    bench_harness::run(|_args, report| {
        // The peers take a minute, which is too long to wait for while tuning the rest.
        let wanted = |part| std::env::var("BENCH_CROWD_ONLY").ok().is_none_or(|only| only == part);
        if wanted("clash") {
            clash::measure(report)?;
        }
        if wanted("fast") {
            scale::measure_fast_unit(report)?;
        }
        if wanted("ground") {
            ground::measure(report)?;
        }
        if wanted("scale") {
            scale::measure(report)?;
        }
        Ok(())
    })
}
