//! A game with both kinds of container: walkers in a world, and flags in an arena.

use lockstride::world::{UnitSpec, World, map::Map};
use lockstride::{Arena, Game, Id, Seat, SetupError, Start, Tick, Vec2, fx};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Yard {
    pub(crate) world: World,
    pub(crate) flags: Arena<Flag>,
    /// Makes this peer alone plant flags of the wrong colour, and panic at a speech.
    #[serde(skip)]
    pub(crate) is_faulty: bool,
}

/// It drifts right, by one cell a tick.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Flag {
    pub(crate) at: Vec2,
    pub(crate) colour: u8,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Order {
    Enlist(Vec2),
    March(Vec2),
    Teleport(Vec2),
    Dismiss,
    Plant { colour: u8 },
    Uproot(Id<Flag>),
    Say(String),
    Finish,
}

pub(crate) fn map() -> Map {
    Map::from_fn(32, 32, |_, _| true).unwrap()
}

impl Game for Yard {
    const NAME: &str = "yard";
    const VERSION: u32 = 1;
    type Setup = Map;
    type SeatSettings = ();
    type Command = Order;
    type Event = (Seat, Order); // Each order, as it runs.
    type Outcome = ();

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self { world: World::new(start.setup()), flags: Arena::new(), is_faulty: false })
    }

    fn restore(&mut self, map: &Map) -> Result<(), SetupError> {
        Ok(self.world.attach(map)?)
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        self.flags.values_mut().for_each(|flag| flag.at += Vec2::X);
        for (seat, order) in tick.commands() {
            let walkers: Vec<_> = self.world.ids().iter().collect();
            match *order {
                Order::Enlist(at) => {
                    self.world.spawn(at, &UnitSpec::new(fx!(0.4), fx!(3))).unwrap();
                }
                Order::March(goal) => self.world.order_move(walkers, goal),
                Order::Teleport(to) => self.world.teleport(walkers[0], to),
                Order::Dismiss => assert!(self.world.remove(walkers[0])),
                Order::Plant { colour } => {
                    let colour = colour + u8::from(self.is_faulty);
                    self.flags.insert(Flag { at: Vec2::ZERO, colour });
                }
                Order::Uproot(flag) => assert!(self.flags.remove(flag).is_some()),
                Order::Say(_) => assert!(!self.is_faulty, "it can't listen"),
                Order::Finish => tick.finish(()),
            }
            tick.emit((seat, order.clone()));
        }
        self.world.step(tick.span());
    }
}
