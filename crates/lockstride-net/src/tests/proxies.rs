//! A relay behind a proxy, for which the test itself stands in.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use lockstride_proto::RelayLimits;

use super::pages::WITHOUT_TLS;
use super::{ANY_PORT, eventually};
use crate::{RelayKeys, RelayServer, RelayServerBuilder};

fn behind(proxy: &str) -> RelayServerBuilder {
    RelayServer::builder(RelayKeys::generate())
        .trusted_proxies(vec![proxy.parse().unwrap()])
        .advertise("relay.test")
        .tls_at_proxy(true)
}

/// The answer's status, and the connection.
fn pass_on(server: &RelayServer, request: &str, client: &str, scheme: &str) -> (u16, TcpStream) {
    let marks = format!("\r\nX-Forwarded-For: {client}\r\nX-Forwarded-Proto: {scheme}\r\n\r\n");
    let mut tcp = TcpStream::connect(server.address()).unwrap();
    tcp.write_all(request.replace("\r\n\r\n", &marks).as_bytes()).unwrap();
    let mut line = String::new();
    BufReader::new(&tcp).read_line(&mut line).unwrap();
    (line.split(' ').nth(1).unwrap().parse().unwrap(), tcp)
}

#[test]
fn only_a_trusted_proxys_word_opens_websockets_pages_and_metrics() {
    let game = tempfile::tempdir().unwrap();
    std::fs::write(game.path().join("index.html"), "a game").unwrap();
    let [trusting, wary] = ["127.0.0.0/8", "192.0.2.1/32"]
        .map(|proxy| behind(proxy).web(game.path()).start(ANY_PORT).unwrap());
    assert_eq!(trusting.url().to_string(), "https://relay.test");

    let (page, metrics) = ("GET /room/a HTTP/1.1\r\n\r\n", "GET /metrics HTTP/1.1\r\n\r\n");
    for (request, client, scheme, statuses) in [
        (WITHOUT_TLS, "203.0.113.9", "https", [101, 403]),
        (WITHOUT_TLS, "203.0.113.9", "http", [403, 403]),
        (page, "203.0.113.9", "https", [200, 307]),
        (page, "203.0.113.9", "http", [307, 307]),
        (metrics, "::1", "https", [200, 403]),
        (metrics, "::1, 203.0.113.9", "https", [403, 403]),
        (metrics, "unknown", "https", [403, 403]),
    ] {
        let found = [&trusting, &wary].map(|server| pass_on(server, request, client, scheme).0);
        assert_eq!(found, statuses, "{request} from {client} by {scheme}");
    }
}

#[test]
fn each_client_behind_a_proxy_has_limits_of_its_own() {
    let mut limits = RelayLimits::default();
    limits.connections_per_address = 1;
    let server = behind("127.0.0.1/32").limits(limits).start(ANY_PORT).unwrap();
    let open = |client| pass_on(&server, WITHOUT_TLS, client, "https");
    let counts = || server.metrics().map(|metrics| (metrics.connections, metrics.refusals));

    let _players = ["203.0.113.1", "203.0.113.2", "203.0.113.3"].map(open);
    eventually(|| (counts() == Some((3, 0))).then_some(()));
    let _again = open("203.0.113.4, 203.0.113.1");
    eventually(|| (counts() == Some((3, 1))).then_some(()));
}
