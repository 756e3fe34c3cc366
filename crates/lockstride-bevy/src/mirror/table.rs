//! Which entity shows which unit, and each unit's way through the last tick.

use std::fmt;

use bevy_ecs::prelude::*;
use lockstride::{Fate, Id, IdSighting, Ids, Smoothing, Vec2};

use super::components::{Mirrored, Point, Position};
use crate::session::Moment;

/// Finds the entity of a unit, for a [`MirrorPlugin`](super::MirrorPlugin)'s units.
#[derive(Resource)]
pub struct Mirror<T: 'static> {
    /// By the index of a unit's id. The states are read once a tick, and only this every frame.
    slots: Vec<Slot<T>>,
    moment: Option<Moment>,
    smoothing: Smoothing,
}

struct Slot<T> {
    /// `Id::NONE` where no unit is shown.
    id: Id<T>,
    /// None too between a unit's first sight and its spawning.
    entity: Option<Entity>,
    from: Point,
    to: Point,
    /// Boxed, as few units have one.
    guess: Option<Box<Guess>>,
}

/// What is known of a unit that is only predicted.
struct Guess {
    sighting: IdSighting,
    /// From [`MirrorPlugin::identify`](super::MirrorPlugin::identify).
    key: Option<u64>,
}

/// The entities that have to go and to come.
pub(super) struct Turnover<T: 'static> {
    gone: Vec<Entity>,
    new: Vec<(Id<T>, Position)>,
}

impl<T> Mirror<T> {
    /// The entity that was spawned for a unit, while the unit is there.
    pub fn entity(&self, id: Id<T>) -> Option<Entity> {
        self.slot(id)?.entity
    }

    /// How positions between two ticks are found; by interpolation at first.
    pub fn smoothing(&self) -> Smoothing {
        self.smoothing
    }

    /// Changes that.
    pub fn set_smoothing(&mut self, smoothing: Smoothing) {
        self.smoothing = smoothing;
    }

    pub(super) fn new() -> Self {
        Self { slots: Vec::new(), moment: None, smoothing: Smoothing::default() }
    }

    pub(super) fn shows(&self, moment: Option<Moment>) -> bool {
        self.moment == moment
    }

    /// Turns to another state, and lets all entities go unless it follows from the last one.
    pub(super) fn begin(&mut self, moment: Option<Moment>) -> Turnover<T> {
        let mut gone = Vec::new();
        if self.moment.map(|it| it.history) != moment.map(|it| it.history) {
            gone.extend(self.slots.drain(..).filter_map(|slot| slot.entity));
        }
        self.moment = moment;
        Turnover { gone, new: Vec::new() }
    }

    /// Takes each unit's `way`, from where to where, and notes who has come and gone. `sight` gives
    /// a sighting of a unit that the confirmed state lacks.
    pub(super) fn follow(
        &mut self,
        ids: &Ids<T>,
        turnover: &mut Turnover<T>,
        way: impl Fn(Id<T>) -> Option<(Vec2, Vec2)>,
        sight: impl Fn(Id<T>) -> Option<IdSighting>,
        identify: impl Fn(Id<T>) -> Option<u64>,
    ) {
        self.slots.resize_with(self.slots.len().max(ids.slot_count()), || Slot::VACANT);
        for (index, slot) in (0..).zip(&mut self.slots) {
            let Some((id, (from, to))) = ids.id_at(index).and_then(|id| Some((id, way(id)?)))
            else {
                turnover.gone.extend(std::mem::replace(slot, Slot::VACANT).entity);
                continue;
            };
            (slot.from, slot.to) = (from.to_f32(), to.to_f32());
            let decided = slot.guess.take_if(|guess| guess.sighting.fate() != Fate::Open);
            let cancelled = decided.filter(|guess| guess.sighting.fate() == Fate::Cancelled);
            let has_same_id = std::mem::replace(&mut slot.id, id) == id;
            if has_same_id && cancelled.is_none() {
                continue;
            }
            slot.guess = sight(id).map(|sighting| Box::new(Guess { sighting, key: identify(id) }));
            let old_key = cancelled.and_then(|guess| guess.key).filter(|_| has_same_id);
            if old_key.is_none_or(|key| identify(id) != Some(key)) {
                turnover.gone.extend(slot.entity.take());
                turnover.new.push((id, Position::at(slot.to)));
            }
        }
    }

    pub(super) fn way(&self, id: Id<T>) -> Option<(Point, Point)> {
        self.slot(id).map(|slot| (slot.from, slot.to))
    }

    fn slot(&self, id: Id<T>) -> Option<&Slot<T>> {
        self.slots.get(id.index() as usize).filter(|slot| slot.id == id)
    }
}

impl<T> Slot<T> {
    const VACANT: Self =
        Self { id: Id::NONE, entity: None, from: [0.0; 2], to: [0.0; 2], guess: None };
}

impl<T> Turnover<T> {
    /// No resource is held meanwhile, so that the game's observers can use them all.
    pub(super) fn apply(self, world: &mut World) {
        for entity in self.gone {
            // The game may have despawned it first.
            world.try_despawn(entity).ok();
        }
        let bundles = self.new.iter().map(|&(id, position)| (Mirrored::new(id), position));
        let entities: Vec<Entity> = world.spawn_batch(bundles).collect();
        let mut mirror = world.resource_mut::<Mirror<T>>();
        for ((id, _), entity) in self.new.into_iter().zip(entities) {
            mirror.slots[id.index() as usize].entity = Some(entity);
        }
    }
}

impl<T> fmt::Debug for Mirror<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mirror").field("smoothing", &self.smoothing).finish_non_exhaustive()
    }
}
