//! Answers the units that have asked for a way, as far as the budget goes.

use super::body::Body;
use super::job::{Job, Searches};
use super::marching::{FEW, Plan};
use crate::movement::state::State;
use crate::movement::traffic::{Cause, LEVEL};
use crate::movement::units::{Guide, NO_LEG, Need, flag};
use crate::scale::{CELL, Point, distance};

/// How many of a group's units try the straight line for all.
const PROBES: usize = 24;

/// The desks of [`Routes`](super::Routes).
const WAYS: usize = 0;
const TROUBLES: usize = 1;

/// Buffers that a tick fills and no later tick reads.
#[derive(Default)]
pub(crate) struct Planner {
    search: Searches,
    /// The order and the slot of each unit that has asked for a way, sorted. Filled when first needed.
    askers: Vec<(u32, u32)>,
}

impl Planner {
    /// Does one tick's work, and gives the nodes spent. Each desk is sure of half of them, and
    /// takes what the other leaves.
    pub(crate) fn work(&mut self, state: &mut State) -> u32 {
        let nodes = state.routes.limits.nodes_per_tick();
        let renewed = state.follow_edits();
        state.routes.desks[WAYS].budget.spend(renewed);
        self.askers.clear();
        let spare = self.serve(state, WAYS, nodes / 2);
        let is_behind = spare == 0;
        let spare = self.serve(state, TROUBLES, nodes - nodes / 2 + spare);
        nodes - if is_behind { self.serve(state, WAYS, spare) } else { spare }
    }

    /// Gives the nodes that are left.
    fn serve(&mut self, state: &mut State, desk: usize, nodes: u32) -> u32 {
        state.routes.desks[desk].budget.grant(nodes);
        let len = state.units.ids.slot_count();
        let first = (state.routes.desks[desk].next_slot as usize).min(len);
        for mut slots in [first..len, 0..first] {
            while state.routes.desks[desk].budget.left() > 0
                && let Some(skipped) = first_for(desk, &state.units.need[slots.clone()])
            {
                let slot = slots.start + skipped;
                let cost = self.answer(state, slot);
                slots.start = slot + 1;
                let desk = &mut state.routes.desks[desk];
                desk.budget.spend(cost);
                desk.next_slot = slots.start as u32;
            }
        }
        state.routes.desks[desk].budget.forfeit()
    }

    fn answer(&mut self, state: &mut State, slot: usize) -> u32 {
        let need = state.units.need(slot);
        if need == Need::Way && self.askers.is_empty() {
            let units = &state.units;
            let askers = (0..).zip(units.need.iter()).filter(|&(_, &it)| it == Need::Way as u8);
            self.askers.extend(askers.map(|(slot, _)| (units.order[slot as usize], slot)));
            self.askers.sort_unstable();
        }
        state.units.set_need(slot, Need::Nothing);
        let is_sent = state.units.has(slot, flag::ORDERED | flag::CHASING);
        if is_sent && state.units.speed[slot] == 0 && !state.units.has(slot, flag::PAUSED) {
            state.wait(slot, Cause::Lame);
            return 0;
        }
        if !state.units.walks(slot) && need != Need::Retry {
            return 0;
        }
        let Some(goal) = state.goal(slot) else {
            state.lose_target(slot);
            return 0;
        };
        let (at, body) = (state.units.position(slot), Body::of(&state.units, slot));
        let mut job = Job { slot, at, body, goal, search: &mut self.search, cost: 1 };
        match need {
            Need::Nothing => {}
            Need::Way => state.plan_way(&mut job, &self.askers),
            Need::Detour => state.plan_detour(&mut job),
            Need::OtherGate => state.weigh_gates(&mut job),
            Need::Retry => state.retry(&mut job),
        }
        job.cost
    }
}

/// The first of `needs` that is for `desk`.
fn first_for(desk: usize, needs: &[u8]) -> Option<usize> {
    let (least, span) = if desk == WAYS { (Need::Way, 1) } else { (Need::Detour, u8::MAX / 2) };
    let is_for = |need: &u8| need.wrapping_sub(least as u8) < span;
    // Whole chunks are passed over without a branch for each unit.
    let chunk =
        needs.chunks(64).position(|it| it.iter().fold(false, |any, it| any | is_for(it)))?;
    needs[chunk * 64..].iter().position(is_for).map(|index| chunk * 64 + index)
}

