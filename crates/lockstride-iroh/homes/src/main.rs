//! The programs that `cargo xtask nat` runs in its network namespaces.

mod by_iroh;
mod game;
mod play;
mod relay;

use clap::Parser;

#[derive(Parser)]
enum Program {
    /// Host or join a match, tell of it on standard error, and print its end as JSON
    Play(play::Args),
    /// Run an iroh relay with a self-made certificate
    Relay(relay::Args),
}

fn main() -> anyhow::Result<()> {
    match Program::parse() {
        Program::Play(args) => play::run(&args),
        Program::Relay(args) => relay::run(&args),
    }
}
