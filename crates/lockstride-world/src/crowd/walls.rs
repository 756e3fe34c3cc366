//! Keeps a unit's disc out of walls.

use crate::nav::{Size, Terrain};
use crate::scale::{CELL, Point, distance_squared, length};

/// How often a disc is pushed out of the nearest wall before it counts as wedged.
const ROUNDS: usize = 3;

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

/// The nearest place where the disc is clear, unless its centre is in a wall or it is wedged.
#[inline]
fn push_out(terrain: &Terrain, mut at: Point, radius: i32) -> Option<Point> {
    // Rounding must not leave a disc that was just pushed out counting as inside.
    let allowed = i64::from(radius - radius / 256).pow(2);
    for _ in 0..=ROUNDS {
        let (squared, away) = nearest_wall(terrain, at, radius);
        if squared >= allowed {
            return Some(at);
        }
        let distance = match away {
            [0, 0] => return None,
            [gap, 0] | [0, gap] => gap.abs().into(),
            _ => length(away),
        };
        at = [0, 1].map(|axis| {
            at[axis] - away[axis] + (i64::from(away[axis]) * i64::from(radius) / distance) as i32
        });
    }
    None
}

/// The vector from the nearest wall within `radius` to `at`, and its length squared.
#[inline]
fn nearest_wall(terrain: &Terrain, at: Point, radius: i32) -> (i64, Point) {
    let cells = |at: i32| (at - radius) >> 16..((at + radius) >> 16) + 1;
    let from_cell = |at: i32, cell: i32| at - at.clamp(cell * CELL, (cell + 1) * CELL);
    let mut nearest = (i64::MAX, [0; 2]);
    for y in cells(at[1]) {
        for x in cells(at[0]).filter(|&x| terrain.is_wall(x, y)) {
            let away = [from_cell(at[0], x), from_cell(at[1], y)];
            let squared = distance_squared(away, [0; 2]);
            if squared < nearest.0 {
                nearest = (squared, away);
            }
        }
    }
    nearest
}
