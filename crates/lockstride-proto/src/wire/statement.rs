//! Everything that is signed. One enum keeps a signature for one purpose from passing for another.

use serde::Serialize;

use super::codec::encode;
use crate::ids::{MemberId, RoomId};
use crate::keys::PublicKey;

/// `T` is the charter, the ledger, the dispute or the address.
#[derive(Serialize)]
pub(crate) enum Statement<T> {
    /// By a member: it wants to enter its room at this relay.
    Pass {
        room: RoomId,
        member: MemberId,
        relay: PublicKey,
    },
    /// By a voter: this relay is to carry the match, and no relay of an earlier term.
    Vote {
        room: RoomId,
        term: u32,
        relay: PublicKey,
    },
    /// The rest are by a relay.
    Charter(T),
    Ledger(T),
    Dispute(RoomId, T),
    /// It can be reached at this address.
    Site(T),
}

impl<T: Serialize> Statement<T> {
    pub(crate) fn bytes(&self) -> Vec<u8> {
        encode(&("lockstride", self))
    }
}
