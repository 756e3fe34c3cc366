//! The flow fields in use, and how they share the work and the memory.
//!
//! Fields that need work get equal slices of it in rotation. When the memory is used up, fields
//! that have served for a lease are evicted, longest first; their units, having walked on, ask
//! for a smaller one. If that is not enough, only the field that has waited longest grows, at the
//! cost of the other unfinished ones. So every field gets its time, however many there are.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::history::{History, Version};
use super::life::{Field, Slice};
use crate::AttachError;
use crate::nav::budget::Budget;
use crate::nav::field::FieldView;
use crate::nav::field::march::Marcher;
use crate::nav::geometry::{Area, Point, Size, onto};
use crate::nav::terrain::Terrain;

const MAX_FIELDS: usize = 16_384;

/// The ticks for which a finished field is safe from eviction.
const LEASE: u64 = 100;

/// The least nodes in a slice, so that with very many fields some are finished early.
const LEAST_SLICE: u32 = 1024;

/// Names a field from its first request until its last release, after which it is reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FieldId(u16);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Fields {
    slots: Vec<Option<Field>>,
    /// The slot at which the rotation goes on.
    cursor: u16,
    /// Counts ticks.
    now: u64,
}

impl Fields {
    pub(super) fn request(
        &mut self,
        terrain: &Terrain,
        goal: Point,
        size: Size,
        from: Point,
    ) -> Option<FieldId> {
        let region = terrain.region(from, size);
        let serves = |field: &Field| {
            (field.goal, field.size) == (goal, size) && terrain.region(field.anchor, size) == region
        };
        let shared = self.slots.iter().position(|slot| slot.as_ref().is_some_and(serves));
        let index =
            shared.or_else(|| self.slots.iter().position(Option::is_none)).or_else(|| {
                (self.slots.len() < MAX_FIELDS).then(|| {
                    self.slots.push(None);
                    self.slots.len() - 1
                })
            })?;
        let field = self.slots[index].get_or_insert_with(|| Field::new(goal, size, from, self.now));
        field.users = field.users.saturating_add(1);
        let id = FieldId(index as u16);
        self.cover(terrain, id, from);
        Some(id)
    }

    pub(super) fn release(&mut self, id: FieldId) {
        if let Some(slot) = self.slots.get_mut(usize::from(id.0)) {
            slot.take_if(|field| {
                field.users = field.users.saturating_sub(1);
                field.users == 0
            });
        }
        while self.slots.pop_if(|slot| slot.is_none()).is_some() {}
    }

    pub(super) fn users(&self, id: FieldId) -> u32 {
        self.get(id).map_or(0, |field| field.users)
    }

    pub(super) fn cover(&mut self, terrain: &Terrain, id: FieldId, point: Point) -> bool {
        let Some(Some(field)) = self.slots.get_mut(usize::from(id.0)) else { return false };
        let Some(node) = terrain.locate(point, field.size) else { return true };
        let region = terrain.layer(field.size).regions.of(node);
        let serves = terrain.region(field.anchor, field.size) == Some(region);
        if serves {
            field.want(node, self.now);
        }
        serves
    }

    pub(super) fn view<'a>(&'a self, terrain: &'a Terrain, id: FieldId) -> FieldView<'a> {
        match self.get(id) {
            Some(field) => FieldView::new(terrain, field.size, field.serving.as_ref()),
            None => FieldView::new(terrain, Size::of(0), None),
        }
    }

    pub(super) fn oldest_version(&self) -> Option<Version> {
        self.all().flat_map(|(_, field)| field.builds()).map(|build| build.version).min()
    }

    pub(super) fn edited(&mut self, cells: Area, opened: bool, version: Version) {
        for field in self.slots.iter_mut().flatten() {
            field.edited(cells, opened, version, self.now);
        }
    }

    /// The memory of all fields, with the earlier terrain that they hold on to.
    pub(super) fn bytes(&self, terrain: &Terrain, version: Version) -> u64 {
        let earlier: BTreeSet<_> = (self.all())
            .flat_map(|(_, field)| field.builds().map(|build| (build.version, field.size)))
            .filter(|room| room.0 != version)
            .collect();
        let own: u64 = self.all().map(|(_, field)| field.bytes()).sum();
        own + earlier.len() as u64 * terrain.bits().heap_bytes()
    }

