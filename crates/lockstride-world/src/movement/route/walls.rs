//! The walls as one kind of unit finds them, and the room that they leave each size.

use std::sync::{Arc, OnceLock};

use super::body::{Body, Gauge};
use super::lattice::Lattice;
use super::raster::Raster;
use crate::map::{BitGrid, ByteGrid};
use crate::nav::geometry::{Area, Cell};
use crate::nav::mixed::{Going, Nodes, Sectors};
use crate::nav::regions::Regions;
use crate::nav::room::Room;
use crate::nav::terrain::Layer;
use crate::nav::{Size, Terrain};
use crate::scale::{CELL, Point};

/// How many cells away a unit that stands in a wall looks for room.
const WAY_OUT_REACH: i32 = 128;

/// One version of the walls.
#[derive(Clone)]
pub(crate) struct Walls {
    pub(crate) terrain: Terrain,
    /// For each gauge above the first, made when first needed.
    wide: Arc<[OnceLock<Layer>; Gauge::COUNT]>,
    /// For each gauge, made when first needed on mixed ground.
    sectors: Arc<[OnceLock<Sectors>; Gauge::COUNT]>,
}

impl Walls {
    pub(super) fn new(terrain: Terrain) -> Self {
        Self {
            terrain,
            wide: Arc::new([const { OnceLock::new() }; Gauge::COUNT]),
            sectors: Arc::new([const { OnceLock::new() }; Gauge::COUNT]),
        }
    }

    pub(super) fn lattice(&self, gauge: Gauge) -> Lattice<'_> {
        let (terrain, frame) = (&self.terrain, gauge.frame());
        let layer = match gauge {
            Gauge(1) => terrain.layer(Size::of(1)),
            _ => self.wide[usize::from(gauge.0)].get_or_init(|| {
                let size = [terrain.width(), terrain.height()].map(|it| frame.nodes_in(it as i32));
                layer_of(Raster::of_walls(terrain, frame, size, gauge.radius()).bits)
            }),
        };
        Lattice::new(frame, layer)
    }

    /// Whether a unit can walk straight from one point to another.
    #[inline]
    pub(crate) fn passes(&self, body: Body, from: Point, to: Point) -> bool {
        body.flies || self.terrain.disc_passes(from, to, body.radius - body.radius / 64)
    }

    /// The nodes of a gauge with their paces. None where all ground is alike.
    pub(super) fn mixed_nodes(&self, gauge: Gauge) -> Option<Nodes<'_>> {
        let (going, frame) = (self.terrain.mixed()?, gauge.frame());
        let room = &self.lattice(gauge).room.rows;
        Some(Nodes { going, room, first: frame.centre([0, 0]), pitch: frame.pitch() })
    }

    pub(super) fn sectors(&self, gauge: Gauge) -> &Sectors {
        self.sectors[usize::from(gauge.0)]
            .get_or_init(|| Sectors::new(&self.lattice(gauge).room.rows))
    }

    /// The paces of the cells. None where all ground is alike.
    #[inline]
    pub(crate) fn mixed(&self) -> Option<Going<'_>> {
        self.terrain.mixed()
    }

    /// The node that a point on open ground belongs to, if any with room is in sight close by.
    pub(super) fn node_in_sight(&self, body: Body, at: Point) -> Option<Cell> {
        let lattice = self.lattice(body.gauge);
        let reach = 2 + 2 * body.radius / lattice.frame.pitch();
        lattice.close_by(at, reach, |node| {
            self.terrain.first_wall(at, lattice.frame.centre(node)).is_none()
        })
    }

    /// The node that a unit sets out from.
    pub(super) fn locate(&self, body: Body, at: Point) -> Option<Cell> {
        self.node_in_sight(body, at)
            .or_else(|| self.lattice(body.gauge).nearest_room(at, WAY_OUT_REACH))
    }

    /// Takes kinds that differ from the present ones only in `cells`.
    pub(super) fn set_kinds(&mut self, kinds: &ByteGrid, cells: Area) {
        self.terrain.set_kinds(kinds);
        self.forget_sectors(cells);
    }

    fn forget_sectors(&mut self, cells: Area) {
        if self.terrain.going().is_none() {
            return;
        }
        for (gauge, sectors) in (0..).map(Gauge).zip(Arc::make_mut(&mut self.sectors)) {
            let Some(sectors) = sectors.get_mut() else { continue };
            sectors.forget(gauge.nodes_near(cells));
        }
    }

    /// Asks anew whether each of `cells` is open.
    pub(super) fn rewrite(&mut self, cells: Area, is_open: &dyn Fn(Cell) -> bool) {
        if self.terrain.rewrite(cells, is_open) {
            self.follow_edit(cells);
        }
    }

    pub(super) fn follow_edit(&mut self, cells: Area) {
        self.forget_sectors(cells);
        let Self { terrain, wide, .. } = self;
        for (gauge, layer) in (0..).map(Gauge).zip(Arc::make_mut(wide)) {
            let Some(Layer { room, regions }) = layer.get_mut() else { continue };
            // A wall reaches as far as the necks that its corners make.
            let reach = 2 * gauge.radius() / CELL + 4;
            let cells = cells.grown(reach, reach);
            let nodes = Area { min: cells.min.map(|it| 2 * it), end: cells.end.map(|it| 2 * it) };
            let nodes = nodes.within(&room.rows);
            let frame = gauge.frame().from(nodes.min);
            let patch = Raster::of_walls(terrain, frame, nodes.size(), gauge.radius()).bits;
            let rows = Arc::make_mut(&mut room.rows);
            for [x, y] in nodes.cells() {
                rows.fill(y, x..x + 1, patch.get([x - nodes.min[0], y - nodes.min[1]]));
            }
            Arc::make_mut(&mut room.columns).transpose_from(rows, nodes.xs(), nodes.ys());
            regions.update(rows, nodes);
        }
    }
}

pub(super) fn layer_of(room: BitGrid) -> Layer {
    Layer { regions: Regions::new(&room), room: Room::of_nodes(room) }
}
