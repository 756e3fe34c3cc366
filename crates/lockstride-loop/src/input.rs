//! Carries input from the frame that read it to one tick.

use core::{error, fmt};
use std::collections::VecDeque;

/// Holds input until a tick takes it, so that a key press counts once whether its frame runs no tick
/// or five.
///
/// ```
/// use lockstride_loop::InputQueue;
///
/// let mut keys = InputQueue::new();
/// keys.push('j')?;
/// assert_eq!(keys.drain().collect::<String>(), "j"); // The first tick after the press.
/// assert_eq!(keys.drain().count(), 0); // The second.
/// # Ok::<(), lockstride_loop::QueueFull<char>>(())
/// ```
#[derive(Clone, Debug)]
pub struct InputQueue<T> {
    waiting: VecDeque<T>,
    limit: usize,
}

/// An [`InputQueue`] was at its limit, and gives the input back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueueFull<T> {
    input: T,
    limit: usize,
}

impl<T> InputQueue<T> {
    /// A queue for up to 4,096 inputs.
    pub fn new() -> Self {
        Self::with_limit(4096)
    }

    /// A queue for up to `limit` inputs.
    pub fn with_limit(limit: usize) -> Self {
        Self { waiting: VecDeque::new(), limit }
    }

    /// Adds an input for the next tick. It never waits.
    ///
    /// # Errors
    /// The queue is at its limit, as it may be after a long pause.
    pub fn push(&mut self, input: T) -> Result<(), QueueFull<T>> {
        if self.waiting.len() >= self.limit {
            return Err(QueueFull { input, limit: self.limit });
        }
        self.waiting.push_back(input);
        Ok(())
    }

    /// Takes the waiting inputs, oldest first. Those that the iterator doesn't reach keep waiting.
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        core::iter::from_fn(|| self.waiting.pop_front())
    }

    /// How many inputs are waiting.
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Whether no input is waiting.
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}

impl<T> Default for InputQueue<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> QueueFull<T> {
    /// The input that was refused.
    pub fn into_input(self) -> T {
        self.input
    }
}

impl<T> fmt::Display for QueueFull<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the input queue is full: {} inputs are waiting for a tick", self.limit)
    }
}

impl<T: fmt::Debug> error::Error for QueueFull<T> {}
