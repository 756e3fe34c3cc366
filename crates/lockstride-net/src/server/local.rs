//! The transport of a peer in the relay's own process.

use std::fmt;
use std::sync::Arc;

use lockstride_proto::{Channel, Transport, TransportError, TransportEvent};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::mpsc::error::SendError;

use super::hub::Hub;
use super::message::ThreadMessage;
use crate::line::{FarEnd, Line};

/// A [`Transport`] to a [`RelayServer`](super::RelayServer) in this process, for a host's own peer.
pub struct LocalTransport {
    messages: UnboundedSender<ThreadMessage>,
    line: Option<Line>,
}

impl LocalTransport {
    pub(super) fn new(messages: UnboundedSender<ThreadMessage>) -> Self {
        Self { messages, line: None }
    }
}

#[doc(hidden)]
impl Transport for LocalTransport {
    fn connect(&mut self) {
        let (line, far_end) = Line::new();
        self.line = Some(line);
        if let Err(SendError(ThreadMessage::Connect(far_end))) =
            self.messages.send(ThreadMessage::Connect(far_end))
        {
            far_end.fail(TransportError::permanent("the relay in this process has stopped"));
        }
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        if let Some(line) = &self.line {
            line.send(channel, message);
        }
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        self.line.as_mut()?.poll()
    }

    fn close(&mut self) {
        self.line = None;
    }
}

impl fmt::Debug for LocalTransport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LocalTransport").finish_non_exhaustive()
    }
}

pub(super) async fn serve(line: FarEnd, hub: Arc<Hub>) {
    line.set_connected();
    let guest = hub.admit_local(line.downstream().clone());
    let mut open = true;
    while open {
        open = tokio::select! {
            filled = line.upstream().filled() => filled,
            _ = line.downstream().ended() => false,
        };
        while let Ok(Some((channel, message))) = line.upstream().pop() {
            guest.receive(channel, message);
        }
    }
}
