//! Maps and worlds.

mod codec;
mod crowd;
mod map;
mod orders;
mod positions;
mod queries;
mod reports;
mod units;
mod visibility;
mod ways;
mod whole;

pub(crate) use codec::decode;
pub use map::*;
pub use orders::*;
pub use positions::*;
pub use queries::*;
pub use reports::*;
pub use units::*;
pub use visibility::*;
pub use ways::*;
pub use whole::*;
