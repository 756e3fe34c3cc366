//! Columns whose snapshots are as small as their values allow.

mod coding;

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

pub(crate) use self::coding::unpack;
use crate::bytes::Parse;
use crate::{Column, Element};

/// How the serde name of each begins.
pub(crate) const PACKED: &str = "lockstride::Packed<";

/// A [`Column`] for values that are mostly small, or mostly the same as the one before.
///
/// In memory it is a column, and a field listing shows it as one. A snapshot leaves out each value
/// that repeats the last, and the high bytes that no value near it needs. That takes a little longer
/// than a copy, so for values that fill their type, such as positions, a plain column is better.
/// A snapshot takes one of up to 4,194,304 values.
///
/// ```
/// use lockstride_state::{Column, Packed, snapshot};
///
/// let mut wounds: Packed<u64> = Column::from(vec![0; 1000]).into();
/// wounds[317] = 25;
/// assert!(snapshot::to_vec(&wounds)?.len() < 200);
/// # Ok::<(), snapshot::Error>(())
/// ```
#[derive(Debug, PartialEq, Eq)]
pub struct Packed<T>(Column<T>);

impl<T> Packed<T> {
    /// An empty column.
    pub const fn new() -> Self {
        Self(Column::new())
    }
}

impl<T: Element> Packed<T> {
    /// As [`Column::head`].
    #[doc(hidden)]
    pub fn head(&self, len: usize) -> impl Serialize + '_ {
        Head(&self[..len.min(self.len())])
    }
}

struct Head<'a, T>(&'a [T]);

impl<T: Element> Serialize for Head<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return self.0.serialize(serializer);
        }
        serializer.serialize_newtype_struct(
            T::PACKED_NAME,
            &Unpacked(T::as_bytes(self.0), size_of::<T>()),
        )
    }
}

/// Values, and the size of each.
struct Unpacked<'a>(&'a [u8], usize);

impl Serialize for Unpacked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        thread_local! {
            /// So that a snapshot allocates nothing.
            static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
        }
        if self.0.len() / self.1 > coding::MAX_LEN {
            return Err(ser::Error::custom("a packed column has over 4,194,304 values"));
        }
        let mut buffer = BUFFER.take();
        let result = serializer.serialize_bytes(coding::pack(self.0, self.1, &mut buffer));
        BUFFER.set(buffer);
        result
    }
}

impl<T: Element> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Head(self).serialize(serializer)
    }
}

impl<'de, T: Element> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Column::deserialize(deserializer).map(Self);
        }
        let parse = Parse(|bytes| {
            let values =
                unpack(bytes, size_of::<T>()).ok_or("a packed column is malformed or too long")?;
            T::from_bytes(&values).ok_or("a column holds a partial or invalid value")
        });
        deserializer.deserialize_newtype_struct(T::PACKED_NAME, parse).map(|it| Self(it.into()))
    }
}

impl<T: Clone> Clone for Packed<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    /// Reuses this column's allocation.
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T> Default for Packed<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for Packed<T> {
    type Target = Column<T>;

    #[inline]
    fn deref(&self) -> &Column<T> {
        &self.0
    }
}

impl<T> DerefMut for Packed<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Column<T> {
        &mut self.0
    }
}

impl<T> From<Column<T>> for Packed<T> {
    fn from(column: Column<T>) -> Self {
        Self(column)
    }
}

impl<T> From<Packed<T>> for Column<T> {
    fn from(packed: Packed<T>) -> Self {
        packed.0
    }
}
