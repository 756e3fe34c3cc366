//! What a room knows of one of its peers. Two machines run side by side: [`Feed`] says whether its
//! state fits the turns, and [`Attendance`] whether the match counts on it.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::backing::Backing;
use super::context::Context;
use super::line::Line;
use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::Violation;
use crate::lane::{Path, Urgency};
use crate::seat::SeatSet;
use crate::spectator::{Spectator, SpectatorId};
use crate::state::State;
use crate::transport::Address;
use crate::wire::{Anchor, Ending, Holder, Mismatch, RelayFrame, RelayMessage, Verdict, Voter};

/// A peer sends several times in this while, so one that hasn't is frozen or cut off.
const PRESENCE: Duration = Duration::from_millis(1500);

/// How long a lost vote counts against a peer.
const LOST_VOTES_PERIOD: Duration = Duration::from_secs(300);

pub(super) type Members = BTreeMap<MemberId, Member>;

pub(super) struct Member {
    /// These two are copies from the roster, which `Seating` keeps. A spectator has no seats.
    pub(super) holder: Holder,
    pub(super) seats: SeatSet,
    /// So is this. A referee has no seats either.
    is_referee: bool,
    /// A player's names are its seats'.
    pub(super) spectator_name: String,
    line: Option<Line>,
    /// Of its latest connection; none until it has had one with this relay.
    pub(super) address: Option<Address>,
    pub(super) heard_at: Duration,
    pub(super) readiness: Readiness,
    feed: Feed,
    attendance: Attendance,
    pub(super) progress: Progress,
    /// Since when it has kept up with the turns, if it does.
    pub(super) near_since: Option<Duration>,
    /// Its state comes of one that it took on trust, so it is no second witness.
    pub(super) is_copy: bool,
    /// Once for each vote that it loses. A player's may also have gone with its last connection.
    pub(super) may_send_hash_log: bool,
    /// The votes that it has lost lately.
    lost_votes: Vec<(Duration, Verdict)>,
    /// The seats that it has asked for by number.
    pub(super) chosen_seats: SeatSet,
    /// When the connection of its last hello was opened.
    pub(super) connected_at: Duration,
    /// Since when it has been asking for a state, on however many connections.
    pub(super) asking_since: Option<Duration>,
    pub(super) backing: Backing,
}

/// What a peer has last said on this connection of the room's setup.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Readiness {
    NoSetup,
    HasSetup,
    /// It holds the setup, and agrees to start with it.
    Ready,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Feed {
    /// It has a state or is making the first, and has yet to ask for turns on this connection.
    Unsubscribed,
    /// It gets turns, and its inputs and reports count.
    Subscribed(Subscription),
    /// It has no state that it can play on from.
    Resyncing,
    /// It resyncs, but has a sound state that the window of turns doesn't lead on from.
    Stranded,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Subscription {
    pub(super) next_turn: u64,
    /// Strict pacing: the newest turn for which it has sent all its inputs.
    pub(super) inputs_done: Option<u64>,
    /// Whether it has last been told that it is awaited.
    pub(super) told_awaited: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attendance {
    Attending,
    /// Strict pacing: it attends, and turns wait for it.
    Awaited,
    /// It has been silent, or has held up a turn, for the drop time-out. It keeps its seats.
    Dropped,
    /// It has said goodbye, and its last commands are yet to be sealed.
    Leaving,
}

/// All that moves a member's machines.
#[derive(Clone, Copy)]
pub(super) enum Event {
    Connected,
    ConnectionLost,
    /// It has asked for the turns from this one on, and its state fits them.
    Subscribed(u64),
    /// It is a new process, asks for a state, or its process has ended.
    NeedsState,
    /// Its state is sound, but the turns that follow from it are gone, or are too many.
    OutOfReach,
    LostVote,
    /// Whether strict turns are to wait for it.
    Awaited(bool),
    TimedOut,
    CaughtUp,
    Left,
}

/// What a peer last reported.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) at: Duration,
    pub(super) turns: u64,
    pub(super) tick: u64,
    pub(super) ticks_behind: u64,
    /// How far behind it was when it last loaded a state; none before its first report since.
    pub(super) behind_after_load: Option<u64>,
    pub(super) tick_cost_us: u32,
    pub(super) finished: bool,
    /// Of the state that has run `tick` ticks, if that is at a checkpoint or the last.
    pub(super) hash: Option<[u8; 8]>,
    pub(super) ending: Option<Ending>,
    /// Its hashes that a referee has yet to reach, the oldest first.
    pub(super) waiting: VecDeque<(u64, [u8; 8])>,
    /// The newest checkpoint at which a second witness had its hash.
    pub(super) agreed: Option<u64>,
    /// The same, or a later one at which nobody who was there had another.
    pub(super) unopposed: Option<u64>,
    /// The state that it holds for the next anchor.
    pub(super) proposal: Option<Anchor>,
    /// It has asked for a state, and so doesn't come from one of its own.
    pub(super) has_fetched: bool,
    /// It asks because its own has lost a vote. It goes back to that one if it gets no other.
    pub(super) is_outvoted: bool,
}

impl State for Feed {
    const MACHINE: &str = "feed";

    fn name(&self) -> &'static str {
        match self {
            Self::Unsubscribed => "Unsubscribed",
            Self::Subscribed(_) => "Subscribed",
            Self::Resyncing => "Resyncing",
            Self::Stranded => "Stranded",
        }
    }
}

