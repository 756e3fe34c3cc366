//! The room of a member who comes back: found, or handed back by its peers.

use super::{Entry, MAX_ENDED, Rooms, Slot};
use crate::ids::{RoomFamily, RoomId};
use crate::keys::PublicKey;
use crate::refusal::Refusal;
use crate::relay::admission::Admission;
use crate::relay::connections::Connections;
use crate::relay::context::Context;
use crate::relay::guest::{Credential, Guest};
use crate::relay::names::Origin;
use crate::relay::rebuild::Rebuild;
use crate::relay::room::Room;
use crate::transport::Address;
use crate::wire::{Visit, Whereabouts};

/// How often one player can have the same claim given up.
const MAX_APPEALS: usize = 3;

impl Rooms {
    pub(super) fn find_or_rebuild(
        &mut self,
        context: &mut Context,
        guest: &Guest,
        visit: Visit,
    ) -> Result<RoomId, Refusal> {
        let id = visit.room;
        let term = visit.term();
        if let Some(Entry { slot: Slot::Open(room), .. }) = self.entries.get(&id)
            && room.is_superseded(context.now, term)
            && !guest.is_known_to(room.roster())
        {
            // Anybody can claim a later term. One who has joined since tries again.
            return Err(Refusal::WrongToken);
        }
        self.close_if(context, id, |room, now| room.is_superseded(now, term));
        if let Some(maker) = self.take_appeal(guest, visit) {
            self.close_if(context, id, |_, _| true);
            let rebuild = Rebuild::after_appeal(id, context.now);
            self.add(context, id, Slot::Rebuilding(Box::new(rebuild)), maker)?;
        }
        match self.entries.get(&id).map(|entry| &entry.slot) {
            Some(Slot::Open(room)) if room.is_outdated_fork(term) => {
                return Err(Refusal::WrongToken);
            }
            Some(_) => return Ok(id),
            None => {}
        }
        let has_token = guest.credential == Credential::Token;
        if let Some(successor) =
            self.open_room_of(id.family()).filter(|_| has_token && !visit.has_started)
        {
            return Ok(successor);
        }
        if self.ended.contains(&id) {
            return Err(Refusal::MatchOver);
        }
        if !has_token && !self.would_take(context, id) {
            return Err(Refusal::WrongToken);
        }
        if !has_token {
            guest.admission.allows_newcomer(&guest.hello)?;
        }
        let rebuild = Rebuild::new(id, context.now);
        self.add(context, id, Slot::Rebuilding(Box::new(rebuild)), guest.address)?;
        Ok(id)
    }

    /// A claim is handed back anew for a player who has more of the match's own history, as that player
    /// would never vote for it. So is a fork, for one who has a later term. Gives the room's maker if so.
    fn take_appeal(&mut self, guest: &Guest, visit: Visit) -> Option<Address> {
        let Entry { slot: Slot::Open(room), maker, .. } = self.entries.get(&visit.room)? else {
            return None;
        };
        let Whereabouts::Open(Some(claim)) = room.whereabouts() else { return None };
        let appeal = (visit.room, visit.member, claim.from);
        let is_player =
            room.roster().key_of(visit.member).is_some() && guest.is_known_to(room.roster());
        let has_more = claim.term == 0 && visit.mark > claim.from;
        let is_heard = (has_more || room.is_outdated_fork(visit.term()))
            && is_player
            && !room.has_ended()
            && self.appeals.iter().filter(|&&it| it == appeal).count() < MAX_APPEALS;
        is_heard.then(|| {
            self.appeals.push_front(appeal);
            self.appeals.truncate(MAX_ENDED);
            *maker
        })
    }

    /// The room that has come of a lobby with the same start of its id.
    fn open_room_of(&self, family: RoomFamily) -> Option<RoomId> {
        let mut relatives = self.entries.range(family.ids());
        relatives.find(|(_, entry)| matches!(entry.slot, Slot::Open(_))).map(|(&id, _)| id)
    }

    /// Opens the room that was handed back, and lets in everyone who waited for it.
    pub(super) fn open_rebuilt(
        &mut self,
        context: &mut Context,
        connections: &mut Connections,
        rebuild: Rebuild,
        maker: Address,
    ) {
        let (room, guests) = rebuild.finish(context);
        let opened = match room {
            Some(room) if guests.iter().any(|it| may_bring(it, &room, context.signer.key())) => {
                self.restore(context, room, maker)
            }
            Some(_) => Err(Refusal::WrongRoom),
            None => Err(Refusal::MatchGone),
        };
        for guest in guests {
            let connection = guest.connection;
            let entered = opened.clone().and_then(|id| self.enter(context, connections, id, guest));
            if let Err(refusal) = entered {
                context.refuse(connection, refusal);
            }
        }
    }

    /// Adds a room that was handed back, and says which room its peers are to enter.
    fn restore(
        &mut self,
        context: &mut Context,
        room: Room,
        maker: Address,
    ) -> Result<RoomId, Refusal> {
        let (id, name) = (room.info().id, room.info().name.clone());
        match self.open_room_of(id.family()) {
            // Others have handed the same room back already.
            Some(relative) if !room.has_started() => return Ok(relative),
            // They had missed its start. They come back with their tokens, which then lead here.
            Some(relative) => self.close_lobby(context, relative, None),
            None if !room.has_started() && self.refuses_new_rooms => return Err(Refusal::Draining),
            None => {}
        }
        let origin = match room.has_started() {
            // Anybody can make a match of any name on a relay of their own.
            _ if !id.family().is_of(context.signer.key()) => Origin::Made,
            true => Origin::RebuiltMatch,
            false => Origin::ReopenedLobby,
        };
        self.add(context, id, Slot::Open(Box::new(room)), maker)?;
        self.names.lock().add(context.now, &name, id, origin);
        self.close_displaced(context);
        Ok(id)
    }
}

/// A ticket for one room brings no other to a relay, where it would take that one's name.
fn may_bring(guest: &Guest, room: &Room, relay: PublicKey) -> bool {
    match &guest.admission {
        _ if guest.credential == Credential::Token && room.is_all_by(relay) => true,
        Admission::Open => true,
        Admission::Ticket(ticket) => ticket.room == room.info().name,
        Admission::Fault(_) => false,
    }
}
