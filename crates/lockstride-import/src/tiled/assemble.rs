//! Paints a map's layers onto its cells, from the lowest up, and lists its objects.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use lockstride_math::{Fx, Vec2};
use lockstride_world::map::{Cell, Map};
use tiled::{Layer, LayerType, Orientation};

use super::budget::Budget;
use super::gather::Gathered;
use super::objects::{copy_properties, outline, pixels, rotation, tile_size};
use super::paint::{Paint, flag, property};
use super::projection::Projection;
use super::raster;
use super::stamp::{ID_BITS, Stamp, Stamper};
use super::tiles::Block;
use crate::error::Fallible;
use crate::legend::Legend;
use crate::{Level, Object};

const MAX_CELLS_PER_TILE: i32 = 16;
/// The steps that a stamp is charged for each of its cells and for itself, as it is kept.
const STAMP_CELL_STEPS: u64 = 16;
const STAMP_STEPS: u64 = 128;

pub(super) fn level(
    map: &tiled::Map,
    gathered: &Gathered,
    legend: &Legend,
    budget: &mut Budget,
) -> Fallible<Level> {
    let cells_per_tile = match property(&map.properties, "cells_per_tile") {
        None => 1,
        Some(text) => {
            text.parse().ok().filter(|it| (1..=MAX_CELLS_PER_TILE).contains(it)).ok_or_else(
                || {
                    format!(
                        "its cells_per_tile is {text:?}, and must be from 1 to {MAX_CELLS_PER_TILE}"
                    )
                },
            )?
        }
    };
    let (origin, tiles) =
        if map.infinite() { extent(gathered)? } else { ([0, 0], [map.width, map.height]) };
    let [width, height] = tiles.map(|tiles| u64::from(tiles) * cells_per_tile as u64);
    if width.min(height) == 0 || width.max(height) > Map::MAX_SIDE.into() {
        let most = Map::MAX_SIDE;
        return Err(format!(
            "it has {width} x {height} cells, and a side must have from 1 to {most}"
        ));
    }
    let cells = vec![Cell::ground(0); (width * height) as usize];
    let is_isometric = map.orientation == Orientation::Isometric;
    let mut assembly = Assembly {
        map,
        gathered,
        legend,
        budget,
        projection: Projection { is_isometric, tile: tile_size(map.tile_width, map.tile_height)? },
        cells_per_tile,
        origin,
        canvas: Canvas { size: [width as i32, height as i32], cells },
        stamps: BTreeMap::new(),
        objects: Vec::new(),
    };
    map.layers().try_for_each(|layer| assembly.layer(layer, Inherited::default()))?;

    let Assembly { canvas: Canvas { cells, .. }, objects, .. } = assembly;
    let mut properties = BTreeMap::new();
    copy_properties(&map.properties, "", &mut properties, &mut budget.copied_bytes)?;
    let (width, height) = (width as u32, height as u32);
    let map = Map::from_cells(width, height, |x, y| cells[(y * width + x) as usize]);
    Ok(Level { map: map.map_err(|error| error.to_string())?, origin, objects, properties })
}

/// The first tile and the size of the box round all tiles.
fn extent(gathered: &Gathered) -> Fallible<([i32; 2], [u32; 2])> {
    let places = gathered.layers.iter().flatten().flat_map(Block::tiles).map(|(at, _)| (at, at));
    let (least, most) = places
        .reduce(|(least, most), (at, _)| {
            ([0, 1].map(|it| least[it].min(at[it])), [0, 1].map(|it| most[it].max(at[it])))
        })
        .ok_or("it is infinite and has no tile, so it has no size")?;
    Ok((least, [0, 1].map(|axis| most[axis].abs_diff(least[axis]) + 1)))
}

struct Canvas {
    size: [i32; 2],
    cells: Vec<Cell>,
}

impl Canvas {
    fn paint(&mut self, [x, y]: [i32; 2], paint: Paint) {
        if (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y) {
            let cell = &mut self.cells[(y * self.size[0] + x) as usize];
            *cell = paint.on(*cell);
        }
    }
}

/// What a layer and the groups round it say.
#[derive(Clone, Copy, Default)]
struct Inherited {
    /// The kind that it is named after, which a tile can overrule.
    below: Paint,
    /// Its properties, and being a layer of walls, which overrule any tile.
    above: Paint,
    /// On the screen. It moves objects; a tile stays in its cell.
    offset: Vec2,
}

