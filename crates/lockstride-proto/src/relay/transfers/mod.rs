//! Passing setups and snapshots from peer to peer. The relay asks a donor for a chunk only when
//! the receiver has room for it, so it never holds more than a window of any download.

mod capture;
mod download;
mod evidence;

use std::collections::BTreeMap;
use std::time::Duration;

use serde_bytes::ByteBuf;

use super::context::Context;
use super::member::{Member, Members};
use crate::refusal::Refusal;
use crate::seat::SeatSet;
use crate::wire::{
    BlobId, BlobInfo, Charter, Ledger, MAX_PACKED_CHUNK_BYTES, MemberId, Reply, Wanted,
};
use capture::Capture;
use download::{Download, Source};
use evidence::Cases;

/// Each capture costs up to three players a copy of their state.
const MAX_CAPTURES: usize = 2;
/// So that strangers can't keep the players copying.
const SPECTATOR_CAPTURE_INTERVAL: Duration = Duration::from_secs(2);
/// Bounds what waits for one donor's link. Both limits count players and spectators apart.
const MAX_DOWNLOADS: usize = 4;
/// How long a download waits when no peer is left that could serve it.
const HOPELESS: Duration = Duration::from_secs(2);
/// And, beyond the drop time-out, when one might yet.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct Transfers {
    captures: BTreeMap<BlobId, Capture>,
    cases: Cases,
    fetches: BTreeMap<MemberId, Fetch>,
    last_id: u32,
    /// No capture is made for spectators before this.
    next_spectator_capture: Duration,
}

/// One peer's wish for a blob.
struct Fetch {
    wanted: Wanted,
    /// Since when it has had no donor.
    since: Duration,
    blob: Option<BlobId>,
    download: Option<Download>,
    /// Donors that have failed it.
    distrusted: Vec<MemberId>,
}

impl Transfers {
    pub(super) fn fetch(&mut self, id: MemberId, wanted: Wanted, damaged: bool, now: Duration) {
        let mut distrusted = Vec::new();
        if let Some(earlier) = self.fetches.remove(&id).filter(|_| damaged) {
            distrusted = earlier.distrusted;
            distrusted.extend(earlier.download.iter().flat_map(Download::donors));
        }
        self.fetches
            .insert(id, Fetch { wanted, since: now, blob: None, download: None, distrusted });
    }

    /// Has one of the witnesses answer this peer's trail.
    pub(super) fn open_case(
        &mut self,
        now: Duration,
        members: &mut Members,
        parties: (MemberId, SeatSet),
        trail: ByteBuf,
    ) {
        let blob = self.next_id();
        self.cases.open(now, members, parties, blob, trail);
    }

    /// Whether evidence is on its way to this peer.
    pub(super) fn has_case(&self, id: MemberId) -> bool {
        self.cases.is_open(id)
    }

    /// Starts every download again, as the setup has changed.
    pub(super) fn restart(&mut self, now: Duration) {
        for fetch in self.fetches.values_mut() {
            (fetch.download, fetch.since) = (None, now);
        }
    }

    /// The peer has lost its connection, and with it its download and its captures.
    pub(super) fn forget(&mut self, id: MemberId) {
        self.fetches.remove(&id);
        self.captures.values_mut().for_each(|capture| capture.forget(id));
        self.cases.forget(id);
        let downloads = self.fetches.values_mut().filter_map(|fetch| fetch.download.as_mut());
        downloads.for_each(|download| download.lose_donor(id));
    }

    pub(super) fn offer(&mut self, id: MemberId, blob: BlobId, info: BlobInfo) {
        match self.captures.get_mut(&blob) {
            _ if info.bytes == 0 => {}
            Some(capture) => capture.offer(id, info),
            None => self.cases.offer(id, blob, info),
        }
    }

    pub(super) fn got(
        &mut self,
        members: &mut Members,
        id: MemberId,
        (blob, chunks): (BlobId, u64),
        now: Duration,
    ) {
        let Some(fetch) = self.fetches.get_mut(&id).filter(|fetch| fetch.blob == Some(blob)) else {
            return;
        };
        if fetch.download.as_mut().is_some_and(|download| download.got(chunks, now)) {
            if fetch.wanted == Wanted::Evidence {
                self.cases.close(now, members, id);
            }
            self.fetches.remove(&id);
        }
    }

    pub(super) fn forward(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        donor: MemberId,
        (blob, index): (BlobId, u64),
        packed: ByteBuf,
    ) -> Result<(), Refusal> {
        if packed.len() > MAX_PACKED_CHUNK_BYTES {
            return Err(Refusal::Invalid(format!("a chunk of {} bytes", packed.len())));
        }
        let (chunk, mut is_taken) = (Reply::Chunk(packed), false);
        for (id, fetch) in self.fetches.iter_mut().filter(|(_, fetch)| fetch.blob == Some(blob)) {
            if fetch.download.as_mut().is_some_and(|download| download.take_chunk(donor, index))
                && let Some(receiver) = members.get_mut(id)
            {
                receiver.reply(context, &chunk);
                is_taken = true;
            }
        }
        let downloads = self.fetches.values_mut().filter_map(|fetch| fetch.download.as_mut());
        downloads.filter(|_| is_taken).for_each(|download| download.note_work(donor, context.now));
        Ok(())
    }

