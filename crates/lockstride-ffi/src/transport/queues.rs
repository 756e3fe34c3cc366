//! The queues between a game's network code and a session, and the session's ends of them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lockstride::net::{
    self, Address, Channel, ConnectionId, ListenerEvent, TransportError, TransportEvent,
};

use crate::error::{Failure, Fallible, LS_ERROR_FULL};

const MAX_QUEUED_BYTES: usize = 32 << 20;
/// With migration, the library's numbers for connections have this bit, and the game's don't.
const DIALLED: u64 = 1 << 63;

#[derive(Clone, Default)]
pub(crate) struct Shared(Arc<Mutex<Queues>>);

#[derive(Default)]
pub(super) struct Queues {
    pub(super) tasks: Queue<Task>,
    /// Of every connection that is not in `dialled`.
    events: Queue<Event>,
    /// With migration: the connections that the session has asked for.
    dialled: BTreeMap<u64, Queue<Event>>,
    pub(super) is_attached: bool,
    is_listening: bool,
    last_connection: u64,
    pub(super) max_datagram_bytes: Option<usize>,
    pub(super) migrates: bool,
    pub(super) address: Option<String>,
}

pub(super) enum Task {
    /// To another player's address, or with the empty one to the host that the game has in mind.
    Connect(String),
    Send(Channel, Vec<u8>),
    Close,
    Listen,
}

pub(super) enum Event {
    Opened { address: u64, max_datagram_bytes: usize },
    Message(Channel, Vec<u8>),
    Closed(TransportError),
}

/// Each item with its connection and what it takes of the limit.
pub(super) struct Queue<T> {
    items: VecDeque<(u64, T, usize)>,
    bytes: usize,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), bytes: 0 }
    }
}

impl<T> Queue<T> {
    fn push(&mut self, connection: u64, item: T, payload_bytes: usize) {
        let cost = size_of::<T>() + payload_bytes;
        self.bytes += cost;
        self.items.push_back((connection, item, cost));
    }

    pub(super) fn pop(&mut self) -> Option<(u64, T)> {
        let (connection, item, cost) = self.items.pop_front()?;
        self.bytes -= cost;
        Some((connection, item))
    }
}

impl Queues {
    pub(super) fn report(&mut self, connection: u64, event: Event) -> Fallible {
        if connection & DIALLED != 0 && !self.migrates {
            return Err(Failure::argument("a connection's number must be below 2^63"));
        }
        let waiting = self.events.bytes + self.dialled.values().map(|it| it.bytes).sum::<usize>();
        // The end of a connection whose message was refused must still get in.
        let (limit, payload_bytes) = match &event {
            Event::Message(_, bytes) => (MAX_QUEUED_BYTES, bytes.len()),
            _ => (2 * MAX_QUEUED_BYTES, 0),
        };
        if waiting >= limit {
            return Err(Failure::new(LS_ERROR_FULL, "32 MiB wait for the session's next frame"));
        }
        if let Some(events) = self.events_of(connection) {
            events.push(connection, event, payload_bytes);
        }
        Ok(())
    }

    /// None if nobody would read them.
    fn events_of(&mut self, connection: u64) -> Option<&mut Queue<Event>> {
        if connection & DIALLED != 0 {
            return self.dialled.get_mut(&connection);
        }
        let is_read = !self.migrates || self.is_listening || !self.is_attached;
        is_read.then_some(&mut self.events)
    }

    fn send(&mut self, to: u64, channel: Channel, message: &[u8]) {
        if self.tasks.bytes < MAX_QUEUED_BYTES {
            self.tasks.push(to, Task::Send(channel, message.into()), message.len());
        } else if channel == Channel::Stream {
            // A stream with a hole in it is worse than none.
            self.tasks.push(to, Task::Close, 0);
            let error = TransportError::new("the game doesn't poll its transport");
            if let Some(events) = self.events_of(to) {
                events.push(to, Event::Closed(error), 0);
            }
        }
    }
}

