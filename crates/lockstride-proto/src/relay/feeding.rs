//! Passing turns from the window to each peer, as fast as its lane takes them.

use std::time::Duration;

use super::member::Member;
use super::sealer::Sealer;
use super::window::Window;
use crate::lane::Urgency;
use crate::options::Pacing;
use crate::wire::{Feed, Ledger};

/// Turns beyond this stay in the window, which all peers share, until the lane has room.
const LANE_BYTES: usize = 64 * 1024;

/// Answers a peer that asks for the turns from this one on.
pub(super) fn start(
    now: Duration,
    member: &mut Member,
    window: &Window,
    turn: u64,
    chain: &[u8; 32],
) {
    if !window.continues(turn, chain) {
        return member.order_reload(now, None);
    }
    let Some(line) = &mut member.line else { return };
    (line.next_turn, line.told_awaited) = (Some(turn), false);
    (member.progress.turns, member.stranded) = (turn, false);
    if !std::mem::take(&mut member.reloading) {
        member.progress.behind_after_load.get_or_insert(0);
    }
    member.feed(now, &Feed::Following, Urgency::Pressing);
}

pub(super) fn delay_for(member: &Member, ledger: &Ledger) -> Duration {
    if member.is_player() { Duration::ZERO } else { ledger.charter.options.spectator_delay() }
}

/// Pushes the turns that this peer may see, and says when it may see the next.
pub(super) fn feed(now: Duration, member: &mut Member, sealer: &Sealer) -> Duration {
    let Sealer { ledger, window, .. } = sealer;
    let delay = delay_for(member, ledger);
    let Some(line) = &mut member.line else { return Duration::MAX };
    let Some(next_turn) = &mut line.next_turn else { return Duration::MAX };
    if *next_turn < window.start() {
        member.order_reload(now, None);
        return Duration::MAX;
    }
    if line.told_awaited != member.awaited {
        line.told_awaited = member.awaited;
        line.lane.push(now, &Feed::Awaited(member.awaited), Urgency::Pressing);
    }
    let is_steady = ledger.charter.options.pacing == Pacing::Realtime && !sealer.is_paused();
    let urgency = if is_steady { Urgency::Steady } else { Urgency::Pressing };
    while line.lane.backlog() < LANE_BYTES
        && let Some(sealed) = window.get(*next_turn)
    {
        if now < sealed.at + delay {
            return sealed.at + delay;
        }
        let turn = Feed::Turn { turn: sealed.past.turn.clone().into(), tag: sealed.tag };
        line.lane.push(now, &turn, urgency);
        *next_turn += 1;
    }
    Duration::MAX
}
