//! Reading a file: its records are checked and indexed once, and unpacked when they are needed.

use lockstride_state::Layout;

use crate::container::FORMAT_VERSION;
use crate::error::FileError;
use crate::findings::{Findings, Side};
use crate::index::{Entry, Index, Segment, read_record};
use crate::records::{
    DisputeRecord, Header, IdentityRecord, Keyframe, MessageRecord, SeatRecord, SignatureRecord,
    StartRecord,
};
use crate::ticks::TickReader;

/// A replay, a save or a desync report, as far as it could be read.
pub struct MatchFile {
    bytes: Vec<u8>,
    index: Index,
}

impl MatchFile {
    /// Reads a file that can be played. One that is cut off after its first state can.
    pub fn open(bytes: Vec<u8>) -> Result<Self, FileError> {
        match Self::salvage(bytes) {
            (file, Some(FileError::Incomplete { .. })) if !file.segments().is_empty() => Ok(file),
            (_, Some(error)) => Err(error),
            (file, None) => Ok(file),
        }
    }

    /// Reads all that comes before the first thing that is wrong, and says what that is.
    pub fn salvage(bytes: Vec<u8>) -> (Self, Option<FileError>) {
        let mut index = Index::default();
        let mut error = index.read(&bytes).err();
        if index.format_version > FORMAT_VERSION {
            error = Some(FileError::NewerFormat {
                found: index.format_version,
                newest: FORMAT_VERSION,
            });
        }
        (Self { bytes, index }, error)
    }

    /// Its bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The version of its format; 0 if it has none.
    pub fn format_version(&self) -> u32 {
        self.index.format_version
    }

    /// The game that wrote it, which every version of the format tells.
    pub fn identity(&self) -> Option<&IdentityRecord> {
        self.index.identity.as_ref()
    }

    /// Its header.
    pub fn header(&self) -> Option<&Header> {
        self.index.header.as_ref()
    }

    /// The game's setup.
    pub fn setup(&self) -> Result<Vec<u8>, FileError> {
        let cut_off = FileError::Incomplete { at: self.bytes.len() as u64 };
        self.index.setup.ok_or(cut_off)?.unpack(&self.bytes)
    }

    /// The layout of the game's types, if its writer gave one.
    pub fn layout(&self) -> Option<&Layout> {
        self.index.layout.as_ref()
    }

    /// Its ticks, in order.
    pub fn segments(&self) -> &[Segment] {
        &self.index.segments
    }

    /// How many ticks its first and its last state have run.
    pub fn span(&self) -> (u64, u64) {
        let ends = self.segments().first().zip(self.segments().last());
        ends.map_or((0, 0), |(first, last)| (first.span().0, last.span().1))
    }

    /// Every seat, as of the newest keyframe or else the start.
    pub fn seats(&self) -> &[SeatRecord] {
        &self.index.seats
    }

    /// The chat and the game's own messages, in the order in which they came.
    pub fn messages(&self) -> &[MessageRecord] {
        &self.index.messages
    }

    /// Where its writer loaded a state that no recorded ticks lead to: from how many ticks the state
    /// before had run, to how many that one had.
    pub fn gaps(&self) -> impl Iterator<Item = std::ops::Range<u64>> {
        let between = self.segments().windows(2).map(|pair| pair[0].span().1..pair[1].span().0);
        self.opening_gap().into_iter().chain(between.filter(|gap| !gap.is_empty()))
    }

    /// The gap that ends at its first state, if that has replaced what was recorded before it, or
    /// stands in for the start. Otherwise any state could pass for a match's first.
    pub fn opening_gap(&self) -> Option<std::ops::Range<u64>> {
        let (first, last) = self.span();
        let is_loaded = self.segments().first()?.first_entry().snapshot.is_some();
        match self.index.overruled_from {
            Some(from) => Some(from.min(first)..first),
            None => (is_loaded && first == 0 && last > 0).then_some(0..0),
        }
    }

    /// The earliest dispute of its match.
    pub fn dispute(&self) -> Option<&DisputeRecord> {
        self.index.dispute.as_ref()
    }

    /// Whether its match was a fork when the file ended.
    pub fn is_fork(&self) -> bool {
        self.index.is_fork
    }

    /// The relay's signature, unchecked.
    pub fn signature(&self) -> Option<&SignatureRecord> {
        self.index.signature.as_ref()
    }

    /// Whether it was closed properly.
    pub fn is_complete(&self) -> bool {
        self.index.end.is_some()
    }

    /// How the match ended, in the game's bytes.
    pub fn outcome(&self) -> Option<&[u8]> {
        self.index.end.as_ref()?.outcome.as_ref().map(|bytes| &bytes[..])
    }

    /// What a report says.
    pub fn findings(&self) -> Option<&Findings> {
        self.index.findings.as_ref()
    }

    /// One side's snapshot, if a report has it.
    pub fn desync_state(&self, side: Side) -> Result<Option<Vec<u8>>, FileError> {
        let place = self.index.desync_states.get(side as usize);
        place.map(|place| place.unpack(&self.bytes)).transpose()
    }

    /// What the first state is made from, if this entry is the start.
    pub fn start(&self, entry: Entry) -> Result<Option<StartRecord>, FileError> {
        match entry.snapshot {
            None => {
                let start: StartRecord = read_record(entry.record, &self.bytes)?;
                Ok(Some(StartRecord {
                    hash: start.hash.filter(|_| !self.index.is_start_unsound),
                    ..start
                }))
            }
            Some(_) => Ok(None),
        }
    }

    /// Otherwise, its keyframe and its snapshot.
    pub fn keyframe(&self, entry: Entry) -> Result<(Keyframe, Vec<u8>), FileError> {
        let snapshot = entry.snapshot.ok_or_else(|| entry.record.damaged("it has no snapshot"))?;
        Ok((read_record(entry.record, &self.bytes)?, snapshot.unpack(&self.bytes)?))
    }

    /// The run that holds this tick, ready to read it; none if the segment doesn't have it.
    pub fn ticks_from(
        &self,
        segment: &Segment,
        tick: u64,
    ) -> Result<Option<TickReader>, FileError> {
        let Some((place, end)) = segment.run_with(tick) else { return Ok(None) };
        let mut reader = TickReader::new(place, place.unpack(&self.bytes)?)?;
        reader.end_at(end);
        while reader.ticks().start < tick {
            reader.next_tick()?;
        }
        Ok(Some(reader))
    }
}
