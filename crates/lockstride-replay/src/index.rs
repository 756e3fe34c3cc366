//! The one pass over a file that checks the order of its records and notes where each lies.

use std::ops::Range;

use lockstride_state::{Layout, snapshot};
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use crate::container::{Kind, Place, Scanner};
use crate::error::FileError;
use crate::findings::Findings;
use crate::limits::{Checked, MAX_MESSAGES, MAX_TICKS};
use crate::records::{
    Arrival, DisputeRecord, Header, IdentityRecord, Keyframe, MessageRecord, SeatRecord,
    SignatureRecord, StartRecord,
};
use crate::ticks::TickReader;

/// All that was read before the file ended or the first thing was wrong.
#[derive(Default)]
pub(crate) struct Index {
    pub(crate) format_version: u32,
    pub(crate) identity: Option<IdentityRecord>,
    pub(crate) header: Option<Header>,
    pub(crate) setup: Option<Place>,
    pub(crate) layout: Option<Layout>,
    pub(crate) segments: Vec<Segment>,
    /// The first state that was recorded, if a loaded one has overruled it and all that followed.
    pub(crate) overruled_from: Option<u64>,
    /// Whether a rewind has taken back the first state's hash.
    pub(crate) is_start_unsound: bool,
    pub(crate) dispute: Option<DisputeRecord>,
    pub(crate) is_fork: bool,
    pub(crate) signature: Option<SignatureRecord>,
    /// The newest start's or keyframe's.
    pub(crate) seats: Vec<SeatRecord>,
    pub(crate) messages: Vec<MessageRecord>,
    pub(crate) findings: Option<Findings>,
    pub(crate) desync_states: Vec<Place>,
    pub(crate) end: Option<End>,
}

pub(crate) struct End {
    pub(crate) outcome: Option<ByteBuf>,
}

/// Ticks that follow from each other. A file has several if its writer had to load another's state.
pub struct Segment {
    /// Oldest first. There is always one.
    entries: Vec<Entry>,
    runs: Vec<(Range<u64>, Place)>,
    end: u64,
}

/// A state that playback can begin at: the start, or a keyframe.
#[derive(Clone, Copy)]
pub struct Entry {
    /// How many ticks it has run.
    pub tick: u64,
    pub(crate) record: Place,
    /// A keyframe has one, and the start has none.
    pub(crate) snapshot: Option<Place>,
}

impl Segment {
    /// How many ticks its first and its last state have run.
    pub fn span(&self) -> (u64, u64) {
        (self.first_entry().tick, self.end)
    }

    /// Its first state.
    pub fn first_entry(&self) -> Entry {
        self.entries[0]
    }

    /// The newest entry that has run at most so many ticks, or else the first.
    pub fn entry_before(&self, tick: u64) -> Entry {
        self.entries[self.entries.partition_point(|entry| entry.tick <= tick).saturating_sub(1)]
    }

    /// How many of its states are stored whole.
    pub fn keyframes(&self) -> usize {
        self.entries.iter().filter(|entry| entry.snapshot.is_some()).count()
    }

    /// Where the run of ticks lies that holds this one, and up to which tick it counts.
    pub(crate) fn run_with(&self, tick: u64) -> Option<(Place, u64)> {
        let (ticks, place) = self.runs.get(self.runs.partition_point(|run| run.0.end <= tick))?;
        (ticks.contains(&tick) && tick < self.end).then_some((*place, ticks.end))
    }

    /// Makes this state its last. It must have it.
    fn cut_off(&mut self, tick: u64) {
        self.end = tick;
        while self.entries.pop_if(|entry| entry.tick > tick).is_some() {}
        while self.runs.pop_if(|(ticks, _)| ticks.start >= tick).is_some() {}
        if let Some((ticks, _)) = self.runs.last_mut() {
            ticks.end = tick;
        }
    }
}

impl Index {
    pub(crate) fn read(&mut self, bytes: &[u8]) -> Result<(), FileError> {
        let mut scanner = Scanner::new(bytes)?;
        self.format_version = scanner.format_version;
        let header = expect(&mut scanner, Kind::Header)?;
        // The rest of a later format's header may be unreadable.
        let identity = postcard::from_bytes::<IdentityRecord>(&header.unpack(bytes)?).ok();
        self.identity = identity.filter(|identity| identity.check().is_ok());
        self.header = Some(read_record(header, bytes)?);
        self.setup = Some(expect(&mut scanner, Kind::Setup)?);
        loop {
            let place = scanner.next_record()?;
            match place.kind {
                Kind::Layout if self.segments.is_empty() && self.layout.is_none() => {
                    let layout = Layout::from_bytes(&place.unpack(bytes)?);
                    self.layout = Some(layout.map_err(|error| place.damaged(error))?);
                }
                Kind::Start if self.segments.is_empty() => {
                    self.seats = read_record::<StartRecord>(place, bytes)?.seats;
                    self.open_segment(Entry { tick: 0, record: place, snapshot: None });
                }
                Kind::Keyframe => {
                    let snapshot = Some(expect(&mut scanner, Kind::Snapshot)?);
                    let Keyframe { tick, seats, arrival, .. } = read_record(place, bytes)?;
                    self.add_keyframe(Entry { tick, record: place, snapshot }, arrival)?;
                    self.seats = seats;
                }
                Kind::Ticks => self.add_ticks(place, bytes)?,
                Kind::Messages => self.add_messages(place, bytes)?,
                Kind::Rewind => self.rewind(place, parse(place, bytes)?)?,
                Kind::Fork => self.is_fork = parse(place, bytes)?,
                Kind::Signature if self.signature.is_none() => {
                    self.signature = Some(parse(place, bytes)?)
                }
                Kind::Dispute => {
                    let dispute: DisputeRecord = read_record(place, bytes)?;
                    if self.dispute.as_ref().is_none_or(|first| dispute.tick < first.tick) {
                        self.dispute = Some(dispute);
                    }
                }
                Kind::Desync if self.findings.is_none() => {
                    let findings: Findings = read_record(place, bytes)?;
                    if findings.compared.is_some() {
                        self.desync_states.push(expect(&mut scanner, Kind::Snapshot)?);
                        self.desync_states.push(expect(&mut scanner, Kind::Snapshot)?);
                    }
                    self.findings = Some(findings);
                }
                Kind::End if !self.segments.is_empty() => {
                    let outcome = parse(place, bytes)?;
                    scanner.finish()?;
                    self.end = Some(End { outcome });
                    return Ok(());
                }
                _ => return Err(place.damaged("it is out of place")),
            }
        }
    }

