//! `cargo xtask world`: paths against known lengths, and crowds against an outside judge.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "figures are floats")]

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{self, Run};
use crate::{Verdict, programs};

/// The variants that the outside judge sees too. It is slow, so these are small ones, which between
/// them use every rule.
const SECOND_OPINIONS: [&str; 14] = [
    "build-few",
    "clash-few",
    "doorstep-large",
    "foes-few",
    "gate-few",
    "lake-turned90",
    "lane-seed2",
    "line-tinyfastrate10",
    "own_gate-mirrored",
    "pen-few",
    "posts-hugefastrate60",
    "rank-slanted30",
    "shut_gate-rate10",
    "stack-turned270mirrored",
];

/// A map, and two cells whose way takes a long search, which a click must not start anew.
const HARD_TRIP: (&str, [&str; 4]) = ("Aftershock.map", ["20", "413", "118", "54"]);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of Moving AI maps: every query of each MAP.scen must get its length, and
    /// units that are clicked again and again must get along
    #[arg(long, value_name = "DIR")]
    maps: Option<PathBuf>,
    /// A folder of scenes with their expect.json and a judge check.py, which all must pass
    #[arg(long, value_name = "DIR")]
    scenes: Option<PathBuf>,
    /// Another folder of scenes with their expect.json, for the check.py of --scenes
    #[arg(long, value_name = "DIR", requires = "scenes")]
    towns: Option<PathBuf>,
    /// As --towns, for the scenes with kinds of ground, gates and formations
    #[arg(long, value_name = "DIR", requires = "scenes")]
    terrain: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let mut passed = true;
    match &args.maps {
        Some(maps) => {
            let maps = path::absolute(maps)?;
            passed &= answer_queries(&maps)? & click_again(&maps)?;
        }
        None => eprintln!("no --maps: paths and repeated clicks are not checked"),
    }
    match &args.scenes {
        Some(scenes) => {
            let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
            let others = args.terrain.iter().chain(&args.towns).map(path::absolute);
            let others = others.collect::<Result<Vec<_>, _>>()?;
            passed &= ask_outside_judge(&path::absolute(scenes)?, &others, scratch.path())?;
        }
        None => eprintln!("no --scenes: only our own judge is asked"),
    }
    eprintln!("== every scene in every variant");
    let (variants_pass, verdicts) = outcome(&mut our_judge()?)?;
    print_failures("", &verdicts);
    Ok(if passed && variants_pass { Verdict::Passed } else { Verdict::Failed })
}

fn answer_queries(maps: &Path) -> Result<bool> {
    eprintln!("== shortest paths");
    let mut passed = true;
    for scenario in files(maps, "scen")? {
        let mut command = lockstride("path")?;
        command.arg(scenario.with_extension("")).arg("--scen").arg(&scenario).arg("--json");
        let report: Value = serde_json::from_str(&outcome(&mut command)?.1)?;
        let queries = report["lengths"].as_array().map_or(0, Vec::len);
        println!("{}: {queries} queries, {} mismatches", stem(&scenario), report["mismatches"]);
        passed &= queries > 0 && report["mismatches"] == 0;
    }
    Ok(passed)
}

fn click_again(maps: &Path) -> Result<bool> {
    eprintln!("== repeated clicks");
    let mut passed = true;
    for map in files(maps, "map")? {
        let mut command = our_judge()?;
        command.arg("--clicks").arg(&map);
        if map.ends_with(HARD_TRIP.0) {
            command.args(HARD_TRIP.1);
        }
        let (holds, trips) = outcome(&mut command)?;
        print_failures(&format!("{}: ", stem(&map)), &trips);
        passed &= holds;
    }
    Ok(passed)
}

/// Prints the lines of our judge that fail, and its last, which counts them.
fn print_failures(prefix: &str, lines: &str) {
    let is_shown = |line: &&str| line.contains("FAILS") || !line.contains(':');
    lines.lines().filter(is_shown).for_each(|line| println!("{prefix}{line}"));
}

