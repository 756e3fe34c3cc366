//! The reference: every operation in plain integers.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::lanes::{Backend, LANES, pack, per_register};

#[derive(Clone, Copy)]
pub(super) struct Scalar([i32; LANES]);

impl Backend for Scalar {
    per_register! {
        // Inlined, these kernels take a third of the time to compile the crate, and tests seldom run them.
        #[cfg_attr(debug_assertions, inline(never))] [0, 1, 2, 3, 4, 5, 6, 7]
        add => i32::wrapping_add,
        sub => i32::wrapping_sub,
        mul => i32::wrapping_mul,
        and => i32::bitand,
        or => i32::bitor,
        xor => i32::bitxor,
        min => i32::min,
        max => i32::max,
        gt => greater,
        eq => equal,
        sub_pairs => sub_pairs,
        dot => dot,
        div => divide,
    }

    #[inline(always)]
    fn from_array(values: [i32; LANES]) -> Self {
        Self(values)
    }

    #[inline(always)]
    fn to_array(self) -> [i32; LANES] {
        self.0
    }

    #[inline]
    fn shl(self, bits: i32) -> Self {
        Self(from_fn(|lane| self.0[lane] << bits))
    }

    #[inline]
    fn shr(self, bits: i32) -> Self {
        Self(from_fn(|lane| self.0[lane] >> bits))
    }

    #[inline]
    fn sqrt_or_above(self) -> Self {
        Self(self.0.map(i32::isqrt))
    }

    #[inline]
    fn bits(self) -> u32 {
        (0..LANES).map(|lane| u32::from(self.0[lane] < 0) << lane).sum()
    }

    #[inline]
    fn from_rows(rows: [&[i32; 4]; LANES]) -> [Self; 4] {
        from_fn(|word| Self(from_fn(|lane| rows[lane][word])))
    }

    #[inline]
    fn to_rows(columns: [Self; 4]) -> [[i32; 4]; LANES] {
        from_fn(|lane| from_fn(|word| columns[word].0[lane]))
    }

    #[inline]
    fn accumulate(total: &mut [i32; 4], row: &[i32; 4]) {
        let [a, b] = [halves(total[3]), halves(row[3])];
        *total = [
            total[0].wrapping_add(row[0]),
            total[1].wrapping_add(row[1]),
            total[2] | row[2],
            pack(a[0].max(b[0]), a[1].max(b[1])),
        ];
    }
}

#[inline(always)]
fn halves(pair: i32) -> [i32; 2] {
    [i32::from(pair as i16), pair >> 16]
}

#[inline(always)]
fn greater(a: i32, b: i32) -> i32 {
    -i32::from(a > b)
}

#[inline(always)]
fn equal(a: i32, b: i32) -> i32 {
    -i32::from(a == b)
}

#[inline(always)]
fn sub_pairs(a: i32, b: i32) -> i32 {
    let [a, b] = [halves(a), halves(b)];
    pack(a[0] - b[0], a[1] - b[1])
}

#[inline(always)]
fn dot(a: i32, b: i32) -> i32 {
    let [a, b] = [halves(a), halves(b)];
    (a[0] * b[0]).wrapping_add(a[1] * b[1])
}

#[inline(always)]
fn divide(a: i32, b: i32) -> i32 {
    debug_assert!(a.abs() < 1 << 24 && (1..1 << 24).contains(&b), "{a} / {b} is inexact in SIMD");
    a / b
}
