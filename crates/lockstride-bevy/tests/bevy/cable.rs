//! A game's own network of one connection, on which a host's relay works only when it is updated.

use std::sync::mpsc::{Receiver, Sender, channel};

use lockstride::net::{
    Address, Channel, ConnectionId, Listener, ListenerEvent, Transport, TransportEvent,
};

const GUEST: ConnectionId = ConnectionId(1);

pub(crate) struct HostEnd(Sender<TransportEvent>, Receiver<ListenerEvent>);
pub(crate) struct GuestEnd(Sender<ListenerEvent>, Receiver<TransportEvent>);

pub(crate) fn cable() -> (HostEnd, GuestEnd) {
    let ((to_guest, from_host), (to_host, from_guest)) = (channel(), channel());
    (HostEnd(to_guest, from_guest), GuestEnd(to_host, from_host))
}

impl Listener for HostEnd {
    fn poll(&mut self) -> Option<ListenerEvent> {
        let event = self.1.try_recv().ok()?;
        if matches!(event, ListenerEvent::Connected(..)) {
            let _ = self.0.send(TransportEvent::Connected);
        }
        Some(event)
    }

    fn send(&mut self, _: ConnectionId, channel: Channel, message: &[u8]) {
        let _ = self.0.send(TransportEvent::Message(channel, message.into()));
    }

    fn close(&mut self, _: ConnectionId) {}
}

impl Transport for GuestEnd {
    fn connect(&mut self) {
        let _ = self.0.send(ListenerEvent::Connected(GUEST, Address(1)));
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        let _ = self.0.send(ListenerEvent::Message(GUEST, channel, message.into()));
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        self.1.try_recv().ok()
    }

    fn close(&mut self) {}
}
