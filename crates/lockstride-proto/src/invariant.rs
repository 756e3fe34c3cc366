//! Invariants: what holds of a peer and a relay between any two calls, whatever the network does.
//!
//! Each type states its own in a `check_invariants` method. The simulator, the tests and the fuzzers
//! call those after every step. A game doesn't, so they cost it nothing.

/// An invariant that doesn't hold. It is a bug in the engine, never bad input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invariant: {0}")]
pub struct Violation(pub String);

/// Returns a [`Violation`] from the calling function unless the condition holds.
#[macro_export]
macro_rules! invariant {
    ($holds:expr, $($what:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::Violation(format!($($what)+)));
        }
    };
}

/// What a counter that may only grow stood at when it was last checked.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Watermark(u64);

impl Watermark {
    pub(crate) fn check(&mut self, what: &str, now: u64) -> Result<(), Violation> {
        let before = std::mem::replace(&mut self.0, now);
        invariant!(before <= now, "{what} went back from {before} to {now}");
        Ok(())
    }
}
