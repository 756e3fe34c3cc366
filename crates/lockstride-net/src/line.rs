//! One connection as a peer's thread sees it, whatever is at its other end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use lockstride_proto::{Channel, TransportError, TransportEvent};

use crate::pipe::Pipe;
use crate::wire::Fault;

/// The peer's end. Dropping it closes the connection.
pub(crate) struct Line {
    shared: Arc<Shared>,
    stage: Stage,
}

/// The end that a socket's task or an embedded relay holds. Dropping it ends the connection, so
/// a peer hears of that even when the task is cancelled.
pub(crate) struct FarEnd(Arc<Shared>);

#[derive(Default)]
struct Shared {
    to_relay: Pipe,
    from_relay: Arc<Pipe>,
    connected: AtomicBool,
    error: OnceLock<TransportError>,
}

/// What the peer has been told.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Connecting,
    Connected,
    Closed,
}

impl Line {
    pub(crate) fn new() -> (Self, FarEnd) {
        let shared = Arc::<Shared>::default();
        (Self { shared: shared.clone(), stage: Stage::Connecting }, FarEnd(shared))
    }

    pub(crate) fn send(&self, channel: Channel, message: &[u8]) {
        if self.shared.connected.load(Ordering::Acquire) {
            self.shared.to_relay.push(channel, message.to_vec());
        }
    }

    pub(crate) fn poll(&mut self) -> Option<TransportEvent> {
        let connected = || self.shared.connected.load(Ordering::Acquire);
        match self.stage {
            Stage::Closed => None,
            Stage::Connecting => {
                // Read first: a connection that was made and has ended is still reported as made.
                let error = self.shared.error.get();
                if connected() {
                    self.stage = Stage::Connected;
                    return Some(TransportEvent::Connected);
                }
                let error = error?.clone();
                self.stage = Stage::Closed;
                Some(TransportEvent::Closed(error))
            }
            Stage::Connected => match self.shared.from_relay.pop() {
                Ok(message) => message.map(|(on, bytes)| TransportEvent::Message(on, bytes)),
                Err(_) => {
                    self.stage = Stage::Closed;
                    Some(TransportEvent::Closed(self.shared.error.get_or_init(closed).clone()))
                }
            },
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.shared.to_relay.close();
        self.shared.from_relay.close();
    }
}

impl FarEnd {
    pub(crate) fn upstream(&self) -> &Pipe {
        &self.0.to_relay
    }

    pub(crate) fn downstream(&self) -> &Arc<Pipe> {
        &self.0.from_relay
    }

    pub(crate) fn set_connected(&self) {
        self.0.connected.store(true, Ordering::Release);
    }

    /// Ends the connection; the peer hears why after the messages that came before.
    pub(crate) fn fail(self, error: TransportError) {
        self.0.error.get_or_init(|| error);
    }
}

impl Drop for FarEnd {
    fn drop(&mut self) {
        self.0.error.get_or_init(closed);
        self.0.from_relay.close();
        self.0.to_relay.close();
    }
}

fn closed() -> TransportError {
    Fault::Closed.into()
}
