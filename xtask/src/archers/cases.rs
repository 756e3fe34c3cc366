//! The battles of `cargo xtask battles`, and their targets.

use std::fs;

use anyhow::Result;
use serde_json::Value;

use super::card::Card;
use super::{Archers, agree, number, peers, report, worst};

pub(super) struct Case {
    pub(super) name: &'static str,
    /// There are 4 players unless these say otherwise. A fault's victim is peer 0.
    pub(super) flags: &'static str,
    /// Without and with `--full`. With 0 it is left out.
    pub(super) ticks: [u32; 2],
    pub(super) is_on_real_map: bool,
    pub(super) judge: fn(&mut Card, &Value),
    /// For checks that take further runs.
    pub(super) then: fn(&mut Card, &Played) -> Result<()>,
}

/// A battle that is over.
pub(super) struct Played<'a> {
    pub(super) archers: Archers<'a>,
    /// All but the seed.
    pub(super) flags: Vec<String>,
    pub(super) seed: u64,
    pub(super) report: Value,
}

impl Case {
    const fn new(name: &'static str, flags: &'static str, judge: fn(&mut Card, &Value)) -> Self {
        Self { name, flags, ticks: [6000; 2], is_on_real_map: false, judge, then: |_, _| Ok(()) }
    }

    const fn ticks(self, ticks: [u32; 2]) -> Self {
        Self { ticks, ..self }
    }

    const fn on_real_map(self) -> Self {
        Self { is_on_real_map: true, ..self }
    }

    const fn then(self, then: fn(&mut Card, &Played) -> Result<()>) -> Self {
        Self { then, ..self }
    }
}

/// For a case whose figures are of a short fault at tick 1,000, and not of the whole match.
const AROUND_A_FAULT: [u32; 2] = [1600, 6000];
const REAL_FLAGS: &str = "--units 10000 --link rtt=100,jitter=10,loss=2";

/// The longest first, so that the threads end together.
pub(super) const CASES: &[Case] = &[
    Case::new("aftershock", REAL_FLAGS, |card, report| {
        card.none_lost(peers(report));
        card.at_least("units killed", number(report, "/units_killed"), 1001.0);
    })
    .ticks([1200, 3600])
    .on_real_map(),
    Case::new("modem", "--players 8 --units 10000 --link rtt=200,kbps=28.8", |card, report| {
        latency_and_stalls(card, report, 500.0, 0.5)
    })
    .ticks([1500, 6000]),
    Case::new(
        "modem-100000",
        "--players 2 --units 100000 --link rtt=200,kbps=28.8",
        |card, report| latency_and_stalls(card, report, 400.0, 0.5),
    )
    .ticks([0, 3600]),
    Case::new(
        "modem-kill",
        "--players 2 --units 100000 --link rtt=200,kbps=28.8 --fault kill:0@800+2",
        |card, report| {
            card.at_most("back in play after its return, s", recovery(report), 20.0);
            card.at_most("snapshots that it needed", number(report, "/peers/0/loads"), 0.0);
        },
    )
    .ticks([0, 1400]),
    Case::new("repeats", REAL_FLAGS, |_, _| {}).then(repeat).ticks([200, 3600]).on_real_map(),
    Case::new(
        "rejoin",
        "--units 10000 --link rtt=100,loss=2,kbps=1000 --fault wipe:0@600+10",
        |card, report| {
            card.at_most("back in play after its return, s", recovery(report), 10.0);
            card.at_most("the others stalled, %", stalled_percent(report, others(report)), 0.1);
        },
    )
    .ticks([3000, 6000]),
    Case::new(
        "predict",
        "--predict --players 2 --units 10000 --link rtt=130,jitter=15,loss=3 --record match",
        |card, report| {
            card.none_lost(peers(report));
            card.at_most(
                "mean felt latency, ms",
                worst(peers(report), "/felt_latency_ms/mean"),
                50.0,
            );
            let rerun = worst(peers(report), "/ticks_rerun") / number(report, "/ticks");
            card.at_most("ticks run again for each tick", rerun, 0.6);
        },
    )
    .then(verify)
    .ticks([600, 3600]),
    Case::new("clean", "--link rtt=100", |card, report| {
        latency_and_stalls(card, report, 155.0, 0.0)
    }),
    Case::new("lossy", "--link rtt=100,jitter=10,loss=2", |card, report| {
        latency_and_stalls(card, report, 185.0, 0.1);
        card.at_most("p99 latency, ms", worst(peers(report), "/latency_ms/p99"), 250.0);
    }),
    Case::new("awful", "--link rtt=300,jitter=30,loss=10", |card, report| {
        latency_and_stalls(card, report, 480.0, 0.5)
    }),
    Case::new("freeze", "--link rtt=100 --fault freeze:0@1000+10", unhurt).ticks(AROUND_A_FAULT),
    Case::new("slow", "--link rtt=100 --fault slow:0@1000+10", unhurt).ticks(AROUND_A_FAULT),
    Case::new("kill", "--link rtt=100 --fault kill:0@1000+10", unhurt).ticks(AROUND_A_FAULT),
    Case::new("relay", "--link rtt=100 --fault relay@1000+2", |card, report| {
        card.at_most("stalled, ms", worst(peers(report), "/stalled_ms"), 5000.0);
        card.none_lost(peers(report));
    })
    .ticks(AROUND_A_FAULT),
    Case::new("strict-lossy", "--pacing strict --link rtt=100,jitter=10,loss=2", |card, report| {
        latency_and_stalls(card, report, 400.0, 1.0)
    }),
    Case::new(
        "strict-freeze",
        "--pacing strict --link rtt=100,jitter=10,loss=2 --fault freeze:0@1000+10",
        |card, report| {
            let stalls = others(report).iter().map(|peer| number(peer, "/stalled_ms"));
            card.at_least("each other peer stalled, ms", stalls.fold(f64::NAN, f64::min), 9000.0);
            card.holds("they go on after it", recovery(report).is_finite());
        },
    )
    .ticks(AROUND_A_FAULT),
    Case::new(
        "strict-slow",
        "--pacing strict --link rtt=100 --fault slow:0@1000+60",
        |card, report| {
            let changes =
                report["peers"][0]["tick_rates"].as_array().map_or(&[][..], Vec::as_slice);
            let mut rates = changes.iter().map(|change| number(change, "/rate"));
            card.at_most("lowest tick rate", rates.clone().fold(f64::NAN, f64::min), 19.0);
            card.at_least("last tick rate", rates.next_back().unwrap_or(f64::NAN), 20.0);
            card.holds("on the same ticks everywhere", agree(peers(report), "tick_rates"));
        },
    ),
    Case::new(
        "corrupt-2",
        "--players 2 --units 10000 --link rtt=100,jitter=10,loss=2 --fault corrupt:0@200",
        found_out,
    )
    .ticks([400; 2]),
    Case::new(
        "corrupt-4",
        "--units 10000 --link rtt=100,jitter=10,loss=2 --fault corrupt:0@200",
        found_out,
    )
    .ticks([400; 2]),
    Case::new("seek", "--link rtt=100 --record match", |_, _| {}).then(seek).ticks([1500, 36_000]),
    Case::new("half-hour", "--units 200 --record match --no-keyframes", |_, _| {})
        .then(weigh)
        .ticks([36_000; 2]),
    Case::new("half-hour-large", "--units 10000 --record match --no-keyframes", |_, _| {})
        .then(weigh)
        .ticks([0, 36_000]),
];

