//! Why a file can't be read or written.

use std::io;
use std::path::{Path, PathBuf};

use crate::FileKind;

/// Why a file can't be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It doesn't begin as a replay, a save or a report does.
    #[error("this is not a Lockstride file")]
    NotLockstride,
    /// A later release has written it.
    #[error("the file has format {found}, and this program reads formats up to {newest}")]
    #[non_exhaustive]
    NewerFormat {
        /// Its format's version.
        found: u32,
        /// The newest that this release reads.
        newest: u32,
    },
    /// A later release has added a record to it that this one doesn't know.
    #[error("the file has a record of kind {kind}, which only a later release reads")]
    #[non_exhaustive]
    NewerRecord {
        /// The number of that record's kind.
        kind: u8,
    },
    /// It ends before its first state.
    #[error("the file is cut off at byte {at}")]
    #[non_exhaustive]
    Incomplete {
        /// Its length in bytes, without any zeros that a power cut has left at its end.
        at: u64,
    },
    /// A checksum or a record is wrong.
    #[error("the file is damaged at byte {at}: {reason}")]
    #[non_exhaustive]
    Damaged {
        /// The byte at which the bad part begins.
        at: u64,
        /// What is wrong there.
        reason: String,
    },
    /// It is of another kind than was asked for.
    #[error("the file is a {found}, and no {wanted}")]
    #[non_exhaustive]
    WrongKind {
        /// What it is.
        found: FileKind,
        /// What was asked for.
        wanted: FileKind,
    },
    /// It, or a part of it, is beyond a limit.
    #[error("the {what} is larger than the limit of {limit} bytes")]
    #[non_exhaustive]
    TooLarge {
        /// The part.
        what: &'static str,
        /// The limit in bytes.
        limit: u64,
    },
    /// The system can't read or write it.
    #[error("{path:?}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
}

impl FileError {
    #[doc(hidden)]
    pub fn io(path: &Path, cause: io::Error) -> Self {
        Self::Io { path: path.into(), cause }
    }

    #[doc(hidden)]
    pub fn not_a_save(found: FileKind) -> Self {
        Self::WrongKind { found, wanted: FileKind::Save }
    }

    pub(crate) fn damaged(at: usize, reason: impl Into<String>) -> Self {
        Self::Damaged { at: at as u64, reason: reason.into() }
    }
}