impl State for Attendance {
    const MACHINE: &str = "attendance";

    fn name(&self) -> &'static str {
        match self {
            Self::Attending => "Attending",
            Self::Awaited => "Awaited",
            Self::Dropped => "Dropped",
            Self::Leaving => "Leaving",
        }
    }
}

impl Readiness {
    pub(super) fn of(has_setup: bool, is_ready: bool) -> Self {
        match (has_setup, is_ready) {
            (false, _) => Self::NoSetup,
            (true, false) => Self::HasSetup,
            (true, true) => Self::Ready,
        }
    }
}

impl Feed {
    /// Every transition, with its cause.
    fn after(self, event: Event) -> Option<(Self, &'static str)> {
        Some(match (self, event) {
            (Self::Subscribed(_), Event::Connected | Event::ConnectionLost) => {
                (Self::Unsubscribed, "its connection has ended")
            }
            (Self::Stranded, Event::Connected) => (Self::Resyncing, "it has a new connection"),
            (_, Event::Subscribed(next_turn)) => (
                Self::Subscribed(Subscription {
                    next_turn,
                    inputs_done: None,
                    told_awaited: false,
                }),
                "its state fits the turns",
            ),
            (Self::Unsubscribed | Self::Subscribed(_), Event::NeedsState) => {
                (Self::Resyncing, "it needs a state")
            }
            (_, Event::OutOfReach) => (Self::Stranded, "the turns don't lead on from its state"),
            (_, Event::LostVote) => (Self::Resyncing, "its hash has lost a vote"),
            _ => return None,
        })
    }
}

impl Attendance {
    /// Every transition, with its cause.
    fn after(self, event: Event) -> Option<(Self, &'static str)> {
        Some(match (self, event) {
            (Self::Attending, Event::Awaited(true)) => (Self::Awaited, "it keeps up"),
            (Self::Awaited, Event::Awaited(false)) => (Self::Attending, "it is excused"),
            (Self::Awaited, Event::NeedsState | Event::OutOfReach | Event::LostVote) => {
                (Self::Attending, "it resyncs")
            }
            (Self::Attending | Self::Awaited, Event::TimedOut) => {
                (Self::Dropped, "the drop time-out has passed")
            }
            (Self::Dropped, Event::CaughtUp) => (Self::Attending, "it has caught up"),
            (_, Event::Left) => (Self::Leaving, "it says goodbye"),
            _ => return None,
        })
    }
}

impl Member {
    pub(super) fn new(holder: Holder, seats: SeatSet, heard_at: Duration) -> Self {
        Self {
            holder,
            seats,
            is_referee: false,
            spectator_name: String::new(),
            line: None,
            address: None,
            heard_at,
            readiness: Readiness::NoSetup,
            feed: Feed::Unsubscribed,
            attendance: Attendance::Attending,
            progress: Progress::default(),
            near_since: None,
            is_copy: false,
            may_send_hash_log: false,
            chosen_seats: SeatSet::EMPTY,
            connected_at: Duration::ZERO,
            asking_since: None,
            backing: Backing::default(),
            lost_votes: Vec::new(),
        }
    }

    pub(super) fn referee(holder: Holder, heard_at: Duration) -> Self {
        Self { is_referee: true, ..Self::new(holder, SeatSet::EMPTY, heard_at) }
    }

    /// The one way in which `feed` and `attendance` change.
    pub(super) fn on(&mut self, event: Event) {
        if matches!(event, Event::NeedsState | Event::OutOfReach | Event::LostVote) {
            // All else that it has reported was of the state that it gives up.
            let Progress { turns, tick_cost_us, .. } = self.progress;
            self.progress = Progress { turns, tick_cost_us, ..Progress::default() };
        }
        let _span = tracing::debug_span!("member", id = %self.id(), seats = ?self.seats).entered();
        if let Some((next, cause)) = self.feed.after(event) {
            self.feed.enter(next, cause);
        }
        if let Some((next, cause)) = self.attendance.after(event) {
            self.attendance.enter(next, cause);
        }
    }

    /// Gives back the connection that this one replaces.
    pub(super) fn connect(&mut self, line: Line, from: Address, now: Duration) -> Option<Line> {
        self.address = Some(from);
        self.heard_at = now;
        self.readiness = Readiness::NoSetup;
        self.on(Event::Connected);
        self.line.replace(line)
    }

    pub(super) fn connection_lost(&mut self) {
        self.line = None;
        self.readiness = Readiness::NoSetup;
        self.on(Event::ConnectionLost);
    }