struct Assembly<'a> {
    map: &'a tiled::Map,
    gathered: &'a Gathered,
    legend: &'a Legend,
    budget: &'a mut Budget,
    projection: Projection,
    cells_per_tile: i32,
    origin: [i32; 2],
    canvas: Canvas,
    /// By global id, with its flips.
    stamps: BTreeMap<u32, Stamp>,
    objects: Vec<Object>,
}

impl Assembly<'_> {
    fn layer(&mut self, layer: Layer<'_>, group: Inherited) -> Fallible {
        let within = |cause| format!("the layer {:?}: {cause}", layer.name);
        if flag(&layer.properties, "ignore").map_err(within)? == Some(true) {
            return Ok(());
        }
        let names = [layer.name.as_str(), &layer.user_type];
        let stated = Paint::stated(&layer.properties, self.legend).map_err(within)?;
        let own = Inherited {
            below: group.below.under(Paint::kind_named(&names, self.legend)),
            above: group.above.under(Paint::wall_named(&names)).under(stated),
            offset: group.offset + pixels(layer.offset_x, layer.offset_y).map_err(within)?,
        };
        match layer.layer_type() {
            LayerType::Group(group) => group.layers().try_for_each(|layer| self.layer(layer, own)),
            LayerType::Tiles(_) => self.tiles(layer.id(), own).map_err(within),
            LayerType::Objects(objects) => objects.objects().try_for_each(|object| {
                let added = self.object(object, &layer.name, own);
                added.map_err(|cause| within(format!("object {}: {cause}", object.id())))
            }),
            LayerType::Image(_) => Ok(()),
        }
    }

    fn tiles(&mut self, layer: u32, Inherited { below, above, .. }: Inherited) -> Fallible {
        let Self { map, gathered, legend, projection, cells_per_tile, origin, .. } = *self;
        let steps = &mut self.budget.steps;
        for (at, gid) in gathered.layers[layer as usize].iter().flat_map(Block::tiles) {
            let stamp = match self.stamps.entry(gid) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    let (number, firsts) = (gid & ID_BITS, &gathered.first_gids);
                    let index = firsts.iter().rposition(|&first| first <= number);
                    let index =
                        index.ok_or_else(|| format!("the tile {number} is in no tileset"))?;
                    let (tileset, id) = (&*map.tilesets()[index], number - firsts[index]);
                    let stamper =
                        Stamper { tileset, id, flips: gid, projection, cells_per_tile, legend };
                    let stamp = stamper.stamp(steps).map_err(|cause| {
                        format!("tile {id} of the tileset {:?}: {cause}", tileset.name)
                    })?;
                    steps.spend(STAMP_STEPS + STAMP_CELL_STEPS * stamp.len() as u64)?;
                    place.insert(stamp)
                }
            };
            steps.spend(stamp.len() as u64)?;
            let [left, top] = [0, 1].map(|axis| (at[axis] - origin[axis]) * cells_per_tile);
            for &([x, y], paint) in &*stamp {
                self.canvas.paint([left + x, top + y], below.under(paint).under(above));
            }
        }
        Ok(())
    }

    fn object(&mut self, object: tiled::Object<'_>, layer: &str, inherited: Inherited) -> Fallible {
        let (placed, bytes) = (object.get_tile(), &mut self.budget.copied_bytes);
        let (shape, mut points) =
            outline(&object, placed.map(|it| it.get_tileset()), self.projection)?;
        let shift = self.projection.screen_in_tiles(inherited.offset)
            - Vec2::from_ints(self.origin[0], self.origin[1]);
        for point in &mut points {
            let reach = Vec2::splat(Fx::from_int(1 << 20));
            *point = (*point + shift).clamp(-reach, reach) * Fx::from_int(self.cells_per_tile);
        }

        let (mut class, mut properties) = (&object.user_type, BTreeMap::new());
        let tile = placed.and_then(|it| it.get_tile());
        if let Some(tile) = &tile {
            copy_properties(&tile.properties, "", &mut properties, bytes)?;
            class = if class.is_empty() { &tile.user_type } else { class };
        }
        copy_properties(&object.properties, "", &mut properties, bytes)?;
        bytes.spend((layer.len() + class.len()) as u64)?;

        let paint = inherited.below.under(inherited.above);
        if !paint.is_blank() {
            let (clip, steps) =
                ([0, 0, self.canvas.size[0], self.canvas.size[1]], &mut self.budget.steps);
            raster::cover(shape, &points, clip, steps, |cell| self.canvas.paint(cell, paint))?;
        }
        self.objects.push(Object {
            id: object.id(),
            layer: layer.into(),
            name: object.name.clone(),
            class: class.clone(),
            shape,
            points,
            rotation: rotation(&object),
            properties,
        });
        Ok(())
    }
}
