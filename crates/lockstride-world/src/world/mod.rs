//! The public face of a world. Each call chooses the revision of the rules once.

mod cover;
mod facing;
mod ground;
mod orders;
mod presence;
mod roster;
mod rules;
mod structures;
mod whole;

pub use whole::World;
