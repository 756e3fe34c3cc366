//! Fast marching in integers: the distance of every node from a target, at any angle.
//!
//! Nodes are taken in order of distance from a ring of narrow buckets. A node is solved once,
//! when its nearest neighbour is taken: by then its nearest neighbour on the other axis has been
//! solved too. The work can stop after any node, and is measured in *levels* of distance.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::sight::Sight;
use super::tiles::{NO_ROOM, RISES, SIDE, STEP, Tile, Tiles, UNSEEN, heading};
use crate::map::BitGrid;
use crate::nav::geometry::Cell;

/// The distance that one level adds.
pub(super) const LEVEL: u32 = 2 * STEP;

/// The distances that share a bucket. The ring spans more than the longest step.
const BUCKET: u32 = STEP / 32;
const BUCKETS: usize = 64;

/// What making a tile costs, in nodes.
const TILE_COST: u32 = 64;

/// What a field holds besides its tiles and levels, at most: a slot for each tile, and the ring.
const SLOT_BYTES: u64 = 16;
const RING_BYTES: u64 = 16 << 10;

/// The totals when every node nearer than the end of a level has been taken.
#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    pub(super) cost: u32,
    pub(super) tiles: u32,
}

pub(super) struct Marcher {
    room: Arc<BitGrid>,
    sight: Sight,
    ring: [Vec<[u16; 2]>; BUCKETS],
    /// A bit for each bucket that holds nodes.
    occupied: u64,
    /// The bucket that is being emptied, counted from distance 0.
    bucket: u32,
    totals: Level,
    levels: Vec<Level>,
}

impl Marcher {
    /// `source` has room. Also gives the cost of setting up, in nodes.
    pub(super) fn new(room: Arc<BitGrid>, source: Cell, tiles: &Tiles) -> (Self, u32) {
        let (sight, cost) = Sight::new(&room, source);
        let cost = cost + TILE_COST + Tiles::count(&room) / 16;
        let (ring, totals) = ([const { Vec::new() }; BUCKETS], Level::default());
        let mut marcher =
            Self { room, sight, ring, occupied: 0, bucket: 0, totals, levels: vec![] };
        if let Some(tile) = marcher.tile(tiles, source) {
            tile.distance[Tile::index(source)].store(0, Relaxed);
            marcher.queue(source, 0);
        }
        (marcher, cost)
    }

    /// The most that a field of `room` can hold, its sight aside.
    pub(super) fn most_bytes(room: &BitGrid) -> u64 {
        u64::from(Tiles::count(room)) * 2 * Tile::BYTES + RING_BYTES
    }

    /// The memory held once `levels` are finished, the same on every platform.
    pub(super) fn bytes(&self, levels: usize) -> u64 {
        let tiles = self.levels[..levels].last().map_or(1, |level| level.tiles);
        let slots = u64::from(Tiles::count(&self.room)) * SLOT_BYTES;
        u64::from(tiles) * Tile::BYTES + levels as u64 * 8 + slots + self.sight.bytes() + RING_BYTES
    }

    /// Whether the field is whole after so many levels.
    pub(super) fn ends_after(&self, levels: usize) -> bool {
        self.occupied == 0 && levels == self.levels.len()
    }

    /// The totals of level `index`, if they cost no more than `limit`. Works as far as needed.
    pub(super) fn level(&mut self, tiles: &Tiles, index: usize, limit: u32) -> Option<Level> {
        while self.levels.len() <= index && self.occupied != 0 && self.totals.cost <= limit {
            self.empty_bucket(tiles, limit);
        }
        self.levels.get(index).copied().filter(|level| level.cost <= limit)
    }

