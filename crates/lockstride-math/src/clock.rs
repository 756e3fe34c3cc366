//! The clock that turns ticks into game time, and rates per second into amounts per tick.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::time::NANOS_PER_SECOND;
use crate::{Fx, GameTime};

/// Counts ticks and game time, through changes of the tick rate.
///
/// ```
/// use lockstride_math::{Fx, GameClock, GameTime, fx};
///
/// let mut clock = GameClock::new(7);
/// let mut damage = Fx::ZERO;
/// for rate in [7, 60, 20] {
///     clock.set_rate(rate)?;
///     for _ in 0..rate {
///         damage += clock.span().per_second(fx!(10));
///         clock.advance();
///     }
/// }
/// assert_eq!((clock.now(), damage), (GameTime::from_secs(3), fx!(30)));
/// # Ok::<(), lockstride_math::RateError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GameClock {
    tick: u64,
    rate: u32,
    second: u64,
    tick_in_second: u32,
}

/// The stretch of game time that one tick covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TickSpan {
    second: u64,
    tick_in_second: u32,
    rate: u32,
    /// 2^63 / rate, rounded up, so that a share takes no division.
    reciprocal: u64,
}

/// Why a tick rate was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RateError {
    /// The rate is zero or above [`GameClock::MAX_RATE`].
    #[error("a tick rate of {0} is outside 1 to {max} ticks a second", max = GameClock::MAX_RATE)]
    OutOfRange(u32),
    /// The clock is part of the way through a game second.
    #[error("the tick rate can change only on a whole game second")]
    NotOnWholeSecond,
}

impl GameClock {
    /// The most ticks in a game second.
    pub const MAX_RATE: u32 = 1000;

    /// A clock before its first tick, with `rate` clamped to 1 to [`MAX_RATE`](Self::MAX_RATE).
    /// For a rate that someone else chose, use [`try_new`](Self::try_new).
    pub fn new(rate: u32) -> Self {
        Self { tick: 0, rate: rate.clamp(1, Self::MAX_RATE), second: 0, tick_in_second: 0 }
    }

    /// A clock before its first tick, or an error if `rate` is out of range.
    pub fn try_new(rate: u32) -> Result<Self, RateError> {
        let clock = Self::new(rate);
        if clock.rate == rate { Ok(clock) } else { Err(RateError::OutOfRange(rate)) }
    }

    /// The number of ticks that have run, which is also the number of the next.
    #[inline]
    pub const fn tick(&self) -> u64 {
        self.tick
    }

    /// Ticks in a game second.
    #[inline]
    pub const fn rate(&self) -> u32 {
        self.rate
    }

    /// The game time at which the next tick starts.
    #[inline]
    pub const fn now(&self) -> GameTime {
        self.span().start()
    }

    /// The span of the tick about to run.
    #[inline]
    pub const fn span(&self) -> TickSpan {
        let Self { second, tick_in_second, rate, .. } = *self;
        TickSpan { second, tick_in_second, rate, reciprocal: (1u64 << 63).div_ceil(rate as u64) }
    }

    /// Counts one tick as run.
    #[inline]
    pub const fn advance(&mut self) {
        self.tick = self.tick.saturating_add(1);
        self.tick_in_second += 1;
        if self.tick_in_second == self.rate {
            self.tick_in_second = 0;
            self.second = self.second.saturating_add(1);
        }
    }

    /// Whether the next tick starts a game second, so that the rate may change.
    #[inline]
    pub const fn is_on_whole_second(&self) -> bool {
        self.tick_in_second == 0
    }

    /// How many ticks of the current game second have run.
    #[doc(hidden)]
    #[inline]
    pub const fn tick_in_second(&self) -> u32 {
        self.tick_in_second
    }

    /// Changes the rate from the next tick on. That is allowed only on a whole game second, where
    /// the ticks of every rate line up. Setting the current rate always succeeds.
    pub fn set_rate(&mut self, rate: u32) -> Result<(), RateError> {
        Self::try_new(rate)?;
        if rate != self.rate && !self.is_on_whole_second() {
            return Err(RateError::NotOnWholeSecond);
        }
        self.rate = rate;
        Ok(())
    }
}

