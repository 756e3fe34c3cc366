//! Archers in Chromium, where it takes longer than `cargo xtask e2e` has: its back-off and its throttling,
//! its storage, and what it can be made to imitate of Safari.
#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "figures are floats")]

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::pages;
use crate::archers::card::Card;
use crate::e2e::page::{self, LONG_MATCH, TICKS, tick};
use crate::e2e::{Browser, Chromium, Room, TICK_RATE, TcpOnly, Terms};
use crate::{shell, web};

/// Timers come once a minute after seconds of being hidden, instead of minutes.
const EARLY_THROTTLING: &str = "--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/1";
const HIDDEN: Duration = Duration::from_secs(15);
const SAFARI: &str = "Mozilla/5.0 (Macintosh) AppleWebKit/605.1.15 Version/26.4 Safari/605.1.15";

pub(super) fn check() -> Result<bool> {
    let game = web::build_quick()?;
    let mut misses = hidden(&game)?.print();
    misses += webkit_without_storage(&game)?.print();
    let chromium = &mut Chromium::start(&["--ignore-certificate-errors"])?;
    misses += stored_replays(chromium, &game)?.print();
    misses += pages::addresses(chromium, "chromium", &game)?.print();
    misses += pages::outage(chromium, "chromium", &game)?.print();
    Ok(misses == 0)
}

/// In strict pacing the bot waits for the page, so the page's ticks are the match's.
fn hidden(game: &Path) -> Result<Card> {
    let mut card =
        Card::new("chromium: a hidden tab on WebSocket, whose timers come once a minute");
    let mut terms = Terms::for_page(game, LONG_MATCH);
    terms.pacing = "strict";
    let (room, chromium) = (Room::open(&terms)?, &mut Chromium::start(&[EARLY_THROTTLING])?);
    let network = TcpOnly::to(room.address)?;
    chromium.open(&format!("{}?autopilot&probe", network.reroute(&room.invite)))?;
    page::play(chromium, &mut card, &room, "WebSocket")?;
    chromium.run("void (window.timers = 0, setInterval(() => (window.timers++, window.last = Date.now()), 10))")?;
    chromium.hide()?;
    chromium.until("throttled timers", "Date.now() - window.last > 5000", &|it| it == true)?;

    let (before, timers) = (page::reach(chromium, 0)?, chromium.run("window.timers")?);
    sleep(HIDDEN);
    let after = page::reach(chromium, 0)?;
    let timers = chromium.run(&format!("window.timers - {timers}"))?.as_f64().unwrap_or(f64::NAN);
    card.at_most(&format!("a timer's calls in {HIDDEN:?}"), timers, 3.0);
    let due = (HIDDEN.as_secs() * TICK_RATE) as f64;
    card.at_least(
        "the page's ticks in that time",
        (tick(&after) - tick(&before)) as f64,
        due / 2.0,
    );
    network.cut();
    let goal = tick(&after) + 3 * TICK_RATE;
    let back = chromium.report("the match", &|it| tick(it) >= goal || it["error"].is_string())?;
    card.holds("cut off, it comes back while hidden", back["error"].is_null());
    Ok(card)
}

fn webkit_without_storage(game: &Path) -> Result<Card> {
    let mut card = Card::new("chromium: under Safari's name, and with its database refused");
    let (mut room, chromium) =
        (Room::open(&Terms::for_page(game, TICKS))?, &mut Chromium::start(&[])?);
    chromium.call("Emulation.setUserAgentOverride", json!({ "userAgent": SAFARI }))?;
    chromium.prepend("indexedDB.open = () => { throw new DOMException('', 'SecurityError'); }")?;
    chromium.open(&format!("{}?autopilot&probe", room.invite))?;
    page::play(chromium, &mut card, &room, "WebSocket")?;
    let end = page::finish(chromium, &mut card, &mut room)?;
    chromium.press("Back to the menu")?;
    page::download_and_open(chromium, &mut card, &end)?;
    Ok(card)
}

/// It writes format 1 of the database by hand, so this is that format's golden file.
fn stored_replays(chromium: &mut Chromium, game: &Path) -> Result<Card> {
    let mut card = Card::new("chromium: 50 replays that an earlier visit has stored");
    let room = Room::open(&Terms::for_page(game, LONG_MATCH))?;
    let golden = fs::read(shell::root().join("archers/rules/golden/replay-2.lockstride"))?;
    chromium.open(&format!("{}?probe", room.relay_url))?;
    chromium.report("the menu", &|it| it["screen"] == "menu")?;
    chromium.run(&format!(
        "new Promise((done) => Object.assign(indexedDB.open('archers', 1), {{
            onupgradeneeded: ({{ target }}) => {{
                const bytes = Uint8Array.from(atob('{}'), (it) => it.charCodeAt(0));
                const recordings = target.result.createObjectStore('recordings', {{ keyPath: 'started' }});
                const pieces = target.result.createObjectStore('pieces');
                for (let started = 1.5; started < 51; started++) {{
                    recordings.put({{ started, written: started, bytes: bytes.length }});
                    [bytes.slice(0, 100), bytes.slice(100)].forEach((it, number) => pieces.put(it, [started, number]));
                }}
            }},
            onsuccess: ({{ target }}) => done(target.result.close()),
        }}))",
        BASE64_STANDARD.encode(golden)
    ))?;
    chromium.press("Replays")?;
    chromium.press("Play")?;
    let viewer = chromium.report("the viewer", &|it| tick(it) > 0 || it["problem"].is_string())?;
    card.holds("they are listed, and play", viewer["screen"] == "replay");

    chromium.open(&format!("{}?autopilot&probe", room.invite))?;
    page::reach(chromium, 1)?;
    let keys = |store: &str| {
        format!(
            "new Promise((done) => indexedDB.open('archers').onsuccess = (opened) =>
                opened.target.result.transaction('{store}').objectStore('{store}').getAllKeys().onsuccess =
                    (read) => done(read.target.result))"
        )
    };
    let kept = chromium.until("a recording", &keys("recordings"), &|it| {
        it[49].as_f64() > Some(51.0) || it[50].is_number()
    })?;
    let is_oldest_gone = kept[0] == 2.5 && chromium.run(&keys("pieces"))?[0] == json!([2.5, 0]);
    card.holds("a new one takes the place of the oldest", is_oldest_gone && kept[50].is_null());
    Ok(card)
}
