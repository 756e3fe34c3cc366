//! Our players: whole sessions and a relay, on the simulated link.

use anyhow::{Context, Result};
use lockstride::testing::Rig;
use lockstride::{Game, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};

use crate::{MEASURED, PLAYERS, TICK_RATE, Totals, Upload, WARM_UP};

#[derive(Clone, Serialize, Deserialize)]
struct Idle;

impl Game for Idle {
    const NAME: &str = "idle";
    const VERSION: u32 = 1;
    type Setup = ();
    type SeatSettings = ();
    type Command = u8;
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self)
    }

    fn step(&mut self, _: &mut Tick<Self>) {}
}

pub(crate) fn upload(link: &str) -> Result<Upload> {
    let mut rig = Rig::<Idle>::new(1);
    for _ in 0..PLAYERS {
        rig.add(link.parse()?, |builder, room| {
            builder.seats(PLAYERS as u8).tick_rate(TICK_RATE).join_or_create(room, ())
        })?;
    }
    // Counters are varints, so a match in full swing costs more than a new one.
    rig.run_for(WARM_UP + std::time::Duration::from_secs(20 * 60));
    let before = totals(&rig)?;
    rig.run_for(MEASURED);
    Ok(Upload::between(&before, &totals(&rig)?))
}

fn totals(rig: &Rig<Idle>) -> Result<Vec<Totals>> {
    let of = |peer| {
        let session = rig.session(peer).context("a peer is gone")?;
        Ok(Totals { bytes_up: session.stats().bytes_up, ticks: session.tick() })
    };
    (0..PLAYERS).map(of).collect()
}
