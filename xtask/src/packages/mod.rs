//! `cargo xtask packages`: how crates and modules depend on each other, metadata and licences.

mod cycles;
mod graph;
pub(crate) mod install;
pub(crate) mod workspace;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_metadata::Package;

use self::workspace::is_published;
use crate::shell::{self, Run};
use crate::{Verdict, conda};

const CARGO_DENY: &str = "0.19.0";

/// What a game without the default features must not have to compile.
const OPTIONAL: [&str; 4] = ["lockstride-net", "lockstride-world", "tokio", "rustls"];

/// What only a relay that stands alone may compile, and no game, whatever its features. Port
/// mapping needs hyper's client, to talk UPnP.
const WEB_SERVER: [&str; 2] = ["hyper/server", "tower-http"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these parts
    #[arg(value_enum)]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    /// The crates use each other as docs/architecture.md says
    Layers,
    /// No modules import each other in a circle
    Cycles,
    /// Every published crate has its metadata and its licence texts
    Metadata,
    /// A game compiles nothing that its features don't ask for
    Features,
    /// Every dependency passes deny.toml
    Licences,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let packages = workspace::packages()?;
    let all = <Part as clap::ValueEnum>::value_variants();
    let mut faults = Vec::new();
    for part in if args.parts.is_empty() { all } else { &args.parts } {
        faults.extend(match part {
            Part::Layers => graph::faults(&packages)?,
            Part::Cycles => cycles::faults(&packages)?,
            Part::Metadata => {
                packages.iter().filter(|it| is_published(it)).flat_map(missing_metadata).collect()
            }
            Part::Features => needless_dependencies()?,
            Part::Licences => refused_licences()?,
        });
    }
    faults.iter().for_each(|fault| println!("{fault}"));
    Ok(if faults.is_empty() { Verdict::Passed } else { Verdict::Failed })
}

fn missing_metadata(package: &Package) -> Vec<String> {
    let has_file = |name| package.manifest_path.with_file_name(name).is_file();
    let wanted = [
        ("description", package.description.is_some()),
        ("license", package.license.is_some()),
        ("readme", package.readme.is_some()),
        ("rust-version", package.rust_version.is_some()),
        ("keywords", !package.keywords.is_empty()),
        ("categories", !package.categories.is_empty()),
        ("LICENSE-APACHE", has_file("LICENSE-APACHE")),
        ("LICENSE-MIT", has_file("LICENSE-MIT")),
    ];
    let missing = wanted.into_iter().filter(|(_, is_there)| !is_there);
    missing.map(|(what, _)| format!("{} has no {what}", package.name)).collect()
}

fn needless_dependencies() -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for package in ["lockstride", "lockstride-bevy"] {
        let compiled = dependencies(package, "--no-default-features")?;
        for name in OPTIONAL.into_iter().filter(|name| compiled.iter().any(|it| it == name)) {
            faults.push(format!("{package} compiles {name} without its features"));
        }
    }
    for package in ["lockstride", "lockstride-bevy", "lockstride-ffi", "archers"] {
        let compiled = dependencies(package, "--all-features")?;
        for name in WEB_SERVER.into_iter().filter(|name| compiled.iter().any(|it| it == name)) {
            faults.push(format!("{package} compiles {name}, which a game that hosts doesn't need"));
        }
    }
    // Or the list has gone stale, and the check above can't fail.
    let relay = dependencies("lockstride-cli", "--all-features")?;
    for name in WEB_SERVER.into_iter().filter(|name| !relay.iter().any(|it| it == name)) {
        faults.push(format!("the relay no longer compiles {name}: name its web server here"));
    }
    Ok(faults)
}

/// What a build of this package alone compiles: each package, and each `package/feature`.
/// `cargo metadata` would give the features of the whole workspace.
fn dependencies(package: &str, features: &str) -> Result<Vec<String>> {
    let mut cargo = shell::cargo();
    cargo.args(["tree", "--edges=no-dev", "--prefix=none", features, "--package", package]);
    cargo.args(["--format={p}|{f}"]);
    let output = cargo.capture()?;
    ensure!(output.status.success(), "cannot list the dependencies of {package}");
    let tree = String::from_utf8_lossy(&output.stdout);
    let mut compiled = Vec::new();
    for (package, features) in tree.lines().filter_map(|line| line.split_once('|')) {
        let name = package.split(' ').next().unwrap_or_default();
        compiled.push(name.into());
        compiled.extend(features.split([',', ' ']).map(|feature| format!("{name}/{feature}")));
    }
    Ok(compiled)
}

fn refused_licences() -> Result<Vec<String>> {
    let program = if shell::is_on_path("cargo-deny") {
        PathBuf::from("cargo-deny")
    } else {
        let package = [format!("cargo-deny={CARGO_DENY}")];
        let prefix = conda::prefix(&format!("cargo-deny-{CARGO_DENY}"), &package);
        prefix.context("run `cargo install cargo-deny`")?.join("bin/cargo-deny")
    };
    let mut deny = Command::new(program);
    deny.current_dir(shell::root()).args(["--locked", "check", "licenses", "sources"]);
    if deny.status().context("cannot start cargo-deny")?.success() {
        return Ok(Vec::new());
    }
    Ok(vec!["cargo-deny has refused a dependency; see deny.toml".into()])
}
