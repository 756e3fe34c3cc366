//! Tools for a game's own tests: a check for determinism, and whole matches over a simulated network.

mod rig;
mod sync;

pub use lockstride_proto::sim::{Link, LinkError};
pub use rig::Rig;
pub use sync::{SyncError, SyncTest, sync_test};
