//! Containers, snapshots, hashes and field listings for deterministic game state.
