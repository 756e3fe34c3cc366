//! Checking a seat's orders, and carrying them out.

use lockstride::world::UnitId;
use lockstride::{Fx, Seat, Tick, TickSpan, Vec2};

use crate::units::slot;
use crate::{Battle, Kind, Order, Selection};

// A few bytes can name a whole army, so the limits on bytes don't bound the work that orders cause.
// Effort is counted in units named.
const MAX_EFFORT: u32 = 4_000_000;
const EFFORT_PER_SECOND: i64 = 1_000_000;
const LEAST_EFFORT: usize = 2000;

impl Battle {
    pub(crate) fn forgive_effort(&mut self, span: TickSpan) {
        let share = span.per_second_int(EFFORT_PER_SECOND) as u32;
        self.sides.iter_mut().for_each(|side| side.effort = side.effort.saturating_sub(share));
    }

    pub(crate) fn carry_out(&mut self, seat: Seat, order: &Order, tick: &Tick<Self>) {
        let named = order.selection().map_or(0, Selection::len).min(self.world.ids().slot_count());
        let side = &mut self.sides[seat.index()];
        let effort = side.effort.saturating_add(named.max(LEAST_EFFORT) as u32);
        if effort > MAX_EFFORT {
            return;
        }
        side.effort = effort;
        match *order {
            Order::Train { kind, count } => self.enlist(seat, kind, count, tick.setup()),
            Order::Move { ref units, to, queued } => self.send(seat, units, to, queued, true),
            Order::AttackMove { ref units, to, queued } => {
                self.send(seat, units, to, queued, false)
            }
            Order::Attack { ref units, target } => self.attack(seat, units, target),
            Order::Stop { ref units } => {
                let soldiers = self.recall(seat, units);
                self.world.order_stop(soldiers);
            }
            Order::Hold { ref units } => {
                let soldiers = self.recall(seat, units);
                self.world.order_hold(soldiers);
            }
            Order::Build { from, to } => self.build(seat, from, to),
            Order::Demolish { ref walls } => {
                let mut walls = self.own(seat, walls, |kind| kind == Kind::Wall);
                walls.truncate(Order::MAX_WALL_BLOCKS as usize);
                self.scratch.fallen.extend(walls);
            }
        }
    }

    pub(crate) fn is_on_map(&self, point: Vec2) -> bool {
        let terrain = self.world.terrain();
        let within = |at: Fx, cells: u32| (Fx::ZERO..=Fx::from_int(cells as i32)).contains(&at);
        within(point.x, terrain.width()) && within(point.y, terrain.height())
    }

    fn send(&mut self, seat: Seat, units: &Selection, to: Vec2, queued: bool, peaceful: bool) {
        if !self.is_on_map(to) {
            return;
        }
        let mut soldiers = match queued {
            true => self.own(seat, units, Kind::is_soldier),
            false => self.recall(seat, units),
        };
        if queued {
            soldiers.retain(|&id| self.world.goals(id).count() < Order::MAX_GOALS as usize);
        }
        for &id in &soldiers {
            let goals = &mut self.units.peaceful[slot(id)];
            *goals = *goals << 1 | u16::from(peaceful);
            if queued && self.world.goals(id).next().is_none() {
                self.units.drop_target(id);
            }
        }
        match queued {
            true => self.world.queue_move(soldiers, to),
            false => self.world.order_move(soldiers, to),
        }
    }

    fn attack(&mut self, seat: Seat, units: &Selection, target: UnitId) {
        let side = &self.sides[seat.index()];
        if !self.unit(target).is_some_and(|victim| victim.seat != seat && side.sees(victim.at)) {
            return;
        }
        let soldiers = self.recall(seat, units);
        for &id in &soldiers {
            (self.units.target[slot(id)], self.units.is_locked[slot(id)]) = (target, true);
        }
        self.world.order_follow(soldiers, target);
    }

    /// The seat's soldiers in a selection, made ready for a new order.
    fn recall(&mut self, seat: Seat, units: &Selection) -> Vec<UnitId> {
        let soldiers = self.own(seat, units, Kind::is_soldier);
        for &id in &soldiers {
            self.units.drop_target(id);
            self.units.peaceful[slot(id)] = 0;
        }
        soldiers
    }

    fn own(&self, seat: Seat, units: &Selection, is_wanted: impl Fn(Kind) -> bool) -> Vec<UnitId> {
        let is_own = |&id: &UnitId| self.owner(id) == Some(seat) && is_wanted(self.units.kind(id));
        units.iter(&self.world).filter(is_own).collect()
    }
}
