//! The `lockstride` tool.

mod crowd;
mod inspect;
mod keys;
mod output;
mod path;
mod relay;
mod ticket;
mod units;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Tools for games built on Lockstride.
#[derive(Parser)]
#[command(name = "lockstride", version)]
enum Command {
    /// Serves rooms for any Lockstride game.
    Relay(relay::Args),
    /// Makes a relay's keys, for the relays of a fleet to share.
    Keys(keys::Args),
    /// Makes and checks tickets, and the keys that sign them.
    #[command(subcommand)]
    Ticket(ticket::Command),
    /// Finds shortest paths on a Moving AI map.
    Path(path::Args),
    /// Runs a crowd scene.
    Crowd(crowd::Args),
    /// Describes any game's replay, save or desync report.
    Inspect(inspect::Args),
    /// Prints a script that completes these commands in a shell.
    Completions {
        /// The shell that reads it.
        shell: clap_complete::Shell,
    },
}

/// The exit status for bad input or usage.
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Relay(args) => relay::run(args),
        Command::Keys(args) => keys::run(&args),
        Command::Ticket(command) => ticket::run(command),
        Command::Path(args) => path::run(args),
        Command::Crowd(args) => crowd::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Completions { shell } => print_completions(shell),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(BAD_INPUT)
    })
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    // Into memory first, as the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "lockstride", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
