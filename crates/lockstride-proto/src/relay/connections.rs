//! All of a relay's connections, and which room each leads to.

use std::collections::BTreeMap;
use std::time::Duration;

use super::context::Context;
use crate::bucket::Bucket;
use crate::ids::RoomId;
use crate::refusal::{Limited, Refusal};
use crate::transport::{Address, ConnectionId, MAX_DATAGRAM_BYTES, MAX_STREAM_MESSAGE_BYTES};

/// How long a new connection has to say hello.
const HELLO_TIME: Duration = Duration::from_secs(10);
/// Several times what a peer sends while it donates a state at full speed.
const MESSAGES_PER_SECOND: u32 = 5_000;
const MESSAGE_BURST: u32 = 20_000;
/// Before it is in a room.
const QUESTIONS_PER_SECOND: u32 = 20;

#[derive(Default)]
pub(super) struct Connections(BTreeMap<ConnectionId, Connection>);

pub(super) struct Connection {
    pub(super) address: Address,
    /// None until its hello is accepted.
    pub(super) room: Option<RoomId>,
    /// The largest datagram that the relay's own end of it carries.
    pub(super) datagram_bytes: u32,
    pub(super) connected_at: Duration,
    heard_at: Duration,
    messages: Bucket,
    questions: Bucket,
}

impl Connections {
    pub(super) fn add(
        &mut self,
        context: &mut Context,
        id: ConnectionId,
        address: Address,
    ) -> Result<(), Refusal> {
        context.gate.lock().add_connection(address, &context.limits)?;
        let messages = Bucket::new(MESSAGES_PER_SECOND, MESSAGE_BURST);
        let (datagram_bytes, heard_at) = (MAX_DATAGRAM_BYTES as u32, context.now);
        self.0.insert(
            id,
            Connection {
                address,
                room: None,
                datagram_bytes,
                connected_at: heard_at,
                heard_at,
                messages,
                questions: Bucket::new(QUESTIONS_PER_SECOND, 2 * QUESTIONS_PER_SECOND),
            },
        );
        Ok(())
    }

    pub(super) fn remove(&mut self, context: &mut Context, id: ConnectionId) -> Option<Connection> {
        let connection = self.0.remove(&id)?;
        context.gate.lock().remove_connection(connection.address);
        Some(connection)
    }

    /// For a move to another shard, which [`Self::put`]s it. It counts against the limits all along.
    pub(super) fn take(&mut self, id: ConnectionId) -> Option<Connection> {
        self.0.remove(&id)
    }

    pub(super) fn put(&mut self, id: ConnectionId, connection: Connection) {
        self.0.insert(id, connection);
    }

    pub(super) fn get_mut(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        self.0.get_mut(&id)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (ConnectionId, &Connection)> {
        self.0.iter().map(|(&id, connection)| (id, connection))
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn assign(&mut self, id: ConnectionId, room: RoomId, now: Duration) {
        if let Some(connection) = self.0.get_mut(&id) {
            connection.room = Some(room);
            connection.heard_at = now;
        }
    }

    pub(super) fn close_idle(&self, context: &mut Context) {
        let idle_time = context.limits.idle_time;
        for (&id, connection) in &self.0 {
            let has_greeted = connection.room.is_some();
            let patience = if has_greeted { idle_time } else { HELLO_TIME.min(idle_time) };
            if context.now - connection.heard_at >= patience {
                context.close(id);
            }
        }
    }
}

impl Connection {
    /// Counts a question or a hello against their limit.
    pub(super) fn spend_question(&mut self, now: Duration) -> Result<(), Refusal> {
        if self.questions.spend(now, 1) {
            return Ok(());
        }
        Err(Refusal::Limit { what: Limited::Messages, limit: QUESTIONS_PER_SECOND.into() })
    }

    /// Holds a message against the limits. Nothing but a hello buys a new connection time.
    pub(super) fn hear(&mut self, now: Duration, message: &[u8]) -> Result<(), Refusal> {
        if !self.messages.spend(now, 1) {
            let limit = MESSAGES_PER_SECOND.into();
            return Err(Refusal::Limit { what: Limited::Messages, limit });
        }
        if message.len() > MAX_STREAM_MESSAGE_BYTES {
            return Err(Refusal::Invalid(format!("a message of {} bytes", message.len())));
        }
        if self.room.is_some() {
            self.heard_at = now;
        }
        Ok(())
    }
}