    fn empty_bucket(&mut self, tiles: &Tiles, limit: u32) {
        let place = self.bucket as usize % BUCKETS;
        let mut nodes = std::mem::take(&mut self.ring[place]);
        while self.totals.cost <= limit
            && let Some(node) = nodes.pop()
        {
            self.totals.cost += 1;
            self.take(tiles, node.map(i32::from));
        }
        self.ring[place] = nodes;
        if self.ring[place].is_empty() {
            self.occupied &= !(1 << place);
            self.bucket += self.occupied.rotate_right(place as u32).trailing_zeros();
            if self.occupied == 0 || (self.bucket * BUCKET / LEVEL) as usize > self.levels.len() {
                self.levels.push(self.totals);
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, tiles: &Tiles, node @ [x, y]: Cell) {
        let inner = |v: i32| (1..SIDE - 1).contains(&(v % SIDE));
        let Some(tile) = tiles.tile(node) else { return };
        if inner(x) && inner(y) {
            let index = Tile::index(node) as i32;
            self.solve_neighbours(node, |[dx, dy]| (tile, (index + dy * SIDE + dx) as usize));
        } else {
            self.take_on_edge(tiles, tile, node);
        }
    }

    fn take_on_edge(&mut self, tiles: &Tiles, own: &Tile, [x, y]: Cell) {
        let side = |v: i32| if v % SIDE == 0 { -1 } else { i32::from(v % SIDE == SIDE - 1) };
        let (sx, sy) = (side(x), side(y));
        let mut beyond = |dx, dy| self.tile(tiles, [x + dx, y + dy]).unwrap_or(&OUTSIDE);
        let near = [[own, beyond(sx, 0)], [beyond(0, sy), beyond(sx, sy)]];
        self.solve_neighbours([x, y], |[dx, dy]| {
            let tile = near[usize::from(dy != 0 && dy == sy)][usize::from(dx != 0 && dx == sx)];
            (tile, Tile::index([x + dx, y + dy]))
        });
    }

    /// `at` finds the nodes up to one step from `node`.
    #[inline(always)]
    fn solve_neighbours<'t>(&mut self, node: Cell, at: impl Fn([i32; 2]) -> (&'t Tile, usize)) {
        self.solve::<0, 1>(node, &at);
        self.solve::<0, -1>(node, &at);
        self.solve::<1, 1>(node, &at);
        self.solve::<1, -1>(node, &at);
    }

    /// Solves the neighbour that lies `SIGN` along `AXIS` from `node`, if it is new.
    #[inline(always)]
    fn solve<'t, const AXIS: usize, const SIGN: i32>(
        &mut self,
        node: Cell,
        at: &impl Fn([i32; 2]) -> (&'t Tile, usize),
    ) {
        let step = |along: i32, aside: i32| if AXIS == 0 { [along, aside] } else { [aside, along] };
        let distance_at = |along, aside| {
            let (tile, index) = at(step(along, aside));
            tile.distance[index].load(Relaxed)
        };
        if distance_at(SIGN, 0) != UNSEEN {
            return;
        }
        // Two neighbours with a wall between them lie on different ways, and don't add up.
        let beside = |aside| {
            if distance_at(0, aside) == NO_ROOM { NO_ROOM } else { distance_at(SIGN, aside) }
        };
        let (before, after) = (beside(-1), beside(1));
        let (ours, theirs) = (distance_at(0, 0), before.min(after));
        let lag = theirs.saturating_sub(ours).min(STEP);
        let distance = ours + u32::from(RISES[lag as usize]);
        let (tile, index) = at(step(SIGN, 0));
        tile.distance[index].store(distance, Relaxed);
        tile.heading[index].store(heading(lag, AXIS, SIGN > 0, before < after), Relaxed);
        let [dx, dy] = step(SIGN, 0);
        self.queue([node[0] + dx, node[1] + dy], distance);
    }

    #[inline(always)]
    fn queue(&mut self, node: Cell, distance: u32) {
        let place = (distance / BUCKET) as usize % BUCKETS;
        self.ring[place].push(node.map(|v| v as u16));
        self.occupied |= 1 << place;
    }

    /// The tile of `node`, made if need be; `None` outside the map's tiles.
    #[inline]
    fn tile<'t>(&mut self, tiles: &'t Tiles, node: Cell) -> Option<&'t Tile> {
        let tile = tiles.slot(node)?.get_or_init(|| {
            self.totals.tiles += 1;
            self.totals.cost += TILE_COST;
            Tile::new(&self.room, &self.sight, node)
        });
        Some(tile)
    }
}

/// Stands for every tile beyond the map. It has no room, so it is never written.
static OUTSIDE: Tile = Tile::without_room();
