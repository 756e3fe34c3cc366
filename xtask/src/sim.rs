//! `cargo xtask sim`: random matches with random faults, and bugs planted to show that it sees them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::Verdict;
use crate::shell::{self, Run};

/// A change to a copy of the relay's source, and the promise that it must be seen to break.
struct Bug {
    name: &'static str,
    file: &'static str,
    sound: &'static str,
    broken: &'static str,
    failure: &'static str,
}

const BUGS: [Bug; 2] = [
    Bug {
        name: "no de-duplication of commands",
        file: "crates/lockstride-proto/src/relay/queues.rs",
        sound: "if order.sequence < queue.next_sequence {",
        broken: "if false && order.sequence < queue.next_sequence {",
        failure: "exactly-once",
    },
    Bug {
        name: "no check of a peer's epoch",
        file: "crates/lockstride-proto/src/relay/window.rs",
        sound: "link.chain == *chain",
        broken: "link.chain == *chain || true",
        failure: "agreement",
    },
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many matches to play. One alone is told step by step
    #[arg(long, value_name = "N", default_value_t = 500)]
    seeds: u64,
    /// The first match's seed
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    first: u64,
    /// Also plant each known bug in a copy of the source, and check that the same matches catch it
    #[arg(long)]
    planted: bool,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let target = shell::target_dir();
    let status = simulator(shell::root(), &target, args)?.status()?;
    let mut passes = status.success();
    if args.planted {
        for bug in &BUGS {
            passes &= is_caught(bug, &target, args)?;
        }
    }
    Ok(if passes { Verdict::Passed } else { Verdict::Failed })
}

/// Builds the simulator of this source tree, and gives the command that runs it.
fn simulator(source: &Path, target: &Path, args: &Args) -> Result<Command> {
    let mut build = shell::cargo();
    build.args(["build", "--quiet", "--profile", "checked", "--package", "lockstride-sim"]);
    build.current_dir(source).arg("--target-dir").arg(target).run()?;
    let mut command = Command::new(target.join("checked").join("lockstride-sim"));
    command.args([args.first.to_string(), args.seeds.to_string()]);
    Ok(command)
}

fn is_caught(bug: &Bug, target: &Path, args: &Args) -> Result<bool> {
    let sound = fs::read_to_string(shell::root().join(bug.file))?;
    ensure!(sound.matches(bug.sound).count() == 1, "{} no longer has `{}`", bug.file, bug.sound);
    // With the checkout's own target folder, cargo would take the broken build for the sound one.
    let (source, target) = (target.join("planted/source"), &target.join("planted/target"));
    for file in source_files()? {
        let content = match file == Path::new(bug.file) {
            true => sound.replace(bug.sound, bug.broken).into_bytes(),
            false => fs::read(shell::root().join(&file))?,
        };
        write_if_changed(&source.join(file), &content)?;
    }
    let mut command = simulator(&source, target, args)?;
    let output = command.output().context("can't run the simulator")?;
    let lines = String::from_utf8_lossy(&output.stdout);
    let mut failures = lines.lines().filter(|line| line.contains(&format!(": {}: ", bug.failure)));
    let first = failures.next();
    match first {
        Some(first) => {
            println!(
                "{}: caught in {} of {} matches, as by {first}",
                bug.name,
                failures.count() + 1,
                args.seeds
            );
        }
        None => println!("{}: NOT caught in {} matches", bug.name, args.seeds),
    }
    Ok(first.is_some())
}

/// What cargo needs to load the workspace, relative to its top.
fn source_files() -> Result<Vec<PathBuf>> {
    let mut waiting = ["Cargo.toml", "Cargo.lock", "archers", "crates", "tutorial", "xtask"]
        .map(PathBuf::from)
        .to_vec();
    let mut files = Vec::new();
    while let Some(path) = waiting.pop() {
        match fs::read_dir(shell::root().join(&path)) {
            Ok(entries) => {
                for entry in entries {
                    waiting.push(path.join(entry?.file_name()));
                }
            }
            Err(_) => files.push(path),
        }
    }
    Ok(files)
}

/// A file that keeps its time isn't built again.
fn write_if_changed(path: &Path, content: &[u8]) -> Result<()> {
    if !fs::read(path).is_ok_and(|old| old == content) {
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        fs::write(path, content).with_context(|| format!("can't write {}", path.display()))?;
    }
    Ok(())
}
