//! A room, from the lobby to the end of the match: it lets members in, and hands what they send to
//! the part that it is for.

use std::collections::BTreeMap;
use std::time::Duration;

use super::context::Context;
use super::controls::{Controls, Effect};
use super::feeding;
use super::guest::{Credential, Guest};
use super::line::Line;
use super::member::{Attendance, Event, Feed, Member, Readiness};
use super::play::Play;
use super::policy;
use super::sealer::{History, Sealer};
use super::seating::Seating;
use super::steward::Inheritance;
use super::transfers::Transfers;

use crate::ids::{MemberId, RoomId};
use crate::invariant;
use crate::invariant::Violation;
use crate::keys::PublicKey;
use crate::lane::Malformed;
use crate::lane::Urgency;
use crate::refusal::Refusal;
use crate::state::State;
use crate::transport::ConnectionId;
use crate::wire::{
    self, BlobKind, Control, Intent, Ledger, Lobby, MAX_FALLBACKS, OwnState, PeerMessage,
    RelayFrame, RelayMessage, Removal, RoomInfo, Roster, Site, Support, Welcome, Whereabouts,
};

/// The lobby is sent at most this often, however often it changes.
const LOBBY_INTERVAL: Duration = Duration::from_millis(50);
/// Time-outs are looked at this often; all that needs to be on time has a wake-up of its own.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// No honest peer lets a lane grow this long.
const MAX_LANE_BACKLOG: usize = 512 * 1024;
/// A finished player who has gone without a goodbye may not have heard that the end is agreed.
const END_GRACE: Duration = Duration::from_secs(10);

/// How long a referee holds a match without a player, which is as long as those try to come back.
const REFEREE_HOLD: Duration = Duration::from_secs(600);

pub(super) struct Room {
    info: RoomInfo,
    stage: Stage,
    seating: Seating,
    transfers: Transfers,
    connections: BTreeMap<ConnectionId, MemberId>,
    /// When it last had a connection.
    occupied_at: Duration,
    /// When a player was last connected, or the referee had ticks left to run.
    played_at: Duration,
}

/// Before these, a room that the relay had lost is a `Rebuild`.
enum Stage {
    /// `news_at`: when to send the lobby, if it has changed. `revision` counts its changes.
    Lobby {
        news_at: Option<Duration>,
        revision: u64,
    },
    Playing(Box<Play>),
}

impl State for Stage {
    const MACHINE: &str = "room";

    fn name(&self) -> &'static str {
        match self {
            Self::Lobby { .. } => "Lobby",
            Self::Playing(_) => "Playing",
        }
    }
}

/// How a room begins, starts its match, and ends.
impl Room {
    pub(super) fn new(info: RoomInfo, now: Duration) -> Self {
        let seating = Seating::empty(info.options.seats);
        Self::with(info, Stage::Lobby { news_at: None, revision: 0 }, seating, now)
    }

    /// The room that a lobby describes, under a new id. Its players have yet to enter it.
    pub(super) fn reopen(context: &mut Context, lobby: Lobby, revision: u64) -> Self {
        Stage::trace("Rebuilding", "Lobby", "a lobby is handed back");
        context.log(&lobby.room.name, "its lobby was handed back".into());
        let id = RoomId::new(lobby.room.id.family(), context.random());
        let seating = Seating::rebuild(lobby.roster, false, context.now);
        let stage = Stage::Lobby { news_at: None, revision };
        Self::with(RoomInfo { id, ..lobby.room }, stage, seating, context.now)
    }

    /// The room that a ledger describes, with all its players silent `since` then.
    pub(super) fn rebuild(
        context: &mut Context,
        history: History,
        inherited: Option<Inheritance>,
        since: Duration,
    ) -> Self {
        let ledger = &history.ledger;
        Stage::trace("Rebuilding", "Playing", "a ledger is handed back");
        context.metrics.rebuilds += 1;
        context.log(&ledger.room.name, format!("rebuilt with {} turns", ledger.turn));
        let info = ledger.room.clone();
        let mut seating = Seating::rebuild(ledger.roster.clone(), true, since);
        let play = Play::new(context, Sealer::resume(context, history), &mut seating, inherited);
        Self::with(info, Stage::Playing(Box::new(play)), seating, context.now)
    }

