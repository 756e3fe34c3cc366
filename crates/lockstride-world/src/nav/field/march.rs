//! Fast marching in integers: the distance of every node from a target, at any angle.
//!
//! Nodes are taken in order of distance from a ring of narrow buckets. A node is solved once,
//! when its nearest neighbour is taken: by then its nearest neighbour on the other axis has been
//! solved too. The work can stop after any node, and is measured in *levels* of distance.

use std::hint::select_unpredictable;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::sight::Sight;
use super::tiles::{
    Address, BUCKET, NO_ROOM, NODES, RISES, SIDE, STEP, Tile, Tiles, UNSEEN, heading, lag,
};
use crate::map::BitGrid;
use crate::nav::geometry::Cell;

/// The distance that one level adds.
pub(crate) const LEVEL: u32 = 2 * STEP;

/// A field ends at four million cells, before its distances overflow.
const MAX_LEVELS: usize = 2_000_000;

/// The ring spans more than the longest step.
const BUCKETS: usize = 64;

/// What making a tile costs, in nodes.
const TILE_COST: u32 = 64;

/// What a field holds besides its tiles and levels, at most: a slot for each tile, and the ring.
const SLOT_BYTES: u64 = 16;
const RING_BYTES: u64 = 16 << 10;

/// The totals when every node nearer than the end of a level has been taken.
#[derive(Clone, Copy, Default)]
pub(crate) struct Level {
    pub(crate) cost: u32,
    pub(crate) tiles: u32,
}

pub(crate) struct Marcher {
    ground: Ground,
    ring: Ring,
    /// The bucket that is being emptied, counted from distance 0.
    bucket: u32,
    taken: u32,
    levels: Vec<Level>,
}

impl Marcher {
    /// `source` has room. Also gives the cost of setting up, in nodes.
    pub(crate) fn new(room: Arc<BitGrid>, source: Cell, tiles: &Tiles) -> (Self, u32) {
        let (sight, cost) = Sight::new(&room, source);
        let cost = cost + Tiles::count(&room) / 16;
        let mut ground = Ground { room, sight, made: 0 };
        let mut ring = Ring { buckets: [const { Vec::new() }; BUCKETS], occupied: 0 };
        let (tile, index) = (ground.tile(tiles, source), Tile::index(source));
        tile.distance[index].store(0, Relaxed);
        tile.heading[index].store(0, Relaxed);
        ring.push(tiles.address(source), 0);
        (Self { ground, ring, bucket: 0, taken: 0, levels: Vec::new() }, cost + TILE_COST)
    }

    /// The most that a field of `room` can hold, its sight aside.
    pub(crate) fn most_bytes(room: &BitGrid) -> u64 {
        u64::from(Tiles::count(room)) * 2 * Tile::BYTES + RING_BYTES
    }

    /// The memory held once `levels` are finished, the same on every platform.
    pub(crate) fn bytes(&self, levels: usize) -> u64 {
        let tiles = self.levels[..levels].last().map_or(1, |level| level.tiles);
        let slots = u64::from(Tiles::count(&self.ground.room)) * SLOT_BYTES;
        u64::from(tiles) * Tile::BYTES
            + levels as u64 * 8
            + slots
            + self.ground.sight.bytes()
            + RING_BYTES
    }

    /// Whether the field is whole after so many levels.
    pub(crate) fn ends_after(&self, levels: usize) -> bool {
        self.ring.occupied == 0 && levels == self.levels.len()
    }

    /// The totals of level `index`, if they cost no more than `limit`. Works as far as needed.
    pub(crate) fn level(&mut self, tiles: &Tiles, index: usize, limit: u32) -> Option<Level> {
        while self.levels.len() <= index && self.ring.occupied != 0 && self.cost() <= limit {
            self.empty_bucket(tiles, limit);
        }
        self.levels.get(index).copied().filter(|level| level.cost <= limit)
    }

    fn cost(&self) -> u32 {
        self.taken + (self.ground.made - 1) * TILE_COST
    }

    /// Stops early once the cost passes `limit`.
    fn empty_bucket(&mut self, tiles: &Tiles, limit: u32) {
        let place = self.bucket as usize % BUCKETS;
        let mut nodes = std::mem::take(&mut self.ring.buckets[place]);
        let count = nodes.len().min((limit - self.cost()).saturating_add(1) as usize);
        for &node in &nodes[..count] {
            let (tile, index) = (tiles.holding(node).unwrap_or(&OUTSIDE), node as usize % NODES);
            if IS_INNER[index] {
                solve_neighbours(&mut self.ring, |step| {
                    (tile, node.wrapping_add_signed(step.index))
                });
            } else {
                self.take_on_edge(tiles, tile, node);
            }
        }
        self.taken += count as u32;
        nodes.drain(..count);
        self.ring.buckets[place] = nodes;
        if self.ring.buckets[place].is_empty() {
            self.ring.occupied &= !(1 << place);
            self.bucket += self.ring.occupied.rotate_right(place as u32).trailing_zeros();
            let level = (self.bucket * BUCKET / LEVEL) as usize;
            if self.ring.occupied == 0 || level > self.levels.len() {
                self.levels.push(Level { cost: self.cost(), tiles: self.ground.made });
                if self.levels.len() == MAX_LEVELS {
                    self.ring.occupied = 0;
                }
            }
        }
    }

