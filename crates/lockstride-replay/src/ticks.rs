//! A run of ticks: the number of the first, how many there are, and each one's input and hash.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::{ByteBuf, Bytes};

use crate::container::Place;
use crate::error::FileError;
use crate::limits::{Checked, MAX_COMMANDS, MAX_SEATS, check_rate};
use crate::records::SeatRecord;

/// One tick. A seat is its number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TickRecord {
    /// Its number. A run stores only that of its first tick.
    pub tick: u64,
    /// Ticks a second from this tick on.
    pub tick_rate: u32,
    /// The seats that may have changed with it.
    pub seats: Vec<(u8, SeatRecord)>,
    /// The commands, in the order in which they run.
    pub commands: Vec<(u8, Vec<u8>)>,
    /// The hash after it, if that state was hashed.
    pub hash: Option<u64>,
}

impl TickRecord {
    pub(crate) fn write(&self, bytes: &mut Vec<u8>) {
        append(&(self.tick_rate, &self.seats, self.commands.len()), bytes);
        for (seat, command) in &self.commands {
            append(&(seat, Bytes::new(command)), bytes);
        }
        append(&self.hash.map(u64::to_le_bytes), bytes);
    }
}

pub(crate) fn append(value: &impl Serialize, bytes: &mut Vec<u8>) {
    lockstride_state::snapshot::write(value, bytes).expect("records are plain data");
}

/// Reads a run of ticks one by one, so that its lists never take much more memory than its bytes.
pub struct TickReader {
    place: Place,
    content: Vec<u8>,
    at: usize,
    next: u64,
    end: u64,
}

impl TickReader {
    pub(crate) fn new(place: Place, content: Vec<u8>) -> Result<Self, FileError> {
        let mut reader = Self { place, content, at: 0, next: 0, end: 0 };
        let (first, count): (u64, u32) = reader.take().map_err(|error| place.damaged(error))?;
        reader.next = first;
        reader.end = first.saturating_add(count.into());
        Ok(reader)
    }

    /// The numbers of the ticks that are left.
    pub fn ticks(&self) -> std::ops::Range<u64> {
        self.next..self.end
    }

    pub(crate) fn end_at(&mut self, end: u64) {
        self.end = self.end.min(end);
    }

    /// The next tick.
    pub fn next_tick(&mut self) -> Result<TickRecord, FileError> {
        self.read_tick().map_err(|error| self.place.damaged(error))
    }

    fn read_tick(&mut self) -> Result<TickRecord, String> {
        let mut record =
            TickRecord { tick: self.next, tick_rate: self.take()?, ..TickRecord::default() };
        check_rate(record.tick_rate)?;
        for _ in 0..self.take_count("seats", MAX_SEATS)? {
            let (number, seat): (u8, SeatRecord) = self.take()?;
            seat.check()?;
            record.seats.push((number, seat));
        }
        for _ in 0..self.take_count("commands", MAX_COMMANDS)? {
            let (seat, command): (u8, ByteBuf) = self.take()?;
            record.commands.push((seat, command.into_vec()));
        }
        record.hash = self.take::<Option<[u8; 8]>>()?.map(u64::from_le_bytes);
        self.next += 1;
        Ok(record)
    }

    fn take_count(&mut self, what: &str, most: usize) -> Result<usize, String> {
        let count = self.take()?;
        if count > most {
            return Err(format!("a tick has {count} {what}"));
        }
        Ok(count)
    }

    fn take<T: DeserializeOwned>(&mut self) -> Result<T, String> {
        let (value, rest) = postcard::take_from_bytes(&self.content[self.at..])
            .map_err(|error| error.to_string())?;
        self.at = self.content.len() - rest.len();
        Ok(value)
    }
}
