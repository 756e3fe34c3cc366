//! Towers: players share a road and its gate, and build towers to stop the creeps that walk it.

mod level;
mod rules;

pub use level::{Cell, Level};
pub use rules::{Command, Creep, Event, Outcome, TOWER_COST, Tower, Towers};
