//! A game's own transport: two queues between a session and the game's network code.

mod queues;

use std::ffi::c_char;

use lockstride::net::{self, Channel, TransportError};
use lockstride_proto::MIN_DATAGRAM_BYTES;

use crate::error::{Failure, Fallible, LsResult};
use crate::handles::{Kind, call, create};
use crate::memory::{array, text, write_sized};
use crate::{LsBool, LsBytes, LsHandle};

pub(crate) use queues::{Attachment, Shared};
use queues::{Event, Task};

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
/// With migration, a `message` that isn't empty is the address to connect to instead, with a NUL after
/// it. Another player has given that text, so check it.
pub const LS_TASK_CONNECT: u32 = 1;
/// Send a message, or drop it if that connection has ended.
pub const LS_TASK_SEND: u32 = 2;
/// End a connection, after trying to deliver the stream messages already sent.
pub const LS_TASK_CLOSE: u32 = 3;
/// With migration, for a guest: take connections at its address from now on, as a host does.
pub const LS_TASK_LISTEN: u32 = 4;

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
                Task::Connect(address) => {
                    transport.lent = [address.as_bytes(), &[0]].concat();
                    LsTask {
                        message: transport.lent[..address.len()].into(),
                        ..of_kind(LS_TASK_CONNECT)
                    }
                }
                Task::Listen => of_kind(LS_TASK_LISTEN),
                Task::Close => of_kind(LS_TASK_CLOSE),
                Task::Send(channel, bytes) => {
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
    call(transport, |transport: &mut Transport| {
        let limit = transport.shared.lock().max_datagram_bytes;
        let max_datagram_bytes = limit.unwrap_or(net::MAX_DATAGRAM_BYTES);
        transport.report(connection, Event::Opened { address, max_datagram_bytes })
    })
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
        transport.report(connection, Event::Message(channel, array("the data", data, len)?.into()))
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
        transport.report(connection, Event::Closed(error))
    })
}

/// Reports, in place of `ls_transport_closed`, that the other machine has answered that nothing listens
/// there. With migration, a small group then plays on sooner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_transport_refused(
    transport: LsTransport,
    connection: u64,
    reason: *const c_char,
) -> LsResult {
    call(transport, |transport: &mut Transport| {
        let error = TransportError::refused(text("the reason", reason)?);
        transport.report(connection, Event::Closed(error))
    })
}

/// Lets a match on this transport move to a guest when its host goes. Every player's game must call
/// it, before a session is opened.
///
/// The game then carries out `LS_TASK_LISTEN`, and `LS_TASK_CONNECT` to other players' addresses. A
/// session may have several connections of its own at once, which are numbered from 2^63 up.
#[unsafe(no_mangle)]
pub extern "C" fn ls_transport_enable_migration(transport: LsTransport) -> LsResult {
    call(transport, |transport: &mut Transport| {
        let mut queues = transport.shared.lock();
        if queues.is_attached {
            return Err(Failure::sequence("the transport serves a session already"));
        }
        queues.migrates = true;
        Ok(())
    })
}

/// Sets the text by which the other players reach this machine, such as its Steam id: up to 1,024
/// bytes, without control characters. It may change at any time. While it is empty, as at first, this
/// machine is no successor, so empty it if the game can't listen.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_transport_set_address(
    transport: LsTransport,
    address: *const c_char,
) -> LsResult {
    call(transport, |transport: &mut Transport| {
        let address = text("the address", address)?;
        if address.len() > MAX_ADDRESS_BYTES || address.contains(char::is_control) {
            return Err(Failure::argument(format!(
                "an address has up to {MAX_ADDRESS_BYTES} bytes, and no control characters"
            )));
        }
        transport.shared.lock().address = (!address.is_empty()).then(|| address.into());
        Ok(())
    })
}

const MAX_ADDRESS_BYTES: usize = 1024;

#[derive(Default)]
pub(crate) struct Transport {
    pub(crate) shared: Shared,
    lent: Vec<u8>,
}

impl Kind for Transport {
    const NAME: &str = "LsTransport";
}

impl Transport {
    fn report(&self, connection: u64, event: Event) -> Fallible {
        self.shared.lock().report(connection, event)
    }
}
