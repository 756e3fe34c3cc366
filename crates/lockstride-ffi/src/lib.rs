//! Lockstride's C ABI: sessions, replays, desync reports and crowds for any language.
//!
//! The reference manual is the header, `include/lockstride.h`, which is generated from this crate.
//! Only that ABI is public: a game in Rust uses the crate `lockstride`.
//!
//! # Safety
//! Every `unsafe` function asks the same of its caller: a pointer is null, or valid for what the
//! header says of it throughout the call, and no output overlaps another argument. Only the module
//! `memory` follows such pointers, and it checks all that can be checked.

#![allow(
    unsafe_code,
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    reason = "every function passes its caller's promise, which is stated above, on to `memory`"
)]

#[cfg(panic = "abort")]
compile_error!("the library turns a panic into an error code, so it needs panic = \"unwind\"");

mod error;
mod file;
mod handles;
mod invite;
mod listing;
mod math;
mod memory;
mod options;
mod probe;
mod random;
mod recording;
mod reproduce;
mod revision;
mod rig;
mod session;
mod smoother;
mod time;
mod transport;
mod types;
mod world;

pub use error::*;
pub use file::*;
pub use handles::*;
pub use invite::*;
pub use listing::*;
pub use math::*;
pub use options::*;
pub use probe::*;
pub use random::*;
pub use recording::*;
pub use reproduce::*;
pub use rig::*;
pub use session::*;
pub use smoother::*;
pub use time::*;
pub use transport::*;
pub use types::*;
pub use world::*;
