//! A browser: the page's storage, and files that are dropped on it, chosen or downloaded.

mod reading;
mod recording;
mod script;
mod storage;

use archers_rules::Battle;
use lockstride::SessionBuilder;

pub(crate) use self::reading::{open_chosen, open_dropped};
pub(crate) use self::recording::Recording;
pub(crate) use self::storage::{Storage, TicketSlot};

pub(crate) const CAN_HOST: bool = false;

/// A browser hosts no relay.
pub(crate) fn with_keys(builder: SessionBuilder<Battle>, _: &[u8]) -> SessionBuilder<Battle> {
    builder
}

/// Only a secure page may write to the clipboard.
pub(crate) fn can_copy() -> bool {
    web_sys::window().is_some_and(|window| window.is_secure_context())
}
