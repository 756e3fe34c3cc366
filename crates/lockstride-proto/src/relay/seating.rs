//! A room's members with the roster as it stands now. Turns carry its changes to the peers.

use std::time::Duration;

use super::context::Context;
use super::member::{Attendance, Event, Member, Members, Readiness};
use super::policy::{self, has_joined};
use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::Violation;
use crate::lane::Urgency;
use crate::options::RoomOptions;
use crate::refusal::{Limited, Refusal};
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::wire::{
    Claim, Hello, Holder, Incarnation, RelayFrame, RelayMessage, Removal, Roster, SeatRecord,
    seat_claims,
};

pub(super) struct Seating {
    roster: Roster,
    pub(super) members: Members,
    has_started: bool,
}

impl Seating {
    pub(super) fn empty(seats: u8) -> Self {
        Self { roster: Roster::new(seats), members: Members::new(), has_started: false }
    }

    /// Makes a member, without a connection, of everyone who holds a seat in a running match.
    pub(super) fn rebuild(roster: Roster, heard_at: Duration) -> Self {
        let playing = roster.seats_with(SeatStatus::Playing);
        let dropped = roster.seats_with(SeatStatus::Dropped);
        let mut members = Members::new();
        for holder in roster.seats.iter().filter_map(|record| record.holder) {
            let seats = roster.seats_of(holder.member);
            let mut member = Member::new(holder, seats, heard_at);
            // One that plays another seat has only just adopted the dropped one.
            if seats.intersects(dropped) && !seats.intersects(playing) {
                member.on(Event::TimedOut);
            }
            members.insert(holder.member, member);
        }
        Self { roster, members, has_started: true }
    }

    pub(super) fn roster(&self) -> &Roster {
        &self.roster
    }

    pub(super) fn players(&self) -> impl Iterator<Item = &Member> {
        self.members.values().filter(|member| member.is_player())
    }

    pub(super) fn spectator_count(&self) -> usize {
        self.members.len() - self.players().count()
    }

    /// The seats whose peers hold the setup and are ready.
    pub(super) fn ready_seats(&self) -> SeatSet {
        let ready = self.players().filter(|member| member.readiness == Readiness::Ready);
        ready.flat_map(|member| member.seats.iter()).collect()
    }

    pub(super) fn is_owner(&self, id: MemberId) -> bool {
        let member = self.members.get(&id);
        member.is_some_and(|member| policy::is_owner(member, &self.roster, self.has_started))
    }

    /// Lets in a newcomer, or a member that is back. Says who it is, and whether it is another
    /// process than the member last was.
    pub(super) fn admit(
        &mut self,
        context: &mut Context,
        options: &RoomOptions,
        hello: &Hello,
    ) -> Result<(Holder, bool), Refusal> {
        let id = match hello.visit {
            Some(visit) => visit.token.member,
            None => MemberId(context.random()),
        };
        if let Some(why) = self.roster.removal_of(id) {
            return Err(why.refusal());
        }
        let member = self.members.get_mut(&id);
        if member.as_ref().is_some_and(|member| member.attendance() == Attendance::Leaving) {
            return Err(Refusal::Left);
        }
        let known = member.as_ref().map(|member| member.holder.incarnation);
        let generation = known.map_or(0, |known| known.generation);
        let incarnation = match hello.visit.and_then(|visit| visit.incarnation) {
            Some(resumed) if resumed.generation < generation => return Err(Refusal::Replaced),
            Some(resumed) => resumed,
            None => {
                Incarnation { generation: generation.saturating_add(1), nonce: context.random() }
            }
        };
        let holder = Holder { member: id, incarnation };
        if let Some(member) = member {
            // Its seats pass to the process that now has its token.
            member.holder = holder;
            for seat in member.seats.iter() {
                self.roster.seats[seat.index()].holder = Some(holder);
            }
        } else {
            self.add(context, options, holder, &hello.claims)?;
        }
        Ok((holder, known != Some(incarnation)))
    }

    /// Gives a newcomer all the seats that it claims, or none.
    fn add(
        &mut self,
        context: &Context,
        options: &RoomOptions,
        holder: Holder,
        claims: &[Claim],
    ) -> Result<(), Refusal> {
        if claims.is_empty() {
            if !options.spectators {
                return Err(Refusal::NoSpectators);
            }
            let spectators = self.spectator_count() as u64 + 1;
            Limited::Spectators.check(spectators, context.limits.spectators_per_room)?;
        } else if self.has_started && !options.late_join {
            return Err(Refusal::AlreadyStarted);
        }
        for (seat, claim) in seat_claims(claims, options.seats, self.roster.taken_seats())? {
            self.roster.seats[seat.index()].holder = Some(holder);
            self.describe(seat, claim);
        }
        let seats = self.roster.seats_of(holder.member);
        self.members.insert(holder.member, Member::new(holder, seats, context.now));
        self.pass_ownership();
        Ok(())
    }

    /// Adds a seat that nobody holds to a member's.
    pub(super) fn hand_over(&mut self, seat: Seat, to: MemberId) {
        if let Some(member) = self.members.get_mut(&to) {
            member.seats.insert(seat);
            self.roster.seats[seat.index()].holder = Some(member.holder);
        }
    }

