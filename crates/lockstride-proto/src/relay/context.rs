//! What all of a relay's rooms share: the time, the secret, the limits and the way out.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::gate::Gate;
use super::metrics::RelayMetrics;
use super::secret::RelaySecret;
use super::shared::{Shard, Shared};
use crate::ids::{RoomFamily, RoomId};
use crate::keys::Signer;
use crate::limits::RelayLimits;
use crate::refusal::Refusal;
use crate::ticket::TicketReader;
use crate::transport::{Channel, ConnectionId};
use crate::wire::{self, Answer, RelayMessage, Site, Whereabouts};

/// What a relay asks its server to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RelayOutput {
    /// Send a message.
    Send {
        /// On which connection.
        to: ConnectionId,
        /// In which way.
        channel: Channel,
        /// Its bytes.
        message: Vec<u8>,
    },
    /// End a connection, after its stream messages.
    Close(ConnectionId),
    /// Note something for the operator.
    Log(RelayLog),
}

/// One line for the operator, with players' text escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RelayLog(String);

impl fmt::Display for RelayLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Whom a relay serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    Dedicated,
    /// The room of the player in whose game it runs, once that is known.
    Hosting(Option<RoomFamily>),
}

impl Duty {
    pub(super) fn is_hosting(self) -> bool {
        self != Self::Dedicated
    }
}

pub(super) struct Context {
    pub(super) now: Duration,
    pub(super) secret: RelaySecret,
    pub(super) signer: Signer,
    /// Tells this relay from others with the same keys.
    process: u64,
    pub(super) duty: Duty,
    /// Where its own player plays its match, while that is at another relay.
    pub(super) lead: Option<(RoomId, Site)>,
    pub(super) is_draining: bool,
    pub(super) limits: RelayLimits,
    /// None if it requires no tickets.
    pub(super) tickets: Option<Arc<dyn TicketReader>>,
    pub(super) shard: Shard,
    pub(super) gate: Shared<Gate>,
    pub(super) metrics: RelayMetrics,
    pub(super) outputs: VecDeque<RelayOutput>,
    /// Connections that were closed, and that the relay has yet to forget.
    pub(super) closed: Vec<ConnectionId>,
    random: blake3::OutputReader,
}

impl Context {
    pub(super) fn new(secret: RelaySecret, entropy: [u8; 32], limits: RelayLimits) -> Self {
        let name = blake3::hash(&entropy);
        Self {
            now: Duration::ZERO,
            signer: secret.signer(),
            process: u64::from_le_bytes(std::array::from_fn(|i| name.as_bytes()[i])),
            duty: Duty::Dedicated,
            lead: None,
            is_draining: false,
            secret,
            limits,
            tickets: None,
            shard: Shard::ONLY,
            gate: Shared::default(),
            metrics: RelayMetrics::default(),
            outputs: VecDeque::new(),
            closed: Vec::new(),
            random: blake3::Hasher::new_keyed(&entropy).finalize_xof(),
        }
    }

    /// That of another shard of the same relay.
    pub(super) fn for_shard(&mut self, index: usize) -> Self {
        Self {
            now: self.now,
            secret: self.secret.clone(),
            signer: self.secret.signer(),
            process: self.process,
            duty: self.duty,
            lead: None,
            is_draining: self.is_draining,
            limits: self.limits.clone(),
            tickets: self.tickets.clone(),
            shard: Shard { index, ..self.shard },
            gate: self.gate.clone(),
            metrics: RelayMetrics::default(),
            outputs: VecDeque::new(),
            closed: Vec::new(),
            random: blake3::Hasher::new_keyed(&self.random()).finalize_xof(),
        }
    }

    /// Time never runs backwards here, so that durations can be subtracted.
    pub(super) fn set_time(&mut self, now: Duration) {
        self.now = self.now.max(now);
    }

    pub(super) fn random<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.random.fill(&mut bytes);
        bytes
    }

    pub(super) fn send(&mut self, to: ConnectionId, channel: Channel, message: Vec<u8>) {
        self.metrics.bytes_sent += message.len() as u64;
        self.outputs.push_back(RelayOutput::Send { to, channel, message });
    }

    pub(super) fn send_message(&mut self, to: ConnectionId, message: &RelayMessage) {
        self.send(to, Channel::Stream, wire::encode(message));
    }

    pub(super) fn answer(&self, room: RoomId, whereabouts: Whereabouts) -> Answer {
        let lead = self.lead_to(room).cloned();
        Answer::Where { relay: self.signer.key(), process: self.process, whereabouts, lead }
    }

    pub(super) fn lead_to(&self, room: RoomId) -> Option<&Site> {
        self.lead.as_ref().filter(|(own, _)| *own == room).map(|(_, site)| site)
    }

    pub(super) fn refuse(&mut self, connection: ConnectionId, refusal: Refusal) {
        self.metrics.refusals += 1;
        let line = format!("connection {connection} refused: {refusal}");
        self.outputs.push_back(RelayOutput::Log(RelayLog(line)));
        self.send_message(connection, &RelayMessage::Refused(refusal));
        self.close(connection);
    }

    pub(super) fn close(&mut self, connection: ConnectionId) {
        self.outputs.push_back(RelayOutput::Close(connection));
        self.closed.push(connection);
    }

    pub(super) fn log(&mut self, room: &str, what: String) {
        self.outputs.push_back(RelayOutput::Log(RelayLog(format!("room {room:?}: {what}"))));
    }
}
