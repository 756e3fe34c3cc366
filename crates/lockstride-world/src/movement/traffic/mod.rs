//! The traffic layer: when a unit has arrived, and what it does when it gets nowhere.

mod arrival;
mod eviction;
mod levels;
mod slipping;
mod stall;
mod surroundings;
mod waiting;
mod waits;

pub(super) use levels::{BREAKS_RANKS, JOSTLED, WEIGHS, WEIGHS_AGAIN};
pub(super) use surroundings::{LAST_LEVEL, LEVEL, touch};
pub(super) use waits::{Cause, Waits};
