//! How messages are carried over an open connection. Clients and the server share all of it.

pub(crate) mod framing;
pub(crate) mod websocket;
pub(crate) mod webtransport;

use std::fmt;
use std::time::Duration;

use lockstride_proto::{Channel, TransportError};

use crate::pipe::{Ending, Pipe};

/// What a connection to a relay runs over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Carrier {
    /// WebTransport, on UDP. A lost packet delays nothing else.
    WebTransport,
    /// WebSocket over TLS, on TCP, for networks that block UDP.
    WebSocket,
}

impl fmt::Display for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WebTransport => "WebTransport",
            Self::WebSocket => "WebSocket",
        })
    }
}

/// The path that both carriers connect to. Its number is the version of this module's formats.
pub(crate) const CONNECT_PATH: &str = "/connect/1";

/// How long a closed connection goes on trying to deliver its last stream messages.
const LINGER: Duration = Duration::from_secs(2);

/// An open connection.
pub(crate) enum Wire {
    WebTransport(Box<webtransport::Session>),
    WebSocket(Box<websocket::Socket>),
}

/// Takes a connection's incoming messages. Nothing more is read while it waits.
pub(crate) trait Inbox {
    fn deliver(&self, channel: Channel, message: Vec<u8>) -> impl Future<Output = ()>;
}

/// Why a connection could not be opened, or has ended.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the connection was closed")]
    Closed,
    #[error("too much was waiting to be sent")]
    Overflowed,
    #[error("a message was over the size limit")]
    TooLong,
    #[error("it is not a relay of this version: {0}")]
    NotARelay(String),
    #[error("{0}")]
    Broken(String),
}

impl Wire {
    pub(crate) fn carrier(&self) -> Carrier {
        match self {
            Self::WebTransport(_) => Carrier::WebTransport,
            Self::WebSocket(_) => Carrier::WebSocket,
        }
    }

    /// Carries messages both ways until the connection ends. Closing `outgoing` ends it in order.
    pub(crate) async fn run(self, outgoing: &Pipe, inbox: &impl Inbox) -> Fault {
        let carry = async {
            match self {
                Self::WebTransport(session) => Box::pin(session.run(outgoing, inbox)).await,
                Self::WebSocket(socket) => Box::pin(socket.run(outgoing, inbox)).await,
            }
        };
        let give_up = async {
            if outgoing.ended().await == Ending::Overflowed {
                return Fault::Overflowed;
            }
            tokio::time::sleep(LINGER).await;
            Fault::Closed
        };
        tokio::select! {
            biased;
            fault = give_up => fault,
            fault = carry => fault,
        }
    }
}

impl Inbox for Pipe {
    async fn deliver(&self, channel: Channel, message: Vec<u8>) {
        self.push_when_room(channel, message).await;
    }
}

impl Fault {
    /// Names a library's error by its root cause. The other side may have chosen some of the text.
    pub(crate) fn broken(error: impl std::error::Error) -> Self {
        let mut cause: &dyn std::error::Error = &error;
        while let Some(source) = cause.source() {
            cause = source;
        }
        let printable = |c: char| if c == ' ' || c.is_ascii_graphic() { c } else { '?' };
        Self::Broken(cause.to_string().chars().take(200).map(printable).collect())
    }
}

impl From<Fault> for TransportError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Closed => Self::new("the relay closed the connection"),
            _ => Self::new(format!("lost the connection to the relay: {fault}")),
        }
    }
}
