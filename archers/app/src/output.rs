//! What `battle` and `bot` both print.

use std::fmt::Write as _;
use std::io::{self, Write as _};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::figures::PeerFigures;

/// A bar of ticks. It shows only on a terminal, and goes when it is dropped.
pub(crate) fn progress(ticks: u64, is_hidden: bool) -> ProgressBar {
    let bar = if is_hidden { ProgressBar::hidden() } else { ProgressBar::new(ticks) };
    let style = ProgressStyle::with_template("{wide_bar} tick {pos}/{len} {msg}");
    bar.with_style(style.expect("the template is valid")).with_finish(ProgressFinish::AndClear)
}

/// Prints a report as one line of JSON, or else as `text`. A reader that has gone is no error.
pub(crate) fn print(report: &impl Serialize, text: &str, as_json: bool) -> Result<()> {
    let text = if as_json { &serde_json::to_string(report)? } else { text.trim_end() };
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("can't write the report"),
    }
}

pub(crate) fn peer_table(peers: &[PeerFigures]) -> String {
    let mut table = String::from(
        "seat  hash              sent  lost    run  latency ms    p99  stalled ms  up B/s  down B/s\n",
    );
    for peer in peers {
        let seat = peer.seat.map_or("-".into(), |seat| seat.to_string());
        let _ = writeln!(
            table,
            "{seat:>4}  {}  {:>4}  {:>4}  {:>5}  {:>10.0}  {:>5.0}  {:>10}  {:>6}  {:>8}",
            peer.hash,
            peer.commands_sent,
            peer.commands_lost,
            peer.commands_run,
            peer.latency_ms.mean,
            peer.latency_ms.p99,
            peer.stalled_ms,
            peer.up_bytes_per_s,
            peer.down_bytes_per_s,
        );
    }
    table
}
