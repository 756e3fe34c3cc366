//! `cargo xtask upgrade`: the programs that a release has shown its users, on today's engine.

mod c;
mod csharp;

mod rust;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::Verdict;
use crate::shell::{self, Run};
use crate::verdict::report;

/// The commit of 0.1.0.
const RELEASE: &str = "2a38899";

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
    let release = unpack()?;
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

/// Takes the release's files from git's history.
fn unpack() -> Result<PathBuf> {
    let folder = shell::target_dir().join("upgrade");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    let archive = folder.join("release.tar");
    let mut git = Command::new("git");
    git.current_dir(shell::root()).args(["archive", RELEASE, "--output"]).arg(&archive);
    git.run().context("this needs the repository's whole history")?;
    Command::new("tar").arg("-xf").arg(archive).current_dir(&folder).run()?;
    Ok(folder)
}

/// Whether a program succeeds. What it prints is shown only if it doesn't.
fn succeeds(command: &mut Command) -> Result<bool> {
    let output = command.capture()?;
    if !output.status.success() {
        eprint!("{}", String::from_utf8_lossy(&output.stdout));
    }
    Ok(output.status.success())
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
