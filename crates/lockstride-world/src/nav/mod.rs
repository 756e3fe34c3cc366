//! Finding the way: terrain as it stands, regions, paths and flow fields.

pub(crate) mod budget;
mod clearance;
pub(crate) mod field;
pub(crate) mod geometry;
pub(crate) mod jump;
mod lanes;
pub(crate) mod mixed;
pub(crate) mod pathfinder;
pub(crate) mod ray;
pub(crate) mod regions;
pub(crate) mod room;
pub(crate) mod smooth;
pub(crate) mod terrain;

pub use budget::PathBudget;
pub use field::FlowField;
pub(crate) use geometry::{Point, Size};
pub use pathfinder::{Path, Pathfinder};
pub use terrain::Terrain;
