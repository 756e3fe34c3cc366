//! The edits to a map, kept so that a snapshot can bring back the terrain of any version in use.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::AttachError;
use crate::map::{BitGrid, Map};
use crate::nav::geometry::{Area, Size};
use crate::nav::room::Room;
use crate::nav::terrain::Terrain;

pub(super) use crate::nav::field::build::Version;

/// A word of cells: its column of words and its row.
type Word = [u16; 2];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct History {
    version: Version,
    /// The cells that differ from the map.
    changed: BTreeMap<Word, u64>,
    /// The cells that flipped in each of the latest versions.
    recent: VecDeque<(Word, u64)>,
}

impl History {
    pub(super) fn version(&self) -> Version {
        self.version
    }

    /// The oldest version that can be brought back.
    pub(super) fn oldest(&self) -> Version {
        self.version - self.recent.len() as u64
    }

    pub(super) fn record(&mut self, word: [i32; 2], flips: u64) {
        let word = word.map(|v| v as u16);
        let changed = self.changed.remove(&word).unwrap_or(0) ^ flips;
        if changed != 0 {
            self.changed.insert(word, changed);
        }
        self.recent.push_back((word, flips));
        self.version += 1;
    }

    pub(super) fn forget_before(&mut self, version: Version) {
        self.recent.drain(..(version - self.oldest()) as usize);
    }

    /// Checks a history that was read, and gives the terrain as it stands.
    pub(super) fn restore(&self, map: &Map) -> Result<Terrain, AttachError> {
        let mut open = Arc::clone(map.bits());
        let all = Area::of(&open);
        let changed = self.changed.iter().map(|(&word, &flips)| (word, flips));
        let on_map = |([word, y], flips): (Word, u64)| {
            all.ys().contains(&y.into())
                && flips != 0
                && flips & !BitGrid::mask(word.into(), all.xs()) == 0
        };
        if !(self.recent.len() as u64..1 << 63).contains(&self.version)
            || !changed.clone().chain(self.recent.iter().copied()).all(on_map)
        {
            return Err(AttachError::Damaged("the edits to the map"));
        }
        changed.for_each(|change| flip(Arc::make_mut(&mut open), change));
        Ok(Terrain::from_bits(open))
    }

    /// The cells, and the room that they left, at an earlier version of `now`.
    pub(super) fn at(
        &self,
        version: Version,
        now: &Terrain,
        size: Size,
    ) -> Result<(Arc<BitGrid>, Room), AttachError> {
        if !(self.oldest()..=self.version).contains(&version) {
            return Err(AttachError::Damaged("the version of the terrain"));
        }
        if version == self.version {
            return Ok((Arc::clone(now.bits()), now.layer(size).room.clone()));
        }
        let mut open = BitGrid::clone(now.bits());
        let since = self.recent.range((version - self.oldest()) as usize..);
        since.for_each(|&change| flip(&mut open, change));
        let room = Room::new(&open, size);
        Ok((Arc::new(open), room))
    }
}

fn flip(open: &mut BitGrid, ([word, y], flips): (Word, u64)) {
    open.row_mut(y.into())[usize::from(word)] ^= flips;
}
