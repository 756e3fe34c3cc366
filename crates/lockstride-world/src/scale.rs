//! The fixed-point scales inside the world, and conversion from the public types.
//!
//! | quantity | steps to a cell |
//! | --- | --- |
//! | position, velocity (per step) | 65,536 |
//! | distance to a goal | 4,096 |
//! | radius, speed (per second), positions in contacts | 1,024 |
//! | place in a formation, positions in nearest searches | 64 |
//! | positions in sorting | 16 |

use lockstride_math::{Fx, Vec2};

pub(crate) use crate::nav::Point;

pub(crate) const CELL: i32 = 1 << 16;

/// An index that refers to nothing.
pub(crate) const NONE: u32 = u32::MAX;

/// Shifts from each coarser scale to that of positions.
pub(crate) const DISTANCE_SHIFT: i32 = 4;
pub(crate) const RADIUS_SHIFT: i32 = 6;
pub(crate) const OFFSET_SHIFT: i32 = 10;
pub(crate) const COARSE_SHIFT: i32 = 12;

/// The length of a direction.
pub(crate) const DIRECTION_SHIFT: i32 = 14;

#[inline]
pub(crate) fn to_vec2([x, y]: Point) -> Vec2 {
    Vec2::new(Fx::from_raw(x.into()), Fx::from_raw(y.into()))
}

/// The point of `0..=last` that is nearest to `at`.
pub(crate) fn clamp_point(at: Vec2, last: Point) -> Point {
    [at.x.raw().clamp(0, last[0].into()) as i32, at.y.raw().clamp(0, last[1].into()) as i32]
}

/// A radius or a speed as it is stored.
pub(crate) fn narrow(value: Fx, least: Fx, most: Fx) -> u16 {
    (value.clamp(least, most).raw() >> RADIUS_SHIFT) as u16
}

#[inline]
pub(crate) fn widen(value: u16) -> i32 {
    i32::from(value) << RADIUS_SHIFT
}

#[inline]
pub(crate) fn distance_squared(a: Point, b: Point) -> i64 {
    let [x, y] = [0, 1].map(|axis| i64::from(a[axis]) - i64::from(b[axis]));
    x * x + y * y
}

/// The length of a vector, rounded down: `isqrt` of its square, but quicker.
#[inline]
pub(crate) fn length(vector: Point) -> i64 {
    let nearest = to_vec2(vector).length().raw();
    nearest - i64::from(nearest * nearest > distance_squared(vector, [0; 2]))
}

/// `isqrt` of a number below 2^47, but quicker.
#[inline]
pub(crate) fn root(squared: i64) -> i64 {
    let near = Fx::from_raw(squared).sqrt().raw() >> (Fx::FRAC_BITS / 2);
    near - i64::from(near * near > squared)
}

#[inline]
pub(crate) fn distance(a: Point, b: Point) -> i64 {
    length([a[0] - b[0], a[1] - b[1]])
}

#[inline]
pub(crate) fn is_within(a: Point, b: Point, range: i32) -> bool {
    distance_squared(a, b) <= i64::from(range).pow(2)
}

/// The radius, at the scale of positions, of the disc that units fill when packed tightly.
/// `area` is the sum of their stored radii squared.
pub(crate) fn packed_radius(area: u64) -> i32 {
    ((area * 10 / 9).isqrt() << RADIUS_SHIFT).min(1 << 28) as i32
}
