//! Mends the ways that an edit concerns.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::body::{Body, Mover};
use super::lattice::length_of;
use super::routes::{Change, Edit};
use crate::movement::state::State;
use crate::movement::units::{Guide, NO_LEG, Need, flag, note};
use crate::nav::mixed::FULL_PACE;
use crate::nav::ray::disc_hits;
use crate::scale::{CELL, Point, distance};

impl State {
    /// Has every way take account of the edits since the last step. Gives the nodes that it took.
    pub(super) fn follow_edits(&mut self) -> u32 {
        if self.routes.edits.is_empty() {
            return 0;
        }
        let edits = std::mem::take(&mut self.routes.edits);
        let has_opened = |mover| {
            edits
                .iter()
                .any(|it| matches!(it.change, Change::Opens | Change::Admits) && it.concerns(mover))
        };
        let is_cut_for = |mover: Mover, way: &[Point], radius: i32| {
            let mut blocks =
                edits.iter().filter(|it| it.change == Change::Blocks && it.concerns(mover));
            blocks
                .any(|edit| way.windows(2).any(|leg| disc_hits(edit.cells, leg[0], leg[1], radius)))
        };
        let tempting: Vec<_> = edits
            .iter()
            .filter(|it| matches!(it.change, Change::Admits | Change::Repaves))
            .collect();

        let (mut cost, mut spoilt) = (0_u32, Vec::new());
        for index in self.routes.legs().map(|(index, _)| index).collect::<Vec<_>>() {
            let Some(leg) = self.routes.leg(index) else { continue };
            let radius = leg.gauge.radius();

            let is_cut = |way: &[Point], radius| is_cut_for(leg.mover, way, radius);
            let is_changed =
                edits.iter().any(|it| leg.window.meets(leg.gauge.nodes_near(it.cells)));
            let is_covered = leg.points().any(|&at| at != leg.goal && is_cut(&[at, at], 1))
                || is_cut(&[leg.goal; 2], radius);
            if has_opened(leg.mover) && !leg.reaches
                || is_covered
                || is_cut(leg.onward(), radius - radius / 8)
            {
                spoilt.push(index);
            } else if is_changed && let Some(leg) = self.routes.leg_mut(index) {
                cost = cost.saturating_add(leg.march(&self.ground));
            }
        }
        // Only now are the fields those that a restored world has.
        spoilt.extend(self.outdone_legs(&tempting, &spoilt));
        spoilt.sort_unstable();
        for slot in 0..self.units.ids.slot_count() {
            if !self.units.has(slot, flag::ORDERED | flag::CHASING | flag::DISPLACED) {
                continue;
            }
            let (at, body) = (self.units.position(slot), Body::of(&self.units, slot));
            let has_lost_leg = spoilt.binary_search(&self.units.leg[slot]).is_ok();
            if has_lost_leg {
                self.routes.set_leg(&mut self.units, slot, NO_LEG);
            }
            let (radius, has_opened) = (body.radius - body.radius / 64, has_opened(body.mover));
            let is_cut = |way: &[Point], radius| is_cut_for(body.mover, way, radius);
            let is_wrong = match self.units.guide(slot) {
                Guide::Leg => has_lost_leg,
                Guide::Led | Guide::OffMap => false,
                Guide::Direct => is_cut(&[at, self.units.aim(slot)], radius),
                Guide::Pursuit => {
                    self.goal(slot).is_some_and(|it| is_cut(&[at, it.edge(at)], radius))
                }
                Guide::Path | Guide::Detour => {
                    let ahead = self.routes.path(slot).map_or(&[][..], |path| path.ahead());
                    is_cut(&[at, self.units.aim(slot)], radius) || is_cut(ahead, radius)
                }
            };
            let may_reach = has_opened && self.units.knows(slot, note::SHORT);
            let may_gain = has_opened && self.may_be_short_cut(slot, &edits)
                || matches!(self.units.guide(slot), Guide::Direct | Guide::Path)
                    && self.may_be_outdone(slot, &tempting);
            if (is_wrong && !body.flies || may_reach || may_gain) && self.units.walks(slot) {
                self.units.set_need(slot, Need::Way);
            }
        }
        self.waits.hurry(self.ticks);
        cost
    }

    /// The legs, other than the `spoilt`, that may be outdone, as the first unit on each tells.
    fn outdone_legs(&self, edits: &[&Edit], spoilt: &[u16]) -> Vec<u16> {
        let mut legs: BTreeMap<_, _> = spoilt.iter().map(|&leg| (leg, false)).collect();
        for slot in (0..self.units.ids.slot_count()).take_while(|_| !edits.is_empty()) {
            if self.units.guide(slot) == Guide::Leg {
                legs.entry(self.units.leg[slot])
                    .or_insert_with(|| self.may_be_outdone(slot, edits));
            }
        }
        legs.into_iter().filter_map(|(leg, is_outdone)| is_outdone.then_some(leg)).collect()
    }

    /// Whether another way may be quicker than a unit's, now that gates or kinds have changed.
    fn may_be_outdone(&self, slot: usize, edits: &[&Edit]) -> bool {
        let mover = Mover::of(&self.units, slot);
        let mut edits = edits.iter().filter(|it| it.concerns(mover)).peekable();
        let Some(goal) = edits.peek().and_then(|_| self.goal(slot)) else { return false };
        let (walls, way) = (self.walls(slot), self.way_ahead(slot, &goal));
        let going = walls.terrain.going();
        let at_pace = |length: i64, pace: Option<u16>| {
            length * i64::from(pace.unwrap_or(FULL_PACE)) / i64::from(FULL_PACE)
        };
        let (least, most) = (going.map(|it| it.least()), going.map(|it| it.most()));
        let length = length_of(&way);
        // A whole army may be on straight lines, which the planner weighs for all at once.
        let is_straight = self.units.guide(slot) == Guide::Direct;
        let time =
            LazyCell::new(
                || if is_straight { at_pace(length, most) } else { walls.time_along(&way) },
            );
        edits.any(|&&Edit { cells, change, .. }| {
            let [low, high] = [cells.min, cells.end].map(|it| it.map(|it| it * CELL));
            // A small patch can't make much difference to a long way.
            let slowest = at_pace(distance(low, high), most.max(Some(2 * FULL_PACE)));
            let matters = change == Change::Admits || slowest > length / 32;
            let gap = |at: Point| distance(at, [0, 1].map(|it| at[it].clamp(low[it], high[it])));
            matters && at_pace(gap(way[0]) + gap(way[way.len() - 1]), least) < *time - *time / 32
        })
    }

    /// Whether a way through cells that were opened could save a unit a third of its path.
    fn may_be_short_cut(&self, slot: usize, edits: &[Edit]) -> bool {
        let path = self.routes.path(slot).filter(|_| self.units.guide(slot) == Guide::Path);
        let Some((path, remaining)) = path.zip(self.remaining(slot)) else { return false };
        edits.iter().filter(|edit| edit.change == Change::Opens).any(|Edit { cells, .. }| {
            let middle =
                [0, 1].map(|axis| (cells.min[axis] * CELL).midpoint(cells.end[axis] * CELL));
            distance(self.units.position(slot), middle) + distance(middle, path.goal)
                < remaining * 2 / 3
        })
    }
}
