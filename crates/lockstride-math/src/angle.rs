//! Angles as fractions of a turn, and trigonometry on them.

use core::fmt;

use serde::{Deserialize, Serialize};

use crate::Fx;
use crate::integer::{divide_rounded, magnitudes_in_31_bits, shift_rounded};

/// A direction or a rotation, in steps of 2⁻³² of a turn, from the x axis towards the y axis.
///
/// Arithmetic wraps, so each direction has one value: π and -π are the same `Angle`.
///
/// ```
/// use lockstride_math::{Angle, Fx, fx};
///
/// assert_eq!(Angle::from_degrees(fx!(30)).sin(), fx!(0.5));
/// assert_eq!(Angle::atan2(fx!(-2), fx!(2)).to_degrees(), fx!(-45));
///
/// let (from, to) = (Angle::from_degrees(fx!(170)), Angle::from_degrees(fx!(-170)));
/// assert_eq!(from.lerp(to, Fx::HALF), Angle::HALF_TURN);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, bytemuck::NoUninit)]
#[serde(rename = "lockstride::Angle")]
#[repr(transparent)]
pub struct Angle(i32);

/// The bits after the point in a sine before it is rounded to an `Fx`.
pub(crate) const SINE_BITS: u32 = 32;

const QUARTER: u32 = 1 << 30;
/// 2^64 / 2π.
const TURNS_PER_RADIAN: i128 = 2_935_890_503_282_001_226;
/// 2^32 π.
const PI: i128 = 13_493_037_705;
/// 2^32 (π/2)^n / n!, for n = 1, 3, … 15: the Taylor series of the sine of `x` quarter turns.
const SINE_SERIES: [u64; 8] =
    [6_746_518_852, 2_774_394_673, 342_277_223, 20_107_981, 689_090, 15_457, 244, 3];

impl Angle {
    /// Along the x axis.
    pub const ZERO: Self = Self(0);
    /// 90°, along the y axis.
    pub const QUARTER_TURN: Self = Self(QUARTER as i32);
    /// 180°, which is also -180°.
    pub const HALF_TURN: Self = Self(i32::MIN);

    /// The angle of `raw` steps.
    #[inline]
    pub const fn from_raw(raw: i32) -> Self {
        Self(raw)
    }

    /// The angle in steps. A half turn is `i32::MIN`.
    #[inline]
    pub const fn raw(self) -> i32 {
        self.0
    }

    /// An angle from turns: 0.25 is 90°.
    #[inline]
    pub const fn from_turns(turns: Fx) -> Self {
        Self((turns.raw() << 16) as i32)
    }

    /// An angle from degrees.
    #[inline]
    pub const fn from_degrees(degrees: Fx) -> Self {
        Self(divide_rounded((degrees.raw() as i128) << 16, 360) as i32)
    }

    /// An angle from radians.
    #[inline]
    pub const fn from_radians(radians: Fx) -> Self {
        Self(shift_rounded(radians.raw() as i128 * TURNS_PER_RADIAN, 48) as i32)
    }

    /// Turns from -0.5 to 0.5.
    #[inline]
    pub const fn to_turns(self) -> Fx {
        Fx::from_product(self.0 as i128, 16)
    }

    /// Degrees from -180 to 180.
    #[inline]
    pub const fn to_degrees(self) -> Fx {
        Fx::from_product(self.0 as i128 * 360, 16)
    }

    /// Radians from -π to π.
    #[inline]
    pub const fn to_radians(self) -> Fx {
        Fx::from_product(self.0 as i128 * PI, 47)
    }

    /// The sine, within 0.501 of an `Fx` step.
    #[inline]
    pub const fn sin(self) -> Fx {
        Fx::from_product(self.precise_sin() as i128, SINE_BITS - Fx::FRAC_BITS)
    }

    /// The cosine, within 0.501 of an `Fx` step.
    #[inline]
    pub const fn cos(self) -> Fx {
        Fx::from_product(self.precise_cos() as i128, SINE_BITS - Fx::FRAC_BITS)
    }

