//! Gives units orders, takes them away, and says what they are.

use std::collections::BTreeMap;

use lockstride_math::Fx;

use super::book::{Errand, LONGEST_RANGE, Order, Task};
use super::goal::{Goal, Purpose};
use crate::movement::state::State;
use crate::movement::units::{Guide, NO_LEG, Need, as_prey, flag, note};
use crate::scale::{CELL, NONE, Point, packed_radius};
use crate::spec::MAX_WAYPOINTS;
use crate::{Activity, Target, UnitId, formation};

/// Added to a range, so that a unit which a wall stops exactly there is within it.
const ROUNDING: i32 = CELL / 4096;

impl State {
    pub(crate) fn order_move(&mut self, slots: &[usize], goal: Point) {
        self.send(slots, Task::Move(goal));
    }

    pub(crate) fn order_patrol(&mut self, slots: &[usize], first: Point, later: &[Point]) {
        let sum = |axis: usize| {
            slots.iter().map(|&it| i64::from(self.units.position(it)[axis])).sum::<i64>()
        };
        let home = [0, 1].map(|axis| (sum(axis) / slots.len().max(1) as i64) as i32);
        let waypoints = if later.is_empty() { vec![home] } else { later.into() };
        self.send_on(slots, &Errand { task: Task::Move(first), waypoints, is_patrol: true });
    }

    pub(crate) fn order_follow(&mut self, slots: &[usize], leader: UnitId) {
        self.send(slots, Task::Follow(leader));
    }

    pub(crate) fn approach(&mut self, slots: &[usize], target: Target, range: Fx) {
        let range = range.raw().clamp(0, LONGEST_RANGE.into()) as i32;
        match target {
            Target::Unit(id) => {
                let Some(own) = self.units.slot_of(id) else { return };
                let others: Vec<_> = slots.iter().copied().filter(|&slot| slot != own).collect();
                self.send(&others, Task::Approach { target, range });
            }
            Target::Structure(id) => {
                if self.structures.all().contains(id) {
                    self.send(slots, Task::Approach { target, range });
                }
            }
            Target::Area([x0, y0, x1, y1]) => {
                let terrain = self.terrain();
                let [x0, x1] = [x0.min(x1), x0.max(x1)].map(|x| x.clamp(0, terrain.width() as i32));
                let [y0, y1] =
                    [y0.min(y1), y0.max(y1)].map(|y| y.clamp(0, terrain.height() as i32));
                self.send(slots, Task::Approach { target: Target::Area([x0, y0, x1, y1]), range });
            }
        }
    }

    pub(crate) fn queue_move(&mut self, slots: &[usize], goal: Point) {
        let (busy, free): (Vec<_>, Vec<_>) = slots.iter().partition(|&&slot| {
            self.present_order(slot)
                .is_some_and(|it| !matches!(it.errand.task, Task::Follow(_) | Task::Drive { .. }))
        });
        self.send(&free, Task::Move(goal));

        let Self { units, book, .. } = self;
        let passing = packed_radius(busy.iter().map(|&slot| units.area(slot)).sum());
        let mut by_order = BTreeMap::<u32, Vec<usize>>::new();
        busy.into_iter().for_each(|slot| by_order.entry(units.order[slot]).or_default().push(slot));
        // All errands are read first, as one group's longer errand may be another's present one.
        let longer: Vec<_> = (by_order.into_iter())
            .filter_map(|(index, slots)| Some((book.get(index)?.errand.clone(), slots)))
            .filter(|(errand, _)| errand.waypoints.len() < MAX_WAYPOINTS)
            .collect();
        for (mut errand, slots) in longer {
            errand.waypoints.push(goal);
            let order = book.find(units.team[slots[0]], errand, passing);
            for slot in slots {
                book.assign(units, slot, order);
                units.notes[slot] |= note::QUEUED;
            }
        }
    }

