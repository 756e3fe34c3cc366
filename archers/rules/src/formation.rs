//! The ranks that soldiers can be ordered to form.

use lockstride::world::{self, Shape};
use lockstride::{Fx, Vec2, fx};
use serde::{Deserialize, Serialize};

/// From one soldier to the next, which leaves room for knights.
const SPACING: Fx = fx!(1.1);

/// The shape of a body of soldiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Formation {
    /// Ranks as wide as the front that is drawn.
    #[default]
    Line,
    /// About as deep as it is wide.
    Box,
    /// Narrow and long, for a road.
    Column,
    /// With its point ahead.
    Wedge,
}

impl Formation {
    /// Every shape.
    pub const ALL: [Self; 4] = [Self::Line, Self::Box, Self::Column, Self::Wedge];

    /// The way that soldiers face whose front runs from their left to their right.
    pub fn facing([left, right]: [Vec2; 2]) -> Vec2 {
        (left - right).perp().normalize()
    }

    /// The goal and the formation to give the world.
    pub(crate) fn along(self, front @ [left, right]: [Vec2; 2]) -> (Vec2, world::Formation) {
        let files = (left.distance(right) / SPACING).to_int() + 1;
        let formation = match self {
            Self::Line => world::Formation::new(Shape::Line).files(files as u32),
            Self::Box => world::Formation::new(Shape::Box),
            Self::Column => world::Formation::new(Shape::Column),
            Self::Wedge => world::Formation::new(Shape::Wedge),
        };
        (left.lerp(right, Fx::HALF), formation.facing(Self::facing(front).angle()).spacing(SPACING))
    }
}
