//! Why a file was refused.

use std::fmt;
use std::path::{Path, PathBuf};

/// A cause quotes the file, which may hold anything.
const MAX_CAUSE_CHARS: usize = 400;

/// What goes wrong in some file, in words.
pub(crate) type Fallible<T = ()> = Result<T, String>;

/// Why a map was refused. Its message names the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportError {
    file: PathBuf,
    cause: String,
}

impl ImportError {
    /// The file at fault: the map, or a tileset or a template that it names.
    pub fn file(&self) -> &Path {
        &self.file
    }

    pub(crate) fn new(file: &Path, cause: impl fmt::Display) -> Self {
        Self { file: file.into(), cause: cause.to_string().chars().take(MAX_CAUSE_CHARS).collect() }
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = format!("{}: {}", self.file.display(), self.cause);
        f.write_str(&message.replace(char::is_control, " "))
    }
}

impl std::error::Error for ImportError {}
