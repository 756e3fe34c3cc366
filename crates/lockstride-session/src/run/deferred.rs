//! A command that waits for the confirmation of what it names.

use lockstride_proto::Seat;

use crate::predict::Sighting;

pub(super) struct Deferred {
    pub(super) sighting: Sighting,
    pub(super) seat: Seat,
    pub(super) command: Vec<u8>,
}
