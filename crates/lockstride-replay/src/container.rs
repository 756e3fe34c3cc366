//! The container: a signature and a version, then sections in compressed, checksummed chunks.

use lockstride_proto::MAX_BLOB_BYTES;
use lockstride_state::snapshot;

use crate::FileError;

/// The version of the format that this program writes.
pub const FORMAT_VERSION: u32 = 1;

/// The line ends and the high bit show a file that was sent as text.
const SIGNATURE: &[u8; 12] = b"\x89LOCKSTR\r\n\x1a\n";
const CHUNK_BYTES: usize = 1024 * 1024;
/// The kind, whether the section goes on, the unpacked length and the packed length.
const HEAD_BYTES: usize = 1 + 1 + 4 + 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    End = 0,
    Header = 1,
    Setup = 2,
    Keyframe = 3,
}

impl Section {
    fn name(self) -> &'static str {
        match self {
            Self::End => "end",
            Self::Header => "header",
            Self::Setup => "setup",
            Self::Keyframe => "snapshot",
        }
    }

    fn limit(self) -> u64 {
        match self {
            Self::End => 0,
            Self::Header => 64 * 1024,
            Self::Setup | Self::Keyframe => MAX_BLOB_BYTES,
        }
    }

    fn check_size(self, bytes: usize) -> Result<(), FileError> {
        let (what, limit) = (self.name(), self.limit());
        if bytes as u64 <= limit { Ok(()) } else { Err(FileError::TooLarge { what, limit }) }
    }
}

pub(crate) struct Writer {
    bytes: Vec<u8>,
    /// Each checksum covers the one before, so chunks can't be dropped or swapped unnoticed.
    checksum: u64,
}

impl Writer {
    pub(crate) fn new() -> Self {
        let bytes = [&SIGNATURE[..], &FORMAT_VERSION.to_le_bytes()].concat();
        Self { checksum: snapshot::hash(&bytes), bytes }
    }

    pub(crate) fn section(
        &mut self,
        section: Section,
        mut content: &[u8],
    ) -> Result<(), FileError> {
        section.check_size(content.len())?;
        loop {
            let (chunk, rest) = content.split_at(content.len().min(CHUNK_BYTES));
            let (packed, start) = (lz4_flex::block::compress(chunk), self.bytes.len());
            self.bytes.extend([section as u8, u8::from(!rest.is_empty())]);
            self.bytes.extend((chunk.len() as u32).to_le_bytes());
            self.bytes.extend((packed.len() as u32).to_le_bytes());
            self.bytes.extend(packed);
            self.checksum = snapshot::chain(self.checksum, snapshot::hash(&self.bytes[start..]));
            self.bytes.extend(self.checksum.to_le_bytes());
            content = rest;
            if content.is_empty() {
                return Ok(());
            }
        }
    }

    pub(crate) fn finish(mut self) -> Result<Vec<u8>, FileError> {
        self.section(Section::End, &[]).map(|()| self.bytes)
    }
}

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    checksum: u64,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self, FileError> {
        if !bytes.starts_with(SIGNATURE) {
            return Err(FileError::NotLockstride);
        }
        let mut reader = Self { bytes, at: SIGNATURE.len(), checksum: 0 };
        let found = u32::from_le_bytes(reader.take_array()?);
        if found > FORMAT_VERSION {
            return Err(FileError::NewerFormat { found, newest: FORMAT_VERSION });
        }
        reader.checksum = snapshot::hash(&bytes[..reader.at]);
        Ok(reader)
    }

    pub(crate) fn section(&mut self, section: Section) -> Result<Vec<u8>, FileError> {
        let mut content = Vec::new();
        loop {
            let start = self.at;
            let [kind, goes_on] = self.take_array()?;
            let length = u32::from_le_bytes(self.take_array()?) as usize;
            let packed_length = u32::from_le_bytes(self.take_array()?) as usize;
            let damaged =
                |reason: &str| FileError::Damaged { at: start as u64, reason: reason.into() };
            if length > CHUNK_BYTES || packed_length > 2 * CHUNK_BYTES {
                return Err(damaged("a chunk is too long"));
            }
            let packed = self.take(packed_length)?;
            let chunk = &self.bytes[start..start + HEAD_BYTES + packed_length];
            self.checksum = snapshot::chain(self.checksum, snapshot::hash(chunk));
            if self.take_array()? != self.checksum.to_le_bytes() {
                return Err(damaged("a chunk doesn't match its checksum"));
            }
            if kind != section as u8 {
                return Err(damaged(&format!("the {} is missing", section.name())));
            }
            let filled = content.len();
            section.check_size(filled + length)?;
            content.resize(filled + length, 0);
            if lz4_flex::block::decompress_into(packed, &mut content[filled..]).ok() != Some(length)
            {
                return Err(damaged("a chunk doesn't unpack"));
            }
            if goes_on == 0 {
                return Ok(content);
            }
        }
    }

    pub(crate) fn finish(mut self) -> Result<(), FileError> {
        self.section(Section::End)?;
        if self.at == self.bytes.len() { Ok(()) } else { Err(self.damaged("bytes follow its end")) }
    }

    pub(crate) fn damaged(&self, reason: impl ToString) -> FileError {
        FileError::Damaged { at: self.at as u64, reason: reason.to_string() }
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], FileError> {
        let taken = self.bytes.get(self.at..self.at + length);
        self.at += length;
        taken.ok_or(FileError::Incomplete { at: self.bytes.len() as u64 })
    }

    fn take_array<const N: usize>(&mut self) -> Result<[u8; N], FileError> {
        self.take(N).map(|bytes| std::array::from_fn(|i| bytes[i]))
    }
}
