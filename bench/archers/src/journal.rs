//! What keeping a journal of 100,000 units costs the game's thread, against one tick of them.

use std::time::Duration;

use anyhow::Result;
use bench_harness::{Report, Target, cpu_time, interleave};
use lockstride::state::snapshot;
use lockstride::testing::{Link, Rig};
use lockstride::{Game, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::war::War;

const PEERS: u32 = 2;
/// The ticks from one state in the journal to the next.
const PERIOD: u32 = 200;
const ROUNDS: usize = 7;

/// A battle's snapshot, with no rules. All that its match costs is the engine's: the protocol, the
/// relay, and keeping the states and the turns.
#[derive(Clone, Serialize, Deserialize)]
struct Still(ByteBuf);

impl Game for Still {
    const NAME: &str = "still";
    const VERSION: u32 = 1;
    type Setup = ByteBuf;
    type SeatSettings = ();
    type Command = ();
    type Event = ();
    type Outcome = ();

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self(start.setup().clone()))
    }

    fn step(&mut self, _: &mut Tick<Self>) {}
}

pub(crate) fn measure(report: &mut Report) -> Result<()> {
    let mut war = War::new(100_000)?;
    war.play_until(5)?;
    let (state, folder) = (ByteBuf::from(snapshot::to_vec(war.battle())?), tempfile::tempdir()?);
    let mut rig = Rig::<Still>::new(1);
    for _ in 0..PEERS {
        rig.add(Link::default(), |builder, room| {
            let builder = builder.snapshot_interval(PERIOD).keep_previous(false);
            builder.journal_folder(Some(folder.path().into())).join_or_create(room, state.clone())
        })?;
    }
    rig.run_for(Duration::from_secs(15));

    let mut period = || {
        for _ in 0..PERIOD / 10 {
            rig.run_for(Duration::from_millis(500));
            // The writing threads keep real time. This takes none of the CPU's.
            std::thread::sleep(Duration::from_millis(50));
        }
    };
    let [period, tick] =
        interleave(ROUNDS, [&mut || cpu_time(&mut period), &mut || cpu_time(|| war.tick())]);
    let period = period / PEERS;
    report.ratio("journal_vs_tick", (period / PERIOD).div_duration_f64(tick), Target::AtMost(0.03));
    let unit = format!("ms in 10 s, beside a tick of {:.2} ms", tick.as_secs_f64() * 1e3);
    report.figure("journal", period.as_secs_f64() * 1e3, &unit);
    let files = std::fs::read_dir(folder.path().join(Still::NAME))?.flatten();
    let written =
        files.filter(|it| it.metadata().is_ok_and(|it| it.len() > state.len() as u64 / 20));
    report.check("journals_hold_the_state", written.count() >= PEERS as usize);
    Ok(())
}
