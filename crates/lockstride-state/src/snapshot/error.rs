//! What went wrong with a snapshot, and where.

use std::fmt;

use super::{MAX_DEPTH, MAX_EMPTY_ITEMS};
use crate::path;

/// Why a value could not be written, read or listed. It prints its cause, and the field and byte
/// at which it arose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes end before the value does.
    #[error("the bytes end too soon")]
    Truncated,
    /// The value ends this many bytes before the input does.
    #[error("{0} bytes are left over after the value")]
    TrailingBytes(usize),
    /// Values are nested deeper than [`MAX_DEPTH`].
    #[error("values are nested more than {MAX_DEPTH} deep")]
    TooDeep,
    /// Collections claim more than [`MAX_EMPTY_ITEMS`] items that take no bytes.
    #[error("more than {MAX_EMPTY_ITEMS} items take no bytes")]
    TooManyEmptyItems,
    /// The type uses a part of serde that a format without field names can't support.
    #[error("a snapshot can't hold {0}")]
    Unsupported(&'static str),
    /// The bytes are no value of the type, or the type's own code refused.
    #[error("{0}")]
    Invalid(String),
}

impl ErrorKind {
    pub(crate) const SELF_DESCRIBING: Self =
        Self::Unsupported("a type with #[serde(untagged)], (tag) or (flatten)");
    pub(crate) const UNKNOWN_LENGTH: Self =
        Self::Unsupported("a collection of unknown length, as #[serde(flatten)] makes");
    pub(crate) const GAP: Self = Self::Unsupported("a field with #[serde(skip_serializing_if)]");
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    path: String,
    offset: Option<usize>,
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The field at which the error arose, or an empty string for the value as a whole.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    #[cold]
    pub(crate) fn invalid(cause: impl fmt::Display) -> Self {
        // A type's own message may quote a player's text.
        let mut text = String::new();
        for letter in cause.to_string().chars() {
            match letter {
                '\'' | '"' | '\\' => text.push(letter),
                _ => text.extend(letter.escape_debug()),
            }
        }
        ErrorKind::Invalid(text).into()
    }

    /// Adds the field that the error is passing out of.
    #[cold]
    pub(crate) fn inside(mut self, outer: &str) -> Self {
        self.0.path = path::join(outer, &self.0.path);
        self
    }

    #[cold]
    pub(crate) fn inside_item(self, index: usize) -> Self {
        self.inside(&format!("[{index}]"))
    }

    /// Words an error of the reader for whoever has only just written the bytes.
    #[cold]
    pub(crate) fn in_reading_back(self) -> Self {
        let kind = ErrorKind::Invalid(format!("it doesn't read back: {}", self.0.kind));
        Self::from(kind).inside(&self.0.path)
    }

    pub(crate) fn at_byte(mut self, offset: usize) -> Self {
        self.0.offset = Some(offset);
        self
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Details { kind, path: String::new(), offset: None }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, path, offset } = &*self.0;
        write!(formatter, "{kind}")?;
        if !path.is_empty() {
            write!(formatter, ", in {path}")?;
        }
        offset.map_or(Ok(()), |offset| write!(formatter, ", at byte {offset}"))
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::invalid(cause)
    }
}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::invalid(cause)
    }
}
