//! Which revision of the rules the worlds that this thread makes or reads will follow.

use std::cell::Cell;
use std::marker::PhantomData;

use serde::{Serialize, Serializer};

/// The revision of the world's rules and layout that [`World::new`](crate::World::new) gives. A
/// world's snapshot starts with its own.
pub const RULES_REVISION: u32 = 2;

/// The first field of a world's state. It is read before the state, to tell which one follows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stamp<const REVISION: u32>;

impl<const REVISION: u32> Serialize for Stamp<REVISION> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(REVISION)
    }
}

thread_local! {
    static IN_FORCE: Cell<u32> = const { Cell::new(RULES_REVISION) };
}

/// While this lives, the worlds that its thread makes or reads follow a stored match's revision.
///
/// A replay calls `Game::start` again, so a session holds one during each call into the game.
#[doc(hidden)]
#[derive(Debug)]
#[must_use]
pub struct RevisionScope {
    outer: u32,
    this_thread: PhantomData<*const ()>,
}

impl RevisionScope {
    /// Puts `revision` in force, until the scope is dropped.
    pub fn enter(revision: u32) -> Self {
        Self { outer: IN_FORCE.replace(revision), this_thread: PhantomData }
    }

    /// Puts `revision` in force with no scope, for callers in other languages. Gives the last one.
    pub fn replace(revision: u32) -> u32 {
        IN_FORCE.replace(revision)
    }

    /// The revision in force on this thread.
    pub fn current() -> u32 {
        IN_FORCE.get()
    }
}

impl Drop for RevisionScope {
    fn drop(&mut self) {
        IN_FORCE.set(self.outer);
    }
}
