//! Plays a town on a world.

use lockstride_math::{Fx, GameClock};
use lockstride_state::snapshot;
use lockstride_world::{ClassId, Team, UnitId, UnitSpec, World};

use super::land::Gait;
use super::plan::{Aim, Command, FRIENDS, KEEPERS, OURS, Town};
use crate::run::to_vec2;

pub(super) struct Play<'a> {
    pub(super) town: &'a Town,
    pub(super) world: World,
    /// By the units' numbers, which are also their ids' indices.
    pub(super) ids: Vec<UnitId>,
    clock: GameClock,
}

impl<'a> Play<'a> {
    pub(super) fn new(town: &'a Town) -> Self {
        let mut world = World::new(&town.map);
        world.set_allied(Team::new(OURS), Team::new(FRIENDS), true);
        if town.units.iter().any(|unit| unit.gait != Gait::Plain) {
            for gait in Gait::CLASSES {
                world.add_class(&gait.to_move_class()).expect("a world holds four classes");
            }
        }
        let mut ids = Vec::new();
        for unit in &town.units {
            let spec = UnitSpec::new(Fx::from_f64(unit.radius), Fx::from_f64(unit.speed));
            let spec = spec.team(Team::new(unit.team)).class(ClassId::new(unit.gait as u8));
            let id = world.spawn(to_vec2(unit.start), &spec);
            let id = id.expect("a town's units are within the world's limits");
            if unit.holds {
                world.order_hold([id]);
            }
            ids.push(id);
        }
        Self { town, world, ids, clock: GameClock::new(town.rate) }
    }

    /// The ticks that have run.
    pub(super) fn tick(&self) -> u32 {
        self.clock.tick() as u32
    }

    pub(super) fn step(&mut self) {
        let (town, tick) = (self.town, self.tick());
        for building in &town.buildings {
            if building.tick == tick {
                self.world.block(building.area);
            } else if building.until == Some(tick) {
                self.world.open(building.area);
            }
        }
        for paving in town.pavings.iter().filter(|it| it.tick == tick) {
            self.world.set_kind(paving.area, paving.kind);
        }
        self.world.set_allied(Team::new(OURS), Team::new(KEEPERS), town.pact.contains(&tick));
        for toll in town.tolls.iter().filter(|it| it.tick == tick || it.until == Some(tick)) {
            self.world.set_gate(toll.area, (toll.tick == tick).then_some(Team::new(toll.team)));
        }
        town.commands.iter().filter(|it| it.tick == tick).for_each(|it| self.give(it));
        self.world.step(self.clock.span());
        self.clock.advance();
    }

    fn give(&mut self, command: &Command) {
        let Self { world, ids, .. } = self;
        let units = || ids[command.units.clone()].iter().copied();
        match command.aim {
            Aim::Point(goal) => {
                let mut points = command.waypoints.iter().copied().chain([goal]).map(to_vec2);
                points.by_ref().take(1).for_each(|first| world.order_move(units(), first));
                points.for_each(|next| world.queue_move(units(), next));
            }
            Aim::NearArea { area, range } => world.approach(units(), area, Fx::from_f64(range)),
            Aim::NearUnit { unit, range } => {
                world.approach(units(), ids[unit], Fx::from_f64(range))
            }
            Aim::Follow(leader) => world.order_follow(units(), ids[leader]),
            Aim::Chase(prey) => units().for_each(|id| world.chase(id, ids[prey])),
        }
    }

    /// A copy that has only the snapshot and the map to go by.
    pub(super) fn restored(&self) -> Result<Self, String> {
        let mut world: World = snapshot::read(&self.bytes()?).map_err(|it| it.to_string())?;
        world.attach(&self.town.map).map_err(|it| it.to_string())?;
        Ok(Self { town: self.town, world, ids: self.ids.clone(), clock: self.clock.clone() })
    }

    pub(super) fn hash(&self) -> Result<u64, String> {
        Ok(snapshot::hash(&self.bytes()?))
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        snapshot::to_vec(&self.world).map_err(|it| it.to_string())
    }
}
