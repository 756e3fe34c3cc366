//! How deep a prediction this machine can afford. It gives way quickly, and recovers slowly.

use std::time::Duration;

use crate::options::MAX_PREDICTION_DEPTH;

/// A whole rollback has to fit in this, as it holds up one frame.
const LONGEST_ROLLBACK: Duration = Duration::from_millis(50);
const PERIOD: Duration = Duration::from_millis(500);
/// Ticks that take more than this share of a period cost a third of the depth.
const OVERLOAD_PERCENT: u32 = 70;
/// Below this share, it grows by a tick.
const RELIEF_PERCENT: u32 = 50;

pub(super) struct Allowance {
    depth: u64,
    period_began: Duration,
    spent_before: Duration,
}

impl Allowance {
    pub(super) fn new() -> Self {
        Self {
            depth: MAX_PREDICTION_DEPTH.into(),
            period_began: Duration::ZERO,
            spent_before: Duration::ZERO,
        }
    }

    /// The most ticks to be ahead by. `spent` is what all ticks so far have taken, predicted or not.
    pub(super) fn review(
        &mut self,
        now: Duration,
        spent: Duration,
        tick_cost: Duration,
        depth: u64,
    ) -> u64 {
        let length = now.saturating_sub(self.period_began);
        if length >= PERIOD {
            let busy = spent - std::mem::replace(&mut self.spent_before, spent);
            self.period_began = now;
            if busy > length * OVERLOAD_PERCENT / 100 && depth > 0 {
                self.depth = self.depth.min(depth) * 2 / 3;
            } else if busy < length * RELIEF_PERCENT / 100 {
                self.depth = (self.depth + 1).min(MAX_PREDICTION_DEPTH.into());
            }
        }
        self.depth.min((LONGEST_ROLLBACK.as_nanos() / tick_cost.as_nanos().max(1)) as u64)
    }
}
