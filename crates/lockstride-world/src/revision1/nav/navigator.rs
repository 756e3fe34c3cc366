//! The part of a world that knows the way.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::fields::{FieldId, Fields};
use super::history::History;
use super::paths::{PathId, Paths, Route};
use crate::AttachError;
use crate::map::Map;
use crate::nav::budget::{Budget, PathBudget};
use crate::nav::field::FieldView;
use crate::nav::geometry::{Area, Point, Size, onto};
use crate::nav::terrain::{self, Terrain};
use crate::shared::Shared;

/// The terrain, and the paths and flow fields across it. See the module's comment.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Navigator {
    map_digest: u64,
    limits: PathBudget,
    budget: Budget,
    history: Shared<History>,
    fields: Fields,
    paths: Paths,
    #[serde(skip, default = "terrain::placeholder")]
    terrain: Terrain,
}

impl Navigator {
    pub(crate) fn new(map: &Map, limits: PathBudget) -> Self {
        Self {
            map_digest: map.digest(),
            limits: limits.clamped(),
            budget: Budget::default(),
            history: Shared::default(),
            fields: Fields::default(),
            paths: Paths::default(),
            terrain: Terrain::new(map),
        }
    }

    /// Checks a navigator that was deserialised, and rebuilds all that is not stored. It must
    /// succeed before anything else is called.
    pub(crate) fn attach(&mut self, map: &Map) -> Result<(), AttachError> {
        if self.map_digest != map.digest() {
            return Err(AttachError::OtherMap { stored: self.map_digest, given: map.digest() });
        }
        if self.limits != self.limits.clamped() || self.budget.left() > 0 {
            return Err(AttachError::Damaged("the limits on path work"));
        }
        self.terrain = self.history.restore(map)?;
        self.fields.restore(&self.terrain, &self.history, self.limits.field_bytes())?;
        self.paths.restore(&self.terrain, &self.history)
    }

    #[cfg(test)]
    pub(super) fn field_bytes(&self) -> u64 {
        self.fields.bytes(&self.terrain, self.history.version())
    }

    #[inline]
    pub(crate) fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    pub(crate) fn limits(&self) -> PathBudget {
        self.limits
    }

    /// Opens or blocks the cells x0 <= x < x1, y0 <= y < y1, and tells whether any changed.
    pub(crate) fn set_area(&mut self, [x0, y0, x1, y1]: [i32; 4], open: bool) -> bool {
        let area = Area { min: [x0, y0], end: [x1, y1] };
        let record = |word, flips| self.history.edit().record(word, flips);
        let Some(area) = self.terrain.edit(area, open, record) else { return false };
        self.fields.edited(area, open, self.history.version());
        self.paths.edited(area, open);
        true
    }

    /// Does one tick's work, and gives the nodes spent. Paths and fields are each sure of half.
    pub(crate) fn work(&mut self) -> u32 {
        let (nodes, version) = (self.limits.nodes_per_tick(), self.history.version());
        self.budget.grant(nodes / 2);
        self.paths.work(&self.terrain, version, &mut self.budget);
        self.budget.grant(nodes - nodes / 2);
        self.fields.work(&self.terrain, version, self.limits.field_bytes(), &mut self.budget);
        self.paths.work(&self.terrain, version, &mut self.budget);

        let in_use = [self.fields.oldest_version(), self.paths.oldest_version()];
        let oldest = in_use.into_iter().flatten().min().unwrap_or(version);
        if oldest > self.history.oldest() {
            self.history.edit().forget_before(oldest);
        }
        nodes - self.budget.forfeit()
    }

    /// Takes a share in the field that leads units of `size` from the region of `from` to `goal`,
    /// and asks for it to cover `from`. `None` if 16,384 other fields are in use.
    pub(crate) fn request_field(
        &mut self,
        goal: Point,
        size: Size,
        from: Point,
    ) -> Option<FieldId> {
        self.fields.request(&self.terrain, onto(self.terrain.bits(), goal), size, from)
    }

    pub(crate) fn release_field(&mut self, id: FieldId) {
        self.fields.release(id);
    }

    /// The number of shares in a field.
    pub(crate) fn field_users(&self, id: FieldId) -> u32 {
        self.fields.users(id)
    }

    /// Asks for a field to grow as far as `point`. False if it never will, as the point is in
    /// another region: a unit there needs a field of its own.
    pub(crate) fn cover(&mut self, id: FieldId, point: Point) -> bool {
        self.fields.cover(&self.terrain, id, point)
    }

    pub(crate) fn field(&self, id: FieldId) -> FieldView<'_> {
        self.fields.view(&self.terrain, id)
    }

    pub(crate) fn request_path(&mut self, from: Point, goal: Point, size: Size) -> PathId {
        let [from, goal] = [from, goal].map(|point| onto(self.terrain.bits(), point));
        self.paths.request(from, goal, size)
    }

    pub(crate) fn release_path(&mut self, id: PathId) {
        self.paths.release(id);
    }

    pub(crate) fn has_path(&self, id: PathId) -> bool {
        self.paths.has(id)
    }

    pub(crate) fn path(&self, id: PathId) -> Route<'_> {
        self.paths.route(id)
    }
}

impl fmt::Debug for Navigator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Navigator")
            .field("terrain", &self.terrain)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
