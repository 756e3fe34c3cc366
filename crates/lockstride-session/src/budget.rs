//! How much of a frame may go to ticks.

use std::time::Duration;

use crate::stopwatch::{Stopwatch, Timed};

/// Short enough that a window keeps answering while it catches up.
const LEAST: Duration = Duration::from_millis(30);
const MOST: Duration = Duration::from_millis(250);
/// The tick cost is an average over about this many ticks.
const COST_MEMORY: u32 = 8;

/// Times the ticks, predicted or not, and says when a frame has had enough of them.
pub(crate) struct TickBudget {
    stopwatch: Box<dyn Stopwatch>,
    frame: FrameBudget,
    tick_cost: Duration,
    is_frame_full: bool,
    /// What it took to predict the tick that is being confirmed.
    prepaid: Option<Duration>,
    total_spent: Duration,
}

impl TickBudget {
    pub(crate) fn new(stopwatch: Box<dyn Stopwatch>) -> Self {
        Self {
            stopwatch,
            frame: FrameBudget::default(),
            tick_cost: Duration::ZERO,
            is_frame_full: false,
            prepaid: None,
            total_spent: Duration::ZERO,
        }
    }

    pub(crate) fn begin_frame(&mut self, now: Duration) {
        self.frame.begin_frame(now);
        self.is_frame_full = false;
    }

    /// A tick is the frame's last unless another is due and there is time for both.
    pub(crate) fn begin_tick(&mut self, has_more: bool, prepaid: Option<Duration>) {
        self.prepaid = prepaid;
        self.is_frame_full = !has_more || !self.frame.allows(2 * self.tick_cost);
        self.stopwatch.start();
    }

    pub(crate) fn end_tick(&mut self) {
        let timed = if self.prepaid.is_some() { Timed::Confirmation } else { Timed::Tick };
        let cost = self.stop(timed) + self.prepaid.unwrap_or_default();
        // One long tick, as when the process was suspended within it, doesn't make a slow machine.
        let counted = cost.min(4 * self.tick_cost + Duration::from_millis(50));
        self.tick_cost = (self.tick_cost * (COST_MEMORY - 1) + counted) / COST_MEMORY;
        self.is_frame_full |= !self.frame.allows(Duration::ZERO);
    }

    pub(crate) fn begin_prediction(&mut self) {
        self.stopwatch.start();
    }

    pub(crate) fn end_prediction(&mut self) -> Duration {
        self.stop(Timed::Prediction)
    }

    fn stop(&mut self, timed: Timed) -> Duration {
        let cost = self.stopwatch.stop(timed);
        self.frame.spend(cost);
        self.total_spent += cost;
        cost
    }

    pub(crate) fn frame_spent(&self) -> Duration {
        self.frame.spent
    }

    pub(crate) fn total_spent(&self) -> Duration {
        self.total_spent
    }

    pub(crate) fn is_frame_full(&self) -> bool {
        self.is_frame_full
    }

    pub(crate) fn tick_cost(&self) -> Duration {
        self.tick_cost
    }
}

/// A game whose own part of a frame is long, as with slow drawing or in a hidden tab, has few
/// frames. With a fixed budget it would fall behind for good, so ticks get 1.5 times that part:
/// about the share that they have at 60 frames a second.
#[derive(Default)]
struct FrameBudget {
    began: Option<Duration>,
    /// The game's own part of the last two frames. The shorter counts, as one may be a freeze.
    own_parts: [Duration; 2],
    spent: Duration,
}

impl FrameBudget {
    fn begin_frame(&mut self, now: Duration) {
        let length = now.saturating_sub(self.began.unwrap_or(now));
        self.own_parts = [length.saturating_sub(self.spent), self.own_parts[0]];
        self.began = Some(now);
        self.spent = Duration::ZERO;
    }

    fn spend(&mut self, time: Duration) {
        self.spent += time;
    }

    /// Whether the frame stays within its budget if it spends this much more.
    fn allows(&self, more: Duration) -> bool {
        let own_part = self.own_parts[0].min(self.own_parts[1]).min(MOST);
        self.spent + more <= (own_part * 3 / 2).clamp(LEAST, MOST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_that_draws_slowly_gains_on_the_match_in_bounded_frames() {
        let tick = Duration::from_millis(16);
        for drawing in [5, 16, 33, 60, 150].map(Duration::from_millis) {
            let (mut budget, mut now, mut ticks) = (FrameBudget::default(), Duration::ZERO, 0);
            while now < Duration::from_secs(10) {
                budget.begin_frame(now);
                while budget.allows(tick) {
                    budget.spend(tick);
                    ticks += 1;
                }
                assert!(budget.spent <= MOST);
                now += budget.spent + drawing;
            }
            assert!(ticks > 300, "{ticks} ticks while the match ran 200, drawing for {drawing:?}");
        }
    }
}