    fn with(info: RoomInfo, stage: Stage, seating: Seating, occupied_at: Duration) -> Self {
        let (transfers, connections) = (Transfers::default(), BTreeMap::new());
        Self { info, stage, seating, transfers, connections, occupied_at, played_at: occupied_at }
    }

    fn start(&mut self, context: &mut Context, cause: &'static str) {
        self.seating.start();
        let mut ledger = Ledger::new(self.info.clone(), self.seating.roster().clone());
        context.secret.sign(&mut ledger);
        let peers = self.seating.players().count();
        context.log(&self.info.name, format!("started with {peers} peers"));
        self.seating.tell_all(context, &RelayMessage::Start(Box::new(ledger.clone())));
        let play = Play::new(context, Sealer::start(context, ledger), &mut self.seating, None);
        self.stage.enter(Stage::Playing(Box::new(play)), cause);
    }

    /// Does all that is due, and says when to come back; never, if the room is finished with.
    pub(super) fn advance(&mut self, context: &mut Context) -> Option<Duration> {
        let now = context.now;
        if self.has_lost_its_state(now) {
            context.log(&self.info.name, "no player holds the newest state".into());
            self.connections().for_each(|connection| context.close(connection));
            return None;
        }
        if let Stage::Playing(play) = &self.stage
            && let Some(to) = play.fallback(context, &self.seating)
        {
            self.hand_on(context, Some(to));
            return None;
        }
        let mut wake = self.advance_stage(context).min(now + POLL_INTERVAL);
        self.dismiss_idle_referee(context);
        let ledger = match &self.stage {
            Stage::Lobby { .. } => None,
            Stage::Playing(play) => Some(play.sealer.ledger()),
        };
        let agreed = self.transfers.advance(context, &mut self.seating.members, &self.info, ledger);
        if let (Some(anchor), Stage::Playing(play)) = (agreed, &mut self.stage) {
            play.sealer.announce(anchor);
        }
        for line in self.seating.members.values_mut().filter_map(Member::line_mut) {
            wake = wake.min(line.transmit(context));
            if line.lane.backlog() > MAX_LANE_BACKLOG {
                context.close(line.connection);
            }
        }
        if !self.connections.is_empty() {
            self.occupied_at = now;
            return Some(wake);
        }
        // All that an empty lobby can have left is its owner.
        let is_awaited = |member: &Member| is_dropped(member) || !self.has_started();
        let awaits_referee =
            self.seating.referee().is_some() && self.has_started() && !self.has_ended();
        let awaits_return =
            self.is_being_played() || awaits_referee || self.seating.players().any(is_awaited);
        let may_lack_the_end =
            self.seating.players().any(|it| it.attendance() != Attendance::Leaving);
        let kept_for = match (awaits_return, may_lack_the_end) {
            (true, _) => context.limits.idle_time,
            // Or the players would make another room of this name, without the referee.
            (false, _) if self.seating.referee().is_some() && !self.has_started() => {
                context.limits.idle_time.min(self.info.options.drop_timeout())
            }
            (false, true) => context.limits.idle_time.min(END_GRACE),
            (false, false) => Duration::ZERO,
        };
        (now - self.occupied_at < kept_for).then_some(wake)
    }

    /// A match that its players have given up would keep its referee for ever.
    fn dismiss_idle_referee(&mut self, context: &mut Context) {
        let (Stage::Playing(play), Some(referee)) = (&self.stage, self.seating.referee()) else {
            self.played_at = context.now;
            return;
        };
        let is_busy =
            referee.progress.finished || referee.progress.tick < play.sealer.ledger().tick;
        if is_busy || self.seating.players().any(|it| it.line().is_some()) {
            self.played_at = context.now;
        }
        let patience =
            if self.seating.players().next().is_some() { REFEREE_HOLD } else { END_GRACE };
        if let Some(line) = referee.line().filter(|_| context.now - self.played_at >= patience) {
            context.refuse(line.connection, Refusal::Abandoned);
        }
    }

