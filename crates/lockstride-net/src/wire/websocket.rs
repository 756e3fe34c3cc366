//! Messages over WebSocket. A binary message is a tag, then a datagram or a piece of the stream.

use std::future::pending;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{FutureExt, Sink, SinkExt, StreamExt};
use lockstride_proto::{Channel, MAX_DATAGRAM_BYTES};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::framing::{Deframer, frame};
use super::{CONNECT_PATH, Fault, Inbox, Wire};
use crate::crypto::random;
use crate::pipe::Pipe;

/// The name of HTTP/1.1 in TLS.
pub(crate) const ALPN: &[u8] = b"http/1.1";

/// The most headers that a request or a response may have.
pub(crate) const MAX_HEADERS: usize = 64;

const MAX_HEAD_BYTES: usize = 16 * 1024;

const DATAGRAM_TAG: u8 = 0;
const STREAM_TAG: u8 = 1;

/// The stream goes in pieces of at most this size, so that datagrams can pass between them.
const PIECE_BYTES: usize = 4096;

/// An open WebSocket.
pub(crate) struct Socket(WebSocketStream<TlsStream<TcpStream>>);

/// An HTTP request or response up to its blank line, and what was read beyond that.
pub(crate) struct Head {
    pub(crate) text: Vec<u8>,
    pub(crate) beyond: Vec<u8>,
}

/// Makes TCP send at once, and keep little unsent data for a datagram to wait behind.
pub(crate) fn tune(tcp: &TcpStream) {
    let _ = tcp.set_nodelay(true);
    #[cfg(any(target_os = "linux", target_os = "android"))]
    let _ = socket2::SockRef::from(tcp).set_tcp_notsent_lowat(PIECE_BYTES as u32);
}

pub(crate) async fn read_head(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Head> {
    const END: &[u8] = b"\r\n\r\n";
    let mut text = Vec::with_capacity(1024);
    while text.len() < MAX_HEAD_BYTES {
        let searched = text.len().saturating_sub(END.len());
        if stream.read_buf(&mut text).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if let Some(at) = text[searched..].windows(END.len()).position(|bytes| bytes == END) {
            let beyond = text.split_off(searched + at + END.len());
            return Ok(Head { text, beyond });
        }
    }
    Err(io::Error::other("the HTTP headers are too long"))
}

pub(crate) fn header<'a>(headers: &[httparse::Header<'a>], name: &str) -> Option<&'a [u8]> {
    headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| header.value)
}

/// Opens a WebSocket as a client.
pub(crate) async fn connect(mut tls: TlsStream<TcpStream>, authority: &str) -> Result<Wire, Fault> {
    let key = BASE64_STANDARD.encode(random::<16>());
    let request = format!(
        "GET {CONNECT_PATH} HTTP/1.1\r\nHost: {authority}\r\nConnection: Upgrade\r\n\
         Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}\r\n\r\n"
    );
    write_head(&mut tls, &request).await?;

    let head = read_head(&mut tls).await.map_err(Fault::broken)?;
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut response = httparse::Response::new(&mut headers);
    response.parse(&head.text).map_err(Fault::broken)?;
    let status = response.code.unwrap_or_default();
    let accept = header(response.headers, "sec-websocket-accept");
    if status != 101 || accept != Some(accept_key(key.as_bytes()).as_bytes()) {
        let answer = format!("HTTP {status}");
        // A proxy answers so while it is busy, or the relay behind it restarts.
        let passing = matches!(status, 408 | 429 | 500..);
        return Err(if passing { Fault::Broken(answer) } else { Fault::NotARelay(answer) });
    }
    Ok(Socket::open(tls, head.beyond, Role::Client).await)
}

/// Opens a WebSocket as the server, answering a request with this `Sec-WebSocket-Key`.
pub(crate) async fn accept(
    mut tls: TlsStream<TcpStream>,
    key: &[u8],
    beyond_head: Vec<u8>,
) -> Result<Wire, Fault> {
    let response = format!(
        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
         Sec-WebSocket-Accept: {}\r\n\r\n",
        accept_key(key)
    );
    write_head(&mut tls, &response).await?;
    Ok(Socket::open(tls, beyond_head, Role::Server).await)
}

