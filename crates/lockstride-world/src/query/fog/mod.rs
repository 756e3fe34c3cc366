//! What one team sees and has seen, for fog of war.

mod eyes;
mod memory;
mod squares;
mod stored;
mod visibility;

pub use eyes::Lookout;
pub use memory::Sighting;
pub use visibility::Visibility;
