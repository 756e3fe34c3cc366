//! Journals in a page's storage. Their bytes are in IndexedDB, which holds any size and replaces in
//! one step, but answers later. So each also has a card in local storage, which answers at once.
//!
//! | module | job |
//! | --- | --- |
//! | `card` | a journal's cover, its age, and which tab has it open |
//! | `cards` | local storage, and keeping this tab's leases alive |
//! | `pieces` | a write's bytes, a little at a time |
//! | `database` | IndexedDB |
//! | `store` | the store itself, and the order of its work |
//!
//! A worker has no local storage, so there every write fails and nothing is listed.

mod card;
#[cfg(target_family = "wasm")]
mod cards;
#[cfg(target_family = "wasm")]
mod database;
#[cfg(target_family = "wasm")]
mod js;
mod pieces;
#[cfg(target_family = "wasm")]
mod store;

#[cfg(target_family = "wasm")]
pub(super) use store::BrowserJournals;
