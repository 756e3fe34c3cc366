//! Reading a file: its records are checked and indexed once, and unpacked when they are needed.

use std::ops::Range;

use lockstride_proto::{Identity, Message, SeatInfo};
use lockstride_state::snapshot;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use crate::container::{Kind, Place, Scanner};
use crate::draft::MAX_MESSAGES;
use crate::records::{Checked, MAX_TICKS};
use crate::{
    Arrival, Desync, FORMAT_VERSION, FileError, Findings, Header, Keyframe, Side, StartRecord,
    TickReader,
};

/// A replay, a save or a desync report, as far as it could be read.
pub struct MatchFile {
    bytes: Vec<u8>,
    index: Index,
}

#[derive(Default)]
struct Index {
    format_version: u32,
    identity: Option<Identity>,
    header: Option<Header>,
    setup: Option<Place>,
    segments: Vec<Segment>,
    /// The newest start's or keyframe's.
    seats: Vec<SeatInfo>,
    messages: Vec<(u64, Message)>,
    desync: Option<Desync>,
    desync_states: Vec<Place>,
    end: Option<Option<ByteBuf>>,
}

/// Ticks that follow from each other. A file has several if its writer had to load another's state.
pub struct Segment {
    /// The states to play from, oldest first, by how many ticks they have run. There is always one.
    origins: Vec<(u64, Origin)>,
    runs: Vec<(Range<u64>, Place)>,
    end: u64,
}

/// A state to play from.
#[derive(Clone, Copy)]
pub struct Origin(Place, Option<Place>);

impl Segment {
    /// How many ticks its first and its last state have run.
    pub fn span(&self) -> (u64, u64) {
        (self.origins[0].0, self.end)
    }

    /// The newest state to play from that has run at most so many ticks, or else the first.
    pub fn origin_before(&self, tick: u64) -> (u64, Origin) {
        self.origins[self.origins.partition_point(|&(at, _)| at <= tick).saturating_sub(1)]
    }

    /// How many of its states are stored whole.
    pub fn keyframes(&self) -> usize {
        self.origins.iter().filter(|(_, Origin(_, snapshot))| snapshot.is_some()).count()
    }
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
    pub fn identity(&self) -> Option<&Identity> {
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

    /// Its ticks, in order.
    pub fn segments(&self) -> &[Segment] {
        &self.index.segments
    }

    /// How many ticks its first and its last state have run.
    pub fn span(&self) -> (u64, u64) {
        let ends = self.segments().first().zip(self.segments().last());
        ends.map_or((0, 0), |(first, last)| (first.span().0, last.end))
    }

    /// Every seat, as of the newest keyframe or else the start.
    pub fn seats(&self) -> &[SeatInfo] {
        &self.index.seats
    }

    /// The chat and the game's own messages, by how many ticks had run when they came.
    pub fn messages(&self) -> &[(u64, Message)] {
        &self.index.messages
    }

    /// Whether it was closed properly.
    pub fn is_complete(&self) -> bool {
        self.index.end.is_some()
    }

    /// How the match ended, in the game's bytes.
    pub fn outcome(&self) -> Option<&[u8]> {
        self.index.end.as_ref()?.as_ref().map(|bytes| &bytes[..])
    }

    /// What a report says.
    pub fn desync(&self) -> Option<&Desync> {
        self.index.desync.as_ref()
    }

    /// One side's snapshot, if a report has it.
    pub fn desync_state(&self, side: Side) -> Result<Option<Vec<u8>>, FileError> {
        self.index
            .desync_states
            .get(side as usize)
            .map(|place| place.unpack(&self.bytes))
            .transpose()
    }

    /// What a first state is made from, if that is what this origin is.
    pub fn start(&self, Origin(place, snapshot): Origin) -> Result<Option<StartRecord>, FileError> {
        snapshot.is_none().then(|| read(place, &self.bytes)).transpose()
    }

    /// Otherwise, its keyframe and its snapshot.
    pub fn keyframe(&self, origin: Origin) -> Result<(Keyframe, Vec<u8>), FileError> {
        let Origin(place, snapshot) = origin;
        let snapshot = snapshot.ok_or_else(|| place.damaged("it has no snapshot"))?;
        Ok((read(place, &self.bytes)?, snapshot.unpack(&self.bytes)?))
    }

    /// The run that holds this tick, ready to read it; none if the segment doesn't have it.
    pub fn ticks_from(
        &self,
        segment: &Segment,
        tick: u64,
    ) -> Result<Option<TickReader>, FileError> {
        let run = segment.runs.get(segment.runs.partition_point(|(ticks, _)| ticks.end <= tick));
        let Some((_, place)) = run.filter(|(ticks, _)| ticks.contains(&tick) && tick < segment.end)
        else {
            return Ok(None);
        };
        let mut reader = TickReader::new(*place, place.unpack(&self.bytes)?)?;
        while reader.ticks().start < tick {
            reader.next_tick()?;
        }
        Ok(Some(reader))
    }
}

impl Index {
    fn read(&mut self, bytes: &[u8]) -> Result<(), FileError> {
        let mut scanner = Scanner::new(bytes)?;
        self.format_version = scanner.format_version;
        let header = expect(&mut scanner, Kind::Header)?;
        let identity = postcard::from_bytes::<Identity>(&header.unpack(bytes)?).ok();
        self.identity = identity.filter(|identity| identity.check().is_ok());
        self.header = Some(read(header, bytes)?);
        self.setup = Some(expect(&mut scanner, Kind::Setup)?);
        loop {
            let place = scanner.next_record()?;
            match place.kind {
                Kind::Start if self.segments.is_empty() => {
                    self.seats = read::<StartRecord>(place, bytes)?.start.seats;
                    self.open_segment(0, Origin(place, None));
                }
                Kind::Keyframe => {
                    let origin = Origin(place, Some(expect(&mut scanner, Kind::Snapshot)?));
                    self.add_keyframe(read(place, bytes)?, origin)?;
                }
                Kind::Ticks => self.add_ticks(place, bytes)?,
                Kind::Messages => self.add_messages(place, bytes)?,
                Kind::Desync if self.desync.is_none() => {
                    let findings: Findings = read(place, bytes)?;
                    for _ in 0..findings.compared.map_or(0, |_| 2) {
                        self.desync_states.push(expect(&mut scanner, Kind::Snapshot)?);
                    }
                    self.desync = Some(Desync(findings));
                }
                Kind::End if !self.segments.is_empty() => {
                    let outcome = parse(place, bytes)?;
                    return scanner.finish().map(|()| self.end = Some(outcome));
                }
                _ => return Err(place.damaged("it is out of place")),
            }
        }
    }

