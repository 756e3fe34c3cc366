//! A scene on dodgy_2d's raw API, with neighbours from a sorted grid: much faster than its `Simulator`.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use lockstride_scenes::Scene;

use crate::clash::Crowd;

/// The side of a grid cell, and how far a unit looks: far enough to see another two ticks before
/// they could touch, and no farther.
const RANGE: f32 = 1.5;
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 0.5, obstacle_time_horizon: 0.5 };

pub(crate) struct Dodgy {
    seconds_per_tick: f32,
    agents: Vec<Agent>,
    /// Each unit's goal and speed.
    orders: Vec<(Vec2, f32)>,
    /// Columns and rows of the grid, which has an empty cell all round.
    size: [usize; 2],
    /// Where each cell's units start in `sorted`.
    starts: Vec<usize>,
    sorted: Vec<usize>,
    velocities: Vec<Vec2>,
}

fn vector([x, y]: [f64; 2]) -> Vec2 {
    Vec2::new(x as f32, y as f32)
}

impl Dodgy {
    pub(crate) fn new(scene: &Scene) -> Self {
        let (agents, orders): (Vec<_>, _) = scene
            .units()
            .map(|(group, start)| {
                let (position, radius) = (vector(start), group.radius as f32);
                let agent =
                    Agent { position, velocity: Vec2::ZERO, radius, avoidance_responsibility: 1.0 };
                (agent, (vector(group.goal.unwrap_or(start)), group.speed as f32))
            })
            .unzip();
        let size = scene.size().map(|cells| (cells as f32 / RANGE) as usize + 3);
        Self {
            seconds_per_tick: 1.0 / scene.rate as f32,
            starts: vec![0; size[0] * size[1] + 2],
            sorted: vec![0; agents.len()],
            velocities: vec![Vec2::ZERO; agents.len()],
            agents,
            orders,
            size,
        }
    }

    fn cell(&self, unit: usize) -> usize {
        let at = self.agents[unit].position / RANGE;
        let [column, row] = [0, 1].map(|axis| (at[axis] as usize + 1).min(self.size[axis] - 2));
        row * self.size[0] + column
    }

    fn sort(&mut self) {
        self.starts.fill(0);
        for unit in 0..self.agents.len() {
            let cell = self.cell(unit);
            self.starts[cell + 2] += 1;
        }
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        for unit in 0..self.agents.len() {
            let cell = self.cell(unit);
            self.sorted[self.starts[cell + 1]] = unit;
            self.starts[cell + 1] += 1;
        }
    }
}

impl Crowd for Dodgy {
    fn tick(&mut self) {
        self.sort();
        let mut neighbours = Vec::new();
        for &unit in &self.sorted {
            let (agent, (goal, speed), cell) =
                (&self.agents[unit], self.orders[unit], self.cell(unit));
            neighbours.clear();
            for middle in [cell - self.size[0], cell, cell + self.size[0]] {
                let others = self.sorted[self.starts[middle - 1]..self.starts[middle + 2]].iter();
                let others =
                    others.filter(|&&other| other != unit).map(|&other| &self.agents[other]);
                let near = others.filter(|other| {
                    other.position.distance_squared(agent.position) < RANGE * RANGE
                });
                neighbours.extend(near.map(Cow::Borrowed));
            }
            let wanted = (goal - agent.position).normalize_or_zero() * speed;
            self.velocities[unit] = agent.compute_avoiding_velocity(
                &neighbours,
                &[],
                wanted,
                speed,
                self.seconds_per_tick,
                &OPTIONS,
            );
        }
        for (agent, &velocity) in self.agents.iter_mut().zip(&self.velocities) {
            agent.velocity = velocity;
            agent.position += velocity * self.seconds_per_tick;
        }
    }

    fn positions(&self) -> Vec<[f64; 2]> {
        self.agents.iter().map(|agent| agent.position.to_array().map(f64::from)).collect()
    }
}
