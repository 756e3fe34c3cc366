//! All of a relay's rooms: leading each connection to its own, and waking each room in time.

mod making;
mod restoring;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use tracing::span::EnteredSpan;

use super::connections::Connections;
use super::context::{Context, Duty};
use super::guest::{Credential, Guest};
use super::names::Names;
use super::rebuild::Rebuild;
use super::room::Room;
use super::secret::equal;
use super::shared::Shared;
use crate::ids::{MemberId, RoomFamily, RoomId};
use crate::invariant;
use crate::invariant::Violation;
use crate::refusal::{Limited, Refusal};
use crate::transport::{Address, Channel, ConnectionId};
use crate::wire::{Answer, Point, RelayMessage, RoomInfo, Site, Whereabouts};

/// Whatever a room asks for, this much time passes before it is advanced again.
const SHORTEST_SLEEP: Duration = Duration::from_micros(100);

/// How many finished matches are remembered, and how many appeals.
const MAX_ENDED: usize = 4096;

#[derive(Default)]
pub(super) struct Rooms {
    entries: BTreeMap<RoomId, Entry>,
    names: Shared<Names>,
    /// Each room's `wake`, the earliest first.
    schedule: BTreeSet<(Duration, RoomId)>,
    refuses_new_rooms: bool,
    /// It takes no match back either.
    has_quit: bool,
    /// A player who missed the end must not bring such a match back from its journal.
    ended: VecDeque<RoomId>,
    /// Who has had which claim given up.
    appeals: VecDeque<(RoomId, MemberId, Point)>,
}

struct Entry {
    slot: Slot,
    /// Whose limit it counts against.
    maker: Address,
    wake: Duration,
}

enum Slot {
    /// A token has named a room that this relay doesn't have, and its peers hand it back.
    Rebuilding(Box<Rebuild>),
    Open(Box<Room>),
}

/// What a relay that shuts down ends at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Closing {
    Lobbies,
    Everything,
}

impl Rooms {
    /// Those of another shard of the same relay.
    pub(super) fn for_shard(&self) -> Self {
        Self { names: self.names.clone(), ..Self::default() }
    }

    /// That of the room with this name, on any shard, or the one that a host's name spells out.
    pub(super) fn family_named(&self, context: &Context, name: &str) -> Option<RoomFamily> {
        let room = self.names.lock().find(name);
        room.map(RoomId::family).or_else(|| context.secret.family_named(name))
    }

    /// Leads a new connection to the room that its hello asks for.
    pub(super) fn greet(
        &mut self,
        context: &mut Context,
        connections: &mut Connections,
        guest: Guest,
    ) -> Result<(), Refusal> {
        if self.has_quit {
            return Err(Refusal::HostQuit);
        }
        if guest.address == Address::OWN {
            context.lead = None;
        }
        // One that has only a token and an old invite asks no question.
        if let Some(visit) = guest.hello.visit.filter(|it| context.lead_to(it.room).is_some()) {
            let answer = context.answer(visit.room, Whereabouts::Gathering(0));
            context.send_message(guest.connection, &RelayMessage::Answer(answer));
        }
        let id = match (guest.hello.visit, guest.credential) {
            (None, _) => self.find_or_make(context, &guest)?,
            (Some(visit), Credential::None) if self.may_have_moved_in(visit.room) => {
                context
                    .send_message(guest.connection, &RelayMessage::Challenge(context.signer.key()));
                return Ok(());
            }
            (Some(_), Credential::None) => return Err(Refusal::WrongToken),
            (Some(visit), _) => self.find_or_rebuild(context, &guest, visit)?,
        };
        if guest.address == Address::OWN && context.duty.is_hosting() {
            context.duty = Duty::Hosting(Some(id.family()));
        }
        self.enter(context, connections, id, guest)
    }

