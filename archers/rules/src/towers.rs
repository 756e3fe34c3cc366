//! Archers going into towers, and coming out.

use lockstride::world::{Activity, ReportKind, UnitId};
use lockstride::{Fx, Seat, Vec2, fx};

use crate::units::slot;
use crate::{Battle, Kind, Order, walls};

/// An archer climbs in from this near the tower's side,
const DOORSTEP: Fx = fx!(1);
/// and comes out no further away than this.
const YARD: Fx = fx!(6);

impl Battle {
    /// The archers in a tower. They are no part of [`units`](Self::units) meanwhile.
    pub fn garrison(&self, tower: UnitId) -> &[UnitId] {
        self.garrison_index(tower).map_or(&[], |index| &self.garrisons[index].inside)
    }

    /// How many more archers a tower takes, beside those that are in it or on their way.
    pub fn room_in(&self, tower: UnitId) -> usize {
        let taken = self.garrison_index(tower).map(|index| self.garrisons[index].len());
        taken.map_or(0, |taken| Order::MAX_GARRISON - taken)
    }

    /// Sends the nearest of `archers` for whom there is room. The others go on as they were.
    pub(crate) fn man(&mut self, seat: Seat, mut archers: Vec<UnitId>, tower: UnitId) {
        let own = self.unit(tower).filter(|tower| tower.seat == seat);
        let Some((at, index)) = own.map(|tower| tower.at).zip(self.garrison_index(tower)) else {
            return;
        };
        archers.retain(|id| !self.garrisons[index].coming.contains(id));
        archers.sort_by_cached_key(|&id| self.world.position(id).map(|it| it.distance_squared(at)));
        archers.truncate(self.room_in(tower));
        archers.sort_unstable_by_key(|id| id.index());
        self.recall(&archers);
        archers.iter().for_each(|&id| self.units.is_locked[slot(id)] = true);
        self.garrisons[index].coming.extend(&archers);
        self.world.approach(archers, walls::cells(at), DOORSTEP);
    }

    /// `soldiers` are by ascending index.
    pub(crate) fn give_up_places(&mut self, soldiers: &[UnitId]) {
        for garrison in &mut self.garrisons {
            garrison
                .coming
                .retain(|id| soldiers.binary_search_by_key(&id.index(), |it| it.index()).is_err());
        }
    }

    /// Lets in those whom the last step has brought to their tower, and forgets those who won't come.
    pub(crate) fn admit_archers(&mut self) {
        let Self { world, garrisons, units, .. } = self;
        for garrison in garrisons {
            garrison.coming.retain(|&id| {
                let has_arrived = world
                    .reports()
                    .iter()
                    .any(|it| it.unit == id && it.kind == ReportKind::Arrived);
                if has_arrived && world.leave_map(id) {
                    garrison.inside.push(id);
                }
                let is_coming =
                    world.activity(id) == Some(Activity::Moving) || world.is_blocked(id);
                if !is_coming && world.contains(id) {
                    units.drop_target(id);
                }
                is_coming
            });
        }
    }

    /// They come out on the side of their keep. Whoever finds no room there stays.
    pub(crate) fn empty_tower(&mut self, tower: UnitId) {
        let Some((tower, index)) = self.unit(tower).zip(self.garrison_index(tower)) else { return };
        let (home, spec) =
            (self.sides[tower.seat.index()].site, Kind::Archer.spec(tower.seat, self.class));
        let Self { world, garrisons, units, .. } = self;
        let mut coming = std::mem::take(&mut garrisons[index].coming);
        coming.retain(|&id| world.contains(id));
        coming.iter().for_each(|&id| units.drop_target(id));
        world.order_stop(coming);
        let mut has_room = true;
        garrisons[index].inside.retain(|&id| {
            let spot =
                has_room.then(|| world.free_spot_beside(walls::cells(tower.at), home, YARD, &spec));
            has_room = spot.flatten().is_some_and(|spot| world.enter_map(id, spot));
            !has_room
        });
        self.units.drop_target(tower.id);
    }

    /// Whoever is still in a tower that has fallen stands in its rubble.
    pub(crate) fn disband(&mut self, tower: UnitId, at: Vec2) {
        let Some(index) = self.garrison_index(tower) else { return };
        for id in self.garrisons.remove(index).inside {
            self.world.enter_map(id, at);
        }
    }

    pub(crate) fn are_garrisons_whole(&self) -> bool {
        self.garrisons.len() <= self.sides.len() * walls::MAX_TOWERS
            && self.garrisons.iter().all(|it| {
                let mut units = it.inside.iter().chain([&it.tower]);
                it.len() <= Order::MAX_GARRISON && units.all(|&id| self.world.contains(id))
            })
    }

    pub(crate) fn garrison_index(&self, tower: UnitId) -> Option<usize> {
        self.garrisons.iter().position(|garrison| garrison.tower == tower)
    }
}
