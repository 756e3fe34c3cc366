//! The allocator of ids.
//!
//! Generations come from one counter for all slots, and a slot is reused only in a later generation
//! than the one in which it was freed. So whatever takes a slot over is newer than everything that
//! lived beside the slot's last holder, which lets an `IdSet` carry one generation for all its ids.

use std::fmt;
use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Column, Id};

/// Gives out ids for values that the game keeps in [`Column`]s of its own.
///
/// Freed slots are reused before new ones are added. Which id comes next is part of the state, so
/// it is the same after a snapshot is restored.
///
/// ```
/// use lockstride_state::{Column, Ids};
///
/// enum Unit {}
/// let (mut ids, mut health) = (Ids::<Unit>::new(), Column::<i32>::new());
/// let archer = ids.insert();
/// health.put(archer, 30);
/// assert_eq!(ids.index_of(archer).map(|index| health[index]), Some(30));
///
/// ids.remove(archer);
/// let knight = ids.insert();
/// assert_eq!(knight.index(), archer.index());
/// assert_eq!(ids.index_of(archer), None);
/// ```
#[derive(Serialize)]
#[serde(transparent, bound = "")]
pub struct Ids<T> {
    slots: Slots,
    #[serde(skip)]
    kind: PhantomData<fn() -> T>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Slots {
    /// The generation of each slot's holder, or `VACANT`.
    generations: Column<u32>,
    /// What new ids get.
    generation: u32,
    /// Slots freed in earlier generations, the lowest last.
    reusable: Column<u32>,
    /// Slots freed in this generation.
    freed: Column<u32>,
}

const VACANT: u32 = 0;

impl<T> Ids<T> {
    /// An allocator with no slots.
    pub const fn new() -> Self {
        let slots = Slots {
            generations: Column::new(),
            generation: VACANT + 1,
            reusable: Column::new(),
            freed: Column::new(),
        };
        Self { slots, kind: PhantomData }
    }

    /// A new id, whose index is at most the [`slot_count`](Self::slot_count) before the call.
    ///
    /// # Panics
    /// If that would make 2³² slots.
    pub fn insert(&mut self) -> Id<T> {
        let slots = &mut self.slots;
        // Should generations run out, freed slots are retired, so that no id is given twice.
        if slots.reusable.is_empty() && !slots.freed.is_empty() && slots.generation < u32::MAX {
            slots.generation += 1;
            std::mem::swap(&mut slots.reusable, &mut slots.freed);
            slots.reusable.sort_unstable_by(|a, b| b.cmp(a));
        }
        let index = slots.reusable.pop().unwrap_or_else(|| {
            assert!(slots.generations.len() < u32::MAX as usize, "more than 2^32 - 1 ids");
            slots.generations.len() as u32
        });
        let id = Id::new(index, slots.generation);
        slots.generations.put(id, slots.generation);
        id
    }

    /// Frees the slot of `id`, and says whether `id` was live.
    pub fn remove(&mut self, id: Id<T>) -> bool {
        let Some(index) = self.index_of(id) else { return false };
        self.slots.generations[index] = VACANT;
        self.slots.freed.push(id.index());
        true
    }

    /// Whether `id` is live.
    #[inline]
    pub fn contains(&self, id: Id<T>) -> bool {
        self.id_at(id.index()) == Some(id)
    }

    /// Where the columns hold the values of `id`, if it is live.
    #[inline]
    pub fn index_of(&self, id: Id<T>) -> Option<usize> {
        self.contains(id).then_some(id.index() as usize)
    }

    /// The live id in slot `index`, if there is one.
    #[inline]
    pub fn id_at(&self, index: u32) -> Option<Id<T>> {
        live(index as usize, *self.slots.generations.get(index as usize)?)
    }

    /// The live ids, by ascending index.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Id<T>> + Clone + '_ {
        self.by_slot().flatten()
    }

    /// The number of live ids.
    pub fn len(&self) -> usize {
        self.slot_count() - self.slots.reusable.len() - self.slots.freed.len()
    }

    /// Whether no id is live.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of slots, live or not: the length that each column needs. It never shrinks.
    #[inline]
    pub fn slot_count(&self) -> usize {
        self.slots.generations.len()
    }

    /// Each slot's live id.
    pub(crate) fn by_slot(&self) -> impl DoubleEndedIterator<Item = Option<Id<T>>> + Clone + '_ {
        let generations = self.slots.generations.iter();
        generations.enumerate().map(|(index, &generation)| live(index, generation))
    }
}

#[inline]
fn live<T>(index: usize, generation: u32) -> Option<Id<T>> {
    (generation != VACANT).then_some(Id::new(index as u32, generation))
}

impl Slots {
    fn check(&self) -> Result<(), &'static str> {
        if self.generation == VACANT || self.generations.iter().any(|&it| it > self.generation) {
            return Err("an id is newer than its allocator");
        }
        let mut free = [&self.reusable[..], &self.freed[..]].concat();
        free.sort_unstable();
        let vacant = self.generations.iter().enumerate().filter(|(_, it)| **it == VACANT);
        if !vacant.map(|(index, _)| index).eq(free.iter().map(|&index| index as usize)) {
            return Err("a free list doesn't match the vacant slots");
        }
        Ok(())
    }
}

impl<'de, T> Deserialize<'de> for Ids<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let slots = Slots::deserialize(deserializer)?;
        slots.check().map_err(de::Error::custom)?;
        Ok(Self { slots, kind: PhantomData })
    }
}

impl<T> Clone for Ids<T> {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), kind: PhantomData }
    }

    fn clone_from(&mut self, source: &Self) {
        let Slots { generations, generation, reusable, freed } = &source.slots;
        self.slots.generations.clone_from(generations);
        self.slots.generation = *generation;
        self.slots.reusable.clone_from(reusable);
        self.slots.freed.clone_from(freed);
    }
}

impl<T> Default for Ids<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Eq for Ids<T> {}

impl<T> PartialEq for Ids<T> {
    fn eq(&self, other: &Self) -> bool {
        self.slots == other.slots
    }
}

impl<T> AsRef<Self> for Ids<T> {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl<T> fmt::Debug for Ids<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}
