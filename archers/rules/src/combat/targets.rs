//! Choosing whom to fight.
//!
//! A unit looks round four times a second. Units look by squares of the map, a fifth of the squares
//! at a time, so every tick has the same work and neighbours share their search.

use lockstride::world::{Activity, Filter, Layers, UnitId};
use lockstride::{Fx, GameTime, TickSpan, Vec2};

use crate::kind::{BUILDINGS, SOLDIERS};
use crate::units::slot;
use crate::{Battle, Kind};

const SHIFTS: u32 = 5;
const SHIFT_TIME: GameTime = GameTime::from_millis(50);
/// From a cell to its square of 16.
const TO_SQUARE: u32 = 4;

impl Battle {
    pub(crate) fn choose_targets(&mut self, span: TickSpan) {
        let shifts = due_shifts(span);
        if shifts == 0 {
            return;
        }
        let mut busy = std::mem::take(&mut self.scratch.listed);
        self.list_busy_seekers(shifts, &mut busy);
        self.scratch.served.clear();
        self.assign(SOLDIERS, shifts);
        if self.is_any_building_threatened() {
            self.assign(BUILDINGS, shifts);
        }
        for id in busy.drain(..) {
            if self.scratch.served.binary_search(&id).is_err() {
                self.stand_down(id, false);
            }
        }
        self.scratch.listed = busy;
    }

    /// Those who look round and have something to leave off if they find nobody, by ascending index.
    fn list_busy_seekers(&self, shifts: u32, busy: &mut Vec<UnitId>) {
        let (xs, ys) = self.world.raw_positions();
        let interrupted = self.world.interrupted().map(UnitId::index);
        let slots =
            self.units.slots_with_targets().chain(self.units.slots_with_posts()).chain(interrupted);
        slots
            .filter(|&it| is_due(shifts, [xs, ys].map(|all| all[it as usize] >> Fx::FRAC_BITS)))
            .for_each(|it| busy.extend(self.world.ids().id_at(it)));
        busy.sort();
        busy.dedup();
        busy.retain(|&id| self.wants_target(id));
    }

    fn wants_target(&self, id: UnitId) -> bool {
        let is_able = match self.units.kind(id) {
            Kind::Archer | Kind::Keep => true,
            Kind::Pikeman | Kind::Knight => self.units.ready[slot(id)] <= self.now,
            Kind::Tower => !self.garrison(id).is_empty(),
            Kind::Wall | Kind::Gate | Kind::Champion => false,
        };
        is_able
            && !self.units.is_locked[slot(id)]
            && !self.walks_past_enemies(id)
            && !self.fights_soldier(id)
    }

    fn walks_past_enemies(&self, id: UnitId) -> bool {
        let peaceful = u32::from(self.units.peaceful[slot(id)]);
        peaceful != 0 && peaceful << 1 >> self.world.goals(id).count().min(31) & 1 == 1
    }

    fn fights_soldier(&self, id: UnitId) -> bool {
        let target = self.units.target[slot(id)];
        self.world.position(target).zip(self.world.position(id)).is_some_and(|(at, from)| {
            let victim = self.units.kind(target);
            !victim.is_building() && from.is_within(at, self.units.kind(id).range(victim))
        })
    }

    /// Has those who look round, and have no new target yet, go for their nearest enemy in `layers`.
    fn assign(&mut self, layers: Layers, shifts: u32) {
        let (mut found, mut near) = (std::mem::take(&mut self.scratch.found), Vec::new());
        let alertness = |id| {
            let looks = self.scratch.served.binary_search(&id).is_err() && self.wants_target(id);
            looks.then(|| self.units.kind(id).traits().alertness)
        };
        // Only towers and keeps look farther than a soldier, and most battles have no tower.
        let farthest = if self.garrisons.is_empty() { Kind::Keep } else { Kind::Tower };
        self.world.find_targets(
            layers,
            farthest.traits().alertness,
            |cell| is_due(shifts, cell),
            alertness,
            &mut found,
        );
        for &(id, nearest) in &found {
            let target = self.nearest_noticed(id, nearest, layers, &mut near);
            if target.is_some_and(|target| self.go_for(id, target)) {
                self.scratch.served.push(id);
            }
        }
        self.scratch.served.sort();
        self.scratch.found = found;
    }

