//! One connection, the same at both ends: QUIC's datagrams, and one stream of messages, each after
//! its length (32 bits, little-endian).

use std::sync::Arc;
use std::time::Duration;

use iroh::endpoint::{Connection, QuicTransportConfig, RecvStream, SendStream};
use lockstride::net::{Channel, MAX_DATAGRAM_BYTES, MAX_STREAM_MESSAGE_BYTES};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::sleep;

/// Its number is the version of this module's format.
pub(crate) const ALPN: &[u8] = b"lockstride/1";

/// What a guest starts its stream with, as QUIC shows the host no empty stream.
pub(crate) const GREETING: [u8; 1] = [0];

/// How long a connection may take to open.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(10);

/// How long a closed connection goes on trying to deliver its last stream messages.
const LINGER: Duration = Duration::from_secs(2);

/// What may wait each way, on each channel.
const STREAM_BACKLOG_BYTES: usize = 1024 * 1024;
const DATAGRAM_BACKLOG_BYTES: usize = 64 * 1024;
/// What a queued message costs beside its bytes, so that empty ones are bounded too.
const OVERHEAD_BYTES: usize = 64;
const WINDOW_BYTES: u32 = 512 * 1024;

/// The game's end. Dropping it closes the connection in order.
#[derive(Debug)]
pub(crate) struct Link {
    connection: Connection,
    outbox: UnboundedSender<Queued>,
    room: Arc<Semaphore>,
    /// Tells the pump of the drop, even while it can't write.
    _held: oneshot::Sender<()>,
}

/// The end that the node's thread runs.
pub(crate) struct Pump {
    connection: Connection,
    outbox: UnboundedReceiver<Queued>,
    dropped: oneshot::Receiver<()>,
}

/// A message, which holds its room in a queue until it is dropped.
#[derive(Debug)]
pub(crate) struct Queued {
    pub(crate) bytes: Vec<u8>,
    _room: OwnedSemaphorePermit,
}

pub(crate) fn quic_config() -> QuicTransportConfig {
    QuicTransportConfig::builder()
        .max_concurrent_bidi_streams(1u8.into())
        .max_concurrent_uni_streams(0u8.into())
        .stream_receive_window(WINDOW_BYTES.into())
        .receive_window(WINDOW_BYTES.into())
        .send_window(WINDOW_BYTES.into())
        .datagram_receive_buffer_size(Some(DATAGRAM_BACKLOG_BYTES))
        .datagram_send_buffer_size(DATAGRAM_BACKLOG_BYTES)
        // A lost first packet is sent again after 300 ms instead of a second.
        .initial_rtt(Duration::from_millis(100))
        .build()
}

impl Link {
    pub(crate) fn new(connection: Connection) -> (Self, Pump) {
        let (sender, receiver) = unbounded_channel();
        let (_held, dropped) = oneshot::channel();
        let room = Arc::new(Semaphore::new(STREAM_BACKLOG_BYTES));
        let pump = Pump { connection: connection.clone(), outbox: receiver, dropped };
        (Self { connection, outbox: sender, room, _held }, pump)
    }

    /// A stream message that is too long, or finds no room, ends the connection.
    pub(crate) fn send(&self, channel: Channel, message: &[u8]) {
        match channel {
            Channel::Datagram => drop(self.connection.send_datagram(message.to_vec().into())),
            Channel::Stream => {
                let fits = message.len() <= MAX_STREAM_MESSAGE_BYTES;
                match if fits { Queued::if_room(&self.room, message) } else { None } {
                    Some(queued) => drop(self.outbox.send(queued)),
                    None => self.connection.close(0u8.into(), b""),
                }
            }
        }
    }

    pub(crate) fn is_direct(&self) -> bool {
        self.connection.paths().iter().any(|path| path.is_selected() && path.is_ip())
    }
}

impl Pump {
    /// Carries messages both ways until the connection ends.
    pub(crate) async fn run(
        self,
        (send, receive): (SendStream, RecvStream),
        deliver: impl Fn(Channel, Queued),
    ) {
        let Self { connection, outbox, dropped } = self;
        let write = async {
            write_stream(send, outbox).await;
            // The other end closes once it has read everything.
            std::future::pending().await
        };
        let given_up = async {
            let _ = dropped.await;
            sleep(LINGER).await;
        };
        let datagrams = async {
            read_datagrams(&connection, &deliver).await;
            // Stream messages that came before the end may still wait to be read.
            std::future::pending().await
        };
        tokio::select! {
            biased;
            () = datagrams => {}
            _ = read_stream(receive, &deliver) => {}
            () = write => {}
            () = given_up => {}
        }
        connection.close(0u8.into(), b"");
    }
}

impl Queued {
    fn if_room(room: &Arc<Semaphore>, message: &[u8]) -> Option<Self> {
        let _room = room.clone().try_acquire_many_owned(cost(message.len())).ok()?;
        Some(Self { bytes: message.to_vec(), _room })
    }
}

fn cost(length: usize) -> u32 {
    (length + OVERHEAD_BYTES) as u32
}

async fn write_stream(mut stream: SendStream, mut outbox: UnboundedReceiver<Queued>) -> Option<()> {
    while let Some(message) = outbox.recv().await {
        stream.write_all(&(message.bytes.len() as u32).to_le_bytes()).await.ok()?;
        stream.write_all(&message.bytes).await.ok()?;
    }
    stream.finish().ok()
}

/// Reads no further while the game is behind.
async fn read_stream(mut stream: RecvStream, deliver: impl Fn(Channel, Queued)) -> Option<()> {
    let room = Arc::new(Semaphore::new(STREAM_BACKLOG_BYTES));
    loop {
        let mut length = [0; 4];
        stream.read_exact(&mut length).await.ok()?;
        let length = u32::from_le_bytes(length) as usize;
        if length > MAX_STREAM_MESSAGE_BYTES {
            return None;
        }
        let _room = room.clone().acquire_many_owned(cost(length)).await.ok()?;
        let mut bytes = vec![0; length];
        stream.read_exact(&mut bytes).await.ok()?;
        deliver(Channel::Stream, Queued { bytes, _room });
    }
}

/// Drops what comes while the game is behind.
async fn read_datagrams(connection: &Connection, deliver: impl Fn(Channel, Queued)) {
    let room = Arc::new(Semaphore::new(DATAGRAM_BACKLOG_BYTES));
    while let Ok(datagram) = connection.read_datagram().await {
        if datagram.len() <= MAX_DATAGRAM_BYTES
            && let Some(queued) = Queued::if_room(&room, &datagram)
        {
            deliver(Channel::Datagram, queued);
        }
    }
}
