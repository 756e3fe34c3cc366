//! Reads the files that the player names, on another thread.

use std::path::{Path, PathBuf};

use eframe::egui::DroppedFileHandle;

use lockstride::{FileError, Replay};

use crate::platform::files::{NamedMap, Opened, Pending, Wanted};

pub(crate) fn open_dropped(
    file: DroppedFileHandle,
    wanted: Wanted,
) -> Pending<Result<Opened, String>> {
    open(file.path().into(), wanted)
}

pub(crate) fn open_typed(path: &str, wanted: Wanted) -> Pending<Result<Opened, String>> {
    open(typed_path(path), wanted)
}

pub(super) fn open(path: PathBuf, wanted: Wanted) -> Pending<Result<Opened, String>> {
    beside(move || match wanted {
        Wanted::Replay => read_replay(&path).map(Opened::Replay),
        Wanted::Map => {
            let board = archers_maps::load(&path).map_err(|error| error.to_string())?;
            Ok(Opened::Map(NamedMap { name: file_name(&path), board }))
        }
    })
}

pub(super) fn read_replay(path: &Path) -> Result<Replay, String> {
    Replay::read(path).map_err(|error| match error {
        FileError::Io { cause, .. } => format!("{}: {cause}", path.display()),
        _ => format!("{}: {error}", path.display()),
    })
}

/// A path as people type or paste it: in quotes, or from their home folder.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    match text.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => text.strip_prefix("file://").unwrap_or(text).into(),
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

pub(super) fn beside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Pending<T> {
    let (pending, finish) = Pending::new();
    std::thread::spawn(move || finish(work()));
    pending
}
