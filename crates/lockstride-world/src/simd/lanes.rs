//! The vector type that kernels compute with, and what an instruction set provides for it.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

pub(crate) const LANES: usize = 8;

/// Eight `i32`s. Arithmetic wraps, and a mask has all bits of a lane set or none.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<B>(B);

/// Work that is generic over the instruction set.
///
/// `run`, and all that it calls with [`Lanes`], must be `#[inline(always)]` functions rather than
/// closures: only code inlined into the dispatcher is compiled for the instruction set.
pub(crate) trait Kernel {
    fn run<B: Backend>(self);
}

/// One instruction set's registers and operations.
pub(crate) trait Backend: Copy {
    fn from_array(values: [i32; LANES]) -> Self;
    fn to_array(self) -> [i32; LANES];
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn gt(self, other: Self) -> Self;
    fn eq(self, other: Self) -> Self;
    /// Takes `yes` where this mask is set and `no` elsewhere.
    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        no.xor(self.and(yes.xor(no)))
    }
    fn shl(self, bits: i32) -> Self;
    fn shr(self, bits: i32) -> Self;
    /// Subtracts pairs of `i16`, each half wrapping by itself.
    fn sub_pairs(self, other: Self) -> Self;
    /// The dot product of pairs of `i16`.
    fn dot(self, other: Self) -> Self;
    /// Divides towards zero. Needs `|self| < 2^24` and `0 < other < 2^24`.
    fn div(self, other: Self) -> Self;
    /// The integer square root or one more. Needs `self >= 0`.
    fn sqrt_or_above(self) -> Self;
    /// A mask's lanes as bits.
    fn bits(self) -> u32;
    fn from_rows(rows: [&[i32; 4]; LANES]) -> [Self; 4];
    fn to_rows(columns: [Self; 4]) -> [[i32; 4]; LANES];
    /// Adds words 0 and 1, ORs word 2, and keeps the larger of each `i16` in word 3.
    fn accumulate(total: &mut [i32; 4], row: &[i32; 4]);
}

/// Implements two-operand methods of [`Backend`] by applying a function to each of the registers
/// listed. A loop would be unrolled anew at each of thousands of uses, which takes the compiler long.
macro_rules! per_register {
    (#[$inline:meta] $registers:tt $($method:ident => $function:expr,)*) => {$(
        #[$inline]
        #[allow(unused_unsafe, unsafe_code, reason = "only some instruction sets need it")]
        fn $method(self, other: Self) -> Self {
            // SAFETY: a backend exists only where its instructions do, and these touch no memory.
            Self(unsafe { per_register!(@each $function, self, other, $registers) })
        }
    )*};
    (@each $function:expr, $a:ident, $b:ident, [$($index:literal),*]) => {
        [$($function($a.0[$index], $b.0[$index])),*]
    };
}
pub(super) use per_register;

/// Two `i16` in one word, the first in the low half.
#[inline(always)]
pub(crate) const fn pack(low: i32, high: i32) -> i32 {
    (low & 0xffff) | (high << 16)
}

/// The lanes whose bits are set, in order.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// Forwards methods to the backend, taking lanes or a number as the other operand.
macro_rules! forward {
    ($($method:ident),*) => {$(
        #[inline(always)]
        pub(crate) fn $method(self, other: impl Into<Self>) -> Self {
            Self(self.0.$method(other.into().0))
        }
    )*};
}

impl<B: Backend> Lanes<B> {
    forward!(min, max, gt, eq, sub_pairs, dot, div);

    #[inline(always)]
    pub(crate) fn splat(value: i32) -> Self {
        Self(B::from_array([value; LANES]))
    }

    /// The eight values from `at` on.
    #[inline(always)]
    pub(crate) fn load<T: Copy + Into<i32>>(column: &[T], at: usize) -> Self {
        let [a, b, c, d, e, f, g, h] = column[at..at + LANES] else { unreachable!() };
        Self(B::from_array([
            a.into(),
            b.into(),
            c.into(),
            d.into(),
            e.into(),
            f.into(),
            g.into(),
            h.into(),
        ]))
    }

    #[inline(always)]
    pub(crate) fn store(self, column: &mut [i32], at: usize) {
        column[at..at + LANES].copy_from_slice(&self.to_array());
    }

    #[inline(always)]
    pub(crate) fn store_u16(self, column: &mut [u16], at: usize) {
        self.store_narrow(column, at, |it| it as u16);
    }

    #[inline(always)]
    pub(crate) fn store_narrow<T>(self, column: &mut [T], at: usize, narrow: impl Fn(i32) -> T) {
        for (stored, value) in column[at..at + LANES].iter_mut().zip(self.to_array()) {
            *stored = narrow(value);
        }
    }

