//! Comparisons: after a desync, a peer that was right holds its states against the hash log of the
//! one that was wrong, for that one's report. The right peer is the reference.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_bytes::ByteBuf;

use super::download::Source;
use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::Violation;
use crate::lane::Urgency;
use crate::relay::context::Context;
use crate::relay::member::{Member, Members};
use crate::relay::policy;
use crate::seat::SeatSet;
use crate::state::State;
use crate::wire::{BlobId, BlobInfo, RelayFrame, Warrant};

/// Each costs its reference peer a copy of a state. Players and spectators count apart.
const MAX_COMPARISONS: usize = 2;
/// Anyone can come as a spectator and claim to have diverged.
const SPECTATOR_INTERVAL: Duration = Duration::from_secs(10);
/// A reference peer's turns come before a hash log.
const MAX_BACKLOG_BYTES: usize = 64 * 1024;
const OFFER_TIME: Duration = Duration::from_secs(10);
/// The wrong peer loads a state first, which may take long.
const FETCH_TIME: Duration = Duration::from_secs(300);

/// It asks as soon as it is subscribed, unless it has written its report without.
const ASKING_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Comparisons {
    /// By the peer that was wrong.
    open: BTreeMap<MemberId, Comparison>,
    /// None is opened for a spectator before this.
    next_for_spectators: Duration,
}

struct Comparison {
    blob: BlobId,
    reference: MemberId,
    opened_at: Duration,
    /// When its receiver was last fetching anything, or not yet subscribed.
    wanted_at: Duration,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Asked,
    Offered(BlobInfo),
    /// The peer that wanted it has lost its connection. The next review closes it.
    Abandoned,
}

impl State for Stage {
    const MACHINE: &str = "comparison";

    fn name(&self) -> &'static str {
        match self {
            Self::Asked => "Asked",
            Self::Offered(_) => "Offered",
            Self::Abandoned => "Abandoned",
        }
    }
}

impl Comparisons {
    /// Asks the nearest peer of the `right` seats to compare, unless too many are at it.
    pub(super) fn open(
        &mut self,
        now: Duration,
        members: &mut Members,
        id: MemberId,
        right: SeatSet,
        blob: BlobId,
        hash_log: ByteBuf,
    ) {
        self.close(now, members, id);
        let is_player = members.get(&id).is_some_and(Member::is_player);
        if !is_player {
            if now < self.next_for_spectators {
                return;
            }
            self.next_for_spectators = now + SPECTATOR_INTERVAL;
        }
        let is_alike =
            |id: &&MemberId| members.get(id).is_some_and(|it| it.is_player() == is_player);
        if self.open.keys().filter(is_alike).count() >= MAX_COMPARISONS {
            return;
        }
        let is_fit = |member: &&mut Member| {
            policy::may_compare(member, right, now)
                && member.line().is_some_and(|line| line.lane.backlog() < MAX_BACKLOG_BYTES)
        };
        if let Some(peer) = members.values_mut().filter(is_fit).min_by_key(|it| it.round_trip()) {
            peer.push(now, &RelayFrame::Compare { blob, hash_log }, Urgency::Pressing);
            let reference = peer.id();
            self.open.insert(
                id,
                Comparison { blob, reference, opened_at: now, wanted_at: now, stage: Stage::Asked },
            );
        }
    }

    pub(super) fn take_offer(&mut self, from: MemberId, blob: BlobId, info: BlobInfo) {
        for it in self.open.values_mut() {
            if it.reference == from && it.blob == blob && it.stage == Stage::Asked {
                it.stage.enter(Stage::Offered(info), "the reference peer offers it");
            }
        }
    }

    pub(super) fn abandon(&mut self, id: MemberId) {
        if let Some(comparison) = self.open.get_mut(&id) {
            comparison.stage.enter(Stage::Abandoned, "the receiver's connection is lost");
        }
    }

    pub(super) fn lose_reference(&mut self, id: MemberId) {
        self.open.retain(|_, comparison| comparison.reference != id);
    }

    pub(super) fn close(&mut self, now: Duration, members: &mut Members, id: MemberId) {
        if let Some(comparison) = self.open.remove(&id)
            && let Some(reference) = members.get_mut(&comparison.reference)
        {
            reference.push(now, &RelayFrame::Release(comparison.blob), Urgency::Idle);
        }
    }

    /// Closes those that nothing will come of.
    pub(super) fn review(
        &mut self,
        context: &Context,
        members: &mut Members,
        is_fetching: impl Fn(MemberId) -> bool,
    ) {
        let mut over = Vec::new();
        for (id, comparison) in &mut self.open {
            if is_fetching(*id) || !members.get(id).is_some_and(Member::is_subscribed) {
                comparison.wanted_at = context.now;
            }
            let age = context.now - comparison.opened_at;
            let is_over = match comparison.stage {
                Stage::Asked => age >= OFFER_TIME,
                Stage::Offered(info) => {
                    age >= FETCH_TIME || info.bytes > context.limits.blob_bytes()
                }
                Stage::Abandoned => true,
            };
            if is_over
                || context.now - comparison.wanted_at >= ASKING_TIME
                || !members.contains_key(id)
            {
                over.push(*id);
            }
        }
        for id in over {
            self.close(context.now, members, id);
        }
    }

    pub(super) fn is_open(&self, id: MemberId) -> bool {
        self.open.contains_key(&id)
    }

    /// What this peer is to download, once it has been offered.
    pub(super) fn source_for(&self, id: MemberId) -> Option<Source> {
        let Comparison { blob, reference, stage, .. } = *self.open.get(&id)?;
        let Stage::Offered(info) = stage else { return None };
        Some(Source { blob, info, warrant: Warrant::Plain, holders: vec![reference] })
    }

    pub(super) fn references(&self) -> impl Iterator<Item = MemberId> {
        self.open.values().map(|comparison| comparison.reference)
    }

    pub(super) fn check_invariants(&self, members: &Members) -> Result<(), Violation> {
        let wanted = self.open.iter().filter(|(_, it)| it.stage != Stage::Abandoned);
        let (players, spectators): (Vec<&Member>, Vec<&Member>) =
            wanted.filter_map(|(id, _)| members.get(id)).partition(|member| member.is_player());
        invariant!(
            players.len().max(spectators.len()) <= MAX_COMPARISONS,
            "a room has too many comparisons made at once"
        );
        Ok(())
    }
}
