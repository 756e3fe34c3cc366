//! `cargo xtask upgrade`: the programs that a release has shown its users, on today's engine.

mod c;
mod csharp;

mod release;
mod rust;

use anyhow::Result;
use clap::ValueEnum;

use crate::Verdict;
use crate::verdict::report;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which parts to check [default: all]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// Its tutorial, its manual's code, its examples, and Archers' rules with their stored files
    Rust,
    /// Its sample and its manual's code, with its own header and with today's
    C,
    /// Its sample, its manual's code, and its test games with their stored files
    Csharp,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let release = release::unpack()?;
    let parts = if args.parts.is_empty() { Part::value_variants() } else { &args.parts };
    let mut verdict = Verdict::Passed;
    for part in parts {
        let has_passed = match part {
            Part::Rust => rust::check(&release)?,
            Part::C => c::check(&release)?,
            Part::Csharp => csharp::check(&release)?,
        };
        if !report(&format!("all of {part:?}"), has_passed) {
            verdict = Verdict::Failed;
        }
    }
    Ok(verdict)
}
