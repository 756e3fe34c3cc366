//! How far a soldier goes after an enemy.

use lockstride::world::UnitId;
use lockstride::{Fx, GameTime, Vec2, fx};

use crate::Battle;
use crate::units::slot;
use crate::version::Version;

/// A soldier that has picked its own enemy runs after it up to this far from its post.
const LEASH: Fx = fx!(14);
/// An enemy that is this fast, in cells a second, is not just being jostled.
const WALKING: Fx = fx!(0.6);
/// One that has given up, and has a goal to go on to, minds no enemy for so long.
const RESPITE: GameTime = GameTime::from_secs(4);
/// Nobody walks back to a post that is this near.
const AT_POST: Fx = fx!(1.5);
/// An enemy this near is noticed in any forest.
const EARSHOT: Fx = fx!(3);

impl Battle {
    /// A soldier's post is where it first left off what it was doing.
    pub(super) fn begin_chase(&mut self, id: UnitId, from: Vec2, prey: UnitId) {
        if self.scratch.version != Version::First && self.units.post(id).is_none() {
            self.units.set_post(id, Some(from));
        }
        self.world.chase(id, prey);
    }

    /// Ends a chase that has led too far, and says whether it has.
    pub(super) fn gives_up(
        &mut self,
        id: UnitId,
        prey: UnitId,
        [from, at]: [Vec2; 2],
        is_in_range: bool,
    ) -> bool {
        if self.units.post(id).is_none_or(|post| from.is_within(post, LEASH)) {
            return false;
        }
        let velocity = self.world.velocity(prey).unwrap_or_default();
        if velocity.is_within(Vec2::ZERO, WALKING) || velocity.dot(at - from) < Fx::ZERO {
            // The enemy stands and fights, so the front has moved here.
            if is_in_range {
                self.units.set_post(id, Some(from));
            }
            return false;
        }
        if self.world.goals(id).next().is_some() {
            self.units.ready[slot(id)] = self.now + RESPITE;
        }
        self.stand_down(id, true);
        true
    }

    /// Has a soldier take up its order, or with none go back to its post.
    pub(super) fn stand_down(&mut self, id: UnitId, is_peaceful: bool) {
        self.units.drop_target(id);
        self.world.resume(id);
        let Some(post) = self.units.post(id) else { return };
        self.units.set_post(id, None);
        let is_away = self.world.position(id).is_some_and(|at| !at.is_within(post, AT_POST));
        if is_away && self.world.goals(id).next().is_none() {
            self.units.peaceful[slot(id)] = is_peaceful.into();
            self.world.order_move([id], post);
        }
    }

    /// Whether a unit can tell where its enemy is. A building stays where it was seen.
    pub(super) fn notices(&self, id: UnitId, enemy: UnitId, [from, at]: [Vec2; 2]) -> bool {
        self.scratch.version == Version::First
            || self.owner(id).is_some_and(|seat| self.sides[seat.index()].sees(at))
            || self.units.kind(enemy).is_building()
            || from.is_within(at, EARSHOT)
    }

    /// Those who have lost sight of their target in this tick go to where it vanished, and fight on the way.
    pub(super) fn search_for_the_lost(&mut self) {
        let mut lost = std::mem::take(&mut self.scratch.lost);
        lost.sort_unstable();
        for group in lost.chunk_by(|one, next| one.0 == next.0) {
            group.iter().for_each(|&(_, id)| self.units.drop_target(id));
            if let Some(at) = self.world.position(group[0].0) {
                self.world.order_move(group.iter().map(|&(_, id)| id), at);
            }
        }
    }
}
