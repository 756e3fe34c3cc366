//! Writes the bytes that `snapshot::write` does, and holds each value against the shape that will
//! read it.
//!
//! What is sure to be misread is an error. What only differs from its shape, as hand-written serde
//! may without harm, is a doubt, which reading the bytes back settles.

use serde::ser::{self, Serialize, Serializer};

use super::shape::{Part, Scalar, Shape, ShapeId, UNKNOWN};
use crate::snapshot::{Encoder, Error, ErrorKind, MAX_DEPTH, MAX_EMPTY_ITEMS};

type Result<T = ()> = std::result::Result<T, Error>;

/// Appends `value`, and says whether there is a doubt.
pub(super) fn write<T: Serialize>(
    value: &T,
    shapes: &[Shape],
    root: ShapeId,
    buffer: &mut Vec<u8>,
) -> Result<bool> {
    let bytes = Encoder(buffer);
    let mut output = Output { bytes, shapes, depth: 0, empty_items: 0, has_doubt: false };
    value.serialize(Writer { output: &mut output, shape: &shapes[root as usize] })?;
    Ok(output.has_doubt || output.empty_items > MAX_EMPTY_ITEMS)
}

struct Output<'a> {
    bytes: Encoder<'a>,
    shapes: &'a [Shape],
    /// Counted as the reader counts it.
    depth: usize,
    empty_items: usize,
    has_doubt: bool,
}

impl<'a> Output<'a> {
    #[inline]
    fn put(&mut self, value: impl Serialize) -> Result {
        value.serialize(&mut self.bytes)
    }

    #[inline]
    fn writer(&mut self, shape: ShapeId) -> Writer<'_, 'a> {
        let shapes = self.shapes;
        Writer { output: self, shape: &shapes[shape as usize] }
    }

    #[inline]
    fn descend(&mut self) -> Result {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(ErrorKind::TooDeep.into()) } else { Ok(()) }
    }

    /// What is being written isn't what `shape` reads.
    #[inline]
    fn differ(&mut self, shape: &Shape) -> Result {
        match shape {
            Shape::Unknown => {}
            Shape::Unreadable => return Err(ErrorKind::SELF_DESCRIBING.into()),
            _ => self.has_doubt = true,
        }
        Ok(())
    }
}

/// Writes one value.
struct Writer<'o, 'a> {
    output: &'o mut Output<'a>,
    shape: &'a Shape,
}

impl<'o, 'a> Writer<'o, 'a> {
    #[inline]
    fn expect(&mut self, scalar: Scalar) -> Result {
        match self.shape {
            Shape::Scalar(read) if *read == scalar => Ok(()),
            other => self.output.differ(other),
        }
    }

    #[inline]
    fn nested<T: Serialize + ?Sized>(self, shape: &'a Shape, value: &T) -> Result {
        self.output.descend()?;
        value.serialize(Writer { output: self.output, shape })?;
        self.output.depth -= 1;
        Ok(())
    }

    #[inline]
    fn option(&mut self, is_some: bool) -> Result<&'a Shape> {
        self.output.put(is_some)?;
        let inner = match self.shape {
            Shape::Option(inner) => *inner,
            other => self.output.differ(other).map(|()| UNKNOWN)?,
        };
        Ok(&self.output.shapes[inner as usize])
    }

    /// Writes a variant's number, and gives the writer of its fields, which are a level deeper.
    #[inline]
    fn variant(self, index: u32, name: &str) -> Result<Self> {
        let Self { output, shape } = self;
        output.put(index)?;
        output.descend()?;
        let fields = match shape {
            Shape::Enum(variants) => match variants.get(index as usize) {
                Some(variant) if variant.is_called(name) => variant.shape,
                read => {
                    check_variant(variants, read, name)?;
                    output.has_doubt = true;
                    UNKNOWN
                }
            },
            other => output.differ(other).map(|()| UNKNOWN)?,
        };
        Ok(output.writer(fields))
    }

    #[inline]
    fn collection(self, len: Option<usize>, shapes: [ShapeId; 2]) -> Result<Collection<'o, 'a>> {
        let Self { output, .. } = self;
        let len = len.ok_or(ErrorKind::UNKNOWN_LENGTH)?;
        output.put(len)?;
        output.descend()?;
        let start = output.bytes.0.len();
        Ok(Collection { output, shapes, len, next: 0, start })
    }

    #[inline]
    fn tuple(self, len: usize, variant: Option<&'static str>) -> Result<Fields<'o, 'a, ShapeId>> {
        let Self { output, shape } = self;
        let read = match shape {
            Shape::Tuple(read, items) if *read == len as u64 => Some(&items[..]),
            other => output.differ(other).map(|()| None)?,
        };
        output.descend()?;
        Ok(Fields { output, read, next: 0, variant })
    }

    #[inline]
    fn fields(self, variant: Option<&'static str>) -> Result<Fields<'o, 'a, Part>> {
        let Self { output, shape } = self;
        let read = match shape {
            Shape::Struct(fields) => Some(&fields[..]),
            other => output.differ(other).map(|()| None)?,
        };
        output.descend()?;
        Ok(Fields { output, read, next: 0, variant })
    }
}

