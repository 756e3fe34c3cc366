//! Takes a member from its way to its post, and back.

use super::march::{Footing, MOST_FALLS, March, Member, Stage};
use super::matching::rematch;
use crate::heading::{Bearing, Pose, direction};
use crate::movement::orders::{Goal, Purpose, Task};
use crate::movement::route::Body;
use crate::movement::state::State;
use crate::movement::traffic::{LEVEL, touch};
use crate::movement::units::{Guide, NO_LEG, Need, flag, note};
use crate::scale::{CELL, Point, distance, is_within, widen};

/// A member that has stalled among allies sits out no longer than after so many falls.
const FALLS_AMONG_ALLIES: u8 = 1;

/// How far ahead a wary member looks for those who would stop it.
const WARY_REACH: i32 = 12 * CELL;

impl State {
    /// Whether a member walks with the others just now.
    #[inline]
    pub(super) fn is_active(&self, member: &Member) -> bool {
        let slot = member.slot as usize;
        self.units.walks(slot) && !self.units.has(slot, flag::CHASING)
    }

    /// How many ticks lie between two looks of a member at its post.
    pub(super) fn look_period(&self) -> u32 {
        self.rate.div_ceil(4)
    }

    #[inline]
    pub(super) fn is_due_to_look(&self, member: &Member, period: u32) -> bool {
        member.footing == Footing::New
            || self.ticks.wrapping_add(member.slot >> 3).is_multiple_of(period)
    }

    /// What a member is after a look at `target`, where there is room for it.
    pub(super) fn footing_towards(&self, member: &Member, target: Point, spacing: i32) -> Footing {
        let slot = member.slot as usize;
        let (at, body) = (self.units.position(slot), Body::of(&self.units, slot));
        let is_in_trouble =
            self.units.tried[slot] >= LEVEL || self.units.guide(slot) == Guide::Detour;
        match member.footing {
            Footing::Wary(looks)
                if is_in_trouble
                    || looks > 0 && !is_within(at, target, spacing)
                    || self.is_barred_by_units(slot, target) =>
            {
                Footing::Wary(looks.saturating_sub(1))
            }
            _ if !self.is_clear(body, at, target) => Footing::Astray,
            Footing::Astray | Footing::Barred if is_in_trouble => Footing::Astray,
            _ => Footing::Led,
        }
    }

