//! `cargo xtask bench`: runs the areas under `bench/` one after another, and merges their reports.

use std::fs;
use std::path::{self, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use crate::Verdict;
use crate::shell::{self, Run};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of Moving AI maps and their scenarios; without it, a map is generated
    #[arg(long, value_name = "DIR")]
    maps: Option<PathBuf>,
    /// Print one JSON object, and nothing else, on standard output
    #[arg(long)]
    json: bool,
    /// The folders of bench/ to run; default: all
    #[arg(value_name = "AREA")]
    areas: Vec<String>,
}

/// Results by section ("ratios", "figures", …) and name.
type Report = std::collections::BTreeMap<String, Map<String, Value>>;

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let areas = chosen_areas(&args.areas)?;
    if let Some(maps) = &args.maps {
        ensure!(maps.is_dir(), "--maps: {} is not a folder", maps.display());
    }
    // All at once, as each alone would have other features, and compile the engine anew.
    let built = shell::root().join("bench/target");
    let mut build = shell::cargo();
    build
        .args(["build", "--release", "--manifest-path", "bench/Cargo.toml", "--target-dir"])
        .arg(&built);
    build.args(areas.iter().map(|area| format!("--package=bench-{area}"))).run()?;

    let mut merged = Report::new();
    let mut failed = Vec::new();
    for area in &areas {
        eprintln!("\n== {area}");
        let mut command = Command::new(built.join("release").join(format!("bench-{area}")));
        command.current_dir(shell::root()).args(args.json.then_some("--json"));
        if let Some(maps) = &args.maps {
            command.arg("--maps").arg(path::absolute(maps)?);
        }
        if area == "csharp" {
            crate::unity::prepare_bench(&mut command)?;
        }
        let output = command.capture()?;
        if !output.status.success() {
            failed.push(area.as_str());
        }
        if !matches!(output.status.code(), Some(0 | 1)) {
            eprintln!("the area {area} did not finish ({})", output.status);
        } else if args.json {
            merge(&mut merged, &output.stdout).with_context(|| format!("the report of {area}"))?;
        } else {
            print!("{}", String::from_utf8_lossy(&output.stdout));
        }
    }

    if args.json {
        println!("{}", serde_json::to_string_pretty(&merged)?);
    }
    if failed.is_empty() {
        return Ok(Verdict::Passed);
    }
    eprintln!("\na target was missed or a check failed in: {}", failed.join(", "));
    Ok(Verdict::Failed)
}

/// An area is a folder of `bench/` that holds a program.
fn chosen_areas(named: &[String]) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for entry in fs::read_dir(shell::root().join("bench")).context("cannot list bench/")? {
        let entry = entry?;
        if entry.path().join("src/main.rs").is_file() {
            all.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    all.sort();
    if let Some(unknown) = named.iter().find(|name| !all.contains(name)) {
        bail!("there is no area {unknown:?}; choose from: {}", all.join(", "));
    }
    all.retain(|area| named.is_empty() || named.contains(area));
    Ok(all)
}

fn merge(merged: &mut Report, json: &[u8]) -> Result<()> {
    for (section, results) in serde_json::from_slice::<Report>(json)? {
        let known = merged.entry(section).or_default();
        for (name, value) in results {
            ensure!(!known.contains_key(&name), "another area also reports {name:?}");
            known.insert(name, value);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reports_merge_by_section_and_refuse_a_name_used_twice() {
        let mut merged = Report::new();
        merge(&mut merged, br#"{"ratios": {"path": 120}}"#).unwrap();
        merge(&mut merged, br#"{"ratios": {"flow_field": 12}}"#).unwrap();
        assert_eq!(json!(merged), json!({"ratios": {"path": 120, "flow_field": 12}}));
        assert!(merge(&mut merged, br#"{"ratios": {"path": 1}}"#).is_err());
    }
}