    /// The direction of (`x`, `y`), within 10⁻⁸ radians; exact on the axes and diagonals, and zero
    /// for (0, 0).
    pub const fn atan2(y: Fx, x: Fx) -> Self {
        let (across, up) = magnitudes_in_31_bits(x.raw(), y.raw());
        let mut steps = if up <= across {
            first_octant(up, across)
        } else {
            QUARTER - first_octant(across, up)
        };
        if x.raw() < 0 {
            steps = 2 * QUARTER - steps;
        }
        Self(if y.raw() < 0 { steps.wrapping_neg() } else { steps } as i32)
    }

    /// Whether `other` is at most `tolerance` away, either way round.
    #[inline]
    pub const fn is_within(self, other: Self, tolerance: Self) -> bool {
        self.steps_to(other).unsigned_abs() <= tolerance.0.unsigned_abs() as u64
    }

    /// `self` at `t` = 0 and `to` at `t` = 1, the shorter way round.
    #[inline]
    pub const fn lerp(self, to: Self, t: Fx) -> Self {
        let change = shift_rounded(self.steps_to(to) as i128 * t.raw() as i128, Fx::FRAC_BITS);
        Self(self.0.wrapping_add(change as i32))
    }

    /// Turns by at most `limit` the shorter way round, and stops exactly at `goal`.
    #[inline]
    pub fn turn_towards(self, goal: Self, limit: Self) -> Self {
        let limit = i64::from(limit.0).abs();
        self + Self(self.steps_to(goal).clamp(-limit, limit) as i32)
    }

    /// The shorter turn to `to`. Where both ways are equal, the way alternates by quadrant, so
    /// that a mirrored unit turns the mirrored way.
    #[inline]
    const fn steps_to(self, to: Self) -> i64 {
        match to.0.wrapping_sub(self.0) {
            i32::MIN if self.0 as u32 & QUARTER == 0 => 1 << 31,
            steps => steps as i64,
        }
    }

    /// The sine with [`SINE_BITS`] after the point. Folding into one quadrant makes it symmetric.
    #[inline]
    pub(crate) const fn precise_sin(self) -> i64 {
        let steps = self.0.unsigned_abs();
        let folded = if steps > QUARTER { 2 * QUARTER - steps } else { steps };
        first_quadrant_sine(folded as u64) as i64 * self.0.signum() as i64
    }

    #[inline]
    pub(crate) const fn precise_cos(self) -> i64 {
        Self(self.0.wrapping_add(QUARTER as i32)).precise_sin()
    }
}

/// Prints degrees, as in `-22.5°`.
impl fmt::Display for Angle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_degrees().fmt(formatter)?;
        formatter.write_str("°")
    }
}

/// Adds the steps, as neighbouring angles round to the same degrees.
impl fmt::Debug for Angle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.3}° ({})", self.to_degrees(), self.0)
    }
}

#[inline]
const fn first_quadrant_sine(steps: u64) -> u64 {
    if steps == QUARTER as u64 {
        return 1 << SINE_BITS;
    }
    let square = (steps * steps) >> 29;
    let (mut sum, mut term) = (0, SINE_SERIES.len());
    while term > 0 {
        term -= 1;
        sum = SINE_SERIES[term] - ((sum * square) >> 31);
    }
    (sum * steps) >> 30
}

/// atan(`low` / `high`) in steps, for `low <= high < 2^31`.
#[inline]
const fn first_octant(low: u64, high: u64) -> u32 {
    if low == 0 {
        0
    } else if 12 * low <= 5 * high {
        small_arctangent((low << 32) / high)
    } else {
        // Measuring back from the diagonal keeps the tangent small, and so the series short.
        QUARTER / 2 - small_arctangent(((high - low) << 32) / (high + low))
    }
}

/// The Taylor series of atan, in steps, for a `tangent` up to 5/12 with 32 bits after the point.
#[inline]
const fn small_arctangent(tangent: u64) -> u32 {
    let square = (tangent * tangent) >> 32;
    let (mut sum, mut term) = (0, 10);
    while term > 0 {
        term -= 1;
        sum = (1 << 32) / (2 * term + 1) - ((sum * square) >> 32);
    }
    let radians = (sum * tangent) >> 32;
    ((radians * (TURNS_PER_RADIAN >> 32) as u64 + (1 << 31)) >> 32) as u32
}
