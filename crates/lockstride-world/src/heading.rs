//! Directions on the map, one at a time.

use lockstride_math::{Angle, Vec2};
use serde::{Deserialize, Serialize};

use crate::scale::{Point, length, to_vec2};

/// An angle in 65,536ths of a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Bearing(pub(crate) u16);

impl Bearing {
    pub(crate) const fn of(angle: Angle) -> Self {
        Self((angle.raw().wrapping_add(1 << 15) >> 16) as u16)
    }

    pub(crate) fn along(vector: Point) -> Self {
        Self::of(to_vec2(vector).angle())
    }

    pub(crate) const fn angle(self) -> Angle {
        Angle::from_raw((self.0 as i32) << 16)
    }
}

/// A point, and a direction from it that is one cell long. It turns offsets ahead and to the right
/// into points of the map, and back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    pub(crate) at: Point,
    pub(crate) ahead: Point,
}

impl Pose {
    pub(crate) fn new(at: Point, bearing: Bearing) -> Self {
        let ahead = Vec2::from_angle(bearing.angle());
        Self { at, ahead: [ahead.x.raw() as i32, ahead.y.raw() as i32] }
    }

    #[inline]
    pub(crate) fn point(self, [forwards, right]: Point) -> Point {
        let ([x, y], forwards, right) =
            (self.ahead.map(i64::from), i64::from(forwards), i64::from(right));
        let way = [x * forwards - y * right, y * forwards + x * right];
        [0, 1].map(|axis| self.at[axis] + (way[axis] / (1 << 16)) as i32)
    }

    #[inline]
    pub(crate) fn offset(self, point: Point) -> Point {
        let [x, y] = self.ahead.map(i64::from);
        let [dx, dy] = [0, 1].map(|axis| i64::from(point[axis]) - i64::from(self.at[axis]));
        [x * dx + y * dy, x * dy - y * dx]
            .map(|it| (it / (1 << 16)).clamp(-(1 << 30), 1 << 30) as i32)
    }
}

/// The direction from one point to another, one cell long. Along x if they are the same.
pub(crate) fn direction(from: Point, to: Point) -> Point {
    let way = [to[0] - from[0], to[1] - from[1]];
    match length(way) {
        0 => [1 << 16, 0],
        length => way.map(|it| ((i64::from(it) << 16) / length) as i32),
    }
}
