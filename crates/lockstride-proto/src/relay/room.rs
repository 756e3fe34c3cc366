//! A room: its members and their connections, from the lobby to the end of the match.

use std::collections::BTreeMap;
use std::time::Duration;

use super::context::Context;
use super::member::{Line, Member, Members};
use super::play::Play;
use super::seating::Seating;
use super::transfers::Transfers;
use super::window::Window;
use crate::options::Identity;
use crate::refusal::{Limited, Refusal};
use crate::seat::SeatSet;
use crate::transport::{Channel, ConnectionId};
use crate::wire::{
    self, Bar, Charter, Hello, Holder, Incarnation, Ledger, Lobby, MemberId, Reply, Request,
    RoomId, Roster, Welcome,
};

/// The lobby is sent at most this often, however often it changes.
const LOBBY_INTERVAL: Duration = Duration::from_millis(50);
/// Time-outs are looked at this often; all that needs to be on time has a wake-up of its own.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// No honest peer lets a lane grow this long.
const MAX_LANE_BACKLOG: usize = 512 * 1024;

pub(super) struct Room {
    pub(super) charter: Charter,
    pub(super) seating: Seating,
    pub(super) transfers: Transfers,
    pub(super) play: Option<Play>,
    connections: BTreeMap<ConnectionId, MemberId>,
    lobby_due: Option<Duration>,
    occupied_at: Duration,
}

impl Room {
    pub(super) fn new(charter: Charter, now: Duration) -> Self {
        Self {
            seating: Seating::new(Roster::new(charter.options.seats), false, now),
            charter,
            transfers: Transfers::default(),
            play: None,
            connections: BTreeMap::new(),
            lobby_due: None,
            occupied_at: now,
        }
    }

    /// The room that a ledger describes, with all its players silent `since` then.
    pub(super) fn rebuild(
        context: &mut Context,
        ledger: Ledger,
        window: Window,
        since: Duration,
    ) -> Self {
        context.metrics.rebuilds += 1;
        context.log(&ledger.charter.name, format!("rebuilt with {} turns", ledger.turn));
        let mut room = Self::new(ledger.charter.clone(), context.now);
        room.seating = Seating::new(ledger.roster.clone(), true, since);
        room.play = Some(Play::resume(context, ledger, window, &mut room.seating));
        room
    }

    pub(super) fn id(&self) -> RoomId {
        self.charter.room
    }

    pub(super) fn name(&self) -> &str {
        &self.charter.name
    }

    pub(super) fn password(&self) -> Option<[u8; 16]> {
        self.charter.password
    }

    pub(super) fn has_started(&self) -> bool {
        self.play.is_some()
    }

    pub(super) fn is_being_played(&self) -> bool {
        let plays_on = |member: &Member| !member.away && !member.progress.finished;
        self.has_started() && self.seating.players().any(plays_on)
    }

    pub(super) fn check_identity(&self, peer: &Identity) -> Result<(), Refusal> {
        let room = &self.charter.identity;
        if room.game != peer.game {
            Err(Refusal::Game { room: room.game.clone(), peer: peer.game.clone() })
        } else if room.version != peer.version {
            Err(Refusal::Version { room: room.version, peer: peer.version })
        } else if room.rules_revision != peer.rules_revision {
            Err(Refusal::RulesRevision { room: room.rules_revision, peer: peer.rules_revision })
        } else {
            Ok(())
        }
    }

    pub(super) fn admit(
        &mut self,
        context: &mut Context,
        connection: ConnectionId,
        hello: Hello,
    ) -> Result<(), Refusal> {
        let id = hello.visit.map_or_else(|| MemberId(context.random()), |visit| visit.token.member);
        if let Some(bar) = self.seating.roster.bar_on(id) {
            return Err(bar.refusal());
        }
        let known = self.seating.members.get(&id);
        if known.is_some_and(|member| member.leaving) {
            return Err(Refusal::Left);
        }
        let known = known.map(|member| member.holder.incarnation);
        let generation = known.map_or(0, |known| known.generation);
        let resumed = hello.visit.and_then(|visit| visit.incarnation);
        let incarnation = match resumed {
            Some(resumed) if resumed.generation < generation => return Err(Refusal::Replaced),
            Some(resumed) => resumed,
            None => {
                Incarnation { generation: generation.saturating_add(1), nonce: context.random() }
            }
        };
        let holder = Holder { member: id, incarnation };
        match known {
            Some(_) => self.seating.reincarnate(holder),
            None => self.seat_newcomer(context, holder, &hello)?,
        }
        self.connect(context, connection, holder, known != Some(incarnation));
        Ok(())
    }

