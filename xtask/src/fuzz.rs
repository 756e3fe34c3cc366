//! `cargo xtask fuzz`: runs the targets under `fuzz/` one after another, with cargo-fuzz.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::Verdict;
use crate::shell::{self, Run};

const CARGO_FUZZ_VERSION: &str = "0.13.2";

/// An input that takes longer than this counts as a hang, and one that takes more memory as a leak.
const LIMITS: [&str; 2] = ["-timeout=20", "-rss_limit_mb=1024"];

/// Scripts need many steps, so inputs grow sooner than by default.
const LENGTHS: [&str; 2] = ["-max_len=1024", "-len_control=10"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How long each target runs
    #[arg(long, value_name = "N", default_value_t = 600)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Run one target on this file alone, such as a finding from fuzz/artifacts/
    #[arg(long, value_name = "FILE", requires = "targets")]
    input: Option<PathBuf>,
    /// The targets to run; default: all
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let targets = chosen_targets(&args.targets)?;
    let tool = cargo_fuzz()?;
    let command = |verb: &str, target: &str| {
        let mut command = Command::new(&tool);
        // Without a sanitizer it builds on stable Rust. Overflow checks are on.
        command.current_dir(shell::root()).args(["fuzz", verb, "--sanitizer", "none"]);
        command.args(["--codegen-units", "16", target]);
        command
    };
    let mut failed = Vec::new();
    for target in &targets {
        command("build", target).run()?;
        let mut fuzz = command("run", target);
        fuzz.args(args.input.as_deref().map(std::path::absolute).transpose()?);
        fuzz.arg("--").args(LIMITS).args(LENGTHS);
        fuzz.arg(format!("-max_total_time={}", args.seconds));
        if fuzz.arg("-print_final_stats=1").run().is_err() {
            failed.push(target.as_str());
        }
    }
    if failed.is_empty() {
        return Ok(Verdict::Passed);
    }
    eprintln!("\nfindings in: {}; their inputs are in fuzz/artifacts/", failed.join(", "));
    Ok(Verdict::Failed)
}

fn chosen_targets(named: &[String]) -> Result<Vec<String>> {
    let folder = shell::root().join("fuzz/fuzz_targets");
    let mut all = Vec::new();
    for entry in fs::read_dir(folder).context("cannot list fuzz/fuzz_targets/")? {
        all.extend(entry?.path().file_stem().map(|name| name.to_string_lossy().into_owned()));
    }
    all.sort();
    if let Some(unknown) = named.iter().find(|name| !all.contains(name)) {
        bail!("there is no target {unknown:?}; choose from: {}", all.join(", "));
    }
    Ok(if named.is_empty() { all } else { named.to_vec() })
}

/// The one on the path, or else our own, which is installed the first time.
fn cargo_fuzz() -> Result<PathBuf> {
    if shell::is_on_path("cargo-fuzz") {
        return Ok("cargo-fuzz".into());
    }
    let root = shell::cache_dir()?.join(format!("cargo-fuzz-{CARGO_FUZZ_VERSION}"));
    let tool = root.join(format!("bin/cargo-fuzz{}", std::env::consts::EXE_SUFFIX));
    if !tool.is_file() {
        let install =
            ["install", "cargo-fuzz", "--locked", "--debug", "--version", CARGO_FUZZ_VERSION];
        shell::cargo().args(install).arg("--root").arg(&root).run()?;
    }
    Ok(tool)
}
