//! Archers, Lockstride's sample game.

#![allow(
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "the simulation is in archers-rules, and these floats are measurements"
)]

mod battle;
mod bot;
mod figures;
mod files;
mod output;
mod player;
mod replay;
mod scenario;
mod seat_file;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Archers: armies of thousands in lockstep.
///
/// Exit status: 0 done, 1 a check failed, 2 bad input or usage.
#[derive(Parser)]
#[command(name = "archers", version)]
struct Cli {
    #[command(subcommand)]
    mode: Option<Mode>,
}

#[derive(Subcommand)]
enum Mode {
    /// Plays bots against each other in this process, over a simulated network
    Battle(battle::Args),
    /// Plays one seat as a bot, over the real network
    Bot(bot::Args),
    /// Checks a recorded match, or goes to one of its ticks
    Replay(replay::Args),
}

/// The exit status for bad input or usage.
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let failures = match Cli::parse().mode {
        Some(Mode::Battle(args)) => battle::run(&args),
        Some(Mode::Bot(args)) => bot::run(&args),
        Some(Mode::Replay(args)) => replay::run(&args),
        None => {
            eprintln!("Archers has no window to display, so it runs `archers battle`.");
            battle::run(&battle::Args::parse_from(["battle"]))
        }
    };
    match failures {
        Ok(failures) if failures.is_empty() => ExitCode::SUCCESS,
        Ok(failures) => {
            failures.iter().for_each(|failure| eprintln!("failed: {failure}"));
            ExitCode::FAILURE
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(BAD_INPUT)
        }
    }
}
