//! `cargo xtask e2e`: the real game, driven from outside as a player would.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "figures are floats")]

mod browser;
mod catch_up;
mod chromium;
mod desktop;
mod display;
mod driver;
mod firefox;
pub(crate) mod page;
mod room;
mod tcp_only;
mod window;

use anyhow::Result;

pub(crate) use self::chromium::Chromium;
pub(crate) use self::driver::Browser;
pub(crate) use self::firefox::Firefox;
pub(crate) use self::room::{Room, TICK_RATE, Terms};
pub(crate) use self::tcp_only::TcpOnly;
use crate::Verdict;
use crate::archers::card;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these cases
    #[arg(value_enum)]
    cases: Vec<Case>,
    #[command(flatten)]
    catch_up: catch_up::Args,
    #[command(flatten)]
    browser: browser::Args,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Case {
    /// Start a skirmish in the window, select soldiers, and send them somewhere
    Window,
    /// Stop the window in a match with a bot, and time its frames while it catches up
    CatchUp,
    /// Have Chromium play a bot over WebTransport, hide and freeze its tab, and download the replay
    Webtransport,
    /// The same without UDP, so that it falls back to WebSocket
    Websocket,
    /// Open a match's invite in a second tab, and reload and close the first when it is alone
    Reload,
    /// Check the page's words when it can't run or can't join
    PageFailures,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let all = <Case as clap::ValueEnum>::value_variants();
    let mut misses = 0;
    for case in if args.cases.is_empty() { all } else { &args.cases } {
        let card = match case {
            Case::Window => window::run(),
            Case::CatchUp => catch_up::run(&args.catch_up),
            Case::Webtransport => browser::webtransport(&args.browser),
            Case::Websocket => browser::websocket(&args.browser),
            Case::Reload => browser::reload(&args.browser),
            Case::PageFailures => browser::page_failures(&args.browser),
        };
        misses += card?.print();
    }
    Ok(card::verdict(misses))
}
