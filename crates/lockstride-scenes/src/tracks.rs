//! Draws where a world's units went.

use std::collections::BTreeMap;

use lockstride_math::{Fx, Vec2};
use lockstride_world::nav::Terrain;
use lockstride_world::{Activity, World};

use crate::picture::{Colour, PALETTE, Picture, WALL, cells, colour_of};

/// A picture draws the tracks of about this many units at most, or it would show nothing else.
const MOST_TRACKS: usize = 400;
/// Walls are looked at this seldom, in samples, as that takes a pass over the map.
const WALL_INTERVAL: u32 = 16;

/// A picture in the making, of a world whose units are neither spawned nor removed.
pub struct Tracks {
    picture: Picture,
    units: Vec<Track>,
    /// Every so many units leave a track.
    stride: usize,
    opacity: u8,
    /// One goal for each cell that has had any.
    goals: BTreeMap<[i32; 2], (Vec2, Colour)>,
    /// By cell, whether it has been seen to be wall.
    was_wall: Vec<bool>,
    /// As it was drawn.
    first: Terrain,
    samples: u32,
}

struct Track {
    colour: Colour,
    last: Vec2,
}

impl Tracks {
    /// Starts where the units stand. Those with the same number in `groups` get the same colour.
    pub fn new(world: &World, groups: impl IntoIterator<Item = usize>) -> Self {
        let terrain = world.terrain();
        let mut picture = Picture::new(terrain);
        picture.grid();
        let mut units = Vec::new();
        for ((id, at), group) in world.positions().zip(groups) {
            let colour = PALETTE[group % PALETTE.len()];
            picture.ring(at, world.radius(id).unwrap_or_default(), colour, 150);
            units.push(Track { colour, last: at });
        }
        Self {
            picture,
            // An odd stride doesn't pick the same few columns of every rank.
            stride: (units.len() / MOST_TRACKS) | 1,
            // Many tracks are faint, so that the busy ways show.
            opacity: (12_000 / units.len().max(1)).clamp(60, 220) as u8,
            units,
            goals: BTreeMap::new(),
            was_wall: vec![false; cells(terrain).count()],
            first: terrain.clone(),
            samples: 0,
        }
    }

    /// Extends the tracks to where the units are now.
    pub fn sample(&mut self, world: &World) {
        for ((id, at), track) in world.positions().zip(&mut self.units).step_by(self.stride) {
            self.picture.line(track.last, at, track.colour, self.opacity);
            track.last = at;
            if let Some(goal) = world.goals(id).next() {
                self.goals.insert([goal.x.to_int(), goal.y.to_int()], (goal, track.colour));
            }
        }
        if self.samples.is_multiple_of(WALL_INTERVAL) {
            for ([x, y], was_wall) in cells(world.terrain()).zip(&mut self.was_wall) {
                *was_wall |= world.terrain().is_wall(x, y);
            }
        }
        self.samples += 1;
    }

    /// Adds the walls, the gates, the ground that has changed, the units where they are now, and their goals.
    pub fn finish(self, world: &World) -> Picture {
        let mut picture = self.picture;
        for ([x, y], was_wall) in cells(world.terrain()).zip(self.was_wall) {
            let kind = world.terrain().kind(x, y);
            if kind != self.first.kind(x, y) {
                picture.shade([x, y], colour_of(kind), 170);
            }
            if let Some(team) = world.gate(x, y) {
                picture.shade([x, y], PALETTE[usize::from(team.number()) % PALETTE.len()], 130);
            }
            if was_wall && !world.terrain().is_wall(x, y) {
                picture.shade([x, y], WALL, 70);
            }
        }
        // A track that crosses a wall still shows.
        picture.walls(world.terrain(), 225);
        for ((id, at), track) in world.positions().zip(&self.units) {
            let radius = world.radius(id).unwrap_or_default();
            picture.dot(at, radius, track.colour.map(|channel| channel / 3));
            picture.dot(at, radius - picture.cells(1), track.colour);
            let centre = match world.activity(id) {
                Some(Activity::Holding) => [0; 3],
                Some(Activity::Moving) => [u8::MAX; 3],
                _ => continue,
            };
            picture.dot(at, radius * Fx::from_ratio(2, 5), centre);
        }
        let arm = picture.cells(5);
        for (goal, colour) in self.goals.into_values() {
            for reach in [Vec2::new(arm, arm), Vec2::new(arm, -arm)] {
                picture.line(
                    goal - reach,
                    goal + reach,
                    colour.map(|channel| channel / 2),
                    u8::MAX,
                );
            }
        }
        picture
    }
}
