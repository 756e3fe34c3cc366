//! Spectators, as everyone in a room knows them.

use serde::{Deserialize, Serialize};

use crate::ids::MemberId;

/// Names a spectator for as long as it watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SpectatorId(pub(crate) MemberId);

impl SpectatorId {
    #[doc(hidden)]
    pub fn from_bits(bits: u64) -> Self {
        Self(MemberId(bits.to_le_bytes()))
    }

    #[doc(hidden)]
    pub fn to_bits(self) -> u64 {
        u64::from_le_bytes(self.0.0)
    }
}

/// Someone who watches, without a seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spectator {
    /// What the owner removes it by.
    pub id: SpectatorId,
    /// Its name, which may be empty. It holds no control characters.
    pub name: String,
}
