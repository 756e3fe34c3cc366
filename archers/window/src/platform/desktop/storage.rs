//! The game's folder: the profile, the journals of unfinished matches, and the replays.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use archers_rules::Battle;
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use lockstride::{Session, SessionBuilder};

use super::reading::{beside, file_name, open, read_replay};
use crate::platform::files::{Listed, Opened, Pending, Wanted, summary};

/// So many recordings stay. One that has been renamed is the player's, and stays too.
const KEPT_REPLAYS: usize = 50;
const LISTED_REPLAYS: usize = 200;
/// No profile or ticket is nearly this long.
const MAX_TEXT_BYTES: u64 = 16 * 1024;
/// No match waits this long for a player.
const TICKET_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

/// Without a home folder it keeps nothing.
pub(crate) struct Storage(Option<PathBuf>);

/// The file of a ticket of the first release. It is locked, so that no other window uses it too.
pub(crate) struct TicketSlot(PathBuf, File);

#[derive(Clone)]
pub(crate) struct Recording(PathBuf);

impl Storage {
    /// `ARCHERS_HOME`, or else `archers` in the user's folder for such files.
    pub(crate) fn of_user() -> Self {
        if let Some(named) = std::env::var_os("ARCHERS_HOME").filter(|it| !it.is_empty()) {
            return Self(Some(named.into()));
        }
        let Ok(folders) = choose_native_strategy() else { return Self(None) };
        // The cache folder is %LOCALAPPDATA%. The data folder would roam to other machines.
        let base = if cfg!(windows) { folders.cache_dir() } else { folders.data_dir() };
        Self(Some(base.join("archers")))
    }

    #[cfg(test)]
    pub(crate) fn at(folder: &Path) -> Self {
        Self(Some(folder.into()))
    }

    pub(crate) fn profile(&self) -> Option<String> {
        read_text(&File::open(self.0.as_ref()?.join("profile.json")).ok()?)
    }

    /// If this fails, the player only has to type their name again.
    pub(crate) fn store_profile(&self, text: &str) {
        let _ = self.folder("").and_then(|folder| {
            let draft = folder.join(format!("profile.{}.draft", std::process::id()));
            fs::write(&draft, text)?;
            fs::rename(draft, folder.join("profile.json"))
        });
    }

    /// Its sessions keep their journals in this folder.
    pub(crate) fn builder(&self) -> SessionBuilder<Battle> {
        Session::builder().journal_folder(self.0.as_ref().map(|it| it.join("journals")))
    }

    /// The newest ticket that no window holds.
    pub(crate) fn orphaned_ticket(&self) -> Option<(String, TicketSlot)> {
        numbered(&self.0.as_ref()?.join("tickets"), "json").into_iter().find_map(|(_, path)| {
            let file = File::options().read(true).write(true).open(&path).ok()?;
            file.try_lock().ok()?;
            let slot = TicketSlot(path, file);
            if age(&slot.0) > TICKET_LIFE {
                slot.discard();
                return None;
            }
            Some((read_text(&slot.1).filter(|text| !text.is_empty())?, slot))
        })
    }

    pub(crate) fn new_recording(&mut self) -> io::Result<Recording> {
        let folder = self.folder("replays")?;
        let path = next_path(&folder, "lockstride");
        // A folder that can't be written to must not keep the match from starting.
        File::create_new(&path)?;
        fs::remove_file(&path)?;
        for (_, old) in numbered(&folder, "lockstride").into_iter().skip(KEPT_REPLAYS) {
            // One that stays is tried again with the next match.
            let _ = fs::remove_file(old);
        }
        Ok(Recording(path))
    }

