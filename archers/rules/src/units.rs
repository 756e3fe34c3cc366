//! The game's own columns for the world's units.

use lockstride::world::UnitId;
use lockstride::{Column, Fx, GameTime, Packed, Vec2};
use serde::{Deserialize, Serialize};

use crate::Kind;

/// From a raw position to eighths of a cell.
const TO_EIGHTHS: u32 = Fx::FRAC_BITS - 3;

/// A unit's values are at its id's index.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Units {
    pub(crate) kind: Column<u8>,
    pub(crate) health: Packed<Fx>,
    pub(crate) target: Packed<UnitId>,
    /// Whether a player chose the target. With no target, it is on its way to a tower.
    pub(crate) is_locked: Packed<bool>,
    /// When its next arrow is ready; for one that strikes, when it minds enemies again.
    pub(crate) ready: Packed<GameTime>,
    /// A bit for each goal, the last lowest: set if it walks there past enemies.
    pub(crate) peaceful: Packed<u16>,
    /// Where it began to chase, in eighths of a cell from 1, x lowest; or 0.
    pub(crate) post: Packed<u32>,
}

impl Units {
    #[inline]
    pub(crate) fn kind(&self, id: UnitId) -> Kind {
        Kind::ALL[usize::from(self.kind[slot(id)])]
    }

    pub(crate) fn drop_target(&mut self, id: UnitId) {
        (self.target[slot(id)], self.is_locked[slot(id)]) = (UnitId::NONE, false);
    }

    #[inline]
    pub(crate) fn post(&self, id: UnitId) -> Option<Vec2> {
        let packed = self.post[slot(id)];
        let along = |bits: u32| Fx::from_raw((i64::from(bits as u16) - 1) << TO_EIGHTHS);
        (packed != 0).then(|| Vec2::new(along(packed), along(packed >> 16)))
    }

    pub(crate) fn set_post(&mut self, id: UnitId, post: Option<Vec2>) {
        let bits = |at: Fx| (at.raw() >> TO_EIGHTHS) as u32 + 1;
        self.post[slot(id)] = post.map_or(0, |post| bits(post.x) | bits(post.y) << 16);
    }

    /// The slots that hold a building, or last did.
    pub(crate) fn building_slots(&self) -> impl Iterator<Item = u32> + '_ {
        slots_where(&self.kind, |kind| (Kind::Keep as u8..=Kind::Tower as u8).contains(&kind))
    }

    /// The slots that have a target, or last did.
    pub(crate) fn slots_with_targets(&self) -> impl Iterator<Item = u32> + '_ {
        slots_where(&self.target, |target| target.generation() != 0)
    }

    pub(crate) fn slots_with_posts(&self) -> impl Iterator<Item = u32> + '_ {
        slots_where(&self.post, |post| post != 0)
    }

    pub(crate) fn fits(&self, slots: usize) -> bool {
        let Self { kind, health, target, is_locked, ready, peaceful, post } = self;
        [
            kind.len(),
            health.len(),
            target.len(),
            is_locked.len(),
            ready.len(),
            peaceful.len(),
            post.len(),
        ] == [slots; 7]
            && kind.iter().all(|&kind| usize::from(kind) < Kind::ALL.len())
    }

    /// Takes over the slots that `source` has beyond these.
    pub(crate) fn grow_as(&mut self, source: &Self) {
        for index in self.kind.len()..source.kind.len() {
            let id = UnitId::new(index as u32, 0);
            self.put(id, source.kind(id));
        }
    }

    pub(crate) fn put(&mut self, id: UnitId, kind: Kind) {
        self.kind.put(id, kind as u8);
        self.health.put(id, kind.traits().health);
        self.target.put(id, UnitId::NONE);
        self.is_locked.put(id, false);
        self.ready.put(id, GameTime::ZERO);
        self.peaceful.put(id, 0);
        self.post.put(id, 0);
    }
}

impl Clone for Units {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { kind, health, target, is_locked, ready, peaceful, post } = source;
        self.kind.clone_from(kind);
        self.health.clone_from(health);
        self.target.clone_from(target);
        self.is_locked.clone_from(is_locked);
        self.ready.clone_from(ready);
        self.peaceful.clone_from(peaceful);
        self.post.clone_from(post);
    }
}

/// Few are wanted, so whole chunks are passed over without a branch for each.
fn slots_where<T: Copy>(
    column: &[T],
    is_wanted: impl Fn(T) -> bool + Copy,
) -> impl Iterator<Item = u32> {
    let chunks = (0..).step_by(32).zip(column.chunks(32));
    chunks.flat_map(move |(first, chunk)| {
        let has_any = chunk.iter().fold(false, |any, &it| any | is_wanted(it));
        let mut bits = if has_any {
            chunk.iter().rfold(0, |bits, &it| bits << 1 | u32::from(is_wanted(it)))
        } else {
            0
        };
        std::iter::from_fn(move || {
            let slot = (bits != 0).then(|| first + bits.trailing_zeros());
            bits &= bits.wrapping_sub(1);
            slot
        })
    })
}

#[inline]
pub(crate) fn slot(id: UnitId) -> usize {
    id.index() as usize
}
