//! How units get about in a town, and what a game's rules hear of it, through the public API.

mod approach;
mod buildings;
mod gaps;
mod goals;
mod ground;
mod pursuit;
mod ranges;
mod reports;
mod standing;
mod town;
mod traffic;
