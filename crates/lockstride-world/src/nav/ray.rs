//! Exact tests of moving points and discs against walls.

use super::geometry::{Area, ONE, Point, cell_of, distance_squared, offset};
use crate::map::BitGrid;

/// An exact share of a way, from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    pub(crate) part: i64,
    pub(crate) whole: i64,
}

impl Share {
    pub(crate) fn between(self, from: Point, to: Point) -> Point {
        let way = offset(from, to);
        [0, 1].map(|axis| (i64::from(from[axis]) + way[axis] * self.part / self.whole) as i32)
    }
}

/// The [`entry`], out of 65,536.
pub(crate) fn first_wall(open: &BitGrid, from: Point, to: Point) -> Option<u32> {
    entry(open, from, to).map(|share| ((share.part << 16) / share.whole) as u32)
}

/// The share of the way from `from` to `to` at which a point enters a wall. Passing exactly
/// through a corner counts as entering both cells beside it.
pub(crate) fn entry(open: &BitGrid, from: Point, to: Point) -> Option<Share> {
    let (mut cell, last) = (cell_of(from), cell_of(to));
    if !open.get(cell) {
        return Some(Share { part: 0, whole: 1 });
    }
    let way = offset(from, to);
    let (step, span) = (way.map(|v| v.signum() as i32), way.map(i64::abs));
    // How far the next grid line on each axis is from the start.
    let mut line = [0, 1].map(|axis| {
        let inside = i64::from(from[axis] & (ONE - 1));
        if step[axis] > 0 { i64::from(ONE) - inside } else { inside }
    });
    while cell != last {
        let order = (line[0] * span[1]).cmp(&(line[1] * span[0]));
        let left = [cell[0] != last[0], cell[1] != last[1]];
        let crosses =
            [left[0] && (order.is_le() || !left[1]), left[1] && (order.is_ge() || !left[0])];
        let [x, y] = [0, 1].map(|axis| cell[axis] + step[axis] * i32::from(crosses[axis]));
        if !(open.get([x, y]) && open.get([x, cell[1]]) && open.get([cell[0], y])) {
            let axis = usize::from(!crosses[0]);
            return Some(Share { part: line[axis], whole: span[axis] });
        }
        cell = [x, y];
        line = [0, 1].map(|axis| line[axis] + i64::from(ONE) * i64::from(crosses[axis]));
    }
    None
}

/// Whether a disc can slide from `from` to `to`. It may touch walls, but not overlap them.
pub(crate) fn disc_passes(open: &BitGrid, from: Point, to: Point, radius: i32) -> bool {
    if radius <= 0 {
        return first_wall(open, from, to).is_none();
    }
    let inside = |point: Point| {
        (radius..=open.width() * ONE - radius).contains(&point[0])
            && (radius..=open.height() * ONE - radius).contains(&point[1])
    };
    if !inside(from) || !inside(to) {
        return false;
    }
    let (top, bottom) = if from[1] <= to[1] { (from, to) } else { (to, from) };
    let [across, down] = offset(top, bottom);
    let slope = (across << 28).checked_div(down);
    let x_at = |y: i32, level: i32| {
        let below_top = i64::from(y.clamp(top[1], bottom[1]) - top[1]);
        slope.map_or(level, |slope| top[0] + ((below_top * slope) >> 28) as i32)
    };
    // The slope is rounded, so each row's candidates are taken a little too wide.
    let reach = radius + 4;
    ((top[1] - radius) >> 16..=(bottom[1] + radius - 1) >> 16).all(|y| {
        let (a, b) = (x_at(y * ONE - radius, top[0]), x_at((y + 1) * ONE + radius, bottom[0]));
        let mut x = ((a.min(b) - reach) >> 16).max(0);
        let end = (((a.max(b) + reach) >> 16) + 1).min(open.width());
        while let Some(wall) = open.first(y, x..end, false) {
            x = open.first(y, wall..end, true).unwrap_or(end);
            if disc_hits(Area { min: [wall, y], end: [x, y + 1] }, from, to, radius) {
                return false;
            }
        }
        true
    })
}

/// Whether a disc that slides between two points of the map overlaps `area` on the way.
pub(crate) fn disc_hits(area: Area, from: Point, to: Point, radius: i32) -> bool {
    let (min, max) = (area.min.map(|v| v * ONE), area.end.map(|v| v * ONE));
    let gap = [0, 1].map(|axis| {
        (min[axis] - from[axis].max(to[axis])).max(from[axis].min(to[axis]) - max[axis])
    });
    if gap[0] >= radius || gap[1] >= radius {
        return false;
    }
    let radius_squared = i64::from(radius).pow(2);
    let overlaps = |end: Point| {
        distance_squared(end, [0, 1].map(|axis| end[axis].clamp(min[axis], max[axis])))
            < radius_squared
    };
    if overlaps(from) || overlaps(to) {
        return true;
    }
    let (way, length_squared) = (offset(from, to), distance_squared(from, to));
    let (mut left, mut right) = (false, false);
    for corner in [min, [max[0], min[1]], [min[0], max[1]], max] {
        let [x, y] = offset(from, corner);
        let (along, aside) = (way[0] * x + way[1] * y, way[0] * y - way[1] * x);
        if (1..length_squared).contains(&along)
            && i128::from(aside).pow(2) < i128::from(radius_squared) * i128::from(length_squared)
        {
            return true;
        }
        left |= aside < 0;
        right |= aside > 0;
    }
    left && right && gap[0] <= 0 && gap[1] <= 0
}
