//! A match over opaque bytes: pacing, snapshots and hashes, rejoining and saves.
//!
//! [`Match`] knows none of a game's types. It hands out [`Request`]s, which an adapter for one
//! language carries out.
//!
//! This crate is internal: only what `lockstride` re-exports of it is public.

mod context;
mod error;
mod host;
mod jitter;
mod online;
mod origin;
mod playout;
mod report;
mod run;
mod solo;
mod source;
mod stopwatch;

pub use context::Context;
pub use error::SessionError;
pub use host::{Host, ListenerHost};
pub use online::Carrier;
pub use origin::Origin;
pub use report::{Notice, PeerStats, SeatView, Stats, Status};
pub use run::{Match, Request, Step};
pub use source::Source;
pub use stopwatch::{Stopwatch, SystemStopwatch};
