//! Messages over WebTransport: one session on a QUIC connection, with its datagrams and one stream.

use std::future::pending;
use std::time::Duration;

use lockstride_proto::{Channel, MAX_DATAGRAM_BYTES, MIN_DATAGRAM_BYTES};
use quinn::{Connection, ConnectionError, ReadError, RecvStream, SendStream, WriteError};
use web_transport_proto::http::StatusCode;
use web_transport_proto::{
    ConnectError, ConnectRequest, ConnectResponse, Frame, Setting, Settings, SettingsError, VarInt,
};

use super::framing::{Deframer, frame};
use super::{CONNECT_PATH, Fault, Inbox};
use crate::pipe::{DATAGRAM_BACKLOG_BYTES, Pipe};

/// The name of HTTP/3 in TLS.
pub(crate) const ALPN: &[u8] = b"h3";

/// HTTP/3's code for closing a connection without an error.
pub(crate) const H3_NO_ERROR: quinn::VarInt = quinn::VarInt::from_u32(0x100);

/// The stream data in flight each way: twice what the protocol allows a transfer.
const WINDOW_BYTES: u32 = 512 * 1024;

/// The stream data that the other side may send before its session is open.
const HANDSHAKE_WINDOW_BYTES: u32 = 32 * 1024;

/// A little more than a turn at 20 Hz, so that an acknowledgement seldom needs a packet of its own.
/// QUIC asks for no more than a round trip or its usual 25 ms, whichever is longer.
const MAX_ACK_DELAY: Duration = Duration::from_millis(60);

/// An open session.
pub(crate) struct Session {
    connection: ClosesOnDrop,
    /// HTTP/3 treats the end of a control stream as an error, so they are kept.
    _control: (SendStream, Vec<RecvStream>),
    /// The CONNECT request's stream, which lasts as long as the session.
    request: (SendStream, RecvStream),
    stream: (SendStream, RecvStream),
    /// None once they have been taken.
    datagrams: Option<Datagrams>,
}

/// A session's datagrams, both ways.
#[derive(Clone)]
pub(crate) struct Datagrams {
    connection: Connection,
    /// An HTTP datagram starts with a quarter of its request's stream id.
    prefix: VarInt,
}

struct ClosesOnDrop(Connection);

/// QUIC's settings for either side. `streams` is how many the other side may open both ways.
pub(crate) fn transport_config(streams: u8) -> quinn::TransportConfig {
    // Every second packet, and any after a gap, is still acknowledged at once.
    let mut acks = quinn::AckFrequencyConfig::default();
    acks.max_ack_delay(Some(MAX_ACK_DELAY)).reordering_threshold(1u8.into());
    let mut config = quinn::TransportConfig::default();
    config
        .max_concurrent_bidi_streams(streams.into())
        // HTTP/3's three, and room for the reserved kinds with which browsers test servers.
        .max_concurrent_uni_streams(8u8.into())
        .stream_receive_window(WINDOW_BYTES.into())
        .receive_window(HANDSHAKE_WINDOW_BYTES.into())
        .send_window(WINDOW_BYTES.into())
        .datagram_receive_buffer_size(Some(DATAGRAM_BACKLOG_BYTES))
        .datagram_send_buffer_size(DATAGRAM_BACKLOG_BYTES)
        .ack_frequency_config(Some(acks))
        // Every datagram fits the smallest packet, and probes would crowd a narrow link.
        .mtu_discovery_config(None)
        // A lost first packet is sent again after 300 ms instead of a second.
        .initial_rtt(Duration::from_millis(100));
    config
}