    /// Says whether it has this member's match, which has come as far as this term.
    pub(super) fn answer(
        &mut self,
        context: &mut Context,
        from: Address,
        (room, member, term): (RoomId, MemberId, u32),
        lead: Option<Site>,
    ) -> Answer {
        if from == Address::OWN && context.duty.is_hosting() {
            context.duty = Duty::Hosting(Some(room.family()));
            context.lead = lead.map(|site| (room, site));
            if context.lead.is_some() {
                self.close_if(context, room, Room::is_deserted);
            }
        }
        let whereabouts = match self.entries.get(&room).map(|entry| &entry.slot) {
            Some(Slot::Rebuilding(rebuild)) => {
                Whereabouts::Gathering(rebuild.players_beside(member))
            }
            Some(Slot::Open(open))
                if !open.is_superseded(context.now, term) && !open.is_outdated_fork(term) =>
            {
                open.whereabouts()
            }
            _ if self.ended.contains(&room) => Whereabouts::Over,
            _ if self.would_take(context, room) => Whereabouts::Gathering(0),
            _ => Whereabouts::Unwilling,
        };
        context.answer(room, whereabouts)
    }

    /// Whether it would take this match over from another relay.
    fn would_take(&self, context: &Context, room: RoomId) -> bool {
        let is_its_duty = match context.duty {
            Duty::Dedicated => context.gate.lock().has_place_for_room(&context.limits),
            Duty::Hosting(family) => family == Some(room.family()),
        };
        is_its_duty && !self.refuses_new_rooms
    }

    /// Whether it has this room, and another relay may have made its tokens.
    fn may_have_moved_in(&self, room: RoomId) -> bool {
        self.entries.get(&room).is_some_and(|entry| match &entry.slot {
            Slot::Open(room) => room.whereabouts() != Whereabouts::Open(None),
            Slot::Rebuilding(_) => true,
        })
    }

    /// Sends every match on that has somewhere to go.
    pub(super) fn hand_on(&mut self, context: &mut Context) {
        let mut gone = Vec::new();
        for (&id, entry) in &mut self.entries {
            if let Slot::Open(room) = &mut entry.slot
                && room.hand_on(context, None)
            {
                gone.push(id);
            }
        }
        for id in gone {
            self.remove(context, id);
        }
    }

