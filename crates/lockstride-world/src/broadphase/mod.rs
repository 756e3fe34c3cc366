//! Finds the units that are near each other, and sums what a [`Model`] says that they do.
//!
//! Each unit that takes part in a step is filed as a [`Record`] under a patch of the map. A
//! [`Solver`] sorts one patch at a time into grids, and runs the model on its pairs, eight at once.

mod buckets;
mod encounter;
mod grid;
mod model;
mod pairs;
mod patch;
mod record;

pub(crate) use buckets::Buckets;
pub(crate) use encounter::{Encounter, Side, are_enemies, mass, side};
pub(crate) use model::{Effects, Model};
pub(crate) use patch::{Patches, Solver};
pub(crate) use record::{Contact, LONG_STEP, Record, Records, SharedContact};
