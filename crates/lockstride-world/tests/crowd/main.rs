//! Units, orders, queries and snapshots, through the public API.

mod formations;
mod hostile;
mod meddling;
mod movement;
mod orders;
mod picks;
mod queries;
mod sight;
mod state;
mod steering;
mod structures;
mod throngs;
mod yard;
