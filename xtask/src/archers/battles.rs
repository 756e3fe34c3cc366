//! `cargo xtask battles`: latency, stalls, recovery and replays on simulated links.

use std::path::Path;
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, anyhow, ensure};

use super::card::{self, Card};
use super::cases::{CASES, Case, Played};
use super::{Archers, Maps, number, words};
use crate::Verdict;
use crate::programs;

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

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    for word in &args.cases {
        let names: Vec<_> = CASES.iter().map(|case| case.name).collect();
        let is_known = names.iter().any(|name| name.contains(word));
        ensure!(is_known, "there is no case {word:?}: they are {}", names.join(", "));
    }
    let is_wanted = |case: &&Case| {
        case.ticks[usize::from(args.full)] > 0
            && (args.cases.is_empty() || args.cases.iter().any(|word| case.name.contains(word)))
    };
    ensure!(CASES.iter().any(|case| is_wanted(&case)), "that case runs only with --full");
    let (real_map, archers) = (args.maps.flags("Aftershock.map")?, programs::release("archers")?);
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

fn play(case: &Case, args: &Args, program: &Path, real_map: &[String]) -> Result<Card> {
    let (ticks, seed) = (case.ticks[usize::from(args.full)], args.seed);
    let players = if case.flags.contains("--players") { "" } else { "--players 4" };
    let map = if case.is_on_real_map { real_map } else { &[] };
    let flags =
        [map, &words(&format!("{players} {} --ticks {ticks} --reports reports", case.flags))]
            .concat();
    let seeded = [flags.clone(), words(&format!("--seed {seed}"))].concat();
    let archers = Archers::new(program)?;
    let report = archers.battle(&seeded)?;

    let mut card = Card::new(format!("{}: archers battle {}", case.name, seeded.join(" ")));
    card.audit(&report);
    (case.judge)(&mut card, &report);
    if !case.flags.contains("--fault") {
        let share = number(&report, "/virtual_s") / (f64::from(ticks) / 20.0);
        card.at_most("virtual time is off by, %", (share - 1.0).abs() * 100.0, 1.0);
    }
    (case.then)(&mut card, &Played { archers, flags, seed, report })?;
    Ok(card)
}