    fn advance_stage(&mut self, context: &mut Context) -> Duration {
        let patience = self.info.options.drop_timeout();
        if !self.has_started() && self.seating.remove_absent(context, patience) {
            self.note_lobby_changed(context.now);
        }
        let news_at = match &mut self.stage {
            Stage::Lobby { news_at, .. } => news_at,
            Stage::Playing(play) => {
                let is_comparing =
                    self.seating.players().any(|it| self.transfers.is_comparing_for(it.id()));
                return play.advance(context, &mut self.seating, is_comparing);
            }
        };
        let taken = self.seating.roster().taken_seats();
        let wanted = usize::from(self.info.options.start_at);
        if wanted > 0 && taken.len() >= wanted && self.seating.ready_seats() == taken {
            self.start(context, "enough players are ready");
            return context.now;
        }
        match *news_at {
            Some(at) if context.now < at => return at,
            Some(_) => {
                *news_at = None;
                let lobby = RelayMessage::Lobby(Box::new(self.lobby(context)));
                self.seating.tell_all(context, &lobby);
            }
            None => {}
        }
        Duration::MAX
    }

    /// Sends everyone on to the next relay, if the match has one. The room is then finished with.
    pub(super) fn hand_on(&mut self, context: &mut Context, to: Option<u64>) -> bool {
        let Stage::Playing(play) = &mut self.stage else { return false };
        if !play.can_move(&self.seating) {
            return false;
        }
        if play.has_ended() && to.is_none() {
            // Or a player who has missed the end would look for a successor.
            self.connections.keys().for_each(|&it| context.refuse(it, Refusal::MatchOver));
            return true;
        }
        play.hand_on(context, &mut self.seating, to);
        context.metrics.moves += 1;
        context.log(&self.info.name, "handed on".into());
        self.connections().for_each(|connection| context.close(connection));
        true
    }

    /// Whether it is only what is left of a match that has gone on elsewhere, as far as this term.
    pub(super) fn is_superseded(&self, now: Duration, term: u32) -> bool {
        let Whereabouts::Open(Some(tenure)) = self.whereabouts() else { return false };
        let own_term = if tenure.term > 0 { tenure.term } else { tenure.from.term };
        let mut keepers = self.seating.players().chain(self.seating.referee());
        term > own_term && !keepers.any(|it| it.is_present(now))
    }

    /// Whether it is a fork of an earlier term than this. Those who have that term can't play it.
    pub(super) fn is_outdated_fork(&self, term: u32) -> bool {
        let Stage::Playing(play) = &self.stage else { return false };
        let is_earlier = play.sealer.tenure().is_some_and(|it| (1..term).contains(&it.term));
        is_earlier && play.steward.is_fork() && !play.has_ended()
    }

    /// Whether only relays with this key have had it.
    pub(super) fn is_all_by(&self, relay: PublicKey) -> bool {
        match &self.stage {
            Stage::Playing(play) => play.sealer.ledger().is_all_by(relay),
            Stage::Lobby { .. } => true,
        }
    }

    /// Whether no player is here who could go on with the match.
    pub(super) fn is_deserted(&self, now: Duration) -> bool {
        !self.seating.players().any(|it| it.is_present(now) && it.backing.pledge.holds.is_some())
    }

    pub(super) fn whereabouts(&self) -> Whereabouts {
        match &self.stage {
            Stage::Playing(play) => Whereabouts::Open(play.sealer.tenure()),
            Stage::Lobby { .. } => Whereabouts::Open(None),
        }
    }

    /// Whether the only states left are ones that the turns don't lead on from. The room is then
    /// given up, and its peers rebuild it from the best of those, as after a restart.
    fn has_lost_its_state(&self, now: Duration) -> bool {
        let keeps_state =
            |it: &Member| policy::may_bring_a_state(it) && it.feed() != Feed::Stranded;
        let is_stranded = |it: &Member| it.feed() == Feed::Stranded && it.is_present(now);
        !self.seating.referee().is_some_and(|it| it.is_active(now))
            && !self.seating.players().any(keeps_state)
            && self.seating.players().any(is_stranded)
    }
}

