//! Starts formations, keeps their rolls, and takes each through its stages.

use std::cmp::Reverse;

use super::march::{Footing, March, MarchId, Member, Stage};
use crate::heading::Bearing;
use crate::movement::orders::{Errand, Task};
use crate::movement::pacing::Throttles;
use crate::movement::state::State;
use crate::scale::{NONE, Point};
use crate::shape::Formation;

impl State {
    /// The `slots` are in ascending order.
    pub(crate) fn order_formation(&mut self, slots: &[usize], goal: Point, formation: &Formation) {
        if slots.is_empty() {
            return;
        }
        let march = self.muster(slots, goal, formation);
        let facing = march.facing;
        let march = self.marches.insert(march);
        slots.iter().for_each(|&slot| self.units.break_ranks(slot));
        self.start_all(slots, &Errand::only(Task::March { goal, facing, march }), 0);
    }

    pub(super) fn muster(&self, slots: &[usize], goal: Point, formation: &Formation) -> March {
        let radii: Vec<_> = slots.iter().map(|&slot| self.units.reach(slot)).collect();
        let spacing = formation.spacing_for(&radii);
        let member = |(&slot, post)| Member {
            slot: slot as u32,
            post,
            along: 0,
            footing: Footing::New,
            falls: 0,
        };
        let members = slots.iter().zip(formation.slots(slots.len(), spacing)).map(member).collect();
        let facing = formation.facing.map(Bearing::of);
        March { goal, facing, spacing, stage: Stage::Planning, members }
    }

    /// Sets the aim or the pace of every member for this tick.
    pub(in crate::movement) fn lead_formations(&mut self, throttles: &mut Throttles) {
        if self.marches.is_empty() {
            return;
        }
        let mut marches = std::mem::take(&mut self.marches);
        marches.retain(|id, march| {
            self.call_roll(id, march);
            self.lead_formation(march, throttles);
            !march.members.is_empty()
        });
        self.marches = marches;
    }

    fn lead_formation(&mut self, march: &mut March, throttles: &mut Throttles) {
        let active = march.members.iter().filter(|it| self.is_active(it));
        let Some(pace) = active.map(|it| self.full_pace(it.slot as usize)).min() else { return };
        if matches!(march.stage, Stage::Planning) {
            self.lay_line(march);
        }
        self.end_line_if_due(march);
        match march.stage {
            Stage::Planning => {
                for member in &march.members {
                    self.throttle(throttles, member.slot as usize, pace);
                }
            }
            Stage::Marching(_) => self.march_on(march, pace, throttles),
            Stage::Forming { .. } => self.form_up(march, pace, throttles),
        }
    }

    /// Strikes off those that have another order now. On the march, the rear fills their posts.
    fn call_roll(&mut self, id: MarchId, march: &mut March) {
        let (goal, mut known, mut vacant) = (march.goal, NONE, Vec::new());
        march.members.retain(|member| {
            let slot = member.slot as usize;
            let order = self.present_order(slot).is_some().then(|| self.units.order[slot]);
            let is_ours = |task| matches!(task, Task::March { goal: to, march, .. } if (to, march) == (goal, id));
            if order == Some(known) || self.present_order(slot).is_some_and(|it| is_ours(it.errand.task)) {
                known = self.units.order[slot];
                return true;
            }
            vacant.push(member.post);
            false
        });
        if vacant.is_empty() || matches!(march.stage, Stage::Forming { .. }) {
            return;
        }
        let rearness = |[ahead, right]: Point| (-ahead, right.abs(), right);
        vacant.sort_unstable_by_key(|&post| rearness(post));
        let mut rear: Vec<_> = march
            .members
            .iter()
            .enumerate()
            .map(|(at, it)| (Reverse(rearness(it.post)), at))
            .collect();
        if vacant.len() < rear.len() {
            rear.select_nth_unstable(vacant.len());
            rear.truncate(vacant.len());
        }
        rear.sort_unstable();
        for ((Reverse(own), index), post) in rear.into_iter().zip(vacant) {
            if rearness(post) < own {
                march.members[index].post = post;
            }
        }
    }

    /// Lets every member go on by itself.
    pub(super) fn disband(&mut self, march: &mut March) {
        for member in std::mem::take(&mut march.members) {
            self.fall_out(member.slot as usize);
        }
    }
}
