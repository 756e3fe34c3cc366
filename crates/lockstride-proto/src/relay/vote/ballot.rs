//! One checkpoint's hashes, and the sides that they make.

use crate::ids::MemberId;
use crate::relay::member::Member;
use crate::seat::SeatSet;
use crate::wire::Roster;

pub(in crate::relay) type Hash = [u8; 8];

/// In the order of their members. A room may keep a thousand, most with one claim.
#[derive(Default)]
pub(super) struct Ballot {
    claims: Vec<Claim>,
}

/// A player's claim outlasts its membership: what it computed stays true when it has gone.
#[derive(Clone, Copy)]
struct Claim {
    member: MemberId,
    hash: Hash,
    /// None for a spectator, which is judged and is no witness.
    seats: SeatSet,
    is_copy: bool,
    /// Its peer has run its ticks again for this checkpoint.
    is_checked: bool,
}

/// The players that have one hash.
#[derive(Clone)]
pub(super) struct Side {
    pub(super) hash: Hash,
    pub(super) members: Vec<MemberId>,
    pub(super) seats: SeatSet,
    originals: usize,
}

impl Side {
    /// How many computed it independently. A copy is no second witness.
    pub(super) fn witnesses(&self) -> usize {
        self.originals.max(1)
    }
}

impl Ballot {
    /// False if this peer has a claim already.
    pub(super) fn add(&mut self, member: &Member, roster: &Roster, hash: Hash) -> bool {
        if self.has(member.id()) {
            return false;
        }
        // One seat is one witness, however often it changes hands. An adopted one is its lender's.
        let own: SeatSet =
            member.seats.iter().filter(|&seat| roster.lender(seat).is_none()).collect();
        let seats = if own.is_empty() { member.seats } else { own };
        self.claims.retain(|claim| !claim.seats.intersects(seats));
        let claim =
            Claim { member: member.id(), hash, seats, is_copy: member.is_copy, is_checked: false };
        self.claims.reserve_exact(1);
        self.claims.insert(self.claims.partition_point(|it| it.member < claim.member), claim);
        true
    }

    pub(super) fn withdraw(&mut self, id: MemberId) {
        self.claims.retain(|claim| claim.member != id);
    }

    pub(super) fn len(&self) -> usize {
        self.claims.len()
    }

    pub(super) fn has(&self, id: MemberId) -> bool {
        self.place_of(id).is_some()
    }

    /// Everyone's, spectators' too.
    pub(super) fn hashes(&self) -> impl Iterator<Item = (MemberId, Hash)> {
        self.claims.iter().map(|claim| (claim.member, claim.hash))
    }

    pub(super) fn forget_spectators(&mut self, is_kept: impl Fn(MemberId) -> bool) {
        self.claims.retain(|claim| !claim.seats.is_empty() || is_kept(claim.member));
        self.claims.shrink_to_fit();
    }

    pub(super) fn is_checked_by(&self, id: MemberId) -> bool {
        self.place_of(id).is_some_and(|place| self.claims[place].is_checked)
    }

    pub(super) fn note_checked(&mut self, by: impl Iterator<Item = MemberId>) {
        for id in by {
            if let Some(place) = self.place_of(id) {
                self.claims[place].is_checked = true;
            }
        }
    }

    fn place_of(&self, id: MemberId) -> Option<usize> {
        self.claims.binary_search_by_key(&id, |claim| claim.member).ok()
    }

    /// The sides, the one with the most witnesses first. `amend` gives the hash that a player
    /// stands by now, or none to leave it out.
    pub(super) fn sides(&self, amend: impl Fn(MemberId, Hash) -> Option<Hash>) -> Vec<Side> {
        let mut sides: Vec<Side> = Vec::new();
        for claim in self.claims.iter().filter(|claim| !claim.seats.is_empty()) {
            let Some(hash) = amend(claim.member, claim.hash) else { continue };
            let index = sides.iter().position(|side| side.hash == hash).unwrap_or_else(|| {
                sides.push(Side { hash, members: Vec::new(), seats: SeatSet::EMPTY, originals: 0 });
                sides.len() - 1
            });
            let side = &mut sides[index];
            side.members.push(claim.member);
            side.seats.extend(claim.seats.iter());
            side.originals += usize::from(!claim.is_copy);
        }
        sides.sort_by_key(|side| (std::cmp::Reverse(side.witnesses()), side.seats.first()));
        sides
    }
}

/// The side that two or more witnesses put ahead of every other, of sides in their order.
pub(super) fn leader(sides: &[Side]) -> Option<&Side> {
    let second = sides.get(1).map_or(1, Side::witnesses);
    sides.first().filter(|first| first.witnesses() > second)
}
