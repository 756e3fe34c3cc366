//! How much of a frame may go to ticks.

use std::time::Duration;

/// Short enough that a window keeps answering while it catches up.
const LEAST: Duration = Duration::from_millis(30);
const MOST: Duration = Duration::from_millis(250);

/// A game whose own part of a frame is long, as with slow drawing or in a hidden tab, has few
/// frames. With a fixed budget it would fall behind for good, so ticks get half as long as that part.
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
        self.spent + more <= (self.own_parts[0].min(self.own_parts[1]) / 2).clamp(LEAST, MOST)
    }
}
