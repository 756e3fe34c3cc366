//! Where a unit comes out that a wall was built on.

use std::collections::{BTreeMap, VecDeque};

use super::body::{Body, Mover};
use super::lattice::Lattice;
use super::walls::Walls;
use crate::movement::state::State;
use crate::movement::units::flag;
use crate::nav::geometry::{Area, Cell};
use crate::scale::{CELL, Point, is_within, widen};

/// Ground that a new wall cuts off is a pocket if the rest is over this many times as large.
const POCKET: u32 = 4;

impl State {
    /// Sends the units that have lost their room in `cells` out, by ground that was open `before`.
    pub(super) fn evict_from(
        &mut self,
        before: &BTreeMap<Mover, Walls>,
        cells: Area,
        covered: &[usize],
    ) {
        let mut by_gauge = BTreeMap::<_, Vec<usize>>::new();
        for &slot in covered {
            let Body { gauge, mover, .. } = Body::of(&self.units, slot);
            let team = self.ground.has_gates().then_some(mover.team);
            by_gauge.entry((gauge, mover.class, team)).or_default().push(slot);
        }
        for ((gauge, ..), slots) in by_gauge {
            let (before, walls) =
                (&before[&Mover::of(&self.units, slots[0])], self.walls(slots[0]));
            let (old, new) = (before.lattice(gauge), walls.lattice(gauge));
            let reach = 2 * gauge.radius() / CELL + 2;
            let cells = cells.grown(reach, reach);
            let [min, end] =
                [cells.min, cells.end].map(|it| old.frame.node(it.map(|it| it * CELL)));
            let window = Area { min, end }.within(&new.room.rows);
            let exits = nearest_exits(&old, &new, window);
            let found = slots.into_iter().filter_map(|slot| {
                let (body, at) = (Body::of(&self.units, slot), self.settled_position(slot));
                let node = before.node_in_sight(body, at).filter(|&node| window.contains(node))?;
                let is_clear = !walls.terrain.is_wall(at[0] >> 16, at[1] >> 16);
                if new.has_room(node) && is_clear && !self.exits.contains_key(&(slot as u32)) {
                    // The wall only nudges it.
                    return None;
                }
                let exit = if new.has_room(node) { node } else { exits[index(window, node)]? };
                Some((slot, exit))
            });
            for (slot, exit) in found.collect::<Vec<_>>() {
                let exit = self.free_spot(slot, exit);
                self.evict(
                    slot,
                    exit,
                    before.terrain.first_wall(self.units.position(slot), exit).is_some(),
                );
            }
        }
    }

    /// Where a unit can stand at `exit`, or close by if somebody who won't give way is there.
    fn free_spot(&self, slot: usize, exit: Cell) -> Point {
        let (units, walls, body) = (&self.units, self.walls(slot), Body::of(&self.units, slot));
        let (lattice, at) = (walls.lattice(body.gauge), self.settled_position(slot));
        let spot = walls.standpoint(body, exit, at);
        let reach = 4 * body.radius + 2 * widen(self.largest_radius) + CELL;
        let bars = |&other: &usize| {
            other != slot
                && units.collide(slot, other)
                && (units.has(other, flag::FIRM) || !self.are_allies(slot, other))
        };
        let barring: Vec<_> = self.around(spot, 2 * reach).filter(bars).collect();
        let is_free = |spot| {
            barring.iter().all(|&other| {
                !is_within(
                    spot,
                    self.settled_position(other),
                    (body.radius + units.reach(other)) / 4 * 3,
                )
            })
        };
        if is_free(spot) {
            return spot;
        }
        let will_do = |node| {
            let there = lattice.frame.centre(node);
            lattice.region(node) == lattice.region(exit)
                && is_free(there)
                && walls.terrain.first_wall(spot, there).is_none()
        };
        let other = lattice.close_by(spot, reach / lattice.frame.pitch(), will_do);
        other.map_or(spot, |node| walls.standpoint(body, node, lattice.frame.centre(node)))
    }

    /// Sends a unit that has no side of its own to the nearest spot where it has room, if there is any.
    pub(in crate::movement) fn evict_anywhere(&mut self, slot: usize) {
        let (body, at) = (Body::of(&self.units, slot), self.units.position(slot));
        let walls = self.walls(slot);
        let exit = walls.locate(body, at).map(|node| walls.standpoint(body, node, at));
        if let Some(exit) = exit.filter(|&exit| exit != at) {
            let map = self.ground.unedited(0).unwrap_or(&self.ground.walls);
            self.evict(slot, exit, map.terrain.first_wall(at, exit).is_some());
        }
    }
}

fn index(window: Area, [x, y]: Cell) -> usize {
    ((y - window.min[1]) * window.size()[0] + x - window.min[0]) as usize
}

/// For each node of `window` that has lost its room, the nearest that still has some, by the ground
/// that is lost. One in a pocket is taken only where no other can be reached.
fn nearest_exits(old: &Lattice<'_>, new: &Lattice<'_>, window: Area) -> Vec<Option<Cell>> {
    let is_lost = |&node: &Cell| window.contains(node) && old.has_room(node) && !new.has_room(node);
    let sides = |[x, y]: Cell| [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]].into_iter();
    let doors: Vec<_> = (window.cells())
        .filter_map(|node| Some((node, old.region(node)?, new.region(node)?)))
        .filter(|&(node, ..)| sides(node).any(|side| is_lost(&side)))
        .collect();
    let is_split = doors.windows(2).any(|pair| pair[0].2 != pair[1].2);
    let sizes = if is_split { new.regions.sizes() } else { Vec::new() };
    let size = |region: u32| sizes.get(region as usize).copied().unwrap_or(1);
    let mut largest = BTreeMap::new();
    for &(_, was, is) in &doors {
        let largest = largest.entry(was).or_insert(0);
        *largest = size(is).max(*largest);
    }

    let mut exits = vec![None; window.count()];
    for in_pockets in [false, true] {
        let first = doors.iter().filter(|it| (size(it.2) * POCKET < largest[&it.1]) == in_pockets);
        let mut queue: VecDeque<_> = first.map(|&(door, ..)| (door, door)).collect();
        while let Some((node, door)) = queue.pop_front() {
            for side in sides(node).filter(is_lost) {
                if exits[index(window, side)].is_none() {
                    exits[index(window, side)] = Some(door);
                    queue.push_back((side, door));
                }
            }
        }
    }
    exits
}
