//! Messages over WebSocket: opening one, and running it.

use std::future::pending;
use std::io;

use futures_util::{FutureExt, Sink, SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use super::framing::Deframer;
use super::tagged::{self, MAX_MESSAGE_BYTES, PIECE_BYTES};
use super::{CONNECT_PATH, Fault, Inbox};
use crate::pipe::Pipe;

/// The name of HTTP/1.1 in TLS.
pub(crate) const ALPN: &[u8] = b"http/1.1";

/// A TCP connection, with or without TLS.
pub(crate) trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

/// An open WebSocket.
pub(crate) struct Socket(WebSocketStream<Box<dyn Duplex>>);

/// Opens a WebSocket as a client.
pub(crate) async fn connect(stream: Box<dyn Duplex>, authority: &str) -> Result<Socket, Fault> {
    let url = format!("wss://{authority}{CONNECT_PATH}");
    match client_async_with_config(url, stream, Some(config())).await {
        Ok((socket, _)) => Ok(Socket(socket)),
        Err(Error::Http(response)) => {
            let status = response.status().as_u16();
            let answer = format!("HTTP {status}");
            // A proxy answers so while it is busy, or the relay behind it restarts.
            let passing = matches!(status, 408 | 429 | 500..);
            Err(if passing { Fault::Broken(answer) } else { Fault::NotARelay(answer) })
        }
        Err(Error::Protocol(
            ProtocolError::MissingUpgradeWebSocketHeader
            | ProtocolError::MissingConnectionUpgradeHeader
            | ProtocolError::SecWebSocketAcceptKeyMismatch,
        )) => Err(Fault::NotARelay("HTTP 101".into())),
        Err(error) => Err(Fault::broken(error)),
    }
}

/// Opens a WebSocket as the server, once its request has been answered with 101.
pub(crate) async fn accepted(stream: Box<dyn Duplex>, beyond_request: Vec<u8>) -> Socket {
    let config = Some(config());
    Socket(WebSocketStream::from_partially_read(stream, beyond_request, Role::Server, config).await)
}

fn config() -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(PIECE_BYTES)
        .write_buffer_size(0)
        .max_write_buffer_size(16 * PIECE_BYTES)
        .max_frame_size(Some(MAX_MESSAGE_BYTES))
        .max_message_size(Some(MAX_MESSAGE_BYTES))
}

impl Socket {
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
