//! Checks deserialised tables against the units and the navigator, and counts their users.

use std::collections::{BTreeMap, BTreeSet};

use super::{Book, Tally, Target, Way, entry, entry_mut, size};
use crate::error::ensure;
use crate::revision1::nav::Navigator;
use crate::revision1::units::{NONE, Units, flag};
use crate::scale::Point;
use crate::{AttachError, World};

impl Book {
    pub(crate) fn restore(&mut self, units: &Units, nav: &Navigator) -> Result<(), AttachError> {
        self.orders.values_mut().for_each(|order| order.tally = Tally::default());
        self.routes.values_mut().for_each(|route| route.tally = Tally::default());
        self.itineraries.values_mut().for_each(|itinerary| itinerary.users = 0);
        for slot in units.slots() {
            self.check_unit(units, slot)?;
            self.count(units, slot, 1);
            if let Some(itinerary) = entry_mut(&mut self.itineraries, units.itinerary[slot]) {
                itinerary.users += 1;
            }
        }
        let last = nav.terrain().last_point();
        let on_map = |at: &Point| (0..=last[0]).contains(&at[0]) && (0..=last[1]).contains(&at[1]);

        self.orders_by_target.clear();
        for (id, order) in self.orders.iter() {
            let off_map = matches!(order.target, Target::Point(goal) if !on_map(&goal));
            let repeated =
                self.orders_by_target.insert((order.team, order.target), id.index()).is_some();
            ensure(!off_map && !repeated && order.tally.area > 0, "an order is out of place")?;
        }
        for itinerary in self.itineraries.values() {
            let goals =
                itinerary.goals.len() <= World::MAX_WAYPOINTS && itinerary.goals.iter().all(on_map);
            let passing = (0..=1 << 28).contains(&itinerary.passing);
            ensure(goals && passing && itinerary.users > 0, "an itinerary is out of place")?;
        }
        self.routes_by_order.clear();
        for (id, route) in self.routes.iter() {
            ensure(route.tally.area > 0 && on_map(&route.anchor), "a route is out of place")?;
            self.routes_by_order.insert((route.order, route.size, id.index()));
        }
        self.check_ways(units, nav)
    }

    fn check_unit(&self, units: &Units, slot: usize) -> Result<(), AttachError> {
        let [ordered, following, queued] =
            [flag::ORDERED, flag::FOLLOWING, flag::QUEUED].map(|flag| units.has(slot, flag));
        let index = units.route[slot];
        let fits = match self.route_and_order(index) {
            Some((route, order)) => {
                route.size == size(units, slot)
                    && order.team == units.team[slot]
                    && following == matches!(order.target, Target::Unit(_))
            }
            None => index == NONE && !ordered && !following,
        };
        ensure(fits, "a unit doesn't fit its route")?;
        let fits = match entry(&self.itineraries, units.itinerary[slot]) {
            Some(_) => queued && ordered && !following && !self.waypoints(units, slot).is_empty(),
            None => units.itinerary[slot] == NONE && !queued,
        };
        ensure(fits, "a unit doesn't fit its itinerary")
    }

    fn check_ways(&self, units: &Units, nav: &Navigator) -> Result<(), AttachError> {
        let (mut fields, mut paths) = (BTreeMap::new(), BTreeSet::new());
        for (route_id, route) in self.routes.iter() {
            let walked = route.tally.walkers > 0;
            let fits = match route.way {
                Way::Unplanned => true,
                Way::Straight => walked,
                Way::Field(id) => {
                    let users = fields.entry(id).or_insert(0);
                    *users += 1;
                    walked && *users <= nav.field_users(id)
                }
                Way::Path { id, slot, .. } => {
                    let walks_it = units.route.get(slot as usize) == Some(&route_id.index())
                        && units.has(slot as usize, flag::ORDERED);
                    walks_it && route.tally.walkers == 1 && nav.has_path(id) && paths.insert(id)
                }
            };
            ensure(fits, "a route doesn't fit its field or path")?;
        }
        Ok(())
    }
}
