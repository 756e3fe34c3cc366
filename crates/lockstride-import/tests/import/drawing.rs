//! Small Tiled maps in memory, and their cells as text.

use lockstride_import::{ImportError, Importer, Level};
use lockstride_world::map::Map;

/// From 1: grass, road, water, a tile that says nothing, and a plateau.
pub(crate) const TILESET: &str = r#"
  <tile id="0" type="Grass"/>
  <tile id="1" class="road"/>
  <tile id="2"><properties><property name="kind" value="water"/></properties></tile>
  <tile id="4"><properties><property name="height" type="int" value="7"/></properties></tile>"#;

pub(crate) fn importer() -> Importer {
    Importer::new().ground("grass", 0).ground("road", 1).ground("swamp", 2).wall("water", 3)
}

pub(crate) fn tileset(content: &str) -> String {
    format!(
        r#"<tileset firstgid="1" name="land" tilewidth="32" tileheight="32">{content}</tileset>"#
    )
}

/// Of tiles of 32 pixels.
pub(crate) fn map([width, height]: [u32; 2], content: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="{width}" height="{height}" tilewidth="32" tileheight="32">
{content}
</map>"#
    )
}

pub(crate) fn layer(name: &str, [width, height]: [u32; 2], csv: &str) -> String {
    format!(
        r#"<layer name="{name}" width="{width}" height="{height}"><data encoding="csv">{csv}</data></layer>"#
    )
}

pub(crate) fn property(name: &str, value: &str) -> String {
    format!(r#"<properties><property name="{name}" value="{value}"/></properties>"#)
}

pub(crate) fn import(file: impl Into<Vec<u8>>) -> Result<Level, ImportError> {
    importer().file("a.tmx", file).tiled("a.tmx")
}

/// Row by row, an open cell's kind or `#`.
pub(crate) fn cells(map: &Map) -> String {
    let letter = |x, y| if map.is_open(x, y) { char::from(b'0' + map.kind(x, y)) } else { '#' };
    let row = |y| (0..map.width() as i32).map(|x| letter(x, y)).collect::<String>();
    (0..map.height() as i32).map(row).collect::<Vec<_>>().join(" ")
}

pub(crate) fn drawn(file: impl Into<Vec<u8>>) -> String {
    cells(import(file).unwrap().map())
}
