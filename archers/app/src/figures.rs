//! The figures that are reported of a peer. Their names are the JSON keys.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use lockstride::Seat;
use lockstride::desync::{Desync, Side};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct PeerFigures {
    pub(crate) seat: Option<u8>,
    pub(crate) hash: String,
    pub(crate) ticks: u64,
    pub(crate) commands_sent: u64,
    pub(crate) commands_lost: u64,
    pub(crate) commands_run: u64,
    /// Those of its own seat.
    pub(crate) own_commands_run: u64,
    /// Whether each seat's commands ran with none skipped or repeated.
    pub(crate) commands_in_order: bool,
    pub(crate) latency_ms: Spread,
    /// Until a command has run in the state that is drawn.
    pub(crate) felt_latency_ms: Spread,
    pub(crate) rollbacks: u64,
    pub(crate) ticks_rerun: u64,
    pub(crate) stalled_ms: u64,
    /// The longest time between two ticks.
    pub(crate) longest_stall_ms: u64,
    /// How often the match went to another relay.
    pub(crate) moves: u32,
    pub(crate) forked: bool,
    pub(crate) up_bytes_per_s: u64,
    pub(crate) down_bytes_per_s: u64,
    pub(crate) repairs: u32,
    /// How often it took another player's state, for any reason.
    pub(crate) loads: u32,
    pub(crate) tick_rates: Vec<RateChange>,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct RateChange {
    pub(crate) tick: u64,
    pub(crate) rate: u32,
}

/// What a desync report says.
#[derive(Clone, Serialize)]
pub(crate) struct DesyncFigures {
    /// The seat of the peer that was repaired.
    peer: Option<u8>,
    pub(crate) tick: u64,
    /// The first field that differs.
    path: Option<String>,
    /// The report's file, if it was written.
    report: Option<String>,
    #[serde(skip)]
    findings: String,
}

impl DesyncFigures {
    pub(crate) fn of(desync: &Desync, file: Option<&Path>) -> Self {
        Self {
            peer: desync.side(Side::Repaired).seats().first().map(Seat::number),
            tick: desync.tick(),
            path: desync.differences().first().map(|it| it.path().into()),
            report: file.map(|path| path.display().to_string()),
            findings: desync.to_string().lines().next().unwrap_or_default().into(),
        }
    }
}

impl fmt::Display for DesyncFigures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "desync  {}", self.findings)?;
        self.report.iter().try_for_each(|path| write!(f, "\nreport  {path}"))
    }
}

/// Of some times, in milliseconds. All are 0 if there are none.
#[derive(Serialize)]
pub(crate) struct Spread {
    pub(crate) mean: f64,
    pub(crate) p99: f64,
    pub(crate) max: f64,
}

impl Spread {
    pub(crate) fn of(times: &[Duration]) -> Self {
        let mut times = times.to_vec();
        times.sort_unstable();
        let millis = |time: Duration| rounded(time.as_secs_f64() * 1000.0);
        let percentile = |percent: usize| {
            let rank = (times.len() * percent).div_ceil(100).saturating_sub(1);
            millis(times.get(rank).copied().unwrap_or_default())
        };
        let mean = times.iter().sum::<Duration>().div_f64(times.len().max(1) as f64);
        Self { mean: millis(mean), p99: percentile(99), max: percentile(100) }
    }
}

/// To three decimals.
pub(crate) fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spread_takes_the_nearest_rank() {
        let times: Vec<_> = (1..=200).rev().map(Duration::from_millis).collect();
        let Spread { mean, p99, max } = Spread::of(&times);
        assert_eq!([mean, p99, max], [100.5, 198.0, 200.0]);
        assert_eq!(Spread::of(&[]).p99, 0.0);
    }
}
