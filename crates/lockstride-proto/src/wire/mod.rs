//! Everything that crosses the network. The order of fields and variants is the wire format,
//! which `docs/protocol.md` describes.

mod blob;
mod charter;
mod codec;
mod frames;
mod hello;
mod ledger;
mod messages;
mod opening;
mod question;
mod result;
mod roster;
mod statement;
mod succession;
mod transcript;
mod trust;
mod turn;

pub use blob::{Blob, BlobInfo, MAX_BLOB_BYTES};
pub(crate) use blob::{BlobId, BlobKind, MAX_PACKED_CHUNK_BYTES, unpack_chunk};
pub(crate) use charter::{
    Charter, Handover, Lineage, MAX_HANDOVERS, SignedCharter, Version, Voter,
};
pub(crate) use codec::{decode, encode, encode_onto};
pub(crate) use frames::{
    Action, Input, MAX_HOLD_BACK, PeerFrame, RelayFrame, Report, SEAT_CREDIT_BYTES, Status,
    checkpoint_of,
};
pub use frames::{
    CHECKPOINT_TICKS, MAX_COMMAND_BYTES, MAX_HASH_LOG_BYTES, Mismatch, PlayerReport, Verdict,
};
pub use hello::{Claim, Intent, PROTOCOL_VERSION, RoomSpec, seat_claims};
pub(crate) use hello::{Greeting, Hello, Visit};
pub(crate) use ledger::{Ledger, Link, PastTurn, RoomInfo};
pub use messages::{Audience, Control, Message, Payload, Target};
pub(crate) use messages::{Lobby, LobbySeal, PeerMessage, RelayMessage, Welcome};
pub use opening::Opening;
pub(crate) use question::{Answer, Question, Search, Whereabouts};
pub use result::{Ending, MatchResult, SignedResult};
pub(crate) use roster::{Ban, Holder, Incarnation, Removal, Roster, SeatRecord};
pub(crate) use statement::Statement;
pub use succession::{MAX_ADDRESS_BYTES, MAX_FALLBACKS, Site};
pub(crate) use succession::{MAX_SUCCESSORS, Means, Pledge, Succession, Support};
pub use transcript::{Terms, Transcript};
pub use trust::{Dispute, DisputeSide};
pub(crate) use trust::{OwnState, SealedDispute, Warrant};
pub use turn::Tempo;
pub(crate) use turn::{Anchor, Batch, Change, Point, Tenure, Turn, seats_in_turn};
