//! Keeps: their ground, their gold and the soldiers that they train.

use lockstride::{Fx, Seat, Tick, Vec2, fx};

use crate::{Battle, Kind, Order, Setup};

/// Cells from a keep's centre to its sides.
pub(crate) const HALF_SIDE: i32 = 2;
/// New soldiers appear up to this far from the gate, along each axis.
const YARD: Fx = fx!(4);
const MAX_BATCHES: usize = 16;
const MAX_GOLD: Fx = fx!(1000000);

/// The cells that a keep covers, for `World::block`.
pub(crate) fn cells(site: Vec2) -> [i32; 4] {
    let [x, y] = [site.x, site.y].map(|it| it.to_int().clamp(0, 1 << 16));
    [x - HALF_SIDE, y - HALF_SIDE, x + HALF_SIDE, y + HALF_SIDE]
}

/// What a keep yields. It grows with the armies, so that it matters in a match of any size.
struct Economy {
    gold_per_second: Fx,
    soldiers_per_second: i64,
    most_soldiers: u32,
}

impl Economy {
    fn of(setup: &Setup, seats: usize) -> Self {
        let army = setup.soldiers / seats as u32;
        let gold = (army / 10).clamp(20, 400);
        Self {
            gold_per_second: Fx::from_int(gold as i32),
            soldiers_per_second: (gold / 5).into(),
            most_soldiers: army.saturating_mul(2).max(1000),
        }
    }
}

impl Battle {
    pub(crate) fn enlist(&mut self, seat: Seat, kind: Kind, count: u32, setup: &Setup) {
        let most = Economy::of(setup, self.sides.len()).most_soldiers;
        let side = &mut self.sides[seat.index()];
        if side.keep.is_none()
            || !kind.is_soldier()
            || count > Order::MAX_TRAINED
            || side.training.len() >= MAX_BATCHES
                && side.training.back().is_some_and(|it| it.0 != kind)
        {
            return;
        }
        let promised = side.training().fold(side.soldiers, |sum, it| sum.saturating_add(it.1));
        let bought = side.buy(kind, count.min(most.saturating_sub(promised)));
        match side.training.back_mut() {
            Some((last, waiting)) if *last == kind => *waiting += bought,
            _ if bought > 0 => side.training.push_back((kind, bought)),
            _ => {}
        }
    }

    pub(crate) fn run_keeps(&mut self, tick: &mut Tick<Self>) {
        let economy = Economy::of(tick.setup(), self.sides.len());
        for seat in self.seats() {
            let side = &mut self.sides[seat.index()];
            if side.keep.is_some() {
                side.gold = (side.gold + tick.per_second(economy.gold_per_second)).min(MAX_GOLD);
                for _ in 0..tick.span().per_second_int(economy.soldiers_per_second) {
                    self.train(seat, tick);
                }
            }
        }
    }

    fn train(&mut self, seat: Seat, tick: &mut Tick<Self>) {
        let side = &self.sides[seat.index()];
        let (Some(&(kind, _)), gate) = (side.training.front(), side.gate) else { return };
        let [x, y] = [(); 2].map(|()| tick.rng().range(-YARD..=YARD));
        let spot = gate + Vec2::new(x, y);
        let is_clear = self.terrain_of(seat).can_walk(gate, spot, kind.traits().radius);
        if self.spawn(seat, kind, if is_clear { spot } else { gate }).is_some() {
            let training = &mut self.sides[seat.index()].training;
            training[0].1 = training[0].1.saturating_sub(1);
            training.pop_front_if(|(_, waiting)| *waiting == 0);
        }
    }
}
