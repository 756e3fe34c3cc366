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
mod status;
mod stopwatch;
mod words;

pub use context::Context;
pub use desync::default_report_folder;
pub use error::SessionError;
pub use host::{Host, ListenerHost};
pub use online::Carrier;
pub use origin::Origin;
pub use run::{Match, MatchOptions, RecordTo, Request, Step};
pub use saved::{Saved, check_game, other_version};
pub use source::{Seek, Source};
pub use status::{Notice, PeerStats, SeatView, Stats, Status};
pub use stopwatch::{Stopwatch, SystemStopwatch};
