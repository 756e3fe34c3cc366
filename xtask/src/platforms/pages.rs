//! The cases that both browsers run, and that take too long for `cargo xtask e2e`.
#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "figures are floats")]

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;

use crate::archers::card::Card;
use crate::e2e::page::{self, LONG_MATCH, tick};
use crate::e2e::{Browser, Room, TICK_RATE, TcpOnly, Terms};

/// A page that tried a socket at every turn would open more than a dozen in this time.
const OUTAGE: Duration = Duration::from_secs(20);
const COUNT_SOCKETS: &str = "['WebSocket', 'WebTransport'].forEach((name) => {
    window['opened' + name] = 0;
    const construct = (kind, words) => (window['opened' + name]++, new kind(...words));
    window[name] = new Proxy(window[name], { construct });
})";

/// With a key in its URL, a relay is asked for its hashes before each socket. This one has none.
pub(super) fn outage(browser: &mut dyn Browser, name: &str, game: &Path) -> Result<Card> {
    let mut card =
        Card::new(format!("{name}: a relay with a CA's certificate is away for {OUTAGE:?}"));
    let mut terms = Terms::for_page(game, LONG_MATCH);
    terms.is_certified = true;
    let room = Room::open(&terms)?;
    let network = TcpOnly::to(room.address)?;
    browser.open(&format!("{}?autopilot&probe", network.reroute(&room.invite)))?;
    page::play(browser, &mut card, &room, "WebSocket")?;

    browser.run(COUNT_SOCKETS)?;
    network.set_down(true);
    network.cut();
    sleep(OUTAGE);
    let before = browser.report("a report", &|it| it["status"] == "reconnecting")?;
    for kind in ["WebSocket", "WebTransport"] {
        let opened = browser.run(&format!("window.opened{kind}"))?.as_f64().unwrap_or(f64::NAN);
        card.at_most(&format!("{kind}s opened meanwhile"), opened, 1.0);
    }
    let clock = |browser: &mut dyn Browser| {
        browser.run("performance.now()").map(|it| it.as_f64().unwrap_or(f64::NAN))
    };
    let back_at = clock(browser)?;
    network.set_down(false);
    browser.report("a connection", &|it| it["status"] != "reconnecting")?;
    card.note("from its return to a connection, ms", (clock(browser)? - back_at).round());
    let goal = tick(&before) + OUTAGE.as_secs() * TICK_RATE;
    let after = browser.report("the match", &|it| tick(it) >= goal || it["error"].is_string())?;
    card.holds(
        "it plays on in its seat",
        after["error"].is_null() && after["seat"] == before["seat"],
    );
    Ok(card)
}

/// The page's own address stops answering, so only the last of the invite's three leads to the relay.
pub(super) fn addresses(browser: &mut dyn Browser, name: &str, game: &Path) -> Result<Card> {
    let mut card =
        Card::new(format!("{name}: an invite with a failing, a silent and a good address"));
    let room = Room::open(&Terms::for_page(game, LONG_MATCH))?;
    let (network, silent) =
        (TcpOnly::to(room.address)?, TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
    let others = format!("/at/{}/at/{}/room/", silent.local_addr()?, room.address);
    let invite = network.reroute(&room.invite).replace("/room/", &others);
    browser.open(&format!("{invite}?autopilot&probe&name=Ada"))?;
    let before = page::reach(browser, TICK_RATE)?;
    card.holds("it plays, and keeps the whole invite", before["invite"] == invite);

    network.set_down(true);
    network.cut();
    let goal = tick(&page::reach(browser, 0)?) + 3 * TICK_RATE;
    let after = browser.report("the match", &|it| tick(it) >= goal || it["error"].is_string())?;
    card.holds("it plays on without the first", after["error"].is_null());
    card.holds("over WebTransport, which only the last has", after["transport"] == "WebTransport");
    Ok(card)
}
