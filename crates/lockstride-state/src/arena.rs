//! Values of any type behind generational ids.

use std::fmt;
use std::iter::{Enumerate, FusedIterator};
use std::ops::{Index, IndexMut};
use std::slice;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Id, Ids};

/// A collection that gives each value an [`Id`], and iterates by ascending index.
///
/// A value never moves, and a restored snapshot gives out the same ids as the original. For many
/// thousands of units, [`Ids`] with [`Column`](crate::Column)s is quicker to snapshot.
///
/// ```
/// use lockstride_state::Arena;
///
/// let mut health = Arena::new();
/// let (archer, knight) = (health.insert(30), health.insert(90));
/// health[archer] -= 30;
/// health.retain(|_, health| *health > 0);
/// assert_eq!((health.get(archer), health.get(knight)), (None, Some(&90)));
/// ```
#[derive(PartialEq, Eq, Serialize)]
#[serde(rename = "lockstride::Arena")]
pub struct Arena<T> {
    ids: Ids<T>,
    /// One for each slot of `ids`: `Some` exactly where that is live.
    values: Vec<Option<T>>,
}

/// An [`Arena`]'s ids and values, in order.
#[derive(Debug)]
pub struct ArenaIter<'a, T> {
    ids: &'a Ids<T>,
    slots: Enumerate<slice::Iter<'a, Option<T>>>,
}

/// An [`Arena`]'s ids and values, in order, for changing the values.
#[derive(Debug)]
pub struct ArenaIterMut<'a, T> {
    ids: &'a Ids<T>,
    slots: Enumerate<slice::IterMut<'a, Option<T>>>,
}

impl<T> Arena<T> {
    /// An empty arena.
    pub const fn new() -> Self {
        Self { ids: Ids::new(), values: Vec::new() }
    }

    /// Adds `value`.
    pub fn insert(&mut self, value: T) -> Id<T> {
        self.insert_with(|_| value)
    }

    /// Adds a value that needs to know its own id.
    pub fn insert_with(&mut self, make: impl FnOnce(Id<T>) -> T) -> Id<T> {
        let id = self.ids.insert();
        self.values.resize_with(self.ids.slot_count(), || None);
        self.values[id.index() as usize] = Some(make(id));
        id
    }

    /// Takes out the value of `id`, if it is live.
    pub fn remove(&mut self, id: Id<T>) -> Option<T> {
        if self.ids.remove(id) { self.values[id.index() as usize].take() } else { None }
    }

    /// Visits every value in order, and removes those for which `keep` returns false.
    pub fn retain(&mut self, mut keep: impl FnMut(Id<T>, &mut T) -> bool) {
        for (index, slot) in (0..).zip(&mut self.values) {
            if let (Some(id), Some(value)) = (self.ids.id_at(index), slot.as_mut())
                && !keep(id, value)
            {
                self.ids.remove(id);
                *slot = None;
            }
        }
    }

    /// Removes every value. Their ids stay dead.
    pub fn clear(&mut self) {
        self.retain(|_, _| false);
    }

    /// Whether `id` is live.
    #[inline]
    pub fn contains(&self, id: Id<T>) -> bool {
        self.ids.contains(id)
    }

