//! Messages over WebSocket: its HTTP handshake, and running it.

use std::future::pending;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{FutureExt, Sink, SinkExt, StreamExt};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::framing::Deframer;
use super::tagged::{self, MAX_MESSAGE_BYTES, PIECE_BYTES};
use super::{CONNECT_PATH, Fault, Inbox, Wire};
use crate::crypto::random;
use crate::pipe::Pipe;

/// The name of HTTP/1.1 in TLS.
pub(crate) const ALPN: &[u8] = b"http/1.1";

/// The most headers that a request or a response may have.
pub(crate) const MAX_HEADERS: usize = 64;

const MAX_HEAD_BYTES: usize = 16 * 1024;

/// A TCP connection, with or without TLS.
pub(crate) trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

/// An open WebSocket.
pub(crate) struct Socket(WebSocketStream<Box<dyn Duplex>>);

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
pub(crate) async fn connect(mut stream: Box<dyn Duplex>, authority: &str) -> Result<Wire, Fault> {
    let key = BASE64_STANDARD.encode(random::<16>());
    let request = format!(
        "GET {CONNECT_PATH} HTTP/1.1\r\nHost: {authority}\r\nConnection: Upgrade\r\n\
         Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}\r\n\r\n"
    );
    write_head(&mut stream, &request).await?;

    let head = read_head(&mut stream).await.map_err(Fault::broken)?;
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
    Ok(Socket::open(stream, head.beyond, Role::Client).await)
}

/// Opens a WebSocket as the server, answering a request with this `Sec-WebSocket-Key`.
pub(crate) async fn accept(
    mut stream: Box<dyn Duplex>,
    key: &[u8],
    beyond_head: Vec<u8>,
) -> Result<Wire, Fault> {
    let response = format!(
        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
         Sec-WebSocket-Accept: {}\r\n\r\n",
        accept_key(key)
    );
    write_head(&mut stream, &response).await?;
    Ok(Socket::open(stream, beyond_head, Role::Server).await)
}

impl Socket {
    async fn open(stream: Box<dyn Duplex>, already_read: Vec<u8>, role: Role) -> Wire {
        let config = WebSocketConfig::default()
            .read_buffer_size(PIECE_BYTES)
            .write_buffer_size(0)
            .max_write_buffer_size(16 * PIECE_BYTES)
            .max_frame_size(Some(MAX_MESSAGE_BYTES))
            .max_message_size(Some(MAX_MESSAGE_BYTES));
        let socket = WebSocketStream::from_partially_read(stream, already_read, role, Some(config));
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
                    Some(Ok(Message::Binary(bytes))) => {
                        tagged::read(&bytes, &mut deframer, inbox).await
                    }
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

/// Sends all that comes through `outgoing`, and then a close.
pub(crate) async fn write_all<S>(sink: &mut S, outgoing: &Pipe) -> Result<(), S::Error>
where
    S: Sink<Message> + Unpin,
{
    tagged::write_all(sink, outgoing).await?;
    sink.send(Message::Close(None)).await
}

async fn write_head(stream: &mut impl Duplex, head: &str) -> Result<(), Fault> {
    stream.write_all(head.as_bytes()).await.map_err(Fault::broken)?;
    stream.flush().await.map_err(Fault::broken)
}

/// The answer to a `Sec-WebSocket-Key`, as RFC 6455 defines it.
pub(crate) fn accept_key(key: &[u8]) -> String {
    let salted = [key, b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"].concat();
    BASE64_STANDARD.encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, &salted))
}
