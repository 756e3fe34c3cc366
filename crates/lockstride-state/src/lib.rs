//! Containers, snapshots, hashes and field listings for deterministic game state.
//!
//! A state implements serde's traits and nothing else. The containers here keep a stable order
//! and survive a [`snapshot`] exactly, down to the ids that they will give out next. When two
//! states' hashes differ, [`diff`] on a [`Listing`] of each names the fields.

#![warn(missing_debug_implementations)]

#[cfg(target_endian = "big")]
compile_error!("columns are written as they lie in memory, which must be little-endian");

mod arena;
mod bytes;
mod column;
mod element;
mod id;
mod id_set;
mod ids;
mod layout;
mod listing;
mod object;
mod packed;
mod path;
pub mod snapshot;

pub use arena::{Arena, ArenaIter, ArenaIterMut};
pub use column::Column;
pub use element::Element;
pub use id::Id;
pub use id_set::IdSet;
pub use ids::Ids;
#[doc(hidden)]
pub use layout::{Layout, StateWriter};
pub use listing::{Difference, DifferenceKind, Listing, ListingBuilder, diff};
pub use object::{Object, Progress, Scope};
pub use packed::Packed;
