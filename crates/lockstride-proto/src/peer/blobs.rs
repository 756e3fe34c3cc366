//! A peer's setups and snapshots: the one that it downloads, and those that it donates.

use std::collections::{BTreeMap, BTreeSet};

use super::connection::Connection;
use crate::text::{InvalidValue, ensure};
use crate::wire::{self, Blob, BlobId, BlobInfo, Ledger, MAX_BLOB_BYTES, Request, Wanted};

/// An honest relay has a peer keep at most four snapshots and four pieces of evidence.
const MAX_CAPTURES: usize = 12;
const MAX_DAMAGED_DOWNLOADS: u32 = 8;
/// An honest relay asks one donor for at most 2 MiB at a time.
const MAX_UNSENT_BYTES: usize = 8 * 1024 * 1024;

pub(super) struct Blobs {
    setup: Option<Blob>,
    /// A setup that is here, and becomes the setup if the room names it.
    proposed: Option<Blob>,
    /// The snapshots to keep, each by the turn before which it is taken.
    wanted_at: BTreeMap<BlobId, u64>,
    /// The evidence that is yet to be made.
    summoned: BTreeSet<BlobId>,
    captured: BTreeMap<BlobId, Blob>,
    fetching: Option<Wanted>,
    download: Option<Download>,
    damaged: u32,
}

/// A download that is whole. A setup stays here.
pub(super) enum Downloaded {
    Snapshot(Box<Ledger>, Vec<u8>),
    Evidence(Vec<u8>),
}

struct Download {
    blob: BlobId,
    info: BlobInfo,
    chunks: u64,
    /// It grows as chunks come, so a donor's claim allocates nothing.
    bytes: Vec<u8>,
}

impl Blobs {
    pub(super) fn new(proposed: Option<Blob>) -> Self {
        Self {
            setup: None,
            proposed,
            wanted_at: BTreeMap::new(),
            summoned: BTreeSet::new(),
            captured: BTreeMap::new(),
            fetching: None,
            download: None,
            damaged: 0,
        }
    }

    /// The relay forgets all transfers with a connection.
    pub(super) fn reset(&mut self) {
        *self = Self { setup: self.setup.take(), ..Self::new(self.proposed.take()) };
    }

    pub(super) fn propose(&mut self, setup: Blob) {
        self.proposed = Some(setup);
    }

    /// The room's setup, if it has just become this peer's.
    pub(super) fn adopt_setup(&mut self, wanted: BlobInfo) -> Option<Blob> {
        let setup = self.proposed.take_if(|proposed| proposed.info == wanted)?;
        Some(self.setup.insert(setup).clone())
    }

