//! Checking a seat's orders, and carrying them out.

use lockstride::world::UnitId;
use lockstride::{Fx, GameTime, IdSet, Seat, Tick, TickSpan, Vec2};

use crate::units::slot;
use crate::walls::MAX_TOWERS;
use crate::{Battle, Formation, Kind, Order};

// A few bytes can name a whole army, so the limits on bytes don't bound the work that orders cause.
// Effort is counted in units named.
const MAX_EFFORT: u32 = 4_000_000;
const EFFORT_PER_SECOND: i64 = 1_000_000;
const LEAST_EFFORT: usize = 2000;
const LOOKS_TO_AN_EFFORT: usize = 4;
/// Giving out places takes this much more than a move.
const RANKS_EFFORT: usize = 4;
/// Looking for room round one tower.
const LEAVING_EFFORT: usize = 20_000;

impl Battle {
    pub(crate) fn forgive_effort(&mut self, span: TickSpan) {
        let share = span.per_second_int(EFFORT_PER_SECOND) as u32;
        self.sides.iter_mut().for_each(|side| side.effort = side.effort.saturating_sub(share));
    }

    pub(crate) fn carry_out(&mut self, seat: Seat, order: &Order, tick: &Tick<Self>) {
        let slots = self.world.ids().slot_count();
        let effort = |named: usize| match order {
            Order::Form { .. } => named.min(slots) * RANKS_EFFORT,
            Order::Leave { .. } => named.min(MAX_TOWERS) * LEAVING_EFFORT,
            _ => named.min(slots),
        };
        let listed = order.selection().map_or(Some(0), |it| it.listed().map(IdSet::len));
        let side = &mut self.sides[seat.index()];
        let spent =
            side.effort.saturating_add(effort(listed.unwrap_or(0)).max(LEAST_EFFORT) as u32);
        if spent > MAX_EFFORT {
            return;
        }
        side.effort = spent;
        let (units, looked_at) =
            order.selection().map(|it| self.resolve(seat, it)).unwrap_or_default();
        // How many a group or a region holds shows only now, and to find out may take a look at all.
        if listed.is_none() {
            self.sides[seat.index()].effort +=
                (effort(units.len()) + looked_at / LOOKS_TO_AN_EFFORT + slots / 2) as u32;
        }
        let units = &units[..];
        match *order {
            Order::Select { .. } | Order::Ride(_) => {}
            Order::Train { kind, count } => self.enlist(seat, kind, count, tick.setup()),
            Order::Move { to, queued, .. } => self.send(seat, units, to, queued, true),
            Order::AttackMove { to, queued, .. } => self.send(seat, units, to, queued, false),
            Order::Attack { target, .. } => self.attack(seat, units, target),
            Order::Stop { .. } => {
                let soldiers = self.recall_own(seat, units);
                self.world.order_stop(soldiers);
            }
            Order::Hold { .. } => {
                let soldiers = self.recall_own(seat, units);
                self.world.order_hold(soldiers);
            }
            Order::Build { from, to } => self.build(seat, from, to),
            Order::Demolish { .. } => {
                let mut walls = self.own(seat, units, Kind::is_block);
                walls.truncate(Order::MAX_WALL_BLOCKS as usize);
                self.scratch.fallen.extend(walls);
            }
            Order::Form { formation, front, fights, .. } => {
                self.form(seat, units, formation, front, fights)
            }
            Order::Erect { kind, at } => self.erect(seat, kind, at),
            Order::Enter { tower, .. } => {
                self.man(seat, self.own(seat, units, |kind| kind == Kind::Archer), tower)
            }
            Order::Leave { .. } => {
                let towers = self.own(seat, units, |kind| kind == Kind::Tower);
                towers.into_iter().for_each(|tower| self.empty_tower(tower));
            }
        }
    }