    /// The `nearest` enemy; or if that one is hidden, the nearest that isn't.
    fn nearest_noticed(
        &self,
        id: UnitId,
        nearest: UnitId,
        layers: Layers,
        near: &mut Vec<UnitId>,
    ) -> Option<UnitId> {
        let (at, from) = (self.world.position(nearest)?, self.world.position(id)?);
        if self.notices(id, nearest, [from, at]) {
            return Some(nearest);
        }
        let enemies = Filter::ANY.enemies_of(self.world.team(id)?).layers(layers);
        self.world.units_in_circle(from, self.units.kind(id).traits().alertness, enemies, near);
        let placed = near.iter().filter_map(|&enemy| Some((enemy, self.world.position(enemy)?)));
        let noticed = placed.filter(|&(enemy, at)| self.notices(id, enemy, [from, at]));
        noticed.min_by_key(|&(enemy, at)| (from.distance_squared(at), enemy.index())).map(|it| it.0)
    }

    /// False if there is no such target, or no way to hurt it.
    fn go_for(&mut self, id: UnitId, target: UnitId) -> bool {
        let Some(at) = self.world.position(target) else { return false };
        let Some(from) = self.world.position(id) else { return false };
        let (kind, victim) = (self.units.kind(id), self.units.kind(target));
        let is_holding = self.world.activity(id) == Some(Activity::Holding);
        let shoots = kind.traits().reload.is_some();
        if kind.damage_per_second(victim) == Fx::ZERO
            || is_holding && !from.is_within(at, kind.range(victim))
            || !shoots && !self.has_clear_run(id, from, at, victim)
        {
            return false;
        }
        self.units.target[slot(id)] = target;
        match (is_holding, shoots) {
            (true, _) => {}
            (false, true) => self.world.pause(id),
            (false, false) => self.begin_chase(id, from, target),
        }
        true
    }

    /// A soldier follows the target that it was given, and runs the last of the way if it has to touch it.
    pub(super) fn pursue(
        &mut self,
        id: UnitId,
        target: UnitId,
        [from, at]: [Vec2; 2],
        is_in_range: bool,
    ) {
        let traits = self.units.kind(id).traits();
        let can_charge = || {
            traits.reload.is_none()
                && from.is_within(at, traits.alertness)
                && self.has_clear_run(id, from, at, self.units.kind(target))
        };
        if is_in_range && traits.reload.is_some() {
            self.world.pause(id);
        } else if !is_in_range && !can_charge() {
            self.world.resume(id);
        } else if self.world.activity(id) != Some(Activity::Chasing) {
            self.world.chase(id, target);
        }
    }

    /// A building's own cells are no obstacle on the way to it.
    pub(crate) fn has_clear_run(&self, id: UnitId, from: Vec2, to: Vec2, victim: Kind) -> bool {
        let wall = self.owner(id).and_then(|seat| self.terrain_of(seat).ray(from, to));
        wall.is_none_or(|wall| victim.is_building() && wall.is_within(to, victim.traits().radius))
    }

    /// Most ticks have no enemy near any building, and so need no second search.
    fn is_any_building_threatened(&self) -> bool {
        let farthest = Kind::SOLDIERS.map(|kind| kind.traits().alertness).into_iter().max();
        let buildings = self.units.building_slots().filter_map(|it| self.world.ids().id_at(it));
        buildings.filter_map(|id| self.world.position(id).zip(self.world.team(id))).any(
            |(at, team)| {
                let enemies = Filter::ANY.enemies_of(team).layers(SOLDIERS);
                self.world.nearest(at, farthest.unwrap_or_default(), enemies).is_some()
            },
        )
    }
}

/// Whether the square of a cell is of one of these shifts.
#[inline]
fn is_due(shifts: u32, at: [i32; 2]) -> bool {
    let [x, y] = at.map(|it| u32::from((it >> TO_SQUARE) as u8));
    shifts >> ((x + 2 * y) % SHIFTS) & 1 == 1
}

/// A bit for each shift that begins within the tick.
fn due_shifts(span: TickSpan) -> u32 {
    let [first, end] =
        [span.start(), span.end()].map(|time| time.as_nanos().div_ceil(SHIFT_TIME.as_nanos()));
    (first..end).fold(0, |shifts, number| shifts | 1 << (number % u64::from(SHIFTS)))
}
