//! A unit that has no way stands still, keeps its order, and goes on when there is one.

use super::waits::{Cause, Scene, Wait};
use crate::movement::orders::{Goal, Purpose};
use crate::movement::state::State;
use crate::movement::units::{Guide, Need, flag, note};
use crate::scale::{CELL, Point, distance, is_within, widen};
use crate::{Report, ReportKind};

/// The first and the longest pause between two looks, in quarters of a second.
const FIRST_PAUSE: u8 = 2;
const LONGEST_PAUSE: u8 = 8;
/// In each sweep one of those who wait behind a mate looks for itself, but none more often than
/// once in so many sweeps. Enemies may have come between the two.
const SHORTEST_ROUND: usize = 32;
/// The longest rest in a jam in which nothing changes, in quarters of a second.
const JAM_REST: u32 = 30 * 4;

impl State {
    pub(crate) fn is_blocked(&self, slot: usize) -> bool {
        self.units.has(slot, flag::BLOCKED)
    }

    /// Blocks a unit that has found that it has no way. One that watches already goes on doing so.
    pub(in crate::movement) fn wait(&mut self, slot: usize, cause: Cause) {
        if self.waits.cause(slot).is_none() {
            let due = self.in_quarters(FIRST_PAUSE.into());
            self.begin_wait(slot, Wait::Watching { cause, due, pause: FIRST_PAUSE });
        }
    }

    pub(super) fn wait_in_jam(&mut self, slot: usize, goal: &Goal) {
        let (scene, until) = (self.scene(slot, goal), self.in_quarters(JAM_REST));
        self.wait(slot, Cause::Jam { scene, until });
    }

    pub(in crate::movement) fn wait_in_crowd(&mut self, slot: usize, goal: &Goal) {
        self.wait(slot, Cause::Crowd(self.scene(slot, goal)));
    }

    fn scene(&self, slot: usize, goal: &Goal) -> Scene {
        let stood = self.units.position(slot);
        Scene { stood, goal: goal.centre(), bystanders: Some(self.bystanders(slot, stood)) }
    }

    fn bystanders(&self, slot: usize, stood: Point) -> u32 {
        let units = &self.units;
        let is_bystander = |&other: &usize| {
            !self.are_allies(slot, other)
                || other != slot && !self.is_blocked(other) && self.stands(other)
        };
        let near = 4 * units.reach(slot) + CELL + widen(self.largest_radius);
        self.around(stood, near).filter(is_bystander).count() as u32
    }

    /// Whether another try may end otherwise than the one that left a unit in a jam or in a crowd.
    pub(in crate::movement) fn has_new_chance(&self, slot: usize, goal: &Goal) -> bool {
        let (then, is_due) = match self.waits.cause(slot) {
            Some(Cause::Jam { scene, until }) => {
                (scene, self.has_come(until) || self.is_near_flow(slot, 8))
            }
            Some(Cause::Crowd(scene)) if self.follows(slot, goal) => (
                scene,
                !self.is_behind_follower(slot) && !goal.holds(self.units.position(slot), CELL),
            ),
            Some(Cause::Crowd(scene)) => (
                scene,
                scene.bystanders == Some(0) && !self.neighbours(slot).any(|it| self.stands(it)),
            ),
            _ => return false,
        };
        let radius = self.units.reach(slot);
        is_due
            || !is_within(goal.centre(), then.goal, radius)
            || !is_within(self.units.position(slot), then.stood, 2 * radius)
            || then.bystanders.is_none_or(|count| self.bystanders(slot, then.stood) < count)
    }

    pub(in crate::movement) fn follows(&self, slot: usize, goal: &Goal) -> bool {
        goal.purpose == Purpose::Escort && !self.goes_alone(slot)
    }

    /// Whether a follower touches another that has stopped nearer to their leader.
    pub(super) fn is_behind_follower(&self, slot: usize) -> bool {
        self.neighbours(slot).any(|mate| {
            self.units.party(mate) == self.units.party(slot)
                && self.stands(mate)
                && (!self.is_blocked(mate) || self.waits_in_crowd(mate))
                && self.is_ahead_in_line(slot, mate)
        })
    }

    /// The mate that a unit waits behind, if it doesn't watch for itself.
    pub(in crate::movement) fn watcher_for(&self, slot: usize) -> Option<usize> {
        self.waits.watcher(slot as u32).map(|it| it as usize).filter(|&it| it != slot)
    }

    pub(in crate::movement) fn waits_in_crowd(&self, slot: usize) -> bool {
        let watcher = self.waits.watcher(slot as u32);
        watcher.is_some_and(|it| matches!(self.waits.cause(it as usize), Some(Cause::Crowd(_))))
    }

    pub(in crate::movement) fn wait_behind(&mut self, slot: usize, mate: usize) {
        if let Some(watcher) = self.waits.watcher(mate as u32) {
            self.begin_wait(slot, Wait::Behind { mate: watcher, stood: self.units.position(slot) });
        }
    }

    pub(in crate::movement) fn wait_behind_mate_or(&mut self, slot: usize, cause: Cause) {
        match self.mate_to_wait_behind(slot) {
            Some(mate) => self.wait_behind(slot, mate),
            None => self.wait(slot, cause),
        }
    }

    pub(super) fn mate_to_wait_behind(&self, slot: usize) -> Option<usize> {
        self.neighbours(slot).filter(|&mate| self.can_wait_behind(slot, mate)).min()
    }

