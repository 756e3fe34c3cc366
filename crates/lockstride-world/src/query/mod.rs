//! Questions about who is where.
//!
//! No answer depends on anything but the state: lists are in the order of ids, and ties go to the
//! lowest index.

mod filter;
mod nearest;
mod ray;
mod visibility;
mod within;

pub use filter::Filter;
pub use ray::Hit;
pub use visibility::Visibility;
