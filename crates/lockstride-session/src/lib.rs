//! A match over opaque bytes: pacing, snapshots and hashes, rejoining, desyncs, recording and playback.
//!
//! [`Match`] knows none of a game's types. It hands out [`Request`]s, which an adapter for one
//! language carries out.
//!
//! This crate is internal: only what `lockstride` re-exports of it is public.

mod context;
mod desync;
mod error;
mod host;
mod jitter;
mod notice;
mod online;
mod origin;
mod playback;
mod playout;
mod recording;
mod ring;
mod run;
mod saved;
mod solo;
mod source;
mod stats;
mod status;
mod stopwatch;
mod words;

pub use context::Context;
pub use desync::default_report_folder;
pub use error::SessionError;
pub use host::{Host, ListenerHost};
pub use notice::Notice;
pub use online::Carrier;
pub use origin::Origin;
pub use run::{Match, MatchOptions, RecordTo, Request, Step};
pub use saved::{Saved, check_game, other_version};
pub use source::{Seek, Source};
pub use stats::{PeerStats, SeatView, Stats};
pub use status::Status;
pub use stopwatch::{Stopwatch, SystemStopwatch};
