//! How messages are carried over an open connection. Clients and the server share all of it.

pub(crate) mod framing;
#[cfg(not(target_family = "wasm"))]
mod open;
pub(crate) mod tagged;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod tcp;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod websocket;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod webtransport;

use std::fmt;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::select;
use lockstride_proto::{Channel, TransportError};

#[cfg(not(target_family = "wasm"))]
pub(crate) use self::open::Wire;
use crate::pipe::{Ending, Pipe};

/// What a connection to a relay runs over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Carrier {
    /// WebTransport, on UDP. A lost packet delays nothing else.
    WebTransport,
    /// WebSocket, on TCP, for networks that block UDP.
    WebSocket,
}

impl Carrier {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::WebTransport => "WebTransport",
            Self::WebSocket => "WebSocket",
        }
    }
}

impl fmt::Display for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The path that both carriers connect to. Its number is the version of this module's formats.
pub(crate) const CONNECT_PATH: &str = "/connect/1";

/// With a relay's pin after it, the path of the hashes of its self-made certificates.
pub(crate) const CERTIFICATES_PATH: &str = "/connect/1/certificates/";

/// How long a closed connection goes on trying to deliver its last stream messages.
const LINGER: Duration = Duration::from_secs(2);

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
    #[error("its datagrams are too small")]
    SmallDatagrams,
    #[cfg(not(target_family = "wasm"))]
    #[error("nothing is listening there")]
    Refused,
    #[error("it is not a relay of this version: {0}")]
    NotARelay(String),
    #[error("{0}")]
    Broken(String),
}

/// Ends once a connection should be given up: at once if `outgoing` overflows, and after
/// `sleep` has given its last messages some time if it is closed.
pub(crate) async fn give_up<F: Future>(
    outgoing: &Pipe,
    sleep: impl FnOnce(Duration) -> F,
) -> Fault {
    if outgoing.ended().await == Ending::Overflowed {
        return Fault::Overflowed;
    }
    sleep(LINGER).await;
    Fault::Closed
}

/// The output of whichever ends first, which is `a` if both can.
pub(crate) async fn first<T>(a: impl Future<Output = T>, b: impl Future<Output = T>) -> T {
    select(pin!(a), pin!(b)).await.factor_first().0
}

impl Inbox for Pipe {
    async fn deliver(&self, channel: Channel, message: Vec<u8>) {
        self.push_when_room(channel, message).await;
    }
}

impl Fault {
    /// Names a library's error by its root cause.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn broken(error: impl std::error::Error) -> Self {
        let mut cause: &dyn std::error::Error = &error;
        while let Some(source) = cause.source() {
            cause = source;
        }
        Self::quoting(&cause.to_string())
    }

    /// Keeps what is safe to show of a text that the other side may have chosen.
    pub(crate) fn quoting(text: &str) -> Self {
        let printable = |c: char| if c == ' ' || c.is_ascii_graphic() { c } else { '?' };
        Self::Broken(text.chars().take(200).map(printable).collect())
    }
}

#[doc(hidden)]
impl From<Fault> for TransportError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Closed => Self::new("the relay closed the connection"),
            _ => Self::new(format!("lost the connection to the relay: {fault}")),
        }
    }
}
