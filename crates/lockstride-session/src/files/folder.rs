//! The folder that desync reports go to. It keeps the newest few.

use std::fs;
use std::path::{Path, PathBuf};

use lockstride_replay::{FileError, state_folder};
use lockstride_state::snapshot;

use super::replay::Replay;

const MAX_REPORTS: usize = 20;
const PREFIX: &str = "desync-";
const SUFFIX: &str = ".lockstride";

/// `LOCKSTRIDE_REPORTS`, or else `reports` in the state folder; none in a browser.
pub fn default_report_folder() -> Option<PathBuf> {
    let named = std::env::var_os("LOCKSTRIDE_REPORTS").filter(|name| !name.is_empty());
    named.map(PathBuf::from).or_else(|| Some(state_folder()?.join("reports")))
}

/// A game's name, for a file or a folder.
pub(crate) fn plain_name(game: &str) -> String {
    game.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect()
}

/// Writes a report under a name of its own, and removes the game's oldest beyond the bound.
pub(super) fn store(folder: &Path, report: &Replay) -> Result<PathBuf, FileError> {
    let stem = format!("{PREFIX}{}-", plain_name(report.game()));
    let tick = report.desync().map_or(0, |desync| desync.tick());
    let path =
        folder.join(format!("{stem}{tick}-{:016x}{SUFFIX}", snapshot::hash(report.as_bytes())));
    fs::create_dir_all(folder).map_err(|error| FileError::io(folder, error))?;
    // The name says what is in it, so the same desync needs no second file.
    if !fs::read(&path).is_ok_and(|bytes| bytes == report.as_bytes()) {
        report.write_new(&path)?;
    }
    let mut older: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| {
            entry.path() != path && is_ours(&entry.file_name().to_string_lossy(), &stem)
        })
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    older.sort_unstable();
    for (_, oldest) in older.iter().rev().skip(MAX_REPORTS - 1) {
        // One that stays is tried again with the next report.
        let _ = fs::remove_file(oldest);
    }
    Ok(path)
}

/// A report that someone has renamed is theirs to keep.
fn is_ours(name: &str, stem: &str) -> bool {
    let middle = name.strip_prefix(stem).and_then(|rest| rest.strip_suffix(SUFFIX));
    middle.and_then(|middle| middle.split_once('-')).is_some_and(|(tick, hash)| {
        tick.parse::<u64>().is_ok() && hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok()
    })
}
