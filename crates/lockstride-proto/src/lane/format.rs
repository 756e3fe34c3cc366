//! What both ends of a lane agree on: a datagram's header, and the bounds.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::refusal::Refusal;
use crate::text::InvalidValue;
use crate::transport::MAX_DATAGRAM_BYTES;

/// The longest frame: a turn at its byte limit, with a largest command and a whole roster.
pub(crate) const MAX_FRAME_BYTES: usize = 160 * 1024;
/// How far a sender may run ahead of what has arrived in order.
pub(super) const MAX_WINDOW_BYTES: u64 = 128 * 1024;
/// A header takes less than this.
pub(super) const MAX_HEADER_BYTES: usize = 60;
pub(super) const MAX_PAYLOAD_BYTES: u64 = (MAX_DATAGRAM_BYTES - MAX_HEADER_BYTES) as u64;
/// An acknowledgement speaks of so many datagrams: the newest, and one for each bit of `missing`.
pub(super) const ACK_SPAN: u64 = 33;
/// How long an acknowledgement or an idle frame waits for a datagram to share.
pub(super) const ACK_DELAY: Duration = Duration::from_millis(90);

/// The other end has sent something that no honest lane does.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Malformed;

#[doc(hidden)]
impl From<Malformed> for InvalidValue {
    fn from(_: Malformed) -> Self {
        Self::new("a malformed message")
    }
}

#[doc(hidden)]
impl From<Malformed> for Refusal {
    fn from(malformed: Malformed) -> Self {
        InvalidValue::from(malformed).into()
    }
}

/// Starts every datagram. If there is a payload, its offset and its bytes follow. An offset alone
/// says how far the sender has sent.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Header {
    /// Counts from 1.
    pub(super) number: u64,
    pub(super) ack: Ack,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Ack {
    /// The highest datagram number received; 0 for none.
    pub(super) newest: u64,
    /// Bit i is set if datagram `newest - 1 - i` has not come.
    pub(super) missing: u32,
    /// How long ago `newest` came; 255 for that or longer.
    pub(super) held_ms: u8,
    /// How many bytes have come in order.
    pub(super) bytes: u64,
}
