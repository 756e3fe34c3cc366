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
mod referee;
mod replay;
mod scenario;
mod seat_file;
mod window;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{CommandFactory, Parser, Subcommand};
use lockstride::net::RelayUrl;

use crate::window::Start;

/// Archers: armies of thousands in lockstep.
///
/// Without a command it opens the game, or with no display runs a default battle.
///
/// Exit status: 0 done, 1 a check failed, 2 bad input or usage.
#[derive(Parser)]
#[command(name = "archers", version)]
struct Cli {
    #[command(subcommand)]
    mode: Option<Mode>,
    #[command(flatten)]
    window: window::Args,
}

#[derive(Subcommand)]
enum Mode {
    /// Plays bots against each other in this process, over a simulated network
    Battle(battle::Args),
    /// Plays one seat as a bot, over the real network
    Bot(bot::Args),
    /// Simulates a match without a seat, outranks its players, and prints the signed result
    Referee(referee::Args),
    /// Opens the game in the room of an invite
    Join(window::Invite),
    /// Opens the game as a spectator of the room of an invite
    Watch(window::Invite),
    /// Shows a recorded match, checks it, or goes to one of its ticks
    Replay(replay::Args),
    /// Prints a script that completes these commands in a shell
    Completions {
        /// The shell that reads it
        shell: clap_complete::Shell,
    },
}

/// The exit status for bad input or usage.
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let Cli { mode, window } = Cli::parse();
    let failures = match mode {
        Some(Mode::Battle(args)) => battle::run(&args),
        Some(Mode::Bot(args)) => bot::run(&args),
        Some(Mode::Referee(args)) => referee::run(&args),
        Some(Mode::Replay(args)) => replay::run(&args, &window),
        Some(Mode::Join(args)) => enter(args.invite, Start::Join, &window),
        Some(Mode::Watch(args)) => enter(args.invite, Start::Watch, &window),
        Some(Mode::Completions { shell }) => print_completions(shell).map(|()| Vec::new()),
        None => window::open(Start::Menu, &window).map(|()| Vec::new()).or_else(|why| {
            eprintln!("Archers can't open its window, as {why}, so it runs `archers battle`.");
            battle::run(&battle::Args::parse_from(["battle"]))
        }),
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

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // Into memory first, as the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "archers", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

fn enter(invite: String, start: fn(String) -> Start, args: &window::Args) -> Result<Vec<String>> {
    invite.parse::<RelayUrl>()?;
    window::open(start(invite), args).map_err(|why| anyhow!("there is no window, as {why}"))?;
    Ok(Vec::new())
}
