//! Reads the postcard format within limits.
//!
//! postcard's own reader recurses as deep as its input asks, counts to any length for items that
//! take no bytes, and drops the message when a type refuses its value.

use serde::de::value::U32Deserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::{Error, ErrorKind, MAX_DEPTH, MAX_EMPTY_ITEMS};

type Result<T> = std::result::Result<T, Error>;
type Names = &'static [&'static str];

pub(crate) struct Reader<'de> {
    input: &'de [u8],
    depth: usize,
    empty_items: usize,
}

impl<'de> Reader<'de> {
    pub(crate) fn new(input: &'de [u8]) -> Self {
        Self { input, depth: 0, empty_items: 0 }
    }

    pub(super) fn remaining(&self) -> usize {
        self.input.len()
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.input.split_first_chunk().ok_or(ErrorKind::Truncated)?;
        self.input = rest;
        Ok(*bytes)
    }

    /// Seven bits a byte, the lowest first, for an integer of that many `bits`.
    #[inline]
    fn varint(&mut self, bits: u32) -> Result<u128> {
        let (mut value, mut shift) = (0, 0);
        loop {
            let [byte] = self.array()?;
            if bits - shift < 8 && byte >> (bits - shift) != 0 {
                return Err(Error::invalid(format_args!("an integer is wider than {bits} bits")));
            }
            value |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
            shift += 7;
        }
    }

    #[inline]
    fn zigzag(&mut self, bits: u32) -> Result<i128> {
        self.varint(bits).map(|value| (value >> 1) as i128 ^ -((value & 1) as i128))
    }

    /// Lengths have 32 bits on every target, so that all accept the same bytes.
    #[inline]
    fn length(&mut self) -> Result<usize> {
        self.varint(32).map(|length| length as usize)
    }

    fn flag(&mut self, what: &str) -> Result<bool> {
        match self.array()? {
            [byte @ (0 | 1)] => Ok(byte == 1),
            [byte] => Err(Error::invalid(format_args!("{what} is {byte}, not 0 or 1"))),
        }
    }

    fn bytes(&mut self) -> Result<&'de [u8]> {
        let length = self.length()?;
        Ok(self.input.split_off(..length).ok_or(ErrorKind::Truncated)?)
    }

    fn text(&mut self) -> Result<&'de str> {
        str::from_utf8(self.bytes()?).map_err(|_| Error::invalid("a string is not UTF-8"))
    }

    fn letter(&mut self) -> Result<char> {
        self.text()?.parse().map_err(|_| Error::invalid("a char is not one character"))
    }

    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(ErrorKind::TooDeep.into());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    #[inline]
    fn fields<V: Visitor<'de>>(&mut self, len: usize, names: Names, to: V) -> Result<V::Value> {
        self.nested(|reader| to.visit_seq(Fields { reader, names, len, next: 0 }))
    }

    fn items(&mut self) -> Result<Items<'_, 'de>> {
        let len = self.length()?;
        Ok(Items { item_start: self.remaining(), reader: self, len, next: 0 })
    }
}

macro_rules! scalars {
    ($reader:ident; $($method:ident => $visit:ident($($value:expr)?);)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>($reader, visitor: V) -> Result<V::Value> {
            visitor.$visit($($value)?)
        }
    )*};
}

#[expect(clippy::disallowed_types, reason = "a state may hold floats, though it shouldn't")]
impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    scalars! { self;
        deserialize_bool => visit_bool(self.flag("a bool")?);
        deserialize_u8 => visit_u8(u8::from_le_bytes(self.array()?));
        deserialize_u16 => visit_u16(self.varint(16)? as u16);
        deserialize_u32 => visit_u32(self.varint(32)? as u32);
        deserialize_u64 => visit_u64(self.varint(64)? as u64);
        deserialize_u128 => visit_u128(self.varint(128)?);
        deserialize_i8 => visit_i8(i8::from_le_bytes(self.array()?));
        deserialize_i16 => visit_i16(self.zigzag(16)? as i16);
        deserialize_i32 => visit_i32(self.zigzag(32)? as i32);
        deserialize_i64 => visit_i64(self.zigzag(64)? as i64);
        deserialize_i128 => visit_i128(self.zigzag(128)?);
        deserialize_f32 => visit_f32(f32::from_le_bytes(self.array()?));
        deserialize_f64 => visit_f64(f64::from_le_bytes(self.array()?));
        deserialize_char => visit_char(self.letter()?);
        deserialize_str => visit_borrowed_str(self.text()?);
        deserialize_string => visit_borrowed_str(self.text()?);
        deserialize_bytes => visit_borrowed_bytes(self.bytes()?);
        deserialize_byte_buf => visit_borrowed_bytes(self.bytes()?);
        deserialize_unit => visit_unit();
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(ErrorKind::SELF_DESCRIBING.into())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.flag("an option's tag")? {
            self.nested(|reader| visitor.visit_some(reader))
        } else {
            visitor.visit_none()
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.nested(|reader| visitor.visit_newtype_struct(reader))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.nested(|reader| visitor.visit_seq(reader.items()?))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.nested(|reader| visitor.visit_map(reader.items()?))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.fields(len, &[], visitor)
    }

    fn deserialize_tuple_struct<V>(self, _: &str, len: usize, visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        self.fields(len, &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: Names, to: V) -> Result<V::Value> {
        self.fields(names.len(), names, to)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value> {
        self.nested(|reader| visitor.visit_enum(reader))
    }
}

impl<'de> EnumAccess<'de> for &mut Reader<'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let index = U32Deserializer::<Error>::new(self.varint(32)? as u32);
        Ok((seed.deserialize(index)?, self))
    }
}

impl<'de> VariantAccess<'de> for &mut Reader<'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.fields(len, &[], visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: Names, visitor: V) -> Result<V::Value> {
        self.fields(names.len(), names, visitor)
    }
}

/// The fields of a struct or a tuple, whose number the type gives.
struct Fields<'a, 'de> {
    reader: &'a mut Reader<'de>,
    names: Names,
    len: usize,
    next: usize,
}

impl<'de> SeqAccess<'de> for Fields<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let index = self.next;
        if index == self.len {
            return Ok(None);
        }
        self.next += 1;
        seed.deserialize(&mut *self.reader).map(Some).map_err(|error| match self.names.get(index) {
            Some(name) => error.inside(name),
            None => error.inside_item(index),
        })
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len - self.next)
    }
}

/// The items of a list or a map, whose number the input claims.
struct Items<'a, 'de> {
    reader: &'a mut Reader<'de>,
    len: usize,
    next: usize,
    /// The bytes that remained when the last item began.
    item_start: usize,
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.next > 0 && self.item_start == self.reader.remaining() {
            self.reader.empty_items += 1;
            if self.reader.empty_items > MAX_EMPTY_ITEMS {
                return Err(ErrorKind::TooManyEmptyItems.into());
            }
        }
        if self.next == self.len {
            return Ok(None);
        }
        self.item_start = self.reader.remaining();
        self.next += 1;
        self.next_value_seed(seed).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some((self.len - self.next).min(self.reader.remaining()))
    }
}

impl<'de> MapAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let index = self.next.saturating_sub(1);
        seed.deserialize(&mut *self.reader).map_err(|error| error.inside_item(index))
    }

    fn size_hint(&self) -> Option<usize> {
        SeqAccess::size_hint(self)
    }
}
