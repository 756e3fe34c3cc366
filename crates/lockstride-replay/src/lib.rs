//! Lockstride's file format, which `docs/file-format.md` specifies.
//!
//! This crate is internal: only what `lockstride` re-exports of it is public.

mod container;
mod error;
mod save;

pub use container::FORMAT_VERSION;
pub use error::FileError;
pub use save::{Keyframe, SaveFile};
