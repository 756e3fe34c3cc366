//! The fixed-point number and its arithmetic.

use crate::integer::{divide_rounded, narrow, saturate, shift_rounded};
use crate::sqrt::sqrt_rounded;

/// A fixed-point number: an `i64` that counts steps of 1/65,536.
///
/// Results round to the nearest step, halves away from zero, and saturate at [`MIN`](Self::MIN)
/// and [`MAX`](Self::MAX), about ±1.4 × 10¹⁴. So `-a * b` is always `-(a * b)`. Dividing by zero
/// saturates with the numerator's sign, and 0/0 is 0. The `checked_` methods report these cases.
///
/// ```
/// use lockstride_math::{Fx, fx};
///
/// assert_eq!(fx!(1.5) * fx!(-2.25), fx!(-3.375));
/// assert_eq!(fx!(6.25).sqrt().to_string(), "2.5");
/// assert_eq!(Fx::ONE / Fx::ZERO, Fx::MAX);
/// assert_eq!(Fx::ONE.checked_div(Fx::ZERO), None);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::NoUninit)]
#[repr(transparent)]
pub struct Fx(i64);

const FRACTION: i64 = Fx::ONE.0 - 1;

impl Fx {
    /// The number of bits after the point.
    pub const FRAC_BITS: u32 = 16;
    /// 0.
    pub const ZERO: Self = Self(0);
    /// The smallest positive value, one step: 1/65,536.
    pub const EPSILON: Self = Self(1);
    /// 0.5.
    pub const HALF: Self = Self(1 << 15);
    /// 1.
    pub const ONE: Self = Self(1 << 16);
    /// The value nearest to π.
    pub const PI: Self = Self(205_887);
    /// The largest value, one step below 2⁴⁷.
    pub const MAX: Self = Self(i64::MAX);
    /// The smallest value, which is exactly `-MAX`.
    pub const MIN: Self = Self(-i64::MAX);

    /// The value of `raw` steps. `i64::MIN` becomes [`MIN`](Self::MIN).
    #[inline]
    pub const fn from_raw(raw: i64) -> Self {
        if raw == i64::MIN { Self::MIN } else { Self(raw) }
    }

    /// The value in steps.
    #[inline]
    pub const fn raw(self) -> i64 {
        self.0
    }

    /// A whole number.
    #[inline]
    pub const fn from_int(value: i32) -> Self {
        Self((value as i64) << Self::FRAC_BITS)
    }

    /// The value nearest to `numerator / denominator`.
    #[inline]
    pub const fn from_ratio(numerator: i64, denominator: i64) -> Self {
        Self::saturated(divide_rounded((numerator as i128) << Self::FRAC_BITS, denominator))
    }

    /// The whole part, rounded towards zero and clamped to an `i32`. For the grid cell that holds
    /// a coordinate, use `floor().to_int()`.
    #[inline]
    pub const fn to_int(self) -> i32 {
        match self.0 / Self::ONE.0 {
            whole if whole > i32::MAX as i64 => i32::MAX,
            whole if whole < i32::MIN as i64 => i32::MIN,
            whole => whole as i32,
        }
    }

    /// The distance from zero.
    #[inline]
    pub const fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// -1, 0 or 1.
    #[inline]
    pub const fn signum(self) -> Self {
        Self(self.0.signum() << Self::FRAC_BITS)
    }

    /// The smaller value.
    #[inline]
    pub const fn min(self, other: Self) -> Self {
        if other.0 < self.0 { other } else { self }
    }

    /// The larger value.
    #[inline]
    pub const fn max(self, other: Self) -> Self {
        if other.0 > self.0 { other } else { self }
    }

    /// The nearest value in `low..=high`, or `high` if the bounds cross.
    #[inline]
    pub const fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    /// The whole number at or below.
    #[inline]
    pub const fn floor(self) -> Self {
        Self::from_raw(self.0 & !FRACTION)
    }

    /// The whole number at or above.
    #[inline]
    pub const fn ceil(self) -> Self {
        self.negated().floor().negated()
    }

    /// The nearest whole number, with halves away from zero.
    #[inline]
    pub const fn round(self) -> Self {
        Self::saturated(shift_rounded(self.0 as i128, Self::FRAC_BITS) << Self::FRAC_BITS)
    }

