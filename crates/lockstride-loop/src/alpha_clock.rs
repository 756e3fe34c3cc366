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
    /// The `alpha` at `now`, on the clock that the stepper was given. It stops at 1.
    pub fn alpha_at(&self, now: Duration) -> f32 {
        let since = now.saturating_sub(self.at).as_secs_f32();
        (self.ticks_owed + since * self.ticks_per_second).clamp(self.least, 1.0)
    }
}