    #[inline(never)]
    fn take_on_edge(&mut self, tiles: &Tiles, own: &Tile, node: Address) {
        let [x, y] = tiles.cell(node);
        let [sx, sy] = [x, y].map(|v| i32::from(v % SIDE == SIDE - 1) - i32::from(v % SIDE == 0));
        let mut beyond = |is_other, [dx, dy]: [i32; 2]| {
            if is_other { self.ground.tile(tiles, [x + dx, y + dy]) } else { own }
        };
        let near = [
            own,
            beyond(sx != 0, [sx, 0]),
            beyond(sy != 0, [0, sy]),
            beyond(sx * sy != 0, [sx, sy]),
        ];
        solve_neighbours(&mut self.ring, |Step { way: [dx, dy], .. }| {
            let crossed = ((x % SIDE + dx) & SIDE) | ((y % SIDE + dy) & SIDE) << 1;
            (near[crossed as usize / SIDE as usize], tiles.address([x + dx, y + dy]))
        });
    }
}

/// Solves the new neighbours of a node. `at` finds the nodes up to one step from it.
///
/// Most nodes have exactly one, on any side, so a loop over a mask is better predicted than a
/// branch for each side.
#[inline(always)]
fn solve_neighbours<'t>(ring: &mut Ring, at: impl Fn(Step) -> (&'t Tile, Address)) {
    let distance_at = |step| {
        let (tile, address) = at(step);
        tile.distance[address as usize % NODES].load(Relaxed)
    };
    let is_new = |side: usize| usize::from(distance_at(SIDES[side].ahead) == UNSEEN) << side;
    let mut new = is_new(0) | is_new(1) | is_new(2) | is_new(3);
    let ours = distance_at(Step::new([0, 0]));
    while new != 0 {
        let side = &SIDES[new.trailing_zeros() as usize % SIDES.len()];
        new &= new - 1;
        // Two neighbours with a wall between them lie on different ways, and don't add up.
        let beside = |[between, flank]: [Step; 2]| {
            select_unpredictable(distance_at(between) == NO_ROOM, NO_ROOM, distance_at(flank))
        };
        let (before, after) = (beside(side.before), beside(side.after));
        let lag = lag(ours, before.min(after));
        let distance = ours + u32::from(RISES[lag as usize]);
        let (tile, address) = at(side.ahead);
        tile.distance[address as usize % NODES].store(distance, Relaxed);
        tile.heading[address as usize % NODES]
            .store(heading(lag, side.back, before < after), Relaxed);
        ring.push(address, distance);
    }
}

/// Whether each node of a tile has all its neighbours in that tile.
static IS_INNER: [bool; NODES] = {
    let mut is_inner = [false; NODES];
    let mut index = SIDE;
    while index < SIDE * (SIDE - 1) {
        is_inner[index as usize] = (index + 1) % SIDE > 1;
        index += 1;
    }
    is_inner
};

/// The way to a neighbouring node.
#[derive(Clone, Copy)]
struct Step {
    way: [i32; 2],
    /// The difference of their indices within one tile.
    index: i32,
}

impl Step {
    const fn new(way: [i32; 2]) -> Self {
        Self { way, index: way[1] * SIDE + way[0] }
    }
}

/// What solving the neighbour on one side of a node reads and writes.
struct Side {
    ahead: Step,
    /// The nodes beside ours and beside the neighbour, where the other coordinate is lower.
    before: [Step; 2],
    after: [Step; 2],
    /// The way back, as [`heading`] names it.
    back: u16,
}

impl Side {
    const fn new([dx, dy]: [i32; 2]) -> Self {
        let [ax, ay] = [dy.abs(), dx.abs()];
        Self {
            ahead: Step::new([dx, dy]),
            before: [Step::new([-ax, -ay]), Step::new([dx - ax, dy - ay])],
            after: [Step::new([ax, ay]), Step::new([dx + ax, dy + ay])],
            back: (dy != 0) as u16 * 2 + (dx + dy > 0) as u16,
        }
    }
}

const SIDES: [Side; 4] =
    [Side::new([1, 0]), Side::new([-1, 0]), Side::new([0, 1]), Side::new([0, -1])];

/// The nodes that are solved but not yet taken, by distance.
struct Ring {
    buckets: [Vec<Address>; BUCKETS],
    /// A bit for each bucket that holds nodes.
    occupied: u64,
}

impl Ring {
    #[inline(always)]
    fn push(&mut self, node: Address, distance: u32) {
        let place = (distance / BUCKET) as usize % BUCKETS;
        self.buckets[place].push(node);
        self.occupied |= 1 << place;
    }
}

/// What tiles are made from.
struct Ground {
    room: Arc<BitGrid>,
    sight: Sight,
    made: u32,
}

impl Ground {
    /// The tile of `node`, made if need be.
    #[inline(always)]
    fn tile<'t>(&mut self, tiles: &'t Tiles, node: Cell) -> &'t Tile {
        let slot = tiles.slot(node).filter(|_| self.room.contains(node));
        let Some(slot) = slot else { return &OUTSIDE };
        slot.get_or_init(|| {
            self.made += 1;
            tiles.make(&self.room, &self.sight, node)
        })
    }
}

/// Stands for every tile beyond the map. It has no room, so it is never written.
static OUTSIDE: Tile = Tile::without_room();
