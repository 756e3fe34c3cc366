//! What a ticket says, and what can be wrong with one.

use lockstride_proto::Seat;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ticket {
    pub(crate) identity: String,
    pub(crate) room: String,
    pub(crate) seat: Option<Seat>,
    pub(crate) name: Option<String>,
    pub(crate) role: Role,
    /// It then serves only a rejoin.
    pub(crate) is_expired: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Player,
    Spectator,
    Referee,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TicketFault {
    Missing,
    Malformed,
    Unsigned,
    WronglySigned,
    NotYetValid,
    Expired,
}