    pub(super) fn has_setup(&self, wanted: BlobInfo) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.info == wanted)
    }

    pub(super) fn fetch(&mut self, wanted: Wanted, connection: &mut Connection) {
        if self.fetching.replace(wanted) != Some(wanted) {
            self.download = None;
            connection.request(&Request::Fetch { wanted, damaged: false });
        }
    }

    pub(super) fn stop_fetching(&mut self, wanted: Wanted) {
        if self.fetching.take_if(|fetching| *fetching == wanted).is_some() {
            self.download = None;
        }
    }

    pub(super) fn download_progress(&self) -> (u64, u64) {
        self.download
            .as_ref()
            .map_or((0, 0), |download| (download.bytes.len() as u64, download.info.bytes))
    }

    pub(super) fn start_download(
        &mut self,
        kind: Wanted,
        blob: BlobId,
        info: BlobInfo,
    ) -> Result<(), InvalidValue> {
        ensure((1..=MAX_BLOB_BYTES).contains(&info.bytes), || {
            format!("a download of {} bytes, where the limit is {MAX_BLOB_BYTES}", info.bytes)
        })?;
        let download = Download { blob, info, chunks: 0, bytes: Vec::new() };
        self.download = (self.fetching == Some(kind)).then_some(download);
        Ok(())
    }

    pub(super) fn take_chunk(
        &mut self,
        packed: &[u8],
        connection: &mut Connection,
    ) -> Result<Option<Downloaded>, InvalidValue> {
        let (Some(mut download), Some(wanted)) = (self.download.take(), self.fetching) else {
            return Ok(None);
        };
        if !wire::unpack_chunk(packed, download.info.bytes, &mut download.bytes) {
            return self.fetch_again(wanted, connection).map(|()| None);
        }
        download.chunks += 1;
        let got = Request::Got { blob: download.blob, chunks: download.chunks };
        if download.chunks < download.info.chunks() {
            connection.request(&got);
            self.download = Some(download);
            return Ok(None);
        }
        let blob = Blob::new(download.bytes);
        let is_whole = blob.info == download.info;
        let downloaded = match wanted {
            Wanted::Snapshot if is_whole => open(&blob),
            Wanted::Evidence if is_whole => Some(Downloaded::Evidence(blob.bytes().to_vec())),
            _ => None,
        };
        if wanted == Wanted::Setup && is_whole {
            self.proposed = Some(blob);
        } else if downloaded.is_none() {
            return self.fetch_again(wanted, connection).map(|()| None);
        }
        connection.request(&got);
        (self.fetching, self.damaged) = (None, 0);
        Ok(downloaded)
    }

    pub(super) fn want_capture(&mut self, blob: BlobId, turn: u64) {
        if self.has_room() {
            self.wanted_at.insert(blob, turn);
        }
    }

    /// False if this peer keeps too much for others already.
    pub(super) fn want_evidence(&mut self, blob: BlobId) -> bool {
        self.has_room() && self.summoned.insert(blob)
    }

    pub(super) fn testify(&mut self, blob: BlobId, evidence: Vec<u8>, connection: &mut Connection) {
        if self.summoned.remove(&blob) {
            let evidence = Blob::new(evidence);
            connection.request(&Request::Offer(blob, evidence.info));
            self.captured.insert(blob, evidence);
        }
    }

    pub(super) fn is_wanted_at(&self, turn: u64) -> bool {
        self.wanted_at.values().any(|&wanted| wanted == turn)
    }

    /// A peer that has to reload has no state worth passing on.
    pub(super) fn cancel_captures(&mut self) {
        self.wanted_at.clear();
    }

    pub(super) fn capture(&mut self, ledger: &Ledger, state: &[u8], connection: &mut Connection) {
        let snapshot = Blob::new([&wire::encode(ledger), state].concat());
        for (blob, _) in self.wanted_at.extract_if(.., |_, turn| *turn == ledger.turn) {
            connection.request(&Request::Offer(blob, snapshot.info));
            self.captured.insert(blob, snapshot.clone());
        }
    }

    pub(super) fn release(&mut self, blob: BlobId) {
        self.wanted_at.remove(&blob);
        self.summoned.remove(&blob);
        self.captured.remove(&blob);
    }

    pub(super) fn read(
        &self,
        blob: BlobId,
        index: u64,
        connection: &mut Connection,
    ) -> Result<(), InvalidValue> {
        ensure(connection.unsent_bytes() < MAX_UNSENT_BYTES, || {
            "too many chunks are asked for".into()
        })?;
        let source =
            if blob == BlobId::SETUP { self.setup.as_ref() } else { self.captured.get(&blob) };
        if let Some(packed) = source.and_then(|source| source.pack_chunk(index)) {
            connection.request(&Request::Chunk { blob, index, packed: packed.into() });
        }
        Ok(())
    }

    fn has_room(&self) -> bool {
        self.wanted_at.len() + self.summoned.len() + self.captured.len() < MAX_CAPTURES
    }

    fn fetch_again(
        &mut self,
        wanted: Wanted,
        connection: &mut Connection,
    ) -> Result<(), InvalidValue> {
        self.damaged += 1;
        connection.request(&Request::Fetch { wanted, damaged: true });
        ensure(self.damaged < MAX_DAMAGED_DOWNLOADS, || "every download comes damaged".into())
    }
}

fn open(snapshot: &Blob) -> Option<Downloaded> {
    // A ledger fits a stream message, which keeps its lists from growing with the snapshot's size.
    let head = &snapshot.bytes()[..snapshot.bytes().len().min(crate::MAX_STREAM_MESSAGE_BYTES)];
    let (ledger, rest): (Ledger, _) = postcard::take_from_bytes(head).ok()?;
    ledger.check().ok()?;
    let state = snapshot.bytes()[head.len() - rest.len()..].to_vec();
    Some(Downloaded::Snapshot(Box::new(ledger), state))
}
