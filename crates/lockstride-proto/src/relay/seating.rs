//! A room's members with the roster as it stands now. Turns carry its changes to the peers.

use std::time::Duration;

use super::context::Context;
use super::member::{Line, Member, Members};
use super::presence::has_joined;
use crate::refusal::Refusal;
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::wire::{Bar, Claim, Holder, MemberId, Roster, SeatRecord, seat_claims};

pub(super) struct Seating {
    pub(super) roster: Roster,
    pub(super) members: Members,
    started: bool,
}

impl Seating {
    /// Makes a member, without a connection, of everyone who holds a seat.
    pub(super) fn new(roster: Roster, started: bool, heard_at: Duration) -> Self {
        let mut members = Members::new();
        for (seat, record) in roster.iter() {
            let Some(holder) = record.holder else { continue };
            let member =
                members.entry(holder.member).or_insert_with(|| Member::new(holder, heard_at));
            member.seats.insert(seat);
            member.away |= record.info.status == SeatStatus::Dropped;
        }
        Self { roster, members, started }
    }

    pub(super) fn players(&self) -> impl Iterator<Item = &Member> {
        self.members.values().filter(|member| member.is_player())
    }

    pub(super) fn line(&mut self, id: MemberId) -> Option<&mut Line> {
        self.members.get_mut(&id)?.line.as_mut()
    }

    pub(super) fn taken_seats(&self) -> SeatSet {
        self.roster.seats_where(|record| record.holder.is_some())
    }

    pub(super) fn is_owner(&self, id: MemberId) -> bool {
        // A late joiner may sit down where an owner was, before ownership has passed on.
        let seat = &self.roster.seats[self.roster.owner.index()];
        seat.holder.is_some_and(|owner| owner.member == id)
            && (has_joined(seat.info.status) || !self.started)
    }

    /// Gives a newcomer all the seats that it claims, or none.
    pub(super) fn add(
        &mut self,
        holder: Holder,
        claims: &[Claim],
        now: Duration,
    ) -> Result<(), Refusal> {
        for (seat, claim) in seat_claims(claims, self.roster.seats.len() as u8, self.taken_seats())?
        {
            let record = &mut self.roster.seats[seat.index()];
            *record = SeatRecord { holder: Some(holder), info: claim.info(record.info.status) };
        }
        let mut member = Member::new(holder, now);
        member.seats = self.roster.seats_of(holder.member);
        self.members.insert(holder.member, member);
        self.pass_ownership();
        Ok(())
    }

    /// Hands a member's seats to the process that now has its token.
    pub(super) fn reincarnate(&mut self, holder: Holder) {
        let Some(member) = self.members.get_mut(&holder.member) else { return };
        member.holder = holder;
        for seat in member.seats.iter() {
            self.roster.seats[seat.index()].holder = Some(holder);
        }
    }

    /// Adds a seat that nobody holds to a member's.
    pub(super) fn hand_over(&mut self, seat: Seat, to: MemberId) {
        if let Some(member) = self.members.get_mut(&to) {
            member.seats.insert(seat);
            self.roster.seats[seat.index()].holder = Some(member.holder);
        }
    }

    /// Frees a member's seats. With a bar, it is told why and can't come back.
    pub(super) fn remove(&mut self, context: &mut Context, id: MemberId, bar: Option<Bar>) {
        let Some(member) = self.members.remove(&id) else { return };
        for seat in member.seats.iter() {
            let record = &mut self.roster.seats[seat.index()];
            record.holder = None;
            match (record.info.status, bar) {
                _ if !self.started => *record = SeatRecord::default(),
                (SeatStatus::Playing | SeatStatus::Resigned | SeatStatus::Dropped, Some(bar)) => {
                    record.info.status = bar.seat_status();
                }
                _ => {}
            }
        }
        if let Some(bar) = bar {
            if member.is_player() {
                self.roster.bar(id, bar);
            }
            if let Some(line) = member.line.filter(|_| !member.leaving) {
                context.refuse(line.connection, bar.refusal());
            }
        }
        self.pass_ownership();
    }

    pub(super) fn start(&mut self) {
        self.started = true;
        self.set_status(self.taken_seats(), SeatStatus::Playing, |_| true);
    }

    /// Changes those of the seats whose status passes the test.
    pub(super) fn set_status(
        &mut self,
        seats: SeatSet,
        status: SeatStatus,
        test: impl Fn(SeatStatus) -> bool,
    ) {
        for seat in seats.iter() {
            let info = &mut self.roster.seats[seat.index()].info;
            if test(info.status) {
                info.status = status;
            }
        }
    }

    /// The owner stays while it is there; then the lowest seat that is takes over.
    pub(super) fn pass_ownership(&mut self) {
        let can_own = |seat: Seat| {
            let record = &self.roster.seats[seat.index()];
            let member = record.holder.and_then(|holder| self.members.get(&holder.member));
            (has_joined(record.info.status) || !self.started)
                && member.is_some_and(|member| !member.away && !member.leaving)
        };
        if !can_own(self.roster.owner)
            && let Some(heir) = self.taken_seats().iter().find(|&seat| can_own(seat))
        {
            self.roster.owner = heir;
        }
    }
}