    pub(crate) fn order_stop(&mut self, slot: usize) {
        self.dismiss(slot);
        self.halt(slot);
    }

    pub(crate) fn order_hold(&mut self, slot: usize) {
        self.order_stop(slot);
        self.units.set(slot, flag::HOLDING | flag::FIRM, true);
    }

    pub(crate) fn pause(&mut self, slot: usize) {
        if self.units.has(slot, flag::PAUSED) {
            return;
        }
        self.keep_facing(slot);
        // One that has chased keeps its prey, and so its place among those who surround that.
        if self.units.has(slot, flag::CHASING | flag::DISPLACED) {
            self.drop_path(slot);
        }
        self.stop_waiting(slot);
        self.units.set(slot, flag::CHASING | flag::DISPLACED, false);
        self.units.set(slot, flag::PAUSED, true);
        self.units.forget_stall(slot);
        self.units.set_need(slot, Need::Nothing);
        self.halt(slot);
    }

    pub(crate) fn chase(&mut self, slot: usize, prey: UnitId) {
        let units = &self.units;
        let is_at_it = units.has(slot, flag::CHASING) && units.prey[slot] == as_prey(prey);
        if is_at_it || units.has(slot, flag::HOLDING) {
            return;
        }
        self.drop_path(slot);
        self.stop_waiting(slot);
        let units = &mut self.units;
        units.set(slot, flag::PAUSED | flag::DISPLACED, false);
        units.set(slot, flag::CHASING | flag::CLOSING, true);
        units.prey[slot] = as_prey(prey);
        units.guide[slot] = Guide::Pursuit as u8;
        units.set_need(slot, Need::Nothing);
        units.forget_stall(slot);
        self.consider_ground(slot);
        self.stir(slot);
    }

    pub(crate) fn resume(&mut self, slot: usize) {
        if !self.units.has(slot, flag::PAUSED | flag::CHASING) {
            return;
        }
        self.keep_facing(slot);
        let has_chased = self.units.prey[slot] != NONE;
        self.stop_waiting(slot);
        let approaches = self.book.get(self.units.order[slot]).is_some_and(Order::approaches);
        let units = &mut self.units;
        units.set(slot, flag::PAUSED | flag::CHASING, false);
        units.set(slot, flag::CLOSING, approaches);
        units.prey[slot] = NONE;
        units.set_need(slot, Need::Nothing);
        units.forget_stall(slot);
        // Its group has marched on without it.
        units.break_ranks(slot);
        self.stir(slot);
        if has_chased {
            self.drop_path(slot);
        }
        if !self.units.has(slot, flag::ORDERED) {
            self.drop_way(slot);
        } else if !self.fall_in(slot) {
            self.take_up_way(slot);
        }
    }

    #[inline]
    pub(crate) fn activity(&self, slot: usize) -> Activity {
        let has = |flag| self.units.has(slot, flag);
        if has(flag::HOLDING) {
            Activity::Holding
        } else if has(flag::PAUSED) {
            Activity::Paused
        } else if has(flag::CHASING) {
            Activity::Chasing
        } else {
            match self.present_order(slot).map(|order| &order.errand) {
                None if self.units.is_off_map(slot) => Activity::OffMap,
                None => Activity::Idle,
                Some(Errand { is_patrol: true, .. }) => Activity::Patrolling,
                Some(Errand { task: Task::Follow(_), .. }) => Activity::Following,
                Some(Errand { task: Task::Drive { .. }, .. }) => Activity::Driving,
                Some(_) => Activity::Moving,
            }
        }
    }

    /// The point that a unit has yet to reach, and its waypoints.
    pub(crate) fn goals(&self, slot: usize) -> (Option<Point>, &[Point]) {
        match self.present_order(slot).map(|order| &order.errand) {
            Some(Errand {
                task: Task::Move(goal) | Task::March { goal, .. }, waypoints, ..
            }) => (Some(*goal), waypoints),
            Some(Errand { waypoints, .. }) => (None, waypoints),
            None => (None, &[]),
        }
    }

