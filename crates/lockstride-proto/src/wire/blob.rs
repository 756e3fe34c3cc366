//! Blobs: setups, states and comparisons, which travel from peer to peer in compressed chunks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The largest setup or snapshot that a peer accepts, unpacked.
pub const MAX_BLOB_BYTES: u64 = 256 * 1024 * 1024;

/// Chunks are packed one by one, so that neither end ever stops to pack or unpack a whole blob.
const CHUNK_BYTES: usize = 16 * 1024;
/// LZ4 grows what it can't compress by less than this.
pub(crate) const MAX_PACKED_CHUNK_BYTES: usize = CHUNK_BYTES + 256;

/// Names a blob within a room: the setup, or something that the relay asked a peer to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct BlobId(pub(crate) u32);

impl BlobId {
    pub(crate) const SETUP: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum BlobKind {
    Setup,
    /// A ledger and the state that goes with it, or a history: its warrant says which.
    State,
    /// What a reference peer has made of the receiver's hash log.
    Comparison,
}

/// What a blob is known by before it has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlobInfo {
    /// BLAKE3 of the unpacked bytes.
    pub(crate) digest: [u8; 32],
    pub(crate) bytes: u64,
}

impl BlobInfo {
    pub(crate) fn chunks(&self) -> u64 {
        self.bytes.div_ceil(CHUNK_BYTES as u64)
    }
}

/// Shared bytes with their digest.
#[derive(Clone, Debug)]
pub struct Blob {
    bytes: Arc<Vec<u8>>,
    pub(crate) info: BlobInfo,
}

impl Blob {
    /// Hashes the bytes, once.
    pub fn new(bytes: Vec<u8>) -> Self {
        let info = BlobInfo { digest: blake3::hash(&bytes).into(), bytes: bytes.len() as u64 };
        Self { bytes: Arc::new(bytes), info }
    }

    /// What it is known by.
    pub fn info(&self) -> BlobInfo {
        self.info
    }

    /// The bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn pack_chunk(&self, index: u64) -> Option<Vec<u8>> {
        let chunk = self.bytes.chunks(CHUNK_BYTES).nth(usize::try_from(index).ok()?)?;
        Some(lz4_flex::block::compress(chunk))
    }
}

/// Appends the next chunk of a blob of `total` bytes; false if it isn't one.
pub(crate) fn unpack_chunk(packed: &[u8], total: u64, bytes: &mut Vec<u8>) -> bool {
    let start = bytes.len();
    let length = total.saturating_sub(start as u64).min(CHUNK_BYTES as u64) as usize;
    bytes.resize(start + length, 0);
    lz4_flex::block::decompress_into(packed, &mut bytes[start..]).is_ok_and(|got| got == length)
}