    /// Whether a body can walk straight from a point of the map to another point.
    #[inline]
    pub(super) fn is_clear(&self, body: Body, from: Point, to: Point) -> bool {
        let walls = self.ground.walls_for(body);
        let reach = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()) + body.radius;
        i32::from(walls.terrain.clearance_at(from)) - 1 > reach >> 16
            || walls.passes(body, from, to)
    }

    /// Whether an enemy or a holder is on the first stretch from a unit to `target`.
    fn is_barred_by_units(&self, slot: usize, target: Point) -> bool {
        let (units, at) = (&self.units, self.units.position(slot));
        let (pose, length) = (
            Pose { at, ahead: direction(at, target) },
            distance(at, target).min(WARY_REACH.into()) as i32,
        );
        let reach = length / 2 + units.reach(slot) + widen(self.largest_radius);
        self.around(pose.point([length / 2, 0]), reach).any(|other| {
            (units.has(other, flag::FIRM) || !self.are_allies(slot, other))
                && units.collide(slot, other)
                && {
                    let [ahead, aside] = pose.offset(units.position(other));
                    ahead > 0
                        && is_within(
                            [ahead, aside],
                            [ahead.min(length), 0],
                            units.reach(slot) + units.reach(other),
                        )
                }
        })
    }

    /// Has a unit walk straight at `aim`, whatever its way.
    #[inline]
    pub(in crate::movement) fn lead(&mut self, slot: usize, aim: Point) {
        if self.units.guide(slot) != Guide::Led {
            self.drop_path(slot);
            self.units.guide[slot] = Guide::Led as u8;
            if self.units.need(slot) != Need::Way {
                self.units.set_need(slot, Need::Nothing);
            }
        }
        self.units.set_aim(slot, aim);
    }

    /// Has a member that resumes look at its post before it asks for a way. Says whether it is one.
    pub(in crate::movement) fn fall_in(&mut self, slot: usize) -> bool {
        let has_post =
            self.march_of(slot).is_some_and(|(it, _)| !matches!(it.stage, Stage::Planning));
        if has_post {
            self.lead(slot, self.units.position(slot));
        }
        has_post
    }

    /// Puts a unit that was led back on its way. Says whether it has none that leads on from here.
    pub(super) fn fall_out(&mut self, slot: usize) -> bool {
        if self.units.guide(slot) != Guide::Led || !self.units.walks(slot) {
            return false;
        }
        let has_leg = self.has_leg_here(slot);
        if !has_leg {
            self.routes.set_leg(&mut self.units, slot, NO_LEG);
        }
        self.units.guide[slot] = Guide::Direct as u8;
        self.take_up_way(slot);
        !has_leg
    }

    /// Has those who are led ask for a way along with one who needs it, so that one field serves all.
    pub(super) fn ask_for_all(&mut self, march: &March) {
        for member in &march.members {
            let slot = member.slot as usize;
            if self.units.guide(slot) == Guide::Led
                && self.is_active(member)
                && !self.has_leg_here(slot)
            {
                self.routes.set_leg(&mut self.units, slot, NO_LEG);
                self.units.set_need(slot, Need::Way);
            }
        }
    }

    fn has_leg_here(&self, slot: usize) -> bool {
        self.look(slot, false).aim.is_some()
    }

    /// Gives the active members the posts that suit them now. `places` has one entry for each member.
    pub(super) fn share_out_posts(&self, march: &mut March, places: &[Point]) {
        let active = || march.members.iter().zip(places).filter(|(it, _)| self.is_active(it));
        let (mut posts, places): (Vec<_>, Vec<_>) = active().map(|(it, &at)| (it.post, at)).unzip();
        rematch(&places, &mut posts);
        for (member, post) in march.members.iter_mut().filter(|it| self.is_active(it)).zip(posts) {
            if std::mem::replace(&mut member.post, post) != post && member.footing == Footing::Led {
                member.footing = Footing::New;
            }
        }
    }

    /// The stall of a unit that is led has risen. Traffic takes over, unless it is only a moment's.
    pub(in crate::movement) fn stall_while_led(&mut self, slot: usize, touches: i32) {
        let is_at_barrier = touches & touch::BARRIER != 0;
        let Some(Task::March { march, goal, .. }) =
            self.present_order(slot).map(|it| it.errand.task)
        else {
            return;
        };
        if !is_at_barrier && self.units.tried[slot] < 2 * LEVEL {
            return;
        }
        if let Some(march) = self.marches.get_mut(march)
            && let Some(index) = march.member(slot)
        {
            let member = &mut march.members[index];
            let most = if is_at_barrier { MOST_FALLS } else { FALLS_AMONG_ALLIES };
            member.falls = (member.falls + 1).min(most).max(member.falls);
            member.footing = Footing::Wary(2 << member.falls);
        }
        if !self.fall_out(slot) {
            self.escalate(slot, &Goal::point(Purpose::Move, goal, 0), touches);
        }
    }

    /// Whether a unit's formation is still on its way, so that the unit can't have arrived.
    #[inline]
    pub(in crate::movement) fn waits_for_formation(&self, slot: usize) -> bool {
        !self.marches.is_empty()
            && !self.units.knows(slot, note::SHORT)
            && self.march_of(slot).is_some_and(|(it, _)| !matches!(it.stage, Stage::Forming { .. }))
    }

    /// Where a member faces that is about at its post.
    pub(in crate::movement) fn facing_in_formation(&self, slot: usize) -> Option<Bearing> {
        let (march, member) = self.march_of(slot)?;
        if !is_within(self.units.position(slot), self.units.aim(slot), march.spacing) {
            return None;
        }
        match &march.stage {
            Stage::Marching(progress) => {
                Some(Bearing::along(progress.line.pose(member.along).ahead))
            }
            Stage::Planning | Stage::Forming { .. } => None,
        }
    }

    fn march_of(&self, slot: usize) -> Option<(&March, &Member)> {
        let Task::March { march, goal, .. } = self.present_order(slot)?.errand.task else {
            return None;
        };
        let march = self.marches.get(march).filter(|it| it.goal == goal)?;
        Some((march, &march.members[march.member(slot)?]))
    }
}
