//! The `lockstride` tool.

mod crowd;
mod inspect;
mod output;
mod path;
mod picture;
mod relay;

use std::process::ExitCode;

use clap::Parser;

/// Tools for games built on Lockstride.
#[derive(Parser)]
#[command(name = "lockstride", version)]
enum Command {
    /// Serves rooms for any Lockstride game.
    Relay(relay::Args),
    /// Finds shortest paths on a Moving AI map.
    Path(path::Args),
    /// Runs a crowd scene.
    Crowd(crowd::Args),
    /// Describes any game's replay, save or desync report.
    Inspect(inspect::Args),
}

/// The exit status for bad input or usage.
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Relay(args) => relay::run(args),
        Command::Path(args) => path::run(args),
        Command::Crowd(args) => crowd::run(args),
        Command::Inspect(args) => inspect::run(args),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(BAD_INPUT)
    })
}
