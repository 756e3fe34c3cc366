//! A game as the first release's manual taught it, which makes its map and its world in `start`.
//! That release wrote the files beside this one with it, so its rules must not change.

use lockstride::world::{UnitSpec, World, map::Map};
use lockstride::{Game, SetupError, Start, Tick, Vec2, fx};

/// Twelve sheep, and a fence with a gate in it.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Pen {
    pub(crate) world: World,
}

fn map(gate: u8) -> Map {
    Map::from_fn(24, 16, |x, y| x != 12 || y.abs_diff(gate.into()) < 2).unwrap()
}

impl Game for Pen {
    const NAME: &str = "pen";
    const VERSION: u32 = 1;
    /// The row of the gate.
    type Setup = u8;
    type SeatSettings = ();
    /// The cell that the flock goes to.
    type Command = (u8, u8);
    type Event = ();
    type Outcome = ();

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        let mut world = World::new(&map(*start.setup()));
        for sheep in 0..12 {
            let place = Vec2::from_ints(2 + sheep % 4, 2 + sheep / 4);
            world.spawn(place, &UnitSpec::new(fx!(0.375), fx!(2)))?;
        }
        Ok(Self { world })
    }

    fn restore(&mut self, gate: &u8) -> Result<(), SetupError> {
        Ok(self.world.attach(&map(*gate))?)
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        for (_, &(x, y)) in tick.commands() {
            let flock: Vec<_> = self.world.positions().map(|(sheep, _)| sheep).collect();
            self.world.order_move(flock, Vec2::from_ints(x.into(), y.into()));
        }
        self.world.step(tick.span());
    }
}
