//! Random towns with random orders, and what must hold in every one of them.

mod chance;
mod errand;
mod generate;
mod land;
mod landscape;
mod oracle;
mod plan;
mod play;
mod trial;

pub use plan::Town;
pub use trial::{Fault, draw_town, judge_town};
