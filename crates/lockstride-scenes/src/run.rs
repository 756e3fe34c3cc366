//! Plays a scene on a world.

use std::collections::BTreeMap;

use lockstride_math::{Fx, GameClock, Rng, Vec2};
use lockstride_world::{ClassId, MoveClass, Shape, Team, UnitId, UnitSpec, World};

use crate::{Formation, Order, Scene, Trace, Tracks};

/// A scene being played.
#[derive(Clone, Debug)]
pub struct Run<'a> {
    scene: &'a Scene,
    clock: GameClock,
    rng: Rng,
    /// Each group's units.
    groups: Vec<Vec<UnitId>>,
    /// The units' ids have the indices that the scene numbers them by.
    pub world: World,
}

impl<'a> Run<'a> {
    /// Spawns the units and gives them their orders. Any beyond what a world holds are left out.
    pub fn new(scene: &'a Scene) -> Self {
        let mut world = World::new(&scene.map);
        for gate in &scene.gates {
            world.set_gate(gate.area, Some(Team::new(gate.team)));
        }
        let classes = add_classes(scene, &mut world);
        let mut groups = Vec::new();
        for group in &scene.groups {
            let spec = UnitSpec::new(Fx::from_f64(group.radius), Fx::from_f64(group.speed))
                .team(Team::new(group.team))
                .class(classes.get(&group.class.as_ref()).copied().unwrap_or_default());
            let units: Vec<UnitId> = (0..group.count)
                .map_while(|unit| world.spawn(to_vec2(group.start(unit)), &spec).ok())
                .collect();
            match group.goal {
                Some(goal) => world.order_move(units.iter().copied(), to_vec2(goal)),
                None if group.hold => world.order_hold(units.iter().copied()),
                None => {}
            }
            groups.push(units);
        }
        Self { scene, clock: GameClock::new(scene.rate), rng: Rng::new(scene.seed), groups, world }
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
        let scene = self.scene;
        for block in &scene.blocks {
            if block.tick == tick {
                self.world.block(block.area);
            } else if block.until == Some(tick) {
                self.reopen(block.area);
            }
        }
        for order in scene.orders.iter().filter(|order| order.is_due(tick)) {
            self.give(order);
        }
        self.world.step(self.clock.span());
        self.clock.advance();
        true
    }

    fn give(&mut self, order: &Order) {
        let mut goal = to_vec2(order.goal);
        if self.tick() > order.tick {
            let spread = Fx::from_f64(order.spread);
            goal += Vec2::new(self.rng.range(-spread..=spread), self.rng.range(-spread..=spread));
        }
        let units = order.groups.iter().flat_map(|&group| &self.groups[group]);
        let shape = match order.formation {
            None => return self.world.order_move(units.copied(), goal),
            Some(Formation::Box) => Shape::Box,
            Some(Formation::Line) => Shape::Line,
            Some(Formation::Column) => Shape::Column,
            Some(Formation::Wedge) => Shape::Wedge,
        };
        self.world.order_formation(units.copied(), goal, &lockstride_world::Formation::new(shape));
    }

    /// Opens an area, but for the map's own walls and the blocks that still stand.
    fn reopen(&mut self, [x0, y0, x1, y1]: [i32; 4]) {
        let ([width, height], tick) = (self.scene.size(), self.tick());
        let rows = y0.max(0)..y1.min(height);
        let cells = rows.flat_map(|y| (x0.max(0)..x1.min(width)).map(move |x| [x, y]));
        let is_open = |&[x, y]: &[i32; 2]| self.scene.is_open(tick, x, y);
        if cells.clone().all(|cell| is_open(&cell)) {
            self.world.open([x0, y0, x1, y1]);
        } else {
            for [x, y] in cells.filter(is_open) {
                self.world.open([x, y, x + 1, y + 1]);
            }
        }
    }

    /// An empty drawing for this run, with a colour for each group.
    pub fn tracks(&self) -> Tracks {
        let groups = self.groups.iter().enumerate();
        Tracks::new(
            &self.world,
            groups.flat_map(|(number, units)| units.iter().map(move |_| number)),
        )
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

/// Gives them by name. Units without a class get one if some of the open cells aren't for them.
fn add_classes<'a>(scene: &'a Scene, world: &mut World) -> BTreeMap<Option<&'a String>, ClassId> {
    let plain = scene.reserved_kinds().fold(MoveClass::anywhere(), MoveClass::forbid);
    let named = scene.classes.iter().map(|(name, class)| (Some(name), class.to_move_class()));
    let all = named.chain((plain != MoveClass::anywhere()).then_some((None, plain)));
    all.map_while(|(name, class)| Some((name, world.add_class(&class).ok()?))).collect()
}

pub(crate) fn to_vec2([x, y]: [f64; 2]) -> Vec2 {
    Vec2::new(Fx::from_f64(x), Fx::from_f64(y))
}
