//! Lockstride's wire format and its peer and relay state machines, without I/O.
//!
//! [`Peer`] and [`Relay`] take bytes and the time, and give back bytes. They know nothing of a
//! game's types, open no socket and read no clock, so a whole match with faults runs on the
//! simulated network in [`sim`], from a seed.
//!
//! `docs/protocol.md` gives the bytes and draws the state machines. To read the code, start with
//! `wire` for what is said, then `peer` or `relay`: the top of each lists its parts. A state
//! transfer spans both, and `relay::transfers` tells it whole, lost connections included.
//!
//! This crate is internal: only what `lockstride` re-exports of it is public.

mod bucket;
mod ids;
mod invariant;
mod keys;
mod lane;
mod limits;
mod listing;
mod options;
mod peer;
mod reach;
mod refusal;
mod relay;
mod seat;
pub mod sim;
mod spectator;
mod state;
mod text;
mod ticket;
mod token;
mod transport;
mod wire;

pub use invariant::Violation;
pub use keys::PublicKey;
pub use limits::RelayLimits;
pub use listing::{ListedRoom, MAX_PROPERTIES, MAX_PROPERTY_BYTES, Properties, RoomPage};
pub use options::{Identity, MAX_TICK_RATE, Pacing, PauseBudget, RoomOptions, SlowMachine};
pub use peer::{
    CommandId, ComparisonId, Finding, Fork, Guess, Hope, JournalCursor, JournalUpdate, LoadedState,
    MatchStart, Outlook, PageRequest, Peer, PeerConfig, PeerError, PeerEvent, PeerOutput, PeerTask,
    Phase, Pinger, Progress, Prospect, Provenance, QUEUED_COMMAND_BYTES, QUEUED_COMMANDS,
    Recovered, RoomView, SendError, Seniority, TickInput, Traffic,
};
pub use reach::{NoPort, Reach};
pub use refusal::{Limited, Refusal};
pub use relay::{LatenessHistogram, Relay, RelayLog, RelayMetrics, RelayOutput, RelaySecret};
pub use seat::{MAX_SEATS, Seat, SeatInfo, SeatSet, SeatStatus};
pub use spectator::{Spectator, SpectatorId};
pub use text::{
    InvalidValue, MAX_IDENTITY_BYTES, MAX_MESSAGE_BYTES, MAX_NAME_BYTES, MAX_SETTINGS_BYTES,
    check_text, ensure,
};
pub use ticket::{MAX_TICKET_BYTES, Role, SignedTicket, Ticket, TicketFault, TicketReader};
pub use token::SeatToken;
pub use transport::{
    Address, Channel, ConnectionId, Listener, ListenerEvent, MAX_DATAGRAM_BYTES,
    MAX_STREAM_MESSAGE_BYTES, MIN_DATAGRAM_BYTES, Migration, Transport, TransportError,
    TransportEvent,
};
pub use wire::{
    Audience, Blob, BlobInfo, CHECKPOINT_TICKS, Claim, Control, Dispute, DisputeSide, Ending,
    Intent, MAX_ADDRESS_BYTES, MAX_BLOB_BYTES, MAX_COMMAND_BYTES, MAX_FALLBACKS,
    MAX_HASH_LOG_BYTES, MatchResult, Message, Mismatch, Opening, PROTOCOL_VERSION, Payload,
    PlayerReport, RoomSpec, SignedResult, Site, Target, Tempo, Terms, Transcript, Verdict,
    seat_claims,
};
