//! What a loop tells a game about one update.

use core::time::Duration;

use crate::Playback;

/// One update that a game should run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub(crate) tick: u64,
    pub(crate) duration: Duration,
    pub(crate) playback: Playback,
}

impl Step {
    /// How many updates came before this one.
    pub fn tick(self) -> u64 {
        self.tick
    }

    /// The game time that it covers. At a fixed rate, a second's steps add up to exactly a second, so
    /// they may differ by a nanosecond.
    pub fn duration(self) -> Duration {
        self.duration
    }

    /// [`Playback::CatchingUp`] if it runs over a quarter of a second late, else [`Playback::Live`].
    pub fn playback(self) -> Playback {
        self.playback
    }
}
