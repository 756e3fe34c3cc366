//! Keeps a unit's disc out of walls.

use crate::nav::{Size, Terrain};
use crate::scale::{Point, distance_squared};
use crate::walls::push_out;

/// Where a step ends.
pub(super) enum Outcome {
    /// Where it was meant to.
    Clear,
    /// A wall was in the way.
    Deflected(Point),
    /// The unit stood where it doesn't fit, and is on its way out.
    Evicted(Point),
}

/// Checks a step of at most `radius`, which therefore can't have crossed a wall.
pub(super) fn settle(terrain: &Terrain, from: Point, to: Point, radius: i32) -> Outcome {
    match push_out(terrain, to, radius) {
        Some(clear) if clear == to => Outcome::Clear,
        Some(clear) => Outcome::Deflected(clear),
        None if push_out(terrain, from, radius) == Some(from) => Outcome::Deflected(from),
        None => {
            let exit = terrain.way_out(from, Size::of(radius)).unwrap_or(from);
            let distance = distance_squared(from, exit).isqrt().max(radius.into());
            let step =
                |axis: usize| i64::from(exit[axis] - from[axis]) * i64::from(radius) / distance;
            Outcome::Evicted([from[0] + step(0) as i32, from[1] + step(1) as i32])
        }
    }
}
