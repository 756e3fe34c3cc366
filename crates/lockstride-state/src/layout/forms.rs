//! Notes which forms a type's values have had, so that only a new one need be checked.
//!
//! A form is a way down to a part of a value that another value may lack: a variant, an option's
//! content or a list's items. A survey writes nothing and looks at no number, so for most fields
//! it compiles to nothing.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::ser::{self, Serialize, Serializer};

use crate::packed::PACKED;
use crate::snapshot::{Error, MAX_EMPTY_ITEMS};

type Result<T = ()> = std::result::Result<T, Error>;

const SLOT_BITS: u32 = 12;
/// A form that finds no room within so many slots is new each time.
const MAX_PROBES: usize = 8;
const VACANT: u64 = 0;

/// The hashes of the forms so far. They are atomic only so that a shared state can be written.
#[derive(Debug)]
pub(super) struct Forms(Box<[AtomicU64; 1 << SLOT_BITS]>);

impl Forms {
    pub(super) fn new() -> Self {
        Self(Box::new(std::array::from_fn(|_| AtomicU64::new(VACANT))))
    }

    /// Notes the forms of `value`, and says whether any is new.
    pub(super) fn note<T: Serialize>(&self, value: &T) -> bool {
        let mut survey = Survey { forms: self, has_new: false };
        let result = value.serialize(Way { survey: &mut survey, hash: 0 }.into_form(0));
        result.is_err() || survey.has_new
    }

    pub(super) fn forget(&self) {
        self.0.iter().for_each(|slot| slot.store(VACANT, Ordering::Relaxed));
    }
}

struct Survey<'a> {
    forms: &'a Forms,
    has_new: bool,
}

impl Survey<'_> {
    #[inline]
    fn note(&mut self, hash: u64) {
        let (hash, first) = (hash | 1, (hash >> (u64::BITS - SLOT_BITS)) as usize);
        if self.forms.0[first].load(Ordering::Relaxed) != hash {
            self.search(hash, first);
        }
    }

    #[cold]
    fn search(&mut self, hash: u64, first: usize) {
        for index in first..first + MAX_PROBES {
            let slot = &self.forms.0[index % (1 << SLOT_BITS)];
            match slot.load(Ordering::Relaxed) {
                VACANT => {
                    slot.store(hash, Ordering::Relaxed);
                    break;
                }
                known if known == hash => return,
                _ => {}
            }
        }
        self.has_new = true;
    }
}

/// Surveys one value, to which the way has this hash.
struct Way<'s, 'a> {
    survey: &'s mut Survey<'a>,
    hash: u64,
}

#[inline]
fn extend(hash: u64, step: usize) -> u64 {
    (hash.rotate_left(29) ^ (step as u64 + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl<'s, 'a> Way<'s, 'a> {
    #[inline]
    fn into_form(self, step: usize) -> Self {
        let hash = extend(self.hash, step);
        self.survey.note(hash);
        Self { hash, ..self }
    }

    #[inline]
    fn into_parts(self) -> Result<Parts<'s, 'a>> {
        Ok(Parts { way: self, next: 0 })
    }

    #[inline]
    fn into_collection(self, len: Option<usize>) -> Result<Parts<'s, 'a>> {
        self.survey.has_new |= len.is_none();
        // One beyond the limit on items that take no bytes is another form.
        let len = len.unwrap_or(0);
        self.into_form(usize::from(len > 0) + usize::from(len > MAX_EMPTY_ITEMS)).into_parts()
    }
}

macro_rules! scalars {
    ($($method:ident($($type:ty)?))*) => {$(
        #[inline]
        fn $method(self $(, _: $type)?) -> Result {
            Ok(())
        }
    )*};
}

#[expect(clippy::disallowed_types, reason = "a state may hold floats, though it shouldn't")]
impl<'s, 'a> Serializer for Way<'s, 'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Parts<'s, 'a>;
    type SerializeMap = Parts<'s, 'a>;
    type SerializeTuple = Parts<'s, 'a>;
    type SerializeTupleStruct = Parts<'s, 'a>;
    type SerializeTupleVariant = Parts<'s, 'a>;
    type SerializeStruct = Parts<'s, 'a>;
    type SerializeStructVariant = Parts<'s, 'a>;

    scalars! {
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u128(u128) serialize_i128(i128) serialize_f32(f32) serialize_f64(f64)
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(&str)
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self.into_form(0))
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result {
        // It would be packed for nothing.
        if name.starts_with(PACKED) { Ok(()) } else { value.serialize(self) }
    }

    #[inline]
    fn serialize_unit_variant(self, _: &str, index: u32, _: &str) -> Result {
        self.into_form(index as usize).serialize_unit()
    }

    #[inline]
    fn serialize_newtype_variant<T>(self, _: &str, index: u32, _: &str, value: &T) -> Result
    where
        T: Serialize + ?Sized,
    {
        value.serialize(self.into_form(index as usize))
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Parts<'s, 'a>> {
        self.into_collection(len)
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<Parts<'s, 'a>> {
        self.into_collection(len)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Parts<'s, 'a>> {
        self.into_parts()
    }

    /// Only its length tells that it skips a field.
    #[inline]
    fn serialize_tuple_struct(self, _: &str, len: usize) -> Result<Parts<'s, 'a>> {
        self.into_form(len).into_parts()
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &str,
        index: u32,
        _: &str,
        len: usize,
    ) -> Result<Parts<'s, 'a>> {
        Self { hash: extend(self.hash, index as usize), ..self }.into_form(len).into_parts()
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Parts<'s, 'a>> {
        self.into_parts()
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<Parts<'s, 'a>> {
        self.into_form(index as usize).into_parts()
    }
}

/// The parts of any compound value.
struct Parts<'s, 'a> {
    way: Way<'s, 'a>,
    next: usize,
}

impl Parts<'_, '_> {
    #[inline]
    fn part<T: Serialize + ?Sized>(&mut self, step: usize, value: &T) -> Result {
        value.serialize(Way { survey: self.way.survey, hash: extend(self.way.hash, step) })
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.next += 1;
        self.part(self.next, value)
    }
}

macro_rules! compounds {
    ($([$($trait:ident),+] $methods:tt)*) => {$($( compounds!(@one $trait $methods); )+)*};
    (@one $trait:ident { $($methods:tt)* }) => {
        impl ser::$trait for Parts<'_, '_> {
            type Ok = ();
            type Error = Error;

            $($methods)*

            #[inline]
            fn end(self) -> Result {
                Ok(())
            }
        }
    };
}

compounds! {
    [SerializeSeq] {
        #[inline]
        fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.part(0, value)
        }
    }
    [SerializeMap] {
        #[inline]
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
            self.part(0, key)
        }

        #[inline]
        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.part(1, value)
        }
    }
    [SerializeTuple] {
        #[inline]
        fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.field(value)
        }
    }
    [SerializeTupleStruct, SerializeTupleVariant] {
        #[inline]
        fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.field(value)
        }
    }
    [SerializeStruct, SerializeStructVariant] {
        #[inline]
        fn serialize_field<T: Serialize + ?Sized>(&mut self, _: &str, value: &T) -> Result {
            self.field(value)
        }

        fn skip_field(&mut self, _: &str) -> Result {
            self.way.survey.has_new = true;
            Ok(())
        }
    }
}
