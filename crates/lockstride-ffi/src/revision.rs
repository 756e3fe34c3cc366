//! Which revision of the rules the worlds follow that a game makes or reads within a request.
//!
//! A game carries out a request between two of its calls, so no scope of this library's spans it.
//! The requests that are out are listed here instead, and each call takes its revision from the list.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use lockstride::RULES_REVISION;
use lockstride::world::RevisionScope;

/// While this lives, its session's revision holds for the thread that took the request. It may be
/// dropped on any thread.
pub(crate) struct RequestRevision {
    id: u64,
}

struct Entry {
    id: u64,
    thread: u64,
    revision: u32,
}

impl RequestRevision {
    pub(crate) fn begin(revision: u32) -> Self {
        let id = unique_number();
        open_requests().push(Entry { id, thread: this_thread(), revision });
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
    let newest = requests.iter().rfind(|entry| entry.thread == this_thread());
    RevisionScope::enter(newest.map_or(RULES_REVISION, |entry| entry.revision))
}

/// The list keeps its memory from request to request. Each session gives that back as it goes, so a
/// leak checker finds nothing once all are destroyed.
pub(crate) fn release_memory() {
    open_requests().shrink_to_fit();
}

/// Not `thread::current`, which allocates what a C program's main thread never frees.
fn this_thread() -> u64 {
    thread_local!(static THREAD: u64 = unique_number());
    THREAD.with(|number| *number)
}

fn unique_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Oldest first; at most one for each session.
fn open_requests() -> MutexGuard<'static, Vec<Entry>> {
    static REQUESTS: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
    REQUESTS.lock().unwrap_or_else(PoisonError::into_inner)
}
