//! The objects of a layer or of a tile, in tiles and with their properties as text.

use std::collections::BTreeMap;

use lockstride_math::{Angle, Fx, Vec2, fx};
use tiled::{ObjectAlignment, ObjectData, ObjectShape, Properties, PropertyValue, Tileset};

use super::budget::Allowance;
use super::projection::Projection;
use crate::Shape;
use crate::error::Fallible;

/// No object lies further out, in pixels. It keeps every sum of them in range.
const FARTHEST: Fx = fx!(16000000);
/// What a property costs beside its text.
const ENTRY_BYTES: usize = 64;

/// Its shape and its points. `tileset` is that of a tile object.
pub(super) fn outline(
    object: &ObjectData,
    tileset: Option<&Tileset>,
    projection: Projection,
) -> Fallible<(Shape, Vec<Vec2>)> {
    let corners = |size: Vec2| {
        vec![Vec2::ZERO, Vec2::new(size.x, Fx::ZERO), size, Vec2::new(Fx::ZERO, size.y)]
    };
    let all = |points: &[_]| points.iter().map(|&(x, y)| pixels(x, y)).collect::<Fallible<_>>();
    let (shape, points) = match (&object.shape, tileset) {
        (_, Some(_)) if projection.is_isometric => (Shape::Point, vec![Vec2::ZERO]),
        (&ObjectShape::Rect { width, height }, Some(tileset)) => {
            let size = Some(pixels(width, height)?).filter(|&size| size != Vec2::ZERO);
            let size = size.unwrap_or(tile_size(tileset.tile_width, tileset.tile_height)?);
            let anchor = anchor(tileset.object_alignment, size);
            (Shape::Rectangle, corners(size).into_iter().map(|it| it - anchor).collect())
        }
        (&ObjectShape::Rect { width, height } | &ObjectShape::Capsule { width, height }, _) => {
            (Shape::Rectangle, corners(pixels(width, height)?))
        }
        (&ObjectShape::Ellipse { width, height }, _) => {
            (Shape::Ellipse, corners(pixels(width, height)?))
        }
        (ObjectShape::Polygon { points }, _) => (Shape::Polygon, all(points)?),
        (ObjectShape::Polyline { points }, _) => (Shape::Polyline, all(points)?),
        (ObjectShape::Point(..) | ObjectShape::Text { .. }, _) => (Shape::Point, Vec::new()),
    };
    let origin = projection.placed_in_tiles(pixels(object.x, object.y)?);
    // A click with the rectangle tool makes one of no size.
    if points.iter().all(|&point| point == Vec2::ZERO) {
        return Ok((Shape::Point, vec![origin]));
    }
    let place = |point| match (projection.placed_in_tiles(point), rotation(object)) {
        (tiles, Angle::ZERO) => origin + tiles,
        (tiles, by) => {
            origin + projection.screen_in_tiles(projection.tiles_on_screen(tiles).rotate(by))
        }
    };
    Ok((shape, points.into_iter().map(place).collect()))
}

pub(super) fn rotation(object: &ObjectData) -> Angle {
    Angle::from_degrees(Fx::from_f32(object.rotation))
}

#[allow(clippy::disallowed_types, reason = "the crate gives floats, which are converted at once")]
pub(super) fn pixels(x: f32, y: f32) -> Fallible<Vec2> {
    let point = Vec2::from_f32([x, y]);
    if x.is_nan() || y.is_nan() || point.x.abs().max(point.y.abs()) > FARTHEST {
        return Err(format!("{x},{y} is not within {FARTHEST} pixels"));
    }
    Ok(point)
}

pub(super) fn tile_size(width: u32, height: u32) -> Fallible<Vec2> {
    if [width, height].iter().any(|side| !(1..=u16::MAX.into()).contains(side)) {
        return Err(format!("a tile can't be {width} x {height} pixels"));
    }
    Ok(Vec2::from_ints(width as i32, height as i32))
}

/// Adds them to `texts`, in place of any of the same name.
pub(super) fn copy_properties(
    properties: &Properties,
    prefix: &str,
    texts: &mut BTreeMap<String, String>,
    bytes: &mut Allowance,
) -> Fallible {
    let in_order: BTreeMap<_, _> = properties.iter().collect();
    let mut in_order = in_order.into_iter();
    in_order
        .try_for_each(|(name, value)| copy_property(format!("{prefix}{name}"), value, texts, bytes))
}

fn copy_property(
    name: String,
    value: &PropertyValue,
    texts: &mut BTreeMap<String, String>,
    bytes: &mut Allowance,
) -> Fallible {
    bytes.spend((ENTRY_BYTES + name.len()) as u64)?;
    match value {
        PropertyValue::ClassValue { properties, .. } => {
            copy_properties(properties, &format!("{name}."), texts, bytes)
        }
        PropertyValue::ListValue(items) => (0..).zip(items).try_for_each(|(index, item)| {
            copy_property(format!("{name}.{index}"), item, texts, bytes)
        }),
        PropertyValue::StringValue(text) => {
            texts.insert(name, text.clone());
            bytes.spend(text.len() as u64)
        }
        _ => unreachable!("the crate is given no other type"),
    }
}

/// From a tile object's top left to the point that its place names.
fn anchor(alignment: ObjectAlignment, size: Vec2) -> Vec2 {
    use ObjectAlignment::*;
    let across = match alignment {
        Unspecified | TopLeft | Left | BottomLeft => Fx::ZERO,
        Top | Center | Bottom => Fx::HALF,
        TopRight | Right | BottomRight => Fx::ONE,
    };
    let down = match alignment {
        TopLeft | Top | TopRight => Fx::ZERO,
        Left | Center | Right => Fx::HALF,
        Unspecified | BottomLeft | Bottom | BottomRight => Fx::ONE,
    };
    Vec2::new(size.x * across, size.y * down)
}
