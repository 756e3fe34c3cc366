//! What a room knows of each of its peers.

use std::collections::BTreeMap;
use std::time::Duration;

use super::context::Context;
use crate::bucket::Bucket;
use crate::lane::{Lane, Path, Urgency};
use crate::seat::SeatSet;
use crate::transport::{Channel, ConnectionId};
use crate::wire::{self, Control, Feed, Holder, MemberId, Mismatch, Reply};

/// A peer sends several times in this while, so one that hasn't is frozen or cut off.
const PRESENCE: Duration = Duration::from_millis(1500);

pub(super) type Members = BTreeMap<MemberId, Member>;

pub(super) struct Member {
    pub(super) holder: Holder,
    /// A copy from the roster. Empty for a spectator.
    pub(super) seats: SeatSet,
    pub(super) line: Option<Line>,
    pub(super) heard_at: Duration,
    /// It holds the room's setup.
    pub(super) has_setup: bool,
    pub(super) ready: bool,
    /// It has no state that it can play on from.
    pub(super) reloading: bool,
    /// It is reloading, but has a sound state that the window doesn't lead on from.
    pub(super) stranded: bool,
    /// Since when it has kept up with the turns, if it does.
    pub(super) near_since: Option<Duration>,
    /// It has been silent, or has held up a turn, for the drop time-out.
    pub(super) away: bool,
    /// It has said goodbye, and its last commands are yet to be sealed.
    pub(super) leaving: bool,
    /// Strict pacing: turns wait for it.
    pub(super) awaited: bool,
    pub(super) progress: Progress,
    /// The seats that may testify against its trail, from a ruling against it until it sends one.
    pub(super) witnesses: Option<SeatSet>,
    /// When it was found to have diverged, lately.
    pub(super) strikes: Vec<Duration>,
}

/// What a peer last reported.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) at: Duration,
    pub(super) turns: u64,
    pub(super) tick: u64,
    pub(super) ticks_behind: u64,
    /// How far behind it was when it last took a snapshot; none before its first report since.
    pub(super) behind_after_load: Option<u64>,
    pub(super) tick_cost_us: u32,
    pub(super) finished: bool,
    /// The newest checkpoint at which its hash was the agreed one.
    pub(super) agreed: Option<u64>,
}

/// A member's connection, with all that starts afresh on a new one.
pub(super) struct Line {
    pub(super) connection: ConnectionId,
    pub(super) lane: Lane,
    pub(super) controls: Bucket,
    /// The next turn to send it, while it follows.
    pub(super) next_turn: Option<u64>,
    /// Strict pacing: the newest turn for which it has sent all its orders.
    pub(super) closed: Option<u64>,
    pub(super) told_awaited: bool,
    /// Since the last bulletin.
    pub(super) bytes_up: u64,
    pub(super) bytes_down: u64,
}

impl Line {
    pub(super) fn new(connection: ConnectionId, now: Duration) -> Self {
        Self {
            connection,
            lane: Lane::new(now),
            controls: Bucket::new(Control::PER_SECOND, 2 * Control::BURST),
            next_turn: None,
            closed: None,
            told_awaited: false,
            bytes_up: 0,
            bytes_down: 0,
        }
    }

    /// Sends what the lane has due, and says when it next has something.
    pub(super) fn transmit(&mut self, context: &mut Context) -> Duration {
        while let Some(datagram) = self.lane.transmit(context.now) {
            self.bytes_down += datagram.len() as u64;
            context.send(self.connection, Channel::Datagram, datagram);
        }
        self.lane.next_wake()
    }
}

impl Member {
    pub(super) fn new(holder: Holder, heard_at: Duration) -> Self {
        Self {
            holder,
            seats: SeatSet::EMPTY,
            line: None,
            heard_at,
            has_setup: false,
            ready: false,
            reloading: false,
            stranded: false,
            near_since: None,
            away: false,
            leaving: false,
            awaited: false,
            progress: Progress::default(),
            witnesses: None,
            strikes: Vec::new(),
        }
    }

    pub(super) fn id(&self) -> MemberId {
        self.holder.member
    }

    pub(super) fn is_player(&self) -> bool {
        !self.seats.is_empty()
    }

    pub(super) fn is_present(&self, now: Duration) -> bool {
        self.line.is_some() && now - self.heard_at < PRESENCE
    }

    pub(super) fn follows(&self) -> bool {
        self.line.as_ref().is_some_and(|line| line.next_turn.is_some())
    }

    /// A player that is here and running the match.
    pub(super) fn is_active(&self, now: Duration) -> bool {
        self.is_player() && self.follows() && self.is_present(now)
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.line.as_ref().map(|line| line.lane.path())
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.path().and_then(Path::round_trip).unwrap_or_default()
    }

    pub(super) fn reply(&mut self, context: &mut Context, reply: &Reply) {
        if let Some(line) = &mut self.line {
            let message = wire::encode(reply);
            line.bytes_down += message.len() as u64;
            context.send(line.connection, Channel::Stream, message);
        }
    }

    pub(super) fn feed(&mut self, now: Duration, feed: &Feed, urgency: Urgency) {
        if let Some(line) = &mut self.line {
            line.lane.push(now, feed, urgency);
        }
    }

    /// Nothing waits for it, and no turns go to it, until it follows from a snapshot.
    pub(super) fn start_reloading(&mut self) {
        (self.reloading, self.awaited) = (true, false);
        let Progress { turns, tick_cost_us, .. } = self.progress;
        self.progress = Progress { turns, tick_cost_us, ..Progress::default() };
        if let Some(line) = &mut self.line {
            (line.next_turn, line.closed) = (None, None);
        }
    }

    pub(super) fn order_reload(&mut self, now: Duration, diverged: Option<Mismatch>) {
        self.start_reloading();
        self.stranded = diverged.is_none();
        self.feed(now, &Feed::Reload { diverged }, Urgency::Pressing);
    }
}
