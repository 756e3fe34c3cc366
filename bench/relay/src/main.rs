//! How many real connections one relay core carries at 20 Hz, and how late their turns are.
//!
//! The relay runs in a process of its own. Real peers play in rooms of four over WebTransport on
//! loopback, and each sends a command a second. The load is 500 connections, and then rises until
//! turns are late or the last step is reached.

#![allow(clippy::float_arithmetic, reason = "statistics")]

mod load;
mod server;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use bench_harness::Report;

use crate::load::{Load, Observed};
use crate::server::{RelayProcess, Sample};

const TARGET_CONNECTIONS: usize = 500;
const FURTHER_STEPS: [usize; 7] = [750, 1000, 1500, 2000, 2500, 3000, 4000];
const MAX_LATENESS: Duration = Duration::from_millis(10);
const TURNS_PER_SECOND: f64 = 20.0;

const SETTLE_TIME: Duration = Duration::from_secs(1);
const TARGET_TIME: Duration = Duration::from_secs(10);
const STEP_TIME: Duration = Duration::from_secs(4);

/// One load, held for a while.
struct Step {
    connections: usize,
    seconds: f64,
    /// What the relay did in that time, and its memory at the end.
    relay: Sample,
    peers: Observed,
}

fn main() -> ExitCode {
    if server::is_this_process() {
        return server::run();
    }
    bench_harness::run(|_, report| measure(report))
}

fn measure(report: &mut Report) -> Result<()> {
    // Each peer has a socket.
    rlimit::increase_nofile_limit(u64::MAX)?;
    let mut relay = RelayProcess::start()?;
    let idle = relay.sample()?;
    let mut load = Load::new(relay.url().clone());

    let first = Step::run(&mut relay, &mut load, TARGET_CONNECTIONS, TARGET_TIME)?;
    let each = |total: f64| total / first.connections as f64;
    let memory = first.relay.memory_bytes.saturating_sub(idle.memory_bytes) as f64;
    report.check("relay_500_turns_delivered", first.is_complete());
    report.check("relay_500_sealed_within_10_ms", first.is_sealed_on_time());
    report.check("relay_500_arrived_within_10_ms", first.has_arrived_on_time());
    report.figure("relay_500_sealed_p99", first.sealed_ms(), "ms late, at most");
    report.figure("relay_500_arrived_p50", first.arrived_ms(0.5), "ms late");
    report.figure("relay_500_arrived_p99", first.arrived_ms(0.99), "ms late");
    report.figure("relay_500_cpu", first.core_share() * 100.0, "% of a core");
    report.figure("relay_cpu", each(first.core_share() * 1e6), "µs a second per connection");
    report.figure("relay_memory", each(memory / 1024.0), "KiB per connection");

    // The peers cost more CPU than the relay, so on a small machine they give out first.
    let (mut sealed, mut arrived) = (0, 0);
    let mut step = first;
    let mut further = FURTHER_STEPS.into_iter();
    while step.is_complete() && step.is_sealed_on_time() {
        if step.has_arrived_on_time() && arrived == sealed {
            arrived = step.connections;
        }
        sealed = step.connections;
        let Some(connections) = further.next() else { break };
        match Step::run(&mut relay, &mut load, connections, STEP_TIME) {
            Ok(next) => step = next,
            Err(error) => {
                eprintln!("{connections} connections: {error:#}");
                break;
            }
        }
    }
    report.figure("relay_ceiling_sealed", sealed as f64, "connections");
    report.figure("relay_ceiling_arrived", arrived as f64, "connections");
    Ok(())
}

impl Step {
    fn run(
        relay: &mut RelayProcess,
        load: &mut Load,
        connections: usize,
        time: Duration,
    ) -> Result<Self> {
        load.grow_to(connections)?;
        load.play(SETTLE_TIME)?;
        let before = relay.sample()?;
        let peers = load.play(time)?;
        let relay = relay.sample()?.since(&before);
        let step =
            Self { connections: load.connections(), seconds: time.as_secs_f64(), relay, peers };
        eprintln!(
            "{} connections: {:.0}% of a core; p99 sealed at most {} ms late, arrived {:.1} ms late{}",
            step.connections,
            step.core_share() * 100.0,
            step.sealed_ms(),
            step.arrived_ms(0.99),
            if step.is_complete() { "" } else { "; turns or connections were lost" },
        );
        Ok(step)
    }

    /// Whether the load was what it claims to be. Up to 2% of the turns fall outside the window.
    fn is_complete(&self) -> bool {
        let peer_seconds = self.connections as f64 * self.seconds;
        self.relay.connections == self.connections as u64
            && self.peers.breaks == 0
            && self.peers.lateness.len() as f64 >= 0.98 * TURNS_PER_SECOND * peer_seconds
            && self.peers.commands_run as f64 >= 0.9 * peer_seconds
    }

    fn is_sealed_on_time(&self) -> bool {
        self.relay.lateness_bound(0.99).is_some_and(|bound| bound <= MAX_LATENESS)
    }

    fn has_arrived_on_time(&self) -> bool {
        self.peers.lateness_at(0.99).is_some_and(|lateness| lateness < MAX_LATENESS)
    }

    fn sealed_ms(&self) -> f64 {
        milliseconds(self.relay.lateness_bound(0.99))
    }

    fn arrived_ms(&self, quantile: f64) -> f64 {
        milliseconds(self.peers.lateness_at(quantile))
    }

    fn core_share(&self) -> f64 {
        self.relay.cpu.as_secs_f64() / self.seconds
    }
}

fn milliseconds(time: Option<Duration>) -> f64 {
    time.map_or(f64::INFINITY, |time| time.as_secs_f64() * 1e3)
}
