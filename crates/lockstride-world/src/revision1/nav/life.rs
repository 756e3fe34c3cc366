//! The life of one flow field: asked for, grown on demand, rebuilt after edits, evicted.

use serde::{Deserialize, Serialize};

use super::history::Version;
use crate::nav::budget::Budget;
use crate::nav::field::build::Build;
use crate::nav::field::tiles::STEP;
use crate::nav::geometry::{Area, Cell, Point, Size};
use crate::nav::terrain::Terrain;

/// How far a field grows beyond its units, so that one that is pushed back is still on it.
const MARGIN: u32 = 8 * STEP;

/// A field is rebuilt after so many versions even if no edit concerns it, as the state has to
/// keep every edit since its own version.
const MAX_AGE: Version = 1024;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Field {
    pub(super) goal: Point,
    pub(super) size: Size,
    /// A point of the region that the field serves: a unit's at first, then the target.
    pub(super) anchor: Point,
    pub(super) users: u32,
    /// The tick on which it last began or ceased to need work.
    pub(super) since: u64,
    /// Of the nodes that units wait on, the farthest left, up, right and down. Those between
    /// that turn out to be farther by the way are asked for again.
    wanted: Option<[Cell; 4]>,
    pub(super) serving: Option<Build>,
    /// Takes over once it reaches as far as `serving` does.
    next: Option<Build>,
}

impl Field {
    pub(super) fn new(goal: Point, size: Size, anchor: Point, now: u64) -> Self {
        let (wanted, serving, next) = (None, None, None);
        Self { goal, size, anchor, users: 0, since: now, wanted, serving, next }
    }

    pub(super) fn builds(&self) -> impl Iterator<Item = &Build> {
        self.serving.iter().chain(&self.next)
    }

    pub(super) fn builds_mut(&mut self) -> impl Iterator<Item = &mut Build> {
        self.serving.iter_mut().chain(&mut self.next)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.builds().map(Build::bytes).sum()
    }

    pub(super) fn needs_work(&self) -> bool {
        self.wanted.is_some() || self.next.is_some() || self.builds().any(Build::is_outdated)
    }

    pub(super) fn want(&mut self, node: Cell, now: u64) {
        if self.serving.as_ref().is_some_and(|build| build.covers(node, 0)) {
            return;
        }
        if !self.needs_work() {
            self.since = now;
        }
        for (side, farthest) in self.wanted.get_or_insert([node; 4]).iter_mut().enumerate() {
            let (ours, theirs) = (node[side % 2], farthest[side % 2]);
            if if side < 2 { ours < theirs } else { ours > theirs } {
                *farthest = node;
            }
        }
    }

    pub(super) fn edited(&mut self, cells: Area, opened: bool, version: Version, now: u64) {
        let (size, goal, was_idle) = (self.size, self.goal, !self.needs_work());
        for build in self.builds_mut() {
            let may_get_nearer = opened && size.node(build.target) != size.node(goal);
            if may_get_nearer || version - build.version > MAX_AGE {
                build.outdate();
            }
            build.edited(cells.grown(size.cells(), 1), size);
        }
        if was_idle && self.needs_work() {
            self.since = now;
        }
    }

    /// Drops the content. Units that still need it will ask again.
    pub(super) fn evict(&mut self) {
        (self.serving, self.next) = (None, None);
    }

    /// Spends about `nodes` at most, and stops once the field holds `most_bytes`.
    pub(super) fn work(&mut self, slice: Slice<'_>, budget: &mut Budget) {
        let Slice { terrain, version, now, nodes, most_bytes } = slice;
        // A whole field that lacks a node of its region is from before the way there was opened.
        let lacks =
            |build: &Build| self.wanted.iter().flatten().any(|&node| !build.covers(node, 0));
        if let Some(build) = &mut self.serving
            && build.is_whole()
            && build.version != version
            && lacks(build)
        {
            build.outdate();
        }
        if self.next.is_none() && self.serving.as_ref().is_none_or(Build::is_outdated) {
            self.begin(terrain, version, budget);
        }
        let (build, least_reach, other_bytes) = match (&mut self.next, &mut self.serving) {
            (Some(next), Some(serving)) => (next, serving.reach(), serving.bytes()),
            (Some(build), None) | (None, Some(build)) => (build, 0, 0),
            (None, None) => return,
        };
        let wanted = self.wanted;
        let enough = |build: &Build| {
            build.reach() >= least_reach
                && wanted.iter().flatten().all(|&node| build.covers(node, MARGIN))
        };
        let full = |build: &Build| build.bytes() + other_bytes >= most_bytes;
        budget.spend(build.grow(nodes.min(budget.left()), |build| enough(build) || full(build)));
        if build.is_whole() || enough(build) {
            (self.wanted, self.since) = (None, now);
            if self.next.is_some() {
                self.serving = self.next.take();
            }
        }
    }

    fn begin(&mut self, terrain: &Terrain, version: Version, budget: &mut Budget) {
        let Some(plan) = terrain.plan(self.anchor, self.goal, self.size.radius()) else {
            self.wanted = None;
            return self.evict();
        };
        let (build, cost) = Build::new(terrain, version, plan.target, self.size);
        budget.spend(plan.cost + cost);
        self.anchor = plan.target;
        *(if self.serving.is_none() { &mut self.serving } else { &mut self.next }) = Some(build);
    }
}

/// One field's share of a tick's work.
pub(super) struct Slice<'a> {
    pub(super) terrain: &'a Terrain,
    pub(super) version: Version,
    pub(super) now: u64,
    pub(super) nodes: u32,
    pub(super) most_bytes: u64,
}
