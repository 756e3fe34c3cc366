//! The parts of a layout. The order of their fields and variants is its stored format.

use serde::{Deserialize, Serialize};

/// A shape's place in its layout's list.
pub(super) type ShapeId = u32;

/// Every layout's list starts with these two.
pub(super) const UNKNOWN: ShapeId = 0;
pub(super) const UNREADABLE: ShapeId = 1;
/// What a type holds beyond so many shapes is unknown.
pub(super) const MAX_SHAPES: usize = 20_000;
/// A part keeps this many aliases.
pub(super) const MAX_ALIASES: usize = 16;

/// What a type reads. A newtype has the shape of its content, and a variant that of its fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Shape {
    /// The type doesn't tell, or has a version of its own, as a world does. Anything fits it.
    Unknown,
    /// The type asks what comes next, which bytes without field names can't tell it.
    Unreadable,
    Scalar(Scalar),
    /// One of the engine's newtypes, such as `Fx` or a column, by its serde name.
    Engine(Box<str>),
    Option(ShapeId),
    List(ShapeId),
    Map(ShapeId, ShapeId),
    /// Its length, and its first items.
    Tuple(u64, Vec<ShapeId>),
    Struct(Vec<Part>),
    Enum(Vec<Part>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Scalar {
    Unit,
    Bool,
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Char,
    Text,
    Bytes,
}

/// A field or a variant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Part {
    pub(super) name: Box<str>,
    /// Its other names. serde doesn't tell which of them all is the alias.
    pub(super) aliases: Vec<Box<str>>,
    pub(super) shape: ShapeId,
}

impl Shape {
    /// Whether it is within the limits, and names only shapes of a list of `count`.
    pub(super) fn is_sound(&self, count: usize) -> bool {
        let exists = |id: &ShapeId| (*id as usize) < count;
        match self {
            Self::Unknown | Self::Unreadable | Self::Scalar(_) | Self::Engine(_) => true,
            Self::Option(inner) | Self::List(inner) => exists(inner),
            Self::Map(key, value) => exists(key) && exists(value),
            Self::Tuple(_, items) => items.iter().all(exists),
            Self::Struct(parts) | Self::Enum(parts) => {
                parts.iter().all(|part| exists(&part.shape) && part.aliases.len() <= MAX_ALIASES)
            }
        }
    }
}

impl Part {
    pub(super) fn shares_a_name_with(&self, other: &Self) -> bool {
        self.is_called(&other.name) || other.aliases.iter().any(|alias| self.is_called(alias))
    }

    #[inline]
    pub(super) fn is_called(&self, name: &str) -> bool {
        *self.name == *name || self.aliases.iter().any(|alias| **alias == *name)
    }
}