impl<'de> Deserialize<'de> for GameClock {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "GameClock")]
        struct Stored {
            tick: u64,
            rate: u32,
            second: u64,
            tick_in_second: u32,
        }

        let Stored { tick, rate, second, tick_in_second } = Stored::deserialize(deserializer)?;
        Self::try_new(rate).map_err(de::Error::custom)?;
        let possible = second..=second.saturating_mul(Self::MAX_RATE.into());
        let in_whole_seconds = tick.checked_sub(tick_in_second.into());
        if tick_in_second >= rate
            || second > GameTime::MAX.as_secs()
            || !in_whole_seconds.is_some_and(|ticks| possible.contains(&ticks))
        {
            return Err(de::Error::custom("a game clock's ticks don't match its time"));
        }
        Ok(Self { tick, rate, second, tick_in_second })
    }
}

impl TickSpan {
    /// The span with these parts, for a game in another language, if a clock can have them.
    #[doc(hidden)]
    pub fn from_parts(second: u64, tick_in_second: u32, rate: u32) -> Option<Self> {
        let clock = GameClock { second, tick_in_second, ..GameClock::try_new(rate).ok()? };
        (tick_in_second < rate && second <= GameTime::MAX.as_secs()).then(|| clock.span())
    }

    /// Ticks in this game second.
    #[inline]
    pub const fn rate(self) -> u32 {
        self.rate
    }

    /// When the tick starts, rounded down to a nanosecond.
    #[inline]
    pub const fn start(self) -> GameTime {
        self.time_after(self.tick_in_second)
    }

    /// When the tick ends, which is when the next starts.
    #[inline]
    pub const fn end(self) -> GameTime {
        self.time_after(self.tick_in_second + 1)
    }

    /// This tick's share of `amount` a second. The shares of a second add up to exactly `amount`,
    /// and differ from each other by at most one step.
    #[inline]
    pub const fn per_second(self, amount: Fx) -> Fx {
        Fx::from_raw(self.per_second_int(amount.raw()))
    }

    /// This tick's share of `amount` a second, in whole numbers: 3 a second at 20 ticks a second
    /// is 1 on three ticks and 0 on the rest.
    #[inline]
    pub const fn per_second_int(self, amount: i64) -> i64 {
        let magnitude = amount.unsigned_abs();
        let tick = self.tick_in_second as u64;
        let share = self.total_after(tick + 1, magnitude) - self.total_after(tick, magnitude);
        if amount < 0 { share.wrapping_neg() as i64 } else { share as i64 }
    }

    /// How many multiples of `period` fall after this tick's start and up to its end: a repeating
    /// timer with no state, counted from the start of the match. A zero period gives 0.
    #[inline]
    pub const fn every(self, period: GameTime) -> u32 {
        match period.as_nanos() {
            0 => 0,
            period => (self.end().as_nanos() / period - self.start().as_nanos() / period) as u32,
        }
    }

    /// `amount * ticks / rate`, rounded down.
    #[inline]
    const fn total_after(self, ticks: u64, amount: u64) -> u64 {
        // The reciprocal's excess adds less than amount * ticks / 2^63. With ticks <= rate < 2^10
        // and amount < 2^43 that is below 1 / rate, which can't reach the next whole number.
        if amount < 1 << 43 {
            ((amount as u128 * (ticks * self.reciprocal) as u128) >> 63) as u64
        } else {
            (amount as u128 * ticks as u128 / self.rate as u128) as u64
        }
    }

    #[inline]
    const fn time_after(self, ticks: u32) -> GameTime {
        let within = self.total_after(ticks as u64, NANOS_PER_SECOND);
        GameTime::from_nanos(GameTime::from_secs(self.second).as_nanos().saturating_add(within))
    }
}