impl Socket {
    async fn open(tls: TlsStream<TcpStream>, already_read: Vec<u8>, role: Role) -> Wire {
        let config = WebSocketConfig::default()
            .read_buffer_size(PIECE_BYTES)
            .write_buffer_size(0)
            .max_write_buffer_size(16 * PIECE_BYTES)
            .max_frame_size(Some(1 + PIECE_BYTES))
            .max_message_size(Some(1 + PIECE_BYTES));
        let socket = WebSocketStream::from_partially_read(tls, already_read, role, Some(config));
        Wire::WebSocket(Box::new(Self(socket.await)))
    }

    /// Only the reader reports a lost connection, as messages may be waiting before it.
    pub(super) async fn run(self: Box<Self>, outgoing: &Pipe, inbox: &impl Inbox) -> Fault {
        let (mut sink, mut source) = self.0.split();
        let write = async {
            // After a close, the other side answers with its own once it has read this far.
            match write_all(&mut sink, outgoing).await {
                Err(Error::WriteBufferFull(_)) => Fault::Overflowed,
                _ => pending().await,
            }
        };
        let read = async {
            let mut deframer = Deframer::default();
            loop {
                let handled = match source.next().await {
                    Some(Ok(Message::Binary(bytes))) => read(&bytes, &mut deframer, inbox).await,
                    Some(Ok(Message::Close(_))) | None => Err(Fault::Closed),
                    Some(Ok(Message::Text(_))) => Err(Fault::Broken("it sent text".into())),
                    Some(Ok(_)) => Ok(()),
                    Some(Err(Error::Capacity(_))) => Err(Fault::TooLong),
                    Some(Err(Error::Io(error))) if error.kind() == io::ErrorKind::UnexpectedEof => {
                        Err(Fault::Broken("it went away".into()))
                    }
                    Some(Err(error)) => Err(Fault::broken(error)),
                };
                if let Err(fault) = handled {
                    return fault;
                }
            }
        };
        let fault = tokio::select! {
            biased;
            fault = write => fault,
            fault = read => fault,
        };
        sink.close().now_or_never();
        fault
    }
}

pub(crate) async fn read(
    bytes: &[u8],
    deframer: &mut Deframer,
    inbox: &impl Inbox,
) -> Result<(), Fault> {
    match bytes.split_first() {
        Some((&DATAGRAM_TAG, datagram)) => {
            if datagram.len() <= MAX_DATAGRAM_BYTES {
                inbox.deliver(Channel::Datagram, datagram.to_vec()).await;
            }
            Ok(())
        }
        Some((&STREAM_TAG, piece)) => deframer.feed(piece, inbox).await,
        _ => Err(Fault::Broken("it sent a message with an unknown tag".into())),
    }
}

/// Sends all that comes through `outgoing`, datagrams first, and then a close.
pub(crate) async fn write_all<S>(sink: &mut S, outgoing: &Pipe) -> Result<(), S::Error>
where
    S: Sink<Message> + Unpin,
{
    let tagged = |tag: u8, bytes: &[u8]| Message::binary([&[tag], bytes].concat());
    while outgoing.filled().await {
        let framed = outgoing.pop_on(Channel::Stream).map(|message| frame(&message));
        let mut pieces = framed.as_deref().unwrap_or_default().chunks(PIECE_BYTES);
        loop {
            let message = match outgoing.pop_on(Channel::Datagram) {
                Some(datagram) => tagged(DATAGRAM_TAG, &datagram),
                None => match pieces.next() {
                    Some(piece) => tagged(STREAM_TAG, piece),
                    None => break,
                },
            };
            sink.send(message).await?;
        }
    }
    sink.send(Message::Close(None)).await
}

async fn write_head(tls: &mut TlsStream<TcpStream>, head: &str) -> Result<(), Fault> {
    tls.write_all(head.as_bytes()).await.map_err(Fault::broken)?;
    tls.flush().await.map_err(Fault::broken)
}

/// The answer to a `Sec-WebSocket-Key`, as RFC 6455 defines it.
pub(crate) fn accept_key(key: &[u8]) -> String {
    let salted = [key, b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"].concat();
    BASE64_STANDARD.encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, &salted))
}
