//! Files on disk: read within a bound, and written only where there is none.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use crate::FileError;

/// The largest file that is read or written: five hours of 100,000 units with keyframes.
pub const MAX_FILE_BYTES: u64 = 2000 * 1024 * 1024;

/// Reads a file's bytes. Anything else is refused by its first ones.
pub fn read_file(path: &Path) -> Result<Vec<u8>, FileError> {
    let failed = |error| FileError::io(path, error);
    let too_large = FileError::TooLarge { what: "file", limit: MAX_FILE_BYTES };
    let (mut file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    (&mut file).take(64).read_to_end(&mut bytes).map_err(failed)?;
    crate::container::Scanner::new(&bytes)?;
    if file.metadata().map_err(failed)?.len() > MAX_FILE_BYTES {
        return Err(too_large);
    }
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large) } else { Ok(bytes) }
}

/// Writes a new file, and leaves none if that fails. An existing file is an error.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let failed = |error| FileError::io(path, error);
    let mut file = create_new(path)?;
    file.write_all(bytes).and_then(|()| file.sync_all()).map_err(|error| {
        // The write's error says more than any from cleaning up.
        let _ = fs::remove_file(path);
        failed(error)
    })
}

fn create_new(path: &Path) -> Result<File, FileError> {
    File::create_new(path).map_err(|mut error| {
        if error.kind() == io::ErrorKind::AlreadyExists {
            error = io::Error::new(error.kind(), "the file exists, and none is ever replaced");
        }
        FileError::io(path, error)
    })
}

/// A new file to record into. It goes again unless its first flush is reached, as until then it holds
/// no state to play.
pub struct NewFile {
    file: Option<File>,
    path: PathBuf,
    is_used: bool,
}

impl NewFile {
    /// An existing file is an error.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        Ok(Self { file: Some(create_new(path)?), path: path.into(), is_used: false })
    }

    fn with_file<T>(&mut self, act: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let result = self.file.as_mut().map_or(Err(io::ErrorKind::NotFound.into()), act);
        result.map_err(|error| io::Error::new(error.kind(), format!("{:?}: {error}", self.path)))
    }
}

impl Write for NewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with_file(|file| file.write(bytes))
    }

    /// What has been written outlives the process already, so this waits for no disk.
    fn flush(&mut self) -> io::Result<()> {
        self.with_file(File::flush).inspect(|()| self.is_used = true)
    }
}

impl Drop for NewFile {
    fn drop(&mut self) {
        // Windows doesn't remove an open file.
        self.file = None;
        if !self.is_used {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Where Lockstride keeps a user's files unless told otherwise; none without a home, as in a browser.
pub fn state_folder() -> Option<PathBuf> {
    let folders = choose_native_strategy().ok()?;
    let base = if cfg!(windows) {
        // That is %LOCALAPPDATA%. The data folder would roam to the user's other machines.
        folders.cache_dir()
    } else {
        folders.state_dir().unwrap_or_else(|| folders.data_dir())
    };
    Some(base.join("lockstride"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recording_that_fails_before_its_first_state_is_whole_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("match");
        for (start, is_flushed) in [("", false), ("half a header", false), ("a state", true)] {
            let mut file = NewFile::create(&path).unwrap();
            file.write_all(start.as_bytes()).unwrap();
            if is_flushed {
                file.flush().unwrap();
            }
            // A handle that only reads fails as a full disk does.
            file.file = Some(File::open(&path).unwrap());
            file.write_all(b"more").unwrap_err();
            drop(file);
            assert_eq!(path.exists(), is_flushed, "{start:?}");
        }
    }
}