    /// The order that a unit has yet to finish.
    #[inline]
    pub(in crate::movement) fn present_order(&self, slot: usize) -> Option<&Order> {
        if self.units.has(slot, flag::ORDERED) {
            self.book.get(self.units.order[slot])
        } else {
            None
        }
    }

    /// None for a unit with nowhere to go, and for one whose target has been removed.
    #[inline]
    pub(in crate::movement) fn goal(&self, slot: usize) -> Option<Goal> {
        let (units, radius) = (&self.units, self.units.reach(slot));
        let around = |purpose, other: usize, gap: i32| {
            Goal::point(purpose, units.position(other), radius + units.reach(other) + gap)
        };
        if units.has(slot, flag::CHASING) {
            let prey = units.prey_of(slot)?;
            return Some(around(Purpose::Escort, prey, (radius + units.reach(prey)) / 16));
        }
        if units.has(slot, flag::DISPLACED) {
            let post = self.routes.path(slot).map_or(units.aim(slot), |path| path.goal);
            return Some(Goal::point(Purpose::Return, post, 0));
        }
        let order = self.present_order(slot)?;

        let depth = |range: i32| range.min(radius) / 2 + radius / 32 + range / 1024;
        let beside = |[low, high]: [Point; 2], range: i32| Goal {
            purpose: Purpose::Approach,
            low,
            high,
            range: radius + range + ROUNDING,
            depth: depth(range),
        };
        Some(match order.errand.task {
            Task::Move(goal) | Task::March { goal, .. } => Goal::point(Purpose::Move, goal, 0),
            Task::Drive { .. } => Goal::point(Purpose::Move, units.position(slot), 0),
            // There must be room for all the followers on one side of their leader.
            Task::Follow(leader) => {
                let leader = units.slot_of(leader)?;
                let loosely =
                    around(Purpose::Escort, leader, packed_radius(order.tally.area) / 4 * 7);
                let (at, there) = (units.position(slot), units.position(leader));
                let is_behind_wall = !units.has(slot, flag::FLYING)
                    && (units.guide(slot) != Guide::Pursuit || loosely.holds(at, radius))
                    && self.walls(slot).terrain.first_wall(at, there).is_some();
                if is_behind_wall { around(Purpose::Escort, leader, radius) } else { loosely }
            }
            Task::Approach { target: Target::Unit(id), range } => Goal {
                depth: depth(range),
                ..around(Purpose::Approach, units.slot_of(id)?, range + ROUNDING)
            },
            Task::Approach { target: Target::Area([x0, y0, x1, y1]), range } => {
                beside([[x0 * CELL, y0 * CELL], [x1 * CELL, y1 * CELL]], range)
            }
            Task::Approach { target: Target::Structure(id), range } => {
                beside(self.structures.all().get(id)?.corners(), range)
            }
        })
    }

    /// Ends all that a unit is doing.
    pub(in crate::movement) fn dismiss(&mut self, slot: usize) {
        self.keep_facing(slot);
        self.drop_way(slot);
        self.book.assign(&mut self.units, slot, NONE);
        self.end_interruptions(slot);
        self.units.set(slot, flag::CLOSING, false);
    }