fn ask_outside_judge(scenes: &Path, others: &[PathBuf], scratch: &Path) -> Result<bool> {
    let (judge, trace) = (scenes.join("check.py"), scratch.join("trace.csv"));
    ensure!(judge.is_file(), "--scenes: {} has no check.py", scenes.display());
    let check = |scene: &Path| {
        outcome(lockstride("crowd")?.arg(scene).arg("--trace").arg(&trace))?;
        let (passed, verdict) =
            outcome(Command::new("python3").arg(&judge).arg(scene).arg(&trace))?;
        print!("{}: {verdict}", stem(scene));
        anyhow::Ok((passed, verdict))
    };
    eprintln!("== the scenes, by check.py");
    let mut passed = true;
    for folder in others.iter().map(PathBuf::as_path).chain([scenes]) {
        for scene in files(folder, "toml")? {
            passed &= check(&scene)?.0;
        }
    }
    eprintln!("== some variants, by check.py and by our judge");
    for name in SECOND_OPINIONS {
        our_judge()?.arg("--write").arg(scratch).arg(name).run()?;
        let (holds, theirs) = check(&scratch.join(format!("{name}.toml")))?;
        let ours = outcome(our_judge()?.arg(name))?.1;
        let ours = ours.lines().find_map(|it| it.strip_prefix(name)?.strip_prefix(": "));
        let same = ours.is_some_and(|ours| agree(ours, &theirs));
        if !same {
            println!("{name}: our judge DIFFERS: {}", ours.unwrap_or_default());
        }
        passed &= holds && same;
    }
    Ok(passed)
}

/// Whether two verdicts name the same rules with the same figures, but for rounding.
fn agree(ours: &str, theirs: &str) -> bool {
    fn findings(verdict: &str) -> Option<Vec<(&str, f64)>> {
        let findings = verdict.trim().split("; ").map(|finding| finding.rsplit_once(' '));
        findings.map(|it| it.and_then(|(rule, value)| Some((rule, value.parse().ok()?)))).collect()
    }
    let Some((ours, theirs)) = findings(ours).zip(findings(theirs)) else { return false };
    let is_same = |(a, b): (&(&str, f64), &(&str, f64))| {
        a.0 == b.0 && (a.1 - b.1).abs() <= 0.0011 + b.1.abs() * 0.005
    };
    ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_same)
}

fn lockstride(verb: &str) -> Result<Command> {
    let mut command = Command::new(programs::release("lockstride")?);
    command.arg(verb);
    Ok(command)
}

fn our_judge() -> Result<Command> {
    let mut command = Command::new(programs::release("lockstride-scenes")?);
    command.current_dir(shell::root());
    Ok(command)
}

/// Whether a check passed, and what it printed. One that could not run is an error.
fn outcome(command: &mut Command) -> Result<(bool, String)> {
    let output = command.capture()?;
    let ran = matches!(output.status.code(), Some(0 | 1)) && !output.stdout.is_empty();
    ensure!(ran, "{command:?} gave no result ({})", output.status);
    Ok((output.status.success(), String::from_utf8_lossy(&output.stdout).into_owned()))
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    paths.sort();
    ensure!(!paths.is_empty(), "{} has no .{extension} file", folder.display());
    Ok(paths)
}

fn stem(path: &Path) -> impl std::fmt::Display {
    path.file_stem().unwrap_or_default().display()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verdicts_agree_only_on_the_same_rules_and_figures() {
        let ours = "samples 2346; overlap p99 0.121; wall depth 0";
        assert!(agree(ours, "samples 2.35e+03; overlap p99 0.121; wall depth 7.6e-06\n"));
        assert!(!agree(ours, "samples 2.35e+03; overlap p99 0.125; wall depth 0"));
        assert!(!agree(ours, "samples 2.35e+03; overlap max 0.121; wall depth 0"));
        assert!(!agree(ours, "samples 2.35e+03; overlap p99 0.121") && !agree("", ""));
    }
}