    pub(super) fn disconnect(&mut self, context: &mut Context, connection: ConnectionId) {
        let Some(id) = self.connections.remove(&connection) else { return };
        let Some(member) = self.seating.members.get_mut(&id) else { return };
        member.line = None;
        self.transfers.forget(id);
        // Only a seat in a running match is worth keeping for a return.
        let is_player = member.is_player();
        if !is_player || self.play.is_none() {
            self.seating.remove(context, id, None);
        }
        if is_player {
            self.touch_lobby(context.now);
        }
    }

    pub(super) fn receive(
        &mut self,
        context: &mut Context,
        connection: ConnectionId,
        channel: Channel,
        message: &[u8],
    ) -> Result<(), Refusal> {
        let Some(&id) = self.connections.get(&connection) else { return Ok(()) };
        let Some(member) = self.seating.members.get_mut(&id) else { return Ok(()) };
        let Some(line) = &mut member.line else { return Ok(()) };
        member.heard_at = context.now;
        line.bytes_up += message.len() as u64;
        let malformed = || Refusal::Invalid("a malformed message".into());
        if channel == Channel::Stream {
            return self.serve(context, id, wire::decode(message).ok_or_else(malformed)?);
        }
        line.lane.receive(context.now, message).map_err(|_| malformed())?;
        while let Some(line) = self.seating.line(id)
            && let Some(input) = line.lane.next_frame().map_err(|_| malformed())?
        {
            if let Some(play) = &mut self.play {
                play.take_input(context, &mut self.seating, id, input)?;
            }
        }
        Ok(())
    }

    /// Does all that is due, and says when to come back; never, if the room is finished with.
    pub(super) fn advance(&mut self, context: &mut Context) -> Option<Duration> {
        let now = context.now;
        if self.has_lost_its_state(now) {
            context.log(self.name(), "no player holds the newest state".into());
            self.connections.keys().for_each(|&connection| context.close(connection));
            return None;
        }
        let mut wake = now + POLL_INTERVAL;
        let is_explaining =
            self.seating.players().any(|player| self.transfers.has_case(player.id()));
        match &mut self.play {
            Some(play) => wake = wake.min(play.advance(context, &mut self.seating, is_explaining)),
            None => wake = wake.min(self.advance_lobby(context)),
        }
        let head = self.play.as_ref().map(Play::ledger);
        self.transfers.advance(context, &mut self.seating.members, &self.charter, head);
        for line in self.seating.members.values_mut().filter_map(|member| member.line.as_mut()) {
            wake = wake.min(line.transmit(context));
            if line.lane.backlog() > MAX_LANE_BACKLOG {
                context.close(line.connection);
            }
        }
        if !self.connections.is_empty() {
            self.occupied_at = now;
            return Some(wake);
        }
        let awaits_return =
            self.is_being_played() || self.seating.players().any(|player| player.away);
        (awaits_return && now - self.occupied_at < context.limits.idle_time).then_some(wake)
    }

    pub(super) fn touch_lobby(&mut self, now: Duration) {
        self.lobby_due.get_or_insert(now + LOBBY_INTERVAL);
    }

    /// The seats whose peers hold the setup and are ready.
    pub(super) fn ready_seats(&self) -> SeatSet {
        let ready = self.seating.players().filter(|member| member.has_setup && member.ready);
        ready.flat_map(|member| member.seats.iter()).collect()
    }

    pub(super) fn start(&mut self, context: &mut Context) {
        self.seating.start();
        let mut ledger = Ledger::new(self.charter.clone(), self.seating.roster.clone());
        context.secret.sign(&mut ledger);
        context.log(self.name(), format!("started with {} peers", self.seating.players().count()));
        broadcast(context, &mut self.seating.members, &Reply::Start(Box::new(ledger.clone())));
        self.play = Some(Play::start(context, ledger, &mut self.seating));
    }

    /// Whether the only states left are ones that the turns don't lead on from. The room is then
    /// given up, and its peers rebuild it from the best of those, as after a restart.
    fn has_lost_its_state(&self, now: Duration) -> bool {
        self.seating.players().all(|member| member.reloading || member.leaving)
            && self.seating.players().any(|member| member.stranded && member.is_present(now))
    }

    fn seat_newcomer(
        &mut self,
        context: &Context,
        holder: Holder,
        hello: &Hello,
    ) -> Result<(), Refusal> {
        let options = &self.charter.options;
        if !hello.claims.is_empty() {
            if self.has_started() && !options.late_join {
                return Err(Refusal::AlreadyStarted);
            }
        } else if options.spectators {
            let watching = self.seating.members.len() - self.seating.players().count();
            Limited::Spectators.check(watching as u64 + 1, context.limits.spectators_per_room)?;
        } else {
            return Err(Refusal::NoSpectators);
        }
        self.seating.add(holder, &hello.claims, context.now)
    }

