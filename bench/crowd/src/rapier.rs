//! A scene on rapier2d: frictionless balls that can't spin, steered by blending their velocity.

use lockstride_scenes::Scene;
use rapier2d::prelude::*;

use crate::clash::Crowd;

/// How much of the way to its wanted velocity a ball goes in a tick. Setting the velocity outright
/// crushes the front ranks, which also gives the solver more contacts.
const GAIN: f32 = 0.05;

pub(crate) struct Rapier {
    world: PhysicsWorld,
    /// Each unit's body, goal and speed.
    units: Vec<(RigidBodyHandle, Vector, f32)>,
}

fn vector([x, y]: [f64; 2]) -> Vector {
    Vector::new(x as f32, y as f32)
}

impl Rapier {
    pub(crate) fn new(scene: &Scene) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::ZERO;
        world.integration_parameters.dt = 1.0 / scene.rate as f32;
        world.integration_parameters.max_ccd_substeps = 0;
        let mut units = Vec::new();
        for (group, start) in scene.units() {
            let (at, goal, speed) =
                (vector(start), vector(group.goal.unwrap_or(start)), group.speed as f32);
            let velocity = (goal - at).normalize_or_zero() * speed;
            let body =
                RigidBodyBuilder::dynamic().translation(at).linvel(velocity).lock_rotations();
            let (handle, _) =
                world.insert(body, ColliderBuilder::ball(group.radius as f32).friction(0.0));
            units.push((handle, goal, speed));
        }
        Self { world, units }
    }
}

impl Crowd for Rapier {
    fn tick(&mut self) {
        for &(handle, goal, speed) in &self.units {
            let body = &mut self.world.bodies[handle];
            let wanted = (goal - body.translation()).normalize_or_zero() * speed;
            body.set_linvel(body.linvel().lerp(wanted, GAIN), true);
        }
        self.world.step();
    }

    fn positions(&self) -> Vec<[f64; 2]> {
        let position = |handle: RigidBodyHandle| {
            self.world.bodies[handle].translation().to_array().map(f64::from)
        };
        self.units.iter().map(|&(handle, ..)| position(handle)).collect()
    }
}
