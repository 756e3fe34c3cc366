//! The walls as they stand now, and what follows from them.

use std::fmt;
use std::sync::{Arc, OnceLock};

use lockstride_math::{Fx, Vec2};

use super::clearance::Clearance;
use super::field::TilePool;
use super::geometry::{Area, Cell, ONE, Point, Size, narrow, onto, to_point, to_position};
use super::mixed::{Chart, Going, MOST_LANDMARKS, Nodes, Paces};
use super::ray;
use super::regions::Regions;
use super::room::Room;
use crate::class::{Mobility, MoveClass};
use crate::map::{BitGrid, ByteGrid, Map};

/// How many cells away a unit looks for room. It looks on every step, so this bounds a step's cost.
const WAY_OUT_REACH: i32 = 128;

/// A map with the edits made to it since. Clones share their data until one of them is edited.
///
/// ```
/// use lockstride_math::{Fx, Vec2};
/// use lockstride_world::{map::Map, nav::Terrain};
///
/// let mut terrain = Terrain::new(&Map::from_fn(20, 10, |_, _| true)?);
/// terrain.block([10, 0, 11, 8]);
/// let (west, east) = (Vec2::from_ints(2, 5), Vec2::from_ints(18, 5));
/// assert_eq!(terrain.ray(west, east), Some(Vec2::from_ints(10, 5)));
/// // The gap that is left is two cells wide.
/// assert!(terrain.connected(west, east, Fx::ONE));
/// assert!(!terrain.connected(west, east, Fx::from_int(2)));
/// # Ok::<(), lockstride_world::map::MapError>(())
/// ```
#[derive(Clone)]
pub struct Terrain {
    open: Arc<BitGrid>,
    kinds: ByteGrid,
    elevations: ByteGrid,
    clearance: Clearance,
    /// One for each size, made when first needed.
    layers: Arc<[OnceLock<Layer>; Size::MAX]>,
    tile_pool: TilePool,
    /// Those of its class, if it has one that is ever slowed.
    paces: Option<Arc<Paces>>,
    landmarks: u8,
    /// On mixed ground, one for each size, made when first needed.
    charts: Arc<[OnceLock<Box<Chart>>; Size::MAX]>,
}

impl Terrain {
    /// The terrain of a map that has not been edited.
    pub fn new(map: &Map) -> Self {
        Self::from_grids(Arc::clone(map.bits()), map.kinds().clone(), map.elevations().clone())
    }

    /// A copy as units of `class` find it: the cells that it forbids, or that are too steep for it,
    /// are walls, and paths and fields across it take the quickest way.
    #[must_use]
    pub fn for_class(&self, class: &MoveClass) -> Self {
        self.for_mobility(&class.0)
    }

