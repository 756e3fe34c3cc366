//! What a player does on the game's page, in any browser, with the checks on the way.

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::driver::Browser;
use super::room::{Room, TICK_RATE};
use crate::archers::card::Card;
use crate::programs;
use crate::shell::Run;

pub(crate) const TICKS: u64 = 20 * TICK_RATE;
/// For a case that doesn't wait for the end.
pub(crate) const LONG_MATCH: u64 = 600 * TICK_RATE;

/// Waits until the page has given an order. The bot is on WebTransport.
pub(crate) fn play(
    browser: &mut dyn Browser,
    card: &mut Card,
    room: &Room,
    carrier: &str,
) -> Result<()> {
    let has_ordered = |it: &Value| it["commands_sent"].as_u64() > Some(0);
    let report = browser.report("an order", &|it| has_ordered(it) || it["error"].is_string())?;
    card.holds(
        &format!("the page is on {carrier}"),
        has_ordered(&report) && report["transport"] == carrier,
    );
    let on_websocket = room.metric("carrier_connections{carrier=\"websocket\"}")?;
    card.holds("the relay says so too", on_websocket == u64::from(carrier == "WebSocket"));
    Ok(())
}

/// Gives the page's last report.
pub(crate) fn finish(browser: &mut dyn Browser, card: &mut Card, room: &mut Room) -> Result<Value> {
    let page = browser.report("the match's end", &|it| it["status"] == "finished")?;
    let peers = [page, room.bot.report()?];
    let [page, bot] = &peers;
    let is_agreed = page["agreed"] == true && room.bot.succeeds()?;
    card.holds("same final hash", is_agreed && page["hash"] == bot["hash"] && tick(page) == TICKS);
    card.holds("without a desync", room.metric("desyncs_total")? == 0);
    card.holds("both sent commands", peers.iter().all(|it| it["commands_sent"].as_u64() > Some(0)));
    card.none_lost(&peers);
    check_errors(browser, card);
    Ok(page.clone())
}

pub(crate) fn check_errors(browser: &dyn Browser, card: &mut Card) {
    let errors = browser.errors();
    card.holds("no error in the page", errors.is_empty());
    errors.iter().for_each(|error| eprintln!("in the page: {error}"));
}

/// Leaves a finished match, sees its replay in the list, and loads the menu anew.
pub(crate) fn visit_again(browser: &mut dyn Browser, room: &Room) -> Result<()> {
    browser.press("Back to the menu")?;
    browser.press("Replays")?;
    browser.report("the list", &|it| it["buttons"].get("Download").is_some())?;
    browser.open(&format!("{}?probe", room.relay_url))
}

/// Downloads the newest replay from the menu, verifies it natively, and opens that file in the page.
/// `end` is the report of its match's end.
pub(crate) fn download_and_open(
    browser: &mut dyn Browser,
    card: &mut Card,
    end: &Value,
) -> Result<()> {
    browser.press("Replays")?;
    browser.press("Download")?;
    let folder = browser.downloads();
    let is_whole = |it: &fs::DirEntry| {
        it.path().extension().is_some_and(|it| it == "lockstride")
            && it.metadata().is_ok_and(|it| it.len() > 0)
    };
    let look = |_| {
        sleep(Duration::from_millis(100));
        fs::read_dir(&folder).ok()?.flatten().find(is_whole)
    };
    let file = (0..600).find_map(look).context("no replay was downloaded")?.path();
    let mut verify = Command::new(programs::debug("archers", "archers")?);
    let verified = verify.arg("replay").arg(&file).args(["--verify", "--json"]).capture()?;
    let replay: Value = serde_json::from_slice(&verified.stdout).unwrap_or_default();
    let is_same = replay["complete"] == true && replay["hash"] == end["hash"];
    card.holds("the download verifies, to the same hash", verified.status.success() && is_same);

    // This stands in for the player in the browser's own dialogue.
    browser.run(&format!(
        "void (window.HTMLInputElement.prototype.click = function () {{
            const chosen = new DataTransfer();
            chosen.items.add(new File([Uint8Array.from(atob('{}'), (it) => it.charCodeAt(0))], 'a.lockstride'));
            this.files = chosen.files;
            this.dispatchEvent(new Event('change'));
        }})",
        BASE64_STANDARD.encode(fs::read(&file)?)
    ))?;
    browser.press("Open a file")?;
    let viewer = browser.report("the viewer", &|it| tick(it) > 0 || it["problem"].is_string())?;
    card.holds("that file opens in the page", viewer["screen"] == "replay");
    Ok(())
}

/// Closes the tab in the middle of a match, and opens the invite in another.
pub(crate) fn close_and_return(
    browser: &mut dyn Browser,
    card: &mut Card,
    room: &Room,
) -> Result<()> {
    let before = reach(browser, 2 * TICK_RATE)?;
    browser.replace_tab()?;
    browser.open(&format!("{}?autopilot&probe", room.invite))?;
    let after =
        browser.report("the match", &|it| tick(it) >= tick(&before) || it["error"].is_string())?;
    let has_seat =
        after["error"].is_null() && after["seat"].is_u64() && after["seat"] == before["seat"];
    card.holds("closed and opened again, it has its seat", has_seat);
    card.holds("and the name from its first link", after["name"] == "Ada");
    Ok(())
}

pub(crate) fn reach(browser: &mut dyn Browser, goal: u64) -> Result<Value> {
    browser.report(&format!("tick {goal}"), &|it| tick(it) >= goal.min(TICKS))
}

pub(crate) fn tick(report: &Value) -> u64 {
    report["tick"].as_u64().unwrap_or_default()
}

pub(crate) fn says(report: &Value, words: &str) -> bool {
    ["words", "error"].iter().any(|key| report[key].as_str().is_some_and(|it| it.contains(words)))
}
