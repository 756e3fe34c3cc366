//! Sockets that a system refuses, supplies without options, or takes away.

use std::cell::{Cell, RefCell};
use std::future::{poll_fn, ready};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, UdpSocket};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use quinn::AsyncUdpSocket;
use quinn::udp::{RecvMeta, Transmit};

use super::echo::EchoServer;
use super::{ANY_PORT, assert_echoes, block_on, connected};
use crate::server::interfaces::{Interface, OwnAddresses};
use crate::server::listener::until_lost;
use crate::server::sockets::{Sockets, bind_udp, reopen};
use crate::udp::{MAX_FAILURES, Udp};
use crate::{Carrier, Client, RelayKeys, RelayServer};

const WSAECONNRESET: i32 = 10054;

#[test]
fn a_relay_that_may_use_no_udp_serves_websocket_alone() {
    for kind in [ErrorKind::PermissionDenied, ErrorKind::Unsupported] {
        let bind = |address| Sockets::bind_with(address, |_| Err(kind.into()));
        let echo = EchoServer::on(RelayServer::builder(RelayKeys::generate()), ANY_PORT, bind);
        assert!(!echo.server.has_udp());
        let mut client = connected(Client::new(echo.server.url().clone()));
        assert_eq!(client.carrier(), Some(Carrier::WebSocket));
        assert_echoes(&mut client);
    }
}

#[test]
fn a_udp_port_that_another_program_has_is_an_error() {
    let bound = Sockets::bind_with(ANY_PORT, |_| Err(ErrorKind::AddrInUse.into()));
    assert_eq!(bound.err().map(|error| error.kind()), Some(ErrorKind::AddrInUse));
}

#[test]
fn port_0_gets_out_of_a_range_that_is_reserved_for_udp() {
    let (mut first, mut tried) = (None, Vec::new());
    let sockets = Sockets::bind_with(ANY_PORT, |address| {
        tried.push(address.port());
        let is_reserved = address.port().abs_diff(*first.get_or_insert(address.port())) < 2000;
        if is_reserved { Err(ErrorKind::PermissionDenied.into()) } else { bind_udp(address) }
    });
    let Sockets { tcp, udp, address } = sockets.unwrap();
    assert_eq!([tcp.local_addr().unwrap(), udp.unwrap().local_addr().unwrap()], [address; 2]);
    assert!(address.port().abs_diff(tried[0]) >= 2000, "{tried:?}");
}

#[test]
fn the_url_has_the_address_of_the_default_route_unless_that_is_a_vpns() {
    let ip = |text: &str| text.parse::<IpAddr>().unwrap();
    let card = |text| Interface { ip: ip(text), is_point_to_point: false };
    let tunnel = |text| Interface { ip: ip(text), is_point_to_point: true };
    let (virtual_adapter, wifi) = (card("172.20.0.1"), card("192.168.1.2"));
    for (interfaces, default, expected) in [
        (vec![virtual_adapter, wifi], Some("192.168.1.2"), "192.168.1.2"),
        (vec![virtual_adapter, wifi], None, "172.20.0.1"),
        (vec![tunnel("10.8.0.2"), wifi], Some("10.8.0.2"), "192.168.1.2"),
        (vec![virtual_adapter, tunnel("198.51.100.7")], Some("198.51.100.7"), "198.51.100.7"),
        (vec![card("2001:db8::2"), wifi], None, "192.168.1.2"),
        (vec![], None, "::1"),
    ] {
        let own = OwnAddresses::choose(ip("::"), interfaces, || default.map(ip));
        assert_eq!(own.first, ip(expected));
    }
}

#[test]
fn a_plain_socket_carries_packets_both_ways() {
    block_on(async {
        let plain = Arc::new(Udp::plain(bind_udp(ANY_PORT).unwrap()).unwrap());
        let other = tokio::net::UdpSocket::bind(ANY_PORT).await.unwrap();
        let destination = other.local_addr().unwrap();
        let mut poller = plain.clone().create_io_poller();
        poll_fn(|context| poller.as_mut().poll_writable(context)).await.unwrap();
        let ping = Transmit {
            destination,
            ecn: None,
            contents: b"ping",
            segment_size: None,
            src_ip: None,
        };
        plain.try_send(&ping).unwrap();
        let mut bytes = [0; 16];
        let (length, from) = other.recv_from(&mut bytes).await.unwrap();
        assert_eq!(&bytes[..length], b"ping");

        other.send_to(b"pong!", from).await.unwrap();
        let (mut buffers, mut metas) = ([io::IoSliceMut::new(&mut bytes)], [RecvMeta::default()]);
        let count = poll_fn(|context| plain.poll_recv(context, &mut buffers, &mut metas)).await;
        assert_eq!((count.unwrap(), metas[0].addr, metas[0].stride), (1, destination, 5));
        assert_eq!(&bytes[..metas[0].len], b"pong!");
    });
}

/// Reads a readable socket with these results, and gives the end and the number of reads.
fn read_with(mut result: impl FnMut(u32) -> io::Result<usize>) -> (io::Result<usize>, u32) {
    block_on(async {
        let udp = Udp::new(bind_udp(ANY_PORT).unwrap()).unwrap();
        UdpSocket::bind(ANY_PORT).unwrap().send_to(b"x", udp.local_addr().unwrap()).unwrap();
        let mut reads = 0;
        let end = poll_fn(|context| {
            udp.poll_read(context, || {
                reads += 1;
                result(reads)
            })
        });
        (end.await, reads)
    })
}

