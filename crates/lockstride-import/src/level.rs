//! What a Tiled map holds for a game.

use std::collections::BTreeMap;

use lockstride_math::{Angle, Fx, Vec2};
use lockstride_world::map::Map;

/// A Tiled map: its cells, and what the designer has put on them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    pub(crate) map: Map,
    pub(crate) origin: [i32; 2],
    pub(crate) objects: Vec<Object>,
    pub(crate) properties: BTreeMap<String, String>,
}

impl Level {
    /// Its cells.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// The objects of all its layers, from the lowest layer up, each in the order of the file.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The map's own properties, as those of an [`Object`].
    pub fn properties(&self) -> &BTreeMap<String, String> {
        &self.properties
    }

    /// Tiled's column and row of the tile at the map's top left. That is `[0, 0]`, except that an
    /// infinite map is cut to its tiles.
    pub fn origin(&self) -> [i32; 2] {
        self.origin
    }
}

/// Something from an object layer, such as a player's start. Places are in the map's cells, on an
/// isometric map too.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// Tiled's number for it, by which a property of another object can name it.
    pub id: u32,
    /// The name of its layer.
    pub layer: String,
    /// Its name.
    pub name: String,
    /// Its class, or else that of its template or its tile. Older Tiled calls that its type.
    pub class: String,
    /// What its points are.
    pub shape: Shape,
    /// At least one, with its rotation applied.
    pub points: Vec<Vec2>,
    /// How far it has been turned, clockwise.
    pub rotation: Angle,
    /// Its properties, and those of its template and its tile, as text: `true`, `12` or `1.5`. The
    /// members of a class are named like `loot.gold`, and the items of a list like `loot.0`.
    pub properties: BTreeMap<String, String>,
}

/// What an [`Object`]'s points are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// One point. On an isometric map, a tile object is the point where it stands.
    Point,
    /// The four corners of a rectangle, a capsule, a text or a tile, clockwise from its top left.
    Rectangle,
    /// The same corners of the box round an ellipse.
    Ellipse,
    /// The corners of an area.
    Polygon,
    /// The points along a line.
    Polyline,
}

impl Object {
    /// The middle of the box round its points.
    pub fn centre(&self) -> Vec2 {
        let [least, most] = bounds(&self.points);
        least.lerp(most, Fx::HALF)
    }

    /// That box as at least one whole cell, `[x0, y0, x1, y1]`, as `World::block` takes it.
    pub fn area(&self) -> [i32; 4] {
        let [least, most] = bounds(&self.points);
        let cells = |least: Fx, most: Fx, centre: i32| {
            let ends = [least, most].map(|end| end.round().to_int());
            if ends[0] < ends[1] { ends } else { [centre, centre + 1] }
        };
        let [x, y] = self.centre().cell();
        let ([x0, x1], [y0, y1]) = (cells(least.x, most.x, x), cells(least.y, most.y, y));
        [x0, y0, x1, y1]
    }
}

pub(crate) fn bounds(points: &[Vec2]) -> [Vec2; 2] {
    [Vec2::min, Vec2::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default())
}
