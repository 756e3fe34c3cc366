//! Telling units what to do.

mod book;
mod formation;
mod routing;

use std::collections::BTreeMap;

use lockstride_math::Vec2;

pub(crate) use book::{Book, Route, Target, Way};

use crate::scale::{Point, clamp_point, packed_radius, to_vec2};
use crate::state::State;
use crate::units::{NONE, flag};
use crate::{UnitId, World};

/// What a unit is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// It has no order, or has arrived. Allies can push it aside; enemies can't.
    Idle,
    /// It is on its way to a goal.
    Moving,
    /// It keeps up with another unit.
    Following,
    /// It stands where it is, and nobody can push it.
    Holding,
    /// It stands like an idle unit, and keeps its order for when it resumes.
    Paused,
    /// It runs at another unit, and keeps its order for when it resumes.
    Chasing,
}

impl World {
    /// The most waypoints that a unit keeps after its present goal.
    pub const MAX_WAYPOINTS: usize = 64;

    /// Sends units to `goal`, or to the nearest spot that they can reach, in place of all that they
    /// were doing. They keep their shape while the ground is open, and gather round the goal.
    ///
    /// One call for a group is much cheaper than one for each unit, as the group shares its search.
    pub fn order_move(&mut self, units: impl IntoIterator<Item = UnitId>, goal: Vec2) {
        let slots = self.slots_of(units);
        let goal = clamp_point(goal, self.state.last_point());
        self.state.send(&slots, Target::Point(goal));
    }

    /// Adds `goal` after the goals that units already have. Those that have none go there now, and
    /// those that have [`MAX_WAYPOINTS`](Self::MAX_WAYPOINTS) ignore it.
    pub fn queue_move(&mut self, units: impl IntoIterator<Item = UnitId>, goal: Vec2) {
        let slots = self.slots_of(units);
        let state = &mut self.state;
        let goal = clamp_point(goal, state.last_point());
        let (busy, free): (Vec<_>, Vec<_>) = slots.into_iter().partition(|&slot| {
            state.units.has(slot, flag::ORDERED) && !state.units.has(slot, flag::FOLLOWING)
        });
        state.send(&free, Target::Point(goal));
        state.append(&busy, goal);
    }

    /// Has units keep up with `leader`, around walls too, until it is removed or they get another order.
    pub fn order_follow(&mut self, units: impl IntoIterator<Item = UnitId>, leader: UnitId) {
        let Some(leader_slot) = self.slot(leader) else { return };
        let mut slots = self.slots_of(units);
        slots.retain(|&slot| slot != leader_slot);
        self.state.send(&slots, Target::Unit(leader));
    }

    /// Stops units, and drops their orders.
    pub fn order_stop(&mut self, units: impl IntoIterator<Item = UnitId>) {
        for slot in self.slots_of(units) {
            self.state.dismiss(slot);
            self.state.halt(slot);
        }
    }

    /// Stops units, drops their orders, and lets nobody push them until they get another.
    pub fn order_hold(&mut self, units: impl IntoIterator<Item = UnitId>) {
        for slot in self.slots_of(units) {
            self.state.dismiss(slot);
            self.state.halt(slot);
            self.state.units.flags[slot] |= flag::HOLDING;
        }
    }

    /// Has a unit stand, to shoot for instance, and keep its order until it [resumes](Self::resume).
    pub fn pause(&mut self, id: UnitId) {
        let Some(slot) = self.slot(id) else { return };
        if !self.state.units.has(slot, flag::PAUSED) {
            self.state.interrupt(slot, flag::PAUSED, UnitId::NONE);
            self.state.halt(slot);
        }
    }

    /// Has a unit run straight at `prey` and stay in touch with it, and keep its order until it
    /// [resumes](Self::resume), which it does by itself when the prey is removed.
    ///
    /// This searches for no path, so it suits prey in sight. Units that hold ignore it.
    pub fn chase(&mut self, id: UnitId, prey: UnitId) {
        let Some(slot) = self.slot(id) else { return };
        if id != prey && self.contains(prey) && !self.state.units.has(slot, flag::HOLDING) {
            self.state.interrupt(slot, flag::CHASING, prey);
        }
    }

    /// Ends a [`pause`](Self::pause) or a [`chase`](Self::chase). The unit takes up its order, with
    /// its group's flow field as it stands.
    pub fn resume(&mut self, id: UnitId) {
        let Some(slot) = self.slot(id) else { return };
        if self.state.units.has(slot, flag::PAUSED | flag::CHASING) {
            self.state.interrupt(slot, 0, UnitId::NONE);
        }
    }

