//! Rays against units and walls.

use lockstride_math::{Fx, Vec2};

use super::filter::{Filter, Sieve, to_point};
use crate::bodies::Bodies;
use crate::scale::{CELL, Point, to_vec2, widen};
use crate::tiles::TILE_SHIFT;
use crate::{UnitId, World};

/// The first thing that a ray meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The unit, or `None` for a wall.
    pub unit: Option<UnitId>,
    /// Where the ray meets it.
    pub point: Vec2,
    /// How far along the ray that is, from 0 to 1.
    pub fraction: Fx,
}

impl World {
    /// The first wall or unit on the line from `from` to `to`. A ray that starts inside one hits it
    /// at once. In a tie a unit goes before a wall, and the lowest index before the others.
    pub fn ray(&self, from: Vec2, to: Vec2, filter: Filter) -> Option<Hit> {
        let wall = self.terrain().first_wall(to_point(from), to_point(to));
        self.cast(from, to, filter, wall.map(|fraction| fraction as i32))
    }

    /// As [`ray`](Self::ray), but over walls.
    pub fn ray_over_walls(&self, from: Vec2, to: Vec2, filter: Filter) -> Option<Hit> {
        self.cast(from, to, filter, None)
    }

    /// Whether no wall lies between two units' centres, nor any third unit that passes `blockers`.
    /// For walls alone, `Filter::ANY.layers(Layers::NONE)` passes none.
    pub fn line_of_sight(&self, viewer: UnitId, target: UnitId, blockers: Filter) -> bool {
        let bodies = &self.bodies();
        let (Some(viewer), Some(target)) = (self.slot(viewer), self.slot(target)) else {
            return false;
        };
        let (from, to) = (bodies.position(viewer), bodies.position(target));
        self.terrain().first_wall(from, to).is_none()
            && bodies
                .first_unit(from, to, CELL, Sieve::new(bodies, blockers), &[viewer, target])
                .is_none()
    }

    fn cast(&self, from: Vec2, to: Vec2, filter: Filter, wall: Option<i32>) -> Option<Hit> {
        let (bodies, from, to) = (&self.bodies(), to_point(from), to_point(to));
        let unit =
            bodies.first_unit(from, to, wall.unwrap_or(CELL), Sieve::new(bodies, filter), &[]);
        let fraction = unit.map(|(fraction, _)| fraction).or(wall)?;
        Some(Hit {
            unit: unit.map(|(_, slot)| bodies.id(slot)),
            point: to_vec2(along(from, to, fraction)),
            fraction: Fx::from_raw(fraction.into()),
        })
    }
}

impl Bodies<'_> {
    /// The fraction at which the line first meets a unit, up to `limit`, and that unit's slot.
    fn first_unit(
        &self,
        from: Point,
        to: Point,
        limit: i32,
        sieve: Sieve,
        skip: &[usize],
    ) -> Option<(i32, usize)> {
        if sieve.layers == 0 {
            return None;
        }
        let pieces =
            1 + (from[0].abs_diff(to[0]).max(from[1].abs_diff(to[1])) >> TILE_SHIFT) as i32;
        let reach = widen(self.largest_radius) + CELL / 2;
        let mut best = (limit, usize::MAX);
        for piece in 0..pieces {
            let [start, end] = [piece, piece + 1].map(|it| it * CELL / pieces);
            if start > best.0 {
                break;
            }
            let (a, b) = (along(from, to, start), along(from, to, end));
            let low = [0, 1].map(|axis| a[axis].min(b[axis]) - reach);
            let high = [0, 1].map(|axis| a[axis].max(b[axis]) + reach);
            for slot in self.tiles.bins_in(low, high).flat_map(|bin| sieve.sift(self, bin)) {
                let at = self.position(slot);
                if (0..2).all(|axis| (low[axis]..=high[axis]).contains(&at[axis]))
                    && !skip.contains(&slot)
                    && let Some(fraction) = entry(from, to, at, widen(self.radius[slot]))
                {
                    best = best.min((fraction, slot));
                }
            }
        }
        (best.1 != usize::MAX).then_some(best)
    }
}

fn along(from: Point, to: Point, fraction: i32) -> Point {
    [0, 1].map(|axis| {
        from[axis]
            + (i64::from(to[axis] - from[axis]) * i64::from(fraction) / i64::from(CELL)) as i32
    })
}

/// The fraction at which the line enters a disc; over 1 if that is beyond its end.
fn entry(from: Point, to: Point, centre: Point, radius: i32) -> Option<i32> {
    let [dx, dy] = [0, 1].map(|axis| i128::from(to[axis] - from[axis]));
    let [cx, cy] = [0, 1].map(|axis| i128::from(centre[axis] - from[axis]));
    let outside = cx * cx + cy * cy - i128::from(radius).pow(2);
    if outside <= 0 {
        return Some(0);
    }
    let (length_squared, towards) = (dx * dx + dy * dy, dx * cx + dy * cy);
    let discriminant = towards * towards - length_squared * outside;
    let meets = towards > 0 && discriminant >= 0;
    meets.then(|| {
        (((towards - discriminant.isqrt()) << 16) / length_squared).min((CELL + 1).into()) as i32
    })
}
