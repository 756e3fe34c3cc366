//! The status: what every peer hears once a second of how the players are doing.

use std::time::Duration;

use super::context::Context;
use super::member::Member;
use super::notary::{Doubts, Notary};
use super::policy;
use super::sealer::Sealer;
use super::seating::Seating;
use crate::lane::{Path, Urgency};
use crate::wire::{Ledger, PlayerReport, RelayFrame, Status, checkpoint_of};

const INTERVAL: Duration = Duration::from_secs(1);
/// A lane that is this far behind has better uses for its bytes.
const MAX_BACKLOG_BYTES: usize = 4096;
/// Eight players' figures take a twenty-fifth of a modem, so a narrow link gets them in one status of so many.
const NARROW_INTERVALS: u32 = 10;

/// A referee that has finished stays so long for the players who have yet to agree with it.
const REFEREE_STAY: Duration = Duration::from_secs(15);

pub(super) struct StatusTimer {
    last_at: Duration,
    last_agreed: Option<u64>,
    /// The checkpoint at which the players have agreed on the end. It stays when they leave.
    end: Option<u64>,
    /// When the referee came to the end.
    ruled_at: Option<Duration>,
    notary: Notary,
    count: u32,
    was_fork: bool,
}

/// What a status says of the match as a whole.
pub(super) struct Standing {
    /// Whether the players may be told that they agree.
    pub(super) may_end: bool,
    /// Whether a comparison is on its way to a player, for which its reference peer and its host have to stay.
    pub(super) is_comparing: bool,
    pub(super) is_disputed: bool,
    pub(super) stable_turns: u64,
    pub(super) is_fork: bool,
}

/// How far the hashes agree.
struct Agreement {
    /// Among the players who are there. A referee that hears this of its last checkpoint goes.
    newest: Option<u64>,
    /// What the others hear, as far as their own is right.
    told: Option<u64>,
    /// Whether that is the end.
    is_last: bool,
}

impl StatusTimer {
    pub(super) fn new(now: Duration) -> Self {
        Self {
            last_at: now,
            last_agreed: None,
            end: None,
            ruled_at: None,
            notary: Notary::default(),
            count: 0,
            was_fork: false,
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    fn follow_players(
        &mut self,
        now: Duration,
        seating: &Seating,
        standing: &Standing,
    ) -> Agreement {
        let may_end = standing.may_end && !standing.is_comparing;
        let present = || seating.players().filter(|member| member.is_present(now));
        let unopposed = present().map(|member| member.progress.unopposed).min().flatten();
        let newest = if may_end { unopposed } else { None };
        let is_at_end =
            |it: &Member| it.progress.finished && newest >= Some(checkpoint_of(it.progress.tick));
        if present().all(is_at_end) {
            self.end = newest.or(self.end);
        }
        Agreement {
            newest,
            told: if may_end { newest.max(self.end) } else { None },
            is_last: present().all(|member| member.progress.finished),
        }
    }

    /// The match ends where the referee's does. No player waits for another, or keeps the referee for long.
    fn follow_referee(
        &mut self,
        now: Duration,
        seating: &Seating,
        referee: &Member,
        standing: &Standing,
    ) -> Agreement {
        if referee.progress.finished && standing.may_end && self.ruled_at.is_none() {
            self.end = referee.progress.agreed;
            self.ruled_at = Some(now);
        }
        let told = self.ruled_at.and(self.end);
        let has_agreed =
            |it: &Member| it.progress.agreed >= told || !(it.attends() || it.is_present(now));
        let may_go = (seating.players().all(has_agreed) && !standing.is_comparing)
            || self.ruled_at.is_some_and(|at| now - at >= REFEREE_STAY);
        Agreement { newest: told.filter(|_| may_go), told, is_last: true }
    }

    /// Sends a status if one is due.
    pub(super) fn advance(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        sealer: &Sealer,
        standing: Standing,
    ) {
        let (now, ledger) = (context.now, sealer.ledger());
        let Standing { is_disputed, stable_turns, is_fork, .. } = standing;
        let agreement = match seating.referee() {
            Some(referee) => self.follow_referee(now, seating, referee, &standing),
            None => self.follow_players(now, seating, &standing),
        };
        if self.has_ended() {
            self.notary.close(context, seating, sealer, Doubts { is_disputed, is_fork });
        }
        // At the end of a match, peers wait for this before they go.
        let confirms_end = agreement.newest > self.last_agreed && agreement.is_last;
        let elapsed = now - self.last_at;
        if elapsed < INTERVAL && !confirms_end && is_fork == self.was_fork {
            return;
        }
        self.last_at = now;
        self.was_fork = is_fork;
        self.count = (self.count + 1) % NARROW_INTERVALS;
        self.last_agreed = agreement.newest;

        let watched = seating.players().filter(|it| policy::may_yet_desync(it));
        let status = Status {
            stable_turns,
            is_fork,
            agreed_tick: None,
            result: None,
            settled_tick: watched.map(|member| member.progress.agreed).min().flatten(),
            players: seating.players().map(|member| report(now, elapsed, member, ledger)).collect(),
        };
        let urgency = if confirms_end { Urgency::Pressing } else { Urgency::Idle };
        // A host goes once it is told, and its relay with it, so its guests get a head start.
        let host_waits =
            confirms_end && seating.players().any(|it| it.is_present(now) && !it.is_own());
        for member in seating.members.values_mut() {
            let listens = member.is_subscribed()
                && member.is_present(now)
                && !(host_waits && member.is_own());
            let told = if member.is_referee() { agreement.newest } else { agreement.told };
            let agreed_tick = told.min(member.progress.unopposed);
            let result = self.notary.result_for(member);
            let settled_tick = status.settled_tick.min(member.progress.agreed);
            let Some(line) = member.line_mut() else { continue };
            line.bytes_up = 0;
            line.bytes_down = 0;
            if listens && line.lane.backlog() < MAX_BACKLOG_BYTES {
                let mut own = Status { agreed_tick, settled_tick, result, ..status.clone() };
                if self.count != 0 && line.lane.path().is_narrow() {
                    own.players.clear();
                }
                line.lane.push(now, &RelayFrame::Status(own), urgency);
            }
        }
    }
}

/// A player whose seat was adopted may come back to a restarted relay with few turns.
pub(super) fn turns_of_all(seating: &Seating) -> u64 {
    let turns =
        seating.players().chain(seating.referee()).map(|member| member.progress.turns).min();
    turns.filter(|_| !seating.roster().has_lent_seats()).unwrap_or(0)
}

fn report(now: Duration, elapsed: Duration, member: &Member, ledger: &Ledger) -> PlayerReport {
    let narrow = |value: u64| u32::try_from(value).unwrap_or(u32::MAX);
    let per_second = |bytes: u64| narrow(bytes * 1000 / (elapsed.as_millis() as u64).max(1));
    let progress = &member.progress;
    let is_fresh = progress.finished || (member.is_subscribed() && now - progress.at < INTERVAL);
    let ticks_behind =
        if is_fresh { progress.ticks_behind } else { ledger.tick.saturating_sub(progress.tick) };
    PlayerReport {
        seats: member.seats,
        present: member.is_present(now),
        round_trip_ms: narrow(member.round_trip().as_millis() as u64),
        loss_permille: member.path().map_or(0, Path::loss_permille),
        ticks_behind: narrow(ticks_behind),
        tick_cost_us: progress.tick_cost_us,
        up_bytes_per_s: per_second(member.line().map_or(0, |line| line.bytes_up)),
        down_bytes_per_s: per_second(member.line().map_or(0, |line| line.bytes_down)),
    }
}
