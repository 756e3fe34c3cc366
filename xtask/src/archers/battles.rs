//! `cargo xtask battles`: latency, stalls and recovery on simulated links, each against its target.

use std::path::Path;
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

use super::card::{self, Card};
use super::{Maps, agree, battle, build, number, peers, words, worst};
use crate::Verdict;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the cases whose names contain one of these
    cases: Vec<String>,
    #[command(flatten)]
    maps: Maps,
    /// Run the large cases for all their ticks too, which takes several times longer
    #[arg(long)]
    full: bool,
    /// The seed of every battle
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

struct Case {
    name: &'static str,
    /// There are 4 players unless these say otherwise. A fault's victim is peer 0.
    flags: &'static str,
    /// Without and with `--full`.
    ticks: [u32; 2],
    judge: fn(&mut Card, &Value),
}

const WHOLE: [u32; 2] = [6000; 2];
/// The case that plays on a real map.
const REAL_MAP: &str = "aftershock";
/// The case that plays it three times and compares the hashes.
const REPEATS: &str = "repeats";
const REAL_FLAGS: &str = "--units 10000 --link rtt=100,jitter=10,loss=2";

/// The longest first, so that the threads end together.
const CASES: &[Case] = &[
    Case {
        name: REAL_MAP,
        flags: REAL_FLAGS,
        ticks: [3600; 2],
        judge: |card, report| {
            card.none_lost(peers(report));
            card.at_least("units killed", number(report, "/units_killed"), 1001.0);
        },
    },
    Case {
        name: "modem",
        flags: "--players 8 --units 10000 --link rtt=200,kbps=28.8",
        ticks: [1500, 6000],
        judge: |card, report| latency_and_stalls(card, report, 500.0, 0.5),
    },
    Case { name: REPEATS, flags: REAL_FLAGS, ticks: [200, 3600], judge: |_, _| {} },
    Case {
        name: "rejoin",
        flags: "--units 10000 --link rtt=100,loss=2,kbps=1000 --fault kill:0@600+10",
        ticks: [1500, 6000],
        judge: |card, report| {
            card.at_most("back in play after its return, s", recovery(report), 10.0);
            card.at_most("the others stalled, %", stalled_percent(report, others(report)), 0.1);
        },
    },
    Case {
        name: "clean",
        flags: "--link rtt=100",
        ticks: WHOLE,
        judge: |card, report| latency_and_stalls(card, report, 155.0, 0.0),
    },
    Case {
        name: "lossy",
        flags: "--link rtt=100,jitter=10,loss=2",
        ticks: WHOLE,
        judge: |card, report| {
            latency_and_stalls(card, report, 185.0, 0.1);
            card.at_most("p99 latency, ms", worst(peers(report), "/latency_ms/p99"), 250.0);
        },
    },
    Case {
        name: "awful",
        flags: "--link rtt=300,jitter=30,loss=10",
        ticks: WHOLE,
        judge: |card, report| latency_and_stalls(card, report, 480.0, 0.5),
    },
    Case {
        name: "freeze",
        flags: "--link rtt=100 --fault freeze:0@1000+10",
        ticks: WHOLE,
        judge: unhurt,
    },
    Case {
        name: "slow",
        flags: "--link rtt=100 --fault slow:0@1000+10",
        ticks: WHOLE,
        judge: unhurt,
    },
    Case {
        name: "kill",
        flags: "--link rtt=100 --fault kill:0@1000+10",
        ticks: WHOLE,
        judge: unhurt,
    },
    Case {
        name: "relay",
        flags: "--link rtt=100 --fault relay@1000+2",
        ticks: WHOLE,
        judge: |card, report| {
            card.at_most("stalled, ms", worst(peers(report), "/stalled_ms"), 5000.0);
            card.none_lost(peers(report));
        },
    },
    Case {
        name: "strict-lossy",
        flags: "--pacing strict --link rtt=100,jitter=10,loss=2",
        ticks: WHOLE,
        judge: |card, report| latency_and_stalls(card, report, 400.0, 1.0),
    },
    Case {
        name: "strict-freeze",
        flags: "--pacing strict --link rtt=100,jitter=10,loss=2 --fault freeze:0@1000+10",
        ticks: WHOLE,
        judge: |card, report| {
            let stalls = others(report).iter().map(|peer| number(peer, "/stalled_ms"));
            card.at_least("each other peer stalled, ms", stalls.fold(f64::NAN, f64::min), 9000.0);
            card.holds("they go on after it", recovery(report).is_finite());
        },
    },
    Case {
        name: "strict-slow",
        flags: "--pacing strict --link rtt=100 --fault slow:0@1000+60",
        ticks: WHOLE,
        judge: |card, report| {
            let changes =
                report["peers"][0]["tick_rates"].as_array().map_or(&[][..], Vec::as_slice);
            let mut rates = changes.iter().map(|change| number(change, "/rate"));
            card.at_most("lowest tick rate", rates.clone().fold(f64::NAN, f64::min), 19.0);
            card.at_least("last tick rate", rates.next_back().unwrap_or(f64::NAN), 20.0);
            card.holds("on the same ticks everywhere", agree(peers(report), "tick_rates"));
        },
    },
];

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    for word in &args.cases {
        let names: Vec<_> = CASES.iter().map(|case| case.name).collect();
        let is_known = names.iter().any(|name| name.contains(word));
        ensure!(is_known, "there is no case {word:?}: they are {}", names.join(", "));
    }
    let is_wanted = |case: &&Case| {
        args.cases.is_empty() || args.cases.iter().any(|word| case.name.contains(word))
    };
    let (real_map, archers) = (args.maps.flags("Aftershock.map")?, build("archers")?);
    let waiting = Mutex::new(CASES.iter().filter(is_wanted));
    let work = || -> Result<usize> {
        let cases = std::iter::from_fn(|| waiting.lock().ok()?.next());
        cases.map(|case| Ok(play(case, args, &archers, &real_map)?.print())).sum()
    };
    let misses = thread::scope(|scope| {
        let count = thread::available_parallelism().map_or(1, usize::from);
        let threads: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results.map(|it| it.map_err(|_| anyhow!("a case panicked"))?).sum::<Result<usize>>()
    });
    misses.map(card::verdict)
}