/// Members that come and go, and what they send.
impl Room {
    pub(super) fn admit(&mut self, context: &mut Context, guest: &Guest) -> Result<(), Refusal> {
        let &Guest { connection, address, connected_at, ref hello, credential, .. } = guest;
        let now = context.now;
        let started = self.has_started();
        // A system goes on sending the hello of a process that has died, and it can arrive after its heir's.
        let is_resumed = hello.visit.is_some_and(|visit| visit.incarnation.is_some());
        let newcomer = guest.member_in(self.info.id).filter(|_| !is_resumed);
        let heir = newcomer.and_then(|id| self.seating.members.get(&id));
        if heir.is_some_and(|heir| heir.connected_at > connected_at) {
            return Err(Refusal::Replaced);
        }
        self.check_role(guest)?;
        let (holder, is_new_process) = self.seating.admit(context, &self.info, guest)?;
        if !self.seating.members[&holder.member].is_spectator() {
            self.note_lobby_changed(now);
        }
        if is_new_process && !started {
            self.restore_setup(context, holder.member, &hello.intent);
        }
        let token = (credential != Credential::Key)
            .then(|| context.secret.token(self.info.id, holder.member));
        let (relay, is_hosted) = (context.signer.key(), context.duty.is_hosting());
        let lobby = self.lobby(context);
        let welcome =
            Welcome { token, relay, is_hosted, incarnation: holder.incarnation, lobby, started };
        let spectators: Vec<_> =
            self.seating.members.values().filter_map(Member::as_spectator).collect();

        let member = self.seating.members.get_mut(&holder.member).expect("it was just admitted");
        member.connected_at = connected_at;
        member.backing.renew(hello.visit.map(|visit| visit.pledge).unwrap_or_default());
        if let Stage::Playing(play) = &mut self.stage {
            play.steward.note_change();
        }
        let line = Line::new(connection, hello.datagram_bytes as usize, now);
        if let Some(older) = member.connect(line, address, now) {
            self.connections.remove(&older.connection);
            if is_new_process {
                context.refuse(older.connection, Refusal::Replaced);
            } else {
                context.close(older.connection);
            }
        }
        if is_new_process && started {
            member.asking_since = None;
            member.on(Event::NeedsState);
        }
        member.may_send_hash_log = !is_new_process && member.is_player();
        member.is_copy = false;
        member.send(context, &RelayMessage::Welcome(Box::new(welcome)));
        for spectator in spectators {
            member.send(context, &RelayMessage::SpectatorCame(spectator));
        }
        let seatless = if member.is_referee() { "the referee" } else { "a spectator" };
        let place = member.seats.first().map_or(seatless.into(), |seat| seat.to_string());
        context.log(&self.info.name, format!("connection {connection} is {place}"));
        self.connections.insert(connection, holder.member);
        // A peer may be back before its old connection is seen to have ended.
        self.transfers.connection_lost(holder.member);
        Ok(())
    }

    /// Refuses a guest that may not be the referee, and would become that.
    fn check_role(&self, guest: &Guest) -> Result<(), Refusal> {
        let (roster, visit) = (self.seating.roster(), guest.hello.visit);
        let member = guest.member_in(self.info.id).and_then(|id| self.seating.members.get(&id));
        if let Some(member) = member {
            // A player may have been given the referee's identity, and so be the same member.
            let is_other =
                guest.ticket().is_some() && member.is_referee() != guest.hello.is_referee;
            return if is_other { Err(Refusal::NotReferee) } else { Ok(()) };
        }
        if !guest.hello.is_referee {
            return Ok(());
        }
        let is_maker = self.seating.members.is_empty()
            && !self.has_started()
            && guest.hello.intent != Intent::Join;
        if !policy::may_referee(guest, is_maker) {
            return Err(Refusal::NotReferee);
        }
        // Any later state rests on the players' word. One that has been here before has its own.
        match &self.stage {
            Stage::Playing(play)
                if roster.referee.is_none()
                    && visit.is_none()
                    && play.sealer.first_ledger().is_none() =>
            {
                Err(Refusal::TooLateToReferee)
            }
            _ => Ok(()),
        }
    }

    /// Only peers hold the setup. If it went with the owner's last process, the one that the new
    /// process brings takes its place.
    fn restore_setup(&mut self, context: &mut Context, sender: MemberId, intent: &Intent) {
        let Some(spec) = intent.spec() else { return };
        let may_hold_it = |it: &Member| it.id() != sender && !self.transfers.lacks_setup(it.id());
        let mut holders = self.seating.players().chain(self.seating.referee());
        let is_lost = !holders.any(may_hold_it);
        drop(holders);
        if self.seating.is_owner(sender) && is_lost {
            let Self { info, seating, .. } = self;
            let mut controls = Controls { context, info, seating, play: None, sender };
            let replaced =
                controls.replace_setup(spec.setup, spec.opening, spec.saved_names.clone());
            if let Ok(Effect::SetupChanged) = replaced {
                self.transfers.restart_downloads(context.now);
            }
        }
    }