impl State {
    fn plan_way(&mut self, job: &mut Job<'_>, askers: &[(u32, u32)]) {
        let Job { slot, at, goal, .. } = *job;
        let leg = self.routes.leg(self.units.leg[slot]).filter(|_| !self.goes_alone(slot));
        let is_on_leg = leg.is_some_and(|it| goal.is_near(it.goal, at) && it.flow(at).is_some());
        let group = self.fellow_askers(job, askers);
        // A field may not get a unit through a gap that it only just fits, as a path does.
        let is_stuck = group.len() <= FEW
            && self.units.tried[slot] >= 2 * LEVEL
            && self.neighbours(slot).all(|it| !self.units.walks(it));
        let is_on_leg = is_on_leg && !is_stuck;
        if is_on_leg && self.units.guide(slot) == Guide::Leg && self.go_on(job) {
            return;
        }
        let probes: Vec<_> = group.iter().copied().step_by(group.len().div_ceil(PROBES)).collect();
        let is_clear = probes.iter().all(|&probe| self.can_go_straight(job, probe));
        if is_clear && probes.iter().all(|&probe| self.is_plainly_quickest(job, probe)) {
            self.send_straight(job, &group);
        } else if is_on_leg && self.go_on(job) {
            // The leg that it had is a start on the way to the new goal.
        } else if let Some(leg) = self.find_leg(job, i64::MAX).filter(|_| !is_stuck) {
            self.join_leg(job, leg, &group);
        } else {
            let (way, reaches) = self.way_round_walls(job, at);
            let plan = Plan { way: &way, reaches, obstacles: &[] };
            if is_clear && probes.iter().all(|&probe| self.is_as_quick(job, probe, &way)) {
                self.send_straight(job, &group);
            } else if group.len() <= FEW || !self.lay_leg(job, &group, &plan) {
                self.go_by_path(job, &plan);
            }
        }
    }

    /// The way from `from` to the unit's goal, and whether it reaches that.
    pub(super) fn way_round_walls(&self, job: &mut Job<'_>, from: Point) -> (Vec<Point>, bool) {
        let walls = self.ground.walls_for(job.body);
        let end = walls.end(job.body, from, &job.goal, &mut job.cost);
        (walls.way(job.body, from, &end, job.search, &mut job.cost), end.reaches)
    }

    pub(super) fn go_by_path(&mut self, job: &Job<'_>, plan: &Plan<'_>) {
        if !self.goes_alone(job.slot) {
            self.routes.set_leg(&mut self.units, job.slot, NO_LEG);
        }
        self.units.note_way(job.slot, plan.reaches);
        self.set_path(job.slot, &job.goal, plan.way, Guide::Path, true);
    }

    fn send_straight(&mut self, job: &Job<'_>, group: &[usize]) {
        for &member in group {
            self.units.set_need(member, Need::Nothing);
            self.units.note_way(member, true);
            self.head_straight(member, &job.goal);
        }
    }

    fn can_go_straight(&self, job: &mut Job<'_>, slot: usize) -> bool {
        let (from, to) = (self.units.position(slot), self.place(slot, &job.goal));
        job.charge(1 + (distance(from, to) / i64::from(4 * CELL)) as usize);
        self.ground.walls_for(job.body).passes(Body::of(&self.units, slot), from, to)
    }

    /// The unit, and those of its mates who have asked for a way too and can share one.
    fn fellow_askers(&self, job: &mut Job<'_>, askers: &[(u32, u32)]) -> Vec<usize> {
        let mut group = vec![job.slot];
        if !self.goes_alone(job.slot) {
            let order = self.units.order[job.slot];
            let mates = &askers[askers.partition_point(|it| it.0 < order)..];
            let mates = &mates[..mates.partition_point(|it| it.0 == order)];
            job.charge(mates.len() / 8);
            group.extend(mates.iter().map(|it| it.1 as usize).filter(|&mate| {
                self.units.need(mate) == Need::Way
                    && !self.goes_alone(mate)
                    && self.can_share_way(job, mate)
            }));
        }
        group
    }
}
