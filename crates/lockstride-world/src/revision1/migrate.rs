//! Makes a world of this revision one of the next: the same units, ids, places, walls and orders.

use lockstride_math::Fx;

use super::orders::Target;
use super::state::State;
use super::units::flag;
use crate::map::Map;
use crate::scale::widen;
use crate::{Layers, Team, UnitSpec, movement};

impl State {
    /// The ways are planned anew, so units set out again from a standstill.
    pub(crate) fn migrate(&self, map: &Map) -> movement::State {
        let mut new = movement::State::new(map, self.nav.limits());
        new.take_over_ground(self.terrain(), &self.alliances);
        let units = &self.units;
        new.units.ids = units.ids.clone();
        new.units.pad();
        for slot in units.slots() {
            let [radius, speed] =
                [units.radius[slot], units.speed[slot]].map(|it| Fx::from_raw(widen(it).into()));
            let spec = UnitSpec {
                team: Team::new(units.team[slot]),
                layers: Layers::from_bits(units.layers[slot]),
                mask: Layers::from_bits(units.mask[slot]),
                flying: units.has(slot, flag::FLYING),
                sight: units.sight[slot],
                ..UnitSpec::new(radius, speed)
            };
            new.fill(slot, units.position(slot), &spec);
        }
        for slot in units.slots() {
            let order =
                self.book.order_of(units.route[slot]).filter(|_| units.has(slot, flag::ORDERED));
            let leader = order.and_then(|order| match order.target {
                Target::Unit(leader) => Some(leader),
                Target::Point(_) => None,
            });
            let (goal, waypoints) = self.goals(slot);
            let goals: Vec<_> = goal.iter().chain(waypoints).copied().collect();
            if units.has(slot, flag::ORDERED) {
                new.units.offset_x[slot] = units.offset_x[slot];
                new.units.offset_y[slot] = units.offset_y[slot];
            }
            new.take_over(slot, leader, &goals);
            if units.has(slot, flag::HOLDING) {
                new.order_hold(slot);
            }
            if units.has(slot, flag::PAUSED) {
                new.pause(slot);
            } else if units.has(slot, flag::CHASING) && units.ids.contains(units.prey[slot]) {
                new.chase(slot, units.prey[slot]);
            }
        }
        new
    }
}