    /// Has it fetch another state: for this mismatch, or else as the turns are out of its reach.
    pub(super) fn order_resync(&mut self, now: Duration, mismatch: Option<Mismatch>) {
        self.on(if mismatch.is_some() { Event::LostVote } else { Event::OutOfReach });
        self.push(now, &RelayFrame::Resync { mismatch }, Urgency::Pressing);
    }

    pub(super) fn note_lost_vote(&mut self, now: Duration, verdict: Verdict) {
        self.lost_votes.retain(|&(at, _)| now - at < LOST_VOTES_PERIOD);
        self.lost_votes.push((now, verdict));
    }

    /// How the votes were decided that it has lost lately.
    pub(super) fn lost_votes(&self, now: Duration) -> impl Iterator<Item = Verdict> {
        let recent = self.lost_votes.iter().filter(move |&&(at, _)| now - at < LOST_VOTES_PERIOD);
        recent.map(|&(_, verdict)| verdict)
    }

    pub(super) fn id(&self) -> MemberId {
        self.holder.member
    }

    pub(super) fn is_player(&self) -> bool {
        !self.seats.is_empty()
    }

    pub(super) fn is_referee(&self) -> bool {
        self.is_referee
    }

    pub(super) fn is_spectator(&self) -> bool {
        !self.is_player() && !self.is_referee
    }

    /// Whether the relay runs in this member's game.
    pub(super) fn is_own(&self) -> bool {
        self.address == Some(Address::OWN)
    }

    pub(super) fn as_voter(&self) -> Voter {
        Voter { member: self.id(), key: self.holder.key }
    }

    pub(super) fn as_spectator(&self) -> Option<Spectator> {
        let id = SpectatorId(self.id());
        self.is_spectator().then(|| Spectator { id, name: self.spectator_name.clone() })
    }

    pub(super) fn feed(&self) -> Feed {
        self.feed
    }

    pub(super) fn attendance(&self) -> Attendance {
        self.attendance
    }

    /// Neither dropped nor leaving.
    pub(super) fn attends(&self) -> bool {
        matches!(self.attendance, Attendance::Attending | Attendance::Awaited)
    }

    /// Whether it has a state to play on from, as far as the relay knows.
    pub(super) fn has_state(&self) -> bool {
        matches!(self.feed, Feed::Unsubscribed | Feed::Subscribed(_))
    }

    pub(super) fn is_subscribed(&self) -> bool {
        matches!(self.feed, Feed::Subscribed(_))
    }

    /// Connected, and heard from lately.
    pub(super) fn is_present(&self, now: Duration) -> bool {
        self.line.is_some() && now - self.heard_at < PRESENCE
    }

    /// A player or a referee that is here and running the match.
    pub(super) fn is_active(&self, now: Duration) -> bool {
        !self.is_spectator() && self.is_subscribed() && self.is_present(now)
    }

    pub(super) fn inputs_done(&self) -> Option<u64> {
        match self.feed {
            Feed::Subscribed(subscription) => subscription.inputs_done,
            _ => None,
        }
    }

    /// Its subscription, with the line that it is on.
    pub(super) fn subscription_mut(&mut self) -> Option<(&mut Subscription, &mut Line)> {
        match (&mut self.feed, &mut self.line) {
            (Feed::Subscribed(subscription), Some(line)) => Some((subscription, line)),
            _ => None,
        }
    }

    pub(super) fn line(&self) -> Option<&Line> {
        self.line.as_ref()
    }

    pub(super) fn line_mut(&mut self) -> Option<&mut Line> {
        self.line.as_mut()
    }

    pub(super) fn path(&self) -> Option<&Path> {
        Some(self.line()?.lane.path())
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.path().and_then(Path::round_trip).unwrap_or_default()
    }

    /// Sends a message on the stream, if it is connected.
    pub(super) fn send(&mut self, context: &mut Context, message: &RelayMessage) {
        if let Some(line) = &mut self.line {
            line.send(context, message);
        }
    }

    /// Queues a frame on the lane, if it is connected.
    pub(super) fn push(&mut self, now: Duration, frame: &RelayFrame, urgency: Urgency) {
        if let Some(line) = &mut self.line {
            line.lane.push(now, frame, urgency);
        }
    }

    /// `sealed`: how many turns there are.
    pub(super) fn check_invariants(&mut self, sealed: u64) -> Result<(), Violation> {
        let seats = self.seats;
        invariant!(self.progress.turns <= sealed, "the peer of {seats} has unsealed turns");
        if let Feed::Subscribed(Subscription { next_turn, inputs_done, .. }) = self.feed {
            invariant!(self.line.is_some(), "the peer of {seats} is subscribed, but not connected");
            invariant!(
                next_turn <= sealed && inputs_done <= Some(sealed),
                "the peer of {seats} is ahead of the relay"
            );
        }
        invariant!(
            self.attendance != Attendance::Awaited || (self.is_player() && self.has_state()),
            "turns wait for the peer of {seats}, which can't answer"
        );
        match &mut self.line {
            Some(line) => line.lane.check_invariants(),
            None => {
                invariant!(!self.is_spectator(), "a spectator has outlived its connection");
                Ok(())
            }
        }
    }
}
