//! Turns serde's calls into a listing's nodes.

use serde::ser::{self, Serialize, Serializer};

use super::node::{Block, Layout, Node, Value};
use super::writer::Writer;
use crate::packed::{PACKED, unpack};
use crate::snapshot::{Error, ErrorKind};

type Result<T = ()> = std::result::Result<T, Error>;

macro_rules! scalars {
    ($($method:ident($($name:tt: $type:ty),*) => $value:expr;)*) => {$(
        fn $method(self, $($name: $type),*) -> Result {
            self.add($value);
            Ok(())
        }
    )*};
    ($($method:ident($type:ty))*) => { scalars!($($method(it: $type) => Value::integer(it);)*); };
}

#[expect(clippy::disallowed_types, reason = "a listing points out the floats in a state")]
impl<'a> Serializer for &'a mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    scalars! {
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u128(u128) serialize_i128(i128)
    }

    scalars! {
        serialize_bool(it: bool) => Value::Bool(it);
        serialize_f32(it: f32) => Value::F32(it.to_bits());
        serialize_f64(it: f64) => Value::F64(it.to_bits());
        serialize_char(it: char) => Value::Text(it.to_string().into());
        serialize_str(it: &str) => Value::Text(it.into());
        serialize_bytes(it: &[u8]) => Value::Column(Layout::U8, Block(it.into()));
        serialize_none() => Value::None;
        serialize_unit() => Value::Unit;
        serialize_unit_struct(_: &str) => Value::Unit;
    }

    /// Types must take the form that they have in a snapshot.
    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        self.begin(Value::Some)?;
        value.serialize(&mut *self)?;
        self.end()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result {
        let start = self.tree.nodes.len();
        value.serialize(&mut *self)?;
        if let Some(value) = recognise(name, &mut self.tree.nodes[start..]) {
            let name = self.tree.nodes[start].name;
            self.tree.nodes.truncate(start);
            self.tree.nodes.push(Node { name, descendants: 0, value });
        }
        Ok(())
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result {
        self.begin_variant(variant)?;
        self.end()
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, variant: &str, value: &T) -> Result
    where
        T: Serialize + ?Sized,
    {
        self.begin_variant(variant)?;
        value.serialize(&mut *self)?;
        self.end()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a>> {
        Parts::begin(self, Value::List)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a>> {
        Parts::begin(self, Value::Map)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'a>> {
        Parts::begin(self, Value::Tuple)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Parts<'a>> {
        Parts::begin(self, Value::Tuple)
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<Parts<'a>> {
        Ok(Parts { is_arena: name == "lockstride::Arena", ..Parts::begin(self, Value::Struct)? })
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Parts<'a>> {
        Parts::begin_in_variant(self, name, Value::Tuple)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Parts<'a>> {
        Parts::begin_in_variant(self, name, Value::Struct)
    }
}

/// The one value that stands for `nodes`, if serde's `name` for them is that of an engine type.
fn recognise(name: &str, nodes: &mut [Node]) -> Option<Value> {
    let int = |node: &Node| match node.value {
        Value::Int(value) => Some(value),
        _ => None,
    };
    match (name, nodes) {
        ("lockstride::Fx", [steps]) => int(steps).map(Value::Fx),
        ("lockstride::Angle", [steps]) => int(steps)?.try_into().ok().map(Value::Angle),
        ("lockstride::GameTime", [Node { value: Value::WideInt(nanos), .. }]) => {
            nanos.parse().ok().map(Value::GameTime)
        }
        ("lockstride::GameTime", [nanos]) => int(nanos)?.try_into().ok().map(Value::GameTime),
        ("lockstride::Id", [_, index, generation]) => {
            Some(Value::Id(int(index)?.try_into().ok()?, int(generation)?.try_into().ok()?))
        }
        (_, [Node { value: Value::Column(_, Block(bytes)), .. }]) => {
            if let Some(layout) = name.strip_prefix(PACKED).and_then(Layout::named) {
                return Some(Value::Column(layout, Block(unpack(bytes, layout.size())?.into())));
            }
            let layout = Layout::named(name.strip_prefix("lockstride::Column<")?)?;
            Some(Value::Column(layout, Block(std::mem::take(bytes))))
        }
        _ => None,
    }
}

/// The parts of any compound value.
pub(super) struct Parts<'a> {
    writer: &'a mut Writer,
    count: usize,
    in_variant: bool,
    is_arena: bool,
}

impl<'a> Parts<'a> {
    fn begin(writer: &'a mut Writer, value: Value) -> Result<Self> {
        writer.begin(value)?;
        Ok(Self { writer, count: 0, in_variant: false, is_arena: false })
    }

    fn begin_in_variant(writer: &'a mut Writer, name: &str, value: Value) -> Result<Self> {
        writer.begin_variant(name)?;
        Ok(Self { in_variant: true, ..Self::begin(writer, value)? })
    }

    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.count += 1;
        value.serialize(&mut *self.writer).map_err(|error| error.inside_item(self.count - 1))
    }

    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result {
        // An empty name adds nothing to a path: `units[3].health`, not `units.values[3].health`.
        let name = if self.is_arena && name == "values" { "" } else { name };
        self.writer.name_next(name)?;
        value.serialize(&mut *self.writer).map_err(|error| error.inside(name))
    }

    fn finish(self) -> Result {
        self.writer.end()?;
        if self.in_variant { self.writer.end() } else { Ok(()) }
    }
}

macro_rules! compounds {
    ($($trait:ident $methods:tt)*) => {$( compounds!(@one $trait $methods); )*};
    (@one $trait:ident { $($methods:tt)* }) => {
        impl ser::$trait for Parts<'_> {
            type Ok = ();
            type Error = Error;

            $($methods)*

            fn end(self) -> Result {
                self.finish()
            }
        }
    };
}

macro_rules! item {
    ($method:ident) => {
        fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.item(value)
        }
    };
}

macro_rules! named_fields {
    () => {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result {
            self.field(name, value)
        }

        /// A snapshot doesn't mark the gap, so it could never be read back.
        fn skip_field(&mut self, name: &str) -> Result {
            Err(Error::from(ErrorKind::GAP).inside(name))
        }
    };
}

compounds! {
    SerializeSeq { item!(serialize_element); }
    SerializeTuple { item!(serialize_element); }
    SerializeTupleStruct { item!(serialize_field); }
    SerializeTupleVariant { item!(serialize_field); }
    SerializeStruct { named_fields!(); }
    SerializeStructVariant { named_fields!(); }
    SerializeMap {
        item!(serialize_value);

        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
            key.serialize(&mut *self.writer)
        }
    }
}