    /// Makes a [`Pathfinder`](super::Pathfinder) several times as fast on mixed ground, by measuring
    /// the way from everywhere to `count` landmarks, 8 at most. That takes about as long as
    /// `count` searches across the whole map, and 16 bytes a cell. It is done at the first search for
    /// each size of unit, and again after an edit. Another of the nearly equal paths may be found.
    #[must_use]
    pub fn with_landmarks(self, count: u8) -> Self {
        Self { landmarks: count.min(MOST_LANDMARKS as u8), charts: Arc::default(), ..self }
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> u32 {
        self.open.width() as u32
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> u32 {
        self.open.height() as u32
    }

    /// Whether a cell is wall. Everything outside the map is.
    #[inline]
    pub fn is_wall(&self, x: i32, y: i32) -> bool {
        !self.open.get([x, y])
    }

    /// A cell's kind, and 0 outside the map.
    #[inline]
    pub fn kind(&self, x: i32, y: i32) -> u8 {
        self.kinds.get([x, y])
    }

    /// A cell's height, and 0 outside the map.
    #[inline]
    pub fn elevation(&self, x: i32, y: i32) -> u8 {
        self.elevations.get([x, y])
    }

    /// Turns the cells `x0 <= x < x1`, `y0 <= y < y1` into wall, and says whether any was open.
    pub fn block(&mut self, [x0, y0, x1, y1]: [i32; 4]) -> bool {
        self.edit(Area { min: [x0, y0], end: [x1, y1] }, false, |_, _| {}).is_some()
    }

    /// Turns such cells into ground, as far as they lie on the map, and says whether any was wall.
    pub fn open(&mut self, [x0, y0, x1, y1]: [i32; 4]) -> bool {
        self.edit(Area { min: [x0, y0], end: [x1, y1] }, true, |_, _| {}).is_some()
    }

    /// Where the line from `from` to `to` first meets a wall. Touching a wall's corner counts.
    pub fn ray(&self, from: Vec2, to: Vec2) -> Option<Vec2> {
        let (from, to) = (to_point(from), to_point(shortened(from, to)));
        ray::entry(&self.open, from, to).map(|share| to_position(share.between(from, to)))
    }

    /// Whether the line from `from` to `to` meets no wall.
    pub fn line_of_sight(&self, from: Vec2, to: Vec2) -> bool {
        self.ray(from, to).is_none()
    }

    /// Whether a disc can slide straight from `from` to `to` without overlapping a wall.
    pub fn can_walk(&self, from: Vec2, to: Vec2, radius: Fx) -> bool {
        self.disc_passes(to_point(from), to_point(to), narrow(radius))
    }

    /// Whether a unit at `from` can get to `to` by any way. It takes no search.
    pub fn connected(&self, from: Vec2, to: Vec2, radius: Fx) -> bool {
        let size = Size::of(narrow(radius));
        let (layer, goal) = (self.layer(size), size.node(to_point(to)));
        layer.room.rows.get(goal)
            && self.region(to_point(from), size) == Some(layer.regions.of(goal))
    }

    /// A byte for each cell, at `y * width + x`, and three spare ones: 0 for a wall, otherwise
    /// the number of king's moves to the nearest wall, at most 15.
    #[inline]
    pub(crate) fn clearance(&self) -> &[u8] {
        self.clearance.cells()
    }

    /// That of the cell of a position on the map.
    #[inline]
    pub(crate) fn clearance_at(&self, [x, y]: Point) -> u8 {
        self.clearance()[((y >> 16) * self.width() as i32 + (x >> 16)) as usize]
    }

    /// The largest position on the map.
    pub(crate) fn last_point(&self) -> Point {
        [self.width(), self.height()].map(|cells| ((cells as i32) << 16) - 1)
    }

    /// The share of the way, out of 65,536, at which a point enters a wall.
    pub(crate) fn first_wall(&self, from: Point, to: Point) -> Option<u32> {
        ray::first_wall(&self.open, from, to)
    }

    pub(crate) fn disc_passes(&self, from: Point, to: Point, radius: i32) -> bool {
        ray::disc_passes(&self.open, from, to, radius)
    }

    /// The nearest spot where a unit fits; `None` if there is none within [`WAY_OUT_REACH`].
    pub(crate) fn way_out(&self, point: Point, size: Size) -> Option<Point> {
        self.locate_within(point, size, WAY_OUT_REACH).map(|node| size.centre(node))
    }

    /// Units of one size can reach each other if their regions are equal. The numbers hold until
    /// the next edit.
    pub(crate) fn region(&self, point: Point, size: Size) -> Option<u32> {
        self.locate(point, size).map(|node| self.layer(size).regions.of(node))
    }

    pub(crate) fn from_bits(open: Arc<BitGrid>) -> Self {
        let zeros = ByteGrid::zeros(open.width(), open.height());
        Self::from_grids(open, zeros.clone(), zeros)
    }

    /// The same kinds and heights with other walls.
    pub(crate) fn with_walls(&self, open: Arc<BitGrid>) -> Self {
        Self::from_grids(open, self.kinds.clone(), self.elevations.clone())
    }

    pub(crate) fn for_mobility(&self, class: &Mobility) -> Self {
        let may_be_steep = class.max_slope < u8::MAX && !self.is_level();
        let walls = if may_be_steep || self.kinds.values().any(|kind| class.share(kind) == 0) {
            let (width, height) = (self.open.width(), self.open.height());
            self.with_walls(Arc::new(BitGrid::from_fn(width, height, |x, y| {
                self.admits(class, [x, y])
            })))
        } else {
            self.clone()
        };
        let paces = class.is_slowed().then(|| Arc::new(Paces::new(class, &self.kinds)));
        Self { paces, ..walls }.with_landmarks(self.landmarks)
    }

    /// The paces of the cells, unless all are crossed at full speed.
    #[inline]
    pub(crate) fn going(&self) -> Option<Going<'_>> {
        self.paces.as_deref().map(|paces| Going { paces, kinds: &self.kinds })
    }

    /// The same, unless all are crossed at one speed.
    #[inline]
    pub(crate) fn mixed(&self) -> Option<Going<'_>> {
        self.going().filter(|it| it.paces.differ())
    }

