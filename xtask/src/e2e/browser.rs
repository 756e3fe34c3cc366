//! The game in Chromium, from a relay's link: it plays a native bot over each carrier, and comes
//! back from being hidden and frozen.

use std::cell::OnceCell;
use std::env;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::chromium::Chromium;
use super::room::{Room, TICK_RATE};
use super::tcp_only::TcpOnly;
use crate::archers::card::Card;
use crate::web;

const UNITS: u32 = 1000;
const TICKS: u64 = 20 * TICK_RATE;
/// For a case that doesn't wait for the end.
const LONG_MATCH: u64 = 600 * TICK_RATE;
const MOST_TICKS_LOST: u64 = 2 * TICK_RATE;
const FROZEN: Duration = Duration::from_secs(4);

/// The window's state, without what is long, and the page's words if they cover it.
const REPORT: &str = "({
    ...JSON.parse(document.querySelector('canvas')?.dataset.report ?? '{}'),
    soldiers: null, catch_up: null, buttons: null, born: performance.timeOrigin,
    words: document.querySelector('main:not([hidden])')?.innerText,
})";

#[derive(clap::Args)]
#[group(id = "browser")]
pub(super) struct Args {
    /// The game to serve to the browser [default: a quick build]
    #[arg(long, value_name = "DIR")]
    web: Option<PathBuf>,
    /// Keep a picture of the page in each case, in this folder
    #[arg(long, value_name = "DIR")]
    screenshots: Option<PathBuf>,
    #[arg(skip)]
    built: OnceCell<PathBuf>,
}

pub(super) fn webtransport(args: &Args) -> Result<Card> {
    let mut card = Card::new("webtransport: Chromium plays a bot, and is hidden and frozen");
    let (mut chromium, room) = args.start()?;
    chromium.open(&format!("{}?autopilot&probe", room.invite))?;
    play(&mut chromium, &mut card, &room, "WebTransport")?;
    args.screenshot(&mut chromium, "webtransport")?;
    be_away(&mut chromium, &mut card, || {})?;
    finish(&mut chromium, &mut card, room)?;
    Ok(card)
}

pub(super) fn websocket(args: &Args) -> Result<Card> {
    let mut card = Card::new("websocket: the same without UDP, and cut off while it is frozen");
    let (mut chromium, room) = args.start()?;
    let network = TcpOnly::to(room.address)?;
    let link = room.invite.replace(&room.address.to_string(), &network.address.to_string());
    chromium.open(&format!("{link}?autopilot&probe"))?;
    play(&mut chromium, &mut card, &room, "WebSocket")?;
    args.screenshot(&mut chromium, "websocket")?;
    let opened = room.metric("connections_opened_total")?;
    be_away(&mut chromium, &mut card, || network.cut())?;
    card.holds("it has reconnected", room.metric("connections_opened_total")? > opened);
    finish(&mut chromium, &mut card, room)?;
    Ok(card)
}

pub(super) fn reload(args: &Args) -> Result<Card> {
    let mut card = Card::new("reload: a second tab opens the invite, and the first is loaded anew");
    let (mut chromium, room) = args.start_for(LONG_MATCH)?;
    let link = format!("{}?autopilot&probe&name=Ada", room.invite);
    chromium.open(&link)?;
    let first = reach(&mut chromium, 1)?;
    // From here on only its journal has the match.
    room.bot.signal("KILL")?;

    let is_answered = |it: &Value| it["error"].is_string() || it["seat"].is_u64();
    let second = chromium.in_another_tab(|it| {
        it.open(&link)?;
        it.until("the relay's answer", REPORT, is_answered)
    })?;
    card.holds("the second tab gets no seat", says(&second, "takes no late players"));
    let goal = tick(&reach(&mut chromium, 2 * MOST_TICKS_LOST)?) + 1;
    let before =
        chromium.until("play", REPORT, |it| tick(it) >= goal || it["error"].is_string())?;
    card.holds("the first plays on", before["error"].is_null());

    chromium.call("Page.reload", json!({}))?;
    // A slow machine may never be level with the relay, but gets as far as it had been.
    let is_level = |it: &Value| it["status"] == "playing" || tick(it) >= tick(&before);
    let is_back =
        |it: &Value| it["born"] != before["born"] && (is_level(it) || it["error"].is_string());
    let after = chromium.until("the match", REPORT, is_back)?;
    let address = chromium.until("its address", "location.href", Value::is_string)?;
    card.holds(
        "its address is the invite, with no name",
        address == format!("{}?autopilot=&probe=", room.invite),
    );
    card.holds("alone, it is back in the match", after["error"].is_null());
    card.holds("in the same seat", after["seat"].is_u64() && after["seat"] == first["seat"]);
    let lost = tick(&before).saturating_sub(tick(&after));
    card.at_most("ticks lost", lost as f64, MOST_TICKS_LOST as f64);
    card.holds("undisputed", after["disputed"] == false);
    card.holds("no error in the page", chromium.errors.is_empty());
    Ok(card)
}

