//! Everything that crosses the network. The order of fields and variants is the wire format,
//! which `docs/protocol.md` describes.

mod blob;
mod frames;
mod hello;
mod ledger;
mod messages;
mod roster;
mod turn;

use serde::{Deserialize, Serialize};

pub use blob::{Blob, BlobInfo, MAX_BLOB_BYTES};
pub(crate) use blob::{BlobId, MAX_PACKED_CHUNK_BYTES, unpack_chunk};
pub(crate) use frames::{Action, Feed, Input, Order, Report, SEAT_CREDIT_BYTES, checkpoint_of};
pub use frames::{CHECKPOINT_TICKS, MAX_HASH_LOG_BYTES, Mismatch, PlayerReport, Verdict};
pub use hello::{Claim, Intent, Opening, RoomSpec, seat_claims};
pub(crate) use hello::{Hello, Visit};
pub(crate) use ledger::{Charter, Ledger, Link, PastTurn};
pub use messages::{Audience, Control, Message, Payload};
pub(crate) use messages::{Lobby, Reply, Request, Wanted, Welcome};
pub(crate) use roster::{Bar, Holder, Incarnation, MemberId, RoomId, Roster, SeatRecord};
pub use turn::Tempo;
pub(crate) use turn::{Batch, Change, Turn};

/// The version of the wire format.
pub const PROTOCOL_VERSION: u32 = 1;

/// The largest command.
pub const MAX_COMMAND_BYTES: u32 = 64 * 1024;

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("wire types hold nothing that postcard refuses")
}

/// Reads a message that fills `bytes`. No wire type is recursive or holds a list of empty things,
/// so time and memory are bounded by the message's length.
pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((message, [])) => Some(message),
        _ => None,
    }
}
