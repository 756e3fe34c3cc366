//! Plays a scene on a world.

use lockstride_math::{Fx, GameClock, Vec2};
use lockstride_world::{Team, UnitId, UnitSpec, World};

use crate::{Scene, Trace};

/// A scene being played.
#[derive(Clone, Debug)]
pub struct Run<'a> {
    scene: &'a Scene,
    clock: GameClock,
    /// The units' ids have the indices that the scene numbers them by.
    pub world: World,
}

impl<'a> Run<'a> {
    /// Spawns the units and gives them their orders. Any beyond what a world holds are left out.
    pub fn new(scene: &'a Scene) -> Self {
        let mut world = World::new(&scene.map);
        for group in &scene.groups {
            let spec = UnitSpec::new(Fx::from_f64(group.radius), Fx::from_f64(group.speed))
                .team(Team::new(group.team));
            let units: Vec<UnitId> = (0..group.count)
                .map_while(|unit| world.spawn(to_vec2(group.start(unit)), &spec).ok())
                .collect();
            match group.goal {
                Some(goal) => world.order_move(units, to_vec2(goal)),
                None if group.hold => world.order_hold(units),
                None => {}
            }
        }
        Self { scene, clock: GameClock::new(scene.rate), world }
    }

    /// The ticks that have run.
    pub fn tick(&self) -> u32 {
        self.clock.tick() as u32
    }

    /// Runs one tick, unless the scene is over, and says whether it did.
    pub fn step(&mut self) -> bool {
        let tick = self.tick();
        if tick == self.scene.ticks {
            return false;
        }
        for block in self.scene.blocks.iter().filter(|block| block.tick == tick) {
            self.world.block(block.area);
        }
        self.world.step(self.clock.span());
        self.clock.advance();
        true
    }

    /// Each unit's position.
    pub fn positions(&self) -> Vec<[f64; 2]> {
        self.world.positions().map(|(_, at)| at.to_f64()).collect()
    }

    /// Runs to the end, and keeps `every` nth tick.
    pub fn trace(&mut self, every: u32) -> Trace {
        let mut samples = vec![(self.tick(), self.positions())];
        while self.step() {
            if Trace::holds(self.tick(), every, self.scene.ticks) {
                samples.push((self.tick(), self.positions()));
            }
        }
        Trace { samples }
    }
}

fn to_vec2([x, y]: [f64; 2]) -> Vec2 {
    Vec2::new(Fx::from_f64(x), Fx::from_f64(y))
}
