//! A field's distances and directions, in tiles that are made as the field reaches them.
//!
//! A node's values are written once and follow from the terrain and the target alone. So the
//! clones of a world share the tiles while one of them adds more, hence the atomics: each reads
//! only the nodes within its own reach, which it learnt under the marcher's lock.

use std::sync::atomic::{AtomicU16, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::sight::Sight;
use crate::map::BitGrid;
use crate::nav::geometry::Cell;

/// One cell of distance.
pub(crate) const STEP: u32 = 1024;

/// Nodes whose distances differ by less than this are taken in any order.
pub(crate) const BUCKET: u32 = STEP / 16;

/// The distance of a node with room that the field has not come to.
pub(crate) const UNSEEN: u32 = u32::MAX;

/// The distance of a node without room.
pub(crate) const NO_ROOM: u32 = u32::MAX - 1;

/// The length of a direction.
pub(crate) const UNIT: i64 = 1 << 14;

pub(crate) const SIDE: i32 = 32;
pub(crate) const NODES: usize = (SIDE * SIDE) as usize;

pub(crate) struct Tile {
    pub(crate) distance: [AtomicU32; NODES],
    /// Indices into [`DIRECTIONS`].
    pub(crate) heading: [AtomicU16; NODES],
    /// A bit for each node that has the target in sight.
    pub(crate) in_sight: [u32; SIDE as usize],
}

impl Tile {
    pub(crate) const BYTES: u64 = 6 * NODES as u64 + 4 * SIDE as u64;

    pub(crate) const fn without_room() -> Self {
        Self {
            distance: [const { AtomicU32::new(NO_ROOM) }; NODES],
            heading: [const { AtomicU16::new(0) }; NODES],
            in_sight: [0; SIDE as usize],
        }
    }

    /// Makes this the tile that holds `node`, a node of the map. A heading is written together
    /// with its distance, so old ones may stay.
    fn reset(&mut self, room: &BitGrid, sight: &Sight, node: Cell) {
        let [left, top] = node.map(|v| v & !(SIDE - 1));
        let (word, shift) = (left / 64, left % 64);
        for (y, row) in (top..).zip(self.distance.chunks_exact_mut(SIDE as usize)) {
            let bits = (room.row(y.min(room.height()))[word as usize] >> shift) as u32;
            for (x, distance) in row.iter_mut().enumerate() {
                *distance.get_mut() = if bits & 1 << x == 0 { NO_ROOM } else { UNSEEN };
            }
        }
        self.in_sight.fill(0);
        for (y, xs) in sight.runs_in(top..top + SIDE) {
            self.in_sight[(y - top) as usize] |= (BitGrid::mask(word, xs.clone()) >> shift) as u32;
        }
    }

    #[inline]
    pub(crate) fn index([x, y]: Cell) -> usize {
        ((y & (SIDE - 1)) * SIDE + (x & (SIDE - 1))) as usize
    }
}

/// A node's slot times [`NODES`], plus its index in the tile.
pub(crate) type Address = u32;

pub(crate) struct Tiles {
    /// A row of slots holds 2 to this power.
    row_shift: u32,
    slots: Box<[OnceLock<Box<Tile>>]>,
    pool: TilePool,
}

impl Tiles {
    pub(crate) fn new(room: &BitGrid, pool: &TilePool) -> Self {
        let slots = (0..Self::count(room)).map(|_| OnceLock::new()).collect();
        Self { row_shift: row_shift(room), slots, pool: pool.clone() }
    }

    /// A new tile for the slot of `node`.
    pub(crate) fn make(&self, room: &BitGrid, sight: &Sight, node: Cell) -> Box<Tile> {
        let mut tile = self.pool.take();
        tile.reset(room, sight, node);
        tile
    }

    /// The number of slots.
    pub(crate) fn count(room: &BitGrid) -> u32 {
        (room.height() as u32).div_ceil(SIDE as u32) << row_shift(room)
    }

    /// For a node outside the slots, only the index in the tile is right.
    #[inline]
    pub(crate) fn address(&self, node @ [x, y]: Cell) -> Address {
        let slot = (y >> SIDE.ilog2() << self.row_shift) | x >> SIDE.ilog2();
        (slot as u32) << NODES.ilog2() | Tile::index(node) as u32
    }

    #[inline]
    pub(crate) fn cell(&self, address: Address) -> Cell {
        let (slot, index) = ((address / NODES as u32) as i32, (address % NODES as u32) as i32);
        let (column, row) = (slot & ((1 << self.row_shift) - 1), slot >> self.row_shift);
        [column * SIDE + index % SIDE, row * SIDE + index / SIDE]
    }

    #[inline]
    pub(crate) fn holding(&self, address: Address) -> Option<&Tile> {
        self.slots.get(address as usize / NODES)?.get().map(Box::as_ref)
    }

    #[inline]
    pub(crate) fn slot(&self, [x, y]: Cell) -> Option<&OnceLock<Box<Tile>>> {
        let (column, row) = (x as u32 / SIDE as u32, u32::from(y as u16) / SIDE as u32);
        let in_row = column >> self.row_shift == 0;
        self.slots.get((row << self.row_shift | column) as usize).filter(|_| in_row)
    }

    #[inline]
    pub(crate) fn tile(&self, node: Cell) -> Option<&Tile> {
        self.slot(node)?.get().map(Box::as_ref)
    }

    pub(crate) fn distance(&self, node: Cell) -> u32 {
        self.tile(node).map_or(UNSEEN, |tile| tile.distance[Tile::index(node)].load(Relaxed))
    }
}

impl Drop for Tiles {
    fn drop(&mut self) {
        self.pool.give(self.slots.iter_mut().filter_map(OnceLock::take));
    }
}

fn row_shift(room: &BitGrid) -> u32 {
    (room.width() as u32).div_ceil(SIDE as u32).next_power_of_two().ilog2()
}

/// How much farther from the target a node's neighbour on the other axis is than the one that it
/// is solved from, plus one [`BUCKET`]. From a step on, that neighbour makes no difference.
#[inline(always)]
pub(crate) fn lag(solved_from: u32, other: u32) -> u32 {
    (other.min(solved_from + STEP) + BUCKET).saturating_sub(solved_from)
}

/// Solves the eikonal equation for a node: its slopes down to the two neighbours, out of `one`.
const fn slopes(lag: u32, one: i64) -> [i64; 2] {
    let lag = (lag as i64 - BUCKET as i64) * one / STEP as i64;
    let main = (2 * lag + (4 * (2 * one * one - lag * lag)).isqrt() + 2) / 4;
    [main, main - lag]
}

/// For each [`lag`], how much farther a node is than the neighbour that it is solved from.
pub(crate) static RISES: [u16; (STEP + BUCKET) as usize + 1] = {
    let mut rises = [0; _];
    let mut lag = 0;
    while lag <= STEP + BUCKET {
        rises[lag as usize] = slopes(lag, STEP as i64)[0] as u16;
        lag += 1;
    }
    rises
};

/// The lags that share a heading.
const HEADING_LAGS: u32 = STEP / 256;

/// Names a direction. `main` is towards the neighbour that the node is solved from: 0 to 3 for
/// +x, -x, +y and -y. Heading 0 is no direction.
#[inline(always)]
pub(crate) fn heading(lag: u32, main: u16, side_negative: bool) -> u16 {
    ((lag + HEADING_LAGS * 3 / 2) / HEADING_LAGS) as u16 * 8 + main * 2 + u16::from(side_negative)
}

/// The unit vector of each heading. The two slopes make one already: that is the equation.
pub(crate) static DIRECTIONS: [[i16; 2]; 4096] = {
    let mut directions = [[0; 2]; _];
    let mut index = 8;
    while index < 8 * ((STEP + BUCKET) / HEADING_LAGS + 2) as usize {
        let [main, side] = slopes((index as u32 / 8 - 1) * HEADING_LAGS, UNIT);
        let axis = index >> 2 & 1;
        directions[index][axis] = (if index & 2 == 0 { main } else { -main }) as i16;
        directions[index][1 - axis] = (if index & 1 == 0 { side } else { -side }) as i16;
        index += 1;
    }
    directions
};

const MOST_TILES: usize = (4 << 20) / Tile::BYTES as usize;

/// Tiles of dropped fields, kept for the next ones: fresh memory would cost a page fault a tile.
/// Clones share them.
#[derive(Clone, Default)]
pub(crate) struct TilePool(Arc<Mutex<Spare>>);

type Spare = Vec<Box<Tile>>;

impl TilePool {
    /// A tile with anything in it.
    pub(crate) fn take(&self) -> Box<Tile> {
        self.lock().pop().unwrap_or_else(|| Box::new(Tile::without_room()))
    }

    pub(crate) fn give(&self, tiles: impl Iterator<Item = Box<Tile>>) {
        let mut spare = self.lock();
        let room = MOST_TILES - spare.len();
        spare.extend(tiles.take(room));
    }

    fn lock(&self) -> MutexGuard<'_, Spare> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
