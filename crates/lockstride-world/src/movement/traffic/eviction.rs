//! Slides units out of the walls that they stand in.

use crate::movement::orders::{Goal, Purpose};
use crate::movement::state::State;
use crate::movement::units::{Guide, Need, flag};
use crate::scale::{CELL, Point};

impl State {
    /// Where a unit is, or will be once it is out of its wall.
    pub(in crate::movement) fn settled_position(&self, slot: usize) -> Point {
        self.exits.get(&(slot as u32)).copied().unwrap_or(self.units.position(slot))
    }

    /// A unit `jumps` where it would otherwise be seen to slide through an older wall.
    pub(in crate::movement) fn evict(&mut self, slot: usize, exit: Point, jumps: bool) {
        let exit = crate::nav::geometry::onto(self.terrain().bits(), exit);
        if jumps {
            [self.units.x[slot], self.units.y[slot]] = exit;
            self.tiles.refile(&self.units, slot);
        }
        self.exits.insert(slot as u32, exit);
        self.keep_facing(slot);
        self.units.set(slot, flag::EVICTED, true);
        self.halt(slot);
    }

    /// Moves each by its radius, or by half a cell if that is more.
    pub(in crate::movement) fn advance_evictions(&mut self) {
        for (slot, exit) in std::mem::take(&mut self.exits) {
            let (slot, units) = (slot as usize, &mut self.units);
            let step = units.reach(slot).max(CELL / 2);
            let at = Goal::point(Purpose::Move, units.position(slot), step).edge(exit);
            [units.x[slot], units.y[slot]] = at;
            self.tiles.refile(units, slot);
            if at != exit {
                self.exits.insert(slot as u32, exit);
                continue;
            }
            units.set(slot, flag::EVICTED, false);
            units.set(slot, flag::MOVED, true);
            self.stir(slot);
            if self.units.has(slot, flag::DISPLACED) {
                self.settle(slot);
            } else if self.units.guide(slot) != Guide::Leg {
                self.ask(slot, Need::Way);
            }
        }
    }
}
