//! The predicted timeline's clock. It runs a little fast or slow until it has the lead that it should.

use std::time::Duration;

use lockstride_loop::AlphaClock;
use lockstride_proto::Tempo;

use crate::source::{Moment, TICK, moments_in};

/// An error shrinks to about a third in this time,
const SETTLING: Duration = Duration::from_millis(200);
/// but the speed changes by a quarter at most.
const MAX_CORRECTION_PART: i64 = 4;

#[derive(Default)]
pub(super) struct Clock {
    /// Its whole part is how many ticks the drawn state has run, and the rest is `alpha`.
    moment: Moment,
    at: Duration,
    per_second: Moment,
}

impl Clock {
    pub(super) fn moment(&self) -> Moment {
        self.moment
    }

    /// Stands at this moment.
    pub(super) fn set(&mut self, now: Duration, moment: Moment) {
        *self = Self { moment, at: now, per_second: 0 };
    }

    /// Lets the time since the last frame pass, and chooses the speed until the next.
    pub(super) fn run(&mut self, now: Duration, tempo: Tempo, goal: Moment) {
        let passed = now.saturating_sub(std::mem::replace(&mut self.at, now));
        if tempo.paused_by.is_some() {
            self.per_second = 0;
            return;
        }
        let (normal, settling) = (moments_in(passed, tempo), moments_in(SETTLING, tempo));
        let most = settling / MAX_CORRECTION_PART;
        let error = (goal - self.moment - normal).clamp(-most, most);
        // After a long frame, the whole error is made up for and no more.
        self.moment += normal + error * normal.min(settling) / settling;
        let second = moments_in(Duration::from_secs(1), tempo);
        self.per_second = second + second * error / settling;
    }

    pub(super) fn keep_from(&mut self, least: Moment) {
        self.moment = self.moment.max(least);
    }

    /// No state beyond this one can be drawn, so time stands still at it.
    pub(super) fn stop_at(&mut self, tick: u64) {
        self.moment = self.moment.min(tick as Moment * TICK + TICK - 1);
    }

    pub(super) fn alpha_clock(&self) -> AlphaClock {
        AlphaClock::from_millionths(self.at, self.moment % TICK, self.per_second)
    }
}
