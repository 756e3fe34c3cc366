//! The players of a match, with their names and colours.

use archers_rules::{Battle, Colour};
use lockstride::{Seat, SeatStatus, Session};

use crate::words::{self, Player};

/// Who plays, as of this frame.
#[derive(Default)]
pub(crate) struct Roster {
    pub(crate) players: Vec<Player>,
    pub(crate) colours: Vec<Colour>,
}

impl Roster {
    pub(crate) fn name(&self, seat: Seat) -> String {
        words::name(&self.players, seat)
    }

    pub(crate) fn colour(&self, seat: Seat) -> Colour {
        self.colours.get(seat.index()).copied().unwrap_or(Colour::White)
    }

    /// The player's seat, for as long as it can give orders.
    pub(crate) fn playing_seat(&self, session: &Session<Battle>) -> Option<Seat> {
        let seat = session.seat()?;
        let status = self.players.get(seat.index()).map(|player| player.status);
        (status != Some(SeatStatus::Resigned) && session.outcome().is_none()).then_some(seat)
    }

    pub(crate) fn is_owner(&self) -> bool {
        self.players.iter().any(|player| player.is_owner && player.is_local)
    }
}
