//! What one tile, as it is flipped, paints on the cells around it.

use std::collections::BTreeMap;

use lockstride_math::{Fx, Vec2};
use tiled::{Tile, TileRenderSize, Tileset, WangSet};

use super::budget::Allowance;
use super::objects::{outline, tile_size};
use super::paint::Paint;
use super::projection::Projection;
use super::raster;
use super::tileset::ISOMETRIC_GRID;
use crate::error::Fallible;
use crate::legend::Legend;

const FLIPPED_ACROSS: u32 = 1 << 31;
const FLIPPED_DOWN: u32 = 1 << 30;
const FLIPPED_DIAGONALLY: u32 = 1 << 29;
/// The fourth flag turns hexagonal tiles, and can be left over from such a map.
pub(super) const ID_BITS: u32 = (1 << 28) - 1;
/// Where a Wang tile's colours lie, in halves of a tile: clockwise from the top, sides and corners in turn.
const WANG_PLACES: [[i32; 2]; 8] = [[1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1], [0, 0]];
/// A large tile's collision shapes count up to so many tiles from its own.
const REACH: i32 = 32;

/// By the cell's offset from the tile's first. It has all of the tile's own cells.
pub(super) type Stamp = Vec<([i32; 2], Paint)>;

pub(super) struct Stamper<'a> {
    pub(super) tileset: &'a Tileset,
    /// Within its tileset.
    pub(super) id: u32,
    /// The global id, for its flags.
    pub(super) flips: u32,
    pub(super) projection: Projection,
    pub(super) cells_per_tile: i32,
    pub(super) legend: &'a Legend,
}

