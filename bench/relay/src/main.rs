//! What a relay costs against a bare QUIC server, and how many connections one core carries.
//!
//! The relay runs in a process of its own. Real peers play at 20 Hz in rooms of four, over
//! WebTransport on loopback, and each sends a command a second. The relay and the bare server run
//! side by side, so that they share the machine's noise. Each figure is the median of its rounds.

#![allow(clippy::float_arithmetic, reason = "statistics")]

mod bare;
mod load;
mod process;
mod quic;
mod relay;
mod session;

use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use bench_harness::{Report, Target};

use crate::bare::{Bare, Playback};
use crate::load::{Load, Observed};
use crate::process::Process;
use crate::relay::Sample;

/// Two servers and their clients then fit on two cores.
const COMPARED_CONNECTIONS: usize = 500;
const CONNECTIONS: usize = 1500;
/// Two threads and the players then fit on two cores.
const SHARED_CONNECTIONS: usize = 1000;
const MAX_LATENESS: Duration = Duration::from_millis(10);
const MAX_COST_OVER_BARE: f64 = 1.3;
const TURNS_PER_SECOND: f64 = 20.0;

/// How far away the players are, unless they are "near". Only with a round trip can a relay ask
/// for fewer acknowledgements than plain QUIC does.
const ROUND_TRIP: Duration = Duration::from_millis(70);

const ROUNDS: usize = 3;
const SETTLE_TIME: Duration = Duration::from_secs(1);
const STEP_TIME: Duration = Duration::from_secs(4);

/// A relay and its players.
struct Trial {
    relay: Process,
    load: Load,
    idle_memory_bytes: usize,
}

/// One load, held for a while.
struct Step {
    connections: usize,
    /// What the relay did in that time.
    relay: Sample,
    /// What the load has added to the relay's memory.
    memory_bytes: usize,
    peers: Observed,
}

