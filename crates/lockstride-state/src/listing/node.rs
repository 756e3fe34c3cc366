//! The tree inside a listing, which is also its stored format.
//!
//! Nodes lie in one list, each followed by its descendants. Variants of `Value` and `Layout` are
//! stored by position: add new ones at the end, under a new version.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::bytes::{Bytes, Parse};
use crate::snapshot::{Error, ErrorKind, MAX_DEPTH};

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tree {
    /// Each name of a field or a variant, once. Nodes count them from 1.
    pub(super) names: Vec<String>,
    pub(super) nodes: Vec<Node>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Node {
    /// The field's name if the parent is a struct, and otherwise `UNNAMED`.
    pub(super) name: u32,
    pub(super) descendants: u32,
    pub(super) value: Value,
}

pub(super) const UNNAMED: u32 = 0;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Value {
    Struct,
    Tuple,
    List,
    /// Its children are a key, its value, the next key, and so on.
    Map,
    /// It has a name, and at most one child.
    Variant(u32),
    Some,
    None,
    Unit,
    Bool(bool),
    Int(i64),
    /// An integer outside the range of `Int`, in decimal.
    WideInt(Box<str>),
    F32(u32),
    F64(u64),
    Text(Box<str>),
    Fx(i64),
    Angle(i32),
    GameTime(u64),
    Id(u32, u32),
    Column(Layout, Block),
}

/// The type of a column's values.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Layout {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    Fx,
    Vec2,
    Angle,
    GameTime,
    Id,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Block(pub(super) Box<[u8]>);

/// A node of a checked tree.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    tree: &'a Tree,
    pub(super) index: usize,
}

impl Tree {
    pub(super) fn root(&self) -> Place<'_> {
        Place { tree: self, index: 0 }
    }

    pub(super) fn name(&self, name: u32) -> &str {
        name.checked_sub(1).map_or("", |index| &self.names[index as usize])
    }

    /// Establishes all that the rest of the module relies on.
    pub(super) fn check(&self) -> Result<(), Error> {
        let root = self.nodes.first().filter(|root| root.name == UNNAMED);
        require(
            root.is_some_and(|root| root.descendants as usize == self.nodes.len() - 1),
            "a listing must hold exactly one value",
        )?;
        self.check_node(0, 0)
    }

    /// The node at `index` is known to end within the list.
    fn check_node(&self, index: usize, depth: usize) -> Result<(), Error> {
        let Node { descendants, value, .. } = &self.nodes[index];
        if *descendants > 0 && depth == MAX_DEPTH {
            return Err(ErrorKind::TooDeep.into());
        }
        let is_name = |name: u32| name != UNNAMED && name as usize <= self.names.len();
        let end = index + 1 + *descendants as usize;
        let (mut next, mut children) = (index + 1, 0);
        while next < end {
            let child = &self.nodes[next];
            require((child.descendants as usize) < end - next, "a value outgrows its parent")?;
            match value {
                Value::Struct => require(is_name(child.name), "a struct's field has no name")?,
                _ => require(child.name == UNNAMED, "a value outside a struct has a name")?,
            }
            self.check_node(next, depth + 1)?;
            next += 1 + child.descendants as usize;
            children += 1;
        }
        match value {
            Value::Struct | Value::Tuple | Value::List => Ok(()),
            Value::Map => require(children % 2 == 0, "a map's key has no value"),
            Value::Variant(name) => {
                require(is_name(*name) && children <= 1, "a variant takes a name and one value")
            }
            Value::Some => require(children == 1, "an option takes one value"),
            Value::Column(layout, Block(bytes)) => {
                require(children == 0 && bytes.len() % layout.size() == 0, "a column is malformed")
            }
            _ => require(children == 0, "a plain value has fields"),
        }
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::invalid(otherwise)) }
}

impl<'a> Place<'a> {
    pub(crate) fn value(self) -> &'a Value {
        &self.tree.nodes[self.index].value
    }

    pub(super) fn name_index(self) -> u32 {
        self.tree.nodes[self.index].name
    }

    pub(crate) fn name(self) -> &'a str {
        self.tree.name(self.name_index())
    }

    pub(crate) fn variant(self) -> Option<&'a str> {
        let Value::Variant(name) = self.value() else { return None };
        Some(self.tree.name(*name))
    }

    /// This node and its descendants.
    pub(super) fn subtree(self) -> &'a [Node] {
        let nodes = &self.tree.nodes[self.index..];
        &nodes[..=nodes[0].descendants as usize]
    }

    pub(super) fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Place<'a>> + Clone {
        let end = self.index + self.subtree().len();
        let within = move |index: usize| (index < end).then_some(self.at(index));
        std::iter::successors(within(self.index + 1), move |child| {
            within(child.index + child.subtree().len())
        })
    }
}

impl Value {
    pub(super) fn integer<T: TryInto<i64> + ToString + Copy>(value: T) -> Self {
        value.try_into().map_or_else(|_| Self::WideInt(value.to_string().into()), Self::Int)
    }

    pub(super) fn is_float(&self) -> bool {
        matches!(self, Self::F32(_) | Self::F64(_))
    }
}

impl Layout {
    /// The layout of a column whose serde name is this, after its `<`.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name.strip_suffix('>')? {
            "bool" => Self::Bool,
            "u8" => Self::U8,
            "u16" => Self::U16,
            "u32" => Self::U32,
            "u64" => Self::U64,
            "i8" => Self::I8,
            "i16" => Self::I16,
            "i32" => Self::I32,
            "i64" => Self::I64,
            "Fx" => Self::Fx,
            "Vec2" => Self::Vec2,
            "Angle" => Self::Angle,
            "GameTime" => Self::GameTime,
            "Id" => Self::Id,
            _ => return None,
        })
    }

    pub(super) fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::Angle => 4,
            Self::U64 | Self::I64 | Self::Fx | Self::GameTime | Self::Id => 8,
            Self::Vec2 => 16,
        }
    }

    /// The value in `bytes`, which for a `Vec2` are those of one coordinate.
    pub(super) fn value(self, bytes: &[u8]) -> Value {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let spare = 64 - 8 * bytes.len();
        let signed = (bits << spare) as i64 >> spare;
        match self {
            Self::Bool => Value::Bool(bits != 0),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Value::integer(bits),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Value::Int(signed),
            Self::Fx | Self::Vec2 => Value::Fx(signed),
            Self::Angle => Value::Angle(signed as i32),
            Self::GameTime => Value::GameTime(bits),
            Self::Id => Value::Id(bits as u32, (bits >> 32) as u32),
        }
    }
}

impl Serialize for Block {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Bytes(&self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Block {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Parse(|bytes| Ok(Self(bytes.into()))))
    }
}
