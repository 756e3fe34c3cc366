//! Serving a game to browsers.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::UNIX_EPOCH;

use tempfile::TempDir;

use super::echo::EchoServer;
use super::pages::WITHOUT_TLS;
use super::{ANY_PORT, CARRIERS, assert_echoes, client, eventually, refusal};
use crate::relay_url::hex;
use crate::server::http::web::MAX_DOWNLOADS_PER_ADDRESS;
use crate::{Client, RelayKeys, RelayServer, RelayServerBuilder, ServerError};

pub(super) const PAGE: &str = "<title>A game</title>";

pub(super) fn game() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("index.html"), PAGE).unwrap();
    folder
}

fn builder(game: &TempDir) -> RelayServerBuilder {
    RelayServer::builder(RelayKeys::generate()).web(game.path())
}

fn pin(echo: &EchoServer) -> String {
    hex(&echo.server.url().pin().unwrap().0)
}

fn status(response: &str) -> &str {
    &response[9..12]
}

fn header<'a>(response: &'a str, name: &str) -> Option<&'a str> {
    let mut headers = response.lines().filter_map(|line| line.split_once(": "));
    headers.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn body(response: &str) -> &str {
    response.split_once("\r\n\r\n").unwrap().1
}

/// Sends a request, and reads no more than its answer's status.
fn begin(echo: &EchoServer, request: &str) -> (TcpStream, String) {
    let (mut tcp, mut start) = (TcpStream::connect(echo.server.address()).unwrap(), [0; 12]);
    tcp.write_all(request.as_bytes()).and_then(|()| tcp.read_exact(&mut start)).unwrap();
    (tcp, status(str::from_utf8(&start).unwrap()).to_owned())
}

#[test]
fn one_link_is_a_page_for_a_browser_and_an_invite_with_tls_for_any_other_client() {
    let game = game();
    let echo = EchoServer::with(builder(&game), ANY_PORT);
    let link = echo.server.url().with_room("a b.js").to_string();
    let path = link.strip_prefix(&format!("http://{}", echo.server.address())).unwrap();
    let page = echo.get(path);
    assert_eq!((status(&page), body(&page)), ("200", PAGE));
    assert_eq!(header(&page, "Content-Type"), Some("text/html; charset=utf-8"));
    assert_eq!(header(&page, "Referrer-Policy"), Some("no-referrer"));
    assert_eq!(begin(&echo, WITHOUT_TLS).1, "101");

    for carrier in CARRIERS {
        assert_echoes(&mut client(&link.parse().unwrap(), carrier));
        let forged = link.replace(&pin(&echo), &"0".repeat(64)).parse().unwrap();
        assert!(refusal(Client::new(forged).only(carrier)).is_permanent());
    }
}

#[test]
fn an_address_without_the_key_leads_to_the_whole_link_and_a_cut_one_says_so() {
    let game = game();
    let echo = EchoServer::with(builder(&game), ANY_PORT);
    let key = format!("/key/{}", pin(&echo));
    for (path, after_key) in [("/", ""), ("/index.html?a", "?a"), ("/room/x?a=1", "/room/x?a=1")] {
        assert_eq!(header(&echo.get(path), "Location"), Some(&*format!("{key}{after_key}")));
    }
    assert_eq!(status(&echo.get(&format!("{key}/at/%5B::1%5D:7450/room/x"))), "200");
    let cut = echo.get(&key[..40]);
    assert!(status(&cut) == "404" && cut.contains("was it copied whole?"), "{cut}");
    assert_eq!(header(&cut, "Content-Type"), Some("text/html; charset=utf-8"));
    let quoted = echo.get(&format!("{key}/at/%3Cb%3E&:1"));
    assert!(body(&quoted).contains("&lt;b&gt;&amp;") && !quoted.contains("<b>"), "{quoted}");
}

