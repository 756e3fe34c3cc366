//! Timers that count game time, not ticks.

use serde::{Deserialize, Serialize};

use crate::{GameTime, TickSpan};

/// Fires once, or again and again, at set instants of game time.
///
/// It holds its next instant, so it never drifts, and a change of the tick rate doesn't move it.
/// The default timer is stopped.
///
/// ```
/// use lockstride_math::{GameClock, GameTime, Timer};
///
/// let mut clock = GameClock::new(7);
/// let mut volley = Timer::repeating(clock.now(), GameTime::from_millis(300));
/// let mut volleys = 0;
/// while clock.now() < GameTime::from_secs(3) {
///     volleys += volley.poll(clock.span());
///     clock.advance();
/// }
/// assert_eq!(volleys, 10);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timer {
    due: Option<GameTime>,
    /// Zero for a timer that fires once.
    period: GameTime,
}

impl Timer {
    /// A timer that never fires.
    pub const STOPPED: Self = Self { due: None, period: GameTime::ZERO };

    /// Fires once, `delay` after `now`.
    pub fn once(now: GameTime, delay: GameTime) -> Self {
        Self { due: Some(now + delay), period: GameTime::ZERO }
    }

    /// Fires every `period`, first one `period` after `now`. With a zero period it fires once.
    pub fn repeating(now: GameTime, period: GameTime) -> Self {
        Self { due: Some(now + period), period }
    }

    /// How many times the timer has fired since it was last polled, up to the end of `span`. That
    /// can be more than once if the period is shorter than a tick, or if ticks went unpolled.
    #[inline]
    pub fn poll(&mut self, span: TickSpan) -> u32 {
        let end = span.end();
        let Some(due) = self.due.filter(|&due| due <= end) else { return 0 };
        let (late, period) = ((end - due).as_nanos(), self.period.as_nanos());
        if period == 0 {
            self.due = None;
            return 1;
        }
        self.due = Some(end + GameTime::from_nanos(period - late % period));
        u32::try_from(late / period).unwrap_or(u32::MAX).saturating_add(1)
    }

    /// When it fires next, or `None` if it has stopped.
    pub const fn due(&self) -> Option<GameTime> {
        self.due
    }

    /// The time from `now` until it fires, or `None` if it has stopped.
    pub fn remaining(&self, now: GameTime) -> Option<GameTime> {
        self.due.map(|due| due - now)
    }

    /// Whether it has stopped, or is due by `now`. A cooldown needs only this, and no poll: when it
    /// is ready, act, and replace it by [`Timer::once`].
    pub fn is_ready(&self, now: GameTime) -> bool {
        self.due.is_none_or(|due| due <= now)
    }

    /// Whether it will fire again.
    pub const fn is_running(&self) -> bool {
        self.due.is_some()
    }

    /// Moves every firing that is still to come later by `delay`, as a stun does.
    pub fn postpone(&mut self, delay: GameTime) {
        self.due = self.due.map(|due| due + delay);
    }
}
