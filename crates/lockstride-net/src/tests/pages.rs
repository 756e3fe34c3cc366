//! Health, metrics, and requests that are neither.

use super::echo::EchoServer;
use super::{CARRIERS, assert_echoes, client, eventually};
use crate::MetricsAccess;

pub(super) const WITHOUT_TLS: &str = "GET /connect/1 HTTP/1.1\r\nUpgrade: websocket\r\n\
                                      Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: a\r\n\r\n";

#[test]
fn health_turns_to_503_when_the_relay_drains() {
    let echo = EchoServer::start();
    let healthy = echo.get("/healthz?probe=1");
    assert!(healthy.starts_with("HTTP/1.1 200 ") && healthy.ends_with("\r\n\r\nok\n"), "{healthy}");
    assert!(echo.exchange("HEAD /healthz HTTP/1.0\r\n\r\n").ends_with("\r\n\r\n"));
    echo.server.drain();
    eventually(|| echo.get("/healthz").starts_with("HTTP/1.1 503 ").then_some(()));
}

#[test]
fn metrics_count_connections_by_carrier() {
    let echo = EchoServer::start();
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
            .map(|ip| access.allows(ip.parse().unwrap()))
    };
    assert_eq!(allowed(MetricsAccess::default()), [true, false, false, false]);
    assert_eq!(allowed(MetricsAccess::Private), [true, true, true, false]);
    assert_eq!(allowed(MetricsAccess::Anyone), [true; 4]);
}

#[test]
fn other_requests_are_refused_and_the_relay_goes_on() {
    let echo = EchoServer::start();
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
