//! The tables that units with orders share.
//!
//! Units of one team with one target share an [`Order`], and are each other's *mates*. Those among
//! them that can take the same way share a [`Route`]. An entry lasts while any unit refers to it.

mod restore;

use std::collections::{BTreeMap, BTreeSet};

use lockstride_state::Arena;
use serde::{Deserialize, Serialize};

use crate::UnitId;
use crate::nav::Size;
use crate::revision1::nav::{FieldId, Navigator, PathId};
use crate::revision1::units::{NONE, Units, flag};
use crate::scale::{Point, widen};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Book {
    orders: Arena<Order>,
    routes: Arena<Route>,
    itineraries: Arena<Itinerary>,
    #[serde(skip)]
    orders_by_target: BTreeMap<(u8, Target), u32>,
    /// Order, size, route.
    #[serde(skip)]
    routes_by_order: BTreeSet<(u32, Option<Size>, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Target {
    Point(Point),
    Unit(UnitId),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Order {
    team: u8,
    pub(crate) target: Target,
    #[serde(skip)]
    pub(crate) tally: Tally,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Route {
    pub(crate) order: u32,
    /// None for flying units.
    pub(crate) size: Option<Size>,
    pub(crate) way: Way,
    /// Where the target was when the way was planned.
    pub(crate) anchor: Point,
    #[serde(skip)]
    pub(crate) tally: Tally,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Way {
    /// To be planned when a unit needs it.
    Unplanned,
    /// Nothing is known to be in the way.
    Straight,
    Field(FieldId),
    /// For the one unit in `slot`, which is heading for waypoint `next`.
    Path {
        id: PathId,
        slot: u32,
        next: u32,
    },
}

/// The units that refer to an entry. Areas are sums of radii squared.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) area: u64,
    pub(crate) arrived_area: u64,
    /// Those that haven't arrived.
    pub(crate) walkers: u32,
}

/// Goals to visit after the present one.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Itinerary {
    goals: Vec<Point>,
    /// How near to a goal counts as having been there, for a unit with no place in a formation.
    passing: i32,
    #[serde(skip)]
    users: u32,
}

pub(super) fn size(units: &Units, slot: usize) -> Option<Size> {
    (!units.has(slot, flag::FLYING)).then(|| Size::of(widen(units.radius[slot])))
}

/// Columns hold only an entry's index: no unit refers to one that has been removed.
#[inline]
fn entry<T>(arena: &Arena<T>, index: u32) -> Option<&T> {
    arena.get(arena.id_at(index)?)
}

fn entry_mut<T>(arena: &mut Arena<T>, index: u32) -> Option<&mut T> {
    arena.get_mut(arena.id_at(index)?)
}

fn remove_entry<T>(arena: &mut Arena<T>, index: u32) -> Option<T> {
    arena.remove(arena.id_at(index)?)
}

impl Tally {
    fn count(&mut self, units: &Units, slot: usize, sign: i32) {
        let area = units.area(slot) as i64 * i64::from(sign);
        self.area = self.area.wrapping_add_signed(area);
        if units.has(slot, flag::ORDERED) {
            self.walkers = self.walkers.wrapping_add_signed(sign);
        } else {
            self.arrived_area = self.arrived_area.wrapping_add_signed(area);
        }
    }
}

impl Route {
    /// Hands the field or the path back.
    pub(super) fn unplan(&mut self, nav: &mut Navigator) {
        match std::mem::replace(&mut self.way, Way::Unplanned) {
            Way::Field(id) => nav.release_field(id),
            Way::Path { id, .. } => nav.release_path(id),
            Way::Unplanned | Way::Straight => {}
        }
    }
}

impl Book {
    #[inline]
    pub(crate) fn route(&self, route: u32) -> Option<&Route> {
        entry(&self.routes, route)
    }

    #[inline]
    pub(crate) fn order_of(&self, route: u32) -> Option<&Order> {
        entry(&self.orders, self.route(route)?.order)
    }

    #[inline]
    pub(crate) fn route_and_order(&self, route: u32) -> Option<(&Route, &Order)> {
        let route = self.route(route)?;
        Some((route, entry(&self.orders, route.order)?))
    }

    /// Every route, by ascending index.
    pub(crate) fn routes(&self) -> impl Iterator<Item = (u32, &Route, &Order)> {
        self.routes
            .iter()
            .filter_map(|(id, route)| Some((id.index(), route, entry(&self.orders, route.order)?)))
    }

    pub(super) fn route_mut(&mut self, route: u32) -> Option<&mut Route> {
        entry_mut(&mut self.routes, route)
    }

    /// Calls `visit` on each route that units are walking.
    pub(super) fn visit_routes(&mut self, mut visit: impl FnMut(&mut Route, Target)) {
        for route in self.routes.values_mut().filter(|route| route.tally.walkers > 0) {
            if let Some(order) = entry(&self.orders, route.order) {
                visit(route, order.target);
            }
        }
    }

    /// After a wall was built.
    pub(crate) fn doubt_straight_routes(&mut self) {
        for route in self.routes.values_mut() {
            if route.way == Way::Straight && route.size.is_some() {
                route.way = Way::Unplanned;
            }
        }
    }

    /// A route to `target` for the unit in `slot`: one whose way `suits`, or an unplanned one that
    /// nobody walks. The caller must have a unit join it.
    pub(super) fn find_route(
        &mut self,
        units: &Units,
        slot: usize,
        target: Target,
        suits: impl Fn(Way) -> bool,
    ) -> u32 {
        let (team, size) = (units.team[slot], size(units, slot));
        let order = *self.orders_by_target.entry((team, target)).or_insert_with(|| {
            self.orders.insert(Order { team, target, tally: Tally::default() }).index()
        });
        let known = self.routes_by_order.range((order, size, 0)..=(order, size, NONE));
        let mut known = known.filter_map(|&(.., index)| Some((index, self.route(index)?)));
        let walked = known.clone().find(|(_, route)| route.tally.walkers > 0 && suits(route.way));
        let found = walked.or_else(|| known.find(|(_, route)| route.tally.walkers == 0));
        found.map(|(index, _)| index).unwrap_or_else(|| {
            let route =
                Route { order, size, way: Way::Unplanned, anchor: [0; 2], tally: Tally::default() };
            let index = self.routes.insert(route).index();
            self.routes_by_order.insert((order, size, index));
            index
        })
    }

    /// Has a unit walk `route`, or `NONE`, in place of the one that it has.
    pub(super) fn set_route(
        &mut self,
        units: &mut Units,
        nav: &mut Navigator,
        slot: usize,
        route: u32,
    ) {
        let old = units.route[slot];
        self.count(units, slot, -1);
        (units.route[slot], units.course[slot]) = (route, 0);
        units.flags[slot] &= !flag::ORDERED;
        if route != NONE {
            units.flags[slot] |= flag::ORDERED;
            self.count(units, slot, 1);
        }
        self.tidy(nav, old);
    }

    /// The unit stays on its route, as a mate for later ones to stop against.
    pub(super) fn arrive(&mut self, units: &mut Units, nav: &mut Navigator, slot: usize) {
        self.count(units, slot, -1);
        units.flags[slot] &= !(flag::ORDERED | flag::FRESH);
        self.count(units, slot, 1);
        self.tidy(nav, units.route[slot]);
    }

    pub(super) fn add_itinerary(&mut self, goals: Vec<Point>, passing: i32) -> u32 {
        self.itineraries.insert(Itinerary { goals, passing, users: 0 }).index()
    }

    /// Starts a unit on `itinerary`, or `NONE`, in place of the one that it has.
    pub(super) fn set_itinerary(&mut self, units: &mut Units, slot: usize, itinerary: u32) {
        let old = std::mem::replace(&mut units.itinerary[slot], itinerary);
        units.leg[slot] = 0;
        units.flags[slot] &= !flag::QUEUED;
        if let Some(new) = entry_mut(&mut self.itineraries, itinerary) {
            new.users += 1;
            units.flags[slot] |= flag::QUEUED;
        }
        if let Some(left) = entry_mut(&mut self.itineraries, old) {
            left.users -= 1;
            if left.users == 0 {
                remove_entry(&mut self.itineraries, old);
            }
        }
    }

    /// The goals that a unit has after its present one.
    pub(crate) fn waypoints(&self, units: &Units, slot: usize) -> &[Point] {
        let itinerary = entry(&self.itineraries, units.itinerary[slot]);
        itinerary.and_then(|it| it.goals.get(units.leg[slot].into()..)).unwrap_or_default()
    }

    pub(crate) fn passing_distance(&self, itinerary: u32) -> i32 {
        entry(&self.itineraries, itinerary).map_or(0, |it| it.passing)
    }

    fn count(&mut self, units: &Units, slot: usize, sign: i32) {
        let Some(route) = entry_mut(&mut self.routes, units.route[slot]) else { return };
        route.tally.count(units, slot, sign);
        if let Some(order) = entry_mut(&mut self.orders, route.order) {
            order.tally.count(units, slot, sign);
        }
    }

    /// Drops what a route that a unit has left no longer needs.
    fn tidy(&mut self, nav: &mut Navigator, index: u32) {
        let Some(route) = self.route_mut(index) else { return };
        if route.tally.walkers == 0 {
            route.unplan(nav);
        }
        let (order, size) = (route.order, route.size);
        if route.tally.area == 0 {
            remove_entry(&mut self.routes, index);
            self.routes_by_order.remove(&(order, size, index));
            if entry(&self.orders, order).is_some_and(|it| it.tally.area == 0)
                && let Some(Order { team, target, .. }) = remove_entry(&mut self.orders, order)
            {
                self.orders_by_target.remove(&(team, target));
            }
        }
    }
}
