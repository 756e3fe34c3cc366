//! Lockstride's one file format for replays, saves, desync reports and journals, which
//! `docs/file-format.md` specifies.
//!
//! A [`Draft`] takes what happens in a match, and becomes bytes at once or through a [`Recorder`].
//! A [`MatchFile`] reads them. Both deal in the file's own types, and know nothing of the protocol.
//!
//! This crate is internal: only what `lockstride` re-exports of it is public.

mod container;
mod disk;
mod draft;
mod error;
mod file;
mod findings;
mod index;
mod journal;
pub mod limits;
mod recorder;
mod records;
#[cfg(test)]
mod tests;
mod ticks;

pub use container::FORMAT_VERSION;
pub use disk::{MAX_FILE_BYTES, NewFile, read_file, state_folder, write_new};
pub use draft::Draft;
pub use error::FileError;
pub use file::MatchFile;
pub use findings::{FieldDifference, Findings, Side, SideRecord, VerdictRecord};
pub use index::{Entry, Segment};
pub use journal::{
    Cover, HostRecord, JournalBody, JournalPacker, JournalPart, MAX_COVER_BYTES, RoomStage,
};
pub use recorder::Recorder;
pub use records::{
    Arrival, DisputeRecord, FileKind, Header, IdentityRecord, Keyframe, Machine, MessageBody,
    MessageRecord, SeatRecord, SignatureRecord, StartRecord, StatusRecord,
};
pub use ticks::{TickReader, TickRecord};
