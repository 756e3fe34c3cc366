//! Passing setups, states and comparisons from peer to peer. The relay asks a donor for a chunk only
//! when the receiver has room for it, so it never holds more than a window of any download.
//!
//! A state transfer goes so:
//!
//! 1. The receiver sends `Fetch`, and has a [`Fetch`] here until the transfer is over.
//! 2. Up to three players are told to save their state at one turn: a capture. Each offers a digest.
//!    Without two such witnesses, one is asked for its history instead: see [`route`].
//! 3. Once the offers agree, the download reads chunks from one of those donors and forwards them.
//! 4. The receiver checks the digest and acknowledges the last chunk, and the donors are released.
//!
//! The peers' sides are `peer::download` for the receiver and `peer::donations` for a donor.
//! [`Transfers::connection_lost`] tells what happens when a connection drops on the way.

mod capture;
mod comparison;
mod download;
mod fetch;
mod route;

use std::collections::BTreeMap;
use std::time::Duration;

use serde_bytes::ByteBuf;

use super::context::Context;
use super::member::{Member, Members};
use super::policy;
use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::Violation;
use crate::refusal::Refusal;
use crate::seat::SeatSet;
use crate::wire::{
    Anchor, BlobId, BlobInfo, BlobKind, Ledger, MAX_HASH_LOG_BYTES, MAX_PACKED_CHUNK_BYTES,
    OwnState, RelayMessage, RoomInfo, Warrant,
};
use capture::Captures;
use comparison::Comparisons;
use download::{Download, Source, Supply};
use fetch::Fetch;

/// Bounds what waits for one donor's link. Players and spectators count apart.
const MAX_DOWNLOADS: usize = 4;

#[derive(Default)]
pub(super) struct Transfers {
    /// By receiver.
    fetches: BTreeMap<MemberId, Fetch>,
    captures: Captures,
    comparisons: Comparisons,
    blob_ids: BlobIds,
}

#[derive(Default)]
struct BlobIds {
    last: u32,
}

impl Transfers {
    /// A member's connection has ended, or a new one has replaced it. No part in a transfer
    /// outlives a connection: the peer drops its side too, in `Membership::connection_lost`. A
    /// player in a running match keeps its seats, and if it stays away `presence` drops it after
    /// the time-out. Anyone else leaves the room.
    ///
    /// This only strikes the member out. The next [`Transfers::advance`] does what follows.
    pub(super) fn connection_lost(&mut self, id: MemberId) {
        // It was receiving. The transfer is over, and the peer throws away the chunks that it has.
        // The donors are released, unless another receiver shares their capture. The member still
        // lacks a state, so it has no vote and no turn waits for it. Its game shows `Reconnecting`.
        // When it is back it sends `Fetch` again, and gets a newer state from the first chunk on.
        // One whose own state is sound (`Feed::Stranded`) first asks for the turns once more.
        self.fetches.remove(&id);

        // It was asked for its state. Its offer no longer counts, and it is not read from again.
        // The capture is settled among the other donors, or fails so that another is made. The
        // donor itself loses only the copy that it kept, and plays on when it is back.
        self.captures.lose_donor(id);

        // It was sending chunks. Each of its downloads goes on at the next chunk, from another
        // donor that offered the same digest. With no such donor, a state transfer starts again
        // from a new capture. With no player to ask at all, the receiver waits as long as
        // `Fetch::check_patience` allows, and is then refused with `NoDonor`. A donor that just
        // falls silent is replaced in the same way, by `Download::advance`.
        for download in self.downloads_mut() {
            download.lose_donor(id);
        }

        // It was to get a comparison, or to make one. The desync is reported without it.
        self.comparisons.abandon(id);
        self.comparisons.lose_reference(id);
    }

    /// Takes a peer's wish for a blob, in place of any earlier one.
    pub(super) fn fetch(
        &mut self,
        now: Duration,
        id: MemberId,
        kind: BlobKind,
        damaged: bool,
        own: Option<OwnState>,
    ) {
        let mut fetch = Fetch::new(now, id, kind, own);
        if damaged && let Some(earlier) = self.fetches.remove(&id) {
            fetch.distrust_donors_of(earlier);
        }
        self.fetches.insert(id, fetch);
    }

