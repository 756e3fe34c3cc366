//! Why a file can't be read or written.

use std::io;
use std::path::PathBuf;

use crate::FileKind;

/// Why a file can't be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum FileError {
    #[error("this is not a Lockstride file")]
    NotLockstride,
    #[error("the file has format {found}, and this program reads formats up to {newest}")]
    NewerFormat { found: u32, newest: u32 },
    #[error("the file is cut off at byte {at}")]
    Incomplete { at: u64 },
    #[error("the file is damaged at byte {at}: {reason}")]
    Damaged { at: u64, reason: String },
    #[error("the file is a {found}, and no {wanted}")]
    WrongKind { found: FileKind, wanted: FileKind },
    #[error("the {what} is larger than the limit of {limit} bytes")]
    TooLarge { what: &'static str, limit: u64 },
    #[error("{path:?}: {error}")]
    Io { path: PathBuf, error: io::Error },
}

impl FileError {
    pub(crate) fn damaged(at: usize, reason: impl Into<String>) -> Self {
        Self::Damaged { at: at as u64, reason: reason.into() }
    }
}
