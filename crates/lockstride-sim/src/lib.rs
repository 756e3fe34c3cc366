//! Whole matches with faults, on virtual time, through the public API alone.
//!
//! [`Tally`] is a game that only notes what reaches it. A [`Table`] plays it and checks the engine's
//! promises, and [`play_random`] makes up a match and its faults from a seed. The rig below it
//! checks the engine's invariants after every step.

mod checks;
mod cues;
mod faults;
mod honesty;
mod random;
mod table;
mod tally;
mod tape;

pub use checks::Failure;
pub use random::{Summary, play_random};
pub use table::{Death, Diary, Foresight, Table, link, millis, seconds};
pub use tally::{Event, Lie, Order, Setup, Tally};
pub use tape::{Tape, arrive, watch};