    /// Has a peer that was right compare this hash log. It takes a lost vote for each.
    pub(super) fn take_hash_log(
        &mut self,
        now: Duration,
        members: &mut Members,
        id: MemberId,
        right: SeatSet,
        hash_log: ByteBuf,
    ) -> Result<(), Refusal> {
        if hash_log.len() > MAX_HASH_LOG_BYTES {
            return Err(Refusal::Invalid(format!("a hash log of {} bytes", hash_log.len())));
        }
        if members.get_mut(&id).is_some_and(|it| std::mem::take(&mut it.may_send_hash_log)) {
            self.comparisons.open(now, members, id, right, self.blob_ids.next(), hash_log);
        }
        Ok(())
    }

    /// Whether a comparison is on its way to this peer.
    pub(super) fn is_comparing_for(&self, id: MemberId) -> bool {
        self.comparisons.is_open(id)
    }

    /// Whether this peer has asked for the setup, and has yet to get it.
    pub(super) fn lacks_setup(&self, id: MemberId) -> bool {
        self.fetches.get(&id).is_some_and(|fetch| fetch.kind == BlobKind::Setup)
    }

    /// This peer holds the room's setup, whichever one it was fetching.
    pub(super) fn cancel_setup(&mut self, id: MemberId) {
        if self.lacks_setup(id) {
            self.fetches.remove(&id);
        }
    }

    /// The setup has changed.
    pub(super) fn restart_downloads(&mut self, now: Duration) {
        for fetch in self.fetches.values_mut() {
            fetch.restart(now);
        }
    }

    pub(super) fn take_offer(&mut self, from: MemberId, blob: BlobId, info: BlobInfo) {
        if info.bytes > 0 {
            self.captures.take_offer(from, blob, info);
            self.comparisons.take_offer(from, blob, info);
        }
    }

    pub(super) fn take_decline(&mut self, from: MemberId, blob: BlobId) {
        self.captures.take_decline(from, blob);
        for fetch in self.fetches.values_mut().filter(|fetch| fetch.blob() == Some(blob)) {
            fetch.note_decline(from);
        }
    }

    /// Passes a chunk on to each receiver that waits for it from this donor.
    pub(super) fn forward_chunk(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        donor: MemberId,
        blob: BlobId,
        index: u64,
        packed: ByteBuf,
    ) -> Result<(), Refusal> {
        if packed.len() > MAX_PACKED_CHUNK_BYTES {
            return Err(Refusal::Invalid(format!("a chunk of {} bytes", packed.len())));
        }
        let chunk = RelayMessage::Chunk(packed);
        let mut was_wanted = false;
        for (id, fetch) in &mut self.fetches {
            if fetch.download_mut().is_some_and(|download| download.take_chunk(donor, blob, index))
                && let Some(receiver) = members.get_mut(id)
            {
                receiver.send(context, &chunk);
                was_wanted = true;
            }
        }
        if was_wanted {
            for download in self.downloads_mut() {
                download.note_work(donor, context.now);
            }
        }
        Ok(())
    }

    pub(super) fn take_ack(
        &mut self,
        now: Duration,
        members: &mut Members,
        id: MemberId,
        blob: BlobId,
        chunks: u64,
    ) {
        let Some(fetch) = self.fetches.get_mut(&id) else { return };
        let Some(download) = fetch.download_mut() else { return };
        if download.blob == blob && download.take_ack(now, chunks) {
            if fetch.kind == BlobKind::Comparison {
                self.comparisons.close(now, members, id);
            }
            self.fetches.remove(&id);
        }
    }

    /// Takes every transfer as far as it can go. `ledger` is none in the lobby. Gives a state that
    /// two donors have just agreed on.
    pub(super) fn advance(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        room: &RoomInfo,
        ledger: Option<&Ledger>,
    ) -> Option<Anchor> {
        self.fetches.retain(|id, _| members.contains_key(id));
        self.comparisons.review(context, members, |id| self.fetches.contains_key(&id));
        let is_used = |blob| self.fetches.values().any(|fetch| fetch.blob() == Some(blob));
        let agreed = self.captures.review(context.now, members, is_used);

        let receivers: Vec<MemberId> = self.fetches.keys().copied().collect();
        for id in receivers {
            // It is taken out while it is served, and put back only if it goes on.
            let Some(mut fetch) = self.fetches.remove(&id) else { continue };
            if fetch.kind == BlobKind::Comparison && !self.comparisons.is_open(id) {
                if let Some(receiver) = members.get_mut(&id) {
                    receiver.send(context, &RelayMessage::NoComparison);
                }
                continue;
            }
            match self.serve(context, members, room, ledger, &mut fetch) {
                Ok(()) => drop(self.fetches.insert(id, fetch)),
                Err(refusal) => {
                    if let Some(line) = members.get(&id).and_then(Member::line) {
                        context.refuse(line.connection, refusal);
                    }
                }
            }
        }
        agreed
    }

