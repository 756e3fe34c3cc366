//! The tasks that play Archers, and what they share: its programs, its maps and its reports.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "figures are floats")]

pub(crate) mod armies;
pub(crate) mod battles;
pub(crate) mod card;
mod cases;
pub(crate) mod golden;
pub(crate) mod processes;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::shell::Run;

/// Where a task finds its real map.
#[derive(clap::Args)]
struct Maps {
    /// A folder of Moving AI maps; without it, a built-in map stands in
    #[arg(long, value_name = "DIR")]
    maps: Option<PathBuf>,
}

impl Maps {
    /// The flags that play on the map of this name.
    fn flags(&self, name: &str) -> Result<Vec<String>> {
        let Some(folder) = &self.maps else { return Ok(Vec::new()) };
        let path = folder.join(name);
        ensure!(path.is_file(), "{} has no file {name}", folder.display());
        Ok(vec!["--map".into(), std::path::absolute(path)?.display().to_string()])
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// The game's program, and a scratch folder that it runs in.
struct Archers<'a> {
    program: &'a Path,
    folder: TempDir,
}

impl<'a> Archers<'a> {
    fn new(program: &'a Path) -> Result<Self> {
        Ok(Self { program, folder: TempDir::new()? })
    }

    /// `archers MODE --json`, with these flags.
    fn command(&self, mode: &str, flags: &[String]) -> Command {
        let mut command = Command::new(self.program);
        command.args([mode, "--json"]).args(flags).current_dir(&self.folder);
        command.stdin(Stdio::null()).env_remove("LOCKSTRIDE_SIMD");
        command
    }

    /// A battle whose own checks fail lists them in its report.
    fn battle(&self, flags: &[String]) -> Result<Value> {
        report(&mut self.command("battle", flags))
    }

    fn replay(&self, flags: &str) -> Result<Value> {
        report(&mut self.command("replay", &words(flags)))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

fn report(command: &mut Command) -> Result<Value> {
    let output = command.capture()?;
    serde_json::from_slice(&output.stdout)
        .with_context(|| format!("{command:?} gave no report ({})", output.status))
}

/// The number at a JSON pointer. A missing one is NaN, which meets no target.
fn number(report: &Value, pointer: &str) -> f64 {
    report.pointer(pointer).and_then(Value::as_f64).unwrap_or(f64::NAN)
}

fn peers(report: &Value) -> &[Value] {
    report["peers"].as_array().map_or(&[], Vec::as_slice)
}

/// The largest of a figure among peers; NaN if there are none, or one lacks it.
fn worst(peers: &[Value], pointer: &str) -> f64 {
    let figures = peers.iter().map(|peer| number(peer, pointer));
    figures.reduce(|a, b| if a.is_nan() || a > b { a } else { b }).unwrap_or(f64::NAN)
}

fn total(peers: &[Value], pointer: &str) -> f64 {
    peers.iter().map(|peer| number(peer, pointer)).sum()
}

/// Whether there are peers, and all have the same value for `key`.
fn agree(peers: &[Value], key: &str) -> bool {
    peers
        .first()
        .is_some_and(|first| !first[key].is_null() && peers.iter().all(|it| it[key] == first[key]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_missing_figure_is_never_taken_for_a_good_one() {
        let (low, high, lacking) = (json!({"ms": 1}), json!({"ms": 5}), json!({}));
        assert_eq!(worst(&[high.clone(), low.clone()], "/ms"), 5.0);
        assert!(worst(&[lacking.clone(), low.clone()], "/ms").is_nan());
        assert!(worst(&[low.clone(), lacking.clone()], "/ms").is_nan());
        assert!(agree(&[low.clone(), low.clone()], "ms"));
        assert!(!agree(&[low, high], "ms") && !agree(&[lacking], "ms") && !agree(&[], "ms"));
    }
}
