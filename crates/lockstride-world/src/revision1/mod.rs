//! Rules revision 1, frozen: it plays the replays and reports that were stored with it, and no live
//! match. Golden files pin its layout and its results, so neither may change.

mod crowd;
mod migrate;
mod nav;
mod orders;
mod restore;
mod roster;
mod state;
mod units;

pub(crate) use crowd::{Workspace, tick};
pub(crate) use state::State;
