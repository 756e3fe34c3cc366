//! The quickest way across ground that is crossed at different speeds.
//!
//! A *pace* is the time that one cell takes, and a *time* is given as the distance that the unit
//! would walk in it at full speed. A step between two nodes takes its length times the mean of
//! their paces.

mod chart;
mod going;
mod grid;
mod march;
mod queue;
mod search;
mod sectors;
mod taut;

pub(crate) use chart::{Chart, MOST_LANDMARKS};
pub(crate) use going::{FULL_PACE, Going, Paces};
pub(crate) use grid::{Nodes, PaceGrid};
pub(crate) use march::{Arrivals, NO_ROOM, RISES, STEP, UNSEEN};
pub(crate) use search::GridSearch;
pub(crate) use sectors::Sectors;
pub(crate) use taut::{pull_taut, subdivided};
