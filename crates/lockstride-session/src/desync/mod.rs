//! Explaining a desync: running ticks again to break a tie, finding the first tick that differs,
//! and writing the report.

mod case;
mod evidence;
mod folder;
mod rerun;

pub(crate) use case::Case;
pub(crate) use evidence::{testify, trail};
pub use folder::default_report_folder;
pub(crate) use folder::store;
pub(crate) use rerun::Rerun;
