//! Which of a session's seats is its player's, and not one of its bots'.

use lockstride_proto::{Claim, Seat, SeatSet, SeatToken};

#[derive(Clone, Copy, Default)]
pub(super) struct OwnSeat {
    known: Option<Seat>,
    /// Those that were asked for by number for others.
    others: SeatSet,
}

impl OwnSeat {
    pub(super) fn of(claims: &[Claim], token: Option<SeatToken>) -> Self {
        let asked = claims.first().and_then(|claim| claim.seat);
        let others = claims.iter().skip(1).filter_map(|claim| claim.seat).collect();
        Self { known: token.and_then(|token| token.seat()).or(asked), others }
    }

    /// Claims without a number get the lowest free seats in their order, so the first has the lowest.
    pub(super) fn among(self, held: SeatSet) -> Option<Seat> {
        match self.known {
            Some(seat) if held.contains(seat) => Some(seat),
            _ => held.iter().find(|&seat| !self.others.contains(seat)).or(held.first()),
        }
    }

    /// It stays the same from now on, whatever seats are adopted.
    pub(super) fn settle(&mut self, held: SeatSet) {
        self.known = self.known.or(self.among(held));
    }
}
