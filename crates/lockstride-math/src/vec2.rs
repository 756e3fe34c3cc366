//! The two-dimensional vector.

use core::fmt;

use serde::{Deserialize, Serialize};

use crate::angle::SINE_BITS;
use crate::integer::{divide_rounded, magnitudes_in_31_bits};
use crate::sqrt::sqrt_rounded;
use crate::{Angle, Fx};

/// A position, offset or velocity in the plane.
///
/// Products are summed exactly and rounded once, so a length is right even where its square
/// doesn't fit an [`Fx`].
///
/// ```
/// use lockstride_math::{Angle, Vec2, fx};
///
/// let offset = Vec2::from_ints(3, 4);
/// assert_eq!(offset.length(), fx!(5));
/// assert_eq!(offset.normalize(), Vec2::new(fx!(0.6), fx!(0.8)));
/// assert_eq!(offset.rotate(Angle::QUARTER_TURN), Vec2::from_ints(-4, 3));
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, bytemuck::NoUninit,
)]
#[repr(C)]
pub struct Vec2 {
    /// The first coordinate.
    pub x: Fx,
    /// The second coordinate.
    pub y: Fx,
}

impl Vec2 {
    /// (0, 0).
    pub const ZERO: Self = Self::splat(Fx::ZERO);
    /// (1, 1).
    pub const ONE: Self = Self::splat(Fx::ONE);
    /// (1, 0).
    pub const X: Self = Self::new(Fx::ONE, Fx::ZERO);
    /// (0, 1).
    pub const Y: Self = Self::new(Fx::ZERO, Fx::ONE);

    /// (`x`, `y`).
    #[inline]
    pub const fn new(x: Fx, y: Fx) -> Self {
        Self { x, y }
    }

    /// (`value`, `value`).
    #[inline]
    pub const fn splat(value: Fx) -> Self {
        Self::new(value, value)
    }

    /// A vector of whole numbers.
    #[inline]
    pub const fn from_ints(x: i32, y: i32) -> Self {
        Self::new(Fx::from_int(x), Fx::from_int(y))
    }

    /// The column and the row of the grid cell that holds this point: both coordinates rounded down.
    ///
    /// ```
    /// # use lockstride_math::{Vec2, fx};
    /// assert_eq!(Vec2::new(fx!(2.75), fx!(-0.25)).cell(), [2, -1]);
    /// ```
    #[inline]
    pub const fn cell(self) -> [i32; 2] {
        [self.x.floor().to_int(), self.y.floor().to_int()]
    }

    /// The vector of length 1 that points along `angle`.
    #[inline]
    pub const fn from_angle(angle: Angle) -> Self {
        Self::new(angle.cos(), angle.sin())
    }

    /// The direction in which this points, or zero for the zero vector.
    #[inline]
    pub const fn angle(self) -> Angle {
        Angle::atan2(self.y, self.x)
    }

    /// The dot product.
    #[inline]
    pub const fn dot(self, other: Self) -> Fx {
        Fx::from_product(self.x.wide_mul(other.x) + self.y.wide_mul(other.y), Fx::FRAC_BITS)
    }

    /// The cross product: positive when the shorter turn from `self` to `other` is from x to y.
    #[inline]
    pub const fn cross(self, other: Self) -> Fx {
        self.perp().dot(other)
    }

    /// This vector turned a quarter turn, from x towards y.
    #[inline]
    pub const fn perp(self) -> Self {
        Self::new(self.y.negated(), self.x)
    }

    /// The value nearest to the length.
    #[inline]
    pub const fn length(self) -> Fx {
        Fx::saturated(sqrt_rounded(self.exact_length_squared()) as i128)
    }

    /// The square of the length.
    #[inline]
    pub const fn length_squared(self) -> Fx {
        self.dot(self)
    }

    /// The distance to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> Fx {
        (other - self).length()
    }

    /// The square of the distance to `other`.
    #[inline]
    pub fn distance_squared(self, other: Self) -> Fx {
        (other - self).length_squared()
    }

    /// Whether `other` is at most `range` away. Nothing is rounded, and no root is taken.
    #[inline]
    pub fn is_within(self, other: Self, range: Fx) -> bool {
        range >= Fx::ZERO && (other - self).exact_length_squared() <= range.wide_mul(range) as u128
    }

    /// The vector of length 1 in this direction, or zero for the zero vector.
    #[inline]
    pub const fn normalize(self) -> Self {
        self.with_length(Fx::ONE)
    }

    /// The vector of that `length` in this direction, or zero for the zero vector.
    #[inline]
    pub const fn with_length(self, length: Fx) -> Self {
        // At 31 bits, the shortest vector's length is as precise as the longest's.
        let (x, y) = magnitudes_in_31_bits(self.x.raw(), self.y.raw());
        let norm = sqrt_rounded((x * x + y * y) as u128) as i64;
        let (x, y) = (x as i64 * self.x.raw().signum(), y as i64 * self.y.raw().signum());
        Self::new(
            Fx::saturated(divide_rounded(x as i128 * length.raw() as i128, norm)),
            Fx::saturated(divide_rounded(y as i128 * length.raw() as i128, norm)),
        )
    }

    /// This vector, shortened to `limit` if it is longer. A negative limit counts as zero.
    #[inline]
    pub fn clamp_length(self, limit: Fx) -> Self {
        if Self::ZERO.is_within(self, limit) { self } else { self.with_length(limit.max(Fx::ZERO)) }
    }

    /// The point `step` nearer to `goal`, or exactly `goal` once it is within reach.
    #[inline]
    pub fn move_towards(self, goal: Self, step: Fx) -> Self {
        self + (goal - self).clamp_length(step)
    }

    /// This vector turned by `angle`, from x towards y. Quarter turns are exact.
    #[inline]
    pub const fn rotate(self, angle: Angle) -> Self {
        let (sin, cos) = (angle.precise_sin() as i128, angle.precise_cos() as i128);
        let (x, y) = (self.x.raw() as i128, self.y.raw() as i128);
        Self::new(
            Fx::from_product(x * cos - y * sin, SINE_BITS),
            Fx::from_product(x * sin + y * cos, SINE_BITS),
        )
    }

    /// `self` at `t` = 0, `to` at `t` = 1, and the line through them elsewhere.
    #[inline]
    pub const fn lerp(self, to: Self, t: Fx) -> Self {
        Self::new(self.x.lerp(to.x, t), self.y.lerp(to.y, t))
    }

    /// Each coordinate's distance from zero.
    #[inline]
    pub const fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs())
    }

    /// The smaller of each coordinate.
    #[inline]
    pub const fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y))
    }

    /// The larger of each coordinate.
    #[inline]
    pub const fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y))
    }

    /// The nearest point in the box from `low` to `high`.
    #[inline]
    pub const fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    #[inline]
    const fn exact_length_squared(self) -> u128 {
        (self.x.wide_mul(self.x) + self.y.wide_mul(self.y)) as u128
    }
}

/// Prints `(x, y)`, with the formatter's options applied to each.
impl fmt::Display for Vec2 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("(")?;
        self.x.fmt(formatter)?;
        formatter.write_str(", ")?;
        self.y.fmt(formatter)?;
        formatter.write_str(")")
    }
}
