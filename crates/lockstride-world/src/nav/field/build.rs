//! One field for one version of the terrain, grown as far as it has been paid for.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::march::{LEVEL, Marcher};
use super::tiles::{STEP, TilePool, Tiles};
use crate::map::BitGrid;
use crate::nav::geometry::{Area, Cell, Point, Size, distance_squared};
use crate::nav::terrain::Terrain;

/// Counts the words of cells that edits have changed.
pub(crate) type Version = u64;

/// An edit of more nodes is taken to touch a field if it is near enough, without looking at each.
const MOST_NODES_CHECKED: usize = 1024;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Build {
    pub(crate) version: Version,
    pub(crate) target: Point,
    /// The nodes of budget that it has had.
    paid: u32,
    /// The reach up to which the edits since `version` make no difference.
    valid_to: u32,
    #[serde(skip)]
    grown: Grown,
}

/// What follows from a build's version, target and payment.
#[derive(Clone, Default)]
struct Grown {
    content: Option<Arc<Content>>,
    levels: u32,
    whole: bool,
    bytes: u64,
}

/// Shared by the clones of a world, and grown as far as the foremost of them.
struct Content {
    tiles: Tiles,
    marcher: Mutex<Marcher>,
}

impl Build {
    /// Also gives the cost of setting up, in nodes.
    pub(crate) fn new(
        terrain: &Terrain,
        version: Version,
        target: Point,
        size: Size,
    ) -> (Self, u32) {
        let grown = Grown::default();
        let mut build = Self { version, target, paid: 0, valid_to: u32::MAX, grown };
        let cost = build.attach(size, &terrain.layer(size).room.rows, terrain.tile_pool());
        (build, cost)
    }

    /// Makes the content, as far as it is paid for. The target's node has room.
    pub(crate) fn attach(&mut self, size: Size, room: &Arc<BitGrid>, pool: &TilePool) -> u32 {
        let tiles = Tiles::new(room, pool);
        let (marcher, cost) = Marcher::new(Arc::clone(room), size.node(self.target), &tiles);
        let bytes = marcher.bytes(0);
        let content = Some(Arc::new(Content { tiles, marcher: Mutex::new(marcher) }));
        self.grown = Grown { content, bytes, ..Grown::default() };
        self.grow(0, |_| false);
        cost
    }

    #[inline]
    pub(crate) fn tiles(&self) -> Option<&Tiles> {
        self.grown.content.as_ref().map(|content| &content.tiles)
    }

    /// Every node nearer to the target than this is known, and no other.
    #[inline]
    pub(crate) fn reach(&self) -> u32 {
        self.grown.levels * LEVEL
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.grown.whole
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.grown.bytes
    }

    pub(crate) fn is_outdated(&self) -> bool {
        self.reach() >= self.valid_to
    }

    pub(crate) fn outdate(&mut self) {
        self.valid_to = 0;
    }

    /// Whether the field reaches `margin` farther than `node`.
    pub(crate) fn covers(&self, node: Cell, margin: u32) -> bool {
        self.tiles().is_some_and(|tiles| tiles.distance(node) < self.reach().saturating_sub(margin))
    }

    /// Grows a level at a time until it is `enough`, whole or out of `nodes`. Gives the nodes spent.
    pub(crate) fn grow(&mut self, nodes: u32, enough: impl Fn(&Self) -> bool) -> u32 {
        let Some(content) = self.grown.content.clone() else { return 0 };
        let mut marcher = content.marcher.lock().unwrap_or_else(PoisonError::into_inner);
        let (before, limit) = (self.paid, self.paid.saturating_add(nodes));
        while !self.is_whole() && !enough(self) {
            let index = self.grown.levels as usize;
            let Some(level) = marcher.level(&content.tiles, index, limit) else {
                self.paid = limit;
                break;
            };
            self.paid = self.paid.max(level.cost);
            self.grown.levels += 1;
            self.grown.whole = marcher.ends_after(index + 1);
            self.grown.bytes = marcher.bytes(index + 1);
        }
        self.paid - before
    }

    /// Notes that the room of the nodes within `near`, but not on its rim, may have changed.
    pub(crate) fn edited(&mut self, near: Area, size: Size) {
        let source = size.node(self.target);
        let least = distance_squared(source, near.nearest(source)).isqrt() as u32 * STEP;
        let untouched = least < self.reach()
            && near.count() <= MOST_NODES_CHECKED
            && !near.cells().any(|node| self.covers(node, 0));
        self.valid_to = self.valid_to.min(if untouched { self.reach() + 1 } else { least });
    }
}