    pub(super) fn connection_lost(&mut self, context: &mut Context, connection: ConnectionId) {
        let Some(id) = self.connections.remove(&connection) else { return };
        let Some(member) = self.seating.members.get_mut(&id) else { return };
        member.connection_lost();
        self.transfers.connection_lost(id);
        if member.is_spectator() {
            self.seating.remove(context, id);
        } else if !self.has_started() {
            self.seating.remove_absent(context, self.info.options.drop_timeout());
            self.note_lobby_changed(context.now);
        }
    }

    pub(super) fn receive_message(
        &mut self,
        context: &mut Context,
        connection: ConnectionId,
        bytes: &[u8],
    ) -> Result<(), Refusal> {
        let Some((id, line)) = self.hear(context.now, connection, bytes) else { return Ok(()) };
        let message = wire::decode(bytes).ok_or(Malformed)?;
        if matches!(
            message,
            PeerMessage::Control(_)
                | PeerMessage::Fetch { .. }
                | PeerMessage::Support(Support::Vote { .. } | Support::Means(_))
        ) {
            line.spend_control(context.now)?;
        }
        self.take_message(context, id, message)
    }

    /// Says how soon the room has to advance because of it. Most datagrams only acknowledge turns,
    /// or bring what can wait for the next.
    pub(super) fn receive_datagram(
        &mut self,
        context: &mut Context,
        connection: ConnectionId,
        bytes: &[u8],
    ) -> Result<Duration, Refusal> {
        let now = context.now;
        let Some((id, line)) = self.hear(now, connection, bytes) else { return Ok(now) };
        let holds_turns_back = line.lane.backlog() >= feeding::LANE_BYTES;
        line.lane.receive(now, bytes)?;
        let mut due = if holds_turns_back { now } else { line.lane.next_wake() };
        // A frame may get its own sender removed.
        while let Some(line) = self.seating.members.get_mut(&id).and_then(Member::line_mut)
            && let Some(frame) = line.lane.next_frame()?
        {
            if let Stage::Playing(play) = &mut self.stage {
                if !play.can_wait_for_turn(&frame) {
                    due = now;
                }
                play.take_frame(context, &mut self.seating, id, frame)?;
            }
        }
        Ok(due)
    }

    fn hear(
        &mut self,
        now: Duration,
        connection: ConnectionId,
        bytes: &[u8],
    ) -> Option<(MemberId, &mut Line)> {
        let id = *self.connections.get(&connection)?;
        let member = self.seating.members.get_mut(&id)?;
        member.heard_at = now;
        let line = member.line_mut()?;
        line.bytes_up += bytes.len() as u64;
        Some((id, line))
    }