    pub(super) fn receive(
        &mut self,
        context: &mut Context,
        id: RoomId,
        from: ConnectionId,
        channel: Channel,
        message: &[u8],
    ) -> Result<(), Refusal> {
        let _span = span(id);
        if channel == Channel::Datagram
            && let Some(Entry { slot: Slot::Open(room), wake, .. }) = self.entries.get_mut(&id)
        {
            let due = room.receive_datagram(context, from, message)?;
            if due < *wake {
                self.wake_at(id, due.max(context.now));
            }
            return Ok(());
        }
        match self.wake_at(id, context.now) {
            Some(Slot::Open(room)) => room.receive_message(context, from, message),
            Some(Slot::Rebuilding(rebuild)) if channel == Channel::Stream => {
                rebuild.receive(context, from, message)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn connection_lost(
        &mut self,
        context: &mut Context,
        id: RoomId,
        lost: ConnectionId,
    ) {
        let _span = span(id);
        match self.wake_at(id, context.now) {
            Some(Slot::Open(room)) => room.connection_lost(context, lost),
            Some(Slot::Rebuilding(rebuild)) => rebuild.connection_lost(lost),
            None => {}
        }
    }

    pub(super) fn next_wake(&self) -> Option<Duration> {
        self.schedule.first().map(|&(wake, _)| wake)
    }

    /// Advances the room that is most overdue. False if none is due.
    pub(super) fn advance_one(
        &mut self,
        context: &mut Context,
        connections: &mut Connections,
    ) -> bool {
        let now = context.now;
        let Some(&(_, id)) = self.schedule.first().filter(|(wake, _)| *wake <= now) else {
            return false;
        };
        let _span = span(id);
        let wake = match &mut self.entries.get_mut(&id).expect("a scheduled room exists").slot {
            Slot::Open(room) => room.advance(context),
            Slot::Rebuilding(rebuild) => rebuild.advance(context),
        };
        if let Some(wake) = wake {
            self.wake_at(id, if wake > now { wake } else { now + SHORTEST_SLEEP });
        } else if let Some(Entry { slot: Slot::Rebuilding(rebuild), maker, .. }) =
            self.remove(context, id)
        {
            self.open_rebuilt(context, connections, *rebuild, maker);
        }
        true
    }

    /// Refuses new rooms from now on.
    pub(super) fn shut_down(
        &mut self,
        context: &mut Context,
        connections: &Connections,
        closing: Closing,
    ) {
        self.refuses_new_rooms = true;
        self.has_quit |= closing == Closing::Everything;
        let mut doomed = BTreeSet::new();
        for (&id, entry) in &self.entries {
            let is_lobby = matches!(&entry.slot, Slot::Open(room) if !room.has_started());
            if is_lobby || closing == Closing::Everything {
                doomed.insert(id);
            }
        }
        let refusal = match closing {
            Closing::Lobbies => Refusal::Draining,
            Closing::Everything => Refusal::HostQuit,
        };
        for (id, connection) in connections.iter() {
            if connection.room.is_some_and(|room| doomed.contains(&room)) {
                context.refuse(id, refusal.clone());
            }
        }
        for id in doomed {
            self.remove(context, id);
        }
    }

    /// The listed rooms that their names lead to. A ticket names its room, so nobody is to look for one.
    pub(super) fn listed(&self, context: &Context) -> impl Iterator<Item = &Room> + use<'_> {
        let is_public = context.tickets.is_none() && !self.refuses_new_rooms;
        self.entries.iter().filter_map(move |(&id, entry)| {
            let Slot::Open(room) = &entry.slot else { return None };
            let RoomInfo { options, name, .. } = room.info();
            let is_listed = is_public && options.listing.is_some();
            (is_listed && self.names.lock().find(name) == Some(id)).then_some(&**room)
        })
    }

    /// Why it would make no room now, if that is so.
    pub(super) fn refusal_of_new_rooms(&self, context: &Context) -> Option<Refusal> {
        if self.refuses_new_rooms {
            return Some(Refusal::Draining);
        }
        let is_full = !context.gate.lock().has_place_for_room(&context.limits);
        is_full
            .then_some(Refusal::Limit { what: Limited::Rooms, limit: context.limits.rooms.into() })
    }

    pub(super) fn count(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn count_matches(&self) -> usize {
        let is_live = |entry: &&Entry| match &entry.slot {
            Slot::Open(room) => room.is_being_played(),
            Slot::Rebuilding(_) => true,
        };
        self.entries.values().filter(is_live).count()
    }

    fn enter(
        &mut self,
        context: &mut Context,
        connections: &mut Connections,
        id: RoomId,
        guest: Guest,
    ) -> Result<(), Refusal> {
        let _span = span(id);
        let connection = guest.connection;
        match self.wake_at(id, context.now).ok_or(Refusal::NoSuchRoom)? {
            Slot::Rebuilding(rebuild) => rebuild.add(context, guest)?,
            Slot::Open(room) => {
                check_entry(context, room, &guest)?;
                room.admit(context, &guest)?;
            }
        }
        connections.assign(connection, id, context.now);
        Ok(())
    }

    /// Closes this shard's lobbies whose invites lead elsewhere now, as nobody more could join them.
    pub(super) fn close_displaced(&mut self, context: &mut Context) {
        let displaced = self.names.lock().take_displaced(context.shard);
        for id in displaced {
            self.close_lobby(context, id, Some(Refusal::RoomExists));
        }
    }

    /// Forgets a room that is only what is left of a match.
    fn close_if(
        &mut self,
        context: &mut Context,
        id: RoomId,
        is_left_over: impl FnOnce(&Room, Duration) -> bool,
    ) {
        if let Some(Entry { slot: Slot::Open(room), .. }) = self.entries.get(&id)
            && is_left_over(room, context.now)
        {
            room.connections().for_each(|connection| context.close(connection));
            self.remove(context, id);
        }
    }

    /// Does nothing to a room whose match has started.
    fn close_lobby(&mut self, context: &mut Context, id: RoomId, why: Option<Refusal>) {
        let Some(Entry { slot: Slot::Open(room), .. }) = self.entries.get(&id) else { return };
        if room.has_started() {
            return;
        }
        for connection in room.connections() {
            match &why {
                Some(refusal) => context.refuse(connection, refusal.clone()),
                None => context.close(connection),
            }
        }
        self.remove(context, id);
    }

    fn wake_at(&mut self, id: RoomId, wake: Duration) -> Option<&mut Slot> {
        let entry = self.entries.get_mut(&id)?;
        self.schedule.remove(&(entry.wake, id));
        self.schedule.insert((wake, id));
        entry.wake = wake;
        Some(&mut entry.slot)
    }

    fn add(
        &mut self,
        context: &mut Context,
        id: RoomId,
        slot: Slot,
        maker: Address,
    ) -> Result<(), Refusal> {
        context.gate.lock().add_room(maker, &context.limits)?;
        self.entries.insert(id, Entry { slot, maker, wake: context.now });
        self.schedule.insert((context.now, id));
        Ok(())
    }

    fn remove(&mut self, context: &mut Context, id: RoomId) -> Option<Entry> {
        let entry = self.entries.remove(&id)?;
        self.schedule.remove(&(entry.wake, id));
        context.gate.lock().remove_room(entry.maker);
        if let Slot::Open(room) = &entry.slot {
            let name = &room.info().name;
            context.log(name, "closed".into());
            self.names.lock().remove(name, id);
            if room.has_ended() {
                self.ended.push_front(id);
                self.ended.truncate(MAX_ENDED);
            }
        }
        Some(entry)
    }

    pub(super) fn check_invariants(
        &mut self,
        context: &Context,
        connections: &Connections,
    ) -> Result<(), Violation> {
        let addresses: Vec<_> = connections.iter().map(|(_, it)| it.address).collect();
        let makers: Vec<_> = self.entries.values().map(|entry| entry.maker).collect();
        if context.shard.count == 1 {
            context.gate.lock().check_invariants(&addresses, &makers, &context.limits)?;
        }
        let is_at_home = |id: &RoomId| context.shard.is_home_of(id.family());
        invariant!(self.entries.keys().all(is_at_home), "a room is on the wrong shard");
        let wakes: BTreeSet<_> = self.entries.iter().map(|(&id, entry)| (entry.wake, id)).collect();
        invariant!(wakes == self.schedule, "the schedule doesn't list each room once");
        for (name, id) in self.names.lock().iter().filter(|(_, id)| is_at_home(id)) {
            let slot = self.entries.get(&id).map(|entry| &entry.slot);
            invariant!(
                matches!(slot, Some(Slot::Open(room)) if room.info().name == name),
                "the name {name:?} leads to no such room"
            );
        }
        let mut known = BTreeSet::new();
        for (&id, entry) in &mut self.entries {
            match &mut entry.slot {
                Slot::Rebuilding(rebuild) => known.extend(rebuild.connections().map(|it| (it, id))),
                Slot::Open(room) => {
                    known.extend(room.connections().map(|it| (it, id)));
                    room.check_invariants(context)?;
                }
            }
        }
        let routed = connections.iter().filter_map(|(id, connection)| Some((id, connection.room?)));
        invariant!(routed.eq(known), "the relay and its rooms disagree on who is connected");
        Ok(())
    }
}

/// Says in the trace which room a transition belongs to.
fn span(id: RoomId) -> EnteredSpan {
    tracing::debug_span!("room", id = %id).entered()
}

/// Who may enter: a peer of the same game that wants this room, and knows the password.
fn check_entry(context: &mut Context, room: &Room, guest: &Guest) -> Result<(), Refusal> {
    let info = room.info();
    // A token leads to its own room, whichever one the hello names.
    if guest.hello.room != info.name {
        return Err(Refusal::WrongRoom);
    }
    info.identity.admit(&guest.hello.identity)?;
    // A token shows that its holder once knew the password.
    if let Some(expected) = &info.password
        && !guest.is_known_to(room.roster())
    {
        let given = guest.hello.password.as_deref().unwrap_or_default();
        let is_right = equal(&RoomInfo::hash_password(info.id, given), expected);
        context.gate.lock().try_password(guest.address, is_right, context.now, &context.limits)?;
    }
    Ok(())
}