    pub(crate) fn is_on_map(&self, point: Vec2) -> bool {
        let terrain = self.world.terrain();
        let within = |at: Fx, cells: u32| (Fx::ZERO..=Fx::from_int(cells as i32)).contains(&at);
        within(point.x, terrain.width()) && within(point.y, terrain.height())
    }

    fn send(&mut self, seat: Seat, units: &[UnitId], to: Vec2, queued: bool, peaceful: bool) {
        if !self.is_on_map(to) {
            return;
        }
        let mut soldiers = match queued {
            true => self.own(seat, units, Kind::is_soldier),
            false => self.recall_own(seat, units),
        };
        if queued {
            soldiers.retain(|&id| self.world.goals(id).count() < Order::MAX_GOALS as usize);
            self.give_up_places(&soldiers);
        }
        for &id in &soldiers {
            let goals = &mut self.units.peaceful[slot(id)];
            *goals = *goals << 1 | u16::from(peaceful);
            if queued && self.world.goals(id).next().is_none() {
                self.units.drop_target(id);
                self.units.set_post(id, None);
            }
        }
        match queued {
            true => self.world.queue_move(soldiers, to),
            false => self.world.order_move(soldiers, to),
        }
    }

    fn form(
        &mut self,
        seat: Seat,
        units: &[UnitId],
        formation: Formation,
        front: [Vec2; 2],
        fights: bool,
    ) {
        if !self.is_front(front) {
            return;
        }
        let (soldiers, (goal, formation)) = (self.recall_own(seat, units), formation.along(front));
        soldiers.iter().for_each(|&id| self.units.peaceful[slot(id)] = u16::from(!fights));
        self.world.order_formation(soldiers, goal, &formation);
    }

    /// Where [`Order::Form`] would have these soldiers stand.
    pub fn places(&self, soldiers: &[UnitId], formation: Formation, front: [Vec2; 2]) -> Vec<Vec2> {
        if !self.is_front(front) {
            return Vec::new();
        }
        let (goal, formation) = formation.along(front);
        let is_soldier = |&id: &UnitId| self.unit(id).is_some_and(|it| it.kind.is_soldier());
        self.world.formation_places(soldiers.iter().copied().filter(is_soldier), goal, &formation)
    }

    fn is_front(&self, [left, right]: [Vec2; 2]) -> bool {
        self.is_on_map(left) && self.is_on_map(right) && left != right
    }

    fn attack(&mut self, seat: Seat, units: &[UnitId], target: UnitId) {
        let side = &self.sides[seat.index()];
        if !self.unit(target).is_some_and(|victim| victim.seat != seat && side.sees(victim.at)) {
            return;
        }
        let soldiers = self.recall_own(seat, units);
        for &id in &soldiers {
            (self.units.target[slot(id)], self.units.is_locked[slot(id)]) = (target, true);
        }
        self.world.order_follow(soldiers, target);
    }

    /// The seat's soldiers in a selection, made ready for a new order.
    fn recall_own(&mut self, seat: Seat, units: &[UnitId]) -> Vec<UnitId> {
        let soldiers = self.own(seat, units, Kind::is_soldier);
        self.recall(&soldiers);
        soldiers
    }

    /// Makes soldiers, by ascending index, ready for a new order.
    pub(crate) fn recall(&mut self, soldiers: &[UnitId]) {
        self.give_up_places(soldiers);
        for &id in soldiers {
            self.units.drop_target(id);
            self.units.set_post(id, None);
            self.units.peaceful[slot(id)] = 0;
            if self.units.kind(id).traits().reload.is_none() {
                self.units.ready[slot(id)] = GameTime::ZERO;
            }
        }
    }

    /// Those in a tower take no orders.
    fn own(&self, seat: Seat, units: &[UnitId], is_wanted: impl Fn(Kind) -> bool) -> Vec<UnitId> {
        let is_own = |&id: &UnitId| {
            self.owner(id) == Some(seat)
                && is_wanted(self.units.kind(id))
                && self.world.is_on_map(id)
        };
        units.iter().copied().filter(is_own).collect()
    }
}
