//! The engine's own part of the state. It comes first in every snapshot, so its layout is a stored
//! format.

use lockstride_math::{GameClock, Rng};
use lockstride_proto::{MAX_SEATS, MatchStart, Opening, Seat, SeatStatus, TickInput};
use lockstride_state::snapshot;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::SessionError;

/// Game time, randomness, who plays, and how the match ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Context {
    clock: GameClock,
    rng: Rng,
    seats: Vec<SeatStatus>,
    outcome: Option<ByteBuf>,
}

impl Context {
    pub(crate) fn new(start: &MatchStart) -> Self {
        let seats = start.seats.iter().map(|seat| seat.status).collect();
        Self { clock: GameClock::new(start.rate), rng: Rng::new(start.seed), seats, outcome: None }
    }

    /// Reads the start of a snapshot, and gives the rest, which is the game's.
    pub fn split(snapshot: &[u8]) -> Result<(Self, &[u8]), SessionError> {
        postcard::take_from_bytes::<Self>(snapshot)
            .ok()
            .filter(|(context, _)| context.seats.len() <= MAX_SEATS.into())
            .ok_or_else(|| SessionError::State("the snapshot is damaged".into()))
    }

    pub(crate) fn write(&self, buffer: &mut Vec<u8>) {
        snapshot::write(self, buffer).expect("a context is plain data");
    }

    /// Game time.
    pub fn clock(&self) -> &GameClock {
        &self.clock
    }

    /// The match's random numbers.
    pub fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }

    /// Every seat's status.
    pub fn seats(&self) -> &[SeatStatus] {
        &self.seats
    }

    /// How the match ended, in the game's bytes.
    pub fn outcome(&self) -> Option<&[u8]> {
        self.outcome.as_ref().map(|bytes| &bytes[..])
    }

    /// Ends the match with this tick. The first outcome stands.
    pub fn finish(&mut self, outcome: Vec<u8>) {
        self.outcome.get_or_insert(outcome.into());
    }

    pub(crate) fn opening(&self) -> Opening {
        let (tick, rate) = (self.clock.tick(), self.clock.rate());
        Opening { tick, rate, tick_in_second: self.clock.tick_in_second() }
    }

    /// Readies a tick, and leaves in its input only the seats whose status changes with it.
    pub(crate) fn begin_tick(&mut self, input: &mut TickInput) -> Result<(), SessionError> {
        if input.tick != self.clock.tick() || self.clock.set_rate(input.rate).is_err() {
            let (state, turn) = (self.clock.tick(), input.tick);
            return Err(SessionError::State(format!(
                "the state of tick {state} doesn't fit the turn for tick {turn}"
            )));
        }
        // A game may index by seat, and a file or a donor may have lied about the seats.
        if let Some((seat, _)) =
            input.commands.iter().find(|(seat, _)| seat.index() >= self.seats.len())
        {
            return Err(SessionError::State(format!(
                "a command is of {seat}, which the match hasn't"
            )));
        }
        input.seats.retain(|(seat, info)| self.set_status(*seat, info.status));
        Ok(())
    }

    pub(crate) fn end_tick(&mut self) {
        self.clock.advance();
    }

    /// Whether the state after the last tick is saved and hashed.
    pub(crate) fn is_hashed(&self, snapshot_interval: u32) -> bool {
        self.clock.tick().is_multiple_of(snapshot_interval.into()) || self.outcome.is_some()
    }

    fn set_status(&mut self, seat: Seat, status: SeatStatus) -> bool {
        self.seats.get_mut(seat.index()).is_some_and(|old| std::mem::replace(old, status) != status)
    }
}
