//! `cargo xtask armies`: how a whole tick of Archers grows with the armies.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::card::{self, Card};
use super::{Archers, Maps, number, words};
use crate::Verdict;
use crate::programs;

const PLAYERS: f64 = 2.0;

/// The times are wall-clock ones, so run it on a quiet machine.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    maps: Maps,
    /// Also play 1,000,000 units on a built-in map, which takes minutes and gigabytes
    #[arg(long)]
    million: bool,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let (map, archers) = (args.maps.flags("Aurora.map")?, programs::release("archers")?);
    let (small, mut card) = play(&archers, &map, 10_000, 1200)?;
    is_a_battle(&mut card, &small);
    let mut misses = card.print();

    let (large, mut card) = play(&archers, &map, 100_000, 1200)?;
    is_a_battle(&mut card, &large);
    let mean = number(&large, "/tick_ms/mean");
    card.at_most("mean over that of 10,000 units", mean / number(&small, "/tick_ms/mean"), 15.0);
    card.at_most("p99 over mean", number(&large, "/tick_ms/p99") / mean, 2.0);
    card.at_most("snapshot, MB", number(&large, "/snapshot_bytes") / 1e6, 6.0);
    card.at_most("memory a peer, MB", number(&large, "/peak_memory_mb") / PLAYERS, 200.0);
    misses += card.print();

    if args.million {
        let (huge, mut card) = play(&archers, &[], 1_000_000, 600)?;
        is_a_battle(&mut card, &huge);
        misses += card.print();
    }
    Ok(card::verdict(misses))
}

fn play(archers: &Path, map: &[String], units: u32, ticks: u32) -> Result<(Value, Card)> {
    let flags =
        [map, &words(&format!("--players {PLAYERS} --units {units} --ticks {ticks}"))].concat();
    let report = Archers::new(archers)?.battle(&flags)?;
    let mut card = Card::new(format!("archers battle {}", flags.join(" ")));
    card.audit(&report);
    card.note("mean tick, ms", number(&report, "/tick_ms/mean"));
    card.note("p99 tick, ms", number(&report, "/tick_ms/p99"));
    card.note("peak memory a peer, MB", number(&report, "/peak_memory_mb") / PLAYERS);
    card.note("snapshot, MB", number(&report, "/snapshot_bytes") / 1e6);
    card.note("share that walks", number(&report, "/walking_share"));
    Ok((report, card))
}

/// Armies that stood still would be cheap.
fn is_a_battle(card: &mut Card, report: &Value) {
    card.at_least("share that moves", number(report, "/moving_share"), 0.5);
    card.at_least("units fighting on an average tick", number(report, "/units_fighting"), 2000.0);
    card.at_least("units killed", number(report, "/units_killed"), 2000.0);
}
