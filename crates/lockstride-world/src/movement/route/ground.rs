//! The walls as they stand, and the room that they leave units of each size.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::lattice::{Frame, Lattice};
use super::raster::Raster;
use crate::AttachError;
use crate::error::ensure;
use crate::map::{BitGrid, Map};
use crate::movement::units::{Units, flag};
use crate::nav::geometry::{Area, Cell};
use crate::nav::regions::Regions;
use crate::nav::room::Room;
use crate::nav::terrain::{self, Layer};
use crate::nav::{Size, Terrain};
use crate::scale::{CELL, Point};
use crate::shared::Shared;

/// How many cells away a unit that stands in a wall looks for room.
const WAY_OUT_REACH: i32 = 128;

/// Units of one class fit the same gaps, and share their ways.
///
/// A gap between two walls is the root of a sum of two squares wide. The class is the least such
/// sum that a unit fits: 1 up to radius 0.5, 2 up to 0.707, then 4, 5, 8, and so on to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Class(u8);

impl Class {
    const COUNT: usize = 65;
    /// A bit for each sum of two squares, from 1 on.
    const SUMS: u64 = {
        let (mut sums, mut index) = (0, 1);
        while index < 81 {
            let sum = (index / 9) * (index / 9) + (index % 9) * (index % 9);
            sums |= if sum <= 64 { 1 << (sum - 1) } else { 0 };
            index += 1;
        }
        sums
    };

    /// For a radius as a column holds it.
    #[inline]
    fn of(radius: u16) -> Self {
        let least = u32::from(radius).pow(2).div_ceil(512 * 512).clamp(1, 64);
        Self((least + (Self::SUMS >> (least - 1)).trailing_zeros()) as u8)
    }

    pub(super) fn is_valid(self) -> bool {
        (1..=64).contains(&self.0) && Self::SUMS >> (self.0 - 1) & 1 == 1
    }

    /// The largest radius of the class.
    pub(super) fn radius(self) -> i32 {
        (i64::from(self.0) << 30).isqrt() as i32
    }

    /// The smallest units walk between the centres of cells. The others need nodes on the edges and
    /// corners too, as the middle of any gap is one of those.
    pub(super) fn frame(self) -> Frame {
        Frame::new([0, 0], i32::from(self.0 > 1))
    }
}

/// A unit as walls see it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub(crate) radius: i32,
    pub(crate) class: Class,
    pub(crate) flies: bool,
}

impl Body {
    #[inline]
    pub(crate) fn of(units: &Units, slot: usize) -> Self {
        let (radius, flies) = (units.reach(slot), units.has(slot, flag::FLYING));
        Self { radius, class: Class::of(units.radius[slot]), flies }
    }

    /// The radius that walls keep out. It is a little short, so that a gap which a unit fits exactly
    /// has some play.
    #[inline]
    pub(crate) fn snug(radius: i32) -> i32 {
        radius - radius / 128
    }
}

/// One version of the walls.
#[derive(Clone)]
pub(crate) struct Walls {
    pub(super) terrain: Terrain,
    /// For each class above the first, made when first needed.
    wide: Arc<[OnceLock<Layer>; Class::COUNT]>,
}

impl Walls {
    fn new(terrain: Terrain) -> Self {
        Self { terrain, wide: Arc::new([const { OnceLock::new() }; Class::COUNT]) }
    }

