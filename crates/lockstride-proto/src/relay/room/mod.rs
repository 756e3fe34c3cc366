//! A room, from the lobby to the end of the match.

mod entrance;
mod messages;

use std::collections::BTreeMap;
use std::time::Duration;

use super::context::Context;
use super::member::{Attendance, Feed, Member};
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
use crate::refusal::Refusal;
use crate::state::State;
use crate::transport::ConnectionId;
use crate::wire::{Ledger, Lobby, RelayMessage, RoomInfo, Roster, Whereabouts};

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

/// What others ask of it.
impl Room {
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

fn is_dropped(member: &Member) -> bool {
    member.attendance() == Attendance::Dropped
}
