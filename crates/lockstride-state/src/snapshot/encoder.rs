//! Writes the postcard format. The crate of that name takes a branch for each byte of a number and a
//! call for each number, which is most of the time for a state of plain structs.

use serde::ser::{self, Serialize, Serializer};

use super::error::{Error, ErrorKind};

type Result<T = ()> = std::result::Result<T, Error>;

pub(crate) struct Encoder<'a>(pub(crate) &'a mut Vec<u8>);

impl Encoder<'_> {
    /// Seven bits to a byte, lowest first, and the eighth says that more follow.
    #[inline(always)]
    fn number(&mut self, value: u64) {
        if value < 1 << 7 {
            return self.0.push(value as u8);
        }
        if value >= 1 << 28 {
            return self.long_number(value.into());
        }
        let value = value as u32;
        let halves = value & 0x3fff | (value << 2) & 0x3fff_0000;
        let spread = halves & 0x007f_007f | (halves << 1) & 0x7f00_7f00;
        let (third, fourth) = (u32::from(value >= 1 << 14), u32::from(value >= 1 << 21));
        let end = self.0.len() + (2 + third + fourth) as usize;
        self.0.extend_from_slice(&(spread | 0x80 | third << 15 | fourth << 23).to_le_bytes());
        self.0.truncate(end);
    }

    #[inline(never)]
    fn long_number(&mut self, mut value: u128) {
        while value >= 1 << 7 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    #[inline(always)]
    fn after(&mut self, number: usize) -> Result<&mut Self> {
        self.number(number as u64);
        Ok(self)
    }
}

macro_rules! scalars {
    ($self:ident; $($method:ident($($name:tt: $type:ty),*) => $code:expr;)*) => {$(
        #[inline(always)]
        fn $method($self, $($name: $type),*) -> Result {
            $code;
            Ok(())
        }
    )*};
}

#[expect(clippy::disallowed_types, reason = "a state may hold floats, though it shouldn't")]
impl Serializer for &mut Encoder<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeMap = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars! { self;
        serialize_bool(it: bool) => self.0.push(it.into());
        serialize_u8(it: u8) => self.0.push(it);
        serialize_i8(it: i8) => self.0.push(it as u8);
        serialize_u16(it: u16) => self.number(it.into());
        serialize_u32(it: u32) => self.number(it.into());
        serialize_u64(it: u64) => self.number(it);
        serialize_u128(it: u128) => self.long_number(it);
        serialize_i16(it: i16) => self.serialize_i64(it.into())?;
        serialize_i32(it: i32) => self.serialize_i64(it.into())?;
        serialize_i64(it: i64) => self.number((it << 1 ^ it >> 63) as u64);
        serialize_i128(it: i128) => self.long_number((it << 1 ^ it >> 127) as u128);
        serialize_f32(it: f32) => self.0.extend_from_slice(&it.to_le_bytes());
        serialize_f64(it: f64) => self.0.extend_from_slice(&it.to_le_bytes());
        serialize_char(it: char) => self.serialize_str(it.encode_utf8(&mut [0; 4]))?;
        serialize_str(it: &str) => self.serialize_bytes(it.as_bytes())?;
        serialize_bytes(it: &[u8]) => self.after(it.len())?.0.extend_from_slice(it);
        serialize_none() => self.0.push(0);
        serialize_unit() => {};
        serialize_unit_struct(_: &str) => {};
        serialize_unit_variant(_: &str, index: u32, _: &str) => self.number(index.into());
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self.after(1)?)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T>(self, _: &str, index: u32, _: &str, value: &T) -> Result
    where
        T: Serialize + ?Sized,
    {
        value.serialize(self.after(index as usize)?)
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Self> {
        let Some(len) = len else { return Err(ErrorKind::UNKNOWN_LENGTH.into()) };
        self.after(len)
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<Self> {
        self.serialize_seq(len)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self> {
        Ok(self)
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_variant(self, _: &str, index: u32, _: &str, _: usize) -> Result<Self> {
        self.after(index as usize)
    }

    #[inline]
    fn serialize_struct_variant(self, _: &str, index: u32, _: &str, _: usize) -> Result<Self> {
        self.after(index as usize)
    }
}

/// The parts of a compound value just follow each other.
macro_rules! compounds {
    ($($trait:ident: $($method:ident($($name:ty)?)),*;)*) => {$(
        impl ser::$trait for &mut Encoder<'_> {
            type Ok = ();
            type Error = Error;

            $(
                #[inline(always)]
                fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result {
                    value.serialize(&mut **self)
                }
            )*

            #[inline]
            fn end(self) -> Result {
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(&str);
    SerializeStructVariant: serialize_field(&str);
}
