//! A window that is stopped in a match with a bot, as a sleeping machine's is: it must keep drawing
//! while it catches up, and end with the bot's hash.

use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::desktop::Desktop;
use super::room::{Room, TICK_RATE, Terms};
use crate::archers::card::Card;
use crate::programs;

/// The match has this long to start before the stop, and to run after it.
const SPARE_SECONDS: u64 = 8;

#[derive(clap::Args)]
#[group(id = "catch_up")]
pub(super) struct Args {
    /// The soldiers of the match to catch up with
    #[arg(long, value_name = "N", default_value_t = 50_000)]
    units: u32,
    /// How long the window is stopped for
    #[arg(long, value_name = "SECONDS", default_value_t = 8)]
    #[arg(value_parser = clap::value_parser!(u64).range(2..=25))]
    stop: u64,
}

pub(super) fn run(&Args { units, stop }: &Args) -> Result<Card> {
    let mut card =
        Card::new(format!("catch-up: {units} units, and SIGSTOP for the window for {stop} s"));
    let archers = programs::debug("archers", "archers")?;
    let mut room = Room::open(&Terms::new(units, (stop + SPARE_SECONDS) * TICK_RATE))?;
    let mut desktop = Desktop::open(&archers, &["--autopilot", "join", &room.invite])?;
    // A match's first frames are long ones, which would widen the budget for ticks.
    let before = desktop.until("a running match", |it| it["tick"].as_u64() > Some(TICK_RATE))?;
    desktop.game.signal("STOP")?;
    sleep(Duration::from_secs(stop));
    desktop.game.signal("CONT")?;
    let after = desktop.until("the match's end", |it| it["status"] == "finished")?;
    card.holds(
        "the same final hash as the bot",
        after["agreed"] == true && after["hash"] == room.bot.report()?["hash"],
    );

    // The frame that was stopped says nothing of catching up.
    let number = |frame: &Value, key: &str| frame[key].as_f64().unwrap_or(f64::NAN);
    let earlier = before["catch_up"].as_array().map_or(0, Vec::len);
    let frames = after["catch_up"].as_array().into_iter().flatten().skip(earlier);
    let mut frames: Vec<_> = frames.collect();
    let stopped = frames.iter().position(|it| number(it, "frame_ms") >= (stop * 1000) as f64);
    stopped.map(|index| frames.remove(index));
    let column = |key| frames.iter().map(move |frame| number(frame, key));
    let (ticks_run, update_ms) = (column("ticks").sum::<f64>(), column("update_ms").sum::<f64>());
    let behind = frames.iter().filter(|it| it["is_behind"] == true).count();
    card.at_least("frames drawn while still behind", behind as f64, 1.0);
    // A slower machine runs fewer in a frame, so its speed can't fail this.
    let most = (stop * TICK_RATE * 3 / 4) as f64;
    card.at_most("most ticks in one frame", column("ticks").fold(0.0, f64::max), most);
    card.note("ticks in all such frames", ticks_run);
    card.note("a tick, ms", update_ms / ticks_run);
    card.note("the longest update, ms", column("update_ms").fold(0.0, f64::max));
    card.note("the longest frame, with drawing, ms", column("frame_ms").fold(0.0, f64::max));
    card.note("the mean frame, ms", column("frame_ms").sum::<f64>() / frames.len() as f64);
    card.note(
        "of which drawing, ms",
        (column("frame_ms").sum::<f64>() - update_ms) / frames.len() as f64,
    );
    Ok(card)
}
