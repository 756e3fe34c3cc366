//! A world with a clock, and a random player for it.

use std::ops::{Deref, DerefMut};

use lockstride_math::{Fx, GameClock, Rng, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::map::Map;
use lockstride_world::nav::PathBudget;
use lockstride_world::{Activity, Layers, ReportKind, Team, UnitId, UnitSpec, World};

pub(crate) const SOLDIER: UnitSpec = UnitSpec::new(fx!(0.4), fx!(3));
pub(crate) const FOE: UnitSpec = SOLDIER.team(Team::new(1));

pub(crate) fn at(x: i32, y: i32) -> Vec2 {
    Vec2::from_ints(x, y)
}

#[derive(Clone)]
pub(crate) struct Yard {
    pub(crate) map: Map,
    pub(crate) world: World,
    pub(crate) clock: GameClock,
}

impl Yard {
    pub(crate) fn new(width: u32, height: u32, is_wall: impl Fn(u32, u32) -> bool) -> Self {
        Self::on(Map::from_fn(width, height, |x, y| !is_wall(x, y)).unwrap())
    }

    pub(crate) fn on(map: Map) -> Self {
        Self { world: World::new(&map), map, clock: GameClock::new(20) }
    }

    pub(crate) fn open(width: u32, height: u32) -> Self {
        Self::new(width, height, |_, _| false)
    }

    /// 48 × 32, with a wall down the middle that is open at the bottom.
    pub(crate) fn walled() -> Self {
        Self::new(48, 32, |x, y| x == 24 && y < 26)
    }

    /// A map of several patches, with walls, a closed room and a crush of every kind of unit.
    pub(crate) fn busy(units: u32) -> Self {
        let room = |x, y| (x == 10 && y <= 10) || (y == 10 && x <= 10);
        let mut yard = Self::new(100, 80, |x, y| room(x, y) || (x == 70 && y % 20 > 4));
        yard.world =
            World::with_path_budget(&yard.map, PathBudget::default().with_nodes_per_tick(1000));
        let mut rng = Rng::new(7);
        for _ in 0..units {
            let spot = at(64, 64) + Vec2::from_angle(rng.angle()) * (rng.fraction() * fx!(14));
            yard.spawn(spot, &random_spec(&mut rng)).unwrap();
        }
        yard
    }

    pub(crate) fn with_node_budget(mut self, nodes: u32) -> Self {
        self.world =
            World::with_path_budget(&self.map, PathBudget::default().with_nodes_per_tick(nodes));
        self
    }

    pub(crate) fn add(&mut self, x: i32, y: i32, spec: UnitSpec) -> UnitId {
        self.spawn(at(x, y), &spec).unwrap()
    }

    /// A square of units one cell apart.
    pub(crate) fn squad(&mut self, x: i32, y: i32, side: i32, spec: UnitSpec) -> Vec<UnitId> {
        (0..side * side).map(|unit| self.add(x + unit % side, y + unit / side, spec)).collect()
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.world.step(self.clock.span());
            self.clock.advance();
        }
    }

    /// Runs, and gives all that is reported meanwhile.
    pub(crate) fn reports_of(&mut self, ticks: u32) -> Vec<(UnitId, ReportKind)> {
        let mut reports = Vec::new();
        for _ in 0..ticks {
            self.run(1);
            reports.extend(self.reports().iter().map(|it| (it.unit, it.kind)));
        }
        reports
    }

    /// Runs until nobody is on the way, and returns the ticks that took.
    #[track_caller]
    pub(crate) fn run_to_the_end(&mut self, most: u32) -> u32 {
        for tick in 0..most {
            if self.ids().iter().all(|id| self.activity(id) != Some(Activity::Moving)) {
                return tick;
            }
            self.run(1);
        }
        panic!("units are still on their way after {most} ticks");
    }

    pub(crate) fn place(&self, id: UnitId) -> Vec2 {
        self.position(id).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_near(&self, id: UnitId, spot: Vec2, range: Fx) {
        assert!(
            self.place(id).is_within(spot, range),
            "{id} is at {}, not near {spot}",
            self.place(id)
        );
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        snapshot::to_vec(&self.world).unwrap()
    }

    /// A copy that has only the snapshot and the map to go by.
    pub(crate) fn restored(&self) -> Self {
        let mut world: World = snapshot::read(&self.bytes()).unwrap();
        world.attach(&self.map).unwrap();
        Self { world, map: self.map.clone(), clock: self.clock.clone() }
    }

    /// Does something at random, which depends only on the seed and the tick, then runs the tick.
    pub(crate) fn play(&mut self, seed: u64) {
        let rng = &mut Rng::stream(seed, self.clock.tick());
        let everyone: Vec<_> = self.ids().iter().collect();
        let [one, other] = [0; 2].map(|_| rng.choose(&everyone).copied().unwrap_or_default());
        let share = rng.range(1..40);
        let some: Vec<_> = everyone.into_iter().filter(|_| rng.odds(1, share)).collect();
        let (x, y) = (rng.range(0..100), rng.range(0..80));
        let team = Team::new(rng.range(0..3));
        match rng.range(0..24) {
            0..3 => self.order_move(some, at(x, y)),
            3 => self.order_move([one], at(x, y)),
            4 => self.queue_move(some, at(x, y)),
            5 => self.order_follow(some, one),
            6 => self.order_stop(some),
            7 => self.order_hold([one]),
            8 => some.into_iter().for_each(|id| self.pause(id)),
            9 => some.into_iter().for_each(|id| self.chase(id, other)),
            10 => some.into_iter().for_each(|id| self.resume(id)),
            11 => self.impulse(one, at(x - 50, y - 40)),
            12 => _ = self.block([x, y, x + 4, y + 4]),
            13 => _ = self.world.open([x, y, x + 9, y + 9]),
            14 => self.set_allied(Team::new(0), team, rng.odds(1, 2)),
            15 => self.set_team(one, team),
            16 => self.set_speed(one, rng.range(fx!(0)..fx!(4))),
            17 => self.teleport(one, at(x, y)),
            18 => self.set_layers(one, Layers::from_bits(x as u8), Layers::from_bits(y as u8)),
            19..21 => _ = self.remove(one),
            _ => {
                let spot = self.position(one).unwrap_or(at(x, y));
                _ = self.spawn(spot, &random_spec(rng));
            }
        }
        self.run(1);
    }
}

pub(crate) fn random_spec(rng: &mut Rng) -> UnitSpec {
    let radius = if rng.odds(1, 12) { rng.range(fx!(0.25)..fx!(2.5)) } else { fx!(0.4) };
    let spec = UnitSpec::new(radius, rng.range(fx!(1)..fx!(4))).team(Team::new(rng.range(0..3)));
    if rng.odds(1, 10) { spec.flying() } else { spec }
}

impl Deref for Yard {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Yard {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}
