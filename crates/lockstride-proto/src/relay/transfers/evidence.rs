//! Evidence: what a peer that was right says of a desync, for the report of one that was wrong.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_bytes::ByteBuf;

use super::download::Source;
use crate::lane::Urgency;
use crate::relay::context::Context;
use crate::relay::member::Members;
use crate::seat::SeatSet;
use crate::wire::{BlobId, BlobInfo, Feed, MemberId};

/// Each costs its witness a copy of a state. Players and spectators count apart.
const MAX_CASES: usize = 2;
/// Anyone can come as a spectator and claim to have diverged.
const SPECTATOR_INTERVAL: Duration = Duration::from_secs(10);
/// A witness's turns come before a trail.
const MAX_BACKLOG_BYTES: usize = 64 * 1024;
const OFFER_TIME: Duration = Duration::from_secs(10);
/// The wrong peer loads a snapshot first, which may take long.
const CASE_TIME: Duration = Duration::from_secs(300);

/// The open cases, by the peer that was wrong.
#[derive(Default)]
pub(super) struct Cases {
    open: BTreeMap<MemberId, Case>,
    /// No case is opened for a spectator before this.
    next_spectator_case: Duration,
}

struct Case {
    blob: BlobId,
    witness: MemberId,
    opened_at: Duration,
    offer: Option<BlobInfo>,
    is_wanted: bool,
}

impl Cases {
    /// Asks a peer of one of these seats to hold its side against this trail of hashes.
    pub(super) fn open(
        &mut self,
        now: Duration,
        members: &mut Members,
        (id, witnesses): (MemberId, SeatSet),
        blob: BlobId,
        trail: ByteBuf,
    ) {
        self.close(now, members, id);
        if members.get(&id).is_some_and(|member| !member.is_player()) {
            if now < self.next_spectator_case {
                return;
            }
            self.next_spectator_case = now + SPECTATOR_INTERVAL;
        }
        let is_player = |id| members.get(id).map(|member| member.is_player());
        if self.open.keys().filter(|other| is_player(other) == is_player(&id)).count() >= MAX_CASES
        {
            return;
        }
        let fit = members
            .values_mut()
            .filter(|one| one.is_active(now) && one.seats.intersects(witnesses));
        let fit = fit.filter(|one| {
            one.line.as_ref().is_some_and(|line| line.lane.backlog() < MAX_BACKLOG_BYTES)
        });
        if let Some(witness) = fit.min_by_key(|witness| witness.round_trip()) {
            witness.feed(now, &Feed::Testify { blob, trail }, Urgency::Pressing);
            self.open.insert(
                id,
                Case { blob, witness: witness.id(), opened_at: now, offer: None, is_wanted: true },
            );
        }
    }

    pub(super) fn close(&mut self, now: Duration, members: &mut Members, id: MemberId) {
        if let Some(case) = self.open.remove(&id)
            && let Some(witness) = members.get_mut(&case.witness)
        {
            witness.feed(now, &Feed::Release(case.blob), Urgency::Idle);
        }
    }

    pub(super) fn offer(&mut self, from: MemberId, blob: BlobId, info: BlobInfo) {
        for case in self.open.values_mut().filter(|case| (case.witness, case.blob) == (from, blob))
        {
            case.offer.get_or_insert(info);
        }
    }

    /// With its connection, a witness loses what it has offered, and a peer its wish for evidence.
    pub(super) fn forget(&mut self, id: MemberId) {
        self.open.entry(id).and_modify(|case| case.is_wanted = false);
        self.open.retain(|_, case| case.witness != id);
    }

    /// Closes the cases that nothing will come of.
    pub(super) fn review(&mut self, context: &Context, members: &mut Members) {
        let is_over = |id: &MemberId, case: &Case| {
            let time = if case.offer.is_some() { CASE_TIME } else { OFFER_TIME };
            let is_too_large =
                case.offer.is_some_and(|info| info.bytes > context.limits.blob_bytes());
            let is_there = case.is_wanted && members.contains_key(id);
            context.now - case.opened_at >= time || is_too_large || !is_there
        };
        let over: Vec<MemberId> =
            self.open.iter().filter(|(id, case)| is_over(id, case)).map(|(&id, _)| id).collect();
        over.into_iter().for_each(|id| self.close(context.now, members, id));
    }

    pub(super) fn is_open(&self, id: MemberId) -> bool {
        self.open.contains_key(&id)
    }

    /// What this peer is to download, once it has been offered.
    pub(super) fn source(&self, id: MemberId) -> Option<Source> {
        let case = self.open.get(&id)?;
        Some(Source { blob: case.blob, info: case.offer?, holders: vec![case.witness] })
    }
}
