//! The ABI as a C program uses it.
//!
//! Safety: every pointer here is null on purpose, or a live local's, or was lent by the call before.

#![allow(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    reason = "one argument, stated above, holds for every call"
)]

mod allocations;
mod calls;
mod files;
mod finding;
mod game;
mod ground;
mod import;
mod journals;
mod lifetime;
mod matches;
mod maths;
mod mesh;
mod misuse;
mod moving;
mod picks;
mod prediction;
mod referees;
mod revisions;
mod rig;
mod table;
mod things;
mod tools;
mod world;
