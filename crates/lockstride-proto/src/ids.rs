//! The random names that a relay gives to rooms and their members.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RoomId(pub(crate) [u8; 16]);

/// One peer's membership of a room. It outlives connections and, by the seat token, processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct MemberId(pub(crate) [u8; 8]);

impl fmt::Display for RoomId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        abbreviate(&self.0, f)
    }
}

impl fmt::Display for MemberId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        abbreviate(&self.0, f)
    }
}

/// Enough to tell them apart in a trace.
fn abbreviate(id: &[u8], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    id[..4].iter().try_for_each(|byte| write!(f, "{byte:02x}"))
}
