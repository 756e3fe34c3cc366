//! Tests of the sockets over loopback, with an echo in the place of the `Relay`.

#![allow(clippy::disallowed_methods, reason = "sockets run on real time")]

mod bounds;
mod certificates;
mod connections;
mod drafts;
mod echo;
mod fallback;
mod keys;
mod pages;
mod proxies;
mod queues;
mod sockets;
mod urls;
mod web;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use lockstride_proto::{Channel, Transport, TransportError, TransportEvent};
use proptest::test_runner::{Config, RngSeed};

use crate::waiting::eventually;
use crate::{Carrier, Client, RelayUrl};

const CARRIERS: [Carrier; 2] = [Carrier::WebTransport, Carrier::WebSocket];
const ANY_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

#[track_caller]
fn connected<T: Transport>(mut transport: T) -> T {
    transport.connect();
    assert_eq!(eventually(|| transport.poll()), TransportEvent::Connected);
    transport
}

#[track_caller]
fn client(url: &RelayUrl, carrier: Carrier) -> Client {
    connected(Client::new(url.clone()).only(carrier))
}

#[track_caller]
fn refusal(mut transport: impl Transport) -> TransportError {
    transport.connect();
    let TransportEvent::Closed(error) = eventually(|| transport.poll()) else {
        panic!("it connected");
    };
    assert_eq!(transport.poll(), None);
    error
}

#[track_caller]
fn next_message(transport: &mut dyn Transport) -> (Channel, Vec<u8>) {
    match eventually(|| transport.poll()) {
        TransportEvent::Message(channel, message) => (channel, message),
        other => panic!("expected a message, not {other:?}"),
    }
}

/// The stream messages that come before the connection ends, and why it did.
#[track_caller]
fn until_closed(transport: &mut dyn Transport) -> (Vec<Vec<u8>>, TransportError) {
    let mut messages = Vec::new();
    loop {
        match eventually(|| transport.poll()) {
            TransportEvent::Message(Channel::Stream, message) => messages.push(message),
            TransportEvent::Closed(error) => return (messages, error),
            _ => {}
        }
    }
}

#[track_caller]
fn assert_echoes(transport: &mut dyn Transport) {
    transport.send(Channel::Stream, b"hello");
    assert_eq!(next_message(transport), (Channel::Stream, b"hello".to_vec()));
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async { tokio::time::timeout(Duration::from_secs(30), future).await }).unwrap()
}
