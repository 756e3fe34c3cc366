//! What a snapshot may hold.

/// How deep [`read`](super::read) lets values nest. Each struct, enum, option and collection is a level.
pub const MAX_DEPTH: usize = 128;

/// How many items that take no bytes, such as those of a `Vec<()>`, [`read`](super::read) accepts in all.
pub const MAX_EMPTY_ITEMS: usize = 65_536;