impl Stamper<'_> {
    pub(super) fn stamp(&self, steps: &mut Allowance) -> Fallible<Stamp> {
        let side = self.cells_per_tile;
        let own = (0..side).flat_map(|y| (0..side).map(move |x| [x, y]));
        let mut cells: BTreeMap<_, _> = own.map(|cell| (cell, Paint::default())).collect();
        for set in &self.tileset.wang_sets {
            steps.spend(1)?;
            self.paint_terrain(set, &mut cells, steps)?;
        }
        if let Some(tile) = self.tileset.get_tile(self.id) {
            steps.spend(tile.user_type.len() as u64)?;
            let said = Paint::of(&[&tile.user_type], &tile.properties, self.legend)?;
            cells.values_mut().for_each(|paint| *paint = paint.under(said));
            self.paint_collisions(&tile, &mut cells, steps)?;
        }
        Ok(cells.into_iter().collect())
    }

    /// Each cell takes the terrain that is nearest to it, and at a tie the later one.
    fn paint_terrain(
        &self,
        set: &WangSet,
        cells: &mut BTreeMap<[i32; 2], Paint>,
        steps: &mut Allowance,
    ) -> Fallible {
        let Some(colours) = set.wang_tiles.get(&self.id).map(|tile| tile.wang_id.0) else {
            return Ok(());
        };
        // A corner without a colour is bare. A tile that has only sides, such as a road, is all of theirs.
        let has_corners = colours.iter().skip(1).step_by(2).any(|&colour| colour != 0);
        let mut marks = Vec::new();
        for (index, colour) in colours.into_iter().enumerate() {
            let terrain = usize::from(colour).checked_sub(1).and_then(|it| set.wang_colors.get(it));
            let paint = match terrain {
                Some(it) => {
                    steps.spend((it.name.len() + it.user_type.len()) as u64)?;
                    Paint::of(&[&it.name, &it.user_type], &it.properties, self.legend)
                        .map_err(|cause| format!("the terrain {:?}: {cause}", it.name))?
                }
                None if has_corners && index % 2 == 1 => Paint::default(),
                None => continue,
            };
            marks.push((colour, self.wang_place(index), paint));
        }
        steps.spend((cells.len() * marks.len().pow(2)) as u64)?;
        for (&[x, y], paint) in cells {
            let centre = Vec2::from_ints(x, y) + Vec2::splat(Fx::HALF);
            let pull = |colour| -> Fx {
                let alike = marks.iter().filter(|mark| mark.0 == colour);
                alike.map(|mark| Fx::ONE / mark.1.distance_squared(centre)).sum()
            };
            let nearest = marks.iter().max_by_key(|mark| (pull(mark.0), mark.0));
            *paint = paint.under(nearest.map(|mark| mark.2).unwrap_or_default());
        }
        Ok(())
    }

    /// In cells, once the tile is flipped.
    fn wang_place(&self, index: usize) -> Vec2 {
        let square = Projection { tile: Vec2::ONE, ..self.projection };
        let [x, y] = WANG_PLACES[index];
        let on_screen =
            square.tiles_on_screen(Vec2::from_ints(x, y) * Fx::HALF) + square.first_corner();
        let flipped = self.flip(on_screen, square.tile).0 - square.first_corner();
        square.screen_in_tiles(flipped) * Fx::from_int(self.cells_per_tile)
    }

    fn paint_collisions(
        &self,
        tile: &Tile<'_>,
        cells: &mut BTreeMap<[i32; 2], Paint>,
        steps: &mut Allowance,
    ) -> Fallible {
        let Some(shapes) = &tile.collision else { return Ok(()) };
        let (tileset, map) = (self.tileset, self.projection);
        let size = match tile.image_rect {
            Some(image) => tile_size(image.width as u32, image.height as u32)?,
            None => tile_size(tileset.tile_width, tileset.tile_height)?,
        };
        let offset = Vec2::from_ints(tileset.offset_x, tileset.offset_y);
        // What the shapes were drawn on, and where its first corner is in the tile's image.
        let (grid, first_corner) = if tileset.user_type == ISOMETRIC_GRID {
            let grid = Projection { is_isometric: true, ..map };
            (grid, grid.first_corner() + Vec2::Y * (size.y - grid.tile.y) - offset)
        } else {
            (Projection { is_isometric: false, tile: Vec2::ONE }, Vec2::ZERO)
        };
        let in_cells = |point| {
            let (point, size) = self.flip(grid.tiles_on_screen(point) + first_corner, size);
            // An image stands on the bottom left of its tile's box.
            let in_box = match tileset.tile_render_size {
                TileRenderSize::Tile => point + Vec2::Y * (map.tile.y - size.y),
                TileRenderSize::Grid => Vec2::new(
                    point.x.mul_div(map.tile.x, size.x),
                    point.y.mul_div(map.tile.y, size.y),
                ),
            };
            let tiles = map.screen_in_tiles(in_box + offset - map.first_corner());
            let reach = Vec2::from_ints(REACH, REACH);
            tiles.clamp(-reach, reach) * Fx::from_int(self.cells_per_tile)
        };
        let reach = REACH * self.cells_per_tile;
        for object in shapes.object_data() {
            let (shape, points) = outline(object, None, grid)?;
            steps.spend(points.len() as u64)?;
            let points: Vec<_> = points.into_iter().map(in_cells).collect();
            raster::cover(shape, &points, [-reach, -reach, reach, reach], steps, |cell| {
                let paint = cells.entry(cell).or_default();
                *paint = paint.under(Paint::WALL);
            })?;
        }
        Ok(())
    }

    /// A point of an image of this size, and the size, once the image is flipped.
    fn flip(&self, point: Vec2, size: Vec2) -> (Vec2, Vec2) {
        let has = |flag| self.flips & flag != 0;
        let [point, size] = [point, size]
            .map(|it| if has(FLIPPED_DIAGONALLY) { Vec2::new(it.y, it.x) } else { it });
        let x = if has(FLIPPED_ACROSS) { size.x - point.x } else { point.x };
        let y = if has(FLIPPED_DOWN) { size.y - point.y } else { point.y };
        (Vec2::new(x, y), size)
    }
}