    fn take_message(
        &mut self,
        context: &mut Context,
        id: MemberId,
        message: PeerMessage,
    ) -> Result<(), Refusal> {
        let now = context.now;
        let started = self.has_started();
        let members = &mut self.seating.members;
        let Some(member) = members.get_mut(&id) else { return Ok(()) };
        match message {
            PeerMessage::Control(control) => self.take_control(context, id, control),
            PeerMessage::Ready { setup, ready } => {
                let before = member.readiness;
                member.readiness = Readiness::of(setup == self.info.setup.digest, ready);
                if member.readiness != Readiness::NoSetup {
                    self.transfers.cancel_setup(id);
                }
                if member.is_player() && member.readiness != before {
                    self.note_lobby_changed(now);
                }
            }
            PeerMessage::Fetch { kind, damaged, own } => {
                if kind == BlobKind::State && started {
                    let is_sound = matches!(own, Some(OwnState::Sound { .. }));
                    member.on(if is_sound { Event::OutOfReach } else { Event::NeedsState });
                    member.asking_since.get_or_insert(now);
                    member.progress.has_fetched = true;
                    member.progress.is_outvoted = matches!(own, Some(OwnState::Outvoted { .. }));
                    member.is_copy = false;
                }
                if let (BlobKind::State, None, Stage::Playing(play)) = (kind, own, &self.stage)
                    && let Some(first) = play.sealer.first_ledger().filter(|_| member.is_referee())
                {
                    member.send(context, &RelayMessage::Start(Box::new(first.clone())));
                    return Ok(());
                }
                // Otherwise any player could turn every history down, and so have a dispute.
                let has_lost = member.lost_votes(now).next().is_some();
                let own = own.filter(|own| has_lost || matches!(own, OwnState::Sound { .. }));
                self.transfers.fetch(now, id, kind, damaged, own);
            }
            PeerMessage::ChunkAck { blob, chunks } => {
                self.transfers.take_ack(now, members, id, blob, chunks);
            }
            PeerMessage::Offer(blob, info) => self.transfers.take_offer(id, blob, info),
            PeerMessage::Decline(blob) => self.transfers.take_decline(id, blob),
            PeerMessage::Ping => member.send(context, &RelayMessage::Pong),
            PeerMessage::Chunk { blob, index, packed } => {
                member.send(context, &RelayMessage::Pong);
                self.transfers.forward_chunk(context, members, id, blob, index, packed)?;
            }
            PeerMessage::HashLog(kept, log) => {
                self.transfers.take_hash_log(now, members, id, kept, log)?
            }
            PeerMessage::Input(input) => {
                if let Stage::Playing(play) = &mut self.stage {
                    play.take_input(now, &self.seating, id, input)?;
                }
            }
            // A room never loses its referee, or the players' vote would count again.
            PeerMessage::Away | PeerMessage::Leave if member.is_referee() => {
                go_away(context, member, started)
            }
            PeerMessage::Away => go_away(context, member, started),
            PeerMessage::Leave => {
                if let Stage::Playing(play) = &mut self.stage {
                    play.steward.strike(context, member);
                }
                member.on(Event::Left);
                if let Some(line) = member.line() {
                    context.close(line.connection);
                }
                // In a match, it goes once its last commands are sealed.
                if !started && member.is_player() {
                    self.seating.remove_for_good(context, id, Removal::Left);
                    self.note_lobby_changed(now);
                }
            }
            PeerMessage::Support(support) => self.take_support(context, id, support)?,
            PeerMessage::Ledger(ledger) => self.take_appeal(context, id, *ledger),
            // Late answers to a rebuild that has ended.
            PeerMessage::PastTurn(_) | PeerMessage::Lobby(_) | PeerMessage::HandedBack => {}
        }
        Ok(())
    }

    fn take_support(
        &mut self,
        context: &Context,
        id: MemberId,
        support: Support,
    ) -> Result<(), Refusal> {
        let Some(member) = self.seating.members.get_mut(&id) else { return Ok(()) };
        match (support, &mut self.stage) {
            (Support::Pledge(pledge), _) => member.backing.pledge = pledge,
            (Support::Means(mut means), _) => {
                means.site.iter().try_for_each(Site::check)?;
                means.reaches.truncate(MAX_FALLBACKS);
                means.reaches.shrink_to_fit();
                member.backing.means = means;
            }
            (Support::Vote { term, signature }, Stage::Playing(play)) => {
                play.steward.take_vote(context, member, term, signature);
                play.steward.note_change();
            }
            (Support::Handover(handover), Stage::Playing(play))
                if member.is_player() && play.steward.is_fork() =>
            {
                play.steward.take_handover(member, *handover)?;
            }
            (Support::Charter(charter), Stage::Playing(play))
                if member.is_player() && play.steward.is_fork() =>
            {
                play.steward.take_lineage(member, charter)?;
            }
            // Late answers to a rebuild that has ended.
            _ => {}
        }
        Ok(())
    }

    /// A player who slept through its removal may have been alone with a restarted relay. The match
    /// is then rebuilt once more, from the history of one who knows better.
    fn take_appeal(&mut self, context: &mut Context, sender: MemberId, ledger: Ledger) {
        let Stage::Playing(play) = &self.stage else { return };
        let Some(accused) =
            play.sealer.rebuilt_by().filter(|&id| ledger.roster.removal_of(id).is_some())
        else {
            return;
        };
        let is_of_this_history = self.seating.roster().removal_of(accused).is_some()
            && ledger.epoch >= play.sealer.ledger().epoch;
        let Some(member) = self.seating.members.get_mut(&sender).filter(|it| !it.has_state())
        else {
            return;
        };
        let is_upheld = !is_of_this_history
            && !play.steward.is_chartered()
            && !ledger.roster.seats_of(sender).is_empty()
            && ledger.room == self.info
            && context.secret.signed(&ledger);
        if !is_upheld {
            member.push(context.now, &RelayFrame::Resync { mismatch: None }, Urgency::Pressing);
        } else {
            let last_epoch = ledger.epoch.max(play.sealer.ledger().epoch);
            self.connections().for_each(|connection| context.close(connection));
            let history = History { last_epoch, ..History::new(context, ledger, sender) };
            *self = Self::rebuild(context, history, None, context.now);
        }
    }

