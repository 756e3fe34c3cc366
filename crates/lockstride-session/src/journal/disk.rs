//! Journals in a folder. Each is written on a thread of its own, and has two files beside it: its
//! setup, and a lock, which the system unlocks when its process ends.

#![cfg_attr(target_family = "wasm", allow(clippy::drop_non_drop, reason = "it has no files there"))]

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::task::Poll;
use std::thread::JoinHandle;
use std::time::Duration;

use lockstride_replay::{Cover, JournalPacker, MAX_COVER_BYTES, read_file};
use sync_wrapper::SyncWrapper;

use super::store::{
    JOURNAL_LIFE, JournalBytes, JournalFile, JournalStore, JournalWrite, MAX_JOURNALS,
};

const JOURNAL: &str = "journal";
const SETUP: &str = "setup";
const DRAFT: &str = "draft";
const LOCK: &str = "lock";
const LISTING_TIME: Duration = Duration::from_millis(10);
/// A lock file that is still alone after this is what a crash or a full disk has left of a first write.
const FIRST_WRITE_TIME: Duration = Duration::from_secs(60);

/// A folder, with one in it for each game.
pub struct DiskJournals(pub PathBuf);

struct DiskFile {
    path: PathBuf,
    is_taken: bool,
    stage: Stage,
}

enum Stage {
    /// It gets its thread with its first write.
    Idle(Writer),
    Writing {
        writes: Sender<JournalWrite>,
        results: SyncWrapper<Receiver<Result<(), String>>>,
        thread: JoinHandle<Writer>,
    },
    Failed(String),
}

struct Writer {
    path: PathBuf,
    lock: Option<File>,
    file: Option<File>,
    packer: Option<JournalPacker>,
}

impl JournalStore for DiskJournals {
    fn list(&self, game: &str) -> Vec<(Cover, Duration)> {
        let is_free = |path: &Path| matches!(lock(path), Ok(Some(_)));
        let found = places(&self.0.join(game)).into_iter();
        let free = found.filter(|(age, path)| *age < JOURNAL_LIFE && is_free(path));
        free.filter_map(|(age, path)| Some((read_cover(&path)?, age))).collect()
    }

    fn open(&self, game: &str, name: &str) -> Box<dyn JournalFile> {
        let path = self.0.join(game).join(name).with_extension(JOURNAL);
        // One that isn't there is locked with its first write, so that a failed join leaves nothing.
        let locked =
            if path.exists() { lock_patiently(&path) } else { Err(io::ErrorKind::NotFound.into()) };
        let is_taken = matches!(locked, Ok(None));
        let writer =
            Writer { path: path.clone(), lock: locked.ok().flatten(), file: None, packer: None };
        Box::new(DiskFile { path, is_taken, stage: Stage::Idle(writer) })
    }
}

impl DiskFile {
    /// Waits for the writes.
    fn finish(&mut self) -> Option<Writer> {
        match std::mem::replace(&mut self.stage, Stage::Failed("it is closed".into())) {
            Stage::Idle(writer) => Some(writer),
            Stage::Writing { writes, thread, .. } => {
                drop(writes);
                thread.join().ok()
            }
            Stage::Failed(_) => None,
        }
    }
}

impl JournalFile for DiskFile {
    fn is_taken(&self) -> bool {
        self.is_taken
    }

    fn cover(&self) -> Option<Cover> {
        read_cover(&self.path)
    }

    fn read(&mut self) -> Poll<JournalBytes> {
        let read = |extension| read_file(&self.path.with_extension(extension)).unwrap_or_default();
        Poll::Ready(JournalBytes { setup: read(SETUP), journal: read(JOURNAL) })
    }

    fn write(&mut self, _: Duration, write: JournalWrite) {
        if matches!(self.stage, Stage::Idle(_))
            && let Some(writer) = self.finish()
        {
            self.stage = writer.spawn().unwrap_or_else(|error| Stage::Failed(error.to_string()));
        }
        if let Stage::Writing { writes, .. } = &self.stage {
            // If the thread has gone, the poll says so.
            let _ = writes.send(write);
        }
    }

    fn poll_write(&mut self, _: Duration) -> Poll<Result<(), String>> {
        match &mut self.stage {
            Stage::Idle(_) => Poll::Pending,
            Stage::Writing { results, .. } => match results.get_mut().try_recv() {
                Ok(result) => Poll::Ready(result),
                Err(TryRecvError::Empty) => Poll::Pending,
                Err(TryRecvError::Disconnected) => Poll::Ready(Err("its thread has ended".into())),
            },
            Stage::Failed(reason) => Poll::Ready(Err(reason.clone())),
        }
    }

    fn remove(mut self: Box<Self>) {
        if let Some(Writer { lock: Some(lock), file, .. }) = self.finish() {
            drop(file);
            remove(&self.path, lock);
        }
    }
}

impl Drop for DiskFile {
    fn drop(&mut self) {
        self.finish();
    }
}

