//! Which revision of the rules the worlds follow that a game makes or reads within a request.
//!
//! A game carries out a request between two of its calls, so no scope of this library's spans it.
//! The requests that are out are listed here instead, and each call takes its revision from the list.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use lockstride::RULES_REVISION;
use lockstride::world::RevisionScope;

/// While this lives, its session's revision holds for the thread that took the request. It may be
/// dropped on any thread.
pub(crate) struct RequestRevision {
    id: u64,
}

struct Entry {
    id: u64,
    thread: ThreadId,
    revision: u32,
}

impl RequestRevision {
    pub(crate) fn begin(revision: u32) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        open_requests().push(Entry { id, thread: thread::current().id(), revision });
        Self { id }
    }
}

impl Drop for RequestRevision {
    fn drop(&mut self) {
        open_requests().retain(|entry| entry.id != self.id);
    }
}

/// Puts in force the revision of the newest request that this thread has out, or else the newest rules.
pub(crate) fn enter() -> RevisionScope {
    let requests = open_requests();
    let newest = requests.iter().rfind(|entry| entry.thread == thread::current().id());
    RevisionScope::enter(newest.map_or(RULES_REVISION, |entry| entry.revision))
}

/// Oldest first; at most one for each session.
fn open_requests() -> MutexGuard<'static, Vec<Entry>> {
    static REQUESTS: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
    REQUESTS.lock().unwrap_or_else(PoisonError::into_inner)
}
