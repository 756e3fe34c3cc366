//! The parts of a layout.

/// A shape's place in its layout's list.
pub(super) type ShapeId = u32;

/// Every layout's list starts with these two.
pub(super) const UNKNOWN: ShapeId = 0;
pub(super) const UNREADABLE: ShapeId = 1;

/// What a type reads. A newtype has the shape of its content, and a variant that of its fields.
#[derive(Clone, Debug, PartialEq, Eq)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Part {
    pub(super) name: Box<str>,
    /// Its other names. serde doesn't tell which of them all is the alias.
    pub(super) aliases: Vec<Box<str>>,
    pub(super) shape: ShapeId,
}

impl Part {
    #[inline]
    pub(super) fn is_called(&self, name: &str) -> bool {
        *self.name == *name || self.aliases.iter().any(|alias| **alias == *name)
    }
}