pub(super) fn page_failures(args: &Args) -> Result<Card> {
    let mut card = Card::new("page-failures: the page says what is wrong");
    let (mut chromium, room) = args.start()?;
    let has_failed = |it: &Value| it["error"].is_string() || says(it, "Reload");

    chromium.open(&format!("http://{}/key/{}/room/e2e?probe", room.address, "0".repeat(64)))?;
    let report = chromium.until("a refusal", REPORT, has_failed)?;
    card.holds("another relay's key", says(&report, "its key is not the one in the invite"));
    args.screenshot(&mut chromium, "wrong-key")?;

    for (missing, script, words) in [
        ("no connection", "fetch = () => Promise.reject(new TypeError())", "Check your connection"),
        ("no WebGL2", "HTMLCanvasElement.prototype.getContext = () => null", "needs WebGL2"),
    ] {
        chromium.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script }))?;
        chromium.open(&room.invite)?;
        card.holds(missing, says(&chromium.until("a failure", REPORT, has_failed)?, words));
        args.screenshot(&mut chromium, &missing.replace(' ', "-"))?;
    }
    Ok(card)
}

impl Args {
    fn start(&self) -> Result<(Chromium, Room)> {
        self.start_for(TICKS)
    }

    fn start_for(&self, ticks: u64) -> Result<(Chromium, Room)> {
        // In CI the one build serves for clippy too.
        let quick = web::Args { quick: true, lint: env::var_os("CI").is_some(), out: None };
        let game = match self.web.as_ref().or(self.built.get()) {
            Some(game) => game,
            None => web::build(&quick).map(|game| self.built.get_or_init(|| game))?,
        };
        let room = Room::open(UNITS, ticks, Some(game))?;
        Ok((Chromium::start()?, room))
    }

    fn screenshot(&self, chromium: &mut Chromium, name: &str) -> Result<()> {
        let path = self.screenshots.as_ref().map(|it| it.join(format!("browser-{name}.png")));
        path.map_or(Ok(()), |path| chromium.screenshot(&path))
    }
}

/// Waits until the page has given an order. The bot is on WebTransport.
fn play(chromium: &mut Chromium, card: &mut Card, room: &Room, carrier: &str) -> Result<()> {
    let report = chromium.until("an order", REPORT, |it| it["commands_sent"].as_u64() > Some(0))?;
    card.holds(&format!("the page is on {carrier}"), report["transport"] == carrier);
    let on_websocket = room.metric("carrier_connections{carrier=\"websocket\"}")?;
    card.holds("the relay says so too", on_websocket == u64::from(carrier == "WebSocket"));
    Ok(())
}

fn be_away(chromium: &mut Chromium, card: &mut Card, while_frozen: impl Fn()) -> Result<()> {
    chromium.hide()?;
    let before = reach(chromium, 0)?;
    let hidden = reach(chromium, tick(&before) + 2 * TICK_RATE)?;
    card.holds("hidden, it plays on", hidden["status"] != "finished");

    chromium.freeze()?;
    let frozen_at = tick(&reach(chromium, 0)?);
    while_frozen();
    sleep(FROZEN);
    card.holds("frozen, it runs no tick", tick(&reach(chromium, 0)?) == frozen_at);
    chromium.show()?;
    let missed = frozen_at + FROZEN.as_secs() * TICK_RATE;
    let is_level = |it: &Value| tick(it) >= missed && it["status"] == "playing";
    let after = chromium.until("catching up", REPORT, |it| is_level(it) || tick(it) == TICKS)?;
    card.holds("it catches up before the end", is_level(&after));
    card.holds("in the same seat", after["seat"].is_u64() && after["seat"] == before["seat"]);
    Ok(())
}

fn finish(chromium: &mut Chromium, card: &mut Card, mut room: Room) -> Result<()> {
    let page = chromium.until("the match's end", REPORT, |it| it["status"] == "finished")?;
    let peers = [page, room.bot.report()?];
    let [page, bot] = &peers;
    let is_agreed = page["agreed"] == true && room.bot.succeeds()?;
    card.holds("same final hash", is_agreed && page["hash"] == bot["hash"] && tick(page) == TICKS);
    card.holds("without a desync", room.metric("desyncs_total")? == 0);
    card.holds("both sent commands", peers.iter().all(|it| it["commands_sent"].as_u64() > Some(0)));
    card.none_lost(&peers);
    card.holds("no error in the page", chromium.errors.is_empty());
    chromium.errors.iter().for_each(|error| eprintln!("in the page: {error}"));
    Ok(())
}

fn reach(chromium: &mut Chromium, goal: u64) -> Result<Value> {
    chromium.until(&format!("tick {goal}"), REPORT, |it| tick(it) >= goal.min(TICKS))
}

fn tick(report: &Value) -> u64 {
    report["tick"].as_u64().unwrap_or_default()
}

fn says(report: &Value, words: &str) -> bool {
    ["words", "error"].iter().any(|key| report[key].as_str().is_some_and(|it| it.contains(words)))
}
