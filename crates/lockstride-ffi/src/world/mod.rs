//! Maps and worlds.

mod aiming;
mod codec;
mod crowd;
mod formations;
mod ground;
mod import;
mod map;
mod orders;
mod picks;
mod positions;
mod queries;
mod reports;
mod sight;
mod structures;
mod units;
mod visibility;
mod ways;
mod whole;

pub use aiming::*;
pub(crate) use codec::decode;
pub(crate) use crowd::Crowd;
pub use formations::*;
pub use ground::*;
pub use import::*;
pub use map::*;
pub use orders::*;
pub use picks::*;
pub use positions::*;
pub use queries::*;
pub use reports::*;
pub use sight::*;
pub use structures::*;
pub use units::*;
pub use visibility::*;
pub use ways::*;
pub use whole::*;
