//! The lane: an ordered, reliable stream of frames over datagrams, built for low delay.
//!
//! A transport's own stream resends a lost packet a round trip later. The lane repeats small
//! frames in the following datagrams until they are acknowledged, so that a loss costs one
//! datagram's interval. Large frames are split, sent once, and resent when lost.

mod format;
mod path;
mod receiver;
mod sender;
#[cfg(test)]
mod tests;

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::invariant::Violation;
use crate::transport::{MAX_DATAGRAM_BYTES, MIN_DATAGRAM_BYTES};
use crate::wire;
use format::{Header, MAX_HEADER_BYTES};
pub(crate) use format::{MAX_FRAME_BYTES, Malformed};
pub(crate) use path::Path;
use receiver::Receiver;
use sender::Sender;
pub(crate) use sender::Urgency;

/// Each end sends at least this often, so that silence means trouble.
const KEEP_ALIVE: Duration = Duration::from_millis(250);

#[derive(Clone, Debug)]
pub(crate) struct Lane {
    sender: Sender,
    receiver: Receiver,
    path: Path,
    keep_alive_at: Duration,
    /// When the last datagram went that is small enough for any path.
    small_sent_at: Duration,
}

/// Where a lane's bytes wait to get through, each way; none where all have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Awaited {
    pub(crate) outgoing: Option<u64>,
    pub(crate) incoming: Option<u64>,
}

impl Lane {
    /// It sends no datagram of more than so many bytes.
    pub(crate) fn new(now: Duration, datagram_bytes: usize) -> Self {
        let datagram_bytes = datagram_bytes.clamp(MIN_DATAGRAM_BYTES, MAX_DATAGRAM_BYTES);
        Self {
            sender: Sender::new((datagram_bytes - MAX_HEADER_BYTES) as u64),
            receiver: Receiver::default(),
            path: Path::new(now),
            keep_alive_at: now,
            small_sent_at: now,
        }
    }

    pub(crate) fn awaited(&self) -> Awaited {
        Awaited { outgoing: self.sender.awaited(), incoming: self.receiver.awaited() }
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
        // If only large datagrams are lost, small ones have to tell the other end what it lacks.
        let is_stuck = self.sender.is_stuck(now, &self.path);
        let range = match self.sender.due_range(now, &self.path) {
            Some(range) => range,
            None if is_stuck && now >= self.small_sent_at + KEEP_ALIVE => self.sender.nothing(),
            None if now >= self.header_due() => self.sender.filler(now, &self.path),
            None => return None,
        };
        let number = self.sender.record(now, range.clone());
        let datagram = Vec::with_capacity(MAX_HEADER_BYTES + (range.end - range.start) as usize);
        let mut datagram =
            wire::encode_onto(datagram, &Header { number, ack: self.receiver.ack(now) });
        if !range.is_empty() || is_stuck {
            datagram = wire::encode_onto(datagram, &range.start);
            datagram.extend(self.sender.bytes(range));
        }
        self.keep_alive_at = now + KEEP_ALIVE;
        if datagram.len() <= MIN_DATAGRAM_BYTES {
            self.small_sent_at = now;
        }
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
