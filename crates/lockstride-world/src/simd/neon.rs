//! NEON.
//!
//! Safety: this file is compiled only for targets that always have NEON, and none of the
//! intrinsics in it touches memory.
#![expect(unsafe_code, reason = "intrinsics")]

use std::arch::aarch64::*;
use std::mem::transmute;

use super::lanes::{Backend, LANES, per_register};
use super::quads::two_registers;

#[derive(Clone, Copy)]
pub(super) struct Neon([int32x4_t; 2]);

impl Backend for Neon {
    two_registers!(int32x4_t);

    per_register! {
        #[inline(always)] [0, 1]
        add => vaddq_s32,
        sub => vsubq_s32,
        mul => vmulq_s32,
        and => vandq_s32,
        or => vorrq_s32,
        xor => veorq_s32,
        min => vminq_s32,
        max => vmaxq_s32,
        gt => greater,
        eq => equal,
        sub_pairs => sub_pairs,
        dot => dot,
        div => divide,
    }

    #[inline(always)]
    fn shl(self, bits: i32) -> Self {
        // SAFETY: see the top of the file.
        Self(self.0.map(|half| unsafe { vshlq_s32(half, vdupq_n_s32(bits)) }))
    }

    #[inline(always)]
    fn shr(self, bits: i32) -> Self {
        self.shl(-bits)
    }

    #[inline(always)]
    fn sqrt_or_above(self) -> Self {
        // SAFETY: see the top of the file.
        Self(self.0.map(|half| unsafe { vcvtq_s32_f32(vsqrtq_f32(vcvtq_f32_s32(half))) }))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        let [low, high] = self.and(Self::from_array([1, 2, 4, 8, 16, 32, 64, 128])).0;
        // SAFETY: see the top of the file.
        unsafe { vaddvq_s32(vorrq_s32(low, high)) as u32 }
    }
}

#[inline]
#[target_feature(enable = "neon")]
fn greater(a: int32x4_t, b: int32x4_t) -> int32x4_t {
    vreinterpretq_s32_u32(vcgtq_s32(a, b))
}

#[inline]
#[target_feature(enable = "neon")]
fn equal(a: int32x4_t, b: int32x4_t) -> int32x4_t {
    vreinterpretq_s32_u32(vceqq_s32(a, b))
}

#[inline]
#[target_feature(enable = "neon")]
fn sub_pairs(a: int32x4_t, b: int32x4_t) -> int32x4_t {
    vreinterpretq_s32_s16(vsubq_s16(vreinterpretq_s16_s32(a), vreinterpretq_s16_s32(b)))
}

#[inline]
#[target_feature(enable = "neon")]
fn dot(a: int32x4_t, b: int32x4_t) -> int32x4_t {
    let (a, b) = (vreinterpretq_s16_s32(a), vreinterpretq_s16_s32(b));
    vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))
}

#[inline]
#[target_feature(enable = "neon")]
fn divide(a: int32x4_t, b: int32x4_t) -> int32x4_t {
    vcvtq_s32_f32(vdivq_f32(vcvtq_f32_s32(a), vcvtq_f32_s32(b)))
}

#[inline]
#[target_feature(enable = "neon")]
fn accumulate(a: int32x4_t, b: int32x4_t) -> int32x4_t {
    let larger = vmaxq_s16(vreinterpretq_s16_s32(a), vreinterpretq_s16_s32(b));
    let sums = vcopyq_laneq_s32::<2, 2>(vaddq_s32(a, b), vorrq_s32(a, b));
    vcopyq_laneq_s32::<3, 3>(sums, vreinterpretq_s32_s16(larger))
}

#[inline(always)]
fn transpose([a, b, c, d]: [int32x4_t; 4]) -> [int32x4_t; 4] {
    // SAFETY: see the top of the file.
    unsafe {
        let (ac_low, ac_high) = (vzip1q_s32(a, c), vzip2q_s32(a, c));
        let (bd_low, bd_high) = (vzip1q_s32(b, d), vzip2q_s32(b, d));
        [
            vzip1q_s32(ac_low, bd_low),
            vzip2q_s32(ac_low, bd_low),
            vzip1q_s32(ac_high, bd_high),
            vzip2q_s32(ac_high, bd_high),
        ]
    }
}
