//! Gets units a way to their target from the navigator, and keeps it up as they walk.

use super::{Route, Target, Way};
use crate::revision1::nav::{self, Navigator};
use crate::revision1::state::State;
use crate::revision1::units::{NONE, Units, flag};
use crate::scale::{CELL, OFFSET_SHIFT, Point, distance_squared, is_within, widen};

/// How many of a party's units try the straight line for all.
const PROBES: usize = 24;
/// With more walkers than this, an order is better served by a field than by a path for each.
const MOST_PATHS: u32 = 3;
/// A unit that makes no progress looks past its waypoint once in this many steps.
const SKIP_PERIOD: u16 = 32;

impl Target {
    pub(crate) fn point(self) -> Option<Point> {
        match self {
            Self::Point(goal) => Some(goal),
            Self::Unit(_) => None,
        }
    }

    /// None for a unit that has been removed.
    pub(crate) fn position(self, units: &Units) -> Option<Point> {
        match self {
            Self::Point(goal) => Some(goal),
            Self::Unit(id) => units.ids.index_of(id).map(|slot| units.position(slot)),
        }
    }
}

impl State {
    /// Starts units of one team and one size towards `target`.
    pub(super) fn set_out(&mut self, party: &[usize], target: Target) {
        let Self { units, book, nav, .. } = self;
        let (Some(&first), Some(goal)) = (party.first(), target.position(units)) else { return };
        let walks_straight = |&slot: &usize| {
            let offset = [units.offset_x[slot], units.offset_y[slot]];
            let spot = [0, 1].map(|axis| goal[axis] + (i32::from(offset[axis]) << OFFSET_SHIFT));
            nav.terrain().disc_passes(units.position(slot), spot, widen(units.radius[slot]))
        };
        let straight = units.has(first, flag::FLYING)
            || party.iter().step_by(party.len().div_ceil(PROBES)).all(walks_straight);
        let index = book.find_route(units, first, target, |way| match way {
            Way::Straight => straight,
            Way::Unplanned | Way::Field(_) => !straight,
            Way::Path { .. } => false,
        });
        for &slot in party {
            book.set_route(units, nav, slot, index);
            units.flags[slot] |= flag::FRESH;
            if matches!(target, Target::Unit(_)) {
                units.flags[slot] |= flag::FOLLOWING;
            }
            units.waited[slot] = 0;
        }
        if straight && let Some(route) = book.route_mut(index) {
            route.way = Way::Straight;
        }
        for &slot in party {
            self.stir(slot);
            self.guide(slot);
        }
    }

    /// Asks for what a unit needs to know its way from where it stands.
    pub(crate) fn guide(&mut self, slot: usize) {
        let Self { units, book, nav, .. } = self;
        let (index, from) = (units.route[slot], units.position(slot));
        let Some(order) = book.order_of(index) else { return };
        let (target, few) = (order.target, order.tally.walkers <= MOST_PATHS);
        let (Some(goal), Some(route)) = (target.position(units), book.route_mut(index)) else {
            return;
        };
        let Some(size) = route.size else { return };
        if route.way == Way::Unplanned {
            route.anchor = goal;
            route.way = if few && route.tally.walkers == 1 {
                Way::Path { id: nav.request_path(from, goal, size), slot: slot as u32, next: 0 }
            } else {
                nav.request_field(goal, size, from).map_or(Way::Unplanned, Way::Field)
            };
        }
        let (Way::Field(shared), anchor) = (route.way, route.anchor) else { return };
        if nav.cover(shared, from) {
            return;
        }
        // Walls cut this unit off from the others, so its nearest spot to the goal is another.
        let Some(own) = nav.request_field(anchor, size, from) else { return };
        let index = book.find_route(units, slot, target, |way| way == Way::Field(own));
        match book.route_mut(index) {
            Some(route) if route.way != Way::Field(own) => {
                (route.way, route.anchor) = (Way::Field(own), anchor)
            }
            _ => nav.release_field(own),
        }
        book.set_route(units, nav, slot, index);
        nav.cover(own, from);
    }

