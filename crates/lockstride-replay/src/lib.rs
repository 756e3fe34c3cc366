//! Lockstride's one file format for replays, saves and desync reports, which `docs/file-format.md`
//! specifies.
//!
//! A [`Draft`] takes what happens in a match, and becomes bytes at once or through a [`Recorder`].
//! A [`MatchFile`] reads them.
//!
//! This crate is internal: only what `lockstride` re-exports of it is public.

mod container;
mod desync;
mod disk;
mod draft;
mod error;
mod file;
mod recorder;
mod records;
mod replay;
#[cfg(test)]
mod tests;
mod ticks;

pub use container::FORMAT_VERSION;
pub use desync::{Desync, DesyncSide, FieldDifference, Findings, Side};
pub use disk::{MAX_FILE_BYTES, NewFile, read_file, state_folder, write_new};
pub use draft::Draft;
pub use error::FileError;
pub use file::{MatchFile, Origin as SegmentOrigin, Segment};
pub use recorder::Recorder;
pub use records::{Arrival, FileKind, Header, Keyframe, Machine, StartRecord};
pub use replay::{ChatLine, Replay};
pub use ticks::TickReader;
