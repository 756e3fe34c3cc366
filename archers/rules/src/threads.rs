//! How many threads step each battle's world. It changes no result, so it is no part of the state.

use std::sync::atomic::{AtomicUsize, Ordering};

use lockstride::world::World;

static THREADS: AtomicUsize = AtomicUsize::new(1);

/// Has every battle in this process step its world on `count` threads, from 1 to 64.
pub fn set_threads(count: usize) {
    THREADS.store(count.clamp(1, 64), Ordering::Relaxed);
}

pub(crate) fn apply(world: &mut World) {
    world.set_threads(THREADS.load(Ordering::Relaxed));
}
