//! A member's connection, with all that starts afresh on a new one.

use std::time::Duration;

use super::context::Context;
use crate::bucket::Bucket;
use crate::lane::Lane;
use crate::refusal::{Limited, Refusal};
use crate::transport::{Channel, ConnectionId};
use crate::wire::{self, Control, RelayMessage};

pub(super) struct Line {
    pub(super) connection: ConnectionId,
    pub(super) lane: Lane,
    controls: Bucket,
    /// Since the last status.
    pub(super) bytes_up: u64,
    pub(super) bytes_down: u64,
}

impl Line {
    pub(super) fn new(connection: ConnectionId, datagram_bytes: usize, now: Duration) -> Self {
        Self {
            connection,
            lane: Lane::new(now, datagram_bytes),
            controls: Bucket::new(Control::PER_SECOND, 2 * Control::BURST),
            bytes_up: 0,
            bytes_down: 0,
        }
    }

    /// Counts a control or a fetch against their limit.
    pub(super) fn spend_control(&mut self, now: Duration) -> Result<(), Refusal> {
        if self.controls.spend(now, 1) {
            return Ok(());
        }
        Err(Refusal::Limit { what: Limited::Messages, limit: Control::PER_SECOND.into() })
    }

    pub(super) fn send(&mut self, context: &mut Context, message: &RelayMessage) {
        let bytes = wire::encode(message);
        self.bytes_down += bytes.len() as u64;
        context.send(self.connection, Channel::Stream, bytes);
    }

    /// Sends what the lane has due, and says when it next has something.
    pub(super) fn transmit(&mut self, context: &mut Context) -> Duration {
        while let Some(datagram) = self.lane.transmit(context.now) {
            self.bytes_down += datagram.len() as u64;
            context.send(self.connection, Channel::Datagram, datagram);
        }
        self.lane.next_wake()
    }
}
