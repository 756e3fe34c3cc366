//! A game's own transport: two queues between a session and the game's network code.

use std::collections::VecDeque;
use std::ffi::c_char;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lockstride::net::{
    self, Address, Channel, ConnectionId, ListenerEvent, TransportError, TransportEvent,
};
use lockstride_proto::MIN_DATAGRAM_BYTES;

use crate::error::{Failure, Fallible, LS_ERROR_FULL, LsResult};
use crate::handles::{Kind, call, create};
use crate::memory::{array, text, write_sized};
use crate::{LsBool, LsBytes, LsHandle};

/// Carries one session's messages over a game's own network, such as Steam's. After each frame the
/// game does what `ls_transport_poll` asks, and at any time it reports what has happened.
///
/// A guest has one connection at a time, which the library numbers. A host has one for each guest,
/// which the game numbers. Poll once more after the session is destroyed, for its last words. The
/// transport can then serve another session.
pub type LsTransport = LsHandle;

/// How a message travels: one of `LS_CHANNEL_*`. Both keep a message whole.
pub type LsChannel = u32;
/// Up to 1,024 bytes that may be lost, repeated or reordered, and should go ahead of the stream. A
/// network with only reliable delivery may use that.
pub const LS_CHANNEL_DATAGRAM: LsChannel = 0;
/// Up to 128 KiB that arrive once and in order, for as long as the connection lasts.
pub const LS_CHANNEL_STREAM: LsChannel = 1;

/// There is nothing more to do.
pub const LS_TASK_NONE: u32 = 0;
/// For a guest: connect to the host, and answer with `ls_transport_opened` or `ls_transport_closed`.
pub const LS_TASK_CONNECT: u32 = 1;
/// Send a message, or drop it if that connection has ended.
pub const LS_TASK_SEND: u32 = 2;
/// End a connection, after trying to deliver the stream messages already sent.
pub const LS_TASK_CLOSE: u32 = 3;

/// Something for a game's network code to do.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsTask {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// One of `LS_TASK_*`.
    pub kind: u32,
    /// The connection that it concerns.
    pub connection: u64,
    /// What to send. It lasts until the next `ls_transport_poll`.
    pub message: LsBytes,
    /// How to send it.
    pub channel: LsChannel,
}

/// Makes a transport, for `ls_options_set_transport`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_transport_create(transport: *mut LsTransport) -> LsResult {
    create(transport, || Ok(Transport::default()))
}

/// Takes the next thing to do. Once 32 MiB wait, datagrams are dropped and connections are closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_transport_poll(transport: LsTransport, task: *mut LsTask) -> LsResult {
    call(transport, |transport: &mut Transport| {
        write_sized("the LsTask", task, || {
            let Some((connection, task)) = transport.shared.lock().tasks.pop() else {
                return Ok(LsTask::default());
            };
            let of_kind = |kind| LsTask { kind, connection, ..LsTask::default() };
            Ok(match task {
                Item::Open(_) => of_kind(LS_TASK_CONNECT),
                Item::Close(_) => of_kind(LS_TASK_CLOSE),
                Item::Message(channel, bytes) => {
                    transport.lent = bytes;
                    let is_stream = channel == Channel::Stream;
                    let channel = if is_stream { LS_CHANNEL_STREAM } else { LS_CHANNEL_DATAGRAM };
                    LsTask { channel, message: transport.lent[..].into(), ..of_kind(LS_TASK_SEND) }
                }
            })
        })
    })
}

/// For a guest whose network carries less than 1,024 bytes in a datagram: says how much, from 256 up.
/// Neither end sends a larger one on the connections that are opened from now on.
#[unsafe(no_mangle)]
pub extern "C" fn ls_transport_set_max_datagram_bytes(
    transport: LsTransport,
    bytes: usize,
) -> LsResult {
    call(transport, |transport: &mut Transport| {
        if bytes < MIN_DATAGRAM_BYTES {
            return Err(Failure::argument(format!(
                "a datagram of {bytes} bytes is too small: the least is {MIN_DATAGRAM_BYTES}"
            )));
        }
        transport.shared.lock().max_datagram_bytes = Some(bytes.min(net::MAX_DATAGRAM_BYTES));
        Ok(())
    })
}

/// Reports that a connection is open.
///
/// A host gives a number below 2^63 that no earlier connection had, and for the limits per address
/// any number that a stranger can't change at will, such as a Steam id. A guest's address is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn ls_transport_opened(
    transport: LsTransport,
    connection: u64,
    address: u64,
) -> LsResult {
    call(transport, |transport: &mut Transport| transport.report(connection, Item::Open(address)))
}

/// Reports a message. While 32 MiB wait for the session's next frame, it is `LS_ERROR_FULL`:
/// report a stream's message again after that frame, or close its connection.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_transport_received(
    transport: LsTransport,
    connection: u64,
    channel: LsChannel,
    data: *const u8,
    len: usize,
) -> LsResult {
    call(transport, |transport: &mut Transport| {
        let (channel, limit) = match channel {
            LS_CHANNEL_DATAGRAM => (Channel::Datagram, net::MAX_DATAGRAM_BYTES),
            LS_CHANNEL_STREAM => (Channel::Stream, net::MAX_STREAM_MESSAGE_BYTES),
            _ => return Err(Failure::unknown("LS_CHANNEL", channel)),
        };
        if len > limit {
            let message =
                format!("the message takes {len} bytes, and its channel's limit is {limit}");
            return Err(Failure::argument(message));
        }
        transport.report(connection, Item::Message(channel, array("the data", data, len)?.into()))
    })
}

