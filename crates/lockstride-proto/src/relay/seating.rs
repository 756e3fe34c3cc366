//! A room's members with the roster as it stands now. Turns carry its changes to the peers.

use std::time::Duration;

use super::context::Context;
use super::guest::{Credential, Guest};
use super::member::{Attendance, Event, Member, Members, Readiness};
use super::policy::{self, has_joined};
use crate::ids::{MemberId, RoomId};
use crate::invariant;
use crate::invariant::Violation;
use crate::lane::Urgency;
use crate::options::PauseBudget;
use crate::refusal::{Limited, Refusal};
use crate::seat::{Seat, SeatInfo, SeatSet, SeatStatus};
use crate::spectator::SpectatorId;
use crate::text::distinct_name;
use crate::transport::Address;
use crate::wire::{
    Claim, Holder, Incarnation, RelayFrame, RelayMessage, Removal, RoomInfo, Roster, SeatRecord,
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

    /// Makes a member, without a connection, of everyone who holds a seat in this roster.
    pub(super) fn rebuild(roster: Roster, has_started: bool, heard_at: Duration) -> Self {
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
        members.extend(roster.referee.map(|it| (it.member, Member::referee(it, heard_at))));
        Self { roster, members, has_started }
    }

    pub(super) fn roster(&self) -> &Roster {
        &self.roster
    }

    pub(super) fn players(&self) -> impl Iterator<Item = &Member> {
        self.members.values().filter(|member| member.is_player())
    }

    /// Whether or not it is there.
    pub(super) fn referee(&self) -> Option<&Member> {
        self.members.get(&self.roster.referee?.member)
    }

    pub(super) fn spectator_count(&self) -> usize {
        self.members.values().filter(|member| member.is_spectator()).count()
    }

    /// What the player of this seat has used, on all its seats together.
    pub(super) fn pauses_used_by(&self, seat: Seat) -> PauseBudget {
        let held = self.roster.holder(seat).map(|holder| self.roster.seats_of(holder.member));
        let mut seats = held.unwrap_or_default();
        seats.insert(seat);
        let used = seats.iter().map(|seat| self.roster.pauses_used[seat.index()]);
        used.fold(PauseBudget::default(), PauseBudget::plus)
    }

    pub(super) fn use_pauses(&mut self, seat: Seat, amount: PauseBudget) {
        let used = &mut self.roster.pauses_used[seat.index()];
        *used = used.plus(amount);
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
        room: &RoomInfo,
        guest: &Guest,
    ) -> Result<(Holder, bool), Refusal> {
        let Guest { hello, address, credential, .. } = guest;
        let id = guest.member_in(room.id).unwrap_or_else(|| MemberId(context.random()));
        let key = match hello.visit.filter(|_| *credential == Credential::Key) {
            Some(visit) => {
                let listed =
                    self.members.get(&id).map(|it| it.holder.key).or(self.roster.key_of(id));
                if listed.is_some_and(|key| key != visit.key) {
                    return Err(Refusal::WrongToken);
                }
                visit.key
            }
            None => context.secret.token(room.id, id).signer().key(),
        };
        // Whoever has left a lobby may come again, and with a ticket it is the same member.
        if !self.has_started && hello.visit.is_none() {
            self.roster.removed.retain(|&removed| removed != (id, Removal::Left));
        }
        if let Some(why) = self.roster.removal_of(id) {
            return Err(why.refusal());
        }
        let member = self.members.get(&id);
        if member.is_some_and(|member| member.attendance() == Attendance::Leaving) {
            return Err(Refusal::Left);
        }
        let lent = self.roster.seats_lent_by(id);
        let lender = lent.first().and_then(|seat| self.roster.lender(seat));
        let known = member.map(|member| member.holder).or(lender).map(|it| it.incarnation);
        if known.is_none() {
            guest.admission.allows_newcomer(hello)?;
        }
        // A ban spares those who have seats, as players may share an address.
        if known.is_none() && self.roster.bans.contains(&context.secret.ban(room.id, *address)) {
            return Err(Refusal::Kicked);
        }
        // A referee that takes another's place goes on with its count, which keeps that one out.
        let replaced = self.roster.referee.filter(|_| hello.is_referee).map(|it| it.incarnation);
        let generation = known.or(replaced).map_or(0, |known| known.generation);
        let incarnation = match hello.visit.and_then(|visit| visit.incarnation) {
            Some(resumed) if resumed.generation < generation => return Err(Refusal::Replaced),
            Some(resumed) => resumed,
            None => {
                Incarnation { generation: generation.saturating_add(1), nonce: context.random() }
            }
        };
        let holder = Holder { member: id, incarnation, key };
        for seat in lent.iter() {
            self.give_back(context, seat);
        }
        if let Some(member) = self.members.get_mut(&id) {
            // Its seats pass to the process that now has its token.
            member.holder = holder;
            for seat in member.seats.iter() {
                self.roster.seats[seat.index()].holder = Some(holder);
            }
            if member.is_referee() {
                self.roster.referee = Some(holder);
            }
        } else if hello.is_referee {
            self.appoint(context, holder);
        } else {
            self.add(context, room, holder, guest)?;
        }
        Ok((holder, known != Some(incarnation)))
    }

    /// Makes a newcomer the referee, in place of any other.
    fn appoint(&mut self, context: &mut Context, holder: Holder) {
        let former =
            self.roster.referee.replace(holder).and_then(|it| self.members.remove(&it.member));
        if let Some(line) = former.as_ref().and_then(Member::line) {
            context.refuse(line.connection, Refusal::Replaced);
        }
        self.members.insert(holder.member, Member::referee(holder, context.now));
    }

    /// Gives a newcomer all the seats that it claims, or none.
    fn add(
        &mut self,
        context: &mut Context,
        room: &RoomInfo,
        holder: Holder,
        guest: &Guest,
    ) -> Result<(), Refusal> {
        let hello = &guest.hello;
        let (claims, options) = (&hello.claims, &room.options);
        if claims.is_empty() {
            if !options.spectators {
                return Err(Refusal::NoSpectators);
            }
            let spectators = self.spectator_count() as u64 + 1;
            Limited::Spectators.check(spectators, context.limits.spectators_per_room)?;
        } else if self.has_started && !options.late_join {
            return Err(Refusal::AlreadyStarted);
        }
        for claim in claims {
            self.free_saved_seat(claim, &room.saved_names);
        }
        let taken = self.roster.taken_seats();
        for (seat, claim) in seat_claims(claims, options.seats, taken, &room.saved_names)? {
            let record = &mut self.roster.seats[seat.index()];
            record.holder = Some(holder);
            record.info.identity = guest.ticket().map(|ticket| ticket.identity.clone());
            self.describe(seat, claim);
        }
        let seats = self.roster.seats_of(holder.member);
        let mut member = Member::new(holder, seats, context.now);
        member.chosen_seats = claims.iter().filter_map(|claim| claim.seat).collect();
        if seats.is_empty() {
            member.spectator_name = distinct_name(&hello.spectator_name, self.names());
        }
        if let Some(spectator) = member.as_spectator() {
            self.tell_all(context, &RelayMessage::SpectatorCame(spectator));
        }
        self.members.insert(holder.member, member);
        self.pass_ownership();
        Ok(())
    }

    /// In a lobby, moves a stranger who happened to get the seat that this player had in the save.
    fn free_saved_seat(&mut self, claim: &Claim, saved_names: &[String]) {
        let is_theirs = |(_, name): &(_, &String)| !name.is_empty() && **name == claim.name;
        let Some(((seat, record), _)) = self.roster.iter().zip(saved_names).find(is_theirs) else {
            return;
        };
        let free = self.roster.seats_where(|record| record.holder.is_none()).first();
        let stranger = record.holder.filter(|_| record.info.name != claim.name);
        if let (Some(free), Some(stranger), None) = (free, stranger, claim.seat)
            && let Some(stranger) = self.members.get_mut(&stranger.member)
            && !stranger.chosen_seats.contains(seat)
            && !self.has_started
        {
            stranger.seats.remove(seat);
            stranger.seats.insert(free);
            self.roster.seats.swap(seat.index(), free.index());
            if self.roster.owner == seat {
                self.roster.owner = free;
            }
        }
    }

    /// Takes a seat from its dropped holder, for another to adopt. Its first player stays the
    /// lender, however often it is passed on.
    pub(super) fn lend(&mut self, context: &mut Context, seat: Seat) {
        let record = &mut self.roster.seats[seat.index()];
        record.lender = record.lender.or(record.holder);
        let member = record.holder.and_then(|holder| self.members.get(&holder.member));
        // A silent peer that wakes then says hello again, which takes the seat back.
        if let Some(line) = member.and_then(Member::line) {
            context.close(line.connection);
        }
        self.vacate(context, seat);
    }

    /// Returns an adopted seat to its lender, who plays it again once it has caught up.
    fn give_back(&mut self, context: &mut Context, seat: Seat) {
        let Some(lender) = self.roster.seats[seat.index()].lender.take() else { return };
        self.vacate(context, seat);
        self.members.entry(lender.member).or_insert_with(|| {
            let mut member = Member::new(lender, SeatSet::EMPTY, context.now);
            member.on(Event::TimedOut);
            member
        });
        self.hand_over(seat, lender.member);
        self.roster.seats[seat.index()].info.status = SeatStatus::Dropped;
        self.pass_ownership();
    }

    /// Takes one seat from its holder. If that was its last, it is known only as a lender.
    fn vacate(&mut self, context: &mut Context, seat: Seat) {
        let Some(holder) = self.roster.seats[seat.index()].holder.take() else { return };
        let Some(member) = self.members.get_mut(&holder.member) else { return };
        member.seats.remove(seat);
        if member.seats.is_empty()
            && let Some(line) = self.members.remove(&holder.member).as_ref().and_then(Member::line)
        {
            context.close(line.connection);
        }
    }

    /// Adds a seat that nobody holds to a member's.
    pub(super) fn hand_over(&mut self, seat: Seat, to: MemberId) {
        if let Some(member) = self.members.get_mut(&to) {
            member.seats.insert(seat);
            self.roster.seats[seat.index()].holder = Some(member.holder);
        }
    }

    pub(super) fn describe(&mut self, seat: Seat, claim: &Claim) {
        self.roster.seats[seat.index()].info.name.clear();
        let name = distinct_name(&claim.name, self.names());
        let info = &mut self.roster.seats[seat.index()].info;
        *info = SeatInfo { name, identity: info.identity.take(), ..claim.info(info.status) };
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let players = self.roster.seats.iter().map(|record| record.info.name.as_str());
        players.chain(self.members.values().map(|member| member.spectator_name.as_str()))
    }

    /// Lets no newcomer in from this address, and removes those who watch from it.
    pub(super) fn ban(&mut self, context: &mut Context, room: RoomId, address: Address) {
        let ban = context.secret.ban(room, address);
        if !self.roster.bans.contains(&ban) {
            self.roster.note_ban(ban);
        }
        let there = self.members.values().filter(|member| member.address == Some(address));
        let spectators: Vec<_> = there.filter(|it| it.is_spectator()).map(Member::id).collect();
        for id in spectators {
            self.remove_for_good(context, id, Removal::Kicked);
        }
    }

    /// Frees the seats of a lobby's players who are not connected. The owner's are kept for this
    /// long, as it may be reloading. Says whether any were freed.
    pub(super) fn remove_absent(&mut self, context: &mut Context, patience: Duration) -> bool {
        let is_gone = |member: &&Member| {
            let is_awaited = self.is_owner(member.id()) && context.now - member.heard_at < patience;
            member.line().is_none() && !is_awaited
        };
        let gone: Vec<_> = self.players().filter(is_gone).map(Member::id).collect();
        for &id in &gone {
            self.remove(context, id);
        }
        !gone.is_empty()
    }

    /// Frees a member's seats, but for those that go back to a lender. It may come back as a
    /// newcomer.
    pub(super) fn remove(&mut self, context: &mut Context, id: MemberId) -> Option<Member> {
        let member = self.members.remove(&id)?;
        if !member.is_player() {
            self.tell_all(context, &RelayMessage::SpectatorWent(SpectatorId(id)));
        }
        for seat in member.seats.iter() {
            let record = &mut self.roster.seats[seat.index()];
            if record.lender.is_some() {
                self.give_back(context, seat);
            } else if self.has_started {
                record.holder = None;
            } else {
                *record = SeatRecord::default();
            }
        }
        self.pass_ownership();
        Some(member)
    }

    /// Frees a member's seats, and tells it why. Its token is dead from then on.
    pub(super) fn remove_for_good(&mut self, context: &mut Context, id: MemberId, why: Removal) {
        let lent = self.roster.seats_lent_by(id);
        for seat in lent.iter() {
            self.roster.seats[seat.index()].lender = None;
        }
        let member = self.remove(context, id);
        // Spectators could otherwise crowd the kicked out of the roster's memory.
        if why == Removal::Kicked || member.as_ref().is_some_and(Member::is_player) {
            self.roster.note_removal(id, why);
        }
        let Some(member) = member else { return };
        let freed = member.seats.iter().filter(|&seat| self.roster.holder(seat).is_none());
        self.set_status(freed.collect(), why.seat_status(), has_been_played);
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
        self.pass_ownership();
    }

    pub(super) fn resign(&mut self, seats: SeatSet) {
        self.set_status(seats, SeatStatus::Resigned, |_| true);
        self.pass_ownership();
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
            if let Some(line) = self.remove(context, id).as_ref().and_then(Member::line) {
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
            invariant!(
                record.lender.is_none_or(|lender| {
                    record.holder.is_some_and(|holder| holder.member != lender.member)
                }),
                "{seat} is lent, and no other peer holds it"
            );
            invariant!(has_started || status == SeatStatus::Open, "{seat} is {status} in a lobby");
            invariant!(
                status != SeatStatus::Playing
                    || member.is_some_and(|member| member.attendance() != Attendance::Dropped),
                "{seat} is playing, and nobody plays it"
            );
        }
        let referees = self.members.values().filter(|it| it.is_referee() && !it.is_player());
        invariant!(
            referees.map(|it| it.holder).eq(self.roster.referee),
            "the referee is not the one that the roster names"
        );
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