    fn serve(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        room: &RoomInfo,
        ledger: Option<&Ledger>,
        fetch: &mut Fetch,
    ) -> Result<(), Refusal> {
        let now = context.now;
        let source = match fetch.kind {
            BlobKind::Setup => {
                fetch.assign(Some(BlobId::SETUP));
                let holders = members.values().filter(|member| policy::may_donate_setup(member));
                let holders = holders.map(Member::id).filter(|&id| id != fetch.receiver).collect();
                Some(Source {
                    blob: BlobId::SETUP,
                    info: room.setup,
                    warrant: Warrant::Plain,
                    holders,
                })
            }
            BlobKind::State => {
                let ledger = ledger.ok_or(Refusal::NoDonor)?;
                self.captures
                    .source_for(context, members, ledger, fetch, || self.blob_ids.next())?
            }
            BlobKind::Comparison => {
                let source = self.comparisons.source_for(fetch.receiver);
                fetch.assign(source.as_ref().map(|source| source.blob));
                // A comparison has time-outs of its own.
                fetch.be_patient(now);
                source
            }
        };
        if let Some(source) = source {
            self.download(context, members, fetch, source);
        }
        // A lobby whose setup went with a reloaded page waits for its owner to give another.
        if ledger.is_none() && !members.values().any(policy::may_donate_setup) {
            fetch.be_patient(now);
        }
        fetch.check_patience(now, members, room)
    }

    fn download(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        fetch: &mut Fetch,
        mut source: Source,
    ) {
        let now = context.now;
        let is_player = members.get(&fetch.receiver).is_some_and(|it| !it.is_spectator());
        if fetch.download().is_none() && self.count_downloads(members, is_player) >= MAX_DOWNLOADS {
            return fetch.be_patient(now);
        }
        // The least busy donor first.
        source.holders.sort_by_key(|&holder| {
            self.downloads().filter(|download| download.donor() == Some(holder)).count()
        });
        match (fetch.download_from(context, members, &source), fetch.kind) {
            // It fetches again on its next connection.
            (Supply::Unread, _) => {
                if let Some(line) = members.get(&fetch.receiver).and_then(Member::line) {
                    context.close(line.connection);
                }
            }
            (Supply::Flowing, _) => fetch.be_patient(now),
            // The setup stays the same, so it goes on when any player has it.
            (Supply::NoHolderLeft, BlobKind::Setup) => {}
            (Supply::NoHolderLeft, BlobKind::State) => fetch.assign(None),
            (Supply::NoHolderLeft, BlobKind::Comparison) => {
                self.comparisons.close(now, members, fetch.receiver);
            }
        }
    }

    /// Those to players, or those to spectators.
    fn count_downloads(&self, members: &Members, to_players: bool) -> usize {
        let running = self.fetches.values().filter(|fetch| fetch.download().is_some());
        let receivers = running.filter_map(|fetch| members.get(&fetch.receiver));
        receivers.filter(|receiver| receiver.is_spectator() != to_players).count()
    }

    fn downloads(&self) -> impl Iterator<Item = &Download> {
        self.fetches.values().filter_map(Fetch::download)
    }

    fn downloads_mut(&mut self) -> impl Iterator<Item = &mut Download> {
        self.fetches.values_mut().filter_map(Fetch::download_mut)
    }

    pub(super) fn check_invariants(&mut self, members: &Members) -> Result<(), Violation> {
        let involved = (self.fetches.keys().copied())
            .chain(self.downloads().filter_map(Download::donor))
            .chain(self.captures.donors())
            .chain(self.comparisons.references());
        for member in involved.filter_map(|id| members.get(&id)) {
            invariant!(
                member.line().is_some(),
                "a transfer has outlived the connection of {}",
                member.seats
            );
        }
        let downloads =
            self.count_downloads(members, true).max(self.count_downloads(members, false));
        invariant!(downloads <= MAX_DOWNLOADS, "a room has {downloads} downloads at once");
        self.downloads_mut().try_for_each(Download::check_invariants)?;
        self.captures.check_invariants()?;
        self.comparisons.check_invariants(members)
    }
}

impl BlobIds {
    /// Never the setup's.
    fn next(&mut self) -> BlobId {
        self.last = self.last.checked_add(1).unwrap_or(1);
        BlobId(self.last)
    }
}
