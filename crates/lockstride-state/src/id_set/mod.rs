//! Sets of ids that are small enough to send in a command.

mod coding;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::coding::Members;
use crate::bytes::{Bytes, Parse};
use crate::{Id, Ids};

/// The units that a command is for.
///
/// A set holds slots and one generation, not whole ids, so it is made and read against the
/// [`Arena`](crate::Arena) or [`Ids`] that the ids came from. It never names a unit that took over
/// a member's slot. A run of neighbouring slots takes a few bytes however long it is, and members
/// that are scattered take at worst about a bit for each slot that they span.
///
/// ```
/// use lockstride_state::{Arena, IdSet};
///
/// let mut units = Arena::new();
/// let (archer, pikeman) = (units.insert("archer"), units.insert("pikeman"));
/// let selected = IdSet::new(&units, [archer, pikeman]);
///
/// // Before the command runs, the archer dies and a knight takes its slot.
/// units.remove(archer);
/// units.insert("knight");
/// assert_eq!(selected.iter(&units).collect::<Vec<_>>(), [pikeman]);
/// ```
pub struct IdSet<T> {
    members: Members,
    kind: PhantomData<fn() -> T>,
}

impl<T> IdSet<T> {
    /// The set of those `members` that are live in `ids`. Their order and repeats don't matter.
    pub fn new(ids: &impl AsRef<Ids<T>>, members: impl IntoIterator<Item = Id<T>>) -> Self {
        let ids = ids.as_ref();
        let mut live: Vec<_> = members.into_iter().filter(|&id| ids.contains(id)).collect();
        live.sort_unstable();
        let runs = live
            .chunk_by(|a, b| b.index() - a.index() <= 1)
            .map(|run| run[0].index()..run[run.len() - 1].index() + 1)
            .collect();
        let newest = live.iter().map(|id| id.generation()).max().unwrap_or_default();
        Members { runs, newest }.into_set()
    }

    /// The members that are still live in `ids`, by ascending index. However many slots a set
    /// claims, this looks only at those that `ids` has.
    pub fn iter<'a>(
        &'a self,
        ids: &'a impl AsRef<Ids<T>>,
    ) -> impl Iterator<Item = Id<T>> + Clone + 'a {
        let ids = ids.as_ref();
        let slots = self.members.runs.iter().flat_map(Range::clone);
        slots
            .take_while(|&index| (index as usize) < ids.slot_count())
            .filter_map(|index| ids.id_at(index))
            .filter(|id| id.generation() <= self.members.newest)
    }

    /// The same as [`iter`](Self::iter), collected, so that the units can be changed in the loop.
    pub fn to_vec(&self, ids: &impl AsRef<Ids<T>>) -> Vec<Id<T>> {
        self.iter(ids).collect()
    }

    /// Whether `id` is a member, and still live in `ids`.
    pub fn contains(&self, ids: &impl AsRef<Ids<T>>, id: Id<T>) -> bool {
        let Members { runs, newest } = &self.members;
        let run = runs.get(runs.partition_point(|run| run.end <= id.index()));
        run.is_some_and(|run| run.contains(&id.index()))
            && id.generation() <= *newest
            && ids.as_ref().contains(id)
    }

    /// The number of members when the set was made. In a player's command it can be anything, so
    /// don't allocate by it.
    pub fn len(&self) -> usize {
        self.members.runs.iter().map(ExactSizeIterator::len).sum()
    }

    /// Whether the set was made with no members.
    pub fn is_empty(&self) -> bool {
        self.members.runs.is_empty()
    }
}

impl Members {
    fn into_set<T>(self) -> IdSet<T> {
        IdSet { members: self, kind: PhantomData }
    }
}

impl<T> Serialize for IdSet<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Bytes(&coding::encode(&self.members)).serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for IdSet<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parse = Parse(|bytes| coding::decode(bytes).ok_or("a set of ids is malformed"));
        deserializer.deserialize_bytes(parse).map(Members::into_set)
    }
}

impl<T> Clone for IdSet<T> {
    fn clone(&self) -> Self {
        self.members.clone().into_set()
    }
}

impl<T> Default for IdSet<T> {
    fn default() -> Self {
        Members::default().into_set()
    }
}

impl<T> Eq for IdSet<T> {}

impl<T> PartialEq for IdSet<T> {
    fn eq(&self, other: &Self) -> bool {
        self.members == other.members
    }
}

impl<T> fmt::Debug for IdSet<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Members { runs, newest } = &self.members;
        formatter.debug_struct("IdSet").field("slots", runs).field("newest", newest).finish()
    }
}
