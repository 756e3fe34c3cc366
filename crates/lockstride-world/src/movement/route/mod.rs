//! The route layer: the way round walls, round units that stand, and round slow gates.
//!
//! A *way* is a line of points from jump point search. A lone unit walks it as its own *path*. A
//! group walks it a *leg* at a time: a flow field over a window that holds the group and the next
//! stretch of the way. So the work follows the units, and not the map.
//!
//! Units ask for what they need, and the [`planner`] answers within the budget. Until it has, a
//! unit keeps to its old way. Fields aren't stored: they follow from their legs and the walls.

mod body;
mod detour;
mod edits;
mod ends;
mod exits;
mod field;
mod following;
mod gates;
mod going;
mod ground;
mod job;
mod lattice;
mod leg;
mod marching;
mod obstacles;
mod overlay;
mod planner;
mod raster;
mod renewal;
mod routes;
mod sites;
mod survey;
mod walls;

pub(super) use body::{Body, Mover};
pub(super) use detour::MOST_TRIES;
pub(super) use following::FAR_AIM;
pub(super) use ground::Ground;
pub(super) use planner::Planner;
pub(super) use routes::Routes;
pub(crate) use sites::FARTHEST_SPOT;
pub(super) use walls::Walls;
