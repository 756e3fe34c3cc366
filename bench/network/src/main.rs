//! What an idle player uploads in a match of eight at 20 Hz: the protocol's own bytes, without the
//! transport's headers.
//!
//! The ratio is taken on a link without delay, which suits GGRS best, as it repeats every input
//! until it is acknowledged. GGRS compares no hashes, and we do.

#![allow(clippy::float_arithmetic, reason = "statistics")]

mod ours;
mod peer;

use std::process::ExitCode;
use std::time::Duration;

use bench_harness::Target;

const PLAYERS: usize = 8;
const TICK_RATE: u32 = 20;
const WARM_UP: Duration = Duration::from_secs(2);
const MEASURED: Duration = Duration::from_secs(10);

/// What one player has done.
#[derive(Clone, Copy, Default)]
struct Totals {
    bytes_up: u64,
    ticks: u64,
}

/// All players over the measured time.
struct Upload {
    bytes_per_s: f64,
    has_kept_time: bool,
}

impl Upload {
    fn between(before: &[Totals], after: &[Totals]) -> Self {
        let pairs = || before.iter().zip(after);
        let bytes: u64 = pairs().map(|(before, after)| after.bytes_up - before.bytes_up).sum();
        let ticks = MEASURED.as_secs() * u64::from(TICK_RATE);
        Self {
            bytes_per_s: bytes as f64 / PLAYERS as f64 / MEASURED.as_secs_f64(),
            has_kept_time: pairs()
                .all(|(before, after)| (after.ticks - before.ticks).abs_diff(ticks) <= 2),
        }
    }
}

fn main() -> ExitCode {
    bench_harness::run(|_, report| {
        let (ours, ggrs) = (ours::upload("rtt=0")?, peer::upload()?);
        let lossy = ours::upload("rtt=100,jitter=10,loss=2")?;
        let all = [&ours, &ggrs, &lossy];
        report.check("upload_players_kept_20_hz", all.iter().all(|run| run.has_kept_time));
        report.ratio("upload_ggrs", ggrs.bytes_per_s / ours.bytes_per_s, Target::AtLeast(25.0));
        report.figure("upload_ours", ours.bytes_per_s, "B/s a player");
        report.figure("upload_ours_lossy", lossy.bytes_per_s, "B/s at rtt=100,jitter=10,loss=2");
        report.figure("upload_peer_ggrs", ggrs.bytes_per_s, "B/s a player");
        Ok(())
    })
}
