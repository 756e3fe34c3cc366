//! A whole two-player game: a tug of war, in which each press of Enter pulls the rope.
//!
//! `cargo run -p lockstride --example duel` hosts, and prints the command that joins.

use std::sync::mpsc;
use std::time::Duration;

use lockstride::game_loop::{Clock, SystemClock};
use lockstride::{Fx, Game, Seat, Session, SetupError, Start, Status, Tick, fx};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Duel {
    knot: Fx,
    speed: Fx,
}

#[derive(Serialize, Deserialize)]
struct Pull;

impl Game for Duel {
    const NAME: &str = "duel";
    const VERSION: u32 = 1;
    type Setup = Fx; // How far the knot has to go.
    type SeatSettings = ();
    type Command = Pull;
    type Event = ();
    type Outcome = Seat; // The winner.

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self { knot: Fx::ZERO, speed: Fx::ZERO })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        for (seat, Pull) in tick.commands() {
            let strength = tick.rng().range(fx!(2)..fx!(4));
            self.speed += if seat == Seat::new(0) { -strength } else { strength };
        }
        self.knot += tick.per_second(self.speed);
        self.speed -= tick.per_second(self.speed);
        if self.knot.abs() >= *tick.setup() {
            tick.finish(Seat::new(u8::from(self.knot > Fx::ZERO)));
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut session = match std::env::args().nth(1) {
        Some(invite) => Session::<Duel>::builder().join(&invite)?,
        None => Session::builder().seats(2).host("127.0.0.1:0", fx!(20))?,
    };
    println!(
        "To join: cargo run -p lockstride --example duel {}",
        session.invite().unwrap_or_default()
    );
    let (key, keys) = mpsc::channel();
    std::thread::spawn(move || std::io::stdin().lines().try_for_each(|line| key.send(line)));

    let clock = SystemClock::new();
    while !matches!(session.status(), Status::Finished { .. }) {
        let frame = session.update(clock.now())?;
        if let Some(duel) = frame.current().filter(|_| frame.outcome().is_none()) {
            let left = (duel.knot + fx!(20)).to_int().clamp(0, 40) as usize;
            eprint!("\r0 |{:-<left$}O{:-<right$}| 1", "", "", right = 40 - left);
            keys.try_iter().try_for_each(|_| session.send(Pull).map(drop))?;
        }
        clock.sleep(Duration::from_millis(16));
    }
    println!(
        "\n{}",
        if session.outcome() == session.seat().as_ref() { "You win." } else { "You lose." }
    );
    Ok(())
}
