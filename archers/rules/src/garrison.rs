//! Who is in a tower.

use lockstride::world::UnitId;
use serde::{Deserialize, Serialize};

/// A tower's archers. They are off the map, and keep their ids and their health.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Garrison {
    pub(crate) tower: UnitId,
    pub(crate) inside: Vec<UnitId>,
    /// On their way, with a place kept for each.
    pub(crate) coming: Vec<UnitId>,
}

impl Clone for Garrison {
    fn clone(&self) -> Self {
        Self { inside: self.inside.clone(), coming: self.coming.clone(), ..*self }
    }

    fn clone_from(&mut self, Self { tower, inside, coming }: &Self) {
        self.tower = *tower;
        self.inside.clone_from(inside);
        self.coming.clone_from(coming);
    }
}

impl Garrison {
    pub(crate) fn of(tower: UnitId) -> Self {
        Self { tower, inside: Vec::new(), coming: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.inside.len() + self.coming.len()
    }
}
