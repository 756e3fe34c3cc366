//! Numbers, angles, vectors and game time that give the same bits on every machine.

use std::ffi::c_char;

use lockstride::{Angle, Fx, TickSpan, Vec2};

use crate::LsBool;
use crate::error::{Failure, Fallible, LsResult, guard};
use crate::memory::{input, output, text};

/// A number with 16 fractional bits, for use in place of floats. The `ls_fx_*` functions round
/// symmetrically about zero, saturate and never fail. C's own comparisons work on it, and so do
/// its sums and differences while they don't overflow.
pub type LsFx = i64;
/// 1 as an `LsFx`: the whole number n is `n * LS_FX_ONE`.
pub const LS_FX_ONE: LsFx = 65536;

/// An angle, in which 2^32 is a whole turn. It runs from the x axis towards the y axis.
pub type LsAngle = i32;

/// A point or a direction.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LsVec2 {
    /// Across.
    pub x: LsFx,
    /// Down, on a map.
    pub y: LsFx,
}

/// The stretch of game time that one tick covers.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LsSpan {
    /// The whole seconds before it.
    pub second: u64,
    /// The ticks of this second before it.
    pub tick_in_second: u32,
    /// The ticks in this second, from 1 to 1,000.
    pub rate: u32,
}

/// A tick's share of an amount per second, which may be an `LsFx` or a whole number. The shares of
/// a second add up to it exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_span_per_second(
    span: *const LsSpan,
    amount: i64,
    share: *mut i64,
) -> LsResult {
    guard(|| {
        output("the place for the share", share)?.write(read_span(span)?.per_second_int(amount));
        Ok(())
    })
}

/// The fraction `numerator / denominator` of two whole numbers.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_ratio(numerator: i64, denominator: i64) -> LsFx {
    Fx::from_ratio(numerator, denominator).raw()
}

/// The whole part of a number.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_to_int(value: LsFx) -> i32 {
    Fx::from_raw(value).to_int()
}

/// The sum.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_add(a: LsFx, b: LsFx) -> LsFx {
    (Fx::from_raw(a) + Fx::from_raw(b)).raw()
}

/// The difference.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_sub(a: LsFx, b: LsFx) -> LsFx {
    (Fx::from_raw(a) - Fx::from_raw(b)).raw()
}

/// The product.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_mul(a: LsFx, b: LsFx) -> LsFx {
    (Fx::from_raw(a) * Fx::from_raw(b)).raw()
}

/// The quotient. Dividing by 0 saturates, and 0 / 0 is 0.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_div(a: LsFx, b: LsFx) -> LsFx {
    (Fx::from_raw(a) / Fx::from_raw(b)).raw()
}

/// `a * b / divisor`, rounded only once.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_mul_div(a: LsFx, b: LsFx, divisor: LsFx) -> LsFx {
    Fx::from_raw(a).mul_div(Fx::from_raw(b), Fx::from_raw(divisor)).raw()
}

/// The nearest whole number that is not above it.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_floor(value: LsFx) -> LsFx {
    Fx::from_raw(value).floor().raw()
}

/// The nearest whole number.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_round(value: LsFx) -> LsFx {
    Fx::from_raw(value).round().raw()
}

/// The nearest whole number that is not below it.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_ceil(value: LsFx) -> LsFx {
    Fx::from_raw(value).ceil().raw()
}

/// Reads a decimal number such as "-2.5", as a game's tables have them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_fx_from_decimal(decimal: *const c_char, value: *mut LsFx) -> LsResult {
    guard(|| {
        let read = Fx::from_decimal(text("the number", decimal)?).map_err(Failure::argument)?;
        output("the place for the value", value)?.write(read.raw());
        Ok(())
    })
}

/// The square root; 0 for a negative number.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_sqrt(value: LsFx) -> LsFx {
    Fx::from_raw(value).sqrt().raw()
}

/// `from` where `t` is 0, and `to` where it is 1.
#[unsafe(no_mangle)]
pub extern "C" fn ls_fx_lerp(from: LsFx, to: LsFx, t: LsFx) -> LsFx {
    Fx::from_raw(from).lerp(Fx::from_raw(to), Fx::from_raw(t)).raw()
}

/// The angle of so many degrees.
#[unsafe(no_mangle)]
pub extern "C" fn ls_angle_from_degrees(degrees: LsFx) -> LsAngle {
    Angle::from_degrees(Fx::from_raw(degrees)).raw()
}

/// An angle in degrees, from -180 to 180.
#[unsafe(no_mangle)]
pub extern "C" fn ls_angle_to_degrees(angle: LsAngle) -> LsFx {
    Angle::from_raw(angle).to_degrees().raw()
}

/// The angle of so many radians.
#[unsafe(no_mangle)]
pub extern "C" fn ls_angle_from_radians(radians: LsFx) -> LsAngle {
    Angle::from_radians(Fx::from_raw(radians)).raw()
}

/// An angle in radians, from -pi to pi.
#[unsafe(no_mangle)]
pub extern "C" fn ls_angle_to_radians(angle: LsAngle) -> LsFx {
    Angle::from_raw(angle).to_radians().raw()
}