    pub(super) fn advance(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        charter: &Charter,
        ledger: Option<&Ledger>,
    ) {
        self.fetches.retain(|id, _| members.contains_key(id));
        self.cases.review(context, members);
        self.captures.retain(|&blob, capture| {
            let is_used = self.fetches.values().any(|fetch| fetch.blob == Some(blob));
            let keep = is_used && capture.review(context, members);
            if !keep {
                capture.release(context.now, members, blob);
            }
            keep
        });
        for id in self.fetches.keys().copied().collect::<Vec<_>>() {
            let Some(mut fetch) = self.fetches.remove(&id) else { continue };
            if fetch.wanted == Wanted::Evidence && !self.cases.is_open(id) {
                if let Some(member) = members.get_mut(&id) {
                    member.reply(context, &Reply::NoEvidence);
                }
                continue;
            }
            match self.serve(context, members, (charter, ledger), id, &mut fetch) {
                Ok(()) => drop(self.fetches.insert(id, fetch)),
                Err(refusal) => {
                    if let Some(line) = members.get(&id).and_then(|member| member.line.as_ref()) {
                        context.refuse(line.connection, refusal);
                    }
                }
            }
        }
    }

    fn serve(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        (charter, ledger): (&Charter, Option<&Ledger>),
        id: MemberId,
        fetch: &mut Fetch,
    ) -> Result<(), Refusal> {
        let now = context.now;
        let is_player = members.get(&id).is_some_and(Member::is_player);
        let source = match (fetch.wanted, ledger) {
            (Wanted::Snapshot, Some(ledger)) => {
                self.snapshot_source(context, members, ledger, id, fetch)?
            }
            (Wanted::Snapshot, None) => return Err(Refusal::NoDonor),
            (Wanted::Evidence, _) => {
                let source = self.cases.source(id);
                (fetch.blob, fetch.since) = (source.as_ref().map(|source| source.blob), now);
                source
            }
            (Wanted::Setup, _) => {
                fetch.blob = Some(BlobId::SETUP);
                let players = members.values().filter(|member| member.is_player());
                let holders = players.filter(|member| member.has_setup && member.id() != id);
                let holders = holders.map(Member::id).collect();
                Some(Source { blob: BlobId::SETUP, info: charter.setup, holders })
            }
        };
        if let Some(mut source) = source {
            let busy = self.fetches.iter().filter(|(other, fetch)| {
                fetch.download.is_some()
                    && members.get(other).map(Member::is_player) == Some(is_player)
            });
            if fetch.download.is_none() && busy.count() >= MAX_DOWNLOADS {
                fetch.since = now;
                return Ok(());
            }
            // The least busy donor first.
            source.holders.sort_by_key(|&holder| {
                let downloads = self.fetches.values().filter_map(|fetch| fetch.download.as_ref());
                downloads.filter(|download| download.is_from(holder)).count()
            });
            let download = fetch.download.get_or_insert_with(|| {
                Download::start(context, members, (id, fetch.wanted), &source)
            });
            if download.advance(context, members, &source, &mut fetch.distrusted)? {
                fetch.since = now;
            } else if fetch.wanted == Wanted::Snapshot {
                (fetch.blob, fetch.download) = (None, None);
            } else if fetch.wanted == Wanted::Evidence {
                self.cases.close(now, members, id);
            }
        }
        let could_donate = |member: &Member| {
            let has_it = fetch.wanted == Wanted::Setup || !member.reloading;
            member.is_player() && has_it && !member.away && !member.leaving && member.id() != id
        };
        // A dropped player may yet come back, and one that has a state to lose waits for that.
        let has_hope = members.values().any(could_donate)
            || is_player && members.get(&id).is_some_and(|member| member.stranded);
        let patience = if has_hope { charter.options.drop_timeout() + PATIENCE } else { HOPELESS };
        if now - fetch.since >= patience { Err(Refusal::NoDonor) } else { Ok(()) }
    }

    fn next_id(&mut self) -> BlobId {
        self.last_id = self.last_id.checked_add(1).unwrap_or(1);
        BlobId(self.last_id)
    }

    /// The snapshot that this peer is to download, once its digest is settled.
    fn snapshot_source(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        ledger: &Ledger,
        id: MemberId,
        fetch: &mut Fetch,
    ) -> Result<Option<Source>, Refusal> {
        let now = context.now;
        let Some(member) = members.get(&id) else { return Ok(None) };
        let (is_player, turns) = (member.is_player(), member.progress.turns);
        if fetch.blob.is_none_or(|blob| !self.captures.contains_key(&blob)) {
            fetch.download = None;
            let alike =
                || self.captures.iter().filter(|(_, capture)| capture.is_for_players == is_player);
            let shared = alike()
                .find(|(_, capture)| fetch.distrusted.is_empty() && capture.is_fresh(now, turns));
            fetch.blob = shared.map(|(&blob, _)| blob);
            let is_too_soon = !is_player && now < self.next_spectator_capture;
            if fetch.blob.is_none() && (is_too_soon || alike().count() >= MAX_CAPTURES) {
                fetch.since = now;
            } else if fetch.blob.is_none() {
                let blob = self.next_id();
                let capture =
                    Capture::ask(now, members, ledger, blob, is_player, &fetch.distrusted);
                if let Some(capture) = capture {
                    self.captures.insert(blob, capture);
                    fetch.blob = Some(blob);
                    if !is_player {
                        self.next_spectator_capture = now + SPECTATOR_CAPTURE_INTERVAL;
                    }
                }
            }
        }
        let capture = fetch.blob.and_then(|blob| Some((blob, self.captures.get(&blob)?)));
        let Some((blob, capture)) = capture else { return Ok(None) };
        let Some(source) = capture.source(blob) else { return Ok(None) };
        crate::Limited::SnapshotBytes.check(source.info.bytes, context.limits.blob_bytes())?;
        if now < capture.visible_at {
            fetch.since = now;
            return Ok(None);
        }
        Ok(Some(source))
    }
}
