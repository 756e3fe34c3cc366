//! Plays the random matches of a range of seeds: `lockstride-sim FIRST COUNT [moving|refereed]`. One alone is
//! told in full. Every fourth match has to move, or with `moving` each. With `refereed`
//! each has a referee instead. `cargo xtask sim` runs it.

use std::any::Any;
use std::panic::{self, catch_unwind};
use std::process::ExitCode;

use lockstride_sim::{Summary, play_moving, play_random, play_refereed};

const MOST_FAILURES_SHOWN: u64 = 8;

fn main() -> ExitCode {
    let mut words: Vec<String> = std::env::args().skip(1).collect();
    let all_move = words.pop_if(|word| word == "moving").is_some();
    let all_refereed = words.pop_if(|word| word == "refereed").is_some();
    let numbers: Result<Vec<u64>, _> = words.iter().map(|word| word.parse()).collect();
    let Ok(&[first, count]) = numbers.as_deref() else {
        eprintln!("usage: lockstride-sim FIRST COUNT [moving|refereed]");
        return ExitCode::from(2);
    };
    if count > 1 {
        // A panic is told with its seed below.
        panic::set_hook(Box::new(|_| {}));
    }
    let (mut total, mut failures) = (Summary::default(), 0);
    for seed in first..first.saturating_add(count) {
        let tell = |line: &dyn Fn() -> String| {
            if count == 1 {
                println!("{}", line());
            }
        };
        let moves = all_move || seed % 4 == 3;
        let played = catch_unwind(|| {
            if all_refereed {
                play_refereed(seed, tell)
            } else if moves {
                play_moving(seed, tell)
            } else {
                play_random(seed, tell)
            }
        });
        let failure = match played {
            Ok(Ok(summary)) => {
                total.faults += summary.faults;
                total.commands += summary.commands;
                total.loads += summary.loads;
                total.disputed += summary.disputed;
                total.moves += summary.moves;
                total.forks += summary.forks;
                total.rollbacks += summary.rollbacks;
                total.cancelled += summary.cancelled;
                continue;
            }
            Ok(Err(failure)) => failure.to_string(),
            Err(panic) => format!("a panic: {}", message_of(&*panic)),
        };
        failures += 1;
        let is_shown = failures <= MOST_FAILURES_SHOWN;
        let shown = if is_shown { &failure } else { failure.lines().next().unwrap_or("") };
        println!("seed {seed}: {shown}");
    }
    let Summary { faults, commands, loads, disputed, moves, forks, rollbacks, cancelled, .. } =
        total;
    println!(
        "{count} matches, {failures} failed, {disputed} disputed; {faults} faults, {moves} moves, {forks} forks, {commands} commands, {loads} snapshots loaded, {rollbacks} rollbacks, {cancelled} events cancelled"
    );
    ExitCode::from(u8::from(failures > 0))
}

/// The rig panics with the invariant that a step has broken.
fn message_of(panic: &(dyn Any + Send)) -> &str {
    match panic.downcast_ref::<String>() {
        Some(message) => message,
        None => panic.downcast_ref::<&str>().unwrap_or(&"no message"),
    }
}
