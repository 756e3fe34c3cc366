//! Changes the ground, and has the units step out that can't stay where they are.

use std::collections::BTreeMap;

use super::body::Mover;
use super::ground::Ground;
use super::routes::{Change, Edit, MOST_EDITS};
use crate::movement::state::State;
use crate::movement::units::{flag, note};
use crate::nav::Terrain;
use crate::nav::geometry::{Area, Cell};
use crate::nav::ray::disc_hits;
use crate::scale::{CELL, widen};
use crate::teams::Alliances;
use crate::{ClassError, ClassId, MoveClass, Team};

impl State {
    pub(crate) fn block(&mut self, area: [i32; 4]) -> bool {
        let cells = self.cells_of(area);
        if cells.count() == 0
            || cells.ys().all(|y| self.terrain().bits().first(y, cells.xs(), true).is_none())
        {
            return false;
        }
        self.note_edit(Edit::for_all(cells, Change::Blocks));
        self.build_on(&[cells], |ground| _ = ground.edit(cells, false));
        true
    }

    pub(crate) fn open(&mut self, area: [i32; 4]) -> bool {
        let cells = self.ground.edit(self.cells_of(area), true);
        cells.inspect(|&cells| self.note_edit(Edit::for_all(cells, Change::Opens))).is_some()
    }

    pub(crate) fn set_kind(&mut self, area: [i32; 4], kind: u8) -> bool {
        let (cells, mut is_replaced) = (self.cells_of(area), [false; 256]);
        cells
            .cells()
            .for_each(|it| is_replaced[usize::from(self.terrain().kinds().get(it))] = true);
        let replaced: Vec<_> =
            (0..=u8::MAX).filter(|&it| is_replaced[usize::from(it)] && it != kind).collect();
        if replaced.is_empty() {
            return false;
        }
        let mut edits = [Change::Blocks, Change::Admits, Change::Repaves]
            .map(|change| Edit { classes: 0, ..Edit::for_all(cells, change) });
        for (number, class) in (1..).zip(self.ground.classes()) {
            for &old in &replaced {
                let [blocks, admits, repaves] = &mut edits;
                let edit = match (class.share(old), class.share(kind)) {
                    (old, new) if old == new => continue,
                    (_, 0) => blocks,
                    (0, _) => admits,
                    _ => repaves,
                };
                edit.classes |= 1 << number;
            }
        }
        let blocked = (edits[0].classes != 0).then_some(cells);
        edits.into_iter().filter(|it| it.classes != 0).for_each(|it| self.note_edit(it));
        self.build_on(blocked.as_slice(), |ground| ground.set_kind(cells, kind));
        true
    }

    pub(crate) fn set_gate(&mut self, area: [i32; 4], team: Option<Team>) -> bool {
        let cells = self.cells_of(area);
        let admitted =
            |team: Option<Team>| team.map_or(u64::MAX, |it| self.alliances.of(it.number()));
        let (mut shut_out, mut let_in, mut has_changed) = (0, 0, false);
        for old in cells.cells().map(|it| self.gate(it)).filter(|&old| old != team) {
            shut_out |= admitted(old) & !admitted(team);
            let_in |= admitted(team) & !admitted(old);
            has_changed = true;
        }
        if has_changed {
            self.note_gate(cells, Change::Blocks, shut_out);
            self.note_gate(cells, Change::Admits, let_in);
            let blocked = (shut_out != 0).then_some(cells);
            self.build_on(blocked.as_slice(), |ground| ground.set_gate(cells, team));
        }
        has_changed
    }

    pub(crate) fn gate(&self, cell: Cell) -> Option<Team> {
        self.ground.gate(cell)
    }

    pub(crate) fn set_allied(&mut self, a: Team, b: Team, allied: bool) {
        if a == b || (self.alliances.of(a.number()) >> b.number() & 1 == 1) == allied {
            return;
        }
        self.alliances.set(a, b, allied);
        let (mut gates, change) =
            (Vec::new(), if allied { Change::Admits } else { Change::Blocks });
        for (owner, other) in [(a, b), (b, a)] {
            for cells in self.ground.gates_of(owner) {
                self.note_gate(cells, change, 1 << other.number());
                gates.push(cells);
            }
        }
        let (blocked, alliances) = (if allied { &[][..] } else { &gates }, self.alliances.clone());
        self.build_on(blocked, |ground| ground.set_alliances(&alliances, &gates));
    }

    pub(crate) fn add_class(&mut self, class: &MoveClass) -> Result<ClassId, ClassError> {
        self.ground.add_class(&class.0)
    }

    pub(crate) fn set_class(&mut self, slot: usize, class: ClassId) -> Result<(), ClassError> {
        self.ground.check_class(class)?;
        if std::mem::replace(&mut self.units.class[slot], class.number()) == class.number() {
            return Ok(());
        }
        if self.units.has(slot, flag::DISPLACED) {
            self.settle(slot);
        } else if self.units.has(slot, flag::ORDERED | flag::CHASING) {
            let queued = self.units.notes[slot] & note::QUEUED;
            self.drop_way(slot);
            self.units.notes[slot] = queued;
            self.take_up_way(slot);
        }
        self.stir(slot);
        Ok(())
    }

    pub(crate) fn terrain_for(&self, class: ClassId, team: Team) -> &Terrain {
        let class = self.ground.check_class(class).map_or(0, |()| class.number());
        &self.ground.walls_of(Mover { class, team: team.number() }).terrain
    }

    /// Gives a migrated world the walls and the alliances that it had.
    pub(crate) fn take_over_ground(&mut self, terrain: &Terrain, alliances: &Alliances) {
        self.ground.copy(terrain);
        self.ground.set_alliances(alliances, &[]);
        self.alliances = alliances.clone();
    }

    fn cells_of(&self, [x0, y0, x1, y1]: [i32; 4]) -> Area {
        Area { min: [x0, y0], end: [x1, y1] }.within(self.terrain().bits())
    }

    /// Makes a change after which some units may have no room in the `blocked` areas.
    fn build_on(&mut self, blocked: &[Area], change: impl FnOnce(&mut Ground)) {
        let covered: Vec<_> = blocked.iter().map(|&cells| self.covered_by(cells)).collect();
        // Which side is a unit's own is told by the walls as they were.
        let mut before = BTreeMap::new();
        for &slot in covered.iter().flatten() {
            before.entry(Mover::of(&self.units, slot)).or_insert_with(|| self.walls(slot).clone());
        }
        change(&mut self.ground);
        for (&cells, covered) in blocked.iter().zip(&covered) {
            covered.iter().for_each(|&slot| self.stir(slot));
            self.evict_from(&before, cells, covered);
        }
    }

    fn note_gate(&mut self, cells: Area, change: Change, teams: u64) {
        if teams != 0 {
            self.note_edit(Edit { teams, ..Edit::for_all(cells, change) });
        }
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
        match edits.iter_mut().rfind(|other| is_full && other.change == edit.change) {
            Some(other) => {
                other.cells = other.cells.with(edit.cells);
                other.classes |= edit.classes;
                other.teams |= edit.teams;
            }
            None => edits.push(edit),
        }
    }
}