/// Opens a session as a client.
pub(crate) async fn connect(connection: Connection, authority: &str) -> Result<Session, Fault> {
    let connection = ClosesOnDrop(connection);
    let control = exchange_settings(&connection.0, |it| it.supports_webtransport() > 0).await?;
    let url = url::Url::parse(&format!("https://{authority}{CONNECT_PATH}"));
    let mut request = connection.0.open_bi().await?;
    let connect = ConnectRequest::new(url.map_err(Fault::broken)?);
    connect.write(&mut request.0).await.map_err(Fault::broken)?;
    ConnectResponse::read(&mut request.1).await.map_err(|error| match error {
        ConnectError::WrongStatus(Some(status)) => Fault::NotARelay(format!("HTTP {status}")),
        error => Fault::broken(error),
    })?;

    let mut stream = connection.0.open_bi().await?;
    let header = varints(&[Frame::WEBTRANSPORT.0.into_inner(), request.0.id().into()]);
    stream.0.write_all(&header).await.map_err(Fault::broken)?;
    Session { connection, _control: control, request, stream, datagrams: None }.open()
}

/// Opens a session as the server.
pub(crate) async fn accept(connection: Connection) -> Result<Session, Fault> {
    let connection = ClosesOnDrop(connection);
    let control = exchange_settings(&connection.0, has_datagrams).await?;
    let mut request = connection.0.accept_bi().await?;
    let connect = ConnectRequest::read(&mut request.1).await.map_err(Fault::broken)?;
    let known = connect.url.path() == CONNECT_PATH;
    let status = if known { StatusCode::OK } else { StatusCode::NOT_FOUND };
    ConnectResponse::new(status).write(&mut request.0).await.map_err(Fault::broken)?;
    if !known {
        // Closing at once would lose the answer.
        return Err(connection.0.closed().await.into());
    }

    let mut stream = connection.0.accept_bi().await?;
    for expected in [Frame::WEBTRANSPORT.0.into_inner(), request.0.id().into()] {
        if VarInt::read(&mut stream.1).await.map_err(Fault::broken)?.into_inner() != expected {
            return Err(Fault::Broken("its stream does not belong to its session".into()));
        }
    }
    Session { connection, _control: control, request, stream, datagrams: None }.open()
}

impl Session {
    fn open(mut self) -> Result<Self, Fault> {
        if self.max_datagram_bytes() < MIN_DATAGRAM_BYTES {
            return Err(Fault::SmallDatagrams);
        }
        self.connection.0.set_receive_window(WINDOW_BYTES.into());
        let (connection, prefix) = (self.connection.0.clone(), self.datagram_prefix());
        self.datagrams = Some(Datagrams { connection, prefix });
        Ok(self)
    }

    /// WebKit drops what is over 1,024 bytes without saying so, so the prefix counts against that.
    pub(super) fn max_datagram_bytes(&self) -> usize {
        let carried = self.connection.0.max_datagram_size().unwrap_or(0);
        carried.min(MAX_DATAGRAM_BYTES).saturating_sub(self.datagram_prefix().size())
    }

    pub(super) fn take_datagrams(&mut self) -> Option<Datagrams> {
        self.datagrams.take()
    }

    fn datagram_prefix(&self) -> VarInt {
        varint(u64::from(self.request.0.id()) / 4)
    }

    /// Only the stream's reader reports a lost connection, as messages may be waiting before it.
    pub(super) async fn run(mut self: Box<Self>, outgoing: &Pipe, inbox: &impl Inbox) -> Fault {
        let datagrams = self.datagrams.as_ref();

        // QUIC packs waiting datagrams ahead of stream data.
        let write_datagrams = async {
            while let Some(datagrams) = datagrams
                && let Some(message) = outgoing.next_on(Channel::Datagram).await
            {
                datagrams.send(&message);
            }
            pending().await
        };
        let write_stream = async {
            while let Some(message) = outgoing.next_on(Channel::Stream).await {
                let written = self.stream.0.write_chunk(frame(&message).into()).await;
                if let Err(WriteError::Stopped(_)) = written {
                    return Fault::Closed;
                }
            }
            // The other side closes the connection once it has read this far.
            let _ = self.stream.0.finish();
            pending().await
        };
        let read_datagrams = async {
            if let Some(datagrams) = datagrams {
                datagrams.read_all(inbox).await;
            }
            pending().await
        };
        let read_stream = async {
            let mut deframer = Deframer::default();
            loop {
                let fed = match self.stream.1.read_chunk(usize::MAX, true).await {
                    Ok(Some(chunk)) => deframer.feed(&chunk.bytes, inbox).await,
                    Err(ReadError::ConnectionLost(error)) => Err(error.into()),
                    Ok(None) | Err(_) => Err(Fault::Closed),
                };
                if let Err(fault) = fed {
                    return fault;
                }
            }
        };
        // A browser closes a session by ending the request's stream.
        let read_request = async {
            loop {
                match self.request.1.read_chunk(usize::MAX, true).await {
                    Ok(Some(_)) => {}
                    Err(ReadError::ConnectionLost(_)) => pending().await,
                    Ok(None) | Err(_) => return Fault::Closed,
                }
            }
        };
        tokio::select! {
            biased;
            fault = write_datagrams => fault,
            fault = write_stream => fault,
            fault = read_stream => fault,
            fault = read_datagrams => fault,
            fault = read_request => fault,
        }
    }
}

