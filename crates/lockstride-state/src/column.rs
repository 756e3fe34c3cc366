//! One field of many units, serialised in bulk.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::bytes::{Bytes, Parse};
use crate::{Element, Id};

/// A `Vec` of numbers that a snapshot copies in one piece, as little-endian bytes.
///
/// It dereferences to a slice. A field listing still shows each value, as in `units.x[317]`, and
/// a format that people read gets a plain list.
///
/// ```
/// use lockstride_state::{Column, snapshot};
///
/// let mut health: Column<u16> = [30, 90].into_iter().collect();
/// health[1] += 256;
/// assert_eq!(snapshot::to_vec(&health)?, [4, 30, 0, 90, 1]);
/// # Ok::<(), snapshot::Error>(())
/// ```
#[derive(PartialEq, Eq)]
pub struct Column<T>(Vec<T>);

impl<T> Column<T> {
    /// An empty column.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// An empty column with room for `capacity` values.
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    /// Adds a value at the end.
    #[inline]
    pub fn push(&mut self, value: T) {
        self.0.push(value);
    }

    /// Takes the last value.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    /// Sets the value for an id fresh from [`Ids::insert`](crate::Ids::insert), whether its slot
    /// is new or reused.
    ///
    /// # Panics
    /// If the column lacks a slot before that one.
    #[inline]
    #[track_caller]
    pub fn put<K>(&mut self, id: Id<K>, value: T) {
        match id.index() as usize {
            index if index == self.len() => self.push(value),
            index => self[index] = value,
        }
    }

    /// Takes the value at `index`, and moves the last one into its place.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> T {
        self.0.swap_remove(index)
    }

    /// Keeps the values for which `keep` returns true, in their order.
    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.0.retain(keep);
    }

    /// Keeps the first `len` values.
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    /// Removes every value, and keeps the allocation.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Makes room for `additional` more values.
    pub fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional);
    }
}

impl<T: Clone> Column<T> {
    /// Sets the length, and fills any new places with `value`.
    pub fn resize(&mut self, len: usize, value: T) {
        self.0.resize(len, value);
    }

    /// Adds `values` at the end.
    pub fn extend_from_slice(&mut self, values: &[T]) {
        self.0.extend_from_slice(values);
    }
}

impl<T: Element> Column<T> {
    /// The first `len` values, or all if there are fewer, to serialise as a column of their own.
    #[doc(hidden)]
    pub fn head(&self, len: usize) -> impl Serialize + '_ {
        Head(&self[..len.min(self.len())])
    }
}

impl<T: Element> Serialize for Column<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Head(self).serialize(serializer)
    }
}

struct Head<'a, T>(&'a [T]);

impl<T: Element> Serialize for Head<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.0.serialize(serializer)
        } else {
            Bulk(self.0).serialize(serializer)
        }
    }
}

/// Values that are serialised as one block, under a name that gives their type.
pub(crate) struct Bulk<'a, T>(pub(crate) &'a [T]);

impl<T: Element> Serialize for Bulk<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(T::COLUMN_NAME, &Bytes(T::as_bytes(self.0)))
    }
}

impl<'de, T: Element> Deserialize<'de> for Column<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Vec::deserialize(deserializer).map(Self);
        }
        let parse =
            Parse(|bytes| T::from_bytes(bytes).ok_or("a column holds a partial or invalid value"));
        deserializer.deserialize_newtype_struct(T::COLUMN_NAME, parse).map(Self)
    }
}

impl<T: Clone> Clone for Column<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    /// Reuses this column's allocation.
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for Column<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Column<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> From<Vec<T>> for Column<T> {
    fn from(values: Vec<T>) -> Self {
        Self(values)
    }
}

impl<T> From<Column<T>> for Vec<T> {
    fn from(column: Column<T>) -> Self {
        column.0
    }
}

impl<T> FromIterator<T> for Column<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(Vec::from_iter(values))
    }
}

impl<T> Extend<T> for Column<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        self.0.extend(values);
    }
}

impl<'a, T> IntoIterator for &'a Column<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Column<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

impl<T: fmt::Debug> fmt::Debug for Column<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
