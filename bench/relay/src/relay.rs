//! The relay's process, which answers each line of input with a sample.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Context, Result};
use lockstride_net::{RelayKeys, RelayServer};
use lockstride_proto::RelayLimits;
use serde::{Deserialize, Serialize};

use crate::process::{self, Process};

/// The relay's process at one moment.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sample {
    /// User and system time.
    pub(crate) cpu: Duration,
    /// Resident memory.
    pub(crate) memory_bytes: usize,
    pub(crate) connections: u64,
    turns: u64,
    /// How many turns were sealed at most so late.
    buckets: Vec<(Duration, u64)>,
}

/// Serves until standard input ends.
pub(crate) fn serve(threads: NonZeroUsize) -> Result<()> {
    let mut limits = RelayLimits::default();
    limits.connections = u32::MAX;
    limits.rooms = u32::MAX;
    // Every peer comes from one address.
    limits.connections_per_address = limits.connections;
    limits.rooms_per_address = limits.rooms;
    let builder = RelayServer::builder(RelayKeys::generate()).limits(limits).threads(threads);
    let server = builder.start("127.0.0.1:0".parse()?)?;
    process::say(&server.address())?;
    while let Some(()) = process::hear()? {
        let metrics = server.metrics().context("its thread has failed")?;
        process::say(&Sample {
            cpu: cpu_time::ProcessTime::try_now()?.as_duration(),
            memory_bytes: memory_stats::memory_stats().context("no memory figure")?.physical_mem,
            connections: metrics.connections,
            turns: metrics.turn_lateness.count(),
            buckets: metrics.turn_lateness.buckets().collect(),
        })?;
    }
    Ok(())
}

impl Sample {
    pub(crate) fn of(relay: &mut Process) -> Result<Self> {
        relay.tell(&())?;
        relay.answer()
    }

    /// Leaves out what had been counted by `earlier`.
    pub(crate) fn since(mut self, earlier: &Self) -> Self {
        self.cpu -= earlier.cpu;
        self.turns -= earlier.turns;
        for ((_, count), (_, before)) in self.buckets.iter_mut().zip(&earlier.buckets) {
            *count -= before;
        }
        self
    }

    /// The least of the histogram's bounds that this share of the turns kept.
    pub(crate) fn lateness_bound(&self, share: f64) -> Option<Duration> {
        let needed = (self.turns as f64 * share).max(1.0);
        self.buckets.iter().find(|(_, count)| *count as f64 >= needed).map(|(bound, _)| *bound)
    }
}
