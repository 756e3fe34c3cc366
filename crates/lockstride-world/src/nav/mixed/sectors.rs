//! A world's searches on mixed ground: first from sector to sector, then along those node by node.
//!
//! A *sector* is a square of nodes. Each opening in its sides has one *portal*, at the quickest
//! place, and it knows the costs between those. A sector is worked out when first needed, and an
//! edit drops only those near it. See Botea, Müller and Schaeffer, "Near Optimal Hierarchical
//! Path-Finding", 2004.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::{Arc, OnceLock};

use super::grid::{Nodes, PaceGrid, STEPS, least_cost, step_cost};
use super::search::{GridSearch, UNREACHED};
use crate::map::BitGrid;
use crate::nav::geometry::{Area, Cell};

/// In nodes.
const SIDE: i32 = 16;
/// Sectors are dropped in blocks of so many a side.
const BLOCK: i32 = 4;
/// So many sectors are searched node by node at a time, with so many nodes round them.
const STRETCH: usize = 4;
const MARGIN: i32 = 6;

type Block = [OnceLock<Sector>; (BLOCK * BLOCK) as usize];

/// Clones share the blocks, and what any of them works out there.
#[derive(Clone)]
pub(crate) struct Sectors {
    /// Counted in blocks.
    all: Area,
    blocks: Vec<Arc<Block>>,
}

struct Sector {
    portals: Vec<Portal>,
    /// From each portal to each, within the sector.
    costs: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Portal {
    inside: Cell,
    outside: Cell,
}

/// A portal, as a way out of its sector.
#[derive(Clone, Copy)]
struct Exit {
    portal: Portal,
    cost: u64,
    /// The index of the exit before it, or its own.
    parent: usize,
}

impl Sectors {
    pub(crate) fn new(room: &BitGrid) -> Self {
        let all = blocks_of(Area::of(room));
        Self { all, blocks: all.cells().map(|_| Arc::default()).collect() }
    }

    /// The room or the paces of these nodes may have changed.
    pub(crate) fn forget(&mut self, nodes: Area) {
        for block in blocks_of(nodes.grown(1, 1)).cells().filter(|&it| self.all.contains(it)) {
            self.blocks[(block[1] * self.all.end[0] + block[0]) as usize] = Arc::default();
        }
    }

    /// Every node of a quick way between two that are connected. Adds the work to `work`, in nodes.
    pub(crate) fn way(
        &self,
        nodes: &Nodes<'_>,
        [start, goal]: [Cell; 2],
        search: &mut GridSearch,
        work: &mut u32,
    ) -> Option<Vec<Cell>> {
        let mut stops = self.exits(nodes, [start, goal], search, work)?;
        stops.push(goal);
        let mut way = vec![start];
        for stretch in stops.chunks(STRETCH) {
            let from = way.pop()?;
            let window = stretch.iter().fold(square(from), |all, &it| all.with(square(it)));
            let window = window.grown(MARGIN, MARGIN).within(nodes.room);
            way.extend(search.way(&PaceGrid::new(nodes, window), from, *stretch.last()?)?);
            *work = work.saturating_add(window.count() as u32 / 4 + 2 * search.expanded);
        }
        Some(way)
    }

