//! Lockstride's wire format and its peer and relay state machines, without I/O.
//!
//! This crate is internal: only what `lockstride` re-exports of it is public.

mod limits;
mod transport;

pub use limits::Limits;
pub use transport::{
    Address, Channel, ConnectionId, Listener, ListenerEvent, MAX_DATAGRAM_BYTES,
    MAX_STREAM_MESSAGE_BYTES, Transport, TransportError, TransportEvent,
};
