//! Carries what ticks emit for sound and effects to the view, once each.

use std::collections::VecDeque;

/// How a tick came to run, so that the view can skip the sounds of a past that it is racing through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Playback {
    /// On time.
    #[default]
    Live,
    /// Late, on the way back to the present.
    CatchingUp,
    /// On the way to a chosen tick.
    Seeking,
}

/// An event, with the tick that emitted it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Emitted<E> {
    /// The tick that emitted it.
    pub tick: u64,
    /// How that tick came to run.
    pub playback: Playback,
    /// What the game emitted.
    pub event: E,
}

/// Holds each tick's events until the view takes them, whether a frame ran no tick or many.
///
/// A tick that is simulated again, as after loading an older snapshot, emits nothing the second time.
///
/// ```
/// use lockstride_loop::{EventQueue, Playback};
///
/// let mut events = EventQueue::new();
/// events.record(0, Playback::CatchingUp, ["twang"]);
/// events.record(1, Playback::Live, ["thud"]);
/// events.record(1, Playback::Live, ["thud"]);
///
/// let live = events.drain().filter(|emitted| emitted.playback == Playback::Live);
/// assert_eq!(live.map(|emitted| emitted.event).collect::<Vec<_>>(), ["thud"]);
/// ```
#[derive(Clone, Debug)]
pub struct EventQueue<E> {
    waiting: VecDeque<Emitted<E>>,
    limit: usize,
    /// The ticks before this one have been recorded.
    next_tick: u64,
    lost: u64,
}

impl<E> EventQueue<E> {
    /// A queue for up to 1,048,576 events.
    pub fn new() -> Self {
        Self::with_limit(1 << 20)
    }

    /// A queue for up to `limit` events. Beyond that the oldest go, and count as [`lost`](Self::lost).
    pub fn with_limit(limit: usize) -> Self {
        Self { waiting: VecDeque::new(), limit: limit.max(1), next_tick: 0, lost: 0 }
    }

    /// Adds all the events of `tick`, unless it or a later tick has been recorded.
    pub fn record(&mut self, tick: u64, playback: Playback, events: impl IntoIterator<Item = E>) {
        if tick < self.next_tick {
            return;
        }
        self.next_tick = tick.saturating_add(1);
        for event in events {
            if self.waiting.len() == self.limit {
                self.waiting.pop_front();
                self.lost += 1;
            }
            self.waiting.push_back(Emitted { tick, playback, event });
        }
    }

    /// Lets the ticks from `tick` on emit again, as after seeking backwards, and forgets their
    /// waiting events.
    pub fn rewind(&mut self, tick: u64) {
        self.next_tick = self.next_tick.min(tick);
        self.waiting.retain(|emitted| emitted.tick < tick);
    }

    /// Takes the waiting events, oldest first. Those that the iterator doesn't reach keep waiting.
    pub fn drain(&mut self) -> impl Iterator<Item = Emitted<E>> {
        core::iter::from_fn(|| self.waiting.pop_front())
    }

    /// The waiting events, oldest first, for several readers before one [`clear`](Self::clear).
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Emitted<E>> {
        self.waiting.iter()
    }

    /// Counts the waiting events as delivered.
    pub fn clear(&mut self) {
        self.waiting.clear();
    }

    /// How many events the limit has pushed out.
    pub fn lost(&self) -> u64 {
        self.lost
    }
}

impl<E> Default for EventQueue<E> {
    fn default() -> Self {
        Self::new()
    }
}
