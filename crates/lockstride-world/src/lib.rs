//! Deterministic maps, paths, crowds and spatial queries.

pub mod map;
pub mod nav;
