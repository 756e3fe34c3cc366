//! The selected units and the control groups, which lose their dead as the match runs.

use archers_picture::{Company, Scene, muster};
use archers_rules::UnitView;
use lockstride::world::UnitId;
use lockstride::{Seat, Vec2};

/// Each list is by ascending index, and has only confirmed units.
#[derive(Default)]
pub(super) struct Selected {
    units: Vec<UnitId>,
    companies: Vec<Company>,
    groups: [Vec<UnitId>; 10],
    /// Whose they are, and when they were counted.
    seat: Option<Seat>,
    tick: u64,
    /// Whether the player has selected anew since this was last asked.
    has_changed: bool,
}

impl Selected {
    pub(super) fn update(&mut self, scene: &Scene) {
        if scene.seat != self.seat {
            *self = Self { seat: scene.seat, ..Self::default() };
        }
        if std::mem::replace(&mut self.tick, scene.confirmed_tick) != scene.confirmed_tick {
            self.companies = muster(scene.confirmed, &mut self.units);
            // One group a tick is soon enough for its label.
            let group = &mut self.groups[(scene.confirmed_tick % 10) as usize];
            muster(scene.confirmed, group);
        }
    }

    pub(super) fn units(&self) -> &[UnitId] {
        &self.units
    }

    pub(super) fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    pub(super) fn companies(&self) -> &[Company] {
        &self.companies
    }

    pub(super) fn groups(&self) -> impl Iterator<Item = (usize, usize)> {
        self.groups.iter().map(Vec::len).enumerate().filter(|(_, size)| *size > 0)
    }

    pub(super) fn set(&mut self, scene: &Scene, units: Vec<UnitId>) {
        (self.units, self.has_changed) = (units, true);
        put_in_order(&mut self.units);
        self.companies = muster(scene.confirmed, &mut self.units);
    }

    pub(super) fn retain(&mut self, scene: &Scene, is_wanted: impl Fn(UnitView) -> bool) {
        self.units.retain(|&id| scene.confirmed.unit(id).is_some_and(&is_wanted));
        self.has_changed = true;
        self.companies = muster(scene.confirmed, &mut self.units);
    }

    pub(super) fn store_group(&mut self, group: usize, adds: bool) {
        let group = &mut self.groups[group];
        if !adds {
            group.clear();
        }
        group.extend(&self.units);
        put_in_order(group);
    }

    /// An empty group leaves the selection as it is.
    pub(super) fn recall_group(&mut self, scene: &Scene, group: usize) {
        if !self.groups[group].is_empty() {
            self.set(scene, self.groups[group].clone());
        }
    }

    /// The mean place of a sample of the selected units.
    pub(super) fn middle(&self, scene: &Scene) -> Option<Vec2> {
        let places: Vec<_> =
            self.sample(64).filter_map(|id| scene.confirmed.world().position(id)).collect();
        let mean = |axis: usize| {
            places.iter().map(|at| at.to_f32()[axis]).sum::<f32>() / places.len() as f32
        };
        (!places.is_empty()).then(|| Vec2::from_f32([mean(0), mean(1)]))
    }

    /// Up to `count` of the selected units, spread evenly.
    pub(super) fn sample(&self, count: usize) -> impl Iterator<Item = UnitId> {
        self.units.iter().copied().step_by(self.units.len().div_ceil(count).max(1))
    }
}

fn put_in_order(units: &mut Vec<UnitId>) {
    units.sort_by_key(|id| (id.index(), id.generation()));
    units.dedup();
}