    /// Starts a unit on `order`. If the goal is much the same as before, it keeps its way, and all
    /// that it has learnt on that, so that ordering again costs it nothing.
    pub(in crate::movement) fn start(&mut self, slot: usize, order: u32) {
        let was_on_its_way = self.units.has(slot, flag::ORDERED)
            && self.units.prey[slot] == NONE
            && self.units.guide(slot) != Guide::Led;
        let before = if was_on_its_way { self.goal(slot) } else { None };
        let was_walking = self.units.walks(slot);
        self.book.assign(&mut self.units, slot, order);
        self.end_interruptions(slot);
        let (Some(goal), Some(order)) = (self.goal(slot), self.book.get(order)) else { return };
        let (approaches, is_queued) = (order.approaches(), !order.errand.waypoints.is_empty());
        if before.is_some_and(|before| self.is_same_way(slot, &before, &goal)) {
            self.adjust_way(slot, &goal);
        } else {
            self.drop_way(slot);
            self.head_straight(slot, &goal);
            self.units.set_need(slot, Need::Way);
        }
        let units = &mut self.units;
        units.set(slot, flag::FRESH, !was_walking);
        units.set(slot, flag::CLOSING, approaches);
        units.notes[slot] &= !note::QUEUED;
        units.notes[slot] |= if is_queued { note::QUEUED } else { 0 };
        self.stir(slot);
    }

    /// Forgets how a unit was to get to its goal, and what it met on the way.
    pub(in crate::movement) fn drop_way(&mut self, slot: usize) {
        self.drop_path(slot);
        self.routes.set_leg(&mut self.units, slot, NO_LEG);
        self.stop_waiting(slot);
        let units = &mut self.units;
        (units.guide[slot], units.notes[slot]) = (Guide::Direct as u8, 0);
        units.set_need(slot, Need::Nothing);
        units.forget_stall(slot);
    }

    /// Gives a migrated unit the order that it had.
    pub(crate) fn take_over(&mut self, slot: usize, leader: Option<UnitId>, goals: &[Point]) {
        let errand = match (leader, goals) {
            (Some(leader), _) => Errand::only(Task::Follow(leader)),
            (None, [goal, later @ ..]) => {
                Errand { waypoints: later.into(), ..Errand::only(Task::Move(*goal)) }
            }
            (None, []) => return,
        };
        let order = self.book.find(self.units.team[slot], errand, 0);
        self.start(slot, order);
        if let Some(order) = self.book.get_mut(order) {
            order.passing = packed_radius(order.tally.area);
        }
    }

    fn end_interruptions(&mut self, slot: usize) {
        let units = &mut self.units;
        if units.has(slot, flag::DISPLACED) {
            units.turn[slot] = 0;
        }
        units.set(slot, flag::HOLDING | flag::PAUSED | flag::CHASING | flag::DISPLACED, false);
        units.set(slot, flag::FIRM, units.speed[slot] == 0);
        units.prey[slot] = NONE;
    }

    fn send(&mut self, slots: &[usize], task: Task) {
        self.send_on(slots, &Errand::only(task));
    }

    fn send_on(&mut self, slots: &[usize], errand: &Errand) {
        let has_it = |&slot: &usize| {
            !self.units.has(slot, flag::PAUSED | flag::CHASING | flag::BLOCKED)
                && self.present_order(slot).is_some_and(|order| order.errand == *errand)
        };
        if slots.iter().all(has_it) {
            return;
        }
        let units = &mut self.units;
        slots.iter().for_each(|&slot| units.break_ranks(slot));
        let area = slots.iter().map(|&slot| units.area(slot)).sum();
        if matches!(errand.task, Task::Move(_)) {
            let positions: Vec<_> = slots.iter().map(|&slot| units.position(slot)).collect();
            for (&slot, offset) in slots.iter().zip(formation::arrange(&positions, area)) {
                [units.offset_x[slot], units.offset_y[slot]] = offset;
            }
        }
        self.start_all(slots, errand, if errand.is_patrol { packed_radius(area) } else { 0 });
    }

    /// Starts units on an errand, with one order for each team.
    pub(in crate::movement) fn start_all(
        &mut self,
        slots: &[usize],
        errand: &Errand,
        passing: i32,
    ) {
        let mut orders = BTreeMap::new();
        for &slot in slots {
            let team = self.units.team[slot];
            let order = *orders
                .entry(team)
                .or_insert_with(|| self.book.find(team, errand.clone(), passing));
            self.start(slot, order);
        }
    }
}
