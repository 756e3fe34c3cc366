//! A lane's receiving half: puts bytes in order, cuts them into frames, and acknowledges.

use std::collections::BTreeMap;
use std::time::Duration;

use super::format::{
    ACK_DELAY, ACK_SPAN, Ack, MAX_FRAME_BYTES, MAX_PAYLOAD_BYTES, MAX_WINDOW_BYTES, Malformed,
};
use crate::invariant;
use crate::invariant::{Violation, Watermark};
use crate::transport::MAX_DATAGRAM_BYTES;

/// More pieces beyond a gap than this are dropped, and come again.
const MAX_EARLY_PIECES: usize = 256;
/// Frames that nobody takes don't pile up beyond this; the rest comes again.
const MAX_UNREAD_BYTES: usize = 2 * MAX_FRAME_BYTES;
/// An acknowledgement goes out at once after this much, which keeps a sender's window open.
const PROMPT_ACK_BYTES: u64 = MAX_PAYLOAD_BYTES;
/// Or after this many datagrams, well within the 32 that it can describe.
const PROMPT_ACK_DATAGRAMS: u32 = 12;

#[derive(Clone, Debug, Default)]
pub(super) struct Receiver {
    /// Bytes that have come in order. Frames before `read` have been taken.
    unread: Vec<u8>,
    read: usize,
    in_order: u64,
    /// How far the other end is known to have sent.
    sent: u64,
    early: BTreeMap<u64, Vec<u8>>,
    newest: u64,
    newest_at: Duration,
    missing: u32,
    ack_due: Option<Duration>,
    unacked_bytes: u64,
    unacked_datagrams: u32,
    checked_in_order: Watermark,
    checked_newest: Watermark,
}

impl Receiver {
    pub(super) fn receive(
        &mut self,
        now: Duration,
        number: u64,
        offset: u64,
        payload: &[u8],
    ) -> Result<(), Malformed> {
        if offset > self.in_order + MAX_WINDOW_BYTES {
            return Err(Malformed);
        }
        self.sent = self.sent.max(offset + payload.len() as u64);
        self.unread.drain(..std::mem::take(&mut self.read));
        let is_early = offset > self.in_order && !payload.is_empty();
        if self.unread.len() > MAX_UNREAD_BYTES || is_early && self.early.len() >= MAX_EARLY_PIECES
        {
            return Ok(());
        }
        self.note_number(now, number);
        if payload.is_empty() {
            return Ok(());
        }
        let before = self.in_order;
        if is_early {
            let piece = self.early.entry(offset).or_default();
            if piece.len() < payload.len() {
                *piece = payload.to_vec();
            }
        } else {
            self.append(offset, payload);
            while let Some(piece) = self.early.first_entry()
                && *piece.key() <= self.in_order
            {
                let (offset, payload) = piece.remove_entry();
                self.append(offset, &payload);
            }
        }
        self.unacked_bytes += self.in_order - before;
        self.unacked_datagrams += 1;
        let prompt = is_early
            || self.unacked_bytes >= PROMPT_ACK_BYTES
            || self.unacked_datagrams >= PROMPT_ACK_DATAGRAMS;
        self.ack_due = Some(if prompt { now } else { self.ack_due.unwrap_or(now + ACK_DELAY) });
        Ok(())
    }

    pub(super) fn next_frame(&mut self) -> Result<Option<&[u8]>, Malformed> {
        let (length, rest) = match postcard::take_from_bytes::<u32>(&self.unread[self.read..]) {
            Ok((length, rest)) if length as usize <= MAX_FRAME_BYTES => (length as usize, rest),
            Err(postcard::Error::DeserializeUnexpectedEnd) => return Ok(None),
            _ => return Err(Malformed),
        };
        let frame = rest.get(..length);
        if frame.is_some() {
            self.read = self.unread.len() - rest.len() + length;
        }
        Ok(frame)
    }

    /// The first byte that has been sent and has not come.
    pub(super) fn awaited(&self) -> Option<u64> {
        (self.in_order < self.sent).then_some(self.in_order)
    }

    pub(super) fn ack_due(&self) -> Option<Duration> {
        self.ack_due
    }

    pub(super) fn ack(&mut self, now: Duration) -> Ack {
        self.ack_due = None;
        self.unacked_bytes = 0;
        self.unacked_datagrams = 0;
        let held_ms =
            u8::try_from(now.saturating_sub(self.newest_at).as_millis()).unwrap_or(u8::MAX);
        Ack { newest: self.newest, missing: self.missing, held_ms, bytes: self.in_order }
    }

    pub(super) fn check_invariants(&mut self) -> Result<(), Violation> {
        self.checked_in_order.check("a lane's received bytes", self.in_order)?;
        self.checked_newest.check("a lane's newest datagram", self.newest)?;
        // The last datagram taken may have closed a gap a whole window wide.
        let most = MAX_UNREAD_BYTES + MAX_WINDOW_BYTES as usize + MAX_DATAGRAM_BYTES;
        invariant!(
            self.unread.len() <= most && self.early.len() <= MAX_EARLY_PIECES,
            "a lane holds too much of what it has received"
        );
        invariant!(
            self.early.first_key_value().is_none_or(|(&offset, _)| offset > self.in_order),
            "a lane holds back bytes that have no gap before them"
        );
        Ok(())
    }

    fn append(&mut self, offset: u64, payload: &[u8]) {
        let known = usize::try_from(self.in_order - offset).unwrap_or(usize::MAX);
        let fresh = payload.get(known..).unwrap_or_default();
        self.unread.extend_from_slice(fresh);
        self.in_order += fresh.len() as u64;
    }

    fn note_number(&mut self, now: Duration, number: u64) {
        if number > self.newest {
            let step = (number - self.newest).min(ACK_SPAN);
            let skipped = (1u64 << (step - 1)) - 1;
            self.missing = ((u64::from(self.missing) << step) | skipped) as u32;
            self.newest = number;
            self.newest_at = now;
        } else if let age @ 1..=32 = self.newest - number {
            self.missing &= !(1 << (age - 1));
        }
    }
}