    /// What a unit is doing.
    #[inline]
    pub fn activity(&self, id: UnitId) -> Option<Activity> {
        let flags = self.state.units.flags[self.slot(id)?];
        let activities = [
            (flag::HOLDING, Activity::Holding),
            (flag::PAUSED, Activity::Paused),
            (flag::CHASING, Activity::Chasing),
            (flag::FOLLOWING, Activity::Following),
            (flag::ORDERED, Activity::Moving),
        ];
        Some(
            activities.iter().find(|(flag, _)| flags & flag != 0).map_or(Activity::Idle, |it| it.1),
        )
    }

    /// The goal that a unit has yet to reach, then its waypoints.
    pub fn goals(&self, id: UnitId) -> impl Iterator<Item = Vec2> + '_ {
        let State { units, book, .. } = &self.state;
        let slot = self.slot(id).filter(|&slot| units.has(slot, flag::ORDERED));
        slot.into_iter().flat_map(move |slot| {
            let present = book.order_of(units.route[slot]).and_then(|order| order.target.point());
            present.into_iter().chain(book.waypoints(units, slot).iter().copied()).map(to_vec2)
        })
    }

    /// The slots of those `units` that exist, each once and in order.
    fn slots_of(&self, units: impl IntoIterator<Item = UnitId>) -> Vec<usize> {
        let mut slots: Vec<_> = units.into_iter().filter_map(|id| self.slot(id)).collect();
        slots.sort_unstable();
        slots.dedup();
        slots
    }
}

impl State {
    /// Ends all that a unit is doing.
    pub(crate) fn dismiss(&mut self, slot: usize) {
        let Self { units, book, nav, .. } = self;
        book.set_route(units, nav, slot, NONE);
        book.set_itinerary(units, slot, NONE);
        units.flags[slot] &= flag::AWAKE | flag::STIRRED | flag::FLYING | flag::KNOCKED;
        (units.offset_x[slot], units.offset_y[slot]) = (0, 0);
        units.prey[slot] = UnitId::NONE;
    }

    /// Sets a unit's order aside for `reason`, or takes it up again if that is 0.
    pub(crate) fn interrupt(&mut self, slot: usize, reason: u16, prey: UnitId) {
        let units = &mut self.units;
        units.flags[slot] =
            units.flags[slot] & !(flag::PAUSED | flag::CHASING | flag::PINNED) | reason;
        (units.prey[slot], units.waited[slot], units.course[slot]) = (prey, 0, 0);
        // Its formation marches on without it.
        (units.offset_x[slot], units.offset_y[slot]) = (0, 0);
        self.stir(slot);
    }

    fn halt(&mut self, slot: usize) {
        let units = &mut self.units;
        (units.vx[slot], units.vy[slot], units.turn[slot]) = (0, 0, 0);
        units.flags[slot] &= !flag::KNOCKED;
        self.stir(slot);
    }

    fn send(&mut self, slots: &[usize], target: Target) {
        // An order that is given again must not reset the progress by which a unit knows to stop.
        let has_it = |&slot: &usize| {
            let flags = self.units.flags[slot];
            flags & (flag::ORDERED | flag::QUEUED | flag::PAUSED | flag::CHASING) == flag::ORDERED
                && self.book.order_of(self.units.route[slot]).is_some_and(|it| it.target == target)
        };
        if slots.iter().all(has_it) {
            return;
        }
        slots.iter().for_each(|&slot| self.dismiss(slot));
        if matches!(target, Target::Point(_)) {
            formation::arrange(&mut self.units, slots);
        }
        let mut parties = BTreeMap::<_, Vec<usize>>::new();
        for &slot in slots {
            parties
                .entry((self.units.team[slot], book::size(&self.units, slot)))
                .or_default()
                .push(slot);
        }
        for party in parties.values() {
            self.set_out(party, target);
        }
    }

    /// Gives each unit an itinerary of its waypoints and then `goal`.
    fn append(&mut self, slots: &[usize], goal: Point) {
        let Self { units, book, .. } = self;
        let passing = packed_radius(slots.iter().map(|&slot| units.area(slot)).sum());
        let mut longer = BTreeMap::new();
        for &slot in slots {
            if book.waypoints(units, slot).len() < World::MAX_WAYPOINTS {
                let itinerary =
                    *longer.entry((units.itinerary[slot], units.leg[slot])).or_insert_with(|| {
                        book.add_itinerary([book.waypoints(units, slot), &[goal]].concat(), passing)
                    });
                book.set_itinerary(units, slot, itinerary);
            }
        }
    }
}
