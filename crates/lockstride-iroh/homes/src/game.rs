//! A game in which each player counts, so that a lost or repeated command shows.

use std::collections::BTreeMap;

use lockstride::{Game, Seat, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Counting {
    pub(crate) counts: BTreeMap<Seat, u32>,
    pub(crate) out_of_order: u32,
}

impl Game for Counting {
    const NAME: &str = "counting";
    const VERSION: u32 = 1;
    /// How many ticks it lasts.
    type Setup = u64;
    type SeatSettings = ();
    type Command = u32;
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self::default())
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        for (seat, &number) in tick.commands() {
            let count = self.counts.entry(seat).or_default();
            self.out_of_order += u32::from(number != *count);
            *count += 1;
        }
        if tick.number() + 1 >= *tick.setup() {
            tick.finish(());
        }
    }
}
