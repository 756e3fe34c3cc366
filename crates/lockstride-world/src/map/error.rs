//! What can be wrong with a map or a scenario.

use std::path::{Path, PathBuf};
use std::{fmt, io};

pub(super) const MAX_SIDE: u32 = 4096;

/// A width or a height, if a map may have it.
pub(super) fn side(name: &'static str, cells: u64) -> Result<i32, Problem> {
    if (1..=MAX_SIDE.into()).contains(&cells) {
        Ok(cells as i32)
    } else {
        Err(Problem::Side { name, cells })
    }
}

/// Why a map or a scenario was refused. Its message names the file and the line, where known.
#[derive(Debug)]
pub struct MapError {
    file: Option<PathBuf>,
    line: Option<u32>,
    problem: Problem,
}

impl MapError {
    /// The line at fault, counting from 1.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    pub(super) fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }
}

impl fmt::Display for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}, line {line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        self.problem.fmt(f)
    }
}

impl std::error::Error for MapError {}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("can't be read: {0}")]
    Io(io::Error),
    #[error("is larger than the limit of {0} MiB")]
    TooLarge(u64),
    #[error("the {name} is {cells}, but must be from 1 to {MAX_SIDE}")]
    Side { name: &'static str, cells: u64 },
    #[error("expected {expected}, found {found:?}")]
    Unexpected { expected: &'static str, found: String },
    #[error("the {0} is given twice")]
    Repeated(&'static str),
    #[error("{0} is missing")]
    Missing(&'static str),
    #[error("the row has {found} cells, but the width is {width}")]
    RowLength { found: usize, width: i32 },
    #[error("unknown letter {letter:?} in column {column}: ground is . G S, walls are @ O T W")]
    Letter { letter: char, column: usize },
    #[error("the map ends after {found} rows, but the height is {height}")]
    TooFewRows { found: i32, height: i32 },
    #[error("there are more rows than the height of {0}")]
    TooManyRows(i32),
    #[error("the query is for a map of {} x {}, but this one is {} x {}", .0[0], .0[1], .1[0], .1[1])]
    OtherMap([u64; 2], [u64; 2]),
    #[error("the cell {},{} is outside the map", .0[0], .0[1])]
    Outside([u64; 2]),
}

impl Problem {
    /// Quotes no more of `found` than a message can hold.
    pub(super) fn unexpected(expected: &'static str, found: &str) -> Self {
        Self::Unexpected { expected, found: found.chars().take(60).collect() }
    }

    pub(super) fn at(self, line: u32) -> MapError {
        MapError { file: None, line: Some(line), problem: self }
    }
}

impl From<Problem> for MapError {
    fn from(problem: Problem) -> Self {
        Self { file: None, line: None, problem }
    }
}
