//! Passing turns from the window to each peer, as fast as its lane takes them.

use std::time::Duration;

use super::context::Context;
use super::member::{Attendance, Event, Member};
use super::policy;
use super::sealer::Sealer;

use crate::lane::Urgency;
use crate::options::Pacing;
use crate::wire::{RelayFrame, RelayMessage, Succession};

/// Turns beyond this stay in the window, which all peers share, until the lane has room.
pub(super) const LANE_BYTES: usize = 64 * 1024;

/// Far more than a peer that keeps up has yet to report.
const LAST_BYTES: usize = 512 * 1024;

/// Answers a peer that asks for the turns from this one on.
pub(super) fn subscribe(
    now: Duration,
    member: &mut Member,
    sealer: &Sealer,
    turn: u64,
    chain: &[u8; 32],
) {
    let oldest_turn = sealer.window().start();
    if turn < oldest_turn {
        return member.order_resync(now, None);
    }
    if !sealer.window().continues(turn, chain) {
        member.on(Event::NeedsState);
        let (ledger, rebuilt_by) = (Box::new(sealer.ledger().clone()), sealer.rebuilt_by());
        let forked = RelayFrame::Forked { oldest_turn, ledger, rebuilt_by };
        return member.push(now, &forked, Urgency::Pressing);
    }
    // Only a report says that it has journaled more.
    member.progress.turns = member.progress.turns.min(turn);
    if !std::mem::take(&mut member.progress.has_fetched) {
        // It has downloaded nothing, so nothing excuses its being behind.
        member.progress.behind_after_load.get_or_insert(0);
    }
    member.on(Event::Subscribed(turn));
    member.push(now, &RelayFrame::Subscribed, Urgency::Pressing);
}

/// Pushes the turns that this peer may see, and says when it may see the next.
pub(super) fn push_turns(now: Duration, member: &mut Member, sealer: &Sealer) -> Duration {
    let options = &sealer.ledger().room.options;
    let delay = policy::delay_for(member, options);
    let is_awaited = member.attendance() == Attendance::Awaited;
    let Some((subscription, line)) = member.subscription_mut() else { return Duration::MAX };
    if subscription.next_turn < sealer.window().start() {
        member.order_resync(now, None);
        return Duration::MAX;
    }
    if subscription.told_awaited != is_awaited {
        subscription.told_awaited = is_awaited;
        line.lane.push(now, &RelayFrame::Awaited(is_awaited), Urgency::Pressing);
    }
    let is_steady = options.pacing == Pacing::Realtime && !sealer.is_paused();
    let urgency = if is_steady { Urgency::Steady } else { Urgency::Pressing };
    while line.lane.backlog() < LANE_BYTES
        && let Some(sealed) = sealer.window().get(subscription.next_turn)
    {
        if now < sealed.at + delay {
            return sealed.at + delay;
        }
        let turn = RelayFrame::Turn { turn: sealed.past.turn.clone().into(), tag: sealed.tag };
        line.lane.push(now, &turn, urgency);
        subscription.next_turn += 1;
    }
    Duration::MAX
}

/// Sends the turns that a peer may lack on the stream, which outlasts the relay by a moment. One that
/// is kept behind the players gets them from the next relay.
pub(super) fn send_last_turns(context: &mut Context, member: &mut Member, sealer: &Sealer) {
    if !member.is_subscribed()
        || !policy::delay_for(member, &sealer.ledger().room.options).is_zero()
    {
        return;
    }
    let mut bytes = 0;
    for number in member.progress.turns.max(sealer.window().start()).. {
        let Some(sealed) = sealer.window().get(number).filter(|_| bytes < LAST_BYTES) else {
            return;
        };
        bytes += sealed.past.turn.len() + size_of::<Succession>();
        let turn =
            Succession::Turn { number, turn: sealed.past.turn.clone().into(), tag: sealed.tag };
        member.send(context, &RelayMessage::Succession(turn));
    }
}
