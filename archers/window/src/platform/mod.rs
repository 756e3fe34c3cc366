//! What differs between the desktop and a browser: files, threads and hosting. Both halves have
//! the same names.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod files;

#[cfg(target_family = "wasm")]
use self::browser as system;
#[cfg(target_family = "wasm")]
pub(crate) use self::browser::open_chosen;
#[cfg(not(target_family = "wasm"))]
use self::desktop as system;
#[cfg(not(target_family = "wasm"))]
pub(crate) use self::desktop::open_typed;
pub(crate) use self::files::{Listed, NamedMap, Opened, Pending, Wanted};
pub(crate) use self::system::{
    CAN_HOST, Recording, Storage, TicketSlot, can_copy, open_dropped, with_keys,
};
