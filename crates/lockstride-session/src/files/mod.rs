//! Replays, saves and desync reports, as a game sees them and as a match writes them.
//! `lockstride-replay` has their bytes.

pub(crate) mod convert;
mod desync;
mod folder;
mod recording;
mod replay;
mod saved;
mod seating;
mod signature;
mod transcript;
mod writer;

pub use desync::{Desync, DesyncSide};
pub use folder::default_report_folder;
pub(crate) use folder::plain_name;
pub use replay::{ChatLine, Replay};
pub use saved::{Saved, check_game, check_layout, other_version};
pub use signature::{Signature, SignatureError};
pub(crate) use writer::Writer;
