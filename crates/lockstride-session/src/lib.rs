//! A match over opaque bytes: pacing, snapshots and hashes, rejoining, desyncs, recording and playback.
//!
//! [`Match`] knows none of a game's types. It hands out [`Request`]s, which an adapter for one
//! language carries out. `docs/architecture.md` draws its state machines.
//!
//! | module | job |
//! | --- | --- |
//! | `run` | the frame: which request comes next |
//! | `source` | which ticks run, and when: alone, from a relay or from a file |
//! | `switchboard` | which relay the peer is connected to |
//! | `timeline` | one state of the game, with its tick and hash |
//! | `predict` | the states ahead of the confirmed one, and their events |
//! | `held` | sticks and buttons, as commands |
//! | `ring` | the latest snapshots and inputs |
//! | `desync` | rerunning ticks to break a tied vote, and finding what differs |
//! | `files` | recordings, saves and reports |
//! | `journal` | what a new process needs to go on with a match |
//!
//! This crate is internal: only what `lockstride` re-exports of it is public.

mod budget;
mod context;
mod desync;
mod error;
mod files;
mod held;
mod host;
mod journal;
mod machine;
mod notice;
mod options;
mod origin;
mod predict;
mod request;
mod ring;
mod run;
mod snapshot;
mod source;
mod stats;
mod status;
mod stopwatch;
mod switchboard;
mod timeline;
mod words;

pub use context::Context;
pub use error::SessionError;
pub use files::{
    ChatLine, Desync, DesyncSide, Replay, Saved, Signature, SignatureError, check_game,
    check_layout, default_report_folder, other_version,
};
pub use host::{Carrier, Host, ListenerHost};
pub use journal::{
    DiskJournals, JOURNAL_LIFE, JournalFile, JournalOptions, JournalStore, JournalWrite,
    MAX_JOURNALS, MemoryJournals, Resumable,
};
pub use notice::Notice;
pub use options::{MAX_PREDICTION_DEPTH, MatchOptions, PredictionOptions, RecordTo};
pub use origin::Origin;
pub use predict::{Cue, CueId, CueStage, Cues, Fate, IdSighting};
pub use request::{Confirm, Request, StateId, Step};
pub use run::Match;
pub use source::Seek;
pub use stats::{PeerStats, SeatView, Stats};
pub use status::Status;
pub use stopwatch::{Stopwatch, SystemStopwatch, Timed};
pub use switchboard::{ListenerMesh, Mesh, Ways};
