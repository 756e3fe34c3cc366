//! The crate as a game uses it. Whole matches with faults are tested in lockstride-sim.

mod desync_fields;
mod layouts;
mod misreads;
mod old_versions;
mod panics;
#[cfg(feature = "net")]
mod quick_match;
#[cfg(feature = "world")]
mod revisions;
#[cfg(feature = "net")]
mod sockets;
mod sync_test;
mod versions;
