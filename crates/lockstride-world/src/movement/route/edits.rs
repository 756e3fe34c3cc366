//! Changes the walls, and mends the ways that a change concerns.

use super::ground::Body;
use super::routes::{Edit, MOST_EDITS};
use crate::movement::state::State;
use crate::movement::units::{Guide, NO_LEG, Need, flag, note};
use crate::nav::Terrain;
use crate::nav::geometry::Area;
use crate::nav::ray::disc_hits;
use crate::scale::{CELL, Point, distance, widen};

impl State {
    pub(crate) fn block(&mut self, [x0, y0, x1, y1]: [i32; 4]) -> bool {
        let cells = Area { min: [x0, y0], end: [x1, y1] }.within(self.terrain().bits());
        if cells.count() == 0 {
            return false;
        }
        let covered = self.covered_by(cells);
        // Which side is a unit's own is told by the walls as they were.
        let before = (!covered.is_empty()).then(|| self.ground.walls.clone());
        if self.ground.edit(cells, false).is_none() {
            return false;
        }
        self.note_edit(Edit { cells, opens: false });
        covered.iter().for_each(|&slot| self.stir(slot));
        if let Some(before) = before {
            self.evict_from(&before, cells, &covered);
        }
        true
    }

    pub(crate) fn open(&mut self, [x0, y0, x1, y1]: [i32; 4]) -> bool {
        let cells = self.ground.edit(Area { min: [x0, y0], end: [x1, y1] }, true);
        cells.inspect(|&cells| self.note_edit(Edit { cells, opens: true })).is_some()
    }

    /// Gives a migrated world the walls that it had.
    pub(crate) fn take_over_walls(&mut self, terrain: &Terrain) {
        self.ground.copy(terrain);
    }

    /// The units whose discs reach into `cells`, or will once they are out of another wall.
    fn covered_by(&self, cells: Area) -> Vec<usize> {
        let reach = widen(self.largest_radius);
        let (low, high) =
            (cells.min.map(|it| it * CELL - reach), cells.end.map(|it| it * CELL + reach));
        let near = self.tiles.bins_in(low, high).flat_map(|bin| &bin.slots);
        let mut slots: Vec<_> = (near.chain(self.exits.keys()).map(|&slot| slot as usize))
            .filter(|&slot| {
                let at = self.settled_position(slot);
                !self.units.has(slot, flag::FLYING)
                    && disc_hits(cells, at, at, self.units.reach(slot))
            })
            .collect();
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    fn note_edit(&mut self, edit: Edit) {
        let edits = &mut self.routes.edits;
        let is_full = edits.len() >= MOST_EDITS;
        match edits.iter_mut().rfind(|other| is_full && other.opens == edit.opens) {
            Some(other) => other.cells = other.cells.with(edit.cells),
            None => edits.push(edit),
        }
    }

    /// Has every way take account of the edits since the last step. Gives the nodes that it took.
    pub(super) fn follow_edits(&mut self) -> u32 {
        if self.routes.edits.is_empty() {
            return 0;
        }
        let edits = std::mem::take(&mut self.routes.edits);
        let has_opened = edits.iter().any(|edit| edit.opens);
        let is_cut = |way: &[Point], radius: i32| {
            let mut blocks = edits.iter().filter(|edit| !edit.opens);
            blocks
                .any(|edit| way.windows(2).any(|leg| disc_hits(edit.cells, leg[0], leg[1], radius)))
        };
        let (mut cost, mut spoilt) = (0_u32, Vec::new());
        for index in self.routes.legs().map(|(index, _)| index).collect::<Vec<_>>() {
            let Some(leg) = self.routes.leg(index) else { continue };
            let radius = leg.class.radius();
            let frame = leg.class.frame();
            let is_changed = edits.iter().any(|edit| {
                // As far as the necks that a wall's corners make.
                let cells = edit.cells.grown(2 * radius / CELL + 5, 2 * radius / CELL + 5);
                let [min, end] =
                    [cells.min, cells.end].map(|it| frame.node(it.map(|it| it * CELL)));
                leg.window.meets(Area { min, end })
            });
            let is_covered = leg.points().any(|&at| at != leg.goal && is_cut(&[at, at], 1))
                || is_cut(&[leg.goal; 2], radius);
            if has_opened && !leg.reaches || is_covered || is_cut(leg.onward(), radius - radius / 8)
            {
                spoilt.push(index);
            } else if is_changed && let Some(leg) = self.routes.leg_mut(index) {
                cost = cost.saturating_add(leg.march(&self.ground.walls));
            }
        }
        for slot in 0..self.units.ids.slot_count() {
            if !self.units.has(slot, flag::ORDERED | flag::CHASING | flag::DISPLACED) {
                continue;
            }
            let (at, body) = (self.units.position(slot), Body::of(&self.units, slot));
            let has_lost_leg = spoilt.binary_search(&self.units.leg[slot]).is_ok();
            if has_lost_leg {
                self.routes.set_leg(&mut self.units, slot, NO_LEG);
            }
            let radius = body.radius - body.radius / 64;
            let is_wrong = match self.units.guide(slot) {
                Guide::Leg => has_lost_leg,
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
            let may_gain = has_opened && self.may_be_short_cut(slot, &edits);
            if (is_wrong && !body.flies || may_reach || may_gain) && self.units.walks(slot) {
                self.units.set_need(slot, Need::Way);
            }
        }
        self.waits.hurry(self.ticks);
        cost
    }

    /// Whether a way through cells that were opened could save a unit a third of its path.
    fn may_be_short_cut(&self, slot: usize, edits: &[Edit]) -> bool {
        let path = self.routes.path(slot).filter(|_| self.units.guide(slot) == Guide::Path);
        let Some((path, remaining)) = path.zip(self.remaining(slot)) else { return false };
        edits.iter().filter(|edit| edit.opens).any(|Edit { cells, .. }| {
            let middle =
                [0, 1].map(|axis| (cells.min[axis] * CELL).midpoint(cells.end[axis] * CELL));
            distance(self.units.position(slot), middle) + distance(middle, path.goal)
                < remaining * 2 / 3
        })
    }
}