fn repeat(card: &mut Card, played: &Played) -> Result<()> {
    let again = |seed: u64| {
        let mut command = played.archers.command("battle", &played.flags);
        command.arg("--seed").arg(seed.to_string());
        command
    };
    let scalar = report(again(played.seed).env("LOCKSTRIDE_SIMD", "scalar"))?;
    let reseeded = report(&mut again(played.seed.wrapping_add(1)))?;
    let is_same = |other: &Value| other["peers"][0]["hash"] == played.report["peers"][0]["hash"];
    let what = format!("{} gives the hash of {}", scalar["simd"], played.report["simd"]);
    card.holds(&what, scalar["simd"] == "scalar" && is_same(&scalar));
    card.holds("another seed gives another", !is_same(&reseeded));
    Ok(())
}

fn found_out(card: &mut Card, report: &Value) {
    let (injected, found) = (&report["injected"][0], &report["desyncs"][0]);
    let is_named = ["peer", "tick", "path"]
        .iter()
        .all(|key| !found[key].is_null() && found[key] == injected[key]);
    card.holds("its peer, tick and field are found", is_named && found["tick"] == 200);
    card.holds("in one report", found["report"].is_string() && report["desyncs"][1].is_null());
    card.note("the others stalled, ms", worst(others(report), "/stalled_ms"));
}

fn verify(card: &mut Card, Played { archers, report, .. }: &Played) -> Result<()> {
    let end = archers.replay("match --verify")?;
    card.holds("the replay verifies to the final hash", end["hash"] == report["peers"][0]["hash"]);
    Ok(())
}

fn seek(card: &mut Card, played: &Played) -> Result<()> {
    verify(card, played)?;
    let (archers, last) = (&played.archers, number(&played.report, "/ticks") as u64);
    let (mut sought, mut is_same) = (Vec::new(), true);
    for tick in [1, 599, 600, 601, last * 4 / 5 - 1, last] {
        let seek = archers.replay(&format!("match --seek {tick}"))?;
        let straight = archers.replay(&format!("match --seek {tick} --verify"))?;
        is_same &= seek["tick"] == tick && seek["hash"] == straight["hash"];
        sought.push(seek);
    }
    card.holds("a seek equals straight playback", is_same);
    card.at_most("ticks that a seek simulates", worst(&sought, "/ticks_simulated"), 600.0);
    Ok(())
}

fn weigh(card: &mut Card, played: &Played) -> Result<()> {
    card.at_most(
        "the replay, MB",
        fs::metadata(played.archers.path("match"))?.len() as f64 / 1e6,
        2.0,
    );
    Ok(())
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