fn play(case: &Case, args: &Args, archers: &Path, real_map: &[String]) -> Result<Card> {
    let ticks = case.ticks[usize::from(args.full)];
    let players = if case.flags.contains("--players") { "" } else { "--players 4" };
    let map = if [REAL_MAP, REPEATS].contains(&case.name) { real_map } else { &[] };
    let flags = |seed: u64| {
        [map, &words(&format!("{players} {} --ticks {ticks} --seed {seed}", case.flags))].concat()
    };
    let report = battle(archers, &flags(args.seed), false)?;
    let mut card =
        Card::new(format!("{}: archers battle {}", case.name, flags(args.seed).join(" ")));
    card.audit(&report);
    (case.judge)(&mut card, &report);
    if !case.flags.contains("--fault") {
        let share = number(&report, "/virtual_s") / (f64::from(ticks) / 20.0);
        card.at_most("virtual time is off by, %", (share - 1.0).abs() * 100.0, 1.0);
    }
    if case.name == REPEATS {
        let scalar = battle(archers, &flags(args.seed), true)?;
        let reseeded = battle(archers, &flags(args.seed.wrapping_add(1)), false)?;
        let is_same = |other: &Value| other["peers"][0]["hash"] == report["peers"][0]["hash"];
        let what = format!("{} gives the hash of {}", scalar["simd"], report["simd"]);
        card.holds(&what, scalar["simd"] == "scalar" && is_same(&scalar));
        card.holds("another seed gives another", !is_same(&reseeded));
    }
    Ok(card)
}

/// Of the worst peer.
fn latency_and_stalls(card: &mut Card, report: &Value, mean_ms: f64, stalled: f64) {
    card.none_lost(peers(report));
    card.at_most("mean latency, ms", worst(peers(report), "/latency_ms/mean"), mean_ms);
    card.at_most("stalled, %", stalled_percent(report, peers(report)), stalled);
}

fn unhurt(card: &mut Card, report: &Value) {
    card.at_most("the others stalled, ms", worst(others(report), "/stalled_ms"), 0.0);
    card.holds("it catches up", recovery(report).is_finite());
    card.note("after, s", recovery(report));
}

fn others(report: &Value) -> &[Value] {
    peers(report).get(1..).unwrap_or_default()
}

fn recovery(report: &Value) -> f64 {
    number(report, "/faults/0/recovery_s")
}

fn stalled_percent(report: &Value, peers: &[Value]) -> f64 {
    worst(peers, "/stalled_ms") / 1000.0 / number(report, "/virtual_s") * 100.0
}
