//! Runs of bytes that serde moves whole, where a plain `[u8]` would go one by one.

use std::fmt;

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

pub(crate) struct Bytes<'a>(pub(crate) &'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// Reads what [`Bytes`] wrote, and hands it to the function without a copy.
pub(crate) struct Parse<T>(pub(crate) fn(&[u8]) -> Result<T, &'static str>);

impl<'de, T> Visitor<'de> for Parse<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("bytes")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<T, E> {
        self.0(bytes).map_err(E::custom)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<T, D::Error> {
        inner.deserialize_bytes(self)
    }

    /// Formats such as JSON write bytes as a list.
    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<T, A::Error> {
        let bytes = std::iter::from_fn(|| list.next_element().transpose());
        self.visit_bytes(&bytes.collect::<Result<Vec<u8>, _>>()?)
    }
}
