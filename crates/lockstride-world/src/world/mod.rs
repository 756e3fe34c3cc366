//! The public face of a world. Each call chooses the revision of the rules once.

mod ground;
mod orders;
mod roster;
mod rules;
mod whole;

pub use whole::World;
