//! Which of a session's seats is its player's, and not one of its bots'.

use lockstride_proto::{Claim, Seat, SeatSet, SeatToken};

use crate::source::Source;

#[derive(Default)]
pub(super) struct OwnSeat {
    known: Option<Seat>,
    /// Those that were asked for by number for others.
    others: SeatSet,
    /// The player's, by which a resumed save gives it its seat.
    name: String,
}

impl OwnSeat {
    pub(super) fn of(claims: &[Claim], token: Option<SeatToken>) -> Self {
        let asked = claims.first().and_then(|claim| claim.seat);
        let others = claims.iter().skip(1).filter_map(|claim| claim.seat).collect();
        let name = claims.first().map(|claim| claim.name.clone()).unwrap_or_default();
        Self { known: token.and_then(|token| token.seat()).or(asked), others, name }
    }

    /// Claims without a number get the lowest free seats in their order, so the first has the lowest.
    pub(super) fn among(&self, source: &Source) -> Option<Seat> {
        let held = source.local_seats();
        if let Some(seat) = self.known.filter(|&seat| held.contains(seat)) {
            return Some(seat);
        }
        let lent = source.lent_seats();
        let candidates =
            || held.iter().filter(|&it| !self.others.contains(it) && !lent.contains(it));
        let was_theirs = |seat: &Seat| {
            !self.name.is_empty() && source.saved_names().get(seat.index()) == Some(&self.name)
        };
        candidates().find(was_theirs).or(candidates().next()).or(held.first())
    }

    /// It stays the same from now on, whatever seats are adopted.
    pub(super) fn settle(&mut self, source: &Source) {
        self.known = self.known.or_else(|| self.among(source));
    }
}