#[test]
fn only_who_knows_the_key_gets_the_certificates_hashes() {
    for echo in EchoServer::of_each_kind() {
        let hashes = echo.get(&format!("/connect/1/certificates/{}", pin(&echo)));
        let quoted: Vec<_> = body(&hashes).split('"').skip(1).step_by(2).map(str::len).collect();
        assert!(body(&hashes).starts_with("{\"sha256\":[") && quoted == [6, 64, 64], "{hashes}");
        let refused = echo.get(&format!("/connect/1/certificates/{}", "0".repeat(64)));
        assert_eq!(status(&refused), "404");
        assert_eq!(header(&refused, "Access-Control-Allow-Origin"), Some("*"));
    }
}

#[test]
fn other_machines_are_served_without_tls_only_by_leave() {
    let game = game();
    let named = || builder(&game).advertise("relay.test");
    assert!(matches!(named().start(ANY_PORT), Err(ServerError::Unencrypted)));
    let allowed = named().allow_unencrypted(true).start(ANY_PORT).unwrap();
    assert!(allowed.url().to_string().starts_with("http://relay.test:"));
    // It is refused before it listens.
    let open = builder(&game).advertise("localhost").start("0.0.0.0:0".parse().unwrap());
    assert!(matches!(open, Err(ServerError::Unencrypted)));
}

#[test]
fn a_file_comes_whole_with_its_type_and_again_only_when_it_has_changed() {
    let game = game();
    let echo = EchoServer::with(builder(&game), ANY_PORT);
    let (file, code) = (game.path().join("new build/é.wasm"), "0123456789".repeat(20_000));
    fs::create_dir(file.parent().unwrap()).and_then(|()| fs::write(&file, &code)).unwrap();
    let ask = |method, header: &str| {
        echo.exchange(&format!("{method} /new%20build/%C3%A9.wasm HTTP/1.1\r\n{header}\r\n"))
    };
    let whole = ask("GET", "");
    assert!(body(&whole) == code);
    assert_eq!(header(&whole, "Content-Type"), Some("application/wasm"));
    assert_eq!(ask("HEAD", ""), whole[..whole.len() - code.len()]);

    let known = format!("If-None-Match: {}\r\n", header(&whole, "ETag").unwrap());
    let again = ask("GET", &known);
    assert_eq!((status(&again), body(&again)), ("304", ""));
    fs::write(&file, "newer").unwrap();
    assert_eq!(body(&ask("GET", &known)), "newer");
}

#[test]
fn a_file_is_checked_on_every_load_and_only_by_its_tag() {
    let game = game();
    fs::write(game.path().join("a.js"), "whole").unwrap();
    let echo = EchoServer::with(builder(&game), ANY_PORT);
    let ask = |header: &str| echo.exchange(&format!("GET /a.js HTTP/1.1\r\n{header}\r\n\r\n"));
    let whole = ask("Range: bytes=1-2");
    assert_eq!((status(&whole), body(&whole)), ("200", "whole"));
    assert_eq!(header(&whole, "Accept-Ranges"), None);
    assert_eq!(header(&whole, "Content-Type"), Some("text/javascript; charset=utf-8"));
    assert_eq!(ask("If-Modified-Since: Fri, 31 Dec 9999 23:59:59 GMT"), whole);

    let known = ask(&format!("If-None-Match: {}", header(&whole, "ETag").unwrap()));
    for answer in [whole, known] {
        assert_eq!(header(&answer, "Cache-Control"), Some("no-cache"));
        assert_eq!(header(&answer, "Vary"), Some("Accept-Encoding"));
        assert_eq!(header(&answer, "X-Content-Type-Options"), Some("nosniff"));
        let policy = header(&answer, "Content-Security-Policy").unwrap();
        assert!(policy.contains("frame-ancestors 'self'"));
    }
}