impl Shared {
    pub(crate) fn attach(&self) -> Fallible<Attachment> {
        if std::mem::replace(&mut self.lock().is_attached, true) {
            return Err(Failure::sequence("the transport serves another session"));
        }
        Ok(Attachment(Arc::new(Attached(self.clone()))))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A session's hold on the queues, which all its ends share.
#[derive(Clone)]
pub(crate) struct Attachment(Arc<Attached>);

struct Attached(Shared);

impl Drop for Attached {
    fn drop(&mut self) {
        let mut queues = self.0.lock();
        queues.is_attached = false;
        queues.is_listening = false;
        queues.events = Queue::default();
    }
}

impl Attachment {
    pub(crate) fn listener(&self) -> ListenerEnd {
        self.lock().is_listening = true;
        ListenerEnd(self.clone())
    }

    /// To the host that the game has in mind.
    pub(crate) fn to_host(&self) -> GuestEnd {
        self.to("")
    }

    pub(crate) fn migration(&self) -> Option<Box<dyn net::Migration>> {
        let migrates = self.lock().migrates;
        migrates.then(|| Box::new(self.clone()) as _)
    }

    fn to(&self, address: &str) -> GuestEnd {
        GuestEnd {
            attachment: self.clone(),
            address: address.into(),
            connection: None,
            max_datagram_bytes: net::MAX_DATAGRAM_BYTES,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Queues> {
        self.0.0.lock()
    }
}

impl net::Migration for Attachment {
    fn address(&mut self) -> Option<String> {
        self.lock().address.clone()
    }

    fn listen(&mut self) -> Option<Box<dyn net::Listener>> {
        self.lock().tasks.push(0, Task::Listen, 0);
        Some(Box::new(self.listener()))
    }

    fn transport(&mut self, address: &str) -> Option<Box<dyn net::Transport>> {
        let is_text = !address.is_empty() && !address.contains(char::is_control);
        is_text.then(|| Box::new(self.to(address)) as _)
    }
}

/// The connections that guests make to this session's relay.
pub(crate) struct ListenerEnd(Attachment);

impl net::Listener for ListenerEnd {
    fn poll(&mut self) -> Option<ListenerEvent> {
        let (connection, event) = self.0.lock().events.pop()?;
        let connection = ConnectionId(connection);
        Some(match event {
            Event::Opened { address, .. } => {
                ListenerEvent::Connected(connection, Address(address.into()))
            }
            Event::Message(channel, bytes) => ListenerEvent::Message(connection, channel, bytes),
            Event::Closed(_) => ListenerEvent::Closed(connection),
        })
    }

    fn send(&mut self, ConnectionId(to): ConnectionId, channel: Channel, message: &[u8]) {
        self.0.lock().send(to, channel, message);
    }

    fn close(&mut self, ConnectionId(connection): ConnectionId) {
        self.0.lock().tasks.push(connection, Task::Close, 0);
    }
}

/// This session's connection to one relay.
pub(crate) struct GuestEnd {
    attachment: Attachment,
    address: String,
    connection: Option<u64>,
    max_datagram_bytes: usize,
}

impl Drop for GuestEnd {
    fn drop(&mut self) {
        net::Transport::close(self);
    }
}

impl net::Transport for GuestEnd {
    fn connect(&mut self) {
        self.close();
        let mut queues = self.attachment.lock();
        queues.last_connection += 1;
        let mut connection = queues.last_connection;
        if queues.migrates {
            connection |= DIALLED;
            queues.dialled.insert(connection, Queue::default());
        }
        queues.tasks.push(connection, Task::Connect(self.address.clone()), self.address.len());
        self.connection = Some(connection);
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        if let Some(connection) = self.connection {
            self.attachment.lock().send(connection, channel, message);
        }
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        let mut queues = self.attachment.lock();
        let events = match self.connection {
            Some(connection) => queues.events_of(connection)?,
            None if queues.migrates => return None,
            None => &mut queues.events,
        };
        // Those of its earlier connections are passed over.
        let (connection, event) =
            std::iter::from_fn(|| events.pop()).find(|it| Some(it.0) == self.connection)?;
        Some(match event {
            Event::Opened { max_datagram_bytes, .. } => {
                self.max_datagram_bytes = max_datagram_bytes;
                TransportEvent::Connected
            }
            Event::Message(channel, bytes) => TransportEvent::Message(channel, bytes),
            Event::Closed(error) => {
                queues.dialled.remove(&connection);
                self.connection = None;
                TransportEvent::Closed(error)
            }
        })
    }

    fn close(&mut self) {
        if let Some(connection) = self.connection.take() {
            let mut queues = self.attachment.lock();
            queues.dialled.remove(&connection);
            queues.tasks.push(connection, Task::Close, 0);
        }
    }

    fn max_datagram_bytes(&self) -> usize {
        self.max_datagram_bytes
    }
}
