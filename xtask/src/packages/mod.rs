//! `cargo xtask packages`: how the crates depend on each other, their metadata and their licences.

mod graph;
pub(crate) mod install;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{self, Run};
use crate::{Verdict, conda};

const CARGO_DENY: &str = "0.19.0";

/// What a game without the default features must not have to compile.
const OPTIONAL: [&str; 4] = ["lockstride-net", "lockstride-world", "tokio", "rustls"];

pub(crate) fn run() -> Result<Verdict> {
    let packages = workspace()?;
    let mut faults = graph::faults(&packages)?;
    faults.extend(packages.iter().filter(|it| is_published(it)).flat_map(missing_metadata));
    for package in ["lockstride", "lockstride-bevy"] {
        faults.extend(needless_dependencies(package)?);
    }
    if !licences_are_allowed()? {
        faults.push("cargo-deny has refused a dependency; see deny.toml".into());
    }
    faults.iter().for_each(|fault| println!("{fault}"));
    Ok(if faults.is_empty() { Verdict::Passed } else { Verdict::Failed })
}

/// The workspace's packages, as `cargo metadata` describes them.
pub(crate) fn workspace() -> Result<Vec<Value>> {
    let output = shell::cargo().args(["metadata", "--format-version=1", "--no-deps"]).capture()?;
    let mut metadata: Value = serde_json::from_slice(&output.stdout).context("cargo metadata")?;
    Ok(serde_json::from_value(metadata["packages"].take())?)
}

fn name(package: &Value) -> &str {
    package["name"].as_str().unwrap_or_default()
}

fn is_published(package: &Value) -> bool {
    package["publish"].is_null()
}

fn missing_metadata(package: &Value) -> Vec<String> {
    let keys = ["description", "license", "readme", "rust_version", "keywords", "categories"];
    let is_unset = |key: &&str| package[key].is_null() || package[key] == serde_json::json!([]);
    let manifest = PathBuf::from(package["manifest_path"].as_str().unwrap_or_default());
    let texts = ["LICENSE-APACHE", "LICENSE-MIT"].into_iter();
    let absent = texts.filter(|file| !manifest.with_file_name(file).is_file());
    let missing = keys.into_iter().filter(is_unset).chain(absent);
    missing.map(|what| format!("{} has no {what}", name(package))).collect()
}

fn needless_dependencies(package: &str) -> Result<Vec<String>> {
    let mut cargo = shell::cargo();
    cargo.args(["tree", "--no-default-features", "--edges=no-dev", "--prefix=none", "-p", package]);
    let output = cargo.capture()?;
    ensure!(output.status.success(), "cannot list the dependencies of {package}");
    let tree = String::from_utf8_lossy(&output.stdout);
    let is_compiled = |name: &&str| tree.lines().any(|line| line.split(' ').next() == Some(name));
    let compiled = OPTIONAL.into_iter().filter(is_compiled);
    Ok(compiled.map(|name| format!("{package} compiles {name} without its features")).collect())
}

fn licences_are_allowed() -> Result<bool> {
    let program = if shell::is_on_path("cargo-deny") {
        PathBuf::from("cargo-deny")
    } else {
        let package = [format!("cargo-deny={CARGO_DENY}")];
        let prefix = conda::prefix(&format!("cargo-deny-{CARGO_DENY}"), &package);
        prefix.context("run `cargo install cargo-deny`")?.join("bin/cargo-deny")
    };
    let mut deny = Command::new(program);
    deny.current_dir(shell::root()).args(["--locked", "check", "licenses", "sources"]);
    Ok(deny.status().context("cannot start cargo-deny")?.success())
}
