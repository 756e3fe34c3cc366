//! What the fuzz targets do with an input.
//!
//! Random bytes seldom pass a checksum or get a match started. So an input is a script: it can
//! also damage what the real writer wrote, and have the checksums mended. No stored corpus is needed.

mod container;
mod files;
mod formats;
mod game;
mod journals;
mod line;
mod matches;
mod script;
mod snapshots;
mod text;
#[allow(dead_code, reason = "the protocol's tests use the rest")]
#[path = "../../crates/lockstride-proto/tests/guards/wire.rs"]
mod wire;

pub use files::files;
pub use formats::formats;
pub use journals::journals;
pub use matches::{peer, relay};
pub use snapshots::snapshots;
