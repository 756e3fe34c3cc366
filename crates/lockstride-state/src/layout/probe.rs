//! Asks a type's `Deserialize` what it reads at one place.
//!
//! A probe leads the type along a path, notes the first thing that it asks for there, and ends the
//! reading with an error. So no value is made up, and a type's own checks don't get in the way. Only
//! a tuple has no way past its earlier items, which are read from filler bytes.

use std::any::type_name;
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::de::value::{BorrowedStrDeserializer, U32Deserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::shape::{Scalar, Shape};
use crate::snapshot::{Error, ErrorKind, Reader};

type Result<T> = std::result::Result<T, Error>;
pub(super) type Names = &'static [&'static str];

/// One step from a value to a part of it.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// An item of a tuple, a struct, a list or an option. The items before it are read from zeros,
    /// or from ones where their bit is set.
    Item {
        index: usize,
        ones: u32,
    },
    Key,
    Value,
    Field(&'static str),
    Variant(u32),
    /// Asks which field or variant has this name, or without one, which has the number 0.
    Identify(Option<&'static str>),
}

/// What a type has asked for.
pub(super) enum Asked {
    Leaf(Shape),
    /// With what tells its type from others, if that can be told.
    Compound(Compound, Option<TypeKey>),
    /// The same for all names of one field or variant.
    Identity(String),
}

pub(super) enum Compound {
    Option,
    List,
    Map,
    Tuple(usize),
    Struct(Names),
    Enum(Names),
}

/// The names of the visitor's type, of its value's type, and serde's own.
pub(super) type TypeKey = [&'static str; 3];

/// Bytes that most types can be read from: all 0, and all 1.
pub(super) type Fillers = [Vec<u8>; 2];

/// What `T` asks for at the end of `path`; none if it doesn't get there.
pub(super) fn ask<T: DeserializeOwned>(path: &[Step], fillers: &Fillers) -> Option<Asked> {
    let answer = OnceCell::new();
    // Filler may be a value that the game's own conversion never expected.
    let read = || drop(T::deserialize(Probe { path, answer: &answer, fillers }));
    let _ = catch_unwind(AssertUnwindSafe(read));
    answer.into_inner()
}

#[derive(Clone, Copy)]
struct Probe<'de> {
    path: &'de [Step],
    answer: &'de OnceCell<Asked>,
    fillers: &'de Fillers,
}

fn stop<T>() -> Result<T> {
    Err(ErrorKind::Truncated.into())
}

fn key<'de, V: Visitor<'de>>(name: &'static str) -> Option<TypeKey> {
    Some([type_name::<V>(), type_name::<V::Value>(), name])
}

/// The world's types carry their own versions, and change with the engine's rules.
fn is_of_world<T>() -> bool {
    type_name::<T>().starts_with("lockstride_world::")
}

impl<'de> Probe<'de> {
    fn step(self) -> Option<(Step, Self)> {
        self.path.split_first().map(|(step, path)| (*step, Self { path, ..self }))
    }

    fn answer<T>(self, asked: Asked) -> Result<T> {
        if self.path.is_empty() {
            self.answer.get_or_init(|| asked);
        }
        stop()
    }

    fn leaf<T>(self, shape: Shape) -> Result<T> {
        self.answer(Asked::Leaf(shape))
    }

    fn enter<S: DeserializeSeed<'de>, T>(self, seed: S) -> Result<T> {
        seed.deserialize(self).and_then(|_| stop())
    }

    fn fill<S: DeserializeSeed<'de>>(self, seed: S, with_ones: bool) -> Result<S::Value> {
        seed.deserialize(&mut Reader::new(&self.fillers[usize::from(with_ones)]))
    }

    fn identify<S: DeserializeSeed<'de>, T>(self, seed: S, name: Option<&'de str>) -> Result<T> {
        let part = match name {
            Some(name) => seed.deserialize(BorrowedStrDeserializer::<Error>::new(name))?,
            None => seed.deserialize(U32Deserializer::<Error>::new(0))?,
        };
        self.answer(Asked::Identity(format!("{:?}", std::mem::discriminant(&part))))
    }

    fn compound<V>(self, kind: Compound, key: Option<TypeKey>, visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        let Some((step, probe)) = self.step() else {
            return self.answer(Asked::Compound(kind, key));
        };
        let parts = Parts { probe, step: Some(step), passed: 0 };
        match step {
            Step::Item { .. } => visitor.visit_seq(parts),
            _ => visitor.visit_map(parts),
        }
    }
}

