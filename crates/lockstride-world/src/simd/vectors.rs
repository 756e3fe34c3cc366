//! Directions in lanes. A direction is a pair of `i16`, 2¹⁴ long.

use super::lanes::{Backend, Lanes};
use crate::scale::DIRECTION_SHIFT;

/// The direction and the length of vectors at the scale of positions.
#[inline(always)]
pub(crate) fn normalise<B: Backend>(x: Lanes<B>, y: Lanes<B>) -> (Lanes<B>, Lanes<B>) {
    // Each is brought below 2^14, where squares and quotients are exact.
    let size = x.abs().max(y.abs());
    let (is_short, is_middling) = (size.lt(15 << 14), size.lt(15 << 19));
    let x = is_short.select(x, is_middling.select(x >> 5, x >> 11)).round_shift(4);
    let y = is_short.select(y, is_middling.select(y >> 5, y >> 11)).round_shift(4);
    let pair = x.pack(y);
    let length = pair.dot(pair).sqrt();
    let (x, y) = ((x << 10).div(length.max(1)), (y << 10).div(length.max(1)));
    let distance = is_short.select(length, is_middling.select(length << 5, length << 11));
    ((x << (DIRECTION_SHIFT - 10)).pack(y << (DIRECTION_SHIFT - 10)), distance)
}

/// Turns a direction right by twice the angle whose tangent is `slope` 64ths.
#[inline(always)]
pub(crate) fn rotate<B: Backend>(direction: Lanes<B>, slope: Lanes<B>) -> [Lanes<B>; 2] {
    let (squared, one) = (slope * slope, Lanes::splat(64 * 64));
    let cos = ((one - squared) << 8).div(one + squared);
    let sin = (slope << 15).div(one + squared);
    [direction.dot(cos.pack(-sin)).round_shift(8), direction.dot(sin.pack(cos)).round_shift(8)]
}
