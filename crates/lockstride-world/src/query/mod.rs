//! Questions about who is where.
//!
//! No answer depends on anything but the state: lists are in the order of ids, and ties go to the
//! lowest index.

mod cone;
mod filter;
mod fog;
mod nearest;
mod ray;
mod segment;
mod structures;
mod within;

pub use cone::Cone;
pub use filter::Filter;
pub use fog::{Lookout, Sighting, Visibility};
pub use ray::Hit;