    /// The newest first.
    pub(crate) fn replays(&self) -> Pending<Vec<Listed<Recording>>> {
        let folder = self.0.as_ref().map(|it| it.join("replays"));
        beside(move || {
            let mut paths: Vec<_> = folder.iter().flat_map(|it| files(it, "lockstride")).collect();
            paths.retain(|path| fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0));
            paths.sort_by_cached_key(|path| age(path));
            let list = |path: PathBuf| Listed {
                name: file_name(&path.with_extension("")),
                age_seconds: age(&path).as_secs(),
                summary: read_replay(&path).map(|replay| summary(&replay)),
                recording: Recording(path),
            };
            paths.into_iter().take(LISTED_REPLAYS).map(list).collect()
        })
    }

    /// Where replays are, in words.
    pub(crate) fn about_replays(&self) -> String {
        let Some(folder) = &self.0 else { return "There is no home folder to record into.".into() };
        let folder = folder.join("replays");
        format!(
            "The last {KEPT_REPLAYS} matches are kept in {}. Rename one to keep it for good.",
            folder.display()
        )
    }

    fn folder(&self, name: &str) -> io::Result<PathBuf> {
        let folder =
            self.0.as_ref().ok_or_else(|| io::Error::other("there is no home folder"))?.join(name);
        fs::create_dir_all(&folder)
            .map_err(|error| io::Error::other(format!("{}: {error}", folder.display())))?;
        Ok(folder)
    }
}

impl TicketSlot {
    pub(crate) fn discard(self) {
        drop(self.1);
        // One that stays is refused by its relay, and discarded then.
        let _ = fs::remove_file(self.0);
    }
}

impl Recording {
    pub(crate) fn attach(&self, builder: SessionBuilder<Battle>) -> SessionBuilder<Battle> {
        builder.record(&self.0)
    }

    pub(crate) fn open(&self) -> Pending<Result<Opened, String>> {
        open(self.0.clone(), Wanted::Replay)
    }
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

/// The files that are named as by [`next_path`], the newest first.
fn numbered(folder: &Path, extension: &str) -> Vec<(u32, PathBuf)> {
    let number = |path: &Path| {
        let digits = path.file_stem()?.to_str()?.strip_prefix("match-")?;
        digits.parse().ok().filter(|number: &u32| format!("{number:05}") == digits)
    };
    let mut found: Vec<_> =
        files(folder, extension).into_iter().filter_map(|it| Some((number(&it)?, it))).collect();
    found.sort_by_key(|&(number, _)| Reverse(number));
    found
}

fn next_path(folder: &Path, extension: &str) -> PathBuf {
    let last = numbered(folder, extension).first().map_or(0, |&(number, _)| number);
    folder.join(format!("match-{:05}.{extension}", last.saturating_add(1)))
}

fn age(path: &Path) -> Duration {
    let modified = fs::metadata(path).and_then(|it| it.modified());
    modified.ok().and_then(|at| at.elapsed().ok()).unwrap_or_default()
}

fn read_text(file: &File) -> Option<String> {
    let mut bytes = Vec::new();
    file.take(MAX_TEXT_BYTES).read_to_end(&mut bytes).ok()?;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_is_offered_only_once_its_window_is_gone() {
        let folder = tempfile::tempdir().unwrap();
        let storage = Storage::at(folder.path());
        fs::write(storage.folder("tickets").unwrap().join("match-00001.json"), "seat").unwrap();
        let slot = storage.orphaned_ticket().unwrap();
        assert!(storage.orphaned_ticket().is_none());
        drop(slot);
        let (text, slot) = storage.orphaned_ticket().unwrap();
        assert_eq!(text, "seat");
        slot.discard();
        assert!(storage.orphaned_ticket().is_none());
    }

    #[test]
    fn the_oldest_recordings_go_and_renamed_ones_stay() {
        let folder = tempfile::tempdir().unwrap();
        let mut storage = Storage::at(folder.path());
        let replays = storage.folder("replays").unwrap();
        let renamed =
            ["match-1.lockstride", "match-00001 best.lockstride"].map(|it| replays.join(it));
        renamed.iter().for_each(|path| fs::write(path, "x").unwrap());
        for _ in 0..KEPT_REPLAYS + 3 {
            fs::write(storage.new_recording().unwrap().0, "x").unwrap();
        }
        assert_eq!(numbered(&replays, "lockstride").last().unwrap().0, 3);
        assert!(renamed.iter().all(|path| path.exists()));
    }
}