    /// The same bits as the eight values from `at` on.
    #[inline(always)]
    pub(crate) fn load_bits(column: &[u32], at: usize) -> Self {
        let mut values = [0; LANES];
        for (value, &bits) in values.iter_mut().zip(&column[at..at + LANES]) {
            *value = bits as i32;
        }
        Self(B::from_array(values))
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [i32; LANES] {
        self.0.to_array()
    }

    #[inline(always)]
    pub(crate) fn from_rows(rows: [&[i32; 4]; LANES]) -> [Self; 4] {
        let [a, b, c, d] = B::from_rows(rows);
        [Self(a), Self(b), Self(c), Self(d)]
    }

    #[inline(always)]
    pub(crate) fn to_rows([a, b, c, d]: [Self; 4]) -> [[i32; 4]; LANES] {
        B::to_rows([a.0, b.0, c.0, d.0])
    }

    #[inline(always)]
    pub(crate) fn lt(self, other: impl Into<Self>) -> Self {
        other.into().gt(self)
    }

    /// The mask of lanes that have none of `flags`.
    #[inline(always)]
    pub(crate) fn lacks(self, flags: impl Into<i32>) -> Self {
        (self & flags.into()).eq(0)
    }

    /// The mask of lanes that have any of `flags`, which exclude the sign bit.
    #[inline(always)]
    pub(crate) fn has(self, flags: impl Into<i32>) -> Self {
        (self & flags.into()).gt(0)
    }

    /// Takes `yes` where this mask is set and `no` elsewhere.
    #[inline(always)]
    pub(crate) fn select(self, yes: impl Into<Self>, no: impl Into<Self>) -> Self {
        Self(self.0.select(yes.into().0, no.into().0))
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        self.0.bits()
    }

    #[inline(always)]
    pub(crate) fn any(self) -> bool {
        self.bits() != 0
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        self.max(-self)
    }

    /// Clamps to `-limit..=limit`.
    #[inline(always)]
    pub(crate) fn within(self, limit: i32) -> Self {
        self.min(limit).max(-limit)
    }

    /// Shifts right, rounding halves away from zero, so that no direction is favoured.
    #[inline(always)]
    pub(crate) fn round_shift(self, bits: i32) -> Self {
        (self + (1 << (bits - 1)) + (self >> 31)) >> bits
    }

    /// The integer square root of lanes that aren't negative.
    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        let root = Self(self.0.sqrt_or_above());
        root + (root * root).gt(self)
    }

    /// The same, and quicker where all lanes are below 2^24, as every backend's root is exact there.
    #[inline(always)]
    pub(crate) fn short_sqrt(self) -> Self {
        if self.gt((1 << 24) - 1).any() { self.sqrt() } else { Self(self.0.sqrt_or_above()) }
    }

    /// A hash of each lane.
    #[inline(always)]
    pub(crate) fn scramble(self) -> Self {
        let mixed = self * 0x2c1b_3c6d;
        let mixed = (mixed ^ (mixed >> 15)) * 0x297a_2d39;
        mixed ^ ((mixed >> 16) & 0xffff)
    }

    /// The pair of `i16` with this in its low half.
    #[inline(always)]
    pub(crate) fn pack(self, high: Self) -> Self {
        (self & 0xffff) | (high << 16)
    }

    #[inline(always)]
    pub(crate) fn low(self) -> Self {
        (self << 16) >> 16
    }

    #[inline(always)]
    pub(crate) fn high(self) -> Self {
        self >> 16
    }
}

impl<B: Backend> From<i32> for Lanes<B> {
    #[inline(always)]
    fn from(value: i32) -> Self {
        Self::splat(value)
    }
}

impl<B: Backend> From<[i32; LANES]> for Lanes<B> {
    #[inline(always)]
    fn from(values: [i32; LANES]) -> Self {
        Self(B::from_array(values))
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident => $backend:ident),*) => {$(
        impl<B: Backend, T: Into<Self>> $operator<T> for Lanes<B> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(self.0.$backend(other.into().0))
            }
        }
    )*};
}
operators!(Add::add => add, Sub::sub => sub, Mul::mul => mul);
operators!(BitAnd::bitand => and, BitOr::bitor => or, BitXor::bitxor => xor);

macro_rules! shifts {
    ($($operator:ident::$method:ident),*) => {$(
        impl<B: Backend> $operator<i32> for Lanes<B> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, bits: i32) -> Self {
                Self(self.0.$method(bits))
            }
        }
    )*};
}
shifts!(Shl::shl, Shr::shr);

impl<B: Backend> Neg for Lanes<B> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::splat(0) - self
    }
}

impl<B: Backend> Not for Lanes<B> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ -1
    }
}
