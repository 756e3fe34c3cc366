//! Waiting on real sockets and processes, for the tests of this crate and of those above it.

use std::time::{Duration, Instant};

/// Polls until there is a value. The limit only keeps a broken test from hanging.
#[track_caller]
#[expect(clippy::disallowed_methods, reason = "sockets run on real time")]
pub fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(30), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}
