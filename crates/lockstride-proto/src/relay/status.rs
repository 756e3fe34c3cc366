//! The status: what every peer hears once a second of how the players are doing.

use std::time::Duration;

use super::member::Member;
use super::policy;
use super::seating::Seating;
use crate::lane::{Path, Urgency};
use crate::wire::{Ledger, PlayerReport, RelayFrame, Status, checkpoint_of};

const INTERVAL: Duration = Duration::from_secs(1);
/// A lane that is this far behind has better uses for its bytes.
const MAX_BACKLOG_BYTES: usize = 4096;
/// Eight players' figures take a twenty-fifth of a modem, so a narrow link gets them in one status of so many.
const NARROW_INTERVALS: u32 = 10;

pub(super) struct StatusTimer {
    last_at: Duration,
    last_agreed: Option<u64>,
    /// The checkpoint at which the players have agreed on the end. It stays when they leave.
    end: Option<u64>,
    count: u32,
    was_fork: bool,
}

/// What a status says of the match as a whole.
pub(super) struct Standing {
    /// Whether the players may be told that they agree.
    pub(super) may_end: bool,
    pub(super) stable_turns: u64,
    pub(super) is_fork: bool,
}

impl StatusTimer {
    pub(super) fn new(now: Duration) -> Self {
        Self { last_at: now, last_agreed: None, end: None, count: 0, was_fork: false }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    /// Sends a status if one is due.
    pub(super) fn advance(
        &mut self,
        now: Duration,
        seating: &mut Seating,
        ledger: &Ledger,
        standing: Standing,
    ) {
        let Standing { may_end, stable_turns, is_fork } = standing;
        let present = || seating.players().filter(|member| member.is_present(now));
        let unopposed = present().map(|member| member.progress.unopposed).min().flatten();
        let agreed_tick = if may_end { unopposed } else { None };
        let is_at_end = |it: &Member| {
            it.progress.finished && agreed_tick >= Some(checkpoint_of(it.progress.tick))
        };
        if present().all(is_at_end) {
            self.end = agreed_tick.or(self.end);
        }
        // At the end of a match, peers wait for this before they go.
        let confirms_end =
            agreed_tick > self.last_agreed && present().all(|member| member.progress.finished);
        let elapsed = now - self.last_at;
        if elapsed < INTERVAL && !confirms_end && is_fork == self.was_fork {
            return;
        }
        self.last_at = now;
        self.was_fork = is_fork;
        self.count = (self.count + 1) % NARROW_INTERVALS;
        self.last_agreed = agreed_tick;

        let watched = seating.players().filter(|it| policy::may_yet_desync(it));
        let status = Status {
            stable_turns,
            is_fork,
            agreed_tick: if may_end { agreed_tick.max(self.end) } else { None },
            settled_tick: watched.map(|member| member.progress.agreed).min().flatten(),
            players: seating.players().map(|member| report(now, elapsed, member, ledger)).collect(),
        };
        let urgency = if confirms_end { Urgency::Pressing } else { Urgency::Idle };
        // A host goes once it is told, and its relay with it, so its guests get a head start.
        let host_waits = confirms_end && present().any(|member| !member.is_own());
        for member in seating.members.values_mut() {
            let listens = member.is_subscribed()
                && member.is_present(now)
                && !(host_waits && member.is_own());
            let agreed_tick = status.agreed_tick.min(member.progress.unopposed);
            let settled_tick = status.settled_tick.min(member.progress.agreed);
            let Some(line) = member.line_mut() else { continue };
            line.bytes_up = 0;
            line.bytes_down = 0;
            if listens && line.lane.backlog() < MAX_BACKLOG_BYTES {
                let mut own = Status { agreed_tick, settled_tick, ..status.clone() };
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
    let turns = seating.players().map(|member| member.progress.turns).min();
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