impl Datagrams {
    /// It doesn't wait: if QUIC's queue is full, the oldest is dropped.
    pub(crate) fn send(&self, message: &[u8]) {
        if message.len() > MAX_DATAGRAM_BYTES {
            return;
        }
        let mut datagram = Vec::with_capacity(self.prefix.size() + message.len());
        self.prefix.encode(&mut datagram);
        datagram.extend_from_slice(message);
        let _ = self.connection.send_datagram(datagram.into());
    }

    /// Delivers them until the connection ends.
    pub(crate) async fn read_all(&self, inbox: &impl Inbox) {
        while let Ok(datagram) = self.connection.read_datagram().await {
            let mut message = &datagram[..];
            let is_ours = VarInt::decode(&mut message).is_ok_and(|prefix| prefix == self.prefix);
            if is_ours && message.len() <= MAX_DATAGRAM_BYTES {
                inbox.deliver(Channel::Datagram, message.to_vec()).await;
            }
        }
    }
}

impl Drop for ClosesOnDrop {
    fn drop(&mut self) {
        self.0.close(H3_NO_ERROR, b"");
    }
}

impl From<ConnectionError> for Fault {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::ApplicationClosed(_) | ConnectionError::LocallyClosed => Self::Closed,
            ConnectionError::Reset => Self::Broken("it has restarted".into()),
            error => Self::broken(error),
        }
    }
}

/// All that is asked of a client. Each draft of WebTransport names itself by another setting, and
/// Firefox sends only that of its newest, while it also speaks draft 7 to a server that offers that.
fn has_datagrams(settings: &Settings) -> bool {
    let names = [Setting::ENABLE_DATAGRAM, Setting::ENABLE_DATAGRAM_DEPRECATED];
    names.iter().any(|name| settings.get(name) == Some(&VarInt::from_u32(1)))
}

/// Tells the other side that this one speaks WebTransport, and checks its settings.
///
/// It offers drafts 2 and 7. Offering draft 15 would promise QUIC's reliable resets, which quinn lacks.
async fn exchange_settings(
    connection: &Connection,
    is_enough: fn(&Settings) -> bool,
) -> Result<(SendStream, Vec<RecvStream>), Fault> {
    let mut ours = Settings::default();
    ours.enable_webtransport(1);
    let mut control = connection.open_uni().await?;
    ours.write(&mut control).await.map_err(Fault::broken)?;

    // Streams that are kept don't make room for more, so QUIC's limit bounds this loop.
    let mut kept = Vec::new();
    loop {
        let mut stream = connection.accept_uni().await?;
        let theirs = Settings::read(&mut stream).await;
        kept.push(stream);
        match theirs {
            Ok(theirs) if is_enough(&theirs) => return Ok((control, kept)),
            Ok(_) => return Err(Fault::NotARelay("it has no WebTransport".into())),
            Err(SettingsError::UnexpectedStreamType(_)) => {}
            Err(error) => return Err(Fault::broken(error)),
        }
    }
}

/// For stream ids and frame types, all of which are below QUIC's 2^62.
fn varint(value: u64) -> VarInt {
    VarInt::from_u64(value).unwrap_or(VarInt::MAX)
}

fn varints(values: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &value in values {
        varint(value).encode(&mut bytes);
    }
    bytes
}