    /// A unit walked into a wall, or has made no progress for long: its way may be wrong.
    pub(crate) fn reconsider(&mut self, slot: usize, stalled: bool) {
        let Self { units, book, nav, .. } = self;
        let goal = book.order_of(units.route[slot]).and_then(|order| order.target.position(units));
        let Some(route) = book.route_mut(units.route[slot]).filter(|it| it.size.is_some()) else {
            return;
        };
        // A disc slides round a corner that it only clips, unless it is stuck.
        let (from, radius) = (units.position(slot), widen(units.radius[slot]));
        let is_barred = |to| match stalled {
            true => !nav.terrain().disc_passes(from, to, radius),
            false => nav.terrain().first_wall(from, to).is_some(),
        };
        let wrong = match route.way {
            Way::Straight => goal.is_some_and(is_barred),
            Way::Path { id, next, .. } => match nav.path(id) {
                nav::Route::Ready(points) => {
                    points.get(next as usize).copied().is_some_and(is_barred)
                }
                _ => false,
            },
            Way::Unplanned | Way::Field(_) => false,
        };
        if wrong {
            route.unplan(nav);
            self.guide(slot);
        }
    }

    /// A unit is at its goal: it goes on to its next waypoint, or stops.
    pub(crate) fn arrive(&mut self, slot: usize) {
        let Self { units, book, nav, .. } = self;
        if let [next, later @ ..] = book.waypoints(units, slot) {
            let (next, is_last) = (*next, later.is_empty());
            units.leg[slot] += 1;
            if is_last {
                book.set_itinerary(units, slot, NONE);
            }
            book.set_route(units, nav, slot, NONE);
            self.set_out(&[slot], Target::Point(next));
            return;
        }
        if units.has(slot, flag::FOLLOWING) {
            self.dismiss(slot);
        } else {
            book.arrive(units, nav, slot);
        }
        self.halt(slot);
    }

    /// Moves paths on to their next waypoint, and drops ways that have gone out of date.
    pub(crate) fn maintain_routes(&mut self) {
        let Self { units, book, nav, steps_per_second, .. } = self;
        book.visit_routes(|route, target| {
            if let Some(goal) = target.position(units)
                && matches!(route.way, Way::Field(_) | Way::Path { .. })
                && !is_within(goal, route.anchor, leash(units, route))
            {
                route.unplan(nav);
            }
            advance_path(route, units, nav, *steps_per_second);
        });
    }
}

/// How far a leader may get from where a way leads before that is planned anew.
fn leash(units: &Units, route: &Route) -> i32 {
    match route.way {
        Way::Path { slot, .. } => {
            let distance = distance_squared(units.position(slot as usize), route.anchor).isqrt();
            2 * CELL + (distance / 8) as i32
        }
        _ => 8 * CELL,
    }
}

fn advance_path(route: &mut Route, units: &Units, nav: &mut Navigator, steps_per_second: u32) {
    let Way::Path { id, slot, next } = &mut route.way else { return };
    let slot = *slot as usize;
    match nav.path(*id) {
        nav::Route::Pending => {}
        nav::Route::Outdated(_) => route.unplan(nav),
        nav::Route::Ready(points) => {
            let Some(&[waypoint, following, ..]) = points.get(*next as usize..) else { return };
            let (at, radius) = (units.position(slot), widen(units.radius[slot]));
            let step = widen(units.speed[slot]) / steps_per_second as i32;
            // A crowd may keep the unit away from its waypoint.
            let may_skip = is_within(at, waypoint, 4 * radius + CELL)
                || units.waited[slot] % SKIP_PERIOD == SKIP_PERIOD - 1;
            if is_within(at, waypoint, step + radius / 8)
                || may_skip && nav.terrain().disc_passes(at, following, radius)
            {
                *next += 1;
            }
        }
    }
}
