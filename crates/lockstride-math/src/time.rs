//! Instants and lengths of game time.

use core::fmt;
use core::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Fx;
use crate::integer::shift_rounded;

pub(crate) const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// A length of game time, or an instant as the time since the match began, in nanoseconds.
///
/// It is independent of the tick rate and of any real clock. Arithmetic saturates at
/// [`ZERO`](Self::ZERO) and [`MAX`](Self::MAX).
///
/// ```
/// use lockstride_math::GameTime;
///
/// let reload = GameTime::from_millis(1500);
/// assert_eq!(reload * 2, GameTime::from_secs(3));
/// assert_eq!(reload - GameTime::from_secs(2), GameTime::ZERO);
/// assert_eq!(reload.to_string(), "1.5s");
/// ```
#[derive(
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::NoUninit,
)]
#[serde(rename = "lockstride::GameTime")]
#[repr(transparent)]
pub struct GameTime(u64);

impl GameTime {
    /// No time, or the start of the match.
    pub const ZERO: Self = Self(0);
    /// The longest time, about 584 years.
    pub const MAX: Self = Self(u64::MAX);

    /// Whole seconds.
    #[inline]
    pub const fn from_secs(seconds: u64) -> Self {
        Self(seconds.saturating_mul(NANOS_PER_SECOND))
    }

    /// Whole milliseconds.
    #[inline]
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis.saturating_mul(1_000_000))
    }

    /// Whole nanoseconds.
    #[inline]
    pub const fn from_nanos(nanos: u64) -> Self {
        Self(nanos)
    }

    /// Computed seconds, such as a distance over a speed. Negative ones count as zero.
    #[inline]
    pub const fn from_secs_fx(seconds: Fx) -> Self {
        match shift_rounded(seconds.raw() as i128 * NANOS_PER_SECOND as i128, Fx::FRAC_BITS) {
            ..0 => Self::ZERO,
            nanos if nanos > u64::MAX as i128 => Self::MAX,
            nanos => Self(nanos as u64),
        }
    }

    /// Whole seconds, rounded down.
    #[inline]
    pub const fn as_secs(self) -> u64 {
        self.0 / NANOS_PER_SECOND
    }

    /// Whole milliseconds, rounded down.
    #[inline]
    pub const fn as_millis(self) -> u64 {
        self.0 / 1_000_000
    }

    /// Nanoseconds.
    #[inline]
    pub const fn as_nanos(self) -> u64 {
        self.0
    }

    /// Seconds, to the nearest step.
    #[inline]
    pub const fn as_secs_fx(self) -> Fx {
        let fraction = Fx::from_ratio((self.0 % NANOS_PER_SECOND) as i64, NANOS_PER_SECOND as i64);
        Fx::from_raw((self.as_secs() << Fx::FRAC_BITS) as i64 + fraction.raw())
    }
}

impl From<GameTime> for Duration {
    fn from(time: GameTime) -> Self {
        Self::from_nanos(time.0)
    }
}

/// Prints as a `Duration` does: `1.5s`, `50ms`.
impl fmt::Display for GameTime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&Duration::from(*self), formatter)
    }
}

impl fmt::Debug for GameTime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
