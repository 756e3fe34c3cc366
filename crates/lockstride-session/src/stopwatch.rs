//! Measuring what a tick costs. It decides how a match is paced, never what it computes.

use std::time::Duration;

use web_time::Instant;

/// What a stopwatch has timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timed {
    /// A whole tick of the main state.
    Tick,
    /// The copy and the step of a predicted tick.
    Prediction,
    /// The rest of a tick that was predicted: its snapshot and its hash.
    Confirmation,
}

/// Times one tick after another.
pub trait Stopwatch: Send + Sync {
    /// A tick begins.
    fn start(&mut self);

    /// It has ended, and took this long.
    fn stop(&mut self, timed: Timed) -> Duration;
}

/// Reads the machine's clock.
#[derive(Default)]
pub struct SystemStopwatch(Option<Instant>);

impl Stopwatch for SystemStopwatch {
    #[allow(clippy::disallowed_methods, reason = "a tick's cost is no simulation result")]
    fn start(&mut self) {
        self.0 = Some(Instant::now());
    }

    fn stop(&mut self, _: Timed) -> Duration {
        self.0.take().map_or(Duration::ZERO, |start| start.elapsed())
    }
}
