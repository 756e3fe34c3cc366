//! A small game that is safe in any state, so that every panic is the engine's.

use std::sync::atomic::{AtomicBool, Ordering};

use lockstride::{Game, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tally(u64);

/// The command that ends the match.
pub(crate) const FINISH: u8 = u8::MAX;

static GLITCH: AtomicBool = AtomicBool::new(false);

/// Sets whether the next step, of whichever peer, goes wrong. Gives what was set before.
pub(crate) fn glitch(wanted: bool) -> bool {
    GLITCH.swap(wanted, Ordering::Relaxed)
}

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
        self.0 ^= tick.rng().range(0..1000u64) ^ u64::from(glitch(false));
        std::hint::black_box(tick.per_second(lockstride::fx!(10)));
        for (seat, command) in tick.commands() {
            std::hint::black_box(tick.seat_status(seat));
            tick.emit(());
            self.0 = self.0.rotate_left(seat.number().into()) ^ command.len() as u64;
            if command[..] == [FINISH] {
                tick.finish(self.0);
            }
        }
    }
}