    pub(super) fn lattice(&self, class: Class) -> Lattice<'_> {
        let (terrain, frame) = (&self.terrain, class.frame());
        let layer = match class {
            Class(1) => terrain.layer(Size::of(1)),
            _ => self.wide[usize::from(class.0)].get_or_init(|| {
                let size = [terrain.width(), terrain.height()].map(|it| frame.nodes_in(it as i32));
                layer_of(Raster::of_walls(terrain, frame, size, class.radius()).bits)
            }),
        };
        Lattice::new(frame, layer)
    }

    /// Whether a unit can walk straight from one point to another.
    #[inline]
    pub(crate) fn passes(&self, body: Body, from: Point, to: Point) -> bool {
        body.flies || self.terrain.disc_passes(from, to, body.radius - body.radius / 64)
    }

    /// The node that a point on open ground belongs to, if any with room is in sight close by.
    pub(super) fn node_in_sight(&self, body: Body, at: Point) -> Option<Cell> {
        let lattice = self.lattice(body.class);
        let reach = 2 + 2 * body.radius / lattice.frame.pitch();
        lattice.close_by(at, reach, |node| {
            self.terrain.first_wall(at, lattice.frame.centre(node)).is_none()
        })
    }

    /// The node that a unit sets out from.
    pub(super) fn locate(&self, body: Body, at: Point) -> Option<Cell> {
        self.node_in_sight(body, at)
            .or_else(|| self.lattice(body.class).nearest_room(at, WAY_OUT_REACH))
    }

    fn follow_edit(&mut self, cells: Area) {
        let Self { terrain, wide } = self;
        for (class, layer) in (0..).map(Class).zip(Arc::make_mut(wide)) {
            let Some(Layer { room, regions }) = layer.get_mut() else { continue };
            // A wall reaches as far as the necks that its corners make.
            let reach = 2 * class.radius() / CELL + 4;
            let cells = cells.grown(reach, reach);
            let nodes = Area { min: cells.min.map(|it| 2 * it), end: cells.end.map(|it| 2 * it) };
            let nodes = nodes.within(&room.rows);
            let frame = class.frame().from(nodes.min);
            let patch = Raster::of_walls(terrain, frame, nodes.size(), class.radius()).bits;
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

/// The map with its edits. Clones share all that is derived.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ground {
    map_digest: u64,
    /// The cells that differ from the map, by their column of words and their row.
    changed: Shared<BTreeMap<[u16; 2], u64>>,
    #[serde(skip, default = "nowhere")]
    pub(crate) walls: Walls,
    /// Those of the map alone.
    #[serde(skip, default = "nowhere")]
    unedited: Walls,
}

fn nowhere() -> Walls {
    Walls::new(terrain::placeholder())
}

impl Ground {
    pub(crate) fn new(map: &Map) -> Self {
        let walls = Walls::new(Terrain::new(map));
        Self {
            map_digest: map.digest(),
            changed: Shared::default(),
            unedited: walls.clone(),
            walls,
        }
    }

    #[inline]
    pub(crate) fn terrain(&self) -> &Terrain {
        &self.walls.terrain
    }

    /// The walls of the map alone, if they aren't the present ones.
    pub(crate) fn unedited(&self) -> Option<&Walls> {
        (!self.changed.is_empty()).then_some(&self.unedited)
    }

    /// Opens or blocks cells. Gives the area within the map, if any of it changed.
    pub(super) fn edit(&mut self, area: Area, open: bool) -> Option<Area> {
        let record = |word: [i32; 2], flips: u64| {
            let (changed, word) = (self.changed.edit(), word.map(|it| it as u16));
            match changed.remove(&word).unwrap_or(0) ^ flips {
                0 => {}
                differing => drop(changed.insert(word, differing)),
            }
        };
        let area = self.walls.terrain.edit(area, open, record)?;
        self.walls.follow_edit(area);
        Some(area)
    }

    /// Makes the walls those of `terrain`, which is of the same map.
    pub(super) fn copy(&mut self, terrain: &Terrain) {
        let (old, new) = (self.unedited.terrain.bits(), terrain.bits());
        let words = Area { min: [0, 0], end: [old.width() / 64 + 1, old.height()] };
        let flips = words.cells().map(|[word, y]| {
            ([word as u16, y as u16], old.row(y)[word as usize] ^ new.row(y)[word as usize])
        });
        self.changed = Shared::new(flips.filter(|&(_, flips)| flips != 0).collect());
        self.walls = Walls::new(terrain.clone());
    }

    /// Checks edits that were read, and makes them to `map`.
    pub(crate) fn restore(&mut self, map: &Map) -> Result<(), AttachError> {
        if self.map_digest != map.digest() {
            return Err(AttachError::OtherMap { stored: self.map_digest, given: map.digest() });
        }
        *self = Self { changed: self.changed.clone(), ..Self::new(map) };
        if self.changed.is_empty() {
            return Ok(());
        }
        let (mut open, all) = (BitGrid::clone(map.bits()), Area::of(map.bits()));
        for (&[word, y], &flips) in self.changed.iter() {
            let on_map =
                all.ys().contains(&y.into()) && flips & !BitGrid::mask(word.into(), all.xs()) == 0;
            ensure(on_map && flips != 0, "the edits to the map")?;
            open.row_mut(y.into())[usize::from(word)] ^= flips;
        }
        self.walls = Walls::new(Terrain::from_bits(Arc::new(open)));
        Ok(())
    }
}

impl fmt::Debug for Ground {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.terrain().fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use lockstride_math::Rng;

    use super::*;

    #[test]
    fn the_room_that_edits_leave_is_that_of_a_map_made_with_them() {
        for seed in 0..20 {
            let mut rng = Rng::new(seed);
            let map = Map::from_fn(70, 40, |_, _| !rng.odds(1, 30)).unwrap();
            let (mut ground, classes) = (Ground::new(&map), [2, 5, 10, 64].map(Class));
            classes.iter().for_each(|&class| _ = ground.walls.lattice(class));
            for _ in 0..12 {
                let min = [rng.range(-2..70), rng.range(-2..40)];
                ground.edit(Area { min, end: min.map(|it| it + rng.range(1..6)) }, rng.odds(1, 2));
            }
            let mut fresh = ground.clone();
            fresh.restore(&map).unwrap();
            for class in classes {
                let [edited, fresh] = [&ground, &fresh].map(|it| it.walls.lattice(class).room);
                assert!(edited.rows == fresh.rows && edited.columns == fresh.columns, "{seed}");
            }
        }
    }
}
