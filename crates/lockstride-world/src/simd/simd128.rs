//! WebAssembly's SIMD.
//!
//! Safety: the intrinsics are safe; only the casts between arrays and registers are not.
#![expect(unsafe_code, reason = "casts between arrays and registers")]

use std::arch::wasm32::*;
use std::mem::transmute;

use super::lanes::{Backend, LANES, per_register};
use super::quads::two_registers;

#[derive(Clone, Copy)]
pub(super) struct Simd128([v128; 2]);

impl Backend for Simd128 {
    two_registers!(v128);

    per_register! {
        #[inline(always)] [0, 1]
        add => i32x4_add,
        sub => i32x4_sub,
        mul => i32x4_mul,
        and => v128_and,
        or => v128_or,
        xor => v128_xor,
        min => i32x4_min,
        max => i32x4_max,
        gt => i32x4_gt,
        eq => i32x4_eq,
        sub_pairs => i16x8_sub,
        dot => i32x4_dot_i16x8,
        div => divide,
    }

    #[inline(always)]
    fn shl(self, bits: i32) -> Self {
        Self(self.0.map(|half| i32x4_shl(half, bits as u32)))
    }

    #[inline(always)]
    fn shr(self, bits: i32) -> Self {
        Self(self.0.map(|half| i32x4_shr(half, bits as u32)))
    }

    #[inline(always)]
    fn sqrt_or_above(self) -> Self {
        Self(self.0.map(|half| i32x4_trunc_sat_f32x4(f32x4_sqrt(f32x4_convert_i32x4(half)))))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        u32::from(i32x4_bitmask(self.0[0]) | (i32x4_bitmask(self.0[1]) << 4))
    }
}

#[inline(always)]
fn divide(a: v128, b: v128) -> v128 {
    i32x4_trunc_sat_f32x4(f32x4_div(f32x4_convert_i32x4(a), f32x4_convert_i32x4(b)))
}

#[inline(always)]
fn accumulate(a: v128, b: v128) -> v128 {
    let sums = i32x4_shuffle::<0, 1, 6, 7>(i32x4_add(a, b), v128_or(a, b));
    i32x4_shuffle::<0, 1, 2, 7>(sums, i16x8_max(a, b))
}

#[inline(always)]
fn transpose([a, b, c, d]: [v128; 4]) -> [v128; 4] {
    let (low, high) = (i32x4_shuffle::<0, 4, 1, 5>, i32x4_shuffle::<2, 6, 3, 7>);
    let (ac_low, ac_high, bd_low, bd_high) = (low(a, c), high(a, c), low(b, d), high(b, d));
    [low(ac_low, bd_low), high(ac_low, bd_low), low(ac_high, bd_high), high(ac_high, bd_high)]
}
