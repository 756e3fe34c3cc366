//! Puts the header in the order of the source, a chapter for each file, so that it reads as a
//! manual. cbindgen writes all constants, then all types, then all functions.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Fallible;

/// Each uses only the types of those before it.
const CHAPTERS: &[&str] = &[
    "types",
    "error",
    "handles",
    "math",
    "random",
    "time",
    "listing",
    "file",
    "recording",
    "transport/mod",
    "session/mod",
    "options/keys",
    "options/mod",
    "options/open",
    "options/journals",
    "options/rooms",
    "probe",
    "invite",
    "session/requests",
    "session/frame",
    "session/reach",
    "session/info",
    "session/notices",
    "session/stats",
    "session/controls",
    "session/prediction",
    "session/cues",
    "session/signature",
    "world/map",
    "world/import",
    "world/whole",
    "world/units",
    "world/positions",
    "smoother",
    "world/orders",
    "world/picks",
    "world/reports",
    "world/queries",
    "world/structures",
    "world/formations",
    "world/aiming",
    "world/ways",
    "world/ground",
    "world/visibility",
    "world/sight",
    "world/pathfinder",
    "world/targets",
    "rig/mod",
    "rig/faults",
    "rig/relays",
    "reproduce",
];

pub(crate) fn files(source: &Path) -> impl Iterator<Item = PathBuf> {
    CHAPTERS.iter().map(move |chapter| source.join(format!("{chapter}.rs")))
}

pub(crate) fn arrange(header: &str, source: &Path) -> Fallible<String> {
    let mut blocks = blocks_by_name(header);
    let mut chapters = Vec::new();
    for file in files(source) {
        let rust = fs::read_to_string(file)?;
        let title = rust.lines().next().unwrap_or_default().trim_start_matches("//! ");
        let rule = "=".repeat(97);
        chapters.push(format!("// {rule}\n// {title}\n// {rule}"));
        for name in rust.lines().filter_map(exported_name) {
            chapters.push(blocks.remove(name).ok_or(format!("cbindgen has left out {name}"))?);
        }
    }
    match blocks.keys().next() {
        Some(name) => Err(format!("{name} is in a file that is no chapter").into()),
        None => Ok(include_str!("frame.h").replace("CHAPTERS", &chapters.join("\n\n"))),
    }
}

/// Each declaration with its comment.
fn blocks_by_name(header: &str) -> BTreeMap<&str, String> {
    let blocks = header.split("\n\n").map(str::trim).filter_map(|block| {
        let line = block.lines().find(|line| !line.starts_with("//"))?;
        let declared = line.split('(').next()?;
        Some((words(declared).filter(|word| is_ours(word)).last()?, block.to_owned()))
    });
    blocks.collect()
}

fn exported_name(line: &str) -> Option<&str> {
    words(line.strip_prefix("pub ")?).find(|word| is_ours(word))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_')
}

fn is_ours(word: &str) -> bool {
    ["ls_", "Ls", "LS_"].iter().any(|prefix| word.starts_with(prefix))
}
