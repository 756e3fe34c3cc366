//! A client in a page or a worker, on the browser's own WebTransport and WebSocket.
//!
//! The browser's objects stay in a task on its event loop, so the client itself is `Send`.

mod dial;
mod hidden;
mod js;
mod websocket;
mod webtransport;

use lockstride_proto::MAX_DATAGRAM_BYTES;

pub(super) use self::dial::Dialer;
pub use self::hidden::HiddenFrames;
pub(super) use self::js::sleep;
use crate::Carrier;
use crate::line::FarEnd;
use crate::pipe::Pipe;
use crate::wire::{Fault, first, give_up};

/// Runs a client's connections on the browser's event loop.
#[derive(Default)]
pub(super) struct Tasks;

/// An open connection. Dropping it closes it.
pub(super) enum Wire {
    WebTransport(webtransport::Session),
    WebSocket(websocket::Socket),
}

impl Tasks {
    pub(super) fn spawn<F>(&mut self, line: FarEnd, run: impl FnOnce(FarEnd) -> F)
    where
        F: Future<Output = ()> + 'static,
    {
        js_sys::futures::spawn_local(run(line));
    }
}

impl Wire {
    pub(super) fn carrier(&self) -> Carrier {
        match self {
            Self::WebTransport(_) => Carrier::WebTransport,
            Self::WebSocket(_) => Carrier::WebSocket,
        }
    }

    pub(super) fn max_datagram_bytes(&self) -> usize {
        match self {
            Self::WebTransport(session) => session.max_datagram_bytes(),
            Self::WebSocket(_) => MAX_DATAGRAM_BYTES,
        }
    }

    /// Carries messages both ways until the connection ends. Closing `outgoing` ends it in order.
    pub(super) async fn run(self, outgoing: &Pipe, inbox: &Pipe) -> Fault {
        let given_up = give_up(outgoing, js::sleep);
        match &self {
            Self::WebTransport(session) => first(given_up, session.run(outgoing, inbox)).await,
            Self::WebSocket(socket) => first(given_up, socket.run(outgoing, inbox)).await,
        }
    }
}
