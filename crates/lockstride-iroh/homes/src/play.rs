//! One player, on Lockstride's own sockets or on iroh.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lockstride::net::{Carrier, Client, Reach, RelayUrl};
use lockstride::{Notice, Route, Session, Status};
use lockstride_iroh::Node;
use serde_json::json;

use crate::by_iroh;
use crate::game::Counting;

const TICK_RATE: u32 = 20;
/// Nothing is sent in the last ticks, so that every command has time to run.
const QUIET_TICKS: u64 = 40;
const FRAME: Duration = Duration::from_millis(10);
const TIME_LIMIT: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Join by this invite, instead of hosting
    #[arg(long)]
    join: Option<String>,
    /// Where a host listens
    #[arg(long, default_value = "0.0.0.0:7451")]
    listen: String,
    /// How many play
    #[arg(long, default_value_t = 2)]
    seats: u8,
    /// How long the match lasts
    #[arg(long, default_value_t = 5)]
    seconds: u64,
    /// Ask the router for a port
    #[arg(long)]
    map_port: bool,
    /// Join by TCP only
    #[arg(long)]
    websocket: bool,
    /// Play through iroh, with this relay
    #[arg(long, requires = "trust")]
    iroh: Option<String>,
    /// The relay's certificate
    #[arg(long)]
    trust: Option<PathBuf>,
}

/// Prints `NAME: VALUE` whenever a value changes.
#[derive(Default)]
struct Told(BTreeMap<&'static str, String>);

impl Told {
    fn tell(&mut self, name: &'static str, value: Option<impl ToString>) {
        let Some(value) = value.map(|value| value.to_string()) else { return };
        if self.0.get(name) != Some(&value) {
            eprintln!("{name}: {value}");
            self.0.insert(name, value);
        }
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let node = match (&args.iroh, &args.trust) {
        (Some(relay), Some(pem)) => {
            Some(Node::builder().relay(relay).trust(&fs::read(pem)?).start()?)
        }
        _ => None,
    };
    let mut session = open(args, node.as_ref())?;
    let mut told = Told::default();
    let (mut sent, mut moves) = (0, 0);
    let start = Instant::now();
    let mut last_tick_at: Option<Instant> = None;
    let mut longest_stall = Duration::ZERO;
    while !session.status().is_over() {
        ensure!(start.elapsed() < TIME_LIMIT, "the match took too long");
        let tick_before = session.tick();
        for notice in session.update(start.elapsed())?.notices() {
            eprintln!("notice: {notice:?}");
            moves += u32::from(matches!(notice, Notice::Moved { .. }));
        }
        if session.tick() > tick_before {
            let before = last_tick_at.replace(Instant::now());
            longest_stall = longest_stall.max(before.map_or(Duration::ZERO, |at| at.elapsed()));
            if session.setup().is_some_and(|&ticks| session.tick() + QUIET_TICKS < ticks) {
                session.send(sent)?;
                sent += 1;
            }
        }
        told.tell("status", Some(format!("{:?}", session.status())));
        told.tell("carrier", session.stats().carrier);
        match &node {
            Some(node) => told.tell("invite", node.invite()),
            None if session.reach() == Some(Reach::Asking) => {}
            None => {
                told.tell("reach", session.reach());
                told.tell("invite", session.invite());
            }
        }
        sleep(FRAME);
    }
    ensure!(matches!(session.status(), Status::Finished { agreed: true, .. }), "it ended badly");
    let game = session.current().context("there is no game")?;
    let end = json!({
        "hash": session.hash(),
        "sent": sent,
        "ran": session.seat().and_then(|seat| game.counts.get(&seat)),
        "out_of_order": game.out_of_order,
        "carrier": told.0.get("carrier"),
        "moves": moves,
        "is_fork": session.is_fork(),
        "stall_ms": longest_stall.as_millis(),
    });
    println!("{end}");
    Ok(())
}

fn open(args: &Args, node: Option<&Node>) -> Result<Session<Counting>> {
    let builder = Session::builder().journal_folder(None).report_folder(None);
    let builder = builder.seats(args.seats).tick_rate(TICK_RATE).map_port(args.map_port);
    let setup = args.seconds * u64::from(TICK_RATE);
    Ok(match (node, &args.join) {
        (Some(node), None) => by_iroh::host(builder, node, setup)?,
        (Some(node), Some(invite)) => by_iroh::join(builder, node, invite)?,
        (None, None) => builder.host(&args.listen, setup)?,
        (None, Some(invite)) if args.websocket => {
            let url: RelayUrl = invite.parse()?;
            let client = Client::new(url.clone()).only(Carrier::WebSocket);
            builder.join(Route::new(client, url.room().unwrap_or_default()))?
        }
        (None, Some(invite)) => builder.join(invite.as_str())?,
    })
}
