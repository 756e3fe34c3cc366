//! Stream messages as a run of bytes: each is its length (32 bits, little-endian), then itself.

use lockstride_proto::{Channel, MAX_STREAM_MESSAGE_BYTES};

use super::{Fault, Inbox};

const HEADER_BYTES: usize = 4;

pub(crate) fn frame(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_le_bytes(), message].concat()
}

/// Puts messages together again from pieces of any size. It holds at most one.
#[derive(Default)]
pub(crate) struct Deframer {
    /// The length of the message in `partial`, or `None` while that holds a header.
    length: Option<usize>,
    partial: Vec<u8>,
}

impl Deframer {
    /// Delivers every message that `piece` completes.
    pub(crate) async fn feed(&mut self, mut piece: &[u8], inbox: &impl Inbox) -> Result<(), Fault> {
        while let Some(message) = self.next(&mut piece)? {
            inbox.deliver(Channel::Stream, message).await;
        }
        Ok(())
    }

    /// Consumes `piece` up to the end of the next message.
    pub(crate) fn next(&mut self, piece: &mut &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        loop {
            let wanted = self.length.unwrap_or(HEADER_BYTES);
            let (taken, rest) = piece.split_at(piece.len().min(wanted - self.partial.len()));
            self.partial.extend_from_slice(taken);
            *piece = rest;
            if self.partial.len() < wanted {
                return Ok(None);
            }
            if self.length.take().is_some() {
                return Ok(Some(std::mem::take(&mut self.partial)));
            }
            let length = u32::from_le_bytes(std::array::from_fn(|i| self.partial[i])) as usize;
            if length > MAX_STREAM_MESSAGE_BYTES {
                return Err(Fault::TooLong);
            }
            self.length = Some(length);
            self.partial = Vec::with_capacity(length);
        }
    }
}
