//! Telling units what to do.

mod book;
mod routing;

use std::collections::BTreeMap;

pub(crate) use book::{Book, Route, Target, Way};

use crate::revision1::state::State;
use crate::revision1::units::{NONE, flag};
use crate::scale::{Point, packed_radius};
use crate::{Activity, UnitId, World, formation};

impl State {
    pub(crate) fn order_move(&mut self, slots: &[usize], goal: Point) {
        self.send(slots, Target::Point(goal));
    }

    pub(crate) fn queue_move(&mut self, slots: &[usize], goal: Point) {
        let (busy, free): (Vec<_>, Vec<_>) = slots.iter().partition(|&&slot| {
            self.units.has(slot, flag::ORDERED) && !self.units.has(slot, flag::FOLLOWING)
        });
        self.send(&free, Target::Point(goal));
        self.append(&busy, goal);
    }

    pub(crate) fn order_follow(&mut self, slots: &[usize], leader: UnitId) {
        self.send(slots, Target::Unit(leader));
    }

    pub(crate) fn order_stop(&mut self, slot: usize) {
        self.dismiss(slot);
        self.halt(slot);
    }

    pub(crate) fn order_hold(&mut self, slot: usize) {
        self.order_stop(slot);
        self.units.flags[slot] |= flag::HOLDING;
    }

    pub(crate) fn pause(&mut self, slot: usize) {
        if !self.units.has(slot, flag::PAUSED) {
            self.interrupt(slot, flag::PAUSED, UnitId::NONE);
            self.halt(slot);
        }
    }

    pub(crate) fn chase(&mut self, slot: usize, prey: UnitId) {
        if !self.units.has(slot, flag::HOLDING) {
            self.interrupt(slot, flag::CHASING, prey);
        }
    }

    pub(crate) fn resume(&mut self, slot: usize) {
        if self.units.has(slot, flag::PAUSED | flag::CHASING) {
            self.interrupt(slot, 0, UnitId::NONE);
        }
    }

    #[inline]
    pub(crate) fn activity(&self, slot: usize) -> Activity {
        let activities = [
            (flag::HOLDING, Activity::Holding),
            (flag::PAUSED, Activity::Paused),
            (flag::CHASING, Activity::Chasing),
            (flag::FOLLOWING, Activity::Following),
            (flag::ORDERED, Activity::Moving),
        ];
        activities.iter().find(|it| self.units.has(slot, it.0)).map_or(Activity::Idle, |it| it.1)
    }

    /// The goal that a unit has yet to reach, and its waypoints.
    pub(crate) fn goals(&self, slot: usize) -> (Option<Point>, &[Point]) {
        let Self { units, book, .. } = self;
        if !units.has(slot, flag::ORDERED) {
            return (None, &[]);
        }
        let present = book.order_of(units.route[slot]).and_then(|order| order.target.point());
        (present, book.waypoints(units, slot))
    }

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
            let units = &mut self.units;
            let positions: Vec<_> = slots.iter().map(|&slot| units.position(slot)).collect();
            let area = slots.iter().map(|&slot| units.area(slot)).sum();
            for (&slot, offset) in slots.iter().zip(formation::arrange(&positions, area)) {
                [units.offset_x[slot], units.offset_y[slot]] = offset;
            }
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