    pub(super) fn work(
        &mut self,
        terrain: &Terrain,
        version: Version,
        limit: u64,
        budget: &mut Budget,
    ) {
        self.now += 1;
        let mut queue: VecDeque<usize> =
            self.all().filter(|(_, field)| field.needs_work()).map(|(index, _)| index).collect();
        if queue.is_empty() {
            return;
        }
        queue.rotate_left(queue.partition_point(|&index| index < self.cursor.into()));
        let nodes = (budget.left() / queue.len() as u32).max(LEAST_SLICE);
        let mut used = self.bytes(terrain, version);
        while budget.left() > 0
            && let Some(mut index) = queue.pop_front()
        {
            self.cursor = index as u16 + 1;
            let mut free = self.evict_served(&mut used, limit);
            if free == 0 {
                queue.clear();
                let Some(room) = self.make_room_for_eldest(&mut used, limit) else { return };
                (index, free) = room;
            }
            let Some(field) = &mut self.slots[index] else { continue };
            let before = field.bytes();
            let most_bytes = before.saturating_add(free);
            field.work(Slice { terrain, version, now: self.now, nodes, most_bytes }, budget);
            budget.spend(1);
            used = used - before + field.bytes();
            if field.needs_work() {
                queue.push_back(index);
            }
        }
    }

    pub(super) fn restore(
        &mut self,
        terrain: &Terrain,
        history: &History,
        limit: u64,
    ) -> Result<(), AttachError> {
        let damaged = Err(AttachError::Damaged("a flow field"));
        let on_map = |point| onto(terrain.bits(), point) == point;
        let sound =
            |field: &Field| on_map(field.goal) && field.since <= self.now && field.users > 0;
        if self.slots.len() > MAX_FIELDS
            || self.now >= 1 << 63
            || !self.all().all(|(_, f)| sound(f))
        {
            return damaged;
        }
        // More than `work` ever lets the fields hold.
        let most_bytes = limit + 4 * Marcher::most_bytes(terrain.bits()) + (4 << 20);
        let (mut rooms, mut used) = (BTreeMap::new(), 0);
        for field in self.slots.iter_mut().flatten() {
            let size = field.size;
            for build in field.builds_mut() {
                let room = match rooms.entry((build.version, size)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        used += terrain.bits().heap_bytes();
                        new.insert(history.at(build.version, terrain, size)?.1.rows)
                    }
                };
                if !room.get(size.node(build.target)) {
                    return damaged;
                }
                build.attach(size, room, terrain.tile_pool());
                used += build.bytes();
                if used > most_bytes {
                    return Err(AttachError::Damaged("the size of the flow fields"));
                }
            }
        }
        Ok(())
    }

    fn get(&self, id: FieldId) -> Option<&Field> {
        self.slots.get(usize::from(id.0))?.as_ref()
    }

    fn all(&self) -> impl Iterator<Item = (usize, &Field)> {
        self.slots.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.as_ref()?)))
    }

    /// The fields that pass `filter`, by how long they have been waiting or serving, longest first.
    fn by_age(&self, filter: impl Fn(&Field) -> bool) -> Vec<usize> {
        let fields = self.all().filter(|(_, field)| filter(field));
        let mut ages: Vec<_> = fields.map(|(index, field)| (field.since, index)).collect();
        ages.sort_unstable();
        ages.into_iter().map(|(_, index)| index).collect()
    }

    /// Evicts fields whose lease is over until some memory is free, and gives how much.
    fn evict_served(&mut self, used: &mut u64, limit: u64) -> u64 {
        if *used >= limit {
            let over = |f: &Field| f.bytes() > 0 && !f.needs_work() && self.now - f.since >= LEASE;
            self.evict(self.by_age(over).into_iter(), used, limit);
        }
        limit.saturating_sub(*used)
    }

    /// The field that has waited longest and the memory that it may take, if there is any.
    fn make_room_for_eldest(&mut self, used: &mut u64, limit: u64) -> Option<(usize, u64)> {
        let waiting = self.by_age(Field::needs_work);
        let (&eldest, others) = waiting.split_first()?;
        self.evict(others.iter().rev().copied(), used, limit);
        if self.all().all(|(index, field)| index == eldest || field.bytes() == 0) {
            return Some((eldest, u64::MAX));
        }
        (*used < limit).then(|| (eldest, limit - *used))
    }

    fn evict(&mut self, candidates: impl Iterator<Item = usize>, used: &mut u64, limit: u64) {
        for index in candidates {
            if let Some(field) =
                self.slots[index].as_mut().filter(|f| *used >= limit && f.bytes() > 0)
            {
                *used -= field.bytes();
                field.evict();
            }
        }
    }
}
