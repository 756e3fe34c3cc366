//! A peer's setups and snapshots: the one that it downloads, and those that it donates.

use std::collections::BTreeMap;

use super::connection::Connection;
use crate::text::{InvalidValue, ensure};
use crate::wire::{self, Blob, BlobId, BlobInfo, Ledger, MAX_BLOB_BYTES, Request, Wanted};

/// An honest relay has a peer keep at most four.
const MAX_CAPTURES: usize = 8;
const MAX_DAMAGED_DOWNLOADS: u32 = 8;
/// An honest relay asks one donor for at most 2 MiB at a time.
const MAX_UNSENT_BYTES: usize = 8 * 1024 * 1024;

pub(super) struct Blobs {
    setup: Option<Blob>,
    /// A setup that is here, and becomes the setup if the room names it.
    proposed: Option<Blob>,
    /// The snapshots to keep, each by the turn before which it is taken.
    wanted_at: BTreeMap<BlobId, u64>,
    captured: BTreeMap<BlobId, Blob>,
    fetching: Option<Wanted>,
    download: Option<Download>,
    damaged: u32,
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

    pub(super) fn download_progress(&self) -> (u64, u64) {
        self.download
            .as_ref()
            .map_or((0, 0), |download| (download.bytes.len() as u64, download.info.bytes))
    }

    pub(super) fn start_download(
        &mut self,
        blob: BlobId,
        info: BlobInfo,
    ) -> Result<(), InvalidValue> {
        ensure((1..=MAX_BLOB_BYTES).contains(&info.bytes), || {
            format!("a download of {} bytes, where the limit is {MAX_BLOB_BYTES}", info.bytes)
        })?;
        let kind = if blob == BlobId::SETUP { Wanted::Setup } else { Wanted::Snapshot };
        let download = Download { blob, info, chunks: 0, bytes: Vec::new() };
        self.download = (self.fetching == Some(kind)).then_some(download);
        Ok(())
    }

    /// Gives a snapshot's ledger and state once all of it has come.
    pub(super) fn take_chunk(
        &mut self,
        packed: &[u8],
        connection: &mut Connection,
    ) -> Result<Option<(Ledger, Vec<u8>)>, InvalidValue> {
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
        let snapshot = (is_whole && wanted == Wanted::Snapshot).then(|| open(&blob)).flatten();
        match wanted {
            Wanted::Setup if is_whole => self.proposed = Some(blob),
            Wanted::Snapshot if snapshot.is_some() => {}
            _ => return self.fetch_again(wanted, connection).map(|()| None),
        }
        connection.request(&got);
        (self.fetching, self.damaged) = (None, 0);
        Ok(snapshot)
    }

    pub(super) fn want_capture(&mut self, blob: BlobId, turn: u64) {
        if self.wanted_at.len() + self.captured.len() < MAX_CAPTURES {
            self.wanted_at.insert(blob, turn);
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

fn open(snapshot: &Blob) -> Option<(Ledger, Vec<u8>)> {
    // A ledger fits a stream message, which keeps its lists from growing with the snapshot's size.
    let head = &snapshot.bytes()[..snapshot.bytes().len().min(crate::MAX_STREAM_MESSAGE_BYTES)];
    let (ledger, rest): (Ledger, _) = postcard::take_from_bytes(head).ok()?;
    ledger.check().ok()?;
    Some((ledger, snapshot.bytes()[head.len() - rest.len()..].to_vec()))
}
