//! How `Fx` is serialised: its steps in a binary format, a decimal in one that people read.

use core::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde::{Serialize, Serializer};

use crate::{Fx, ParseFxError};

/// Field listings know an `Fx` by this name.
const NAME: &str = "lockstride::Fx";

impl Serialize for Fx {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_newtype_struct(NAME, &self.raw())
        }
    }
}

/// In a format such as TOML or JSON, `3`, `1.5` and `"1.5"` are all accepted.
impl<'de> Deserialize<'de> for Fx {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(FxVisitor)
        } else {
            deserializer.deserialize_newtype_struct(NAME, FxVisitor)
        }
    }
}

struct FxVisitor;

impl<'de> Visitor<'de> for FxVisitor {
    type Value = Fx;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a decimal number")
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, steps: D) -> Result<Fx, D::Error> {
        in_range(i64::deserialize(steps)?.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Fx, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, whole: i64) -> Result<Fx, E> {
        in_range(i128::from(whole) << Fx::FRAC_BITS)
    }

    fn visit_u64<E: de::Error>(self, whole: u64) -> Result<Fx, E> {
        in_range(i128::from(whole) << Fx::FRAC_BITS)
    }

    #[expect(clippy::disallowed_types, reason = "how a text format hands over 1.5")]
    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Fx, E> {
        if value.abs() < Fx::MAX.to_f64() {
            Ok(Fx::from_f64(value))
        } else {
            Err(E::custom(ParseFxError::OutOfRange))
        }
    }
}

#[inline]
fn in_range<E: de::Error>(raw: i128) -> Result<Fx, E> {
    Fx::checked(raw).ok_or_else(|| E::custom(ParseFxError::OutOfRange))
}
