//! A rollback of 10,000 units. One player predicts, and the other doesn't and gives the orders. The
//! first's whole frames that throw 8 ticks away are held against the second's that run one.

use std::time::Duration;

use anyhow::{Result, ensure};
use bench_harness::{Report, Target, cpu_time};
use lockstride::world::map::Map;
use lockstride::world::{Team, UnitSpec, World};
use lockstride::{Game, SetupError, Start, Tick, Vec2, fx};
use serde::{Deserialize, Serialize};

use crate::table::Table;

const DEPTH: u64 = 8;
const SIDE: i32 = 100;
const SQUADS: usize = 8;
const FRAME_RATE: u32 = 60;
const SECONDS: u32 = 40;

#[derive(Serialize, Deserialize)]
struct Army {
    world: World,
}

impl Clone for Army {
    fn clone(&self) -> Self {
        Self { world: self.world.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.world.clone_from(&source.world);
    }
}

impl Army {
    fn order(&mut self, squad: usize, goal: Vec2) {
        let size = (SIDE * SIDE) as usize / SQUADS;
        let units = self.world.positions().skip(squad * size).take(size);
        let units: Vec<_> = units.map(|(unit, _)| unit).collect();
        self.world.order_move(units, goal);
    }
}

impl Game for Army {
    const NAME: &str = "army";
    const VERSION: u32 = 1;
    type Setup = Map;
    type SeatSettings = ();
    /// A squad, and its goal.
    type Command = (u8, Vec2);
    type Event = ();
    type Outcome = ();

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        let mut world = World::new(start.setup());
        let spec = UnitSpec::new(fx!(0.4), fx!(3)).team(Team::new(1));
        let place = |index| Vec2::from_ints(8 + index % SIDE, 8 + index / SIDE * 2);
        for index in 0..SIDE * SIDE {
            world.spawn(place(index), &spec).expect("there is room");
        }
        let mut army = Self { world };
        (0..SQUADS).for_each(|squad| army.order(squad, goal(squad as u32)));
        Ok(army)
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        for (_, &(squad, goal)) in tick.commands() {
            self.order(usize::from(squad) % SQUADS, goal);
        }
        self.world.step(tick.span());
    }

    fn restore(&mut self, map: &Map) -> Result<(), SetupError> {
        Ok(self.world.attach(map)?)
    }
}

fn goal(order: u32) -> Vec2 {
    Vec2::from_ints(230, 20 + (order * 67 % 210) as i32)
}

pub(crate) fn measure(report: &mut Report) -> Result<()> {
    let map = Map::from_fn(256, 256, |_, _| true)?;
    let mut table =
        Table::<Army>::new(2, "rtt=340", map, |player, builder| builder.predict(player == 0))?;
    // For each player, every frame's cost and how many ticks it has thrown away and confirmed.
    let mut frames = [Vec::new(), Vec::new()];
    for frame in 0..SECONDS * FRAME_RATE {
        let now = Duration::from_secs(1) * frame / FRAME_RATE;
        table.serve(now);
        for (session, frames) in table.sessions.iter_mut().zip(&mut frames) {
            let (before, mut result) = (session.stats(), Ok(()));
            let cost = cpu_time(|| result = session.update(now).map(drop));
            result?;
            let after = session.stats();
            frames.push((
                cost,
                after.ticks_rerun - before.ticks_rerun,
                after.ticks_run - before.ticks_run,
            ));
        }
        if frame % (FRAME_RATE + 1) == 0 && table.sessions[1].tick() > 0 {
            table.sessions[1].send((frame as u8, goal(frame)))?;
        }
    }
    let rollbacks: Vec<_> = frames[0].iter().filter(|it| it.1 == DEPTH).map(|it| it.0).collect();
    let ticks: Vec<_> = frames[1].iter().filter(|it| it.2 == 1).map(|it| it.0).collect();
    let depths: Vec<_> = frames[0].iter().map(|it| it.1).filter(|&depth| depth > 0).collect();
    ensure!(rollbacks.len() >= 5, "too few rollbacks were {DEPTH} ticks deep: {depths:?}");
    let [rollback, tick] = [rollbacks, ticks]
        .map(|it| it.iter().sum::<Duration>().as_secs_f64() * 1e3 / it.len() as f64);
    report.ratio("rollback_8_ticks", rollback / (DEPTH as f64 * tick), Target::AtMost(1.2));
    report.figure("rollback_8_ticks_ours", rollback, "ms");
    report.figure("rollback_plain_tick", tick, "ms");
    let [predicting, plain] = frames.map(|it| it.iter().map(|frame| frame.0).sum::<Duration>());
    report.figure(
        "rollback_army_match",
        predicting.div_duration_f64(plain),
        "× a plain peer's CPU time",
    );
    report.check("rollback_army_agreed", table.sessions.iter().all(|it| it.stats().repairs == 0));
    Ok(())
}