    fn take_control(&mut self, context: &mut Context, sender: MemberId, control: Control) {
        let play = match &mut self.stage {
            Stage::Lobby { .. } => None,
            Stage::Playing(play) => Some(&mut **play),
        };
        let Self { info, seating, .. } = self;
        match (Controls { context, info, seating, play, sender }).carry_out(control) {
            Ok(Effect::None) => {}
            Ok(Effect::LobbyChanged) => self.note_lobby_changed(context.now),
            Ok(Effect::SetupChanged) => {
                self.transfers.restart_downloads(context.now);
                self.note_lobby_changed(context.now);
            }
            Ok(Effect::Start) => self.start(context, "the owner starts it"),
            Err(reason) => {
                if let Some(member) = self.seating.members.get_mut(&sender) {
                    member.send(context, &RelayMessage::Denied(reason.to_string()));
                }
            }
        }
    }

    fn note_lobby_changed(&mut self, now: Duration) {
        if let Stage::Lobby { news_at, revision } = &mut self.stage {
            *revision += 1;
            news_at.get_or_insert(now + LOBBY_INTERVAL);
        }
    }

    fn lobby(&self, context: &Context) -> Lobby {
        let roster = self.seating.roster().clone();
        let seal = match self.stage {
            Stage::Lobby { revision, .. } => {
                Some(context.secret.seal(&self.info, &roster, revision))
            }
            Stage::Playing(_) => None,
        };
        Lobby { room: self.info.clone(), roster, ready: self.seating.ready_seats(), seal }
    }

    pub(super) fn info(&self) -> &RoomInfo {
        &self.info
    }

    pub(super) fn roster(&self) -> &Roster {
        self.seating.roster()
    }

    pub(super) fn connections(&self) -> impl Iterator<Item = ConnectionId> {
        self.connections.keys().copied()
    }

    pub(super) fn has_started(&self) -> bool {
        matches!(self.stage, Stage::Playing(_))
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(&self.stage, Stage::Playing(play) if play.has_ended())
    }

    /// Whether a newcomer would get a seat, and find somebody there to give it the setup or the state.
    pub(super) fn takes_players(&self) -> bool {
        let is_here = |it: &Member| it.line().is_some() && it.attends() && !it.progress.finished;
        self.roster().taken_seats().len() < self.info.options.seats.into()
            && (!self.has_started() || (self.info.options.late_join && !self.has_ended()))
            && self.seating.players().any(is_here)
    }

    pub(super) fn is_being_played(&self) -> bool {
        let is_ruling = |it: &Member| it.line().is_some() && !self.has_ended();
        self.has_started()
            && (self.seating.players().any(|it| !is_dropped(it) && !it.progress.finished)
                || self.seating.referee().is_some_and(is_ruling))
    }

    pub(super) fn check_invariants(&mut self, context: &Context) -> Result<(), Violation> {
        self.seating.check_invariants(self.has_started())?;
        let spectators = self.seating.spectator_count();
        invariant!(
            spectators <= context.limits.spectators_per_room as usize,
            "a room has {spectators} spectators"
        );
        let mut sealed = 0;
        if let Stage::Playing(play) = &mut self.stage {
            invariant!(play.sealer.ledger().room == self.info, "a match's terms have changed");
            play.check_invariants()?;
            sealed = play.sealer.ledger().turn;
        }
        let mut lines = BTreeMap::new();
        for member in self.seating.members.values_mut() {
            member.check_invariants(sealed)?;
            lines.extend(member.line().map(|line| (line.connection, member.id())));
        }
        invariant!(lines == self.connections, "a room's connections are not those of its members");
        self.transfers.check_invariants(&self.seating.members)
    }
}

fn go_away(context: &mut Context, member: &mut Member, has_started: bool) {
    if has_started {
        member.on(Event::NeedsState);
    }
    if let Some(line) = member.line() {
        context.close(line.connection);
    }
}

fn is_dropped(member: &Member) -> bool {
    member.attendance() == Attendance::Dropped
}
