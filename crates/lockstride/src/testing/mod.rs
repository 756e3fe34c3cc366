//! Tools for a game's own tests: a check for determinism, whole matches over a simulated network,
//! and desync reports as regression tests.

mod meter;
mod reproduce;
mod rig;
mod sites;
mod sync;
mod testbed;
mod twins;

pub use lockstride_proto::sim::{Link, LinkError, SimListener};
pub use reproduce::{Reproduction, desync_test, reproduce};
pub use rig::Rig;
pub use sync::{SyncTest, sync_test};
#[doc(hidden)]
pub use testbed::{Invitation, Pace, Testbed};
pub use twins::SyncError;
