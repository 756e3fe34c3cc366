//! The status: what every peer hears once a second of how the players are doing.

use std::time::Duration;

use super::member::Member;
use super::policy;
use super::seating::Seating;
use crate::lane::{Path, Urgency};
use crate::wire::{Ledger, PlayerReport, RelayFrame, Status};

const INTERVAL: Duration = Duration::from_secs(1);
/// A lane that is this far behind has better uses for its bytes.
const MAX_BACKLOG_BYTES: usize = 4096;

pub(super) struct StatusTimer {
    last_at: Duration,
    last_agreed: Option<u64>,
}

impl StatusTimer {
    pub(super) fn new(now: Duration) -> Self {
        Self { last_at: now, last_agreed: None }
    }

    /// Sends a status if one is due. While a comparison is on its way to a player no end is
    /// agreed, or its reference peer and its host would go.
    pub(super) fn advance(
        &mut self,
        now: Duration,
        seating: &mut Seating,
        ledger: &Ledger,
        is_comparing: bool,
    ) {
        let present = || seating.players().filter(|member| member.is_present(now));
        let agreed_tick = if is_comparing { None } else { agreed_by_all(present()) };
        // At the end of a match, peers wait for this before they go.
        let confirms_end =
            agreed_tick > self.last_agreed && present().all(|member| member.progress.finished);
        let elapsed = now - self.last_at;
        if elapsed < INTERVAL && !confirms_end {
            return;
        }
        self.last_at = now;
        self.last_agreed = agreed_tick;

        let status = Status {
            stable_turns: seating.players().map(|member| member.progress.turns).min().unwrap_or(0),
            agreed_tick,
            settled_tick: agreed_by_all(seating.players().filter(|it| policy::may_yet_desync(it))),
            players: seating.players().map(|member| report(now, elapsed, member, ledger)).collect(),
        };
        let urgency = if confirms_end { Urgency::Pressing } else { Urgency::Idle };
        for member in seating.members.values_mut() {
            let listens = member.is_subscribed() && member.is_present(now);
            let settled_tick = status.settled_tick.min(member.progress.agreed);
            let Some(line) = member.line_mut() else { continue };
            line.bytes_up = 0;
            line.bytes_down = 0;
            if listens && line.lane.backlog() < MAX_BACKLOG_BYTES {
                let own = Status { settled_tick, ..status.clone() };
                line.lane.push(now, &RelayFrame::Status(own), urgency);
            }
        }
    }
}

/// The newest checkpoint at which all of these were right; none if one of them has none yet.
fn agreed_by_all<'a>(members: impl Iterator<Item = &'a Member>) -> Option<u64> {
    members.map(|member| member.progress.agreed).min().flatten()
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
