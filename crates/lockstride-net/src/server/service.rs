//! What the sockets need of a `Relay`. Their tests put something simpler in its place.

use std::time::Duration;

use lockstride_proto::{ConnectionId, ListenerEvent, Relay, RelayMetrics, RelayOutput};

pub(crate) trait Service: Send {
    fn handle(&mut self, now: Duration, event: ListenerEvent);
    fn limit_datagrams(&mut self, _connection: ConnectionId, _bytes: usize) {}
    fn advance(&mut self, now: Duration);
    fn next_wake(&self) -> Option<Duration>;
    fn poll_output(&mut self) -> Option<RelayOutput>;
    fn drain(&mut self, now: Duration);
    fn quit(&mut self, now: Duration);
    fn metrics(&self) -> RelayMetrics;

    /// Only relays can pass a connection from one shard to another.
    fn as_relay(&mut self) -> Option<&mut Relay> {
        None
    }
}

impl Service for Relay {
    fn handle(&mut self, now: Duration, event: ListenerEvent) {
        self.handle(now, event);
    }

    fn limit_datagrams(&mut self, connection: ConnectionId, bytes: usize) {
        self.limit_datagrams(connection, bytes);
    }

    fn advance(&mut self, now: Duration) {
        self.advance(now);
    }

    fn next_wake(&self) -> Option<Duration> {
        self.next_wake()
    }

    fn poll_output(&mut self) -> Option<RelayOutput> {
        self.poll_output()
    }

    fn drain(&mut self, now: Duration) {
        self.drain(now);
    }

    fn quit(&mut self, now: Duration) {
        self.quit(now);
    }

    fn metrics(&self) -> RelayMetrics {
        self.metrics()
    }

    fn as_relay(&mut self) -> Option<&mut Relay> {
        Some(self)
    }
}
