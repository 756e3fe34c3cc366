//! A run of ticks: the number of the first, how many there are, and each one's input and hash.

use lockstride_proto::{InvalidValue, MAX_SEATS, QUEUED_COMMANDS, SeatInfo, TickInput, ensure};
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use crate::FileError;
use crate::container::Place;
use crate::records::check_rate;

const MAX_COMMANDS: usize = MAX_SEATS as usize * QUEUED_COMMANDS;

pub(crate) fn append(value: &impl Serialize, bytes: &mut Vec<u8>) {
    lockstride_state::snapshot::write(value, bytes).expect("records are plain data");
}

pub(crate) fn append_tick(input: &TickInput, hash: Option<u64>, bytes: &mut Vec<u8>) {
    append(&(input.rate, &input.seats, input.commands.len()), bytes);
    input.commands.iter().for_each(|(seat, command)| append(&(seat, Bytes::new(command)), bytes));
    append(&hash.map(u64::to_le_bytes), bytes);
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
        (reader.next, reader.end) = (first, first.saturating_add(count.into()));
        Ok(reader)
    }

    /// The numbers of the ticks that are left.
    pub fn ticks(&self) -> std::ops::Range<u64> {
        self.next..self.end
    }

    /// The next tick's input, and the hash after it if there was one.
    pub fn next_tick(&mut self) -> Result<(TickInput, Option<u64>), FileError> {
        self.read_tick().map_err(|error| self.place.damaged(error))
    }

    fn read_tick(&mut self) -> Result<(TickInput, Option<u64>), InvalidValue> {
        let mut input = TickInput { tick: self.next, rate: self.take()?, ..TickInput::default() };
        check_rate(input.rate)?;
        for _ in 0..self.take_count("seats", MAX_SEATS.into())? {
            let (seat, info): (_, SeatInfo) = self.take()?;
            info.check()?;
            input.seats.push((seat, info));
        }
        for _ in 0..self.take_count("commands", MAX_COMMANDS)? {
            let (seat, command): (_, serde_bytes::ByteBuf) = self.take()?;
            input.commands.push((seat, command.into_vec()));
        }
        self.next += 1;
        Ok((input, self.take::<Option<[u8; 8]>>()?.map(u64::from_le_bytes)))
    }

    fn take_count(&mut self, what: &str, most: usize) -> Result<usize, InvalidValue> {
        let count = self.take()?;
        ensure(count <= most, || format!("a tick has {count} {what}")).map(|()| count)
    }

    fn take<T: for<'a> Deserialize<'a>>(&mut self) -> Result<T, InvalidValue> {
        let (value, rest) = postcard::take_from_bytes(&self.content[self.at..])
            .map_err(|error| InvalidValue::new(error.to_string()))?;
        self.at = self.content.len() - rest.len();
        Ok(value)
    }
}
