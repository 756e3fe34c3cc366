//! The structures of a world, and where they are.

use std::collections::BTreeSet;

use lockstride_state::Arena;
use serde::{Deserialize, Serialize};

use super::spec::{Structure, StructureId};
use crate::AttachError;
use crate::error::ensure;
use crate::nav::geometry::{Area, Cell};
use crate::scale::Point;

pub(crate) const MAX_STRUCTURES: usize = 1 << 20;

/// From a cell to its tile.
const TILE_SHIFT: i32 = 4;
/// No map reaches beyond this tile.
const LAST_TILE: i32 = crate::map::Map::MAX_SIDE as i32 >> TILE_SHIFT;

/// No two footprints overlap.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Register {
    all: Arena<Structure>,
    /// The row and the column of each tile that a structure is in, and that structure's index.
    #[serde(skip)]
    tiles: BTreeSet<(i32, i32, u32)>,
}

impl Register {
    pub(crate) const fn new() -> Self {
        Self { all: Arena::new(), tiles: BTreeSet::new() }
    }

    #[inline]
    pub(crate) fn all(&self) -> &Arena<Structure> {
        &self.all
    }

    /// The caller leaves its footprint as it is.
    pub(crate) fn get_mut(&mut self, id: StructureId) -> Option<&mut Structure> {
        self.all.get_mut(id)
    }

    pub(crate) fn insert(&mut self, structure: Structure) -> StructureId {
        let id = self.all.insert(structure);
        self.tiles.extend(entries(id, &structure));
        id
    }

    pub(crate) fn remove(&mut self, id: StructureId) -> Option<Structure> {
        let structure = self.all.remove(id)?;
        entries(id, &structure).for_each(|entry| _ = self.tiles.remove(&entry));
        Some(structure)
    }

    /// Those that stand on any of `cells`, each once, tile by tile.
    pub(crate) fn on(&self, cells: Area) -> impl Iterator<Item = (StructureId, &Structure)> {
        let tiles = tiles_of(cells);
        let rows = if self.all.is_empty() || tiles.count() == 0 { 0..0 } else { tiles.ys() };
        let entries =
            rows.flat_map(move |y| self.tiles.range((y, tiles.min[0], 0)..(y, tiles.end[0], 0)));
        entries.filter_map(move |&(y, x, index)| {
            let id = self.all.id_at(index)?;
            let own = self.all[id].cells();
            let first = [0, 1].map(|axis| own.min[axis].max(cells.min[axis]) >> TILE_SHIFT);
            (own.meets(cells) && first == [x, y]).then(|| (id, &self.all[id]))
        })
    }

    /// Those that may come within `reach` of the box that two points span.
    pub(crate) fn near(
        &self,
        [a, b]: [Point; 2],
        reach: i32,
    ) -> impl Iterator<Item = (StructureId, &Structure)> {
        let cells = Area::at(a.map(|it| it >> 16)).with(Area::at(b.map(|it| it >> 16)));
        self.on(cells.grown((reach >> 16) + 1, (reach >> 16) + 1))
    }

    pub(crate) fn at(&self, cell: Cell) -> Option<(StructureId, &Structure)> {
        self.on(Area::at(cell)).next()
    }

    /// `cells` in pieces, without the footprints of the structures that `counts`.
    pub(crate) fn without(&self, cells: Area, counts: fn(&Structure) -> bool) -> Vec<Area> {
        let (mut left, mut pieces) = (vec![cells], Vec::new());
        while let Some(piece @ Area { min, end }) = left.pop() {
            if piece.count() == 0 {
                continue;
            }
            let Some((_, hole)) = self.on(piece).find(|(_, it)| counts(it)) else {
                pieces.push(piece);
                continue;
            };
            let [x0, y0, x1, y1] = hole.area;
            let (top, bottom) = (y0.max(min[1]), y1.min(end[1]));
            left.extend([
                Area { min, end: [end[0], top] },
                Area { min: [min[0], bottom], end },
                Area { min: [min[0], top], end: [x0, bottom] },
                Area { min: [x1, top], end: [end[0], bottom] },
            ]);
        }
        pieces
    }

    /// Checks structures that were read, and files them. `bears` says whether a cell of `map` is as
    /// its structure would have left it.
    pub(crate) fn restore(
        &mut self,
        map: Area,
        bears: &dyn Fn(&Structure, Cell) -> bool,
    ) -> Result<(), AttachError> {
        ensure(self.all.len() <= MAX_STRUCTURES, "it has too many structures")?;
        self.tiles.clear();
        for id in self.all.ids().collect::<Vec<_>>() {
            let structure = self.all[id];
            let cells = structure.cells();
            let is_sound = cells.meets(cells)
                && (0..2).all(|axis| cells.min[axis] >= 0 && cells.end[axis] <= map.end[axis])
                && self.on(cells).next().is_none()
                && cells.cells().all(|cell| bears(&structure, cell));
            ensure(is_sound, "a structure is out of place")?;
            self.tiles.extend(entries(id, &structure));
        }
        Ok(())
    }
}

fn tiles_of(cells: Area) -> Area {
    Area {
        min: cells.min.map(|it| (it >> TILE_SHIFT).max(0)),
        end: cells.end.map(|it| (it.saturating_sub(1) >> TILE_SHIFT).min(LAST_TILE) + 1),
    }
}

fn entries(id: StructureId, structure: &Structure) -> impl Iterator<Item = (i32, i32, u32)> {
    tiles_of(structure.cells()).cells().map(move |[x, y]| (y, x, id.index()))
}
