//! Units, orders, queries and snapshots, through the public API.

mod hostile;
mod movement;
mod orders;
mod queries;
mod state;
mod yard;
