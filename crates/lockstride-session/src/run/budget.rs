//! How much of a frame may go to ticks.

use std::time::Duration;

/// Short enough that a window keeps answering while it catches up.
const LEAST: Duration = Duration::from_millis(30);
const MOST: Duration = Duration::from_millis(250);

/// A game whose own part of a frame is long, as with slow drawing or in a hidden tab, has few
/// frames. With a fixed budget it would fall behind for good, so ticks get 1.5 times that part:
/// about the share that they have at 60 frames a second.
#[derive(Default)]
pub(super) struct FrameBudget {
    began: Option<Duration>,
    /// The game's own part of the last two frames. The shorter counts, as one may be a freeze.
    own_parts: [Duration; 2],
    spent: Duration,
}

impl FrameBudget {
    pub(super) fn begin_frame(&mut self, now: Duration) {
        let length = now.saturating_sub(self.began.replace(now).unwrap_or(now));
        self.own_parts =
            [length.saturating_sub(std::mem::take(&mut self.spent)), self.own_parts[0]];
    }

    pub(super) fn spend(&mut self, time: Duration) {
        self.spent += time;
    }

    /// Whether the frame stays within its budget if it spends this much more.
    pub(super) fn allows(&self, more: Duration) -> bool {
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
