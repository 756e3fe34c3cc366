//! A peer as a receiver: the one setup, state or comparison that it is fetching.

use super::connection::Connection;
use crate::invariant;
use crate::invariant::Violation;
use crate::state::State;
use crate::text::{InvalidValue, ensure};
use crate::transport::MAX_STREAM_MESSAGE_BYTES;
use crate::wire::{self, Blob, BlobId, BlobInfo, BlobKind, Ledger, MAX_BLOB_BYTES, PeerMessage};

const MAX_DAMAGED_IN_A_ROW: u32 = 8;

#[derive(Default)]
pub(super) struct Download {
    stage: Stage,
    damaged_in_a_row: u32,
}

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    /// The relay is looking for a donor.
    Asked(BlobKind),
    Receiving(Partial),
}

struct Partial {
    kind: BlobKind,
    blob: BlobId,
    info: BlobInfo,
    chunks: u64,
    /// It grows as chunks come, so a donor's claim allocates nothing.
    bytes: Vec<u8>,
}

/// A download that is whole.
pub(super) enum Downloaded {
    Setup(Blob),
    State(Box<Ledger>, Vec<u8>),
    Comparison(Vec<u8>),
}

impl State for Stage {
    const MACHINE: &str = "download";

    fn name(&self) -> &'static str {
        match self {
            Self::Idle => "Idle",
            Self::Asked(_) => "Asked",
            Self::Receiving(_) => "Receiving",
        }
    }
}

impl Download {
    /// Asks for this in place of anything else, unless it has already.
    pub(super) fn fetch(&mut self, kind: BlobKind, connection: &mut Connection) {
        if self.kind() != Some(kind) {
            self.stage.enter(Stage::Asked(kind), "something is lacking");
            connection.send(&PeerMessage::Fetch { kind, damaged: false });
        }
    }

    pub(super) fn cancel(&mut self, kind: BlobKind) {
        if self.kind() == Some(kind) {
            self.stage.enter(Stage::Idle, "it is not to be had, or not needed");
        }
    }

    /// What has come so far is of no use: the next connection's donor saves another state.
    pub(super) fn connection_lost(&mut self) {
        self.stage.enter(Stage::Idle, "the connection is lost");
        self.damaged_in_a_row = 0;
    }

    /// The relay starts a download, in place of any earlier one.
    pub(super) fn start(
        &mut self,
        kind: BlobKind,
        blob: BlobId,
        info: BlobInfo,
    ) -> Result<(), InvalidValue> {
        ensure((1..=MAX_BLOB_BYTES).contains(&info.bytes), || {
            format!("a download of {} bytes, where the limit is {MAX_BLOB_BYTES}", info.bytes)
        })?;
        let Some(wanted) = self.kind() else { return Ok(()) };
        if kind == wanted {
            let partial = Partial { kind, blob, info, chunks: 0, bytes: Vec::new() };
            self.stage.enter(Stage::Receiving(partial), "a donor is found");
        } else {
            self.stage.enter(Stage::Asked(wanted), "an earlier fetch is answered");
        }
        Ok(())
    }

    pub(super) fn take_chunk(
        &mut self,
        packed: &[u8],
        connection: &mut Connection,
    ) -> Result<Option<Downloaded>, InvalidValue> {
        let Stage::Receiving(partial) = &mut self.stage else { return Ok(None) };
        let kind = partial.kind;
        if !wire::unpack_chunk(packed, partial.info.bytes, &mut partial.bytes) {
            self.fetch_again(kind, connection)?;
            return Ok(None);
        }
        partial.chunks += 1;
        let ack = PeerMessage::ChunkAck { blob: partial.blob, chunks: partial.chunks };
        if partial.chunks < partial.info.chunks() {
            connection.send(&ack);
            return Ok(None);
        }
        let Some(downloaded) = open(kind, partial.info, std::mem::take(&mut partial.bytes)) else {
            self.fetch_again(kind, connection)?;
            return Ok(None);
        };
        connection.send(&ack);
        self.stage.enter(Stage::Idle, "it is whole");
        self.damaged_in_a_row = 0;
        Ok(Some(downloaded))
    }

    fn fetch_again(
        &mut self,
        kind: BlobKind,
        connection: &mut Connection,
    ) -> Result<(), InvalidValue> {
        self.stage.enter(Stage::Asked(kind), "it is damaged");
        self.damaged_in_a_row += 1;
        connection.send(&PeerMessage::Fetch { kind, damaged: true });
        ensure(self.damaged_in_a_row < MAX_DAMAGED_IN_A_ROW, || {
            "every download comes damaged".into()
        })
    }

    /// What is being fetched.
    pub(super) fn kind(&self) -> Option<BlobKind> {
        match &self.stage {
            Stage::Idle => None,
            Stage::Asked(kind) | Stage::Receiving(Partial { kind, .. }) => Some(*kind),
        }
    }

    /// How many bytes have come, and of how many.
    pub(super) fn progress(&self) -> (u64, u64) {
        match &self.stage {
            Stage::Receiving(partial) => (partial.bytes.len() as u64, partial.info.bytes),
            _ => (0, 0),
        }
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        let (bytes, total) = self.progress();
        invariant!(
            bytes <= total && total <= MAX_BLOB_BYTES,
            "a download holds {bytes} of {total} bytes"
        );
        Ok(())
    }
}

/// None if the bytes are not what was announced, or not a blob of this kind.
fn open(kind: BlobKind, announced: BlobInfo, bytes: Vec<u8>) -> Option<Downloaded> {
    let blob = Blob::new(bytes);
    if blob.info != announced {
        return None;
    }
    let bytes = blob.bytes();
    match kind {
        BlobKind::Setup => Some(Downloaded::Setup(blob)),
        BlobKind::Comparison => Some(Downloaded::Comparison(bytes.to_vec())),
        BlobKind::State => {
            // A ledger fits a stream message, which keeps its lists from growing with the blob.
            let head = &bytes[..bytes.len().min(MAX_STREAM_MESSAGE_BYTES)];
            let (ledger, rest): (Ledger, _) = postcard::take_from_bytes(head).ok()?;
            ledger.check().ok()?;
            let state = bytes[head.len() - rest.len()..].to_vec();
            Some(Downloaded::State(Box::new(ledger), state))
        }
    }
}
