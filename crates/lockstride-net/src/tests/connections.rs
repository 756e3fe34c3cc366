//! What every transport promises: delivery, closing in order, and connecting again.

use lockstride_proto::{
    Channel, MAX_DATAGRAM_BYTES, MAX_STREAM_MESSAGE_BYTES, Transport, TransportEvent,
};

use super::echo::{EchoServer, GOODBYE, SILENT, TO_ALL};
use super::{
    ANY_PORT, CARRIERS, assert_echoes, client, connected, eventually, next_message, refusal,
    until_closed,
};
use crate::{Carrier, Client, RelayKeys, RelayServer, ServerError};

fn every_transport(echo: &EchoServer) -> [Box<dyn Transport>; 3] {
    [
        Box::new(client(echo.server.url(), Carrier::WebTransport)),
        Box::new(client(echo.server.url(), Carrier::WebSocket)),
        Box::new(connected(echo.server.local_transport())),
    ]
}

fn pattern(length: usize) -> Vec<u8> {
    (0..length).map(|i| (i % 251) as u8).collect()
}

#[test]
fn stream_messages_of_every_size_arrive_whole_and_in_order() {
    let echo = EchoServer::start();
    let sizes = [0, 1, 4091, 4092, 4093, MAX_STREAM_MESSAGE_BYTES, 0, 70_000, 3];
    for mut transport in every_transport(&echo) {
        for size in sizes {
            transport.send(Channel::Stream, &pattern(size));
        }
        for size in sizes {
            assert_eq!(next_message(&mut *transport), (Channel::Stream, pattern(size)));
        }
    }
}

#[test]
fn datagrams_up_to_the_limit_arrive_and_longer_ones_are_dropped() {
    let echo = EchoServer::start();
    for mut transport in every_transport(&echo) {
        transport.send(Channel::Datagram, &pattern(MAX_DATAGRAM_BYTES + 1));
        for size in [MAX_DATAGRAM_BYTES, 1, 0] {
            transport.send(Channel::Datagram, &pattern(size));
            assert_eq!(next_message(&mut *transport), (Channel::Datagram, pattern(size)));
        }
    }
}

#[test]
fn a_stream_message_over_the_limit_ends_the_connection_instead_of_leaving_a_gap() {
    let echo = EchoServer::start();
    for mut transport in every_transport(&echo) {
        transport.send(Channel::Stream, &pattern(MAX_STREAM_MESSAGE_BYTES + 1));
        transport.send(Channel::Stream, b"after");
        assert!(until_closed(&mut *transport).0.is_empty());
    }
    assert_eq!(echo.seen(|seen| seen.stream_messages), 0);
}

#[test]
fn a_relay_that_closes_a_connection_first_delivers_its_stream() {
    let echo = EchoServer::start();
    for mut transport in every_transport(&echo) {
        transport.send(Channel::Stream, &pattern(100_000));
        transport.send(Channel::Stream, GOODBYE);
        let (messages, error) = until_closed(&mut *transport);
        assert_eq!(messages, [pattern(100_000), GOODBYE.to_vec()]);
        assert_eq!(error.to_string(), "the relay closed the connection");
        assert!(!error.is_permanent());
        assert_eq!(transport.poll(), None);
    }
}

#[test]
fn closing_or_dropping_a_transport_first_delivers_its_stream() {
    let echo = EchoServer::start();
    let (mut closed, dropped) = (every_transport(&echo), every_transport(&echo));
    for transport in &mut closed {
        transport.send(Channel::Stream, &[SILENT; 20_000]);
        transport.close();
        assert_eq!(transport.poll(), None);
    }
    for mut transport in dropped {
        transport.send(Channel::Stream, &[SILENT; 20_000]);
    }
    echo.wait_until(|seen| seen.closed == 6);
    assert_eq!(echo.seen(|seen| seen.stream_messages), 6);
}

#[test]
fn a_stopping_relay_passes_on_what_its_host_sent_last() {
    let echo = EchoServer::start();
    let guests = CARRIERS.map(|carrier| client(echo.server.url(), carrier));
    let mut host = connected(echo.server.local_transport());
    echo.wait_until(|seen| seen.open.len() == 3);
    host.send(Channel::Stream, TO_ALL);
    drop(echo);
    for mut guest in guests {
        assert_eq!(until_closed(&mut guest).0, [TO_ALL]);
    }
    assert!(refusal(host).is_permanent());
}

#[test]
fn connecting_again_forgets_the_earlier_connection_and_its_messages() {
    let echo = EchoServer::start();
    for mut transport in every_transport(&echo) {
        for _ in 0..3 {
            transport.send(Channel::Stream, b"old");
            transport.connect();
            transport.connect();
            assert_eq!(eventually(|| transport.poll()), TransportEvent::Connected);
            assert_echoes(&mut *transport);
        }
    }
    echo.wait_until(|seen| seen.open.is_empty());
}

#[test]
fn a_relay_restarted_with_its_keys_has_the_same_url_and_takes_its_clients_back() {
    let builder = RelayServer::builder(RelayKeys::generate());
    let first = EchoServer::with(builder.clone(), ANY_PORT);
    let (url, address) = (first.server.url().clone(), first.server.address());
    let clients = CARRIERS.map(|carrier| client(&url, carrier));
    drop(first);

    let second = EchoServer::with(builder, address);
    assert_eq!(second.server.url(), &url);
    for mut client in clients {
        assert!(!until_closed(&mut client).1.is_permanent());
        assert_echoes(&mut connected(client));
    }
}

#[test]
fn another_key_is_a_permanent_error_that_says_so() {
    let echo = EchoServer::start();
    let wrong = format!("https://{}/key/{}", echo.server.address(), "ab".repeat(32));
    let any = || Client::new(wrong.parse().unwrap());
    for client in [any(), any().only(Carrier::WebTransport), any().only(Carrier::WebSocket)] {
        let error = refusal(client);
        assert!(error.is_permanent());
        assert!(error.to_string().contains("its key is not the one in the invite"), "{error}");
    }
    assert!(echo.seen(|seen| seen.open.is_empty() && seen.closed == 0));
}

#[test]
fn a_port_in_use_is_named() {
    let echo = EchoServer::start();
    let address = echo.server.address();
    let error = RelayServer::builder(RelayKeys::generate()).start(address).unwrap_err();
    assert!(matches!(error, ServerError::Listen { .. }));
    assert!(error.to_string().starts_with(&format!("can't listen on {address}: ")));
}

#[test]
fn the_advertised_host_and_port_go_into_the_url() {
    let start = |host| RelayServer::builder(RelayKeys::generate()).advertise(host).start(ANY_PORT);
    let named = start("localhost").unwrap();
    assert_eq!((named.url().host(), named.url().port()), ("localhost", named.address().port()));
    let forwarded = start("[2001:db8::1]:9").unwrap();
    assert!(forwarded.url().to_string().starts_with("https://[2001:db8::1]:9/key/"));
    assert!(matches!(start("two words"), Err(ServerError::Advertised(_))));
}
