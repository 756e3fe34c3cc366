//! Pushes a disc out of the walls that it overlaps.

use crate::nav::Terrain;
use crate::scale::{CELL, Point, distance_squared, length};

/// How often a disc is pushed out of the nearest wall before it counts as wedged.
const ROUNDS: usize = 3;

/// The nearest place where the disc is clear, unless its centre is in a wall or it is wedged.
#[inline]
pub(crate) fn push_out(terrain: &Terrain, mut at: Point, radius: i32) -> Option<Point> {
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
