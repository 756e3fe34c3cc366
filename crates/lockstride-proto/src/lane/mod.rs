//! The lane: an ordered, reliable stream of frames over datagrams, built for low delay.
//!
//! A transport's own stream resends a lost packet a round trip later. The lane repeats small
//! frames in the following datagrams until they are acknowledged, so that a loss costs one
//! datagram's interval. Large frames are split, sent once, and resent when lost.

mod path;
mod receiver;
mod sender;
#[cfg(test)]
mod tests;

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::invariant::Violation;
use crate::transport::MAX_DATAGRAM_BYTES;
use crate::wire;
pub(crate) use path::Path;
use receiver::Receiver;
use sender::Sender;

/// The longest frame: a turn at its byte limit, with a largest command and a whole roster.
const MAX_FRAME_BYTES: usize = 160 * 1024;
/// How far a sender may run ahead of what has arrived in order.
const MAX_WINDOW_BYTES: u64 = 128 * 1024;
/// A header takes less than this.
const MAX_HEADER_BYTES: usize = 60;
const MAX_PAYLOAD_BYTES: u64 = (MAX_DATAGRAM_BYTES - MAX_HEADER_BYTES) as u64;
/// How long an acknowledgement or an idle frame waits for a datagram to share.
const ACK_DELAY: Duration = Duration::from_millis(90);
/// Each end sends at least this often, so that silence means trouble.
const KEEP_ALIVE: Duration = Duration::from_millis(250);

/// How soon and how surely a frame is to arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    /// It rides with the next datagram.
    Idle,
    /// One of a steady flow: sent at once unless the link is narrow, and echoed if it is lossy.
    Steady,
    /// Nothing may follow it for a while: sent at once, and echoed.
    Pressing,
}

/// The other end has sent something that no honest lane does.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Malformed;

/// Starts every datagram. If there is a payload, its offset and its bytes follow.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Header {
    /// Counts from 1.
    number: u64,
    ack: Ack,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Ack {
    /// The highest datagram number received; 0 for none.
    newest: u64,
    /// Bit i is set if datagram `newest - 1 - i` has not come.
    missing: u32,
    /// How long ago `newest` came; 255 for that or longer.
    held_ms: u8,
    /// How many bytes have come in order.
    bytes: u64,
}

#[derive(Debug)]
pub(crate) struct Lane {
    sender: Sender,
    receiver: Receiver,
    path: Path,
    keep_alive_at: Duration,
}

impl Lane {
    pub(crate) fn new(now: Duration) -> Self {
        let (sender, receiver) = (Sender::new(), Receiver::default());
        Self { sender, receiver, path: Path::new(now), keep_alive_at: now }
    }

    pub(crate) fn push(&mut self, now: Duration, frame: &impl Serialize, urgency: Urgency) {
        let frame = wire::encode(frame);
        self.sender.push(now, &wire::encode(&(frame.len() as u32)), &frame, urgency, &self.path);
    }

    /// The bytes pushed and not yet acknowledged.
    pub(crate) fn backlog(&self) -> usize {
        self.sender.backlog()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn receive(&mut self, now: Duration, datagram: &[u8]) -> Result<(), Malformed> {
        if datagram.len() > MAX_DATAGRAM_BYTES {
            return Err(Malformed);
        }
        let (header, rest): (Header, _) = postcard::take_from_bytes(datagram).or(Err(Malformed))?;
        let (offset, payload) = match rest {
            [] => (0, rest),
            _ => postcard::take_from_bytes(rest).or(Err(Malformed))?,
        };
        self.sender.acknowledge(now, header.ack, &mut self.path)?;
        self.receiver.receive(now, header.number, offset, payload)
    }

    pub(crate) fn next_frame<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Malformed> {
        self.receiver.next_frame()?.map(|frame| wire::decode(frame).ok_or(Malformed)).transpose()
    }

    /// The next datagram to send, if one is due.
    pub(crate) fn transmit(&mut self, now: Duration) -> Option<Vec<u8>> {
        let range = self
            .sender
            .due_range(now, &self.path)
            .or_else(|| (now >= self.header_due()).then(|| self.sender.filler(now, &self.path)))?;
        let number = self.sender.record(now, range.clone());
        let mut datagram = wire::encode(&Header { number, ack: self.receiver.ack(now) });
        if !range.is_empty() {
            datagram.extend(wire::encode(&range.start));
            datagram.extend(self.sender.bytes(range));
        }
        self.keep_alive_at = now + KEEP_ALIVE;
        Some(datagram)
    }

    /// When [`Lane::transmit`] next has something, given that it has nothing now.
    pub(crate) fn next_wake(&self) -> Duration {
        self.sender.next_wake(&self.path).map_or(self.header_due(), |at| at.min(self.header_due()))
    }

    pub(crate) fn check_invariants(&mut self) -> Result<(), Violation> {
        self.sender.check_invariants()?;
        self.receiver.check_invariants()
    }

    fn header_due(&self) -> Duration {
        self.receiver.ack_due().map_or(self.keep_alive_at, |at| at.min(self.keep_alive_at))
    }
}
