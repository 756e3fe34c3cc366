//! Choosing a carrier, on networks that pass only some packets.

use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lockstride_proto::{Channel, Transport, TransportEvent};
use socket2::{Domain, Socket, Type};
use tokio::runtime::Runtime;

use super::echo::EchoServer;
use super::{ANY_PORT, assert_echoes, connected, eventually, refusal};
use crate::{Carrier, Client, Reach, RelayKeys, RelayServer, RelayUrl};

/// A port in front of a relay, for one client. It holds both its sockets, so that nothing else can
/// answer there, and forwards only what it is told to.
struct Router {
    address: SocketAddr,
    tcp: Socket,
    udp: UdpSocket,
    udp_open: Arc<Mutex<bool>>,
    runtime: Arc<Runtime>,
    _running: tokio::sync::oneshot::Sender<()>,
}

impl Router {
    fn new() -> Self {
        let (tcp, udp) = eventually(|| {
            let tcp = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
            tcp.bind(&ANY_PORT.into()).unwrap();
            let udp = UdpSocket::bind(tcp.local_addr().unwrap().as_socket().unwrap()).ok()?;
            Some((tcp, udp))
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = Arc::new(runtime.unwrap());
        let (_running, stopped) = tokio::sync::oneshot::channel();
        let driven = runtime.clone();
        std::thread::spawn(move || driven.block_on(stopped));
        let address = udp.local_addr().unwrap();
        Self { address, tcp, udp, udp_open: Arc::new(Mutex::new(true)), runtime, _running }
    }

    /// Has its TCP port refuse every connection while the result lives. On macOS, one that is only
    /// bound stays silent.
    fn refuse_tcp(&self) -> TcpListener {
        let elsewhere = TcpListener::bind(ANY_PORT).unwrap();
        self.tcp.connect(&elsewhere.local_addr().unwrap().into()).unwrap();
        elsewhere
    }

    fn url(&self, keys: &RelayKeys) -> RelayUrl {
        RelayUrl::new("127.0.0.1".into(), self.address.port(), Some(keys.pin()), false)
    }

    fn forward_tcp(&self, to: SocketAddr) {
        self.tcp.listen(16).unwrap();
        self.tcp.set_nonblocking(true).unwrap();
        let listener = TcpListener::from(self.tcp.try_clone().unwrap());
        self.runtime.spawn(async move {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            while let Ok((mut outer, _)) = listener.accept().await {
                let mut inner = tokio::net::TcpStream::connect(to).await.unwrap();
                tokio::spawn(
                    async move { tokio::io::copy_bidirectional(&mut outer, &mut inner).await },
                );
            }
        });
    }

    fn forward_udp(&self, to: SocketAddr) {
        self.udp.set_nonblocking(true).unwrap();
        let (socket, open) = (self.udp.try_clone().unwrap(), self.udp_open.clone());
        self.runtime.spawn(async move {
            let socket = tokio::net::UdpSocket::from_std(socket).unwrap();
            let (mut packet, mut client) = ([0; 2048], to);
            while let Ok((length, from)) = socket.recv_from(&mut packet).await {
                client = if from == to { client } else { from };
                if *open.lock().unwrap() {
                    let onward = if from == to { client } else { to };
                    let _ = socket.send_to(&packet[..length], onward).await;
                }
            }
        });
    }
}

fn relay_behind_router() -> (EchoServer, Router, RelayKeys) {
    let keys = RelayKeys::generate();
    (EchoServer::with(RelayServer::builder(keys.clone()), ANY_PORT), Router::new(), keys)
}

#[test]
fn a_client_falls_back_while_udp_is_blocked_and_returns_to_webtransport_after() {
    let (echo, router, keys) = relay_behind_router();
    router.forward_tcp(echo.server.address());
    let mut client = connected(Client::new(router.url(&keys)));
    assert_eq!(client.carrier(), Some(Carrier::WebSocket));
    assert_echoes(&mut client);

    router.forward_udp(echo.server.address());
    // On a busy machine, WebSocket may win a race.
    eventually(|| {
        client.connect();
        assert_eq!(eventually(|| client.poll()), TransportEvent::Connected);
        (client.carrier() == Some(Carrier::WebTransport)).then_some(())
    });
    assert_echoes(&mut client);
}

#[test]
fn a_relay_behind_a_router_that_forwards_only_udp_is_reached() {
    let (echo, router, keys) = relay_behind_router();
    router.forward_udp(echo.server.address());
    let mut client = connected(Client::new(router.url(&keys)));
    assert_eq!(client.carrier(), Some(Carrier::WebTransport));
    assert_echoes(&mut client);
}

#[test]
fn a_relay_that_is_not_there_gives_one_error_that_may_pass() {
    let router = Router::new();
    let _refusing = router.refuse_tcp();
    let error = refusal(Client::new(router.url(&RelayKeys::generate())));
    let expected = format!("{}: nothing is listening there", router.address);
    assert_eq!(error.to_string(), expected);
    assert!(error.is_refusal());
}

fn with_port(mut url: RelayUrl, port: u16) -> RelayUrl {
    url.add_address("127.0.0.1".into(), port);
    url
}

#[test]
fn a_relay_is_reached_at_its_last_address_past_a_silent_one_and_a_stranger() {
    let (echo, silent, keys) = relay_behind_router();
    silent.tcp.listen(16).unwrap();
    let stranger = EchoServer::start();
    let url = with_port(silent.url(&keys), stranger.server.address().port());
    let client = Client::new(with_port(url, echo.server.address().port()));
    let contact = client.contact();
    assert_eq!(contact.local_ip(), None);
    let mut client = connected(client);
    assert_echoes(&mut client);
    assert_eq!(contact.local_ip(), Some(ANY_PORT.ip()));
}

#[test]
fn a_stranger_at_one_address_is_no_failure_for_good_but_strangers_at_all_are() {
    let (router, keys) = (Router::new(), RelayKeys::generate());
    let _refusing = router.refuse_tcp();
    let strangers = [EchoServer::start(), EchoServer::start()];
    let [first, second] = strangers.each_ref().map(|echo| echo.server.address().port());
    let error = refusal(Client::new(with_port(router.url(&keys), first)));
    assert!(!error.is_permanent() && !error.is_refusal(), "{error}");

    let url = RelayUrl::new("127.0.0.1".into(), first, Some(keys.pin()), false);
    assert!(refusal(Client::new(with_port(url, second))).is_permanent());
}

#[test]
fn a_refusal_counts_at_the_address_that_led_to_the_relay_though_another_is_silent() {
    let (echo, router, keys) = relay_behind_router();
    router.forward_udp(echo.server.address());
    let _refusing = router.refuse_tcp();
    let silent = Router::new();
    silent.tcp.listen(16).unwrap();
    let client = connected(Client::new(with_port(silent.url(&keys), router.address.port())));
    *router.udp_open.lock().unwrap() = false;
    assert!(refusal(client).is_refusal());
}

#[test]
fn a_relay_on_loopback_asks_no_router() {
    let builder = RelayServer::builder(RelayKeys::generate()).map_port(true);
    let server = builder.start(ANY_PORT).unwrap();
    assert_eq!(server.reach(), Reach::ThisMachine);
    assert_eq!(&server.current_url(), server.url());
}

#[test]
fn a_port_that_never_answers_times_out() {
    let router = Router::new();
    router.tcp.listen(16).unwrap();
    let error = refusal(Client::new(router.url(&RelayKeys::generate())));
    assert!(error.to_string().ends_with("no answer in 5 seconds"), "{error}");
    assert!(!error.is_refusal());
    assert!(!error.is_permanent());
}

#[test]
fn a_restarted_relay_resets_the_connections_that_never_heard_it_stop() {
    let (echo, router, keys) = relay_behind_router();
    let address = echo.server.address();
    router.forward_udp(address);
    let mut client = connected(Client::new(router.url(&keys)).only(Carrier::WebTransport));
    assert_echoes(&mut client);

    *router.udp_open.lock().unwrap() = false;
    drop(echo);
    let _restarted = EchoServer::with(RelayServer::builder(keys), address);
    std::thread::sleep(Duration::from_millis(50));
    *router.udp_open.lock().unwrap() = true;

    let event = eventually(|| {
        client.send(Channel::Datagram, b"hi");
        client.poll()
    });
    let TransportEvent::Closed(error) = event else { panic!("{event:?}") };
    assert_eq!(error.to_string(), "lost the connection to the relay: it has restarted");
    assert_echoes(&mut connected(client));
}

#[test]
#[cfg(unix)]
fn a_websocket_whose_other_end_freezes_and_dies_is_lost_without_a_signal() {
    use std::net::TcpStream;
    use std::sync::atomic::{AtomicBool, Ordering};

    let has_signalled = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(signal_hook::consts::SIGPIPE, has_signalled.clone()).unwrap();
    let (echo, router, keys) = relay_behind_router();
    router.tcp.listen(1).unwrap();
    let mut client = Client::new(router.url(&keys)).only(Carrier::WebSocket);
    client.connect();
    let ends =
        [router.tcp.accept().unwrap().0.into(), TcpStream::connect(echo.server.address()).unwrap()];
    ends.iter().for_each(|end| end.set_nonblocking(true).unwrap());
    let event = eventually(|| {
        for (mut from, mut to) in [(&ends[0], &ends[1]), (&ends[1], &ends[0])] {
            let mut bytes = [0; 4096];
            if let Ok(length) = std::io::Read::read(&mut from, &mut bytes) {
                std::io::Write::write_all(&mut to, &bytes[..length]).unwrap();
            }
        }
        client.poll()
    });
    assert_eq!(event, TransportEvent::Connected);

    // It dies with bytes unread, while the client still has more to write.
    (0..12).for_each(|_| client.send(Channel::Stream, &[7; 100_000]));
    eventually(|| ends[0].peek(&mut [0; 32_000]).ok().filter(|&length| length == 32_000));
    drop(ends);
    super::until_closed(&mut client);
    drop(client);
    assert!(!has_signalled.load(Ordering::SeqCst));
}
