//! The relay's process: this program again, which answers each line of input with a sample.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use lockstride_net::{RelayKeys, RelayServer, RelayUrl};
use lockstride_proto::RelayLimits;
use serde::{Deserialize, Serialize};

const ROLE_VARIABLE: &str = "BENCH_RELAY_SERVES";

/// A running relay, which ends with this.
pub(crate) struct RelayProcess {
    child: Child,
    output: BufReader<ChildStdout>,
    url: RelayUrl,
}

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

pub(crate) fn is_this_process() -> bool {
    std::env::var_os(ROLE_VARIABLE).is_some()
}

/// Serves until standard input ends.
pub(crate) fn run() -> ExitCode {
    serve().map_or_else(
        |error| {
            eprintln!("error in the relay: {error:#}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn serve() -> Result<()> {
    // Every peer comes from one address.
    let mut limits = RelayLimits::default();
    limits.connections_per_address = limits.connections;
    limits.rooms_per_address = limits.rooms;
    let builder = RelayServer::builder(RelayKeys::generate()).limits(limits);
    let server = builder.start("127.0.0.1:0".parse()?)?;
    println!("{}", server.url());
    for _ in std::io::stdin().lines() {
        let metrics = server.metrics().context("its thread has failed")?;
        let sample = Sample {
            cpu: cpu_time::ProcessTime::try_now()?.as_duration(),
            memory_bytes: memory_stats::memory_stats().context("no memory figure")?.physical_mem,
            connections: metrics.connections,
            turns: metrics.turn_lateness.count(),
            buckets: metrics.turn_lateness.buckets().collect(),
        };
        println!("{}", serde_json::to_string(&sample)?);
    }
    Ok(())
}

impl RelayProcess {
    pub(crate) fn start() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.env(ROLE_VARIABLE, "1").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let mut output = BufReader::new(child.stdout.take().context("no output")?);
        let url = read_line(&mut output)?.parse()?;
        Ok(Self { child, output, url })
    }

    pub(crate) fn url(&self) -> &RelayUrl {
        &self.url
    }

    pub(crate) fn sample(&mut self) -> Result<Sample> {
        writeln!(self.child.stdin.as_ref().context("no input")?)?;
        Ok(serde_json::from_str(&read_line(&mut self.output)?)?)
    }
}

impl Drop for RelayProcess {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.child.wait();
    }
}

impl Sample {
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

fn read_line(output: &mut impl BufRead) -> Result<String> {
    Ok(output.lines().next().context("the relay has ended")??)
}
