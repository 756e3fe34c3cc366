//! Peers that stop reading, flood, or never finish their handshake.

use std::io::Read;
use std::net::TcpStream;

use lockstride_proto::{Address, Channel, MAX_STREAM_MESSAGE_BYTES, Transport};

use super::echo::{EchoServer, POUR, SILENT};
use super::{CARRIERS, assert_echoes, client, connected, until_closed};
use crate::Carrier;
use crate::pipe::STREAM_BACKLOG_BYTES;
use crate::server::gate::{Gate, MAX_PASSES_PER_ADDRESS};

#[test]
fn a_peer_that_stops_reading_is_closed_and_the_others_go_on() {
    for carrier in [Some(Carrier::WebTransport), Some(Carrier::WebSocket), None] {
        let echo = EchoServer::start();
        let mut other = client(echo.server.url(), Carrier::WebTransport);
        let mut deaf: Box<dyn Transport> = match carrier {
            Some(carrier) => Box::new(client(echo.server.url(), carrier)),
            None => Box::new(connected(echo.server.local_transport())),
        };
        deaf.send(Channel::Stream, POUR);
        echo.wait_until(|seen| seen.closed == 1);
        assert_echoes(&mut other);

        // What never arrived is what the relay held: its backlog, and a window or a TCP buffer.
        let arrived = until_closed(&mut *deaf).0.len() * MAX_STREAM_MESSAGE_BYTES;
        let held = echo.seen(|seen| seen.poured_bytes) - arrived;
        assert!(held >= STREAM_BACKLOG_BYTES - MAX_STREAM_MESSAGE_BYTES, "{carrier:?}: {held}");
        assert!(held <= 2 * STREAM_BACKLOG_BYTES, "{carrier:?}: {held}");
    }
}

#[test]
fn a_peer_that_floods_loses_no_stream_message_and_the_others_go_on() {
    for carrier in CARRIERS {
        let echo = EchoServer::start();
        let mut other = client(echo.server.url(), carrier);
        let mut flooder = client(echo.server.url(), carrier);
        for _ in 0..5 {
            for _ in 0..1000 {
                flooder.send(Channel::Datagram, &[SILENT; 1000]);
                flooder.send(Channel::Stream, &[SILENT]);
            }
            assert_echoes(&mut other);
        }
        echo.wait_until(|seen| seen.stream_messages == 5005);
        assert_eq!(echo.seen(|seen| seen.closed), 0);
    }
}

#[test]
fn silent_connections_are_limited_in_number_and_in_time() {
    let echo = EchoServer::start();
    let mut player = client(echo.server.url(), Carrier::WebSocket);
    let connect = || TcpStream::connect(echo.server.address()).unwrap();
    let waiting: Vec<TcpStream> = (0..MAX_PASSES_PER_ADDRESS).map(|_| connect()).collect();
    let ends = |mut tcp: &TcpStream| matches!(tcp.read(&mut [0]), Ok(0));

    assert!(ends(&connect()));
    let last = waiting.last().unwrap();
    last.set_nonblocking(true).unwrap();
    assert!(!ends(last), "the one too many ends first");
    last.set_nonblocking(false).unwrap();
    assert_echoes(&mut player);

    assert!(waiting.iter().all(ends));
    assert_echoes(&mut client(echo.server.url(), Carrier::WebSocket));
}

#[test]
fn one_address_or_forged_ones_cannot_take_every_place_at_the_gate() {
    let gate = Gate::default();
    let fill = |address| std::iter::from_fn(|| gate.enter(address)).take(9999).collect::<Vec<_>>();
    let (forged, first) = (fill(None), fill(Some(Address(0))));
    assert_eq!((forged.len(), first.len()), (32, MAX_PASSES_PER_ADDRESS));

    let others: Vec<_> = (1..20).flat_map(|number| fill(Some(Address(number)))).collect();
    assert_eq!(forged.len() + first.len() + others.len(), 1024);
    drop(first);
    assert_eq!(fill(Some(Address(99))).len(), MAX_PASSES_PER_ADDRESS);
}

#[test]
fn more_clients_at_once_than_may_be_unproven_all_get_in() {
    let echo = EchoServer::start();
    let new = || crate::Client::new(echo.server.url().clone()).only(Carrier::WebTransport);
    let mut clients: Vec<_> = (0..48).map(|_| new()).collect();
    clients.iter_mut().for_each(Transport::connect);
    echo.wait_until(|seen| seen.open.len() == 48);
}
