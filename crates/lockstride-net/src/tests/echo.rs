//! A stand-in for the `Relay`: it echoes messages, obeys a few orders, and notes what it sees.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lockstride_proto::{
    Channel, ConnectionId, ListenerEvent, MAX_STREAM_MESSAGE_BYTES, RelayMetrics, RelayOutput,
};

use super::{ANY_PORT, eventually};
use crate::server::service::Service;
use crate::server::sockets::Sockets;
use crate::{RelayKeys, RelayServer, RelayServerBuilder};

/// Is echoed, and then the connection is closed.
pub(super) const GOODBYE: &[u8] = b"goodbye";
/// Starts a full-sized stream message to the sender at every wake-up, until it is gone.
pub(super) const POUR: &[u8] = b"pour";
/// Is echoed to every connection.
pub(super) const TO_ALL: &[u8] = b"to all";
/// A message that starts with this is only counted.
pub(super) const SILENT: u8 = b'#';

#[derive(Default)]
pub(super) struct Seen {
    pub(super) open: Vec<ConnectionId>,
    pub(super) closed: usize,
    pub(super) stream_messages: usize,
    pub(super) poured_bytes: usize,
}

pub(super) struct EchoServer {
    pub(super) server: RelayServer,
    seen: Arc<Mutex<Seen>>,
}

#[derive(Default)]
struct Echo {
    seen: Arc<Mutex<Seen>>,
    output: VecDeque<RelayOutput>,
    pouring: Option<(ConnectionId, Duration)>,
}

impl EchoServer {
    pub(super) fn start() -> Self {
        Self::with(RelayServer::builder(RelayKeys::generate()), ANY_PORT)
    }

    pub(super) fn standing_alone() -> Self {
        Self::with(RelayServer::builder(RelayKeys::generate()).web_server(), ANY_PORT)
    }

    /// One with each of the two HTTP servers.
    pub(super) fn of_each_kind() -> [Self; 2] {
        [Self::start(), Self::standing_alone()]
    }

    pub(super) fn with(builder: RelayServerBuilder, address: SocketAddr) -> Self {
        Self::on(builder, address, Sockets::bind)
    }

    pub(super) fn on(
        builder: RelayServerBuilder,
        address: SocketAddr,
        bind: impl FnOnce(SocketAddr) -> std::io::Result<Sockets>,
    ) -> Self {
        let echo = Box::<Echo>::default();
        let seen = echo.seen.clone();
        Self { server: builder.start_on(address, vec![echo], bind).unwrap(), seen }
    }

    /// The answer to a request without TLS.
    pub(super) fn exchange(&self, request: &str) -> String {
        let mut tcp = TcpStream::connect(self.server.address()).unwrap();
        let mut response = String::new();
        // A relay that has seen enough may cut either short.
        let _ = tcp.write_all(request.as_bytes()).and_then(|()| tcp.read_to_string(&mut response));
        response
    }

    pub(super) fn get(&self, path: &str) -> String {
        self.exchange(&format!("GET {path} HTTP/1.1\r\nHost: relay\r\n\r\n"))
    }

    pub(super) fn seen<T>(&self, read: impl Fn(&Seen) -> T) -> T {
        read(&self.seen.lock().unwrap())
    }

    #[track_caller]
    pub(super) fn wait_until(&self, holds: impl Fn(&Seen) -> bool) {
        eventually(|| self.seen(&holds).then_some(()));
    }
}

impl Service for Echo {
    fn handle(&mut self, now: Duration, event: ListenerEvent) {
        let mut seen = self.seen.lock().unwrap();
        match event {
            ListenerEvent::Connected(id, _) => seen.open.push(id),
            ListenerEvent::Closed(id) => {
                seen.open.retain(|&open| open != id);
                seen.closed += 1;
                self.pouring.take_if(|(to, _)| *to == id);
            }
            ListenerEvent::Message(from, channel, message) => {
                seen.stream_messages += usize::from(channel == Channel::Stream);
                let echo = |to| RelayOutput::Send { to, channel, message: message.clone() };
                match &message[..] {
                    GOODBYE => self.output.extend([echo(from), RelayOutput::Close(from)]),
                    POUR => self.pouring = Some((from, now)),
                    TO_ALL => self.output.extend(seen.open.iter().copied().map(echo)),
                    [SILENT, ..] => {}
                    _ => self.output.push_back(echo(from)),
                }
            }
            _ => {}
        }
    }

    fn advance(&mut self, now: Duration) {
        if let Some((to, wake)) = self.pouring.as_mut().filter(|(_, wake)| *wake <= now) {
            *wake = now + Duration::from_millis(10);
            let message = vec![0; MAX_STREAM_MESSAGE_BYTES];
            self.seen.lock().unwrap().poured_bytes += message.len();
            self.output.push_back(RelayOutput::Send { to: *to, channel: Channel::Stream, message });
        }
    }

    fn next_wake(&self) -> Option<Duration> {
        self.pouring.map(|(_, wake)| wake)
    }

    fn poll_output(&mut self) -> Option<RelayOutput> {
        self.output.pop_front()
    }

    fn drain(&mut self, _: Duration) {}

    fn quit(&mut self, _: Duration) {}

    fn metrics(&self) -> RelayMetrics {
        RelayMetrics::default()
    }
}
