//! `cargo xtask sim`: random matches with random faults, and bugs planted to show that it sees them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, Run};
use crate::{Verdict, programs};

/// A change to a copy of the source.
struct Edit {
    file: &'static str,
    from: &'static str,
    to: &'static str,
}

struct Bug {
    name: &'static str,
    edit: Edit,
    caught_by: Check,
}

enum Check {
    /// This promise is broken at a match's end, even with the invariants off.
    Promise(&'static str),
    /// An invariant with these words is broken. With the invariants off, every match passes.
    OnlyInvariant(&'static str),
}

const BUGS: [Bug; 6] = [
    Bug {
        name: "one peer's word settles a vote",
        edit: Edit {
            file: "crates/lockstride-proto/src/relay/vote/ballot.rs",
            from: "first.witnesses() > second",
            to: "first.witnesses() >= second",
        },
        caught_by: Check::Promise("agreement"),
    },
    Bug {
        name: "a journal keeps no turn",
        edit: Edit {
            file: "crates/lockstride-proto/src/peer/journal.rs",
            from: "history.turns().since(self.turn)",
            to: "history.turns().since(self.turn).take(0)",
        },
        caught_by: Check::Promise("progress"),
    },
    Bug {
        name: "no de-duplication of commands",
        edit: Edit {
            file: "crates/lockstride-proto/src/relay/queues.rs",
            from: "if input.sequence < queue.next_sequence {",
            to: "if false && input.sequence < queue.next_sequence {",
        },
        caught_by: Check::Promise("exactly-once"),
    },
    Bug {
        name: "no check of a peer's epoch",
        edit: Edit {
            file: "crates/lockstride-proto/src/relay/window.rs",
            from: "link.chain == *chain",
            to: "link.chain == *chain || true",
        },
        caught_by: Check::Promise("agreement"),
    },
    Bug {
        name: "a peer never forgets a turn",
        edit: Edit {
            file: "crates/lockstride-proto/src/peer/turns.rs",
            from: "&& let Some(oldest) = self.kept.pop_front()",
            to: "&& let Some(oldest) = self.kept.pop_front_if(|_| false)",
        },
        caught_by: Check::OnlyInvariant("for a rebuild"),
    },
    Bug {
        name: "a room never forgets a turn",
        edit: Edit {
            file: "crates/lockstride-proto/src/relay/window.rs",
            from: "&& let Some(oldest) = self.turns.pop_front()",
            to: "&& let Some(oldest) = self.turns.pop_front_if(|_| false)",
        },
        caught_by: Check::OnlyInvariant("and its limit is"),
    },
];

/// Lets a variable switch the invariants off, in the copy alone.
const NO_INVARIANTS: &str = "LOCKSTRIDE_NO_INVARIANTS";
const SWITCH: Edit = Edit {
    file: "crates/lockstride-proto/src/invariant.rs",
    from: "if !holds {",
    to: r#"if !holds && std::env::var_os("LOCKSTRIDE_NO_INVARIANTS").is_none() {"#,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many matches to play. One alone is told step by step
    #[arg(long, value_name = "N", default_value_t = 500)]
    seeds: u64,
    /// The first match's seed
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    first: u64,
    /// Only matches that have to outlive their host or their relay; by default every fourth
    #[arg(long)]
    moving: bool,
    /// Only matches with a referee, in which most players lie
    #[arg(long, conflicts_with = "moving")]
    refereed: bool,
    /// Also plant each known bug in a copy of the source, and check that the same matches catch it
    #[arg(long)]
    planted: bool,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let target = shell::target_dir();
    // For the few matches of CI, another build would take longer than it saves.
    let mut sound = match programs::is_all_built() {
        true => play(programs::debug("lockstride-sim", "lockstride-sim")?, args),
        false => simulator(shell::root(), &target, args)?,
    };
    let status = sound.status()?;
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
    Ok(play(target.join("checked").join("lockstride-sim"), args))
}

fn play(simulator: PathBuf, args: &Args) -> Command {
    let mut command = Command::new(simulator);
    command
        .args([args.first.to_string(), args.seeds.to_string()])
        .args(args.moving.then_some("moving"))
        .args(args.refereed.then_some("refereed"));
    command
}

fn is_caught(bug: &Bug, target: &Path, args: &Args) -> Result<bool> {
    // With the checkout's own target folder, cargo would take the broken build for the sound one.
    let (source, target) = (target.join("planted/source"), target.join("planted/target"));
    copy_source(&source, &[&bug.edit, &SWITCH])?;
    let mut simulator = simulator(&source, &target, args)?;
    let (name, seeds) = (bug.name, args.seeds);
    let caught = match bug.caught_by {
        Check::Promise(promise) => {
            failures(simulator.env(NO_INVARIANTS, "1"), &format!(": {promise}: "))?
        }
        Check::OnlyInvariant(words) => {
            let caught = failures(&mut simulator, words)?;
            if let Some(other) = failures(simulator.env(NO_INVARIANTS, "1"), "")?.first() {
                println!("{name}: NOT for an invariant alone, as without them {other}");
                return Ok(false);
            }
            caught
        }
    };
    match caught.first() {
        Some(first) => {
            println!("{name}: caught in {} of {seeds} matches, as by {first}", caught.len())
        }
        None => println!("{name}: NOT caught in {seeds} matches"),
    }
    Ok(!caught.is_empty())
}

/// Runs the simulator, and gives the first line of each failure that has these words.
fn failures(simulator: &mut Command, words: &str) -> Result<Vec<String>> {
    let output = simulator.output().context("can't run the simulator")?;
    ensure!(
        matches!(output.status.code(), Some(0 | 1)),
        "the simulator ended with {}",
        output.status
    );
    let text = String::from_utf8_lossy(&output.stdout);
    let lines = text.lines().filter(|line| line.starts_with("seed ") && line.contains(words));
    Ok(lines.map(String::from).collect())
}

fn copy_source(to: &Path, edits: &[&Edit]) -> Result<()> {
    for file in source_files()? {
        let content = match edits.iter().find(|edit| file == Path::new(edit.file)) {
            Some(edit) => edit.apply()?.into_bytes(),
            None => fs::read(shell::root().join(&file))?,
        };
        write_if_changed(&to.join(file), &content)?;
    }
    Ok(())
}

impl Edit {
    /// The file's text, changed.
    fn apply(&self) -> Result<String> {
        let Self { file, from, to } = self;
        let text = fs::read_to_string(shell::root().join(file))?;
        ensure!(text.matches(from).count() == 1, "{file} no longer has `{from}` once");
        Ok(text.replace(from, to))
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bug_can_still_be_planted() {
        for edit in BUGS.iter().map(|bug| &bug.edit).chain([&SWITCH]) {
            edit.apply().unwrap();
        }
    }
}