    fn connect(
        &mut self,
        context: &mut Context,
        connection: ConnectionId,
        holder: Holder,
        is_new_process: bool,
    ) {
        let (now, started) = (context.now, self.has_started());
        let token = context.secret.token(self.id(), holder.member);
        let welcome =
            Welcome { token, incarnation: holder.incarnation, lobby: self.lobby(), started };
        let Some(member) = self.seating.members.get_mut(&holder.member) else { return };
        if let Some(older) = member.line.replace(Line::new(connection, now)) {
            self.connections.remove(&older.connection);
            match is_new_process {
                true => context.refuse(older.connection, Refusal::Replaced),
                false => context.close(older.connection),
            }
        }
        (member.heard_at, member.has_setup, member.stranded) = (now, false, false);
        if is_new_process && started {
            member.start_reloading();
        }
        member.reply(context, &Reply::Welcome(Box::new(welcome)));
        let place = member.seats.first().map_or("a spectator".into(), |seat| seat.to_string());
        context.log(&self.charter.name, format!("connection {connection} is {place}"));
        if member.is_player() {
            self.touch_lobby(now);
        }
        self.connections.insert(connection, holder.member);
        self.transfers.forget(holder.member);
    }

    fn serve(
        &mut self,
        context: &mut Context,
        id: MemberId,
        request: Request,
    ) -> Result<(), Refusal> {
        let now = context.now;
        let members = &mut self.seating.members;
        let Some(member) = members.get_mut(&id) else { return Ok(()) };
        let is_limited = matches!(request, Request::Control(_) | Request::Fetch { .. });
        if is_limited && member.line.as_mut().is_some_and(|line| !line.controls.spend(now, 1)) {
            let limit = wire::Control::PER_SECOND.into();
            return Err(Refusal::Limit { what: Limited::Messages, limit });
        }
        match request {
            Request::Control(control) => self.obey(context, id, control),
            Request::Ready { setup, ready } => {
                let was = (member.has_setup, member.ready);
                (member.has_setup, member.ready) = (setup == self.charter.setup.digest, ready);
                if member.is_player() && was != (member.has_setup, member.ready) {
                    self.touch_lobby(now);
                }
            }
            Request::Fetch { wanted, damaged } => {
                if wanted == wire::Wanted::Snapshot && self.play.is_some() {
                    member.start_reloading();
                }
                self.transfers.fetch(id, wanted, damaged, now);
            }
            Request::Got { blob, chunks } => self.transfers.got(members, id, (blob, chunks), now),
            Request::Offer(blob, info) => self.transfers.offer(id, blob, info),
            Request::Chunk { blob, index, packed } => {
                self.transfers.forward(context, members, id, (blob, index), packed)?;
            }
            Request::Order(order) => {
                if let Some(play) = &mut self.play {
                    play.take_order(now, &self.seating, id, order)?;
                }
            }
            Request::Trail(trail) if trail.len() > wire::MAX_HASH_LOG_BYTES => {
                return Err(Refusal::Invalid(format!("a trail of {} bytes", trail.len())));
            }
            Request::Trail(trail) => {
                if let Some(witnesses) = member.witnesses.take() {
                    self.transfers.open_case(now, members, (id, witnesses), trail);
                }
            }
            Request::Leave => self.leave(context, id),
            // Late answers to a gathering that has ended.
            Request::Ledger(_) | Request::PastTurn(_) | Request::HandedBack => {}
        }
        Ok(())
    }

    fn leave(&mut self, context: &mut Context, id: MemberId) {
        let Some(member) = self.seating.members.get_mut(&id) else { return };
        if let Some(line) = &member.line {
            context.close(line.connection);
        }
        (member.leaving, member.awaited) = (true, false);
        if self.play.is_none() && member.is_player() {
            self.seating.remove(context, id, Some(Bar::Left));
            self.touch_lobby(context.now);
        }
    }

    fn advance_lobby(&mut self, context: &mut Context) -> Duration {
        let taken = self.seating.taken_seats();
        let wanted = usize::from(self.charter.options.start_at);
        if wanted > 0 && taken.iter().count() >= wanted && self.ready_seats() == taken {
            self.start(context);
            return context.now;
        }
        if self.lobby_due.take_if(|due| context.now >= *due).is_some() {
            let lobby = Reply::Lobby(Box::new(self.lobby()));
            broadcast(context, &mut self.seating.members, &lobby);
        }
        self.lobby_due.unwrap_or(Duration::MAX)
    }

    fn lobby(&self) -> Lobby {
        let roster = self.seating.roster.clone();
        Lobby { charter: self.charter.clone(), roster, ready: self.ready_seats() }
    }
}

fn broadcast(context: &mut Context, members: &mut Members, reply: &Reply) {
    members.values_mut().for_each(|member| member.reply(context, reply));
}
