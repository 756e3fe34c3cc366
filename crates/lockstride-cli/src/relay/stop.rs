//! What ends a relay: signals, or a drain that has run its course.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use lockstride_net::RelayServer;
use signal_hook::consts::{SIGINT, SIGTERM};
use tracing::{info, warn};

const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// Shared by the main thread and those that help it.
#[derive(Default)]
pub(super) struct Stop {
    /// The signals that have come and are not yet acted on.
    terminate: Arc<AtomicBool>,
    interrupt: Arc<AtomicBool>,
    /// Whoever sets it starts the drain.
    pub(super) is_draining: AtomicBool,
    has_served: Mutex<bool>,
    served: Condvar,
}

impl Stop {
    pub(super) fn watch_signals() -> std::io::Result<Self> {
        let stop = Self::default();
        signal_hook::flag::register(SIGTERM, stop.terminate.clone())?;
        signal_hook::flag::register(SIGINT, stop.interrupt.clone())?;
        Ok(stop)
    }

    pub(super) fn is_signalled(&self) -> bool {
        self.terminate.load(Ordering::Relaxed) || self.interrupt.load(Ordering::Relaxed)
    }

    /// Returns when the relay should stop.
    pub(super) fn serve(&self, server: &RelayServer, drain_time: Duration) -> anyhow::Result<()> {
        let result = self.wait_and_drain(server, drain_time);
        *self.has_served.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.served.notify_all();
        result
    }

    /// Sleeps that long, unless [`serve`](Self::serve) returns first.
    pub(super) fn has_served_within(&self, time: Duration) -> bool {
        let has_served = self.has_served.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.served.wait_timeout_while(has_served, time, |has_served| !*has_served);
        *waited.unwrap_or_else(PoisonError::into_inner).0
    }

    #[expect(clippy::disallowed_methods, reason = "a drain's time limit is real time")]
    fn wait_and_drain(&self, server: &RelayServer, drain_time: Duration) -> anyhow::Result<()> {
        // Kubernetes' SIGTERM follows a deletion, and is then still the first signal.
        let mut signals = 0;
        let mut draining_since = None;
        loop {
            signals += u32::from(self.terminate.swap(false, Ordering::Relaxed));
            if signals > 1 || self.interrupt.load(Ordering::Relaxed) {
                return Ok(());
            }
            let is_draining = signals > 0 || self.is_draining.load(Ordering::Relaxed);
            let begins = is_draining && draining_since.is_none();
            if begins {
                self.is_draining.store(true, Ordering::Relaxed);
                server.drain();
                draining_since = Some(Instant::now());
            }
            let matches = server.metrics().context("the relay's thread has failed")?.matches;
            if begins {
                info!(matches, "draining for up to {drain_time:?}; a second signal stops at once");
            }
            match draining_since {
                Some(_) if matches == 0 => return Ok(()),
                Some(since) if since.elapsed() >= drain_time => {
                    warn!(matches, "the drain's time is up");
                    return Ok(());
                }
                _ => std::thread::sleep(CHECK_INTERVAL),
            }
        }
    }
}