/// `read` is the variant that the number of the one called `name` is read as.
#[cold]
fn check_variant(variants: &[Part], read: Option<&Part>, name: &str) -> Result {
    let is_known = variants.iter().any(|variant| variant.is_called(name));
    let fate = match read {
        // It may only be renamed in one direction.
        Some(_) if !is_known => return Ok(()),
        Some(read) => format!("would be read back as `{}`", read.name),
        None => "can't be read back".into(),
    };
    let cause = if is_known {
        "a variant with #[serde(skip)] must come after all others"
    } else {
        "it is written and never read"
    };
    Err(Error::invalid(format_args!("the variant `{name}` {fate}: {cause}")))
}

macro_rules! scalars {
    ($($method:ident($type:ty) => $scalar:ident,)*) => {$(
        #[inline]
        fn $method(mut self, value: $type) -> Result {
            self.expect(Scalar::$scalar)?;
            self.output.bytes.$method(value).map_err(Error::invalid)
        }
    )*};
}

#[expect(clippy::disallowed_types, reason = "a state may hold floats, though it shouldn't")]
impl<'o, 'a> Serializer for Writer<'o, 'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Collection<'o, 'a>;
    type SerializeMap = Collection<'o, 'a>;
    type SerializeTuple = Fields<'o, 'a, ShapeId>;
    type SerializeTupleStruct = Fields<'o, 'a, ShapeId>;
    type SerializeTupleVariant = Fields<'o, 'a, ShapeId>;
    type SerializeStruct = Fields<'o, 'a, Part>;
    type SerializeStructVariant = Fields<'o, 'a, Part>;

    scalars! {
        serialize_bool(bool) => Bool, serialize_char(char) => Char,
        serialize_u8(u8) => U8, serialize_u16(u16) => U16, serialize_u32(u32) => U32,
        serialize_u64(u64) => U64, serialize_u128(u128) => U128,
        serialize_i8(i8) => I8, serialize_i16(i16) => I16, serialize_i32(i32) => I32,
        serialize_i64(i64) => I64, serialize_i128(i128) => I128,
        serialize_f32(f32) => F32, serialize_f64(f64) => F64,
        serialize_str(&str) => Text, serialize_bytes(&[u8]) => Bytes,
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_unit(mut self) -> Result {
        self.expect(Scalar::Unit)
    }

    #[inline]
    fn serialize_unit_struct(self, _: &str) -> Result {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_none(mut self) -> Result {
        self.option(false).map(drop)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result {
        let inner = self.option(true)?;
        self.nested(inner, value)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result {
        let inner = match self.shape {
            Shape::Engine(read) if **read == *name => &Shape::Unknown,
            other => other,
        };
        self.nested(inner, value)
    }

    #[inline]
    fn serialize_unit_variant(self, kind: &'static str, index: u32, name: &'static str) -> Result {
        self.serialize_newtype_variant(kind, index, name, &())
    }

    #[inline]
    fn serialize_newtype_variant<T>(self, _: &str, index: u32, name: &str, value: &T) -> Result
    where
        T: Serialize + ?Sized,
    {
        let Self { output, shape } = self.variant(index, name)?;
        value.serialize(Writer { output, shape }).map_err(|error| error.inside(name))?;
        output.depth -= 1;
        Ok(())
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Self::SerializeSeq> {
        let item = match self.shape {
            Shape::List(item) => *item,
            other => self.output.differ(other).map(|()| UNKNOWN)?,
        };
        self.collection(len, [UNKNOWN, item])
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<Self::SerializeMap> {
        let shapes = match self.shape {
            Shape::Map(key, value) => [*key, *value],
            other => self.output.differ(other).map(|()| [UNKNOWN; 2])?,
        };
        self.collection(len, shapes)
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<Self::SerializeTuple> {
        self.tuple(len, None)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, len: usize) -> Result<Self::SerializeTuple> {
        self.tuple(len, None)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &str,
        index: u32,
        name: &'static str,
        len: usize,
    ) -> Result<Self::SerializeTuple> {
        self.variant(index, name)?.tuple(len, Some(name))
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self::SerializeStruct> {
        self.fields(None)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self::SerializeStruct> {
        self.variant(index, name)?.fields(Some(name))
    }
}

/// The items of a list, or the entries of a map.
struct Collection<'o, 'a> {
    output: &'o mut Output<'a>,
    /// Of a key, and of a value.
    shapes: [ShapeId; 2],
    len: usize,
    next: usize,
    /// Where its items' bytes begin.
    start: usize,
}

impl Collection<'_, '_> {
    #[inline]
    fn part<T: Serialize + ?Sized>(&mut self, shape: ShapeId, value: &T) -> Result {
        value.serialize(self.output.writer(shape)).map_err(|error| error.inside_item(self.next))
    }

    #[inline]
    fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.part(self.shapes[1], value)?;
        self.next += 1;
        Ok(())
    }

    #[inline]
    fn finish(self) -> Result {
        let Self { output, len, next, start, .. } = self;
        if next != len {
            return Err(Error::invalid(format_args!(
                "{len} items were announced, and {next} came"
            )));
        }
        if output.bytes.0.len() == start {
            output.empty_items += len;
        }
        output.depth -= 1;
        Ok(())
    }
}

/// The fields of a tuple or a struct, which may be a variant's.
struct Fields<'o, 'a, Field> {
    output: &'o mut Output<'a>,
    /// Those that will be read, if that is known.
    read: Option<&'a [Field]>,
    next: usize,
    variant: Option<&'static str>,
}

impl<Field> Fields<'_, '_, Field> {
    #[cold]
    fn outside(&self, error: Error) -> Error {
        error.inside(self.variant.unwrap_or_default())
    }

    #[inline]
    fn ascend(self) -> Result {
        self.output.depth -= 1 + usize::from(self.variant.is_some());
        Ok(())
    }
}

impl Fields<'_, '_, ShapeId> {
    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        let index = self.next;
        self.next += 1;
        let shape = self.read.and_then(|items| items.get(index)).map_or(UNKNOWN, |shape| *shape);
        let result = value.serialize(self.output.writer(shape));
        result.map_err(|error| self.outside(error.inside_item(index)))
    }
}

impl Fields<'_, '_, Part> {
    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result {
        let shape = match self.read.map(|fields| fields.get(self.next)) {
            None => UNKNOWN,
            Some(Some(field)) if field.is_called(name) => field.shape,
            Some(_) => self.stranger(name)?,
        };
        self.next += 1;
        let result = value.serialize(self.output.writer(shape));
        result.map_err(|error| self.outside(error.inside(name)))
    }

    /// The field that is read next isn't called `name`.
    #[cold]
    fn stranger(&mut self, name: &str) -> Result<ShapeId> {
        let fields = self.read.unwrap_or_default();
        let place = fields.iter().position(|field| field.is_called(name));
        match (fields.get(self.next), place) {
            // It may only be renamed in one direction.
            (Some(_), None) => {
                self.output.has_doubt = true;
                Ok(UNKNOWN)
            }
            (Some(next), Some(place)) if place > self.next => Err(self.unwritten(next)),
            (_, Some(_)) => {
                let cause = "a field before this one is written and never read, as with \
                             #[serde(skip_deserializing)] or (tag)";
                Err(self.outside(Error::invalid(cause).inside(name)))
            }
            (None, None) => {
                let what = "a field that is written and never read, as with \
                            #[serde(skip_deserializing)]";
                Err(self.unsupported(what, name))
            }
        }
    }

    #[cold]
    fn unwritten(&self, field: &Part) -> Error {
        let what = "a field that is read and not written there, as with #[serde(skip_serializing)]";
        self.unsupported(what, &field.name)
    }

    #[cold]
    fn unsupported(&self, what: &'static str, name: &str) -> Error {
        self.outside(Error::from(ErrorKind::Unsupported(what)).inside(name))
    }

    #[inline]
    fn finish(self) -> Result {
        match self.read.and_then(|fields| fields.get(self.next)) {
            Some(field) => Err(self.unwritten(field)),
            None => self.ascend(),
        }
    }
}

macro_rules! compound {
    ($trait:ident for $type:ty: $end:ident, $method:ident => $part:ident; $($more:tt)*) => {
        impl ser::$trait for $type {
            type Ok = ();
            type Error = Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
                self.$part(value)
            }

            #[inline]
            fn end(self) -> Result {
                self.$end()
            }

            $($more)*
        }
    };
    ($trait:ident with names) => {
        impl ser::$trait for Fields<'_, '_, Part> {
            type Ok = ();
            type Error = Error;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result {
                self.field(name, value)
            }

            fn skip_field(&mut self, name: &str) -> Result {
                Err(self.outside(Error::from(ErrorKind::GAP).inside(name)))
            }

            #[inline]
            fn end(self) -> Result {
                self.finish()
            }
        }
    };
}

compound!(SerializeSeq for Collection<'_, '_>: finish, serialize_element => value;);
compound!(SerializeMap for Collection<'_, '_>: finish, serialize_value => value;
    #[inline]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        self.part(self.shapes[0], key)
    }
);
compound!(SerializeTuple for Fields<'_, '_, ShapeId>: ascend, serialize_element => item;);
compound!(SerializeTupleStruct for Fields<'_, '_, ShapeId>: ascend, serialize_field => item;);
compound!(SerializeTupleVariant for Fields<'_, '_, ShapeId>: ascend, serialize_field => item;);
compound!(SerializeStruct with names);
compound!(SerializeStructVariant with names);
