//! Turns clock readings into frame times, whatever the clock does.

use core::time::Duration;

/// A clock that goes back by less than this is waited for; by more, it is taken to have been reset.
const LONGEST_SLIP: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, Default)]
pub(crate) struct FrameTimer {
    latest: Option<Duration>,
    /// The display's period, or zero when frame times aren't snapped.
    period_ns: i64,
    /// Real time less the time handed out. Never more than a period either way.
    drift_ns: i64,
}

impl FrameTimer {
    /// The real time since the last reading, or `None` for the first.
    pub(crate) fn measure(&mut self, now: Duration) -> Option<Duration> {
        let latest = self.latest.replace(now)?;
        // Waiting for a clock that slipped keeps the same stretch from counting twice.
        if now < latest && latest - now < LONGEST_SLIP {
            self.latest = Some(latest);
        }
        Some(now.saturating_sub(latest))
    }

    pub(crate) fn latest(&self) -> Duration {
        self.latest.unwrap_or_default()
    }

    pub(crate) fn set_display_period(&mut self, period: Option<Duration>) {
        let period = period.unwrap_or_default().min(Duration::from_secs(1));
        self.period_ns = period.as_nanos() as i64;
        self.drift_ns = self.drift_ns.clamp(-self.period_ns, self.period_ns);
    }

    /// Rounds a frame time that is within a quarter period of a whole number of display periods.
    pub(crate) fn snap(&mut self, elapsed: Duration) -> Duration {
        let period = self.period_ns;
        if period == 0 || elapsed > Duration::from_secs(4) {
            return elapsed;
        }
        let measured = elapsed.as_nanos() as i64;
        let snapped = (measured + period / 2) / period * period;
        if snapped == 0 || (measured - snapped).abs() > period / 4 {
            return elapsed;
        }
        // Jitter cancels out within the bound. A display that is really off its rate pushes the
        // drift to the bound, and from there the excess goes into the frames.
        let drift = self.drift_ns + measured - snapped;
        self.drift_ns = drift.clamp(-period, period);
        Duration::from_nanos((snapped + drift - self.drift_ns).unsigned_abs())
    }
}
