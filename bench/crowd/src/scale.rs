//! Large battles: threads, resting units, the batched search, and a million units.

use std::time::{Duration, Instant};

use bench_harness::{Report, Target, compare, cpu_time, interleave, ns_each};
use lockstride_math::{GameClock, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::map::Map;
use lockstride_world::{ClassId, Layers, Team, UnitId, UnitSpec, World};

/// Two regiments that face each other take a field of this many cells.
pub(crate) const FIELD: [i32; 2] = [128, 64];
/// A regiment has this many ranks and files.
const SIDE: i32 = 50;
/// Long enough for the regiments to have met.
const WARM_UP: u32 = 120;

/// A world with its clock.
#[derive(Clone)]
pub(crate) struct Battle {
    pub(crate) world: World,
    /// Each with its goal.
    pub(crate) regiments: Vec<(Vec<UnitId>, Vec2)>,
    clock: GameClock,
}

impl Battle {
    /// One on a square map with a pillar in each field, whose regiments have met.
    fn new(units: i32, cells: u32) -> anyhow::Result<Self> {
        let world = World::new(&Map::from_fn(cells, cells, |x, y| !is_pillar(x, y))?);
        let mut battle = Self::deploy(world, units, [ClassId::DEFAULT; 2])?;
        battle.run(WARM_UP);
        Ok(battle)
    }

    /// Pairs of regiments that march at each other, with a class for each side.
    pub(crate) fn deploy(
        mut world: World,
        units: i32,
        classes: [ClassId; 2],
    ) -> anyhow::Result<Self> {
        let (fields_a_row, mut regiments) = (world.terrain().width() as i32 / FIELD[0], Vec::new());
        for regiment in 0..units / (SIDE * SIDE) {
            let (field, side) = (regiment / 2, regiment % 2);
            let [x, y] = [field % fields_a_row * FIELD[0], field / fields_a_row * FIELD[1]];
            let spec = UnitSpec::new(fx!(0.4), fx!(3))
                .team(Team::new(side as u8))
                .class(classes[side as usize]);
            let start =
                |unit| Vec2::from_ints(x + 9 + 60 * side + unit % SIDE, y + 7 + unit / SIDE);
            let ids: Vec<_> = (0..SIDE * SIDE)
                .map(|unit| world.spawn(start(unit), &spec))
                .collect::<Result<_, _>>()?;
            let goal = Vec2::from_ints(x + 94 - 60 * side, y + 32);
            world.order_move(ids.iter().copied(), goal);
            regiments.push((ids, goal));
        }
        Ok(Self { world, regiments, clock: GameClock::new(20) })
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.world.step(self.clock.span());
            self.clock.advance();
        }
    }

    /// The wall time of a few ticks, after one that fills the caches.
    fn wall_time(&mut self) -> Duration {
        self.run(1);
        let start = Instant::now();
        self.run(5);
        start.elapsed()
    }

    fn cost(&mut self, ticks: u32) -> f64 {
        ns_each(cpu_time(|| self.run(ticks)), self.world.len() * ticks as usize)
    }
}

pub(crate) fn is_pillar(x: u32, y: u32) -> bool {
    (62..66).contains(&(x % 128)) && (30..34).contains(&(y % 64))
}

/// What one small unit that takes eight steps a tick adds to a battle of 10,000.
pub(crate) fn measure_fast_unit(report: &mut Report) -> anyhow::Result<()> {
    let mut plain = Battle::new(10_000, 256)?;
    let (mut idle, mut running) = (plain.clone(), plain.clone());
    let scout = UnitSpec::new(fx!(0.2), fx!(12));
    idle.world.spawn(Vec2::from_ints(4, 4), &scout)?;
    let runner = running.world.spawn(Vec2::from_ints(40, 32), &scout)?;
    running.world.order_move([runner], Vec2::from_ints(250, 32));

    let mut times = [Duration::ZERO; 3];
    for _ in 0..60 {
        for (time, battle) in times.iter_mut().zip([&mut plain, &mut idle, &mut running]) {
            *time += cpu_time(|| battle.run(5));
        }
    }
    let [plain, idle, running] = times;
    report.ratio("crowd_fast_unit_idle", idle.div_duration_f64(plain), Target::AtMost(1.1));
    report.ratio("crowd_fast_unit_running", running.div_duration_f64(plain), Target::AtMost(1.1));
    Ok(())
}

pub(crate) fn measure(report: &mut Report) -> anyhow::Result<()> {
    eprintln!("100,000 units");
    let mut one = Battle::new(100_000, 1024)?;
    let mut two = one.clone();
    two.world.set_threads(2);
    let [alone, shared] = interleave(15, [&mut || one.wall_time(), &mut || two.wall_time()]);
    report.ratio("crowd_threads", alone.div_duration_f64(shared), Target::AtLeast(1.5));
    report.check(
        "crowd_threads_agree",
        snapshot::to_vec(&one.world)? == snapshot::to_vec(&two.world)?,
    );
    report.figure("crowd_100k_time", one.cost(20), "ns per unit per tick");

    let (world, mut batched, mut single) = (&one.world, Vec::new(), Vec::new());
    let costs = compare(
        3,
        || world.nearest_enemies(Layers::ALL, |_| Some(fx!(10)), &mut batched),
        || {
            single = world
                .ids()
                .iter()
                .map(|id| world.nearest_enemy(id, fx!(10), Layers::ALL).unwrap_or_default())
                .collect()
        },
    );
    report.figure("crowd_nearest_batched", ns_each(costs.ours, world.len()), "ns per unit");
    report.figure("crowd_nearest_single", ns_each(costs.peer, world.len()), "ns per unit");
    report.check("crowd_nearest_agree", batched == single);

    let everyone: Vec<_> = one.world.ids().iter().collect();
    one.world.order_stop(everyone);
    one.run(1200);
    report.figure("crowd_100k_resting", one.cost(100), "ns per unit per tick");

    eprintln!("1,000,000 units");
    report.figure("crowd_1m_time", Battle::new(1_000_000, 4096)?.cost(10), "ns per unit per tick");
    Ok(())
}