    /// The nodes at which the way leaves each sector, by A*.
    fn exits(
        &self,
        nodes: &Nodes<'_>,
        [start, goal]: [Cell; 2],
        search: &mut GridSearch,
        work: &mut u32,
    ) -> Option<Vec<Cell>> {
        let [(from_start, direct), (to_goal, _)] =
            [[start, goal], [goal, start]].map(|[end, other]| {
                let portals = &self.sector(nodes, end, search).portals;
                let grid = PaceGrid::new(nodes, square(end).within(nodes.room));
                let costs = search.flood(&grid, end);
                let is_joined =
                    square(end).contains(other) && costs[grid.index(other)] != UNREACHED;
                (
                    portals.iter().map(|it| costs[grid.index(it.inside)]).collect::<Vec<_>>(),
                    is_joined,
                )
            });
        *work = work.saturating_add((4 * SIDE * SIDE) as u32);
        if direct {
            return Some(Vec::new());
        }

        let (mut exits, mut firsts) = (Vec::<Exit>::new(), BTreeMap::new());
        let (mut queue, mut best) = (BinaryHeap::new(), (u64::MAX, 0));
        let estimate = |node| u64::from(least_cost(node, goal, nodes.going.least()));
        // Where it enters a sector, at what cost, by which exit, and the costs from there to the portals.
        let mut entry = (start, 0, None, &from_start[..]);
        loop {
            let (node, cost, parent, onward) = entry;
            let first = *firsts.entry(square(node).min).or_insert_with(|| {
                let (first, portals) = (exits.len(), &self.sector(nodes, node, search).portals);
                exits.extend(portals.iter().map(|&portal| Exit {
                    portal,
                    cost: u64::MAX,
                    parent: 0,
                }));
                first
            });
            for (index, &more) in (first..).zip(onward).filter(|it| *it.1 != UNREACHED) {
                let (exit, cost) = (&mut exits[index], cost + u64::from(more));
                if cost < exit.cost {
                    (exit.cost, exit.parent) = (cost, parent.unwrap_or(index));
                    queue.push(Reverse((cost + estimate(exit.portal.inside), index)));
                }
            }
            *work = work.saturating_add(8 + onward.len() as u32);

            let is_fresh = |&(total, index): &(u64, usize)| {
                total == exits[index].cost + estimate(exits[index].portal.inside)
            };
            let next = std::iter::from_fn(|| queue.pop()).map(|it| it.0).find(is_fresh);
            let Some((_, index)) = next.filter(|&(total, _)| total < best.0) else { break };
            let Exit { portal: Portal { inside, outside }, cost, .. } = exits[index];
            let cost = cost + u64::from(step_cost(0, nodes.pace(inside), nodes.pace(outside)));
            let Sector { portals, costs } = self.sector(nodes, outside, search);
            let number =
                portals.iter().position(|it| *it == Portal { inside: outside, outside: inside })?;
            if square(outside).contains(goal) && to_goal[number] != UNREACHED {
                best = best.min((cost + u64::from(to_goal[number]), index));
            }
            entry = (outside, cost, Some(index), &costs[number * portals.len()..][..portals.len()]);
        }
        let last = (best.0 != u64::MAX).then_some(best.1)?;
        let back = std::iter::successors(Some(last), |&it| {
            Some(exits[it].parent).filter(|&parent| parent != it)
        });
        let mut stops: Vec<_> = back.map(|index| exits[index].portal.inside).collect();
        stops.reverse();
        Some(stops)
    }

    /// The one that holds `node`.
    fn sector(&self, nodes: &Nodes<'_>, node: Cell, search: &mut GridSearch) -> &Sector {
        let [x, y] = node.map(|it| it / SIDE);
        let block = &self.blocks[(y / BLOCK * self.all.end[0] + x / BLOCK) as usize];
        block[(y % BLOCK * BLOCK + x % BLOCK) as usize]
            .get_or_init(|| Sector::new(nodes, square(node).within(nodes.room), search))
    }
}

impl Sector {
    fn new(nodes: &Nodes<'_>, square: Area, search: &mut GridSearch) -> Self {
        let portals: Vec<_> =
            STEPS[..4].iter().flat_map(|&out| portals(nodes, square, out)).collect();
        let (grid, count) = (PaceGrid::new(nodes, square), portals.len());
        let is_plain = grid.is_uniform() && square.cells().all(|node| nodes.room.get(node));
        let mut costs = vec![0; count * count];
        for (from, start) in portals.iter().enumerate().skip(1) {
            let flood = (!is_plain).then(|| search.flood(&grid, start.inside));
            for (to, end) in portals[..from].iter().enumerate() {
                let cost = match flood {
                    Some(costs) => costs[grid.index(end.inside)],
                    None => least_cost(start.inside, end.inside, grid.least),
                };
                (costs[from * count + to], costs[to * count + from]) = (cost, cost);
            }
        }
        Self { portals, costs }
    }
}

/// Those on the side of a sector that faces `out`. The sector beyond it chooses the same places.
fn portals(nodes: &Nodes<'_>, square: Area, out: Cell) -> Vec<Portal> {
    let crossings: Vec<_> = (square.cells())
        .map(|inside| Portal { inside, outside: [inside[0] + out[0], inside[1] + out[1]] })
        .filter(|it| !square.contains(it.outside))
        .collect();
    let openings = crossings.split(|it| !(nodes.room.get(it.inside) && nodes.room.get(it.outside)));
    let best = |opening: &[Portal]| {
        let rank = |&(index, it): &(usize, &Portal)| {
            (
                step_cost(0, nodes.pace(it.inside), nodes.pace(it.outside)),
                index.abs_diff(opening.len() / 2),
            )
        };
        opening.iter().enumerate().min_by_key(rank).map(|(_, &portal)| portal)
    };
    openings.filter_map(best).collect()
}

/// The nodes of the sector that holds one.
fn square(node: Cell) -> Area {
    let min = node.map(|it| it & !(SIDE - 1));
    Area { min, end: min.map(|it| it + SIDE) }
}

fn blocks_of(nodes: Area) -> Area {
    let block = |node: i32| node.div_euclid(SIDE * BLOCK);
    Area { min: nodes.min.map(block), end: nodes.end.map(|it| block(it - 1) + 1) }
}
