//! Whether what a player saw in a predicted state has come true.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

/// Tells whether units that were seen in the drawn state keep their ids.
///
/// An id that a predicted tick gave out may go to another unit after a rollback. So keep a sighting
/// with the ids that a player has picked, and trust them only once it is confirmed. It follows
/// its session by itself, on any thread.
#[derive(Clone, Debug)]
pub struct IdSighting(Arc<AtomicU8>);

/// What has become of a [`IdSighting`]. Only `Open` ever changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The tick that made the units is still only predicted.
    Open,
    /// It has been confirmed, so their ids are theirs for good.
    Confirmed,
    /// It was rolled back, so their ids may be others' now.
    Cancelled,
}

impl IdSighting {
    pub(crate) fn new(fate: Fate) -> Self {
        Self(Arc::new(AtomicU8::new(fate as u8)))
    }

    /// What has become of it, as of the session's last update.
    pub fn fate(&self) -> Fate {
        [Fate::Open, Fate::Confirmed, Fate::Cancelled][usize::from(self.0.load(Ordering::Relaxed))]
    }

    pub(super) fn decide(&self, fate: Fate) {
        self.0.store(fate as u8, Ordering::Relaxed);
    }
}
