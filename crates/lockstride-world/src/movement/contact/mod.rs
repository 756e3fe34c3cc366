//! The contact layer: one step of the discs towards their aims.
//!
//! A step is three passes. Each reads only what the one before it wrote, so that neither the order
//! of units nor their division among threads and lanes can matter:
//!
//! 1. `steer`, by slot: the direction in which each unit wants to go, and its record.
//! 2. `forces`, by patch of the map: what neighbours do to each other.
//! 3. `motion`, by slot: new velocities and positions, clear of walls.
//!
//! Units in a throng take a step only every other tick, as [`gait`] says, and [`coast`] in between.
//!
//! What the other layers have to decide is left as an [`Event`].

mod block;
mod coast;
mod drive;
mod events;
mod footing;
mod forces;
mod gait;
mod motion;
mod progress;
mod steer;
mod step;
mod tuning;

pub(super) use events::Event;
pub(super) use step::Stepper;