    /// Whether what blocks `mate` would block the unit too, if the two stood side by side.
    pub(in crate::movement) fn can_wait_behind(&self, slot: usize, mate: usize) -> bool {
        let units = &self.units;
        let is_alike = |watcher: usize| {
            watcher != slot
                && units.radius[watcher] <= units.radius[slot]
                && units.class[watcher] == units.class[slot]
                && match self.waits.cause(watcher) {
                    Some(Cause::Units | Cause::Crowd(_)) => true,
                    Some(Cause::Walls { .. }) => {
                        units.knows(slot, note::SHORT) || !units.knows(watcher, note::SHORT)
                    }
                    Some(Cause::Jam { .. } | Cause::Lame) | None => false,
                }
        };
        units.has(mate, flag::BLOCKED)
            && units.party(mate) == units.party(slot)
            && units.team[mate] == units.team[slot]
            && self.is_ahead_in_line(slot, mate)
            && self.waits.watcher(mate as u32).is_some_and(|watcher| is_alike(watcher as usize))
    }

    /// Whether a mate is nearer to their target, if they have one. A line of those who wait for
    /// each other then leads there.
    pub(in crate::movement) fn is_ahead_in_line(&self, slot: usize, mate: usize) -> bool {
        self.goal(slot).filter(Goal::has_range).is_none_or(|goal| {
            let gap = |it: usize| {
                distance(self.units.position(it), goal.nearest(self.units.position(it)))
                    - i64::from(self.units.reach(it))
            };
            (gap(mate), mate) < (gap(slot), slot)
        })
    }

    fn begin_wait(&mut self, slot: usize, wait: Wait) {
        if self.units.has(slot, flag::DISPLACED) {
            return self.settle(slot);
        }
        if self.waits.0.insert(slot as u32, wait).is_none() {
            self.keep_facing(slot);
            self.units.set(slot, flag::BLOCKED, true);
            self.units.forget_stall(slot);
            self.units.set_need(slot, Need::Nothing);
            self.halt(slot);
            self.reports.push(Report { unit: self.units.id(slot), kind: ReportKind::Blocked });
        }
    }

    pub(in crate::movement) fn stop_waiting(&mut self, slot: usize) {
        if self.is_blocked(slot) {
            self.waits.0.remove(&(slot as u32));
            self.units.set(slot, flag::BLOCKED, false);
            self.units.forget_stall(slot);
            self.units.set_need(slot, Need::Nothing);
            self.stir(slot);
        }
    }

    /// Has a blocked unit go on.
    pub(in crate::movement) fn release(&mut self, slot: usize) {
        if !self.is_blocked(slot) {
            return;
        }
        self.stop_waiting(slot);
        // It may have been pushed from its way, or have been at the end of one that fell short.
        if self.units.knows(slot, note::SHORT) || self.units.guide(slot) != Guide::Leg {
            self.drop_path(slot);
            self.take_up_way(slot);
        }
    }

    /// Has the watchers look that are due to, and lets those go on whose watcher has.
    pub(in crate::movement) fn sweep_waits(&mut self) {
        if !self.ticks.is_multiple_of(self.rate.div_ceil(4)) {
            return;
        }
        let (sweep, round) =
            (self.ticks / self.rate.div_ceil(4), self.waits.0.len().max(SHORTEST_ROUND));
        let (mut freed, mut expired) = (Vec::new(), Vec::new());
        let waits: Vec<_> = self.waits.0.iter().map(|(&slot, &wait)| (slot, wait)).collect();
        for (index, (slot, wait)) in waits.into_iter().enumerate() {
            let is_its_turn = index == sweep as usize % round;
            let party = |slot: u32| self.units.party(slot as usize);
            let Some(watcher) = self.waits.watcher(slot).filter(|&it| party(it) == party(slot))
            else {
                freed.push(slot as usize);
                continue;
            };
            if let Some(Cause::Walls { until: Some(tick), .. }) = self.waits.cause(watcher as usize)
                && self.has_come(tick)
            {
                expired.push(slot as usize);
            }
            let at = self.units.position(slot as usize);
            let is_pushed_away = |stood| !is_within(stood, at, 2 * self.units.reach(slot as usize));
            let next = match wait {
                Wait::Behind { stood, .. }
                    if self.waits_in_crowd(slot as usize)
                        && (is_pushed_away(stood)
                            || is_its_turn
                                && self.mate_to_wait_behind(slot as usize).is_none()) =>
                {
                    freed.push(slot as usize);
                    continue;
                }
                Wait::Behind { stood, .. }
                    if matches!(self.waits.cause(watcher as usize), Some(Cause::Units))
                        && (is_its_turn || is_pushed_away(stood)) =>
                {
                    self.units.set_need(slot as usize, Need::Retry);
                    Wait::Behind { mate: watcher, stood: at }
                }
                Wait::Behind { mate, stood } if mate != watcher => {
                    Wait::Behind { mate: watcher, stood }
                }
                Wait::Watching { cause: Cause::Lame, .. } => continue,
                Wait::Watching { cause, due, pause } if self.has_come(due) => {
                    self.units.set_need(slot as usize, Need::Retry);
                    let pause = pause.saturating_mul(2).min(LONGEST_PAUSE);
                    Wait::Watching { cause, due: self.in_quarters(pause.into()), pause }
                }
                _ => continue,
            };
            self.waits.0.insert(slot, next);
        }
        freed.into_iter().for_each(|slot| self.release(slot));
        expired.into_iter().for_each(|slot| self.finish(slot, ReportKind::Blocked));
    }
}
