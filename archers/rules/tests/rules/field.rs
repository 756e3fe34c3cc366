//! A match on one machine, in which a test plays the seats and steps the ticks.

use std::time::Duration;

use archers_rules::{Battle, Command, Kind, Order, Selection, Setup, Side, UnitView, bot};
use lockstride::world::UnitId;
use lockstride::world::map::Map;
use lockstride::{Fx, GameTime, Rng, Seat, SeatClaim, Session, SessionBuilder, Vec2};

pub(crate) const WEST: Seat = Seat::new(0);
pub(crate) const EAST: Seat = Seat::new(1);

pub(crate) fn at(x: i32, y: i32) -> Vec2 {
    Vec2::from_ints(x, y)
}

/// Open ground of 128 by 64 cells with no armies. The keeps are near the left and right edges.
pub(crate) fn plain() -> Setup {
    open(128, 64)
}

pub(crate) fn open(width: u32, height: u32) -> Setup {
    Setup::new(Map::from_fn(width, height, |_, _| true).unwrap(), 0)
}

pub(crate) struct Field {
    pub(crate) session: Session<Battle>,
}

impl Field {
    /// Two seats at 20 ticks a second.
    pub(crate) fn new(setup: Setup) -> Self {
        Self::with(setup, 2, Session::builder())
    }

    /// The test holds all the `seats`.
    pub(crate) fn with(setup: Setup, seats: u8, builder: SessionBuilder<Battle>) -> Self {
        let builder = (1..seats).fold(builder, |builder, _| builder.add_seat(SeatClaim::new("")));
        Self::of(builder.seats(seats), setup)
    }

    /// The match is at its start, and paused.
    pub(crate) fn of(builder: SessionBuilder<Battle>, setup: Setup) -> Self {
        let mut session = builder.seed(1).keep_previous(false).solo(setup).unwrap();
        session.update(Duration::ZERO).unwrap();
        assert_eq!(session.tick(), 0);
        Self { session }
    }

    pub(crate) fn battle(&self) -> &Battle {
        self.session.current().unwrap()
    }

    pub(crate) fn side(&self, seat: Seat) -> &Side {
        &self.battle().sides()[seat.index()]
    }

    pub(crate) fn all(&self, seat: Seat, kind: Kind) -> Vec<UnitView> {
        self.battle().units().filter(|unit| unit.seat == seat && unit.kind == kind).collect()
    }

    /// The first unit of this kind.
    pub(crate) fn one(&self, seat: Seat, kind: Kind) -> UnitView {
        self.all(seat, kind)[0]
    }

    pub(crate) fn wound(&self, id: UnitId) -> Fx {
        let unit = self.battle().unit(id).unwrap();
        unit.kind.traits().health - unit.health
    }

    /// All of a seat's units, buildings too.
    pub(crate) fn army(&self, seat: Seat) -> Selection {
        let battle = self.battle();
        battle.select(battle.units().filter(|unit| unit.seat == seat).map(|unit| unit.id))
    }

    pub(crate) fn order(&mut self, seat: Seat, order: Order) {
        self.session.send_as(seat, Command { sequence: 0, order }).unwrap();
    }

    pub(crate) fn walk(&mut self, seat: Seat, to: Vec2, queued: bool) {
        self.order(seat, Order::Move { units: self.army(seat), to, queued });
    }

    pub(crate) fn charge(&mut self, seat: Seat, to: Vec2, queued: bool) {
        self.order(seat, Order::AttackMove { units: self.army(seat), to, queued });
    }

    pub(crate) fn hold(&mut self, seat: Seat) {
        self.order(seat, Order::Hold { units: self.army(seat) });
    }

    pub(crate) fn step(&mut self) {
        self.session.single_step().unwrap();
        self.session.update(Duration::ZERO).unwrap();
    }

    /// Runs for so many game seconds, or to the end of the match.
    pub(crate) fn run(&mut self, seconds: u64) {
        self.run_until(seconds, |_| false);
    }

    /// Runs until `is_done`, for at most so many game seconds, and says whether it came to that.
    pub(crate) fn run_until(
        &mut self,
        seconds: u64,
        mut is_done: impl FnMut(&Self) -> bool,
    ) -> bool {
        let end = self.battle().now() + GameTime::from_secs(seconds);
        while self.battle().now() < end && self.session.outcome().is_none() {
            self.step();
            if is_done(self) {
                return true;
            }
        }
        false
    }

    /// Has a bot order each of these seats once, and runs for a second.
    pub(crate) fn play_bots(&mut self, seats: impl IntoIterator<Item = Seat>, rng: &mut Rng) {
        for seat in seats {
            self.order(seat, bot::decide(self.battle(), seat, rng));
        }
        self.run(1);
    }
}
