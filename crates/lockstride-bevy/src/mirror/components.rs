//! The components of a unit's entity.

use std::fmt;

use bevy_ecs::prelude::*;
use lockstride::Id;

/// Says which unit an entity shows.
#[derive(Component)]
#[component(immutable)]
pub struct Mirrored<T: 'static>(Id<T>);

impl<T> Mirrored<T> {
    pub(super) fn new(id: Id<T>) -> Self {
        Self(id)
    }

    /// The unit's id, to look it up in the state or to name it in a command.
    pub fn id(&self) -> Id<T> {
        self.0
    }
}

/// Where to draw a unit in this frame, in the game's own coordinates. It counts as changed only in
/// frames in which the unit has moved.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(clippy::disallowed_types, reason = "it is for drawing")]
pub struct Position {
    /// The first coordinate.
    pub x: f32,
    /// The second coordinate.
    pub y: f32,
}

#[allow(clippy::disallowed_types, reason = "it is for drawing")]
pub(super) type Point = [f32; 2];

impl Position {
    pub(super) fn at([x, y]: Point) -> Self {
        Self { x, y }
    }
}

impl<T> fmt::Debug for Mirrored<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mirrored").field(&self.0).finish()
    }
}
