//! The stored form of a `Visibility`, which starts with its format.
//!
//! Format 2 is format 1 and two more fields. One that uses neither is written as format 1, so that
//! the states of old replays keep their hashes.

use std::fmt;

use lockstride_state::Column;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::memory::Memory;
use super::squares::Squares;
use super::visibility::Visibility;
use crate::Team;

/// What field listings call it.
const NAME: &str = "Grid";
const FIELDS: &[&str] = &[
    "format",
    "team",
    "square",
    "walls_block",
    "columns",
    "rows",
    "visible",
    "explored",
    "terrain_blocks",
    "memory",
];

#[derive(Deserialize)]
struct Fields {
    format: u8,
    team: Team,
    square: u8,
    walls_block: bool,
    columns: u16,
    rows: u16,
    visible: Column<u64>,
    explored: Column<u64>,
    #[serde(default)]
    terrain_blocks: bool,
    #[serde(default)]
    memory: Option<Memory>,
}

impl Visibility {
    fn format(&self) -> u8 {
        if self.terrain_blocks || self.memory.is_some() { 2 } else { 1 }
    }
}

impl Serialize for Visibility {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // It is stored as the wrapper of a grid.
        serializer.serialize_newtype_struct("Visibility", &Grid(self))
    }
}

struct Grid<'a>(&'a Visibility);

impl Serialize for Grid<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (fog, format) = (self.0, self.0.format());
        let mut fields = serializer.serialize_struct(NAME, if format == 1 { 8 } else { 10 })?;
        fields.serialize_field("format", &format)?;
        fields.serialize_field("team", &fog.team)?;
        fields.serialize_field("square", &fog.squares.side)?;
        fields.serialize_field("walls_block", &fog.walls_block)?;
        fields.serialize_field("columns", &fog.squares.columns)?;
        fields.serialize_field("rows", &fog.squares.rows)?;
        fields.serialize_field("visible", &fog.squares.visible)?;
        fields.serialize_field("explored", &fog.squares.explored)?;
        if format == 2 {
            fields.serialize_field("terrain_blocks", &fog.terrain_blocks)?;
            fields.serialize_field("memory", &fog.memory)?;
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Visibility {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct(NAME, FIELDS, ByFormat)
    }
}

struct ByFormat;

impl<'de> Visitor<'de> for ByFormat {
    type Value = Visibility;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a visibility grid, which starts with its format")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Visibility, A::Error> {
        let fields = &mut fields;
        let format = known(next(fields)?)?;
        checked(Fields {
            format,
            team: next(fields)?,
            square: next(fields)?,
            walls_block: next(fields)?,
            columns: next(fields)?,
            rows: next(fields)?,
            visible: next(fields)?,
            explored: next(fields)?,
            terrain_blocks: format == 2 && next(fields)?,
            memory: if format == 2 { next(fields)? } else { None },
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Visibility, A::Error> {
        checked(Fields::deserialize(MapAccessDeserializer::new(fields))?)
    }
}

fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(fields: &mut A) -> Result<T, A::Error> {
    fields.next_element()?.ok_or_else(|| de::Error::custom("a visibility grid is cut short"))
}

fn known<E: de::Error>(format: u8) -> Result<u8, E> {
    match format {
        1 | 2 => Ok(format),
        _ => Err(E::custom(format_args!(
            "a visibility grid has format {format}; this build reads 1 and 2"
        ))),
    }
}

fn checked<E: de::Error>(fields: Fields) -> Result<Visibility, E> {
    let Fields { square, columns, rows, visible, explored, .. } = fields;
    let fog = Visibility {
        team: fields.team,
        walls_block: fields.walls_block,
        terrain_blocks: fields.terrain_blocks,
        squares: Squares { side: square, columns, rows, visible, explored },
        memory: fields.memory,
    };
    if !fog.squares.is_whole() {
        Err(E::custom("a visibility grid doesn't have the size that it states"))
    } else if known(fields.format)? != fog.format() {
        Err(E::custom("a visibility grid doesn't have the format that it states"))
    } else if !fog.memory.as_ref().is_none_or(Memory::is_valid) {
        Err(E::custom("what a visibility grid remembers is out of order"))
    } else {
        Ok(fog)
    }
}
