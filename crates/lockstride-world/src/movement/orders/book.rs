//! The orders that units share. Units of one team with the same errand have one order, and are
//! each other's mates. An order lasts while any unit refers to it.

use std::collections::BTreeMap;

use lockstride_state::Arena;
use serde::{Deserialize, Serialize};

use crate::error::ensure;
use crate::heading::Bearing;
use crate::map::Map;
use crate::movement::formation::MarchId;
use crate::movement::units::{Units, flag};
use crate::scale::{CELL, NONE, Point};
use crate::spec::MAX_WAYPOINTS;
use crate::{AttachError, Target, UnitId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Book {
    orders: Arena<Order>,
    #[serde(skip)]
    by_errand: BTreeMap<(u8, Errand), u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Errand {
    pub(crate) task: Task,
    /// The goals that come after it.
    pub(crate) waypoints: Vec<Point>,
    /// Whether each goal that is passed joins those again.
    pub(crate) is_patrol: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Task {
    Move(Point),
    Follow(UnitId),
    /// An area lies on the map.
    Approach {
        target: Target,
        range: i32,
    },
    /// To go to `goal` as a member of `march`, or without one if that is over or has another goal.
    March {
        goal: Point,
        facing: Option<Bearing>,
        march: MarchId,
    },
    /// The speed is as a column holds it.
    Drive {
        direction: Bearing,
        speed: u16,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Order {
    team: u8,
    pub(crate) errand: Errand,
    /// How near to a waypoint counts as having been there, for a unit with no place in a formation.
    pub(crate) passing: i32,
    /// The tick before which its units aren't sent another way as a group, if they have been.
    pub(crate) rerouted_until: Option<u32>,
    #[serde(skip)]
    pub(crate) tally: Tally,
}

/// The units that refer to an order. Areas are sums of radii squared.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) area: u64,
    pub(crate) arrived_area: u64,
    /// Those that haven't arrived.
    pub(crate) walkers: u32,
}

/// The longest range of an approach, which spans any map.
pub(crate) const LONGEST_RANGE: i32 = 2 * Map::MAX_SIDE as i32 * CELL;

impl Errand {
    pub(crate) fn only(task: Task) -> Self {
        Self { task, waypoints: Vec::new(), is_patrol: false }
    }

    /// What is left of it after its present goal, if anything.
    pub(crate) fn next(&self) -> Option<Self> {
        let (&goal, later) = self.waypoints.split_first()?;
        let mut next = Self { task: Task::Move(goal), waypoints: later.into(), ..*self };
        match self.task {
            Task::Move(passed) if self.is_patrol => next.waypoints.push(passed),
            Task::March { facing, march, .. } => next.task = Task::March { goal, facing, march },
            _ => {}
        }
        Some(next)
    }

    fn is_on(&self, last: Point) -> bool {
        let on_map = |at: &Point| (0..=last[0]).contains(&at[0]) && (0..=last[1]).contains(&at[1]);
        let task = match self.task {
            Task::Move(goal) | Task::March { goal, .. } => on_map(&goal),
            Task::Follow(_) | Task::Drive { .. } => self.waypoints.is_empty(),
            Task::Approach { target, range } => {
                let spans =
                    |low: i32, high, last| 0 <= low && low <= high && high <= last / CELL + 1;
                (0..=LONGEST_RANGE).contains(&range)
                    && match target {
                        Target::Unit(_) | Target::Structure(_) => true,
                        Target::Area([x0, y0, x1, y1]) => {
                            spans(x0, x1, last[0]) && spans(y0, y1, last[1])
                        }
                    }
            }
        };
        let can_patrol = matches!(self.task, Task::Move(_)) && !self.waypoints.is_empty();
        task && (!self.is_patrol || can_patrol)
            && self.waypoints.len() <= MAX_WAYPOINTS
            && self.waypoints.iter().all(on_map)
    }
}

impl Order {
    pub(crate) fn approaches(&self) -> bool {
        matches!(self.errand.task, Task::Approach { .. })
    }
}

impl Book {
    /// Columns hold only an order's index: no unit refers to one that has been removed.
    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&Order> {
        self.orders.get(self.orders.id_at(index)?)
    }

    pub(crate) fn get_mut(&mut self, index: u32) -> Option<&mut Order> {
        self.orders.get_mut(self.orders.id_at(index)?)
    }

    /// The order for an errand. The caller must have a unit join it.
    pub(crate) fn find(&mut self, team: u8, errand: Errand, passing: i32) -> u32 {
        let index = *self.by_errand.entry((team, errand)).or_insert_with_key(|(_, errand)| {
            let (errand, tally) = (errand.clone(), Tally::default());
            self.orders.insert(Order { team, errand, passing, rerouted_until: None, tally }).index()
        });
        if let Some(order) = self.get_mut(index) {
            order.passing = order.passing.max(passing);
        }
        index
    }

    /// Gives a unit `order`, or `NONE`, in place of the one that it has.
    pub(crate) fn assign(&mut self, units: &mut Units, slot: usize, order: u32) {
        let old = units.order[slot];
        self.count(units, slot, -1);
        units.order[slot] = order;
        units.set(slot, flag::ORDERED, order != NONE);
        self.count(units, slot, 1);
        if self.get(old).is_some_and(|order| order.tally.area == 0)
            && let Some(id) = self.orders.id_at(old)
            && let Some(Order { team, errand, .. }) = self.orders.remove(id)
        {
            self.by_errand.remove(&(team, errand));
        }
    }

    /// The unit stays on its order, as a mate for later ones to stop against.
    pub(crate) fn finish(&mut self, units: &mut Units, slot: usize) {
        self.count(units, slot, -1);
        units.set(slot, flag::ORDERED, false);
        self.count(units, slot, 1);
    }

    /// Checks orders that were read against the units, and counts their users.
    pub(crate) fn restore(&mut self, units: &Units, last: Point) -> Result<(), AttachError> {
        self.orders.values_mut().for_each(|order| order.tally = Tally::default());
        for slot in units.slots() {
            let fits = match self.get(units.order[slot]) {
                Some(order) => order.team == units.team[slot],
                None => units.order[slot] == NONE && !units.has(slot, flag::ORDERED),
            };
            ensure(fits, "a unit doesn't fit its order")?;
            self.count(units, slot, 1);
        }
        self.by_errand.clear();
        for (id, order) in self.orders.iter() {
            let is_new =
                self.by_errand.insert((order.team, order.errand.clone()), id.index()).is_none();
            let is_sound = order.errand.is_on(last) && (0..=1 << 28).contains(&order.passing);
            ensure(is_new && is_sound && order.tally.area > 0, "an order is out of place")?;
        }
        Ok(())
    }

    fn count(&mut self, units: &Units, slot: usize, sign: i32) {
        let Some(Order { tally, .. }) = self.get_mut(units.order[slot]) else { return };
        let area = units.area(slot) as i64 * i64::from(sign);
        tally.area = tally.area.wrapping_add_signed(area);
        if units.has(slot, flag::ORDERED) {
            tally.walkers = tally.walkers.wrapping_add_signed(sign);
        } else {
            tally.arrived_area = tally.arrived_area.wrapping_add_signed(area);
        }
    }
}
