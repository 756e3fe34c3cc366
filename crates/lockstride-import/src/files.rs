//! Where an import's files come from: the disk, or the game's memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::error::Fallible;

/// Of all the files of one import together.
pub(crate) const MAX_BYTES: usize = 32 << 20;

/// With none in memory, they are on the disk.
#[derive(Clone, Default)]
pub(crate) struct Files(BTreeMap<PathBuf, Vec<u8>>);

impl Files {
    pub(crate) fn add(&mut self, path: &Path, bytes: Vec<u8>) {
        self.0.insert(tidy(path), bytes);
    }

    /// Refuses a file of more than `limit` bytes.
    pub(crate) fn read(&self, path: &Path, limit: usize) -> Fallible<Vec<u8>> {
        let bytes = if self.0.is_empty() {
            read_from_disk(path, limit + 1).map_err(|error| format!("can't be read: {error}"))?
        } else {
            let given = self.0.get(&tidy(path)).ok_or("is not among the files that were given")?;
            given[..given.len().min(limit + 1)].to_vec()
        };
        if bytes.len() > limit {
            return Err(format!("a map's files may have {} MiB in all", MAX_BYTES >> 20));
        }
        Ok(bytes)
    }
}

fn read_from_disk(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    // A map may name any path, and opening a pipe would wait for good.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is no regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(most as u64).read_to_end(&mut bytes).map(|_| bytes)
}

/// Resolves `.` and `..` by the path's text alone, as Tiled does.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            part => tidy.push(part),
        }
    }
    tidy
}
