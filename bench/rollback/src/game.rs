//! The small game that both engines play: heroes under sticks push each other and a few balls about.

use lockstride::{Rng, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};

pub(crate) const PLAYERS: usize = 6;
const BODIES: usize = 16;
const SIZE: i32 = 40_000;
const REACH: i32 = 2_000;

pub(crate) type Stick = [i8; 2];

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Body {
    at: [i32; 2],
    speed: [i32; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pitch {
    pub(crate) sticks: [Stick; PLAYERS],
    /// The heroes come first.
    bodies: [Body; BODIES],
}

impl Pitch {
    pub(crate) fn new() -> Self {
        let mut rng = Rng::new(1);
        let body = |_| Body { at: [rng.range(0..SIZE), rng.range(0..SIZE)], speed: [0; 2] };
        Self { sticks: [[0; 2]; PLAYERS], bodies: std::array::from_fn(body) }
    }

    pub(crate) fn advance(&mut self) {
        let before = self.bodies;
        for (index, body) in self.bodies.iter_mut().enumerate() {
            let mut push = self.sticks.get(index).map_or([0; 2], |stick| stick.map(i32::from));
            for other in &before {
                let apart = [0, 1].map(|axis| body.at[axis] - other.at[axis]);
                if apart[0].abs() < REACH && apart[1].abs() < REACH {
                    push = [0, 1].map(|axis| push[axis] + apart[axis] / 16);
                }
            }
            body.speed = [0, 1].map(|axis| (body.speed[axis] + push[axis]) * 7 / 8);
            body.at = [0, 1].map(|axis| (body.at[axis] + body.speed[axis]).rem_euclid(SIZE));
        }
    }
}

/// What a player holds in a frame. It changes in every sixth, which is another one for each player.
pub(crate) fn stick(player: usize, frame: u32) -> Stick {
    let mut rng = Rng::stream(player as u64, (u64::from(frame) + player as u64) / 6);
    [rng.next_u32() as i8, rng.next_u32() as i8]
}

impl lockstride::Game for Pitch {
    const NAME: &str = "pitch";
    const VERSION: u32 = 1;
    type Setup = ();
    type SeatSettings = ();
    type Command = Stick;
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self::new())
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        for (seat, &stick) in tick.commands() {
            self.sticks[seat.index()] = stick;
        }
        self.advance();
    }
}
