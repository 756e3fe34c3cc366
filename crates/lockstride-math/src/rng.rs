//! Random numbers whose sequence never changes: xoshiro256**, seeded by SplitMix64.

use core::ops::{Range, RangeInclusive};

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Angle, Fx};

/// A random number generator that belongs in a game's state.
///
/// A seed gives the same values on every target and in every release. Every peer can predict
/// them, so they keep no secret.
///
/// ```
/// use lockstride_math::{Rng, fx};
///
/// let mut rng = Rng::new(7);
/// let damage = rng.range(1..=6);
/// let spread = rng.range(fx!(-0.5)..=fx!(0.5));
/// assert!((1..=6).contains(&damage) && spread.abs() <= fx!(0.5));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rng {
    #[serde(deserialize_with = "not_all_zero")]
    state: [u64; 4],
}

/// A range that [`Rng::range`] can draw from: `a..b` or `a..=b`, of [`Fx`] or of an integer of
/// up to 64 bits. `usize` is left out, as its width differs between targets.
pub trait SampleRange<T>: sealed::Sample<T> {}

impl Rng {
    /// The generator for `seed`.
    pub const fn new(seed: u64) -> Self {
        Self::stream(seed, 0)
    }

    /// One of many independent generators for `seed`, so that drawing more in one part of a game
    /// changes no other. Stream 0 is [`new`](Self::new).
    pub const fn stream(seed: u64, stream: u64) -> Self {
        let mut counter = seed ^ mix(stream);
        let (mut state, mut word) = ([0; 4], 0);
        while word < state.len() {
            counter = counter.wrapping_add(0x9e37_79b9_7f4a_7c15);
            state[word] = mix(counter);
            word += 1;
        }
        Self { state }
    }

    /// The generator with these words, for a game in another language. All zeros are none.
    #[doc(hidden)]
    pub fn from_words(state: [u64; 4]) -> Option<Self> {
        (state != [0; 4]).then_some(Self { state })
    }

    #[doc(hidden)]
    pub const fn to_words(&self) -> [u64; 4] {
        self.state
    }

    /// An independent generator, seeded by one draw from this one.
    pub const fn fork(&mut self) -> Self {
        Self::new(self.next_u64())
    }

    /// 64 random bits.
    #[inline]
    pub const fn next_u64(&mut self) -> u64 {
        let [a, b, c, d] = self.state;
        self.state = [a ^ b ^ d, a ^ b ^ c, a ^ c ^ (b << 17), (b ^ d).rotate_left(45)];
        b.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
    }

    /// 32 random bits.
    #[inline]
    pub const fn next_u32(&mut self) -> u32 {
        (self.next_u64() >> 32) as u32
    }

    /// A value in `range`, each equally likely. An empty range gives its start, and draws nothing.
    #[inline]
    pub fn range<T>(&mut self, range: impl SampleRange<T>) -> T {
        range.sample(self)
    }

    /// A value from 0 up to, but not including, 1.
    #[inline]
    pub fn fraction(&mut self) -> Fx {
        self.range(Fx::ZERO..Fx::ONE)
    }

    /// A direction, each equally likely.
    #[inline]
    pub const fn angle(&mut self) -> Angle {
        Angle::from_raw(self.next_u32() as i32)
    }

    /// True with that `probability`: never at 0 or less, always at 1 or more.
    #[inline]
    pub fn chance(&mut self, probability: Fx) -> bool {
        self.fraction() < probability
    }

    /// True exactly `times` in `out_of`, for odds that an `Fx` can't hold, such as 1 in 3.
    #[inline]
    pub fn odds(&mut self, times: u32, out_of: u32) -> bool {
        self.range(0..out_of) < times
    }

    /// Reorders `items`, each order equally likely.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.up_to(last as u64) as usize);
        }
    }

    /// One of `items`, each equally likely, or `None` if there are none.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        let last = items.len().checked_sub(1)?;
        items.get(self.up_to(last as u64) as usize)
    }

    /// One of `items`, as likely as its share of the weights, or `None` if they add up to zero.
    pub fn choose_weighted<'a, T>(
        &mut self,
        items: &'a [T],
        weight: impl Fn(&T) -> u32,
    ) -> Option<&'a T> {
        let total: u64 = items.iter().map(|item| u64::from(weight(item))).sum();
        let drawn = self.up_to(total.checked_sub(1)?);
        let mut passed = 0;
        items.iter().find(|item| {
            passed += u64::from(weight(item));
            passed > drawn
        })
    }

    /// A value in `0..=last`, by Lemire's method: multiply, and redraw the few biased cases.
    #[inline]
    fn up_to(&mut self, last: u64) -> u64 {
        let Some(count) = last.checked_add(1) else { return self.next_u64() };
        loop {
            let product = u128::from(self.next_u64()) * u128::from(count);
            let low = product as u64;
            if low >= count || low >= count.wrapping_neg() % count {
                return (product >> 64) as u64;
            }
        }
    }

    #[inline]
    fn between(&mut self, first: i128, last: i128) -> i128 {
        if last < first { first } else { first + i128::from(self.up_to((last - first) as u64)) }
    }
}

mod sealed {
    pub trait Sample<T> {
        fn sample(self, rng: &mut super::Rng) -> T;
    }

    pub trait Uniform: Copy {
        fn widen(self) -> i128;
        fn narrow(wide: i128) -> Self;
    }
}

use sealed::{Sample, Uniform};

impl<T: Uniform> SampleRange<T> for Range<T> {}
impl<T: Uniform> SampleRange<T> for RangeInclusive<T> {}

impl<T: Uniform> Sample<T> for Range<T> {
    #[inline]
    fn sample(self, rng: &mut Rng) -> T {
        T::narrow(rng.between(self.start.widen(), self.end.widen() - 1))
    }
}

impl<T: Uniform> Sample<T> for RangeInclusive<T> {
    #[inline]
    fn sample(self, rng: &mut Rng) -> T {
        T::narrow(rng.between(self.start().widen(), self.end().widen()))
    }
}

macro_rules! uniform_integers {
    ($($integer:ty),*) => {$(
        impl Uniform for $integer {
            #[inline]
            fn widen(self) -> i128 {
                self.into()
            }

            #[inline]
            fn narrow(wide: i128) -> Self {
                wide as Self
            }
        }
    )*};
}

uniform_integers!(u8, u16, u32, u64, i8, i16, i32, i64);

impl Uniform for Fx {
    #[inline]
    fn widen(self) -> i128 {
        self.raw().into()
    }

    #[inline]
    fn narrow(wide: i128) -> Self {
        Self::from_raw(wide as i64)
    }
}

/// SplitMix64's output function: a bijection that keeps 0.
const fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// No seed leads to zeros, and from them `up_to` would redraw for ever.
fn not_all_zero<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[u64; 4], D::Error> {
    match <[u64; 4]>::deserialize(deserializer)? {
        [0, 0, 0, 0] => Err(de::Error::custom("a random number generator's state is all zeros")),
        state => Ok(state),
    }
}