    /// The whole part, rounded towards zero.
    #[inline]
    pub const fn trunc(self) -> Self {
        Self(self.0 - self.fract().0)
    }

    /// The part after the point, with the sign of `self`.
    #[inline]
    pub const fn fract(self) -> Self {
        Self(self.0 % Self::ONE.0)
    }

    /// The value nearest to the square root, or 0 for a negative number.
    #[inline]
    pub const fn sqrt(self) -> Self {
        if self.0 <= 0 {
            return Self::ZERO;
        }
        Self(sqrt_rounded((self.0 as u128) << Self::FRAC_BITS) as i64)
    }

    /// `self` at `t` = 0, `to` at `t` = 1, and the line through them elsewhere.
    #[inline]
    pub const fn lerp(self, to: Self, t: Self) -> Self {
        let change = (to.0 as i128 - self.0 as i128) * t.0 as i128;
        Self::saturated(self.0 as i128 + shift_rounded(change, Self::FRAC_BITS))
    }

    /// `self * factor / divisor`, rounded once and with no overflow in between.
    #[inline]
    pub const fn mul_div(self, factor: Self, divisor: Self) -> Self {
        Self::saturated(divide_rounded(self.wide_mul(factor), divisor.0))
    }

    /// The sum, or `None` if it is out of range.
    #[inline]
    pub const fn checked_add(self, other: Self) -> Option<Self> {
        Self::checked(self.0 as i128 + other.0 as i128)
    }

    /// The difference, or `None` if it is out of range.
    #[inline]
    pub const fn checked_sub(self, other: Self) -> Option<Self> {
        self.checked_add(other.negated())
    }

    /// The product, or `None` if it is out of range.
    #[inline]
    pub const fn checked_mul(self, other: Self) -> Option<Self> {
        Self::checked(shift_rounded(self.wide_mul(other), Self::FRAC_BITS))
    }

    /// The quotient, or `None` if it is out of range or `divisor` is zero.
    #[inline]
    pub const fn checked_div(self, divisor: Self) -> Option<Self> {
        if divisor.0 == 0 {
            return None;
        }
        Self::checked(divide_rounded((self.0 as i128) << Self::FRAC_BITS, divisor.0))
    }

    /// The square root, or `None` for a negative number.
    #[inline]
    pub const fn checked_sqrt(self) -> Option<Self> {
        if self.0 < 0 { None } else { Some(self.sqrt()) }
    }

    /// `self + other`, for constants.
    #[inline]
    pub const fn saturating_add(self, other: Self) -> Self {
        Self::from_raw(self.0.saturating_add(other.0))
    }

    /// `self - other`, for constants.
    #[inline]
    pub const fn saturating_sub(self, other: Self) -> Self {
        Self::from_raw(self.0.saturating_sub(other.0))
    }

    /// `self * other`, for constants.
    #[inline]
    pub const fn saturating_mul(self, other: Self) -> Self {
        Self::from_product(self.wide_mul(other), Self::FRAC_BITS)
    }

    /// `self / divisor`, for constants.
    #[inline]
    pub const fn saturating_div(self, divisor: Self) -> Self {
        Self::from_ratio(self.0, divisor.0)
    }

    #[inline]
    pub(crate) const fn negated(self) -> Self {
        Self(-self.0)
    }

    /// The exact product, with 32 bits after the point.
    #[inline]
    pub(crate) const fn wide_mul(self, other: Self) -> i128 {
        self.0 as i128 * other.0 as i128
    }

    /// Rounds away the `extra_bits` that `product` has after the point.
    #[inline]
    pub(crate) const fn from_product(product: i128, extra_bits: u32) -> Self {
        Self::saturated(shift_rounded(product, extra_bits))
    }

    #[inline]
    pub(crate) const fn saturated(raw: i128) -> Self {
        Self(saturate(raw))
    }

    #[inline]
    pub(crate) const fn checked(raw: i128) -> Option<Self> {
        match narrow(raw) {
            Some(raw) => Some(Self(raw)),
            None => None,
        }
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Fx {
            #[inline]
            fn from(value: $integer) -> Self {
                Self(i64::from(value) << Self::FRAC_BITS)
            }
        }
    )*};
}

from_integers!(i8, i16, i32, u8, u16, u32);
