//! The plugins in headless apps, on virtual time.
#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "positions are for drawing")]

mod cable;
mod matches;
mod mirrors;
mod player;
mod prediction;
mod sessions;
mod yard;
