//! A token bucket, for every limit on a rate.

use std::time::Duration;

/// Allows `per_second` units a second on average, and `burst` at once.
#[derive(Clone, Debug)]
pub(crate) struct Bucket {
    per_second: u32,
    burst: u32,
    /// When all that was spent has been earned back.
    full_at: Duration,
}

impl Bucket {
    pub(crate) fn new(per_second: u32, burst: u32) -> Self {
        Self { per_second: per_second.max(1), burst, full_at: Duration::ZERO }
    }

    /// Spends `amount` unless the bucket is empty. The last spending may overdraw it, so that an
    /// amount above the burst passes too.
    pub(crate) fn spend(&mut self, now: Duration, amount: u32) -> bool {
        if self.full_at.saturating_sub(now) >= self.time_to_earn(self.burst) {
            return false;
        }
        self.full_at = self.full_at.max(now) + self.time_to_earn(amount);
        true
    }

    fn time_to_earn(&self, amount: u32) -> Duration {
        Duration::from_nanos(
            u64::from(amount) * (1_000_000_000 / u64::from(self.per_second)).max(1),
        )
    }
}
