//! The desktop: the game's folder, files that the player names, and hosting.

mod reading;
mod storage;

use archers_rules::Battle;
use lockstride::SessionBuilder;
use lockstride::net::RelayKeys;

pub(crate) use self::reading::{open_dropped, open_typed};
pub(crate) use self::storage::{Recording, Storage, TicketSlot};

pub(crate) const CAN_HOST: bool = true;

/// Gives the relay that it hosts a ticket's keys.
pub(crate) fn with_keys(builder: SessionBuilder<Battle>, keys: &[u8]) -> SessionBuilder<Battle> {
    builder.relay_keys(RelayKeys::from_bytes(keys).unwrap_or_else(|_| RelayKeys::generate()))
}

pub(crate) fn can_copy() -> bool {
    true
}