    pub(super) fn describe(&mut self, seat: Seat, claim: &Claim) {
        let info = &mut self.roster.seats[seat.index()].info;
        *info = claim.info(info.status);
    }

    /// Frees a member's seats. It may come back as a newcomer.
    pub(super) fn remove(&mut self, id: MemberId) -> Option<Member> {
        let member = self.members.remove(&id)?;
        for seat in member.seats.iter() {
            let record = &mut self.roster.seats[seat.index()];
            if self.has_started {
                record.holder = None;
            } else {
                *record = SeatRecord::default();
            }
        }
        self.pass_ownership();
        Some(member)
    }

    /// Frees a member's seats, and tells it why. A player can't come back.
    pub(super) fn remove_for_good(&mut self, context: &mut Context, id: MemberId, why: Removal) {
        let Some(member) = self.remove(id) else { return };
        self.set_status(member.seats, why.seat_status(), has_been_played);
        if member.is_player() {
            self.roster.note_removal(id, why);
        }
        if let Some(line) = member.line()
            && member.attendance() != Attendance::Leaving
        {
            context.refuse(line.connection, why.refusal());
        }
    }

    pub(super) fn start(&mut self) {
        self.has_started = true;
        self.join(self.roster.taken_seats());
    }

    /// These seats' peers have caught up, and play them from the next turn on.
    pub(super) fn join(&mut self, seats: SeatSet) {
        self.set_status(seats, SeatStatus::Playing, |status| !has_joined(status));
    }

    pub(super) fn resign(&mut self, seats: SeatSet) {
        self.set_status(seats, SeatStatus::Resigned, |_| true);
    }

    /// The match goes on without these seats' peers. They keep their seats, and may come back.
    pub(super) fn drop_seats(&mut self, context: &mut Context, seats: SeatSet, room_name: &str) {
        let mut never_joined = Vec::new();
        for member in self.members.values_mut().filter(|member| member.seats.intersects(seats)) {
            member.on(Event::TimedOut);
            context.log(room_name, format!("seats {:?} were dropped", member.seats));
            if !member.seats.iter().any(|seat| has_been_played(self.roster.status(seat))) {
                never_joined.push(member.id());
            }
        }
        self.set_status(seats, SeatStatus::Dropped, |status| status == SeatStatus::Playing);
        // Their seats are free again, and they may ask for them anew.
        for id in never_joined {
            if let Some(line) = self.remove(id).as_ref().and_then(Member::line) {
                context.close(line.connection);
            }
        }
        self.pass_ownership();
    }

    /// The owner stays while it may; then the lowest seat that may takes over.
    fn pass_ownership(&mut self) {
        let may_own = |seat: Seat| {
            let member = self.roster.holder(seat).and_then(|it| self.members.get(&it.member));
            member.is_some_and(|it| policy::may_own(it, seat, &self.roster, self.has_started))
        };
        if !may_own(self.roster.owner)
            && let Some(heir) = self.roster.taken_seats().iter().find(|&seat| may_own(seat))
        {
            self.roster.owner = heir;
        }
    }

    /// Gives the members, with the roster to judge them by.
    pub(super) fn members_mut(&mut self) -> (impl Iterator<Item = &mut Member>, &Roster) {
        (self.members.values_mut(), &self.roster)
    }

    pub(super) fn tell_all(&mut self, context: &mut Context, message: &RelayMessage) {
        for member in self.members.values_mut() {
            member.send(context, message);
        }
    }

    pub(super) fn tell_subscribers(&mut self, now: Duration, frame: &RelayFrame) {
        for member in self.members.values_mut().filter(|member| member.is_subscribed()) {
            member.push(now, frame, Urgency::Pressing);
        }
    }

    /// Changes those of the seats whose status passes the test.
    fn set_status(&mut self, seats: SeatSet, status: SeatStatus, test: fn(SeatStatus) -> bool) {
        for seat in seats.iter() {
            let info = &mut self.roster.seats[seat.index()].info;
            if test(info.status) {
                info.status = status;
            }
        }
    }

    pub(super) fn check_invariants(&self, has_started: bool) -> Result<(), Violation> {
        invariant!(self.has_started == has_started, "a room and its seats disagree on the start");
        for (seat, record) in self.roster.iter() {
            let status = record.info.status;
            let mut holders = self.members.values().filter(|member| member.seats.contains(seat));
            let member = holders.next();
            invariant!(
                member.map(|member| member.holder) == record.holder && holders.next().is_none(),
                "{seat} doesn't have the one holder that the roster names"
            );
            invariant!(has_started || status == SeatStatus::Open, "{seat} is {status} in a lobby");
            invariant!(
                status != SeatStatus::Playing
                    || member.is_some_and(|member| member.attendance() != Attendance::Dropped),
                "{seat} is playing, and nobody plays it"
            );
        }
        for (id, _) in &self.roster.removed {
            invariant!(!self.members.contains_key(id), "a member that was removed is back");
        }
        Ok(())
    }
}

/// Whether the game knows this seat's holder as one of its players.
fn has_been_played(status: SeatStatus) -> bool {
    has_joined(status) || status == SeatStatus::Dropped
}
