//! The game in Chromium, from a relay's link: it plays a native bot over each carrier, and comes
//! back from being hidden and frozen.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::chromium::Chromium;
use super::driver::Browser;
use super::page::{self, LONG_MATCH, TICKS, finish, play, reach, says, tick};
use super::room::{Room, TICK_RATE, Terms};
use super::tcp_only::TcpOnly;
use crate::archers::card::Card;
use crate::web;

const MOST_TICKS_LOST: u64 = 2 * TICK_RATE;
const FROZEN: Duration = Duration::from_secs(4);
/// The database's version, the first piece's key, the letters of that piece's signature, and the last key.
const STORED_JOURNAL: &str = "new Promise((done) => indexedDB.open('lockstride').onsuccess = ({ target }) => {
    const base = target.result;
    const store = base.transaction('journals').objectStore('journals');
    const keys = store.getAllKeys();
    store.openCursor().onsuccess = ({ target: { result } }) => {
        done([base.version, result.key, String.fromCharCode(...result.value.slice(1, 8)), keys.result.at(-1)]);
        base.close();
    };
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
    let (mut chromium, mut room) = args.start()?;
    chromium.open(&format!("{}?autopilot&probe", room.invite))?;
    play(&mut chromium, &mut card, &room, "WebTransport")?;
    args.screenshot(&mut chromium, "webtransport")?;
    be_away(&mut chromium, &mut card, || {})?;
    let end = finish(&mut chromium, &mut card, &mut room)?;
    page::visit_again(&mut chromium, &room)?;
    page::download_and_open(&mut chromium, &mut card, &end)?;
    Ok(card)
}

pub(super) fn websocket(args: &Args) -> Result<Card> {
    let mut card = Card::new("websocket: the same without UDP, and cut off while it is frozen");
    let (mut chromium, mut room) = args.start()?;
    let network = TcpOnly::to(room.address)?;
    let link = network.reroute(&room.invite);
    chromium.open(&format!("{link}?autopilot&probe"))?;
    play(&mut chromium, &mut card, &room, "WebSocket")?;
    args.screenshot(&mut chromium, "websocket")?;
    let opened = room.metric("connections_opened_total")?;
    be_away(&mut chromium, &mut card, || network.cut())?;
    card.holds("it has reconnected", room.metric("connections_opened_total")? > opened);
    finish(&mut chromium, &mut card, &mut room)?;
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
        it.report("the relay's answer", &is_answered)
    })?;
    card.holds("the second tab gets no seat", says(&second, "takes no late players"));
    let goal = tick(&reach(&mut chromium, 2 * MOST_TICKS_LOST)?) + 1;
    let before = chromium.report("play", &|it| tick(it) >= goal || it["error"].is_string())?;
    card.holds("the first plays on", before["error"].is_null());

    let stored = chromium.run(STORED_JOURNAL)?;
    let is_first_format = stored[0] == 1 && stored[1][0].is_string() && stored[1][1] == 0;
    card.holds(
        "its journal is in version 1 of the database",
        is_first_format && stored[2] == "LOCKSTR" && stored[3][1] == "setup" && stored[3][2] == 0,
    );

    chromium.call("Page.reload", json!({}))?;
    // A slow machine may never be level with the relay, but gets as far as it had been.
    let is_level = |it: &Value| it["status"] == "playing" || tick(it) >= tick(&before);
    let is_back =
        |it: &Value| it["born"] != before["born"] && (is_level(it) || it["error"].is_string());
    let after = chromium.report("the match", &is_back)?;

    card.holds(
        "its address is the invite, with no name",
        after["address"] == format!("{}?autopilot=&probe=", room.invite),
    );
    card.holds("alone, it is back in the match", after["error"].is_null());
    card.holds("in the same seat", after["seat"].is_u64() && after["seat"] == first["seat"]);
    let lost = tick(&before).saturating_sub(tick(&after));
    card.at_most("ticks lost", lost as f64, MOST_TICKS_LOST as f64);
    card.holds("undisputed", after["disputed"] == false);
    page::close_and_return(&mut chromium, &mut card, &room)?;
    page::check_errors(&chromium, &mut card);
    Ok(card)
}

pub(super) fn page_failures(args: &Args) -> Result<Card> {
    let mut card = Card::new("page-failures: the page says what is wrong");
    let (mut chromium, room) = args.start()?;
    let has_failed = |it: &Value| it["error"].is_string() || says(it, "Reload");

    chromium.open(&format!("http://{}/key/{}/room/e2e?probe", room.address, "0".repeat(64)))?;
    let report = chromium.report("a refusal", &has_failed)?;
    card.holds("another relay's key", says(&report, "its key is not the one in the invite"));
    args.screenshot(&mut chromium, "wrong-key")?;
    chromium.press("Back to the menu")?;
    let menu = chromium.report("the menu", &|it| it["screen"] == "menu")?;
    card.holds(
        "the menu then has the right key",
        menu["address"] == format!("{}?probe=", room.relay_url),
    );

    for (missing, script, words) in [
        ("no connection", "fetch = () => Promise.reject(new TypeError())", "Check your connection"),
        ("no WebGL2", "HTMLCanvasElement.prototype.getContext = () => null", "needs WebGL2"),
    ] {
        chromium.prepend(script)?;
        chromium.open(&room.invite)?;
        card.holds(missing, says(&chromium.report("a failure", &has_failed)?, words));
        args.screenshot(&mut chromium, &missing.replace(' ', "-"))?;
    }
    Ok(card)
}

impl Args {
    fn start(&self) -> Result<(Chromium, Room)> {
        self.start_for(TICKS)
    }

    fn start_for(&self, ticks: u64) -> Result<(Chromium, Room)> {
        let game = match self.web.as_ref().or(self.built.get()) {
            Some(game) => game,
            None => web::build_quick().map(|game| self.built.get_or_init(|| game))?,
        };
        let room = Room::open(&Terms::for_page(game, ticks))?;
        Ok((Chromium::start(&[])?, room))
    }

    fn screenshot(&self, chromium: &mut Chromium, name: &str) -> Result<()> {
        let path = self.screenshots.as_ref().map(|it| it.join(format!("browser-{name}.png")));
        path.map_or(Ok(()), |path| chromium.screenshot(&path))
    }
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
    let after = chromium.report("catching up", &|it| is_level(it) || tick(it) == TICKS)?;
    card.holds("it catches up before the end", is_level(&after));
    card.holds("in the same seat", after["seat"].is_u64() && after["seat"] == before["seat"]);
    Ok(())
}
