//! A command that waits for the confirmation of what it names.

use lockstride_proto::Seat;

use crate::predict::IdSighting;

pub(super) struct Deferred {
    pub(super) sighting: IdSighting,
    pub(super) seat: Seat,
    pub(super) command: Vec<u8>,
}
