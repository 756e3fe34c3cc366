//! The integer steps that every type shares: symmetric rounding and saturation.

/// Clamps to `-i64::MAX..=i64::MAX`, the range in which every value can be negated.
#[inline]
pub(crate) const fn saturate(value: i128) -> i64 {
    match narrow(value) {
        Some(value) => value,
        None if value < 0 => -i64::MAX,
        None => i64::MAX,
    }
}

/// `value`, if it lies in the range that [`saturate`] clamps to.
#[inline]
pub(crate) const fn narrow(value: i128) -> Option<i64> {
    let low = value as i64;
    if low as i128 == value && low != i64::MIN { Some(low) } else { None }
}

/// `value / 2^bits`, to the nearest, with halves away from zero.
#[inline]
pub(crate) const fn shift_rounded(value: i128, bits: u32) -> i128 {
    (value + (1 << (bits - 1)) - (value < 0) as i128) >> bits
}

/// `numerator / divisor`, to the nearest, with halves away from zero. A zero divisor gives a
/// value that saturates with the numerator's sign, or zero for 0/0.
#[inline]
pub(crate) const fn divide_rounded(numerator: i128, divisor: i64) -> i128 {
    if divisor == 0 {
        return numerator.signum() << 64;
    }
    let by = divisor.unsigned_abs();
    let biased = numerator.unsigned_abs() + (by / 2) as u128;
    // A 128-bit division is a library call, and game-sized values don't need it.
    let quotient =
        if biased >> 64 == 0 { (biased as u64 / by) as u128 } else { biased / by as u128 };
    if (numerator < 0) != (divisor < 0) { -(quotient as i128) } else { quotient as i128 }
}

/// |x| and |y|, shifted alike until the larger has exactly 31 bits.
#[inline]
pub(crate) const fn magnitudes_in_31_bits(x: i64, y: i64) -> (u64, u64) {
    let (x, y) = (x.unsigned_abs(), y.unsigned_abs());
    let spare = (x | y | 1).leading_zeros();
    (x << spare >> 33, y << spare >> 33)
}
