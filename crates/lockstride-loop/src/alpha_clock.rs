//! `alpha` for a thread that draws at other moments than the simulation's frames.

use core::time::Duration;

/// Carries a frame's `alpha` forward in time. Hand it to the render thread with that frame's states.
///
/// It comes from [`FixedStep::alpha_clock`](crate::FixedStep::alpha_clock). The default stays at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AlphaClock {
    pub(crate) at: Duration,
    pub(crate) least: f32,
    pub(crate) ticks_owed: f32,
    pub(crate) ticks_per_second: f32,
}

impl AlphaClock {
    /// For a session's own clock, which counts in millionths of a tick.
    #[doc(hidden)]
    pub fn from_millionths(at: Duration, owed: i64, per_second: i64) -> Self {
        let [ticks_owed, ticks_per_second] = [owed, per_second].map(|it| it as f32 / 1e6);
        Self { at, least: ticks_owed, ticks_owed, ticks_per_second }
    }

    /// The `alpha` at `now`, on the clock that the stepper was given. It stops at 1.
    pub fn alpha_at(&self, now: Duration) -> f32 {
        let since = now.saturating_sub(self.at).as_secs_f32();
        (self.ticks_owed + since * self.ticks_per_second).clamp(self.least, 1.0)
    }
}
