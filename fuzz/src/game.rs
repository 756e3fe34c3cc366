//! A small game that is safe in any state, so that every panic is the engine's.

use lockstride::{Game, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tally(u64);

/// The command that ends the match.
const FINISH: u8 = u8::MAX;

impl Game for Tally {
    const NAME: &str = "tally";
    const VERSION: u32 = 1;
    type Setup = u8;
    type SeatSettings = u8;
    type Command = Vec<u8>;
    type Event = ();
    type Outcome = u64;

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self(u64::from(*start.setup())))
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        self.0 ^= tick.rng().range(0..1000u64);
        std::hint::black_box(tick.per_second(lockstride::fx!(10)));
        for (seat, command) in tick.commands() {
            self.0 = self.0.rotate_left(seat.number().into()) ^ command.len() as u64;
            if command[..] == [FINISH] {
                tick.finish(self.0);
            }
        }
    }
}
