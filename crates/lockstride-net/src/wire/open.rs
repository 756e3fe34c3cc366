//! An open connection on this process's own sockets.

use lockstride_proto::MAX_DATAGRAM_BYTES;

use super::{Carrier, Fault, Inbox, first, give_up, websocket, webtransport};
use crate::pipe::Pipe;

/// An open connection.
pub(crate) enum Wire {
    WebTransport(Box<webtransport::Session>),
    WebSocket(Box<websocket::Socket>),
}

impl Wire {
    pub(crate) fn carrier(&self) -> Carrier {
        match self {
            Self::WebTransport(_) => Carrier::WebTransport,
            Self::WebSocket(_) => Carrier::WebSocket,
        }
    }

    pub(crate) fn max_datagram_bytes(&self) -> usize {
        match self {
            Self::WebTransport(session) => session.max_datagram_bytes(),
            Self::WebSocket(_) => MAX_DATAGRAM_BYTES,
        }
    }

    /// Takes its datagrams out of [`Self::run`], if they travel apart from its stream.
    pub(crate) fn take_datagrams(&mut self) -> Option<webtransport::Datagrams> {
        match self {
            Self::WebTransport(session) => session.take_datagrams(),
            Self::WebSocket(_) => None,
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
        first(give_up(outgoing, tokio::time::sleep), carry).await
    }
}

impl From<webtransport::Session> for Wire {
    fn from(session: webtransport::Session) -> Self {
        Self::WebTransport(Box::new(session))
    }
}

impl From<websocket::Socket> for Wire {
    fn from(socket: websocket::Socket) -> Self {
        Self::WebSocket(Box::new(socket))
    }
}
