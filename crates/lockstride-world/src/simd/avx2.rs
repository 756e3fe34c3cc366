//! AVX2.
//!
//! Safety: [`Avx2`] is private to this file, and reaches a kernel only through [`run`], after the
//! processor has been asked. So wherever one of its methods runs, the instructions exist.
#![expect(unsafe_code, reason = "intrinsics")]

use std::arch::asm;
use std::arch::x86_64::*;
use std::mem::transmute;

use super::lanes::{Backend, Kernel, LANES, per_register};

pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

pub(super) fn run(kernel: impl Kernel) {
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn enabled(kernel: impl Kernel) {
        kernel.run::<Avx2>();
    }
    assert!(is_available(), "this processor has no AVX2");
    // SAFETY: just checked.
    unsafe { enabled(kernel) }
}

#[derive(Clone, Copy)]
struct Avx2([__m256i; 1]);

impl Backend for Avx2 {
    per_register! {
        #[inline(always)] [0]
        add => _mm256_add_epi32,
        sub => _mm256_sub_epi32,
        mul => _mm256_mullo_epi32,
        and => _mm256_and_si256,
        or => _mm256_or_si256,
        xor => _mm256_xor_si256,
        min => _mm256_min_epi32,
        max => _mm256_max_epi32,
        gt => greater,
        eq => equal,
        sub_pairs => _mm256_sub_epi16,
        dot => _mm256_madd_epi16,
    }

    #[inline(always)]
    fn from_array(values: [i32; LANES]) -> Self {
        // SAFETY: the same size, and all bits are valid in both.
        unsafe { transmute(values) }
    }

    #[inline(always)]
    fn to_array(self) -> [i32; LANES] {
        // SAFETY: the same size, and all bits are valid in both.
        unsafe { transmute(self) }
    }

    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        // SAFETY: see the top of the file.
        Self([unsafe { _mm256_blendv_epi8(no.0[0], yes.0[0], self.0[0]) }])
    }

    #[inline(always)]
    fn shl(self, bits: i32) -> Self {
        // SAFETY: see the top of the file.
        Self([unsafe { _mm256_sll_epi32(self.0[0], _mm_cvtsi32_si128(bits)) }])
    }

    #[inline(always)]
    fn shr(self, bits: i32) -> Self {
        // SAFETY: see the top of the file.
        Self([unsafe { _mm256_sra_epi32(self.0[0], _mm_cvtsi32_si128(bits)) }])
    }

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        // SAFETY: see the top of the file.
        unsafe {
            let (a, b) = (_mm256_cvtepi32_ps(self.0[0]), _mm256_cvtepi32_ps(other.0[0]));
            Self([_mm256_cvttps_epi32(_mm256_div_ps(a, b))])
        }
    }

    #[inline(always)]
    fn sqrt_or_above(self) -> Self {
        // SAFETY: see the top of the file.
        Self([unsafe { _mm256_cvttps_epi32(_mm256_sqrt_ps(_mm256_cvtepi32_ps(self.0[0]))) }])
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        // SAFETY: see the top of the file.
        unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(self.0[0])) as u32 }
    }

    #[inline(always)]
    fn from_rows(rows: [&[i32; 4]; LANES]) -> [Self; 4] {
        let [a, b, c, d, e, f, g, h] = rows;
        let [a, b, c, d] = transpose([join(a, e), join(b, f), join(c, g), join(d, h)]);
        [Self([a]), Self([b]), Self([c]), Self([d])]
    }

    #[inline(always)]
    fn to_rows([a, b, c, d]: [Self; 4]) -> [[i32; 4]; LANES] {
        let rows = transpose([a.0[0], b.0[0], c.0[0], d.0[0]]);
        // SAFETY: the same size, and all bits are valid in both.
        let [a, e, b, f, c, g, d, h]: [[i32; 4]; LANES] = unsafe { transmute(rows) };
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn accumulate(total: &mut [i32; 4], row: &[i32; 4]) {
        // SAFETY: see the top of the file. Each load and store covers exactly one array.
        unsafe {
            let a = _mm_loadu_si128(total.as_ptr().cast());
            let b = _mm_loadu_si128(row.as_ptr().cast());
            let sums = _mm_blend_epi32::<0b0100>(_mm_add_epi32(a, b), _mm_or_si128(a, b));
            let merged = _mm_blend_epi32::<0b1000>(sums, _mm_max_epi16(a, b));
            _mm_storeu_si128(total.as_mut_ptr().cast(), merged);
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn greater(a: __m256i, b: __m256i) -> __m256i {
    opaque(_mm256_cmpgt_epi32(a, b))
}

#[inline]
#[target_feature(enable = "avx2")]
fn equal(a: __m256i, b: __m256i) -> __m256i {
    opaque(_mm256_cmpeq_epi32(a, b))
}

/// Hides from the compiler that this is a mask, which it would narrow and widen again at each use.
#[inline]
#[target_feature(enable = "avx2")]
fn opaque(mut mask: __m256i) -> __m256i {
    // SAFETY: there is no instruction.
    unsafe {
        asm!("/* {0} */", inout(ymm_reg) mask, options(pure, nomem, nostack, preserves_flags))
    };
    mask
}

#[inline(always)]
fn join(low: &[i32; 4], high: &[i32; 4]) -> __m256i {
    // SAFETY: see the top of the file. Each load covers exactly one array.
    unsafe { _mm256_loadu2_m128i(high.as_ptr().cast(), low.as_ptr().cast()) }
}

/// Transposes the low halves as one 4 × 4 matrix and the high halves as another.
#[inline(always)]
fn transpose([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    // SAFETY: see the top of the file.
    unsafe {
        let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
        [
            _mm256_unpacklo_epi64(ab_low, cd_low),
            _mm256_unpackhi_epi64(ab_low, cd_low),
            _mm256_unpacklo_epi64(ab_high, cd_high),
            _mm256_unpackhi_epi64(ab_high, cd_high),
        ]
    }
}