    /// None unless the ground is mixed.
    pub(crate) fn chart(&self, size: Size) -> Option<&Chart> {
        let (going, Layer { room, regions }) = (self.mixed()?, self.layer(size));
        let nodes = Nodes { going, room: &room.rows, first: size.centre([0, 0]), pitch: ONE };
        let chart = || Box::new(Chart::new(&nodes, regions, self.landmarks.into()));
        Some(self.charts[size.cells() as usize - 1].get_or_init(chart))
    }

    /// Whether a cell is open, of a kind that `class` crosses, and not too steep for it.
    #[inline]
    pub(crate) fn admits(&self, class: &Mobility, cell @ [x, y]: Cell) -> bool {
        let is_steep = || {
            let lowest = self.elevations.get(cell).saturating_sub(class.max_slope);
            lowest > 0
                && [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]]
                    .into_iter()
                    .any(|side| self.open.contains(side) && self.elevations.get(side) < lowest)
        };
        self.open.get(cell) && class.share(self.kinds.get(cell)) > 0 && !is_steep()
    }

    /// Whether every cell is at elevation 0.
    #[inline]
    pub(crate) fn is_level(&self) -> bool {
        self.elevations.is_zero()
    }

    #[inline]
    pub(crate) fn kinds(&self) -> &ByteGrid {
        &self.kinds
    }

    pub(crate) fn set_kinds(&mut self, kinds: &ByteGrid) {
        self.kinds = kinds.clone();
        self.paces = self.paces.take().map(|it| Arc::new(Paces::new(it.class(), kinds)));
        self.charts = Arc::default();
    }

    fn from_grids(open: Arc<BitGrid>, kinds: ByteGrid, elevations: ByteGrid) -> Self {
        Self {
            clearance: Clearance::new(&open),
            open,
            kinds,
            elevations,
            layers: Arc::default(),
            tile_pool: TilePool::default(),
            paces: None,
            landmarks: 0,
            charts: Arc::default(),
        }
    }

    pub(crate) fn tile_pool(&self) -> &TilePool {
        &self.tile_pool
    }

    pub(crate) fn bits(&self) -> &Arc<BitGrid> {
        &self.open
    }

    #[inline]
    pub(crate) fn layer(&self, size: Size) -> &Layer {
        self.layers[size.cells() as usize - 1].get_or_init(|| {
            let room = Room::new(&self.open, size);
            Layer { regions: Regions::new(&room.rows), room }
        })
    }

    /// The node that a unit at `point` sets out from.
    #[inline]
    pub(crate) fn locate(&self, point: Point, size: Size) -> Option<Cell> {
        self.locate_within(point, size, Map::MAX_SIDE as i32)
    }

    #[inline]
    fn locate_within(&self, point: Point, size: Size, reach: i32) -> Option<Cell> {
        let (Layer { room, regions }, node) = (self.layer(size), size.node(point));
        if room.rows.get(node) {
            Some(node)
        } else if regions.is_empty() {
            None
        } else {
            room.nearest_in_sight(&self.open, point).or_else(|| room.nearest(point, reach))
        }
    }

    /// How near to `goal` a unit at `from` can get; `None` if it fits nowhere.
    pub(crate) fn plan(&self, from: Point, goal: Point, radius: i32) -> Option<Plan> {
        let size = Size::of(radius);
        let (Layer { room, regions }, goal) = (self.layer(size), onto(&self.open, goal));
        let (start, aim) = (self.locate(from, size)?, size.node(goal));
        let reached = room.rows.get(aim) && regions.of(aim) == regions.of(start);
        let (end, cost) = if reached { (aim, 0) } else { regions.nearest(start, goal, size) };
        Some(Plan { start, target: room.standpoint(&self.open, end, goal, radius), cost })
    }

    /// Sets the cells of `area`, telling `flipped` the place and the bits of each word that
    /// changes. Gives the area within the map, if anything changed.
    pub(crate) fn edit(
        &mut self,
        area: Area,
        open: bool,
        mut flipped: impl FnMut([i32; 2], u64),
    ) -> Option<Area> {
        let area = area.within(&self.open);
        area.ys().find_map(|y| self.open.first(y, area.xs(), !open))?;
        let cells = Arc::make_mut(&mut self.open);
        for y in area.ys() {
            for word in BitGrid::words_of(area.xs()) {
                let bits = &mut cells.row_mut(y)[word as usize];
                let flips = BitGrid::mask(word, area.xs()) & if open { !*bits } else { *bits };
                if flips != 0 {
                    *bits ^= flips;
                    flipped([word, y], flips);
                }
            }
        }
        self.follow_edit(area);
        Some(area)
    }

    /// Asks anew whether each cell of `area`, which is on the map, is open. Says whether any changed.
    pub(crate) fn rewrite(&mut self, area: Area, is_open: &dyn Fn(Cell) -> bool) -> bool {
        let flips: Vec<_> = area.cells().filter(|&it| is_open(it) != self.open.get(it)).collect();
        if flips.is_empty() {
            return false;
        }
        let cells = Arc::make_mut(&mut self.open);
        for [x, y] in flips {
            cells.row_mut(y)[x as usize / 64] ^= 1 << (x % 64);
        }
        self.follow_edit(area);
        true
    }

    fn follow_edit(&mut self, area: Area) {
        self.clearance.update(&self.open, area);
        self.charts = Arc::default();
        for layer in Arc::make_mut(&mut self.layers).iter_mut().filter_map(OnceLock::get_mut) {
            let nodes = layer.room.update(&self.open, area);
            layer.regions.update(&layer.room.rows, nodes);
        }
    }
}

/// Brings the end of a line that is longer than any map near enough to be a [`Point`].
fn shortened(from: Vec2, to: Vec2) -> Vec2 {
    let (way, most) = (to - from, Fx::from_int(4 * Map::MAX_SIDE as i32));
    let span = way.x.abs().max(way.y.abs());
    if span <= most {
        to
    } else {
        from + Vec2::new(way.x.mul_div(most, span), way.y.mul_div(most, span))
    }
}

/// A single wall cell: what a deserialised world stands on until it is given its map.
pub(crate) fn placeholder() -> Terrain {
    Terrain::from_bits(Arc::new(BitGrid::clear(1, 1)))
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Terrain({} x {})", self.width(), self.height())
    }
}

/// The terrain as units of one size find it.
#[derive(Clone)]
pub(crate) struct Layer {
    pub(crate) room: Room,
    pub(crate) regions: Regions,
}

/// The two ends of a way that is known to exist.
pub(crate) struct Plan {
    pub(crate) start: Cell,
    /// The goal, or the nearest spot to it that can be reached.
    pub(crate) target: Point,
    /// What finding the target cost, in nodes.
    pub(crate) cost: u32,
}
