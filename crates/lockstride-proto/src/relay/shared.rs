//! What the shards of one relay have in common, and which rooms are whose.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::ids::RoomFamily;

/// One value for all of a relay's shards. It is locked for a single call at a time.
#[derive(Default)]
pub(super) struct Shared<T>(Arc<Mutex<T>>);

/// Which of a relay's shards this is.
#[derive(Clone, Copy)]
pub(super) struct Shard {
    pub(super) index: usize,
    pub(super) count: usize,
}

impl<T> Shared<T> {
    pub(super) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl Shard {
    pub(super) const ONLY: Self = Self { index: 0, count: 1 };

    /// A room's id says which shard has it, so a token finds it even after a restart.
    pub(super) fn home_of(self, family: RoomFamily) -> usize {
        let [a, b, ..] = family.0;
        usize::from(u16::from_le_bytes([a, b])) % self.count
    }

    pub(super) fn is_home_of(self, family: RoomFamily) -> bool {
        self.home_of(family) == self.index
    }
}
