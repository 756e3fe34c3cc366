//! Frame statistics, for a HUD or a log.

use core::time::Duration;

const WINDOW: usize = 128;

/// Totals since the start, and frame times over the last 128 frames.
#[derive(Clone, Debug)]
pub struct FrameStats {
    pub(crate) frames: u64,
    pub(crate) ticks: u64,
    pub(crate) dropped: Duration,
    pub(crate) blocked: Duration,
    /// A ring: the next frame time goes at `timed % WINDOW`.
    times_ns: [u64; WINDOW],
    timed: u64,
}

impl FrameStats {
    /// Frames begun.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Ticks taken.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Game time that was given up because it could not be caught up with.
    pub fn dropped_time(&self) -> Duration {
        self.dropped
    }

    /// Real time spent waiting for a tick that was due but blocked.
    pub fn blocked_time(&self) -> Duration {
        self.blocked
    }

    /// The mean of the recent frame times; zero before the second frame.
    pub fn mean_frame_time(&self) -> Duration {
        let recent = self.recent();
        let total: u128 = recent.iter().copied().map(u128::from).sum();
        Duration::from_nanos((total / recent.len().max(1) as u128) as u64)
    }

    /// The time that `percent` of the recent frames stayed within: 50 is the median, 100 the worst.
    pub fn frame_time_percentile(&self, percent: u8) -> Duration {
        let count = self.recent().len();
        if count == 0 {
            return Duration::ZERO;
        }
        let rank = (count * usize::from(percent)).div_ceil(100).clamp(1, count);
        let mut times_ns = self.times_ns;
        Duration::from_nanos(*times_ns[..count].select_nth_unstable(rank - 1).1)
    }

    /// Frames a second over the recent frames; zero until time has passed.
    pub fn frames_per_second(&self) -> f32 {
        let mean = self.mean_frame_time();
        if mean.is_zero() { 0.0 } else { mean.as_secs_f32().recip() }
    }

    pub(crate) fn new() -> Self {
        let (dropped, blocked) = (Duration::ZERO, Duration::ZERO);
        Self { frames: 0, ticks: 0, dropped, blocked, times_ns: [0; WINDOW], timed: 0 }
    }

    pub(crate) fn record_frame_time(&mut self, time: Duration) {
        let slot = (self.timed % WINDOW as u64) as usize;
        self.times_ns[slot] = time.as_nanos().try_into().unwrap_or(u64::MAX);
        self.timed += 1;
    }

    fn recent(&self) -> &[u64] {
        &self.times_ns[..self.timed.min(WINDOW as u64) as usize]
    }
}
