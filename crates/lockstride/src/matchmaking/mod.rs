//! Finding a match before there is a session: a relay's list of rooms, and the nearest of several relays.
//!
//! Neither waits for the network. Poll them once a frame, with the time that a session would get.

mod list;
mod probe;

pub use list::RoomList;
pub use lockstride_proto::{ListedRoom, RoomPage};
pub use probe::RelayProbe;
