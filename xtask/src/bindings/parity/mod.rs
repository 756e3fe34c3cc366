//! Whatever a Rust game can do, a C or C# game can: compares the committed listings of the three.

mod compare;
mod listings;
mod table;

use std::fs;

use anyhow::{Context, Result};

use crate::shell;
use crate::verdict::report;

/// Each listing in `api/`, with what the table puts before its items. Bevy's is left out: it is a Rust engine.
const CRATES: [(&str, &str); 6] = [
    ("lockstride", ""),
    ("lockstride-import", "import::"),
    ("lockstride-loop", "loop::"),
    ("lockstride-math", "math::"),
    ("lockstride-state", "state::"),
    ("lockstride-world", "world::"),
];
const HEADER: &str = "crates/lockstride-ffi/include/lockstride.h";
const CSHARP: &str = "bindings/unity/Dotnet~/api.txt";
const TABLE: &str = "bindings/parity.txt";

pub(super) fn check() -> Result<bool> {
    let read = |file: &str| {
        fs::read_to_string(shell::root().join(file)).with_context(|| format!("cannot read {file}"))
    };
    let mut items = Vec::new();
    for (name, prefix) in CRATES {
        items.extend(listings::rust(&read(&format!("api/{name}.txt"))?, prefix));
    }
    let languages = [listings::c(&read(HEADER)?), listings::csharp(&read(CSHARP)?)];
    let problems = compare::problems(&items, &languages, &table::parse(&read(TABLE)?)?);
    problems.iter().for_each(|problem| println!("{problem}"));
    if !problems.is_empty() {
        println!(
            "Build what C or C# lacks (\"A binding\" in docs/architecture.md). If it is there under another \
             name, or makes no sense there, say so in {TABLE}, whose head explains how. Remove what is stale \
             from that file. This check reads only the listings, so first write them anew: `cargo xtask api \
             --write`, `cargo xtask bindings --generate` and `cargo xtask unity --refresh`."
        );
    }
    let claim =
        format!("each of {} Rust items is in C and C#, or {TABLE} says why not", items.len());
    Ok(report(&claim, problems.is_empty()))
}