/// Whether two angles are at most `tolerance` apart, the short way.
#[unsafe(no_mangle)]
pub extern "C" fn ls_angle_is_within(a: LsAngle, b: LsAngle, tolerance: LsAngle) -> LsBool {
    Angle::from_raw(a).is_within(Angle::from_raw(b), Angle::from_raw(tolerance)).into()
}

/// `from` where `t` is 0, and `to` where it is 1, the short way.
#[unsafe(no_mangle)]
pub extern "C" fn ls_angle_lerp(from: LsAngle, to: LsAngle, t: LsFx) -> LsAngle {
    Angle::from_raw(from).lerp(Angle::from_raw(to), Fx::from_raw(t)).raw()
}

/// The sine.
#[unsafe(no_mangle)]
pub extern "C" fn ls_angle_sin(angle: LsAngle) -> LsFx {
    Angle::from_raw(angle).sin().raw()
}

/// The cosine.
#[unsafe(no_mangle)]
pub extern "C" fn ls_angle_cos(angle: LsAngle) -> LsFx {
    Angle::from_raw(angle).cos().raw()
}

/// The direction of the vector (x, y).
#[unsafe(no_mangle)]
pub extern "C" fn ls_angle_atan2(y: LsFx, x: LsFx) -> LsAngle {
    Angle::atan2(Fx::from_raw(y), Fx::from_raw(x)).raw()
}

/// Turns the short way towards `goal`, by `limit` at most.
#[unsafe(no_mangle)]
pub extern "C" fn ls_angle_turn_towards(angle: LsAngle, goal: LsAngle, limit: LsAngle) -> LsAngle {
    Angle::from_raw(angle).turn_towards(Angle::from_raw(goal), Angle::from_raw(limit)).raw()
}

/// The length.
#[unsafe(no_mangle)]
pub extern "C" fn ls_vec2_length(vector: LsVec2) -> LsFx {
    Vec2::from(vector).length().raw()
}

/// The distance between two points.
#[unsafe(no_mangle)]
pub extern "C" fn ls_vec2_distance(a: LsVec2, b: LsVec2) -> LsFx {
    Vec2::from(a).distance(Vec2::from(b)).raw()
}

/// Whether two points are at most `range` apart. It is exact, and takes no square root.
#[unsafe(no_mangle)]
pub extern "C" fn ls_vec2_is_within(a: LsVec2, b: LsVec2, range: LsFx) -> LsBool {
    Vec2::from(a).is_within(b.into(), Fx::from_raw(range)).into()
}

/// The same direction, no longer than `limit`.
#[unsafe(no_mangle)]
pub extern "C" fn ls_vec2_clamp_length(vector: LsVec2, limit: LsFx) -> LsVec2 {
    Vec2::from(vector).clamp_length(Fx::from_raw(limit)).into()
}

/// The dot product.
#[unsafe(no_mangle)]
pub extern "C" fn ls_vec2_dot(a: LsVec2, b: LsVec2) -> LsFx {
    Vec2::from(a).dot(Vec2::from(b)).raw()
}

/// The cross product, `a.x * b.y - a.y * b.x`.
#[unsafe(no_mangle)]
pub extern "C" fn ls_vec2_cross(a: LsVec2, b: LsVec2) -> LsFx {
    Vec2::from(a).cross(Vec2::from(b)).raw()
}

/// The same direction with another length. The zero vector stays as it is.
#[unsafe(no_mangle)]
pub extern "C" fn ls_vec2_with_length(vector: LsVec2, length: LsFx) -> LsVec2 {
    Vec2::from(vector).with_length(Fx::from_raw(length)).into()
}

/// The vector turned by an angle.
#[unsafe(no_mangle)]
pub extern "C" fn ls_vec2_rotate(vector: LsVec2, angle: LsAngle) -> LsVec2 {
    Vec2::from(vector).rotate(Angle::from_raw(angle)).into()
}

/// Goes `step` far towards `goal`, and stops there.
#[unsafe(no_mangle)]
pub extern "C" fn ls_vec2_move_towards(from: LsVec2, goal: LsVec2, step: LsFx) -> LsVec2 {
    Vec2::from(from).move_towards(Vec2::from(goal), Fx::from_raw(step)).into()
}

impl From<LsVec2> for Vec2 {
    #[inline]
    fn from(LsVec2 { x, y }: LsVec2) -> Self {
        Self::new(Fx::from_raw(x), Fx::from_raw(y))
    }
}

impl From<Vec2> for LsVec2 {
    #[inline]
    fn from(Vec2 { x, y }: Vec2) -> Self {
        Self { x: x.raw(), y: y.raw() }
    }
}

pub(crate) unsafe fn read_span(span: *const LsSpan) -> Fallible<TickSpan> {
    let LsSpan { second, tick_in_second, rate } = input("the span", span)?;
    TickSpan::from_parts(second, tick_in_second, rate).ok_or_else(|| {
        Failure::argument(format!(
            "no clock has tick {tick_in_second} of {rate} in second {second}"
        ))
    })
}