    fn open_segment(&mut self, entry: Entry) {
        self.segments.push(Segment { entries: vec![entry], runs: Vec::new(), end: entry.tick });
    }

    fn add_keyframe(&mut self, entry: Entry, arrival: Arrival) -> Result<(), FileError> {
        match (arrival, self.segments.last_mut()) {
            (Arrival::Played, Some(segment)) if segment.end == entry.tick => {
                segment.entries.push(entry);
            }
            (Arrival::Played, _) => return Err(entry.record.damaged("no ticks lead to it")),
            (Arrival::Loaded { sound_until }, _) => {
                self.take_back(entry.tick, sound_until);
                self.open_segment(entry);
            }
        }
        Ok(())
    }

    /// Drops what a loaded state overrules: the states from its own tick on, and the unsound ones.
    fn take_back(&mut self, loaded: u64, sound_until: Option<u64>) {
        let is_kept = |entry: &Entry| Some(entry.tick) <= sound_until && entry.tick < loaded;
        if let Some(first) = self.segments.first().map(Segment::first_entry)
            && !is_kept(&first)
        {
            self.overruled_from.get_or_insert(first.tick);
        }
        while self.segments.pop_if(|segment| !is_kept(&segment.first_entry())).is_some() {}
        if let Some(segment) = self.segments.last_mut() {
            segment.end = segment.end.min(loaded).min(sound_until.unwrap_or(0));
            while segment.entries.pop_if(|entry| !is_kept(entry)).is_some() {}
        }
    }

    fn rewind(&mut self, place: Place, tick: Option<u64>) -> Result<(), FileError> {
        self.is_start_unsound |= tick.is_none();
        let tick = tick.or(self.segments.first().map(|first| first.span().0)).unwrap_or(0);
        let has_it = |segment: &Segment| (segment.span().0..=segment.end).contains(&tick);
        let Some(last) = self.segments.iter().rposition(has_it) else {
            return Err(place.damaged("the file has no such state"));
        };
        self.segments.truncate(last + 1);
        self.segments[last].cut_off(tick);
        Ok(())
    }

    fn add_ticks(&mut self, place: Place, bytes: &[u8]) -> Result<(), FileError> {
        let ticks = TickReader::new(place, place.unpack_start(bytes)?)?.ticks();
        let is_valid = !ticks.is_empty() && ticks.end < MAX_TICKS;
        match self.segments.last_mut() {
            Some(segment) if is_valid && segment.end == ticks.start => {
                segment.end = ticks.end;
                segment.runs.push((ticks, place));
                Ok(())
            }
            _ => Err(place.damaged("it doesn't follow the tick before")),
        }
    }

    fn add_messages(&mut self, place: Place, bytes: &[u8]) -> Result<(), FileError> {
        for mut message in parse::<Vec<MessageRecord>>(place, bytes)? {
            message.check().map_err(|error| place.damaged(error))?;
            if self.messages.len() == MAX_MESSAGES {
                return Err(place.damaged(format!("a file holds at most {MAX_MESSAGES} messages")));
            }
            // A load can take the ticks back, but the messages stay in their order.
            if let Some(earlier) = self.messages.last() {
                message.tick = message.tick.max(earlier.tick);
            }
            self.messages.push(message);
        }
        Ok(())
    }
}

fn expect(scanner: &mut Scanner<'_>, kind: Kind) -> Result<Place, FileError> {
    let place = scanner.next_record()?;
    if place.kind != kind {
        return Err(FileError::damaged(place.at, format!("the {} is missing", kind.name())));
    }
    Ok(place)
}

fn parse<T: DeserializeOwned>(place: Place, bytes: &[u8]) -> Result<T, FileError> {
    snapshot::read(&place.unpack(bytes)?).map_err(|error| place.damaged(error))
}

pub(crate) fn read_record<T: DeserializeOwned + Checked>(
    place: Place,
    bytes: &[u8],
) -> Result<T, FileError> {
    let record: T = parse(place, bytes)?;
    record.check().map_err(|error| place.damaged(error))?;
    Ok(record)
}
