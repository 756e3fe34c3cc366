//! The container: a signature and a version, then records in compressed, checksummed chunks.

use lockstride_state::snapshot;

use crate::error::FileError;
use crate::limits::MAX_RECORD_BYTES;

/// The version of the format that this program writes.
pub const FORMAT_VERSION: u32 = 2;

/// The line ends and the high bit show a file that was sent as text.
const SIGNATURE: &[u8; 12] = b"\x89LOCKSTR\r\n\x1a\n";
const CHUNK_BYTES: usize = 1024 * 1024;
/// The kind, whether the record goes on, the unpacked length and the packed length.
const HEAD_BYTES: usize = 1 + 1 + 4 + 4;
/// A head has a check of its own, so that a damaged length isn't taken for a file that is cut off.
const HEAD_CHECK_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    End = 0,
    Header = 1,
    Setup = 2,
    Start = 3,
    Keyframe = 4,
    Snapshot = 5,
    Ticks = 6,
    Messages = 7,
    Desync = 8,
    /// This and the rest are from format 2 on.
    Layout = 9,
    Rewind = 10,
    Dispute = 11,
    /// These two are a journal's.
    Cover = 12,
    Entries = 13,
    Fork = 14,
    Signature = 15,
}

impl Kind {
    fn of(byte: u8) -> Option<Self> {
        use Kind::*;
        [
            End, Header, Setup, Start, Keyframe, Snapshot, Ticks, Messages, Desync, Layout, Rewind,
            Dispute, Cover, Entries, Fork, Signature,
        ]
        .get(usize::from(byte))
        .copied()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::End => "end",
            Self::Header => "header",
            Self::Setup => "setup",
            Self::Start => "start",
            Self::Keyframe => "keyframe",
            Self::Snapshot => "snapshot",
            Self::Ticks => "run of ticks",
            Self::Messages => "run of messages",
            Self::Desync => "desync",
            Self::Layout => "layout",
            Self::Rewind => "rewind",
            Self::Dispute => "dispute",
            Self::Cover => "cover",
            Self::Fork => "fork",
            Self::Signature => "signature",
            Self::Entries => "run of entries",
        }
    }

    fn check_size(self, bytes: usize) -> Result<(), FileError> {
        let limit = match self {
            Self::Header | Self::Start | Self::Keyframe | Self::Cover => 64 * 1024,
            Self::Rewind | Self::Dispute | Self::Fork | Self::Signature => 4 * 1024,
            Self::Messages | Self::Desync => CHUNK_BYTES as u64,
            Self::Layout => 4 * CHUNK_BYTES as u64,
            Self::End | Self::Setup | Self::Snapshot | Self::Ticks | Self::Entries => {
                MAX_RECORD_BYTES
            }
        };
        let what = self.name();
        if bytes as u64 <= limit { Ok(()) } else { Err(FileError::TooLarge { what, limit }) }
    }
}

/// Turns records into a file's bytes.
pub(crate) struct Packer {
    /// Each checksum covers the one before, so chunks can't be dropped or swapped unnoticed.
    checksum: u64,
}

impl Packer {
    /// Appends the start of a file.
    pub(crate) fn new(bytes: &mut Vec<u8>) -> Self {
        bytes.extend(SIGNATURE);
        bytes.extend(FORMAT_VERSION.to_le_bytes());
        Self { checksum: 0 }
    }

    pub(crate) fn pack(
        &mut self,
        kind: Kind,
        content: &[u8],
        bytes: &mut Vec<u8>,
    ) -> Result<(), FileError> {
        let mut rest = self.pack_chunk(kind, content, bytes)?;
        while !rest.is_empty() {
            rest = self.pack_chunk(kind, rest, bytes)?;
        }
        Ok(())
    }

    /// Appends a record's next chunk, and gives what is left of its content.
    pub(crate) fn pack_chunk<'a>(
        &mut self,
        kind: Kind,
        content: &'a [u8],
        bytes: &mut Vec<u8>,
    ) -> Result<&'a [u8], FileError> {
        kind.check_size(content.len())?;
        let (chunk, rest) = content.split_at(content.len().min(CHUNK_BYTES));
        let (packed, start) = (lz4_flex::block::compress(chunk), bytes.len());
        bytes.extend([kind as u8, u8::from(!rest.is_empty())]);
        bytes.extend((chunk.len() as u32).to_le_bytes());
        bytes.extend((packed.len() as u32).to_le_bytes());
        bytes.extend(head_check(&bytes[start..]));
        bytes.extend(packed);
        self.checksum = snapshot::chain(self.checksum, snapshot::hash(&bytes[start..]));
        bytes.extend(self.checksum.to_le_bytes());
        Ok(rest)
    }
}

fn head_check(head: &[u8]) -> [u8; HEAD_CHECK_BYTES] {
    (snapshot::hash(head) as u32).to_le_bytes()
}

/// The first byte from `at` on that isn't as expected.
fn mismatch(bytes: &[u8], at: usize, expected: &[u8]) -> Option<usize> {
    (at..).zip(expected).find(|&(at, byte)| bytes[at] != *byte).map(|(at, _)| at)
}

/// A power cut can leave a file at its full length, with zeros where its last bytes never reached
/// the disk. Such a file is cut off, and a wrong byte among those zeros is no damage.
fn unwritten(bytes: &[u8], wrong: usize) -> Option<FileError> {
    let length = written_length(bytes);
    (wrong >= length).then_some(FileError::Incomplete { at: length as u64 })
}

