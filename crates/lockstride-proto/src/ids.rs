//! The random names that a relay gives to rooms and their members.

use std::cmp::Ordering;
use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::keys::PublicKey;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RoomId(pub(crate) [u8; 16]);

/// What a room's id starts with. A lobby that is handed back keeps it, and gets a new ending, so
/// that an old lobby can never pass for the match that was started from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct RoomFamily(pub(crate) [u8; 12]);

/// One peer's membership of a room. It outlives connections and, by the seat token, processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct MemberId(pub(crate) [u8; 8]);

impl RoomId {
    pub(crate) fn new(family: RoomFamily, ending: [u8; 4]) -> Self {
        let mut id = [0; 16];
        id[..12].copy_from_slice(&family.0);
        id[12..].copy_from_slice(&ending);
        Self(id)
    }

    pub(crate) fn family(self) -> RoomFamily {
        RoomFamily(std::array::from_fn(|i| self.0[i]))
    }
}

impl MemberId {
    /// Of the holder of a ticket with this identity.
    pub(crate) fn of(room: RoomId, identity: &str) -> Self {
        let place = [&room.family().0, identity.as_bytes()].concat();
        let hash = blake3::derive_key("lockstride member of a ticket", &place);
        Self(std::array::from_fn(|i| hash[i]))
    }
}

impl RoomFamily {
    /// It names the key of the relay that makes the room, so that no other can pose as that one.
    pub(crate) fn new(salt: [u8; 4], founder: PublicKey) -> Self {
        let hash = blake3::keyed_hash(&founder.0, &salt);
        Self(std::array::from_fn(|i| if i < 4 { salt[i] } else { hash.as_bytes()[i] }))
    }

    pub(crate) fn is_of(self, founder: PublicKey) -> bool {
        self == Self::new(std::array::from_fn(|i| self.0[i]), founder)
    }

    /// Every id that starts with it.
    pub(crate) fn ids(self) -> RangeInclusive<RoomId> {
        RoomId::new(self, [0; 4])..=RoomId::new(self, [u8::MAX; 4])
    }
}

/// The order of its bytes, without a call to `memcmp`: a relay looks a room up for each datagram.
impl Ord for RoomId {
    fn cmp(&self, other: &Self) -> Ordering {
        u128::from_be_bytes(self.0).cmp(&u128::from_be_bytes(other.0))
    }
}

impl PartialOrd for RoomId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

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
