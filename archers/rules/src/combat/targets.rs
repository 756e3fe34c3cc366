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
/// From a raw position to its square of 16 cells.
const TO_SQUARE: u32 = Fx::FRAC_BITS + 4;

impl Battle {
    pub(crate) fn choose_targets(&mut self, span: TickSpan) {
        let mut seekers = std::mem::take(&mut self.scratch.seekers);
        self.list_seekers(due_shifts(span), &mut seekers);
        self.assign(SOLDIERS, &mut seekers);
        if !seekers.is_empty() && self.is_any_building_threatened() {
            self.assign(BUILDINGS, &mut seekers);
        }
        for id in seekers.drain(..) {
            self.stand_down(id, false);
        }
        self.scratch.seekers = seekers;
    }

    /// By ascending index.
    fn list_seekers(&self, shifts: u32, seekers: &mut Vec<UnitId>) {
        if shifts == 0 {
            return;
        }
        let (xs, ys) = self.world.raw_positions();
        let square = |at: i32| (at >> TO_SQUARE) as u8 as usize;
        let is_due: [bool; 3 << 8] =
            std::array::from_fn(|sum| shifts >> (sum as u32 % SHIFTS) & 1 == 1);
        // A word of slots at a time, as a branch for each would often be mispredicted.
        for (first, (xs, ys)) in (0..).step_by(64).zip(xs.chunks(64).zip(ys.chunks(64))) {
            let slots = xs.iter().zip(ys).rev();
            let mut due = slots
                .fold(0, |due, (&x, &y)| due << 1 | u64::from(is_due[square(x) + 2 * square(y)]));
            while due != 0 {
                let id = self.world.ids().id_at(first + due.trailing_zeros());
                seekers.extend(id.filter(|&id| self.wants_target(id)));
                due &= due - 1;
            }
        }
    }

    fn wants_target(&self, id: UnitId) -> bool {
        let is_able = match self.units.kind(id) {
            Kind::Archer | Kind::Keep => true,
            Kind::Pikeman | Kind::Knight => self.units.ready[slot(id)] <= self.now,
            Kind::Tower => !self.garrison(id).is_empty(),
            Kind::Wall | Kind::Gate => false,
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
            victim.is_soldier() && from.is_within(at, self.units.kind(id).range(victim))
        })
    }

    /// Gives seekers their nearest enemy in `layers`, and leaves in the list those that got none.
    fn assign(&mut self, layers: Layers, seekers: &mut Vec<UnitId>) {
        if seekers.is_empty() {
            return;
        }
        let mut found = std::mem::take(&mut self.scratch.found);
        let mut waiting = seekers.iter().peekable();
        let alertness =
            |id| waiting.next_if_eq(&&id).map(|_| self.units.kind(id).traits().alertness);
        self.world.nearest_enemies(layers, alertness, &mut found);
        let mut near = Vec::new();
        seekers.retain(|&id| {
            let target = self.nearest_noticed(id, found[slot(id)], layers, &mut near);
            !target.is_some_and(|target| self.go_for(id, target))
        });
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
    fn has_clear_run(&self, id: UnitId, from: Vec2, to: Vec2, victim: Kind) -> bool {
        let wall = self.owner(id).and_then(|seat| self.terrain_of(seat).ray(from, to));
        wall.is_none_or(|wall| !victim.is_soldier() && wall.is_within(to, victim.traits().radius))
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

/// A bit for each shift that begins within the tick.
fn due_shifts(span: TickSpan) -> u32 {
    let [first, end] =
        [span.start(), span.end()].map(|time| time.as_nanos().div_ceil(SHIFT_TIME.as_nanos()));
    (first..end).fold(0, |shifts, number| shifts | 1 << (number % u64::from(SHIFTS)))
}
