//! The rules of movement, revision 2. `docs/movement.md` explains them.
//!
//! There are three layers, each blind to the details of the next:
//!
//! - [`route`] finds the way round walls and round units that stand. It gives a unit a point to aim at.
//! - [`traffic`] decides what a unit does when it gets nowhere, and when it has arrived.
//! - [`contact`] moves the discs towards their aims, and keeps them out of each other.
//!
//! On top of them, a [`formation`] or a stick may set a unit's aim and pace for a tick.

mod building;
mod contact;
mod facing;
mod formation;
mod orders;
mod pacing;
mod restore;
mod roster;
mod route;
mod state;
mod tick;
mod traffic;
mod turning;
mod units;

pub(crate) use route::FARTHEST_SPOT;
pub(crate) use state::{FIELDS, State};
pub(crate) use tick::{Workspace, tick};
