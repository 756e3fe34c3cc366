//! Where a point that moves along a line first meets a disc or a box. Fractions are out of 65,536.

use crate::scale::{CELL, Point};
use crate::tiles::TILE_SHIFT;

#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub(super) from: Point,
    pub(super) to: Point,
}

impl Segment {
    pub(super) fn at(self, fraction: i32) -> Point {
        let Self { from, to } = self;
        [0, 1].map(|axis| {
            from[axis]
                + (i64::from(to[axis] - from[axis]) * i64::from(fraction) / i64::from(CELL)) as i32
        })
    }

    /// How far it goes along the axis on which that is farther.
    pub(super) fn span(self) -> i32 {
        self.from[0].abs_diff(self.to[0]).max(self.from[1].abs_diff(self.to[1])) as i32
    }

    /// Its pieces of at most a tile in order: the fraction at which each starts, and its ends.
    pub(super) fn pieces(self) -> impl Iterator<Item = (i32, [Point; 2])> {
        let count = 1 + (self.span() >> TILE_SHIFT);
        (0..count).map(move |piece| {
            let ends = [piece, piece + 1].map(|it| it * CELL / count);
            (ends[0], ends.map(|it| self.at(it)))
        })
    }

    pub(super) fn enters_disc(self, centre: Point, radius: i32) -> Option<i32> {
        let Self { from, to } = self;
        let [dx, dy] = [0, 1].map(|axis| i128::from(to[axis] - from[axis]));
        let [cx, cy] = [0, 1].map(|axis| i128::from(centre[axis] - from[axis]));
        let outside = cx * cx + cy * cy - i128::from(radius).pow(2);
        if outside <= 0 {
            return Some(0);
        }
        let (length_squared, towards) = (dx * dx + dy * dy, dx * cx + dy * cy);
        let discriminant = towards * towards - length_squared * outside;
        if towards <= 0 || discriminant < 0 {
            return None;
        }
        let fraction = ((towards - discriminant.isqrt()) << 16) / length_squared;
        (fraction <= CELL.into()).then_some(fraction as i32)
    }

    /// Where it comes within `radius` of the box with these corners.
    pub(super) fn enters_box(self, [low, high]: [Point; 2], radius: i32) -> Option<i32> {
        let grown = [[radius, 0], [0, radius]].map(|[x, y]| {
            self.enters_slabs([[low[0] - x, low[1] - y], [high[0] + x, high[1] + y]])
        });
        let corners = [low, [low[0], high[1]], [high[0], low[1]], high];
        let corners = corners.into_iter().filter(|_| radius > 0);
        grown.into_iter().chain(corners.map(|it| self.enters_disc(it, radius))).flatten().min()
    }

    fn enters_slabs(self, [low, high]: [Point; 2]) -> Option<i32> {
        let (mut first, mut last) = (0, i64::from(CELL));
        for axis in 0..2 {
            let (from, way) = (self.from[axis], i64::from(self.to[axis] - self.from[axis]));
            if way != 0 {
                let [a, b] = [low[axis], high[axis]].map(|side| {
                    ((i64::from(side - from) << 16) * way.signum()).div_euclid(way.abs())
                });
                first = first.max(a.min(b));
                last = last.min(a.max(b));
            } else if !(low[axis]..=high[axis]).contains(&from) {
                return None;
            }
        }
        (first <= last).then_some(first as i32)
    }
}
