//! `cargo xtask api`: the public Rust API as text, compared with the listings in `api/`.
//!
//! The listing is read from rustdoc's pages. They, unlike its JSON and the tools built on that, show
//! what `lockstride` re-exports of the internal crates, and need no nightly compiler.

mod page;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Package;

use crate::shell::{self, Run};
use crate::{Verdict, packages};

/// The crates that a game may depend on.
const PUBLIC_CRATES: [&str; 7] = [
    "lockstride",
    "lockstride-bevy",
    "lockstride-import",
    "lockstride-loop",
    "lockstride-math",
    "lockstride-state",
    "lockstride-world",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write the listings anew. A line that goes or changes breaks somebody's game
    #[arg(long)]
    write: bool,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let (pages, packages) = (document()?, packages::workspace::packages()?);
    let mut verdict = Verdict::Passed;
    for name in PUBLIC_CRATES {
        let listing = features(&packages, name)? + &list(&pages, &name.replace('-', "_"))?;
        let file = shell::root().join("api").join(name).with_extension("txt");
        if args.write {
            fs::write(&file, &listing)
                .with_context(|| format!("cannot write {}", file.display()))?;
        } else if !agrees(name, &fs::read_to_string(&file).unwrap_or_default(), &listing) {
            verdict = Verdict::Failed;
        }
    }
    if verdict == Verdict::Failed {
        println!("The public API has changed. If that is meant, run `cargo xtask api --write`.");
    }
    Ok(verdict)
}

/// Gives the folder of the pages. A warning, such as a broken link, is an error.
fn document() -> Result<PathBuf> {
    let mut cargo = shell::cargo();
    cargo.args(["doc", "--locked", "--quiet", "--no-deps", "--lib", "--all-features"]);
    cargo.args(PUBLIC_CRATES.map(|name| format!("--package={name}")));
    // Where CI's clippy has checked the dependencies already.
    let target = shell::target_dir().join("lints");
    cargo.arg("--target-dir").arg(&target).env("RUSTDOCFLAGS", "-D warnings").run()?;
    // Its pages say where an item is from only if that crate's pages were there first.
    fs::remove_dir_all(target.join("doc/lockstride"))?;
    cargo.run()?;
    Ok(target.join("doc"))
}

/// A line for each of a crate's features, and for each that is on by default.
fn features(packages: &[Package], name: &str) -> Result<String> {
    let package = packages.iter().find(|package| package.name == name);
    let features = &package.with_context(|| format!("there is no package {name}"))?.features;
    let defaults = features.get("default").into_iter().flatten();
    let defaults = defaults.map(|it| format!("feature by default: {it}\n"));
    let names = features.keys().filter(|it| *it != "default").map(|it| format!("feature: {it}\n"));
    Ok(names.chain(defaults).collect())
}

fn list(pages: &Path, name: &str) -> Result<String> {
    let read = |file: &str| {
        let path = pages.join(name).join(file);
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    };
    let mut items = page::index(&read("all.html")?);
    ensure!(!items.is_empty(), "rustdoc's index of {name} lists no item");
    items.sort();
    let mut lines = page::re_exports(&read("index.html")?);
    for (path, file) in items {
        let html = read(&file)?;
        match page::defining_crate(&html).filter(|&home| home != name && is_public(home)) {
            Some(home) => lines.push(format!("{path}: from {home}")),
            None => lines.extend(page::members(&html).iter().map(|line| format!("{path}: {line}"))),
        }
    }
    Ok(lines.iter().map(|line| format!("{line}\n")).collect())
}

fn is_public(name: &str) -> bool {
    PUBLIC_CRATES.contains(&name.replace('_', "-").as_str())
}

/// Prints the lines that differ.
fn agrees(name: &str, committed: &str, listing: &str) -> bool {
    let [old, new] = [committed, listing].map(|text| text.lines().collect::<BTreeSet<_>>());
    old.difference(&new).for_each(|line| println!("{name} - {line}"));
    new.difference(&old).for_each(|line| println!("{name} + {line}"));
    old == new
}