impl Writer {
    fn spawn(mut self) -> io::Result<Stage> {
        let (writes, waiting) = mpsc::channel::<JournalWrite>();
        let (done, results) = mpsc::channel();
        let work = move || {
            for write in waiting {
                let result = self.write(&write);
                if result.is_err() {
                    // Nothing may follow half a write.
                    (self.file, self.packer) = (None, None);
                }
                let _ = done.send(result.map_err(|error| format!("{:?}: {error}", self.path)));
            }
            self
        };
        let thread = std::thread::Builder::new().name("lockstride journal".into()).spawn(work)?;
        Ok(Stage::Writing { writes, results: SyncWrapper::new(results), thread })
    }

    fn write(&mut self, write: &JournalWrite) -> io::Result<()> {
        let folder = self.path.parent().expect("a journal is in its game's folder");
        if self.lock.is_none() {
            let mut builder = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(folder)?;
            let taken = || io::Error::other("another session has it open");
            self.lock = Some(lock(&self.path)?.ok_or_else(taken)?);
            remove_old(folder);
        }
        let bytes = write.pack(&mut self.packer).map_err(io::Error::other)?;
        if let Some(file) = self.file.as_mut().filter(|_| write.cover().is_none()) {
            return file.write_all(&bytes).and_then(|()| file.sync_data());
        }

        if let Some(setup) = write.pack_setup().map_err(io::Error::other)? {
            replace(&self.path.with_extension(SETUP), &setup)?;
        }
        // Windows doesn't replace an open file.
        self.file = None;
        self.file = Some(replace(&self.path, &bytes)?);
        Ok(())
    }
}

/// Gives the new file, once it would outlast a power cut.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let draft = path.with_extension(DRAFT);
    let mut file = private_file().truncate(true).open(&draft)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_data());
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| {
        // The write's error says more than any from cleaning up.
        let _ = fs::remove_file(&draft);
    })?;
    // The new name has to outlast it too. Windows doesn't open a folder.
    if let Some(folder) = path.parent().filter(|_| cfg!(unix)) {
        File::open(folder)?.sync_all()?;
    }
    Ok(file)
}

fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true);
    options
}

#[cfg(not(any(unix, windows)))]
fn lock(_: &Path) -> io::Result<Option<File>> {
    Err(io::ErrorKind::Unsupported.into())
}

/// None if another session holds it. The standard library has no lock on Android.
#[cfg(any(unix, windows))]
fn lock(journal: &Path) -> io::Result<Option<File>> {
    let file = private_file().open(journal.with_extension(LOCK))?;
    match fs4::FileExt::try_lock(&file) {
        Ok(()) => Ok(Some(file)),
        Err(fs4::TryLockError::WouldBlock) => Ok(None),
        Err(fs4::TryLockError::Error(error)) => Err(error),
    }
}

/// Another copy of the game holds each lock for a moment while it lists the journals.
fn lock_patiently(journal: &Path) -> io::Result<Option<File>> {
    if let Some(file) = lock(journal)? {
        return Ok(Some(file));
    }
    std::thread::sleep(LISTING_TIME);
    lock(journal)
}

/// What stays is tried again with the next match.
fn remove(journal: &Path, lock: File) {
    for extension in [JOURNAL, SETUP, DRAFT, LOCK] {
        let _ = fs::remove_file(journal.with_extension(extension));
    }
    drop(lock);
}

fn remove_old(folder: &Path) {
    let free = places(folder).into_iter().filter_map(|(age, it)| Some((age, lock(&it).ok()??, it)));
    for (newer, (age, lock, path)) in free.enumerate() {
        if newer >= MAX_JOURNALS || age >= JOURNAL_LIFE {
            remove(&path, lock);
        }
    }
}

/// The path of each journal that has been begun in a game's folder, with its age, newest first.
#[allow(clippy::disallowed_methods, reason = "a file's age is no simulation result")]
fn places(folder: &Path) -> Vec<(Duration, PathBuf)> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_ours = |path: &PathBuf| path.extension().is_some_and(|it| it == JOURNAL || it == LOCK);
    let age = |path: &Path| fs::metadata(path).ok()?.modified().ok()?.elapsed().ok();
    let mut journals: Vec<_> = paths.filter(is_ours).map(|it| it.with_extension(JOURNAL)).collect();
    journals.sort_unstable();
    journals.dedup();
    let aged = |path: PathBuf| match path.exists() {
        true => Some((age(&path).unwrap_or_default(), path)),
        false => {
            (age(&path.with_extension(LOCK))? > FIRST_WRITE_TIME).then_some((JOURNAL_LIFE, path))
        }
    };
    let mut places: Vec<_> = journals.into_iter().filter_map(aged).collect();
    places.sort_unstable();
    places
}

fn read_cover(path: &Path) -> Option<Cover> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(MAX_COVER_BYTES).read_to_end(&mut bytes).ok()?;
    Cover::read(&bytes)
}