fn written_length(bytes: &[u8]) -> usize {
    bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)
}

/// Where a whole record lies whose checksums are right.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) kind: Kind,
    pub(crate) at: usize,
}

struct Chunk<'a> {
    kind: u8,
    goes_on: bool,
    length: usize,
    packed: &'a [u8],
    /// All that its checksum covers.
    covered: &'a [u8],
}

impl<'a> Chunk<'a> {
    /// Reads the chunk at `at`, and moves that past it.
    fn take(bytes: &'a [u8], at: &mut usize) -> Result<Self, FileError> {
        let start = *at;
        let mut take = |length| {
            *at += length;
            bytes.get(*at - length..*at).ok_or(FileError::Incomplete { at: bytes.len() as u64 })
        };
        let head = take(HEAD_BYTES)?;
        let number = |at: usize| u32::from_le_bytes(std::array::from_fn(|i| head[at + i])) as usize;
        let (length, packed_length) = (number(2), number(6));
        take(HEAD_CHECK_BYTES)?;
        if let Some(wrong) = mismatch(bytes, start + HEAD_BYTES, &head_check(head)) {
            let damage = FileError::damaged(start, "a chunk's head doesn't match its checksum");
            return Err(unwritten(bytes, wrong).unwrap_or(damage));
        }
        // LZ4 neither grows nor shrinks anything more than this.
        if length > CHUNK_BYTES.min(256 * packed_length.min(CHUNK_BYTES))
            || packed_length > 2 * CHUNK_BYTES
        {
            return Err(FileError::damaged(start, "a chunk is too long"));
        }
        let (packed, checksum) = (take(packed_length)?, take(size_of::<u64>())?);
        let covered = &bytes[start..*at - checksum.len()];
        Ok(Self { kind: head[0], goes_on: head[1] != 0, length, packed, covered })
    }
}

/// Walks a file's records and checks them, without unpacking any.
pub(crate) struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    checksum: u64,
    pub(crate) format_version: u32,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self, FileError> {
        let cut_off = FileError::Incomplete { at: bytes.len() as u64 };
        let Some(rest) = bytes.strip_prefix(SIGNATURE) else {
            return Err(if SIGNATURE.starts_with(bytes) {
                cut_off
            } else {
                FileError::NotLockstride
            });
        };
        let format_version = u32::from_le_bytes(*rest.first_chunk().ok_or(cut_off)?);
        let at = SIGNATURE.len() + size_of::<u32>();
        if format_version == 0 {
            return Err(FileError::damaged(SIGNATURE.len(), "there is no format 0"));
        }
        Ok(Self { bytes, at, checksum: 0, format_version })
    }

    pub(crate) fn next_record(&mut self) -> Result<Place, FileError> {
        let start = self.at;
        let mut first_kind = None;
        let mut length = 0;
        loop {
            let at = self.at;
            let chunk = Chunk::take(self.bytes, &mut self.at)?;
            self.checksum = snapshot::chain(self.checksum, snapshot::hash(chunk.covered));
            let checksum = self.checksum.to_le_bytes();
            if let Some(wrong) = mismatch(self.bytes, at + chunk.covered.len(), &checksum) {
                let damage = FileError::damaged(at, "a chunk doesn't match its checksum");
                return Err(unwritten(self.bytes, wrong).unwrap_or(damage));
            }
            let kind = match Kind::of(chunk.kind) {
                Some(kind) if *first_kind.get_or_insert(kind) == kind => kind,
                None if self.format_version > 1 => {
                    return Err(FileError::NewerRecord { kind: chunk.kind });
                }
                _ => return Err(FileError::damaged(at, "a chunk is of no known kind")),
            };
            length += chunk.length;
            kind.check_size(length)?;
            if !chunk.goes_on {
                return Ok(Place { kind, at: start });
            }
        }
    }

    pub(crate) fn finish(self) -> Result<(), FileError> {
        if written_length(self.bytes) > self.at {
            return Err(FileError::damaged(self.at, "bytes follow its end"));
        }
        Ok(())
    }
}

impl Place {
    pub(crate) fn unpack(self, bytes: &[u8]) -> Result<Vec<u8>, FileError> {
        self.unpack_chunks(bytes, usize::MAX)
    }

    /// Enough to hold the start of any record.
    pub(crate) fn unpack_start(self, bytes: &[u8]) -> Result<Vec<u8>, FileError> {
        self.unpack_chunks(bytes, 1)
    }

    pub(crate) fn damaged(self, reason: impl std::fmt::Display) -> FileError {
        FileError::damaged(self.at, format!("the {} is malformed: {reason}", self.kind.name()))
    }

    fn unpack_chunks(self, bytes: &[u8], most: usize) -> Result<Vec<u8>, FileError> {
        let (mut content, mut at) = (Vec::new(), self.at);
        for _ in 0..most {
            let Chunk { length, packed, goes_on, .. } = Chunk::take(bytes, &mut at)?;
            let filled = content.len();
            content.resize(filled + length, 0);
            if lz4_flex::block::decompress_into(packed, &mut content[filled..]).ok() != Some(length)
            {
                return Err(self.damaged("it doesn't unpack"));
            }
            if !goes_on {
                break;
            }
        }
        Ok(content)
    }
}
