//! The handle that names one unit, and never another.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Names a value in an [`Arena`](crate::Arena), or a slot of [`Ids`](crate::Ids).
///
/// Once the value is removed the id names nothing, even after its slot is reused. `T` only keeps
/// different kinds of id apart, and may be a marker type. An id prints as `17v2`: its index, then
/// its generation.
#[derive(bytemuck::TransparentWrapper)]
#[repr(transparent)]
#[transparent(Parts)]
pub struct Id<T> {
    parts: Parts,
    kind: PhantomData<fn() -> T>,
}

/// The index, then the generation.
type Parts = [u32; 2];

impl<T> Id<T> {
    /// The id that never names anything, for a [`Column`](crate::Column) of optional ids. It is
    /// the default.
    pub const NONE: Self = Self::new(u32::MAX, 0);

    /// The id with these parts. Any parts are harmless: a container checks every id it is given.
    #[inline]
    pub const fn new(index: u32, generation: u32) -> Self {
        Self { parts: [index, generation], kind: PhantomData }
    }

    /// The slot, which is the value's position in each column.
    #[inline]
    pub const fn index(self) -> u32 {
        self.parts[0]
    }

    /// What tells this id from the others of its slot. A later one has a larger generation.
    #[inline]
    pub const fn generation(self) -> u32 {
        self.parts[1]
    }

    /// The id as one number, with the generation in its upper half.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.generation() as u64) << 32 | self.index() as u64
    }

    /// The reverse of [`to_bits`](Self::to_bits).
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self::new(bits as u32, (bits >> 32) as u32)
    }
}

/// Field listings know an id by this name.
#[derive(Serialize, Deserialize)]
#[serde(rename = "lockstride::Id")]
struct Stored(Parts);

// Derives would demand each of the following traits of `T` as well.
impl<T> Serialize for Id<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored(self.parts).serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Id<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer).map(|Stored(parts)| Self { parts, kind: PhantomData })
    }
}

impl<T> Copy for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Default for Id<T> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

/// By index, then by generation.
impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.parts.cmp(&other.parts)
    }
}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.to_bits());
    }
}

impl<T> fmt::Display for Id<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::NONE {
            formatter.write_str("none")
        } else {
            write!(formatter, "{}v{}", self.index(), self.generation())
        }
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
