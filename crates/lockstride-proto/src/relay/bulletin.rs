//! The bulletin: what every peer hears once a second of how the players are doing.

use std::time::Duration;

use super::member::Member;
use super::sealer::Sealer;
use super::seating::Seating;
use crate::lane::{Path, Urgency};
use crate::wire::{Feed, PlayerReport};

const INTERVAL: Duration = Duration::from_secs(1);
/// A lane that is this far behind has better uses for its bytes.
const MAX_BACKLOG_BYTES: usize = 4096;

pub(super) struct Bulletins {
    last_at: Duration,
    last_agreed: Option<u64>,
}

impl Bulletins {
    pub(super) fn new(now: Duration) -> Self {
        Self { last_at: now, last_agreed: None }
    }

    /// While a desync is being explained no end is agreed, or its witness and its host would go.
    pub(super) fn advance(
        &mut self,
        now: Duration,
        seating: &mut Seating,
        sealer: &Sealer,
        is_explaining: bool,
    ) {
        let present = || seating.players().filter(|member| member.is_present(now));
        let agreed_tick = present().map(|member| member.progress.agreed).min().flatten();
        let agreed_tick = agreed_tick.filter(|_| !is_explaining);
        // At the end of a match, peers wait for this before they go.
        let confirms_end =
            agreed_tick > self.last_agreed && present().all(|member| member.progress.finished);
        let elapsed = now - self.last_at;
        if elapsed < INTERVAL && !confirms_end {
            return;
        }
        (self.last_at, self.last_agreed) = (now, agreed_tick);
        let stable_turns = seating.players().map(|member| member.progress.turns).min().unwrap_or(0);
        let players: Vec<_> =
            seating.players().map(|member| report(now, elapsed, member, sealer)).collect();
        let with_state = seating.players().filter(|member| !member.away && !member.reloading);
        let settled_tick = with_state.map(|member| member.progress.agreed).min().flatten();
        let urgency = if confirms_end { Urgency::Pressing } else { Urgency::Idle };
        for member in seating.members.values_mut() {
            let listens = member.follows() && member.is_present(now);
            let Some(line) = &mut member.line else { continue };
            (line.bytes_up, line.bytes_down) = (0, 0);
            if listens && line.lane.backlog() < MAX_BACKLOG_BYTES {
                let (settled_tick, players) =
                    (settled_tick.min(member.progress.agreed), players.clone());
                let bulletin = Feed::Bulletin { stable_turns, agreed_tick, settled_tick, players };
                line.lane.push(now, &bulletin, urgency);
            }
        }
    }
}

fn report(now: Duration, elapsed: Duration, member: &Member, sealer: &Sealer) -> PlayerReport {
    let narrow = |value: u64| u32::try_from(value).unwrap_or(u32::MAX);
    let per_second = |bytes: u64| narrow(bytes * 1000 / (elapsed.as_millis() as u64).max(1));
    let progress = &member.progress;
    let is_fresh = progress.finished || member.follows() && now - progress.at < INTERVAL;
    let (up, down) = member.line.as_ref().map_or((0, 0), |line| (line.bytes_up, line.bytes_down));
    PlayerReport {
        seats: member.seats,
        present: member.is_present(now),
        round_trip_ms: narrow(member.round_trip().as_millis() as u64),
        loss_permille: member.path().map_or(0, Path::loss_permille),
        ticks_behind: narrow(match is_fresh {
            true => progress.ticks_behind,
            false => sealer.ledger.tick.saturating_sub(progress.tick),
        }),
        tick_cost_us: progress.tick_cost_us,
        up_bytes_per_s: per_second(up),
        down_bytes_per_s: per_second(down),
    }
}