    /// The value of `id`, if it is live.
    #[inline]
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.values[self.ids.index_of(id)?].as_ref()
    }

    /// The value of `id`, if it is live.
    #[inline]
    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        self.values[self.ids.index_of(id)?].as_mut()
    }

    /// Two values at once, such as an attacker and its target, if both are live and they differ.
    pub fn get_pair_mut(&mut self, a: Id<T>, b: Id<T>) -> Option<(&mut T, &mut T)> {
        let indices = [self.ids.index_of(a)?, self.ids.index_of(b)?];
        let [a, b] = self.values.get_disjoint_mut(indices).ok()?;
        a.as_mut().zip(b.as_mut())
    }

    /// The live id in slot `index`, if there is one.
    #[inline]
    pub fn id_at(&self, index: u32) -> Option<Id<T>> {
        self.ids.id_at(index)
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// The live ids, in order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id<T>> + Clone + '_ {
        self.ids.iter()
    }

    /// The values, in order.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.values.iter().flatten()
    }

    /// The values, in order.
    pub fn values_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        self.values.iter_mut().flatten()
    }

    /// The ids and their values, in order.
    pub fn iter(&self) -> ArenaIter<'_, T> {
        ArenaIter { ids: &self.ids, slots: self.values.iter().enumerate() }
    }

    /// The ids and their values, in order.
    pub fn iter_mut(&mut self) -> ArenaIterMut<'_, T> {
        ArenaIterMut { ids: &self.ids, slots: self.values.iter_mut().enumerate() }
    }

    /// The caller must leave a value exactly where an id is live.
    pub(crate) fn parts_mut(&mut self) -> (&mut Ids<T>, &mut Vec<Option<T>>) {
        (&mut self.ids, &mut self.values)
    }
}

/// Panics if `id` is not live. For an id from a command, use [`Arena::get`].
impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, id: Id<T>) -> &T {
        let Some(value) = self.get(id) else { panic!("the arena holds no value with id {id}") };
        value
    }
}

impl<T> IndexMut<Id<T>> for Arena<T> {
    #[track_caller]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        let Some(value) = self.get_mut(id) else { panic!("the arena holds no value with id {id}") };
        value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Arena<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "lockstride::Arena")]
        struct Stored<T> {
            ids: Ids<T>,
            values: Vec<Option<T>>,
        }

        let Stored { ids, values } = Stored::deserialize(deserializer)?;
        if !ids.by_slot().map(|id| id.is_some()).eq(values.iter().map(Option::is_some)) {
            return Err(de::Error::custom("an arena's values don't match its ids"));
        }
        Ok(Self { ids, values })
    }
}

impl<T: Clone> Clone for Arena<T> {
    fn clone(&self) -> Self {
        Self { ids: self.ids.clone(), values: self.values.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.ids.clone_from(&source.ids);
        self.values.clone_from(&source.values);
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> AsRef<Ids<T>> for Arena<T> {
    fn as_ref(&self) -> &Ids<T> {
        &self.ids
    }
}

impl<T> Extend<T> for Arena<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        for value in values {
            self.insert(value);
        }
    }
}

impl<T> FromIterator<T> for Arena<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut arena = Self::new();
        arena.extend(values);
        arena
    }
}

impl<T: fmt::Debug> fmt::Debug for Arena<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}

macro_rules! iterators {
    ($($iterator:ident: $arena:ty, $method:ident, $value:ty;)*) => {$(
        impl<'a, T> IntoIterator for $arena {
            type Item = (Id<T>, $value);
            type IntoIter = $iterator<'a, T>;

            fn into_iter(self) -> Self::IntoIter {
                self.$method()
            }
        }

        impl<'a, T> Iterator for $iterator<'a, T> {
            type Item = (Id<T>, $value);

            #[inline]
            fn next(&mut self) -> Option<Self::Item> {
                self.slots.find_map(|(index, slot)| self.ids.id_at(index as u32).zip(slot.into()))
            }
        }

        impl<T> DoubleEndedIterator for $iterator<'_, T> {
            #[inline]
            fn next_back(&mut self) -> Option<Self::Item> {
                let (index, slot) = self.slots.rfind(|(_, slot)| slot.is_some())?;
                self.ids.id_at(index as u32).zip(slot.into())
            }
        }

        impl<T> FusedIterator for $iterator<'_, T> {}
    )*};
}

iterators! {
    ArenaIter: &'a Arena<T>, iter, &'a T;
    ArenaIterMut: &'a mut Arena<T>, iter_mut, &'a mut T;
}

impl<T> Clone for ArenaIter<'_, T> {
    fn clone(&self) -> Self {
        Self { ids: self.ids, slots: self.slots.clone() }
    }
}