#[test]
fn a_packed_copy_is_sent_to_who_accepts_it_unless_it_is_stale() {
    let game = game();
    let echo = EchoServer::with(builder(&game), ANY_PORT);
    for name in ["a.js", "a.js.gz", "a.js.br"] {
        fs::write(game.path().join(name), name).unwrap();
    }
    let ask =
        |list| echo.exchange(&format!("GET /a.js HTTP/1.1\r\nAccept-Encoding: {list}\r\n\r\n"));
    let best = ask("gzip, br");
    assert_eq!((header(&best, "Content-Encoding"), body(&best)), (Some("br"), "a.js.br"));
    assert_eq!(body(&ask("gzip;q=0.5, br;q=0.0")), "a.js.gz");
    assert_eq!(body(&ask("identity")), "a.js");
    let stale = File::options().write(true).open(game.path().join("a.js.br")).unwrap();
    stale.set_modified(UNIX_EPOCH).unwrap();
    assert_eq!(body(&ask("br")), "a.js");
}

#[test]
fn nothing_hidden_or_outside_the_folder_is_served() {
    let (game, outside) = (game(), tempfile::Builder::new().prefix("out").tempfile().unwrap());
    let name = outside.path().file_name().unwrap().display();
    fs::write(game.path().join(".env"), "secret").unwrap();
    fs::create_dir(game.path().join("sub")).unwrap();
    #[cfg(unix)]
    for (target, link) in [(outside.path(), "link"), (".env".as_ref(), "config")] {
        std::os::unix::fs::symlink(target, game.path().join(link)).unwrap();
    }
    let echo = EchoServer::with(builder(&game), ANY_PORT);
    let absolute = outside.path().display().to_string().replace(' ', "%20");
    let ups =
        ["/../", "/%2e%2e%2f", "/sub/../../", "/sub%5c..%5c..%5c"].map(|up| format!("{up}{name}"));
    let others = [
        "/.env",
        "/link",
        "/config",
        "/sub",
        "/sub/",
        "/index.html%00",
        "/%ff",
        &format!("/{absolute}"),
    ];
    for path in ups.iter().map(String::as_str).chain(others) {
        assert_eq!(status(&echo.get(path)), "404", "{path}");
    }
}

#[cfg(unix)]
#[test]
fn a_packed_copy_that_links_out_of_the_folder_is_not_sent() {
    let (game, outside) = (game(), tempfile::tempdir().unwrap());
    fs::write(game.path().join("a.js"), "plain").unwrap();
    fs::write(outside.path().join("secret"), "secret").unwrap();
    std::os::unix::fs::symlink(outside.path().join("secret"), game.path().join("a.js.gz")).unwrap();
    let echo = EchoServer::with(builder(&game), ANY_PORT);
    let answer = echo.exchange("GET /a.js HTTP/1.1\r\nAccept-Encoding: gzip\r\n\r\n");
    assert_eq!(body(&answer), "plain");
}

#[test]
fn a_download_may_outlast_a_handshake() {
    const BYTES: u64 = 32 << 20;
    let game = game();
    File::create(game.path().join("large")).unwrap().set_len(BYTES).unwrap();
    let echo = EchoServer::with(builder(&game), ANY_PORT);
    let (mut slow, _) = begin(&echo, "GET /large HTTP/1.1\r\n\r\n");
    // The relay closes this one when a handshake's time is up.
    let mut silent = TcpStream::connect(echo.server.address()).unwrap();
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
    assert!(std::io::copy(&mut slow, &mut std::io::sink()).unwrap() > BYTES);
}

#[test]
fn stalled_downloads_are_bounded_and_keep_no_player_out() {
    let game = game();
    File::create(game.path().join("large")).unwrap().set_len(64 << 20).unwrap();
    let echo = EchoServer::with(builder(&game), ANY_PORT);
    let download = || begin(&echo, "GET /large HTTP/1.1\r\n\r\n");
    let stalled: Vec<_> = (0..MAX_DOWNLOADS_PER_ADDRESS).map(|_| download()).collect();
    assert!(stalled.iter().all(|(_, status)| status == "200"));
    assert_eq!(download().1, "503");
    assert_echoes(&mut client(echo.server.url(), CARRIERS[1]));
    drop(stalled);
    eventually(|| (download().1 == "200").then_some(()));
}
