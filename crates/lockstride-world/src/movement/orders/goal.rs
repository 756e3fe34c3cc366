//! Where a unit is to go just now, whatever told it to.

use crate::scale::{CELL, Point, distance_squared, is_within, length};

/// A box, and how near to it a unit's centre has to come. For a point, the box has no size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    pub(crate) purpose: Purpose,
    pub(crate) low: Point,
    pub(crate) high: Point,
    pub(crate) range: i32,
    /// How far into that range it goes if it can, so that a nudge doesn't put it out again.
    pub(crate) depth: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To stop at a point.
    Move,
    /// To go back to its post.
    Return,
    /// To stop once it is in range.
    Approach,
    /// To stay in range: it follows or chases.
    Escort,
}

impl Goal {
    pub(crate) fn point(purpose: Purpose, at: Point, range: i32) -> Self {
        Self { purpose, low: at, high: at, range, depth: 0 }
    }

    pub(crate) fn has_range(&self) -> bool {
        matches!(self.purpose, Purpose::Approach | Purpose::Escort)
    }

    pub(crate) fn centre(&self) -> Point {
        [0, 1].map(|axis| self.low[axis].midpoint(self.high[axis]))
    }

    /// The point of the box that is nearest to `from`.
    #[inline]
    pub(crate) fn nearest(&self, from: Point) -> Point {
        [0, 1].map(|axis| from[axis].clamp(self.low[axis], self.high[axis]))
    }

    /// Whether `at` is in range, with `slack` added to that.
    #[inline]
    pub(crate) fn holds(&self, at: Point, slack: i32) -> bool {
        is_within(at, self.nearest(at), self.range + slack)
    }

    /// Where the straight line from `from` comes into range.
    pub(crate) fn edge(&self, from: Point) -> Point {
        let to = self.nearest(from);
        let way = [from[0] - to[0], from[1] - to[1]];
        let distance = length(way).max(self.range.into()).max(1);
        [0, 1]
            .map(|axis| to[axis] + (i64::from(way[axis]) * i64::from(self.range) / distance) as i32)
    }

    /// Whether a way to `planned` still serves a unit at `from`, but for its last part.
    #[inline]
    pub(crate) fn is_near(&self, planned: Point, from: Point) -> bool {
        let moved = distance_squared(self.centre(), planned);
        moved <= i64::from(4 * CELL).pow(2) || moved <= distance_squared(from, planned) / 64
    }
}
