//! The handle that controls a running relay.

use std::net::SocketAddr;
use std::sync::mpsc;
use std::thread::JoinHandle;

use lockstride_proto::RelayMetrics;
use tokio::sync::mpsc::UnboundedSender;

use super::LocalTransport;
use super::addresses::Addresses;
use super::message::ThreadMessage;
use crate::{Reach, RelayUrl};

/// A running relay: WebTransport on UDP and WebSocket on TCP, on one port number.
///
/// Dropping it stops the relay. That waits up to a second for the stream messages already sent to
/// arrive, and returns once the port is free. Giving a mapped port back to the router takes up to
/// half a second more.
#[derive(Debug)]
pub struct RelayServer {
    addresses: Addresses,
    messages: UnboundedSender<ThreadMessage>,
    thread: Option<JoinHandle<()>>,
}

impl RelayServer {
    pub(super) fn new(
        addresses: Addresses,
        messages: UnboundedSender<ThreadMessage>,
        thread: JoinHandle<()>,
    ) -> Self {
        Self { addresses, messages, thread: Some(thread) }
    }

    /// What clients connect to. [`RelayUrl::with_room`] makes an invite of it.
    pub fn url(&self) -> &RelayUrl {
        &self.addresses.url
    }

    /// The URL with every address that may work now: also a port that the router has mapped, and
    /// an IPv6 address if it listens on `[::]`. It follows this machine to another network, within 2 s.
    /// It doesn't block.
    pub fn current_url(&self) -> RelayUrl {
        self.addresses.current_url()
    }

    /// Who can reach it now, as far as it knows. It doesn't block.
    pub fn reach(&self) -> Reach {
        self.addresses.reach()
    }

    /// The address that it listens on, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.addresses.listening
    }

    /// False where the system allows it no UDP. It then serves WebSocket alone.
    pub fn has_udp(&self) -> bool {
        self.addresses.has_udp
    }

    /// A transport for a peer in this process, which uses no socket.
    pub fn local_transport(&self) -> LocalTransport {
        LocalTransport::new(self.messages.clone())
    }

    /// Refuses new rooms from now on and closes the lobbies, but lets running matches end.
    pub fn drain(&self) {
        let _ = self.messages.send(ThreadMessage::Drain);
    }

    /// Stops the relay. It hands on each match that can move, and tells the other guests that it won't
    /// come back.
    pub fn quit(self) {
        let _ = self.messages.send(ThreadMessage::Quit);
    }

    /// What it holds and has done, or `None` if its thread has failed. It waits for that thread.
    pub fn metrics(&self) -> Option<RelayMetrics> {
        let (reply, answer) = mpsc::channel();
        self.messages.send(ThreadMessage::Metrics(reply)).ok()?;
        answer.recv().ok()
    }
}

impl Drop for RelayServer {
    fn drop(&mut self) {
        let _ = self.messages.send(ThreadMessage::Stop);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
