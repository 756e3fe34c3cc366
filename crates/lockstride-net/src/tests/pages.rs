//! Health, metrics, and requests that are neither.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use super::echo::EchoServer;
use super::{ANY_PORT, CARRIERS, assert_echoes, client, eventually};
use crate::{MetricsAccess, RelayKeys, RelayServer};

/// With the key of RFC 6455's example.
pub(super) const WITHOUT_TLS: &str = "GET /connect/1 HTTP/1.1\r\nConnection: Upgrade\r\n\
    Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
    Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n";

#[test]
fn health_turns_to_503_when_the_relay_drains() {
    let echo = EchoServer::standing_alone();
    let healthy = echo.get("/healthz?probe=1");
    assert!(healthy.starts_with("HTTP/1.1 200 ") && healthy.ends_with("\r\n\r\nok\n"), "{healthy}");
    assert!(echo.exchange("HEAD /healthz HTTP/1.0\r\n\r\n").ends_with("\r\n\r\n"));
    echo.server.drain();
    eventually(|| echo.get("/healthz").starts_with("HTTP/1.1 503 ").then_some(()));
}

#[test]
fn metrics_count_connections_by_carrier() {
    let echo = EchoServer::standing_alone();
    let _clients = CARRIERS.map(|carrier| client(echo.server.url(), carrier));
    echo.wait_until(|seen| seen.open.len() == 2);
    let page = echo.get("/metrics");
    for carrier in ["webtransport", "websocket"] {
        let line = format!("\nlockstride_relay_carrier_connections{{carrier=\"{carrier}\"}} 1\n");
        assert!(page.contains(&line), "{page}");
    }
}

#[test]
fn metrics_are_closed_to_strangers_unless_opened() {
    let allowed = |access: MetricsAccess| {
        ["::ffff:127.0.0.1", "10.1.2.3", "fd00::1", "203.0.113.9"]
            .map(|ip| access.allows(ip.parse().unwrap(), &http::HeaderMap::new()))
    };
    assert_eq!(allowed(MetricsAccess::default()), [true, false, false, false]);
    assert_eq!(allowed(MetricsAccess::Private), [true, true, true, false]);
    assert_eq!(allowed(MetricsAccess::Anyone), [true; 4]);
}

#[test]
fn metrics_are_closed_to_what_a_proxy_on_the_relays_machine_passes_on() {
    let echo = EchoServer::standing_alone();
    let status = |header: &str| {
        let response = echo.exchange(&format!("GET /metrics HTTP/1.1\r\n{header}\r\n\r\n"));
        response["HTTP/1.1 ".len()..][..3].to_owned()
    };
    assert_eq!(status("Accept: */*"), "200");
    for header in [
        "X-Forwarded-For: 127.0.0.1",
        "x-forwarded-proto: https",
        "Forwarded: for=203.0.113.9",
        "X-Real-IP: 203.0.113.9",
        "Via: 1.1 proxy",
    ] {
        assert_eq!(status(header), "403", "{header}");
    }
}

#[test]
fn other_requests_are_refused_and_the_relay_goes_on() {
    let echo = EchoServer::standing_alone();
    for (request, status) in [
        (WITHOUT_TLS, 403),
        ("GET /connect/1 HTTP/1.1\r\n\r\n", 400),
        ("GET /connect/2 HTTP/1.1\r\n\r\n", 404),
        ("POST /healthz HTTP/1.1\r\n\r\n", 501),
        ("\0\x01 nonsense\r\n\r\n", 400),
    ] {
        let response = echo.exchange(request);
        assert!(response.starts_with(&format!("HTTP/1.1 {status} ")), "{request:?}: {response}");
    }
    assert_eq!(echo.get(&"/long".repeat(10_000)), "");
    assert!(echo.seen(|seen| seen.open.is_empty()));
    assert_echoes(&mut client(echo.server.url(), CARRIERS[1]));
}

#[test]
fn a_hosting_game_answers_get_as_a_relay_that_stands_alone_does() {
    let [hosting, alone] = EchoServer::of_each_kind();
    let get = |path| format!("GET {path} HTTP/1.1\r\n\r\n");
    let requests = ["/", "/room/a", "/healthz", "/other", "/connect/1", "/connect/2", "*"].map(get);
    for request in requests.iter().map(String::as_str).chain([WITHOUT_TLS]) {
        let [ours, theirs] = [&hosting, &alone].map(|echo| echo.exchange(request).to_lowercase());
        assert!(ours.starts_with("http/1.1 ") && ours == theirs, "{request}{ours}{theirs}");
    }
    assert!(hosting.exchange("POST / HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 400 "));
}

#[test]
fn a_request_may_have_16_kib_and_no_more() {
    let padded = |bytes: usize| {
        let (start, end) = ("GET /healthz HTTP/1.1\r\nCookie: ", "\r\n\r\n");
        format!("{start}{}{end}", "a".repeat(bytes - start.len() - end.len()))
    };
    for echo in EchoServer::of_each_kind() {
        assert!(echo.exchange(&padded(16 * 1024)).starts_with("HTTP/1.1 200 "));
        assert_eq!(echo.exchange(&padded(16 * 1024 + 1)), "");
    }
}

#[test]
fn a_caller_that_has_closed_its_own_half_is_answered() {
    for echo in EchoServer::of_each_kind() {
        let (mut tcp, mut page) =
            (TcpStream::connect(echo.server.address()).unwrap(), String::new());
        tcp.write_all(b"GET /healthz HTTP/1.1\r\n\r\n").unwrap();
        tcp.shutdown(Shutdown::Write).unwrap();
        tcp.read_to_string(&mut page).unwrap();
        assert!(page.ends_with("ok\n"), "{page}");
    }
}

#[test]
fn a_message_that_comes_with_the_upgrade_is_not_lost() {
    let builder = || RelayServer::builder(RelayKeys::generate()).allow_unencrypted(true);
    for builder in [builder(), builder().web_server()] {
        let echo = EchoServer::with(builder, ANY_PORT);
        let mut tcp = TcpStream::connect(echo.server.address()).unwrap();
        // The datagram `cc`, in a binary frame with a mask of zeros.
        let frame = [0x82, 0x82, 0, 0, 0, 0, 0, 0xcc];
        tcp.write_all(&[WITHOUT_TLS.as_bytes(), &frame].concat()).unwrap();
        let mut answer = Vec::new();
        while !answer.ends_with(&[0x82, 2, 0, 0xcc]) {
            let mut byte = [0];
            tcp.read_exact(&mut byte).unwrap();
            answer.extend(byte);
        }
        let answer = String::from_utf8_lossy(&answer);
        assert!(answer.contains(": s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"), "{answer}");
    }
}
