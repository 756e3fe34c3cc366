//! Where a loop that owns its thread gets the time.

use core::time::Duration;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
use std::time::Instant;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use web_time::Instant;

/// A source of time that can be waited on.
pub trait Clock {
    /// The time since any fixed origin.
    fn now(&self) -> Duration;

    /// Waits for about `time`.
    fn sleep(&self, time: Duration);
}

/// The machine's monotonic clock, counted from when this was made. Copies share that origin.
///
/// A page can't sleep, so in a browser [`sleep`](Clock::sleep) spins. There, only read it, in each
/// `requestAnimationFrame`.
#[derive(Clone, Copy, Debug)]
pub struct SystemClock(Instant);

/// A clock that moves only when told to, for tests. Clones share one time, which stops at 584 years.
#[derive(Clone, Debug, Default)]
pub struct VirtualClock(Arc<VirtualTime>);

#[derive(Debug, Default)]
struct VirtualTime {
    now_ns: AtomicU64,
    asleep_ns: AtomicU64,
}

impl SystemClock {
    /// A clock that reads zero now.
    #[allow(clippy::disallowed_methods, reason = "this is where real time comes in")]
    pub fn new() -> Self {
        Self(Instant::now())
    }
}

impl Default for SystemClock {
    fn default() -> Self {
        Self::new()
    }
}

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }

    fn sleep(&self, time: Duration) {
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            let start = self.now();
            while self.now() - start < time {}
        } else {
            // No spinning: it would cost battery, and a stepper takes oversleep off the next wait.
            std::thread::sleep(time);
        }
    }
}

impl VirtualClock {
    /// A clock that reads zero.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets `time` pass, as work would.
    pub fn advance(&self, time: Duration) {
        add(&self.0.now_ns, time);
    }

    /// How much of its time has passed in [`Clock::sleep`].
    pub fn time_asleep(&self) -> Duration {
        Duration::from_nanos(self.0.asleep_ns.load(Ordering::Relaxed))
    }
}

impl Clock for VirtualClock {
    fn now(&self) -> Duration {
        Duration::from_nanos(self.0.now_ns.load(Ordering::Relaxed))
    }

    fn sleep(&self, time: Duration) {
        add(&self.0.asleep_ns, time);
        self.advance(time);
    }
}

fn add(total_ns: &AtomicU64, time: Duration) {
    let ns = time.as_nanos().try_into().unwrap_or(u64::MAX);
    let saturating_add = |total: u64| Some(total.saturating_add(ns));
    // The closure never declines, so this can't fail.
    let _ = total_ns.fetch_update(Ordering::Relaxed, Ordering::Relaxed, saturating_add);
}