#[test]
fn a_udp_socket_that_keeps_failing_is_given_up_after_a_few_reads() {
    for kind in [ErrorKind::NotConnected, ErrorKind::BrokenPipe, ErrorKind::ConnectionReset] {
        let (end, reads) = read_with(|_| Err(kind.into()));
        assert_eq!((end.unwrap_err().kind(), reads), (ErrorKind::Other, MAX_FAILURES));
    }
}

#[test]
fn neither_a_passing_failure_nor_a_flood_of_icmp_errors_costs_a_udp_socket() {
    let once = |reads| if reads == 1 { Err(ErrorKind::ConnectionAborted.into()) } else { Ok(1) };
    assert_eq!(read_with(once).0.unwrap(), 1);
    let icmp = || io::Error::from_raw_os_error(WSAECONNRESET);
    assert_eq!(read_with(|reads| if reads < 1000 { Err(icmp()) } else { Ok(1) }).0.unwrap(), 1);
}

#[test]
fn a_listener_that_keeps_failing_is_given_up_but_not_one_that_lacks_memory() {
    let (tries, pauses) = (Cell::new(0), Cell::new(0));
    let accept = |kind: ErrorKind| {
        tries.set(0);
        let next = || {
            tries.set(tries.get() + 1);
            ready(if tries.get() <= 100 { Err(kind.into()) } else { Ok(()) })
        };
        block_on(until_lost(next, |_| async { pauses.set(pauses.get() + 1) }))
    };
    assert_eq!((accept(ErrorKind::ConnectionAborted), tries.get()), (None, MAX_FAILURES));
    assert_eq!((accept(ErrorKind::OutOfMemory), pauses.get()), (Some(()), 100));
}

#[test]
fn an_address_that_is_gone_for_ten_minutes_costs_one_wake_up_in_two_seconds() {
    let (away, pauses) = (Duration::from_secs(600), RefCell::new(Vec::new()));
    let now = || pauses.borrow().iter().sum::<Duration>();
    let open = || if now() < away { Err(ErrorKind::AddrNotAvailable.into()) } else { Ok(()) };
    let sleep = |pause| {
        pauses.borrow_mut().push(pause);
        poll_fn(|_| Poll::Ready(()))
    };
    block_on(reopen("UDP", open, sleep));
    assert_eq!(pauses.borrow().len(), 303);
    assert!(now() < away + Duration::from_secs(2));
}

/// On Linux, `shutdown` leaves a socket much as iOS leaves those of a suspended app.
#[cfg(target_os = "linux")]
mod taken_away {
    use std::net::Shutdown;

    use lockstride_proto::{Transport, TransportEvent};
    use socket2::Socket;

    use super::super::{CARRIERS, client, eventually, until_closed};
    use super::*;

    /// With second handles on its TCP and its UDP socket.
    fn relay() -> (EchoServer, Socket, Socket) {
        let mut handles = None;
        let builder = RelayServer::builder(RelayKeys::generate());
        let echo = EchoServer::on(builder, ANY_PORT, |address| {
            let sockets = Sockets::bind(address)?;
            handles = Some((sockets.tcp.try_clone()?, sockets.udp.as_ref().unwrap().try_clone()?));
            Ok(sockets)
        });
        let (tcp, udp) = handles.unwrap();
        (echo, tcp.into(), udp.into())
    }

    fn take_away(socket: Socket) {
        // For UDP it says that the socket isn't connected, and does it all the same.
        let _ = socket.shutdown(Shutdown::Both);
    }

    fn assert_comes_back(echo: &EchoServer, carrier: Carrier) {
        let mut client = Client::new(echo.server.url().clone()).only(carrier);
        eventually(|| {
            client.connect();
            (eventually(|| client.poll()) == TransportEvent::Connected).then_some(())
        });
        assert_echoes(&mut client);
    }

    #[test]
    fn a_relay_listens_again_at_its_address_and_its_own_peer_notices_nothing() {
        let (echo, tcp, udp) = relay();
        let mut own = connected(echo.server.local_transport());
        let mut guest = client(echo.server.url(), Carrier::WebTransport);
        assert_echoes(&mut guest);
        [tcp, udp].into_iter().for_each(take_away);
        echo.wait_until(|seen| seen.closed == 1);
        CARRIERS.into_iter().for_each(|carrier| assert_comes_back(&echo, carrier));
        assert_echoes(&mut own);
        // The new socket resets the old connection.
        guest.send(lockstride_proto::Channel::Stream, &[0; 100]);
        until_closed(&mut guest);
    }

    #[test]
    fn a_lost_listener_costs_no_connection() {
        let (echo, tcp, _) = relay();
        let mut guests = CARRIERS.map(|carrier| client(echo.server.url(), carrier));
        take_away(tcp);
        assert_comes_back(&echo, Carrier::WebSocket);
        guests.iter_mut().for_each(|guest| assert_echoes(guest));
    }

    #[test]
    fn a_udp_socket_is_read_once_more() {
        block_on(async {
            let socket = bind_udp(ANY_PORT).unwrap();
            take_away(socket.try_clone().unwrap().into());
            let (udp, mut reads) = (Udp::new(socket).unwrap(), 0);
            let end = poll_fn(|context| {
                udp.poll_read(context, || {
                    reads += 1;
                    Err(ErrorKind::WouldBlock.into())
                })
            });
            assert_eq!(
                end.await.unwrap_err().to_string(),
                "the UDP socket is lost: it was shut down"
            );
            assert_eq!(reads, 1);
        });
    }
}
