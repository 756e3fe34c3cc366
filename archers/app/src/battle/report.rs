//! What a battle reports. The names are the JSON keys.

use std::fmt;

use serde::Serialize;

use super::schedule::FaultFigures;
use super::tampering::Injection;
use crate::figures::{DesyncFigures, PeerFigures, Spread};
use crate::output::peer_table;

#[derive(Serialize)]
pub(super) struct Report {
    pub(super) ticks: u64,
    pub(super) virtual_s: f64,
    pub(super) units_start: u32,
    pub(super) units_end: u64,
    pub(super) units_killed: u64,
    pub(super) units_fighting: u64,
    pub(super) moving_share: f64,
    pub(super) walking_share: f64,
    pub(super) winner: Option<u8>,
    pub(super) disputed: bool,
    pub(super) simd: &'static str,
    pub(super) tick_ms: Spread,
    pub(super) snapshot_bytes: u64,
    pub(super) peak_memory_mb: Option<u64>,
    pub(super) peers: Vec<PeerFigures>,
    pub(super) faults: Vec<FaultFigures>,
    pub(super) injected: Vec<Injection>,
    pub(super) desyncs: Vec<DesyncFigures>,
    pub(super) failures: Vec<String>,
    #[serde(skip)]
    pub(super) is_predicted: bool,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticks, virtual_s, units_start, units_end, units_killed, simd, .. } = self;
        let Spread { mean, p99, max } = self.tick_ms;
        let moving = self.moving_share * 100.0;
        writeln!(f, "played  {ticks} ticks in {virtual_s:.1} s of virtual time")?;
        writeln!(
            f,
            "units   {units_start} at the start, {units_killed} killed, {units_end} at the end; {moving:.0}% moving"
        )?;
        writeln!(f, "a tick  {mean:.2} ms, p99 {p99:.2}, max {max:.2} ({simd})")?;
        if let Some(seat) = self.winner {
            writeln!(f, "winner  seat {seat}")?;
        }
        for FaultFigures { fault, recovery_s } in &self.faults {
            match recovery_s {
                Some(time) => {
                    writeln!(f, "fault   {fault}: back in play {time:.1} s after its end")?
                }
                None => writeln!(f, "fault   {fault}: lasted to the end of the match")?,
            }
        }
        for Injection { peer, tick, path, .. } in &self.injected {
            writeln!(f, "fault   changed {path} on peer {peer} at tick {tick}")?;
        }
        self.desyncs.iter().try_for_each(|desync| writeln!(f, "{desync}"))?;
        writeln!(f, "\n{}", peer_table(&self.peers))?;
        for (peer, figures) in self.peers.iter().enumerate().filter(|_| self.is_predicted) {
            let PeerFigures {
                felt_latency_ms: Spread { mean, p99, .. },
                rollbacks,
                ticks_rerun,
                ..
            } = figures;
            writeln!(
                f,
                "peer {peer}  felt {mean:.0} ms, p99 {p99:.0}; {rollbacks} rollbacks ran {ticks_rerun} ticks again"
            )?;
        }
        if self.disputed {
            writeln!(
                f,
                "The match is disputed: a state that no second peer had computed was played on."
            )?;
        }
        if self.failures.is_empty() {
            writeln!(f, "Every peer ends with the same hash, and ran every command once.")?;
        }
        Ok(())
    }
}

/// The most memory that this process has held, where the system tells.
pub(super) fn peak_memory_mb() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: u64 = line.split_whitespace().next()?.parse().ok()?;
    Some((kibibytes * 1024).div_ceil(1_000_000))
}
