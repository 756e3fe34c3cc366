//! The case `proxy`: a relay behind nginx, set up as the manual says.

use std::fs;
use std::net::UdpSocket;

use anyhow::{Context, Result};

use super::nginx;
use super::rig::{Rig, agreed_hash, free_ports, match_flags, output, system};
use crate::archers::card::Card;
use crate::child::Running;
use crate::shell;

/// nginx calls the relay from the first, so that the relay can tell it from the clients.
const PROXY: &str = "127.0.0.2";
const STRANGER: &str = "127.0.0.3";

pub(super) fn run(rig: &Rig) -> Result<Card> {
    let mut card = Card::new("proxy: behind an nginx that ends TLS");
    let [public, private] = free_ports()?;
    // The clients' first try is UDP, which nginx doesn't answer.
    let _silent = UdpSocket::bind(("127.0.0.1", public))?;
    fs::create_dir(rig.path("game"))?;
    fs::write(rig.path("game/index.html"), "a game")?;
    let flags = format!(
        "--trusted-proxy {PROXY} --tls-at-proxy --advertise 127.0.0.1:{public} --web game --log debug"
    );
    let (relay, url) = rig.relay(private, &flags)?;
    card.holds("its URL is the proxy's, with no pin", url == format!("https://127.0.0.1:{public}"));

    let manual = fs::read_to_string(shell::root().join("docs/relay.md"))?;
    let block = manual.split("```").find_map(|block| block.strip_prefix("nginx"));
    let location =
        block.context("docs/relay.md shows no nginx")?.replace("7450", &private.to_string());
    let _nginx =
        nginx::start(rig.folder.path(), public, &format!("proxy_bind {PROXY}; {location}"))?;

    let words = format!("bot {url} --room arena --json --reports reports {}", match_flags(60));
    let bot = || Running::start("bot", rig.archers(&words).env("SSL_CERT_FILE", "ca.pem"));
    card.holds("two bots play a match through it", agreed_hash(&mut [bot()?, bot()?])?.is_some());

    // The status of a request that claims another address, and TLS.
    let status = |url: &str, more: &str| {
        let words = format!(
            "--silent --cacert ca.pem --interface {STRANGER} --max-time 2 --output answer
            --write-out %{{http_code}} -H X-Forwarded-For:203.0.113.9 -H X-Forwarded-Proto:https
            {more} {url}"
        );
        // A WebSocket stays open until the time is up, which curl takes for a failure.
        anyhow::Ok(system(rig.folder.path(), "curl", &words)?.output()?.stdout)
    };
    let upgrade = "--http1.1 -H Connection:Upgrade -H Upgrade:websocket -H Sec-WebSocket-Version:13
        -H Sec-WebSocket-Key:AAAAAAAAAAAAAAAAAAAAAA==";
    card.holds(
        "an invite's page doesn't redirect",
        status(&format!("{url}/room/a"), "")? == b"200",
    );
    card.holds("a WebSocket opens", status(&format!("{url}/connect/1"), upgrade)? == b"101");
    let direct = format!("http://127.0.0.1:{private}");
    let past_proxy = status(&format!("{direct}/connect/1"), upgrade)?;
    card.holds("but not on a stranger's word", past_proxy == b"403");

    let log = relay.said();
    let knows = |address: &str| {
        let from = format!("from={address}:");
        log.lines().any(|line| line.contains(" connected ") && line.contains(&from))
    };
    card.holds("the relay has each client's own address", knows("127.0.0.1") && knows(STRANGER));
    card.holds("and not the proxy's, or a claimed one", !knows(PROXY) && !knows("203.0.113.9"));
    let words = format!("--silent --fail {direct}/metrics");
    let metrics = output(&mut system(rig.folder.path(), "curl", &words)?)?;
    card.holds("it can still be scraped directly", metrics.contains("lockstride_relay_rooms"));
    Ok(card)
}
