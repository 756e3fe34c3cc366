//! Tiles of dropped fields, kept for the next ones: fresh memory would cost a page fault a tile.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::tiles::Tile;

const MOST_TILES: usize = (4 << 20) / Tile::BYTES as usize;

/// Clones share the tiles.
#[derive(Clone, Default)]
pub(in crate::nav) struct TilePool(Arc<Mutex<Spare>>);

type Spare = Vec<Box<Tile>>;

impl TilePool {
    /// A tile with anything in it.
    pub(super) fn take(&self) -> Box<Tile> {
        self.lock().pop().unwrap_or_else(|| Box::new(Tile::without_room()))
    }

    pub(super) fn give(&self, tiles: impl Iterator<Item = Box<Tile>>) {
        let mut spare = self.lock();
        let room = MOST_TILES - spare.len();
        spare.extend(tiles.take(room));
    }

    fn lock(&self) -> MutexGuard<'_, Spare> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
