//! Hands whole frames from a simulation thread to a render thread, where neither waits.
//!
//! This is a triple buffer. Each side owns one frame, and the third lies in a slot between them. To
//! exchange, a side puts its frame in its own slot, swaps slot numbers with the middle in one atomic
//! operation, and takes the frame from the slot that it got. A slot has one owner at a time, so its
//! lock is never contended: it is there only so that no `unsafe` is needed.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};

/// Set beside the middle slot's number while it holds a frame that the reader hasn't seen.
const FRESH: u8 = 0b100;

/// Makes the two ends of a hand-off. Its three buffers start as `initial` and are reused for good.
///
/// The reader gets the newest whole frame and skips those it was too slow for, so send what must
/// arrive exactly once, such as commands and events, through a channel.
///
/// ```
/// let (mut writer, mut reader) = lockstride_loop::handoff(vec![0; 3]);
/// std::thread::spawn(move || {
///     for tick in 1..=100 {
///         writer.stale_mut().fill(tick);
///         writer.publish();
///     }
/// });
/// while reader.is_connected() {
///     let frame = reader.latest();
///     assert_eq!(frame[0], frame[2]);
/// }
/// assert_eq!(reader.latest(), &[100; 3]);
/// ```
pub fn handoff<T: Clone>(initial: T) -> (FrameWriter<T>, FrameReader<T>) {
    let frame = || Some(Box::new(initial.clone()));
    let shared = Arc::new(Shared {
        slots: [Mutex::new(None), Mutex::new(None), Mutex::new(frame())],
        middle: AtomicU8::new(2),
        ends: AtomicU8::new(2),
    });
    let end = |slot| End { shared: Arc::clone(&shared), slot, frame: frame() };
    (FrameWriter(end(0)), FrameReader(end(1)))
}

/// The simulation's end of a [`handoff()`].
#[derive(Debug)]
pub struct FrameWriter<T>(End<T>);

/// The renderer's end of a [`handoff()`].
#[derive(Debug)]
pub struct FrameReader<T>(End<T>);

impl<T> FrameWriter<T> {
    /// The buffer to write the next frame in. It holds some older frame, so overwrite all of it.
    pub fn stale_mut(&mut self) -> &mut T {
        self.0.frame.as_mut().expect("an end holds a frame between exchanges")
    }

    /// Makes what was written the newest frame.
    pub fn publish(&mut self) {
        self.0.exchange(FRESH);
    }

    /// Publishes a copy of `frame`, made with [`Clone::clone_from`] so that it can reuse memory.
    pub fn publish_copy(&mut self, frame: &T)
    where
        T: Clone,
    {
        self.stale_mut().clone_from(frame);
        self.publish();
    }

    /// Whether the reader still exists.
    pub fn is_connected(&self) -> bool {
        self.0.is_connected()
    }
}

impl<T> FrameReader<T> {
    /// The newest published frame. It stays as it is for as long as it is borrowed.
    pub fn latest(&mut self) -> &T {
        if self.has_new_frame() {
            self.0.exchange(0);
        }
        self.0.frame.as_ref().expect("an end holds a frame between exchanges")
    }

    /// Whether a frame has been published since the last [`latest`](Self::latest).
    pub fn has_new_frame(&self) -> bool {
        self.0.shared.middle.load(Ordering::Relaxed) & FRESH != 0
    }

    /// Whether the writer still exists. Its last frame can be read either way.
    pub fn is_connected(&self) -> bool {
        self.0.is_connected()
    }
}

#[derive(Debug)]
struct Shared<T> {
    slots: [Mutex<Option<Box<T>>>; 3],
    middle: AtomicU8,
    ends: AtomicU8,
}

#[derive(Debug)]
struct End<T> {
    shared: Arc<Shared<T>>,
    slot: u8,
    frame: Option<Box<T>>,
}

impl<T> End<T> {
    fn exchange(&mut self, mark: u8) {
        self.swap_frame_with_slot();
        self.slot = self.shared.middle.swap(self.slot | mark, Ordering::AcqRel) & !FRESH;
        self.swap_frame_with_slot();
    }

    fn swap_frame_with_slot(&mut self) {
        let slot = &self.shared.slots[usize::from(self.slot)];
        core::mem::swap(&mut self.frame, &mut slot.try_lock().expect("a slot has one owner"));
    }

    fn is_connected(&self) -> bool {
        self.shared.ends.load(Ordering::Acquire) == 2
    }
}

impl<T> Drop for End<T> {
    fn drop(&mut self) {
        // Release, so that a reader who sees the writer gone also sees its last frame.
        self.shared.ends.fetch_sub(1, Ordering::Release);
    }
}