fn main() -> ExitCode {
    let Some(role) = process::role() else {
        return bench_harness::run(|_, report| measure(report));
    };
    if let Err(error) = serve(&role) {
        eprintln!("error in the server: {error:#}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

/// A relay's role is its number of threads.
fn serve(role: &str) -> Result<()> {
    if role == bare::ROLE { bare::serve() } else { relay::serve(role.parse()?) }
}

fn measure(report: &mut Report) -> Result<()> {
    let ratio = compare(report, "500", ROUND_TRIP)?;
    report.ratio("relay_quinn", ratio, Target::AtLeast(1.0 / MAX_COST_OVER_BARE));
    let ratio = compare(report, "500_near", Duration::ZERO)?;
    report.figure("relay_quinn_near", ratio, "×, with no round trip");

    let full = carry(report, "1500", CONNECTIONS, 1, ROUND_TRIP)?;
    let on_time = full.iter().filter(|step| step.is_on_time()).count();
    report.check("relay_1500_sealed_within_10_ms", 2 * on_time > ROUNDS);
    carry(report, "1500_near", CONNECTIONS, 1, Duration::ZERO)?;

    let shared = carry(report, "1000_two_threads", SHARED_CONNECTIONS, 2, ROUND_TRIP)?;
    let memory = median(&shared, |it| it.memory_bytes as f64 / 1024.0 / it.connections as f64);
    report.figure("relay_memory", memory, "KiB per connection");
    let cpu = median(&shared, |it| it.rate(it.relay.cpu.as_secs_f64() * 1e6));
    report.figure("relay_cpu", cpu, "µs a second per connection");
    let unit = "bytes a second per connection, with UDP and IPv4";
    report.figure("relay_sent", median(&shared, |it| it.rate(it.peers.down.bytes as f64)), unit);
    report.figure("relay_received", median(&shared, |it| it.rate(it.peers.up.bytes as f64)), unit);
    Ok(())
}

/// Gives the bare server's CPU time divided by the relay's. In each round, the bare server plays
/// back the relay's last round while the relay plays its next.
fn compare(report: &mut Report, name: &str, round_trip: Duration) -> Result<f64> {
    let mut bare = Bare::start(COMPARED_CONNECTIONS, round_trip)?;
    let mut trial = Trial::start(1, round_trip)?;
    let mut trace = trial.step(COMPARED_CONNECTIONS)?.peers.trace;
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let (step, playback) = thread::scope(|scope| {
            let playback = scope.spawn(|| bare.play(&trace, Instant::now() + SETTLE_TIME));
            (trial.step(COMPARED_CONNECTIONS), playback.join().expect("the playback has panicked"))
        });
        let (step, playback) = (step?, playback?);
        eprintln!("  the bare server: {:.1}% of a core", core_percent(playback.cpu));
        trace = step.peers.trace.clone();
        rounds.push((step, playback));
    }

    let is_whole = |(ours, bare): &(Step, Playback)| ours.is_complete() && bare.delivered >= 0.98;
    report.check(&format!("relay_{name}_turns_delivered"), rounds.iter().all(is_whole));
    let mut figure = |what, unit, of: fn(&Step, &Playback) -> f64| {
        let value = median(&rounds, |(ours, bare)| of(ours, bare));
        report.figure(&format!("relay_{name}_{what}"), value, unit);
    };
    figure("cpu", "% of a core", |ours, _| core_percent(ours.relay.cpu));
    figure("cpu_quinn", "% of a core", |_, bare| core_percent(bare.cpu));
    let unit = "UDP packets a second per connection";
    figure("packets", unit, |it, _| it.rate((it.peers.up.packets + it.peers.down.packets) as f64));
    figure("packets_quinn", unit, |ours, bare| ours.rate(bare.packets as f64));
    Ok(median(&rounds, |(ours, bare)| bare.cpu.div_duration_f64(ours.relay.cpu)))
}

/// Puts a new relay under this load in each round. One in which players are lost is left out.
fn carry(
    report: &mut Report,
    name: &str,
    connections: usize,
    threads: usize,
    round_trip: Duration,
) -> Result<Vec<Step>> {
    let round = |_| Trial::start(threads, round_trip)?.step(connections);
    let explain = |error: &anyhow::Error| eprintln!("  the round failed: {error:#}");
    let rounds: Vec<_> = (0..ROUNDS).flat_map(|it| round(it).inspect_err(explain)).collect();
    let mut figure = |what, unit, of: fn(&Step) -> f64| {
        report.figure(&format!("relay_{name}_{what}"), median(&rounds, of), unit);
    };
    figure("cpu", "% of a core", |it| core_percent(it.relay.cpu));
    figure("sealed_p99", "ms late, at most", Step::sealed_ms);
    figure("arrived_p99", "ms late", Step::arrived_ms);
    Ok(rounds)
}

impl Trial {
    fn start(threads: usize, round_trip: Duration) -> Result<Self> {
        eprintln!("a relay with --threads {threads}, {round_trip:?} away");
        let mut relay = Process::start(&threads.to_string())?;
        let idle_memory_bytes = Sample::of(&mut relay)?.memory_bytes;
        Ok(Self { load: Load::new(relay.address(), round_trip)?, relay, idle_memory_bytes })
    }

    fn step(&mut self, connections: usize) -> Result<Step> {
        self.load.grow_to(connections)?;
        self.load.play(SETTLE_TIME)?;
        let (before, own_cpu) = (Sample::of(&mut self.relay)?, cpu_time::ThreadTime::try_now()?);
        let peers = self.load.play(STEP_TIME)?;
        let relay = Sample::of(&mut self.relay)?.since(&before);
        let memory_bytes = relay.memory_bytes.saturating_sub(self.idle_memory_bytes);
        let step = Step { connections: self.load.connections(), relay, memory_bytes, peers };
        eprintln!(
            "  {} connections: {:.1}% of a core, and the players {:.0}%; \
             p99 sealed at most {} ms late, arrived {:.1} ms late{}",
            step.connections,
            core_percent(step.relay.cpu),
            core_percent(own_cpu.try_elapsed()?),
            step.sealed_ms(),
            step.arrived_ms(),
            if step.is_complete() { "" } else { "; not all turns came at 20 Hz" },
        );
        Ok(step)
    }
}

impl Step {
    /// Whether the load was what it claims to be. Up to 2% of the turns fall outside the window.
    fn is_complete(&self) -> bool {
        let peer_seconds = self.connections as f64 * STEP_TIME.as_secs_f64();
        self.relay.connections == self.connections as u64
            && self.peers.breaks == 0
            && self.peers.lateness.len() as f64 >= 0.98 * TURNS_PER_SECOND * peer_seconds
            // Lanes that have met a queue put two turns in a datagram, which is a lighter load.
            && self.peers.trace.down.len() as f64 >= 0.98 * TURNS_PER_SECOND * peer_seconds
            && self.peers.commands_run as f64 >= 0.9 * peer_seconds
    }

    /// For one connection and one second.
    fn rate(&self, total: f64) -> f64 {
        total / self.connections as f64 / STEP_TIME.as_secs_f64()
    }

    fn is_on_time(&self) -> bool {
        let lateness = self.relay.lateness_bound(0.99);
        self.is_complete() && lateness.is_some_and(|bound| bound <= MAX_LATENESS)
    }

    fn sealed_ms(&self) -> f64 {
        milliseconds(self.relay.lateness_bound(0.99))
    }

    fn arrived_ms(&self) -> f64 {
        milliseconds(self.peers.lateness_at(0.99))
    }
}

fn median<T>(rounds: &[T], figure: impl Fn(&T) -> f64) -> f64 {
    let mut figures: Vec<_> = rounds.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    figures.get(figures.len() / 2).copied().unwrap_or(f64::NAN)
}

fn core_percent(cpu: Duration) -> f64 {
    100.0 * cpu.div_duration_f64(STEP_TIME)
}

fn milliseconds(time: Option<Duration>) -> f64 {
    time.map_or(f64::INFINITY, |time| time.as_secs_f64() * 1e3)
}