    fn open_segment(&mut self, tick: u64, origin: Origin) {
        self.segments.push(Segment { origins: vec![(tick, origin)], runs: Vec::new(), end: tick });
    }

    fn add_keyframe(&mut self, keyframe: Keyframe, origin: Origin) -> Result<(), FileError> {
        let Keyframe { tick, seats, arrival, .. } = keyframe;
        match (arrival, self.segments.last_mut()) {
            (Arrival::Played, Some(segment)) if segment.end == tick => {
                segment.origins.push((tick, origin));
            }
            (Arrival::Played, _) => return Err(origin.0.damaged("no ticks lead to it")),
            (Arrival::Loaded { sound_until }, _) => {
                // The loaded state stands in for any earlier one of its tick.
                let is_kept = |state: u64| Some(state) <= sound_until && state < tick;
                while self.segments.pop_if(|segment| !is_kept(segment.span().0)).is_some() {}
                if let Some(segment) = self.segments.last_mut() {
                    segment.end = segment.end.min(tick).min(sound_until.unwrap_or(0));
                    while segment.origins.pop_if(|(state, _)| !is_kept(*state)).is_some() {}
                }
                self.open_segment(tick, origin);
            }
        }
        self.seats = seats;
        Ok(())
    }

    fn add_ticks(&mut self, place: Place, bytes: &[u8]) -> Result<(), FileError> {
        let ticks = TickReader::new(place, place.unpack_start(bytes)?)?.ticks();
        let segment = self.segments.last_mut().filter(|segment| segment.end == ticks.start);
        let segment = segment.filter(|_| !ticks.is_empty() && ticks.end < MAX_TICKS);
        let segment = segment.ok_or_else(|| place.damaged("it doesn't follow the tick before"))?;
        segment.end = ticks.end;
        segment.runs.push((ticks, place));
        Ok(())
    }

    fn add_messages(&mut self, place: Place, bytes: &[u8]) -> Result<(), FileError> {
        for (tick, message) in parse::<Vec<(u64, Message)>>(place, bytes)? {
            message.check().map_err(|error| place.damaged(error))?;
            if self.messages.len() == MAX_MESSAGES {
                return Err(place.damaged(format!("a file holds at most {MAX_MESSAGES} messages")));
            }
            // A load can take the ticks back, but the messages stay in their order.
            let earlier = self.messages.last().map_or(0, |&(tick, _)| tick);
            self.messages.push((tick.max(earlier), message));
        }
        Ok(())
    }
}

fn expect(scanner: &mut Scanner<'_>, kind: Kind) -> Result<Place, FileError> {
    let place = scanner.next_record()?;
    let missing = || FileError::damaged(place.at, format!("the {} is missing", kind.name()));
    if place.kind == kind { Ok(place) } else { Err(missing()) }
}

fn parse<T: DeserializeOwned>(place: Place, bytes: &[u8]) -> Result<T, FileError> {
    snapshot::read(&place.unpack(bytes)?).map_err(|error| place.damaged(error))
}

fn read<T: DeserializeOwned + Checked>(place: Place, bytes: &[u8]) -> Result<T, FileError> {
    let record: T = parse(place, bytes)?;
    record.check().map(|()| record).map_err(|error| place.damaged(error))
}