macro_rules! scalars {
    ($($method:ident => $scalar:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
            self.leaf(Shape::Scalar(Scalar::$scalar))
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'de> {
    type Error = Error;

    scalars! {
        deserialize_unit => Unit, deserialize_bool => Bool, deserialize_char => Char,
        deserialize_u8 => U8, deserialize_u16 => U16, deserialize_u32 => U32,
        deserialize_u64 => U64, deserialize_u128 => U128,
        deserialize_i8 => I8, deserialize_i16 => I16, deserialize_i32 => I32,
        deserialize_i64 => I64, deserialize_i128 => I128,
        deserialize_f32 => F32, deserialize_f64 => F64,
        deserialize_str => Text, deserialize_string => Text,
        deserialize_bytes => Bytes, deserialize_byte_buf => Bytes,
    }

    serde::forward_to_deserialize_any!(identifier);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        self.leaf(Shape::Unreadable)
    }

    /// A struct doesn't know the field that it was offered.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        stop()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, to: V) -> Result<V::Value> {
        if name.starts_with("lockstride::") {
            self.leaf(Shape::Engine(name.into()))
        } else {
            to.visit_newtype_struct(self)
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.step() {
            Some((_, inner)) => visitor.visit_some(inner),
            None => self.answer(Asked::Compound(Compound::Option, key::<V>(""))),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.compound(Compound::List, key::<V>(""), visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.compound(Compound::Map, key::<V>(""), visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_tuple_struct("", len, visitor)
    }

    fn deserialize_tuple_struct<V>(self, name: &'static str, len: usize, to: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        self.compound(Compound::Tuple(len), key::<V>(name), to)
    }

    fn deserialize_struct<V>(self, name: &'static str, names: Names, to: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        if is_of_world::<V::Value>() {
            return self.leaf(Shape::Unknown);
        }
        self.compound(Compound::Struct(names), key::<V>(name), to)
    }

    fn deserialize_enum<V>(self, name: &'static str, names: Names, to: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        if is_of_world::<V::Value>() {
            return self.leaf(Shape::Unknown);
        }
        if self.path.is_empty() {
            return self.answer(Asked::Compound(Compound::Enum(names), key::<V>(name)));
        }
        to.visit_enum(self)
    }
}

impl<'de> EnumAccess<'de> for Probe<'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        match self.step() {
            Some((Step::Variant(index), inner)) => {
                Ok((seed.deserialize(U32Deserializer::<Error>::new(index))?, inner))
            }
            Some((Step::Identify(name), inner)) => inner.identify(seed, name),
            _ => stop(),
        }
    }
}

/// The visitors of an enum's variants all have one name, so they have no key.
impl<'de> VariantAccess<'de> for Probe<'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        self.leaf(Shape::Scalar(Scalar::Unit))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.enter(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.compound(Compound::Tuple(len), None, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: Names, visitor: V) -> Result<V::Value> {
        self.compound(Compound::Struct(names), None, visitor)
    }
}

/// Offers a compound the one part that the path leads to.
struct Parts<'de> {
    probe: Probe<'de>,
    /// None once it is taken, so that a visitor that passes over errors comes to an end.
    step: Option<Step>,
    passed: usize,
}

impl<'de> SeqAccess<'de> for Parts<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(Step::Item { index, ones }) = self.step else { return Ok(None) };
        if self.passed == index {
            self.step = None;
            return self.probe.enter(seed);
        }
        let with_ones = (ones >> self.passed) & 1 == 1;
        self.passed += 1;
        self.probe.fill(seed, with_ones).map(Some)
    }
}

impl<'de> MapAccess<'de> for Parts<'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        match self.step.take() {
            Some(Step::Key) => self.probe.enter(seed),
            Some(Step::Value) => self.probe.fill(seed, false).map(Some),
            Some(Step::Field(name)) => {
                seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some)
            }
            Some(Step::Identify(name)) => self.probe.identify(seed, name),
            _ => Ok(None),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.probe.enter(seed)
    }

    /// The usual maps ask for both at once, and so need no key to be made up.
    fn next_entry_seed<K, V>(&mut self, key: K, value: V) -> Result<Option<(K::Value, V::Value)>>
    where
        K: DeserializeSeed<'de>,
        V: DeserializeSeed<'de>,
    {
        match self.step.take() {
            Some(Step::Key) => self.probe.enter(key),
            Some(Step::Value) => self.probe.enter(value),
            _ => Ok(None),
        }
    }
}
