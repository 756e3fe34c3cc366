//! What 50 MB of setup add to a tick, against a setup of 1 kB.
//!
//! Two peers and a relay play on the simulated link, and all their work is counted. The game is
//! small, so that any cost of the setup stands out.

#![allow(clippy::float_arithmetic, reason = "statistics")]

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bench_harness::{Target, compare, ns_each};
use lockstride::testing::{Link, Rig};
use lockstride::{Column, Game, Rng, SetupError, Start, Status, Tick};
use serde::{Deserialize, Serialize};

const SMALL_BYTES: usize = 1024;
const LARGE_BYTES: usize = 50_000_000;
const UNITS: u32 = 1000;
const PEERS: usize = 2;
const ROUNDS: usize = 201;
const ROUND: Duration = Duration::from_secs(10);
const TICKS_A_ROUND: usize = 200;

/// Units that look up their next value in the setup's first kilobyte.
#[derive(Clone, Serialize, Deserialize)]
struct Lookups(Column<u32>);

impl Game for Lookups {
    const NAME: &str = "lookups";
    const VERSION: u32 = 1;
    type Setup = Column<u32>;
    type SeatSettings = ();
    type Command = ();
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self((0..UNITS).collect()))
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        let table = tick.setup();
        self.0.iter_mut().for_each(|unit| *unit = unit.wrapping_add(table[*unit as usize % 256]));
    }
}

/// A running match, whose guest has had the setup from its owner.
fn start(setup_bytes: usize) -> Result<Rig<Lookups>> {
    let mut rng = Rng::new(1);
    let setup = (0..setup_bytes / 4).map(|_| rng.next_u64() as u32).collect();
    let mut rig = Rig::<Lookups>::new(1);
    rig.add(Link::default(), |builder, room| builder.seed(1).create(room, setup))?;
    rig.run_for(Duration::from_secs(1));
    rig.add(Link::default(), |builder, room| builder.join(room))?;
    rig.run_for(Duration::from_secs(60));
    let guest = rig.session(1).context("the guest is gone")?;
    ensure!(guest.status() == Status::Playing, "the guest is {:?}", guest.status());
    ensure!(guest.setup().is_some_and(|setup| 4 * setup.len() == setup_bytes), "a wrong setup");
    Ok(rig)
}

fn ticks(rig: &Rig<Lookups>) -> usize {
    (0..PEERS).filter_map(|peer| rig.session(peer)).map(|session| session.tick() as usize).sum()
}

fn main() -> ExitCode {
    bench_harness::run(|_, report| {
        let (mut large, mut small) = (start(LARGE_BYTES)?, start(SMALL_BYTES)?);
        let before = [ticks(&large), ticks(&small)];
        let costs = compare(ROUNDS, || large.run_for(ROUND), || small.run_for(ROUND));
        let ran = [ticks(&large) - before[0], ticks(&small) - before[1]];
        let expected = ROUNDS * TICKS_A_ROUND * PEERS;
        report.check("setup_matches_kept_time", ran.iter().all(|ran| ran.abs_diff(expected) < 10));
        report.ratio("tick_with_50_mb_setup", costs.slowdown(), Target::AtMost(1.05));
        let each = |time| ns_each(time, TICKS_A_ROUND * PEERS);
        report.figure("tick_large_setup", each(costs.ours), "ns a peer");
        report.figure("tick_small_setup", each(costs.peer), "ns a peer");
        Ok(())
    })
}