/// Reports that a connection has ended or could not be made, in words for a player. A guest in a
/// match tries again, unless the reason is permanent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_transport_closed(
    transport: LsTransport,
    connection: u64,
    reason: *const c_char,
    is_permanent: LsBool,
) -> LsResult {
    call(transport, |transport: &mut Transport| {
        let reason = text("the reason", reason)?;
        let error = if is_permanent == 0 {
            TransportError::new(reason)
        } else {
            TransportError::permanent(reason)
        };
        transport.report(connection, Item::Close(Some(error)))
    })
}

const MAX_QUEUED_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(crate) struct Transport {
    pub(crate) shared: Shared,
    lent: Vec<u8>,
}

impl Kind for Transport {
    const NAME: &str = "LsTransport";
}

impl Transport {
    fn report(&self, connection: u64, event: Item) -> Fallible {
        let events = &mut self.shared.lock().events;
        if connection >> 63 != 0 {
            return Err(Failure::argument("a connection's number must be below 2^63"));
        }
        // The end of a connection whose message was refused must still get in.
        let is_message = matches!(event, Item::Message(..));
        if events.is_full() && (is_message || events.bytes >= 2 * MAX_QUEUED_BYTES) {
            return Err(Failure::new(LS_ERROR_FULL, "32 MiB wait for the session's next frame"));
        }
        events.push(connection, event);
        Ok(())
    }
}

#[derive(Clone, Default)]
pub(crate) struct Shared(Arc<Mutex<Queues>>);

#[derive(Default)]
struct Queues {
    tasks: Queue,
    events: Queue,
    is_attached: bool,
    last_connection: u64,
    max_datagram_bytes: Option<usize>,
}

#[derive(Default)]
struct Queue {
    items: VecDeque<(u64, Item)>,
    bytes: usize,
}

enum Item {
    /// With the guest's address, in a host's events.
    Open(u64),
    Message(Channel, Vec<u8>),
    /// With the reason, in events.
    Close(Option<TransportError>),
}

impl Queue {
    fn is_full(&self) -> bool {
        self.bytes >= MAX_QUEUED_BYTES
    }

    fn push(&mut self, connection: u64, item: Item) {
        self.bytes += item.cost();
        self.items.push_back((connection, item));
    }

    fn pop(&mut self) -> Option<(u64, Item)> {
        self.items.pop_front().inspect(|(_, item)| self.bytes -= item.cost())
    }
}

impl Item {
    fn cost(&self) -> usize {
        size_of::<Self>() + if let Self::Message(_, bytes) = self { bytes.len() } else { 0 }
    }
}

impl Shared {
    pub(crate) fn attach(&self) -> Fallible<SessionEnd> {
        if std::mem::replace(&mut self.lock().is_attached, true) {
            return Err(Failure::sequence("the transport serves another session"));
        }
        Ok(SessionEnd { shared: self.clone(), connection: None })
    }

    fn lock(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A session's end of the queues, as a guest's transport or as a host's listener.
pub(crate) struct SessionEnd {
    shared: Shared,
    /// A guest's present one.
    connection: Option<u64>,
}

impl Drop for SessionEnd {
    fn drop(&mut self) {
        net::Transport::close(self);
        let mut queues = self.shared.lock();
        (queues.is_attached, queues.events) = (false, Queue::default());
    }
}

impl net::Listener for SessionEnd {
    fn poll(&mut self) -> Option<ListenerEvent> {
        let (connection, event) = self.shared.lock().events.pop()?;
        let connection = ConnectionId(connection);
        Some(match event {
            Item::Open(address) => ListenerEvent::Connected(connection, Address(address.into())),
            Item::Message(channel, bytes) => ListenerEvent::Message(connection, channel, bytes),
            Item::Close(_) => ListenerEvent::Closed(connection),
        })
    }

    fn send(&mut self, ConnectionId(to): ConnectionId, channel: Channel, message: &[u8]) {
        let mut queues = self.shared.lock();
        if !queues.tasks.is_full() {
            queues.tasks.push(to, Item::Message(channel, message.into()));
        } else if channel == Channel::Stream {
            // A stream with a hole in it is worse than none.
            let error = TransportError::new("the game doesn't poll its transport");
            queues.tasks.push(to, Item::Close(None));
            queues.events.push(to, Item::Close(Some(error)));
        }
    }

    fn close(&mut self, ConnectionId(connection): ConnectionId) {
        self.shared.lock().tasks.push(connection, Item::Close(None));
    }
}

impl net::Transport for SessionEnd {
    fn connect(&mut self) {
        net::Transport::close(self);
        let mut queues = self.shared.lock();
        queues.last_connection += 1;
        let connection = *self.connection.insert(queues.last_connection);
        queues.tasks.push(connection, Item::Open(0));
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        if let Some(connection) = self.connection {
            net::Listener::send(self, ConnectionId(connection), channel, message);
        }
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        let events = &mut self.shared.lock().events;
        let (_, event) =
            std::iter::from_fn(|| events.pop()).find(|it| Some(it.0) == self.connection)?;
        Some(match event {
            Item::Open(_) => TransportEvent::Connected,
            Item::Message(channel, bytes) => TransportEvent::Message(channel, bytes),
            Item::Close(error) => {
                self.connection = None;
                TransportEvent::Closed(error?)
            }
        })
    }

    fn close(&mut self) {
        if let Some(connection) = self.connection.take() {
            net::Listener::close(self, ConnectionId(connection));
        }
    }

    fn max_datagram_bytes(&self) -> usize {
        self.shared.lock().max_datagram_bytes.unwrap_or(net::MAX_DATAGRAM_BYTES)
    }
}
