//! Whole matches with faults, on virtual time, through the public API alone.
//!
//! [`Tally`] is a game that only notes what reaches it. A [`Table`] plays it and checks the engine's
//! promises, and [`play_random`] makes up a match and its faults from a seed, as [`play_moving`]
//! does one that has to outlive its host or its relay, and [`play_refereed`] a [`Ranked`] one.
//! The rig below them checks the engine's invariants after every step.

mod checks;
mod cues;
mod faults;
mod histories;
mod honesty;
mod moves;
mod random;
mod ranked;
mod refereed;
mod table;
mod tally;
mod tape;

pub use checks::Failure;
pub use moves::play_moving;
pub use random::{Summary, play_random};
pub use ranked::Ranked;
pub use refereed::play_refereed;
pub use table::{Carriage, Death, Diary, Foresight, Table, link, millis, seconds};
pub use tally::{Event, Lie, Order, Setup, Tally};
pub use tape::{Tape, arrive, watch};
