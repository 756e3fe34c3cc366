//! The point that recruits go to. The rules know nothing of it: it gives ordinary orders.

use archers_picture::Scene;
use archers_rules::Order;
use lockstride::world::{Filter, Unit};
use lockstride::{Fx, Ids, Vec2, fx};

/// Recruits are sent off once in so many ticks,
const PERIOD: u64 = 20;
/// and haven't been pushed further from the keep by then.
const YARD: Fx = fx!(20);

pub(super) struct Rally {
    pub(super) point: Vec2,
    /// The units that there were at `tick`.
    known: Ids<Unit>,
    tick: u64,
}

impl Rally {
    pub(super) fn new(scene: &Scene, point: Vec2) -> Self {
        Self { point, known: scene.confirmed.world().ids().clone(), tick: scene.confirmed_tick }
    }

    /// The order for those who have been trained since the last one, and have no goal yet.
    pub(super) fn order(&mut self, scene: &Scene) -> Option<Order> {
        let side = scene.side().filter(|_| scene.confirmed_tick.abs_diff(self.tick) >= PERIOD)?;
        let (battle, known) =
            (scene.confirmed, std::mem::replace(self, Self::new(scene, self.point)).known);
        let mut recruits = Vec::new();
        battle.world().units_in_circle(side.site(), YARD, Filter::ANY, &mut recruits);
        recruits.retain(|&id| {
            !known.contains(id)
                && battle.world().goals(id).next().is_none()
                && battle
                    .unit(id)
                    .is_some_and(|it| Some(it.seat) == scene.seat && it.kind.is_soldier())
        });
        let units = battle.select(recruits);
        (!units.is_empty()).then_some(Order::AttackMove { units, to: self.point, queued: false })
    }
}
