//! A capture: several players keep their state at the same turn, so that one vouches for another.

use std::time::Duration;

use super::download::Source;
use crate::lane::Urgency;
use crate::relay::context::Context;
use crate::relay::member::{Member, Members};
use crate::wire::{BlobId, BlobInfo, Feed, Ledger, MemberId};

/// Two agree and outvote a third.
const MAX_ASKED: usize = 3;
const OFFER_TIME: Duration = Duration::from_secs(10);
/// After offers that disagree, the referee gets this long to repair a peer before the next try.
const RETRY_TIME: Duration = Duration::from_secs(1);
/// A capture is shared by the peers that ask within this while of its becoming visible.
const FRESH: Duration = Duration::from_millis(250);

pub(super) struct Capture {
    pub(super) is_for_players: bool,
    /// A spectator gets it only when it is as old as the spectators' delay.
    pub(super) visible_at: Duration,
    asked_at: Duration,
    turn: u64,
    /// The players that were asked, each with its offer once it has come.
    asked: Vec<(MemberId, Option<BlobInfo>)>,
    settled: Option<BlobInfo>,
}

impl Capture {
    /// Asks the foremost players for their state after the newest turn; none if there is none.
    pub(super) fn ask(
        now: Duration,
        members: &mut Members,
        ledger: &Ledger,
        blob: BlobId,
        is_for_players: bool,
        distrusted: &[MemberId],
    ) -> Option<Self> {
        let is_fit =
            |member: &&mut Member| member.is_active(now) && !distrusted.contains(&member.id());
        let mut players: Vec<&mut Member> = members.values_mut().filter(is_fit).collect();
        let second = u64::from(ledger.tempo.rate);
        players.sort_by_key(|member| (member.progress.ticks_behind / second, member.round_trip()));
        // One that is seconds behind the first would keep the joiner waiting for its word.
        let foremost = players.first()?.progress.ticks_behind;
        players.retain(|member| member.progress.ticks_behind <= foremost + 5 * second);
        players.truncate(MAX_ASKED);
        for player in &mut players {
            player.feed(now, &Feed::Capture { blob, turn: ledger.turn }, Urgency::Pressing);
        }
        let delay =
            if is_for_players { Duration::ZERO } else { ledger.charter.options.spectator_delay() };
        let asked = players.iter().map(|player| (player.id(), None)).collect();
        let (visible_at, turn) = (now + delay, ledger.turn);
        Some(Self { is_for_players, visible_at, asked_at: now, turn, asked, settled: None })
    }

    /// Whether it will do for a peer that has received so many turns.
    pub(super) fn is_fresh(&self, now: Duration, turns: u64) -> bool {
        now < self.visible_at + FRESH && self.turn >= turns
    }

    pub(super) fn offer(&mut self, from: MemberId, info: BlobInfo) {
        if let Some((_, offer)) = self.asked.iter_mut().find(|(asked, _)| *asked == from) {
            offer.get_or_insert(info);
        }
    }

    pub(super) fn forget(&mut self, id: MemberId) {
        self.asked.retain(|(asked, _)| *asked != id);
    }

    /// Settles the digest if it can. False if this capture has failed.
    pub(super) fn review(&mut self, context: &Context, members: &Members) -> bool {
        let now = context.now;
        if self.settled.is_some() {
            return true;
        }
        let member = |id: &MemberId| members.get(id).filter(|member| member.follows());
        let asked = || self.asked.iter().filter(|(id, _)| member(id).is_some());
        let offers: Vec<BlobInfo> = asked().filter_map(|(_, offer)| *offer).collect();
        let is_awaited = asked().any(|(id, offer)| {
            offer.is_none() && member(id).is_some_and(|member| member.is_present(now))
        });
        let vouched = offers.iter().enumerate().find(|(i, offer)| offers[..*i].contains(offer));
        self.settled = match (vouched, &offers[..]) {
            (Some((_, offer)), _) => Some(*offer),
            (None, [only]) if !is_awaited => Some(*only),
            _ => None,
        };
        // Making a large snapshot can keep a lone donor silent for a while.
        let has_hope = is_awaited || offers.is_empty() && asked().next().is_some();
        self.settled.is_some()
            || now - self.asked_at < if has_hope { OFFER_TIME } else { RETRY_TIME }
    }

    pub(super) fn source(&self, blob: BlobId) -> Option<Source> {
        let info = self.settled?;
        let holders = self.asked.iter().filter(|(_, offer)| *offer == Some(info));
        Some(Source { blob, info, holders: holders.map(|&(id, _)| id).collect() })
    }

    /// On the lane, so that it can't overtake the request that it ends.
    pub(super) fn release(&self, now: Duration, members: &mut Members, blob: BlobId) {
        for (id, _) in &self.asked {
            if let Some(member) = members.get_mut(id) {
                member.feed(now, &Feed::Release(blob), Urgency::Idle);
            }
        }
    }
}
