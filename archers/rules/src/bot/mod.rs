//! A player that reads the state and gives orders, as a person would.
//!
//! It remembers nothing, so it can take over any seat at any moment: on a peer, which sends its
//! orders as commands, or inside the rules, for a seat that nobody plays.

mod fortify;

use lockstride::world::{Filter, Region};
use lockstride::{Fx, Rng, Seat, Vec2, fx};

use crate::kind::{SOLDIERS, team_of};
use crate::selection::only;
use crate::version::Version;
use crate::{Battle, Formation, Kind, Order, Selection, Side, UnitView};

/// A move names at least this many soldiers, where the bot has them,
const SMALLEST_GROUP: usize = 100;
/// and otherwise one in so many of its army.
const GROUPS: usize = 8;
/// Enemies this near the keep call for its defence.
const ALARM_RANGE: Fx = fx!(32);
/// A group is sent this far beyond its enemy, so that its rear ranks get there too.
const FOLLOW_THROUGH: Fx = fx!(24);
/// A group goes for the keep unless there are enemies this near.
const SEARCH_RANGE: Fx = fx!(160);
/// A group may march in ranks if no enemy is this near, and if it is no larger than this.
const PARADE_RANGE: Fx = fx!(20);
const LARGEST_PARADE: usize = 2000;

/// The order that a bot gives for `seat` now. It plays well on about one a second.
///
/// # Panics
/// If the battle has no such seat.
pub fn decide(battle: &Battle, seat: Seat, rng: &mut Rng) -> Order {
    decide_as(Version::Second, battle, seat, rng)
}

pub(crate) fn decide_as(version: Version, battle: &Battle, seat: Seat, rng: &mut Rng) -> Order {
    // It leaves alone those whom it has sent to a tower.

    let army = battle
        .units()
        .filter(|unit| unit.seat == seat && unit.kind.is_soldier() && battle.is_free(unit.id))
        .collect();
    Bot { version, battle, seat, side: &battle.sides[seat.index()], army, rng }.decide()
}

struct Bot<'a> {
    version: Version,
    battle: &'a Battle,
    seat: Seat,
    side: &'a Side,
    army: Vec<UnitView>,
    rng: &'a mut Rng,
}

impl Bot<'_> {
    fn decide(mut self) -> Order {
        if self.version != Version::First
            && self.rng.odds(1, 6)
            && let Some(order) = fortify::next_step(self.battle, self.seat, &self.army)
        {
            return order;
        }
        let idle: Vec<_> =
            self.army.iter().filter(|it| self.battle.is_idle(it.id)).map(|it| it.at).collect();
        let is_slack = idle.len() * 4 > self.army.len();
        let can_train = self.side.keep.is_some() && self.side.gold >= fx!(60);
        let anyone = self.rng.choose(&self.army).map(|unit| unit.at);
        let Some(anyone) = anyone.filter(|_| is_slack || !can_train || self.rng.odds(3, 4)) else {
            return self.train();
        };
        if let Some(raider) = self.raider().filter(|_| self.rng.odds(1, 3)) {
            return self.defend(raider);
        }
        match self.rng.choose(&idle).filter(|_| is_slack || self.rng.odds(1, 2)) {
            Some(&idler) => self.attack(idler),
            None => self.outflank(anyone),
        }
    }

    /// Trains what beats the kind of an enemy that it picks at random.
    fn train(&mut self) -> Order {
        let kind = match self.any_enemy().map(|enemy| enemy.kind) {
            Some(Kind::Archer) => Kind::Knight,
            Some(Kind::Knight) => Kind::Pikeman,
            _ => Kind::Archer,
        };
        Order::Train { kind, count: Order::MAX_TRAINED }
    }

    /// Calls the nearest soldiers back, or now and then builds a wall across the raider's way.
    fn defend(self, raider: Vec2) -> Order {
        let way = (raider - self.side.site).normalize();
        if self.side.walls < 12 && self.side.gold >= fx!(100) && self.rng.odds(1, 3) {
            let (middle, half) = (self.side.site + way * fx!(12), way.perp() * fx!(6));
            return Order::Build {
                from: self.on_map(middle - half),
                to: self.on_map(middle + half),
            };
        }
        self.send(self.side.site, raider)
    }

    /// Sends the soldiers around `anchor` through the nearest enemies, or else at the nearest keep.
    fn attack(self, anchor: Vec2) -> Order {
        let to = match self.enemy_near(anchor, SEARCH_RANGE) {
            Some(enemy) => self.beyond(anchor, enemy),
            None => self.objective(anchor),
        };
        let has_time =
            self.version != Version::First && self.enemy_near(anchor, PARADE_RANGE).is_none();
        if has_time && self.group_size() <= LARGEST_PARADE && self.rng.odds(1, 3) {
            return self.march(anchor, to);
        }
        self.send(anchor, to)
    }

    /// Sends the soldiers around `anchor` in a wedge, or in a line about six times as wide as it is deep.
    fn march(self, anchor: Vec2, to: Vec2) -> Order {
        let units = self.group(anchor);
        let half = (to - anchor)
            .perp()
            .with_length(Fx::from_int((self.group_size().min(self.army.len()) * 2).isqrt() as i32));
        let front = [to - half, to + half].map(|end| self.on_map(end));
        let formation = if self.rng.odds(1, 3) { Formation::Wedge } else { Formation::Line };
        Order::Form { units, formation, front, fights: true }
    }

    /// Sends the soldiers around `anchor` at some other part of the enemy, or at a keep.
    fn outflank(mut self, anchor: Vec2) -> Order {
        let enemy = self.any_enemy().filter(|_| self.rng.odds(2, 3));
        let to = enemy.map_or_else(|| self.objective(anchor), |it| self.beyond(anchor, it.at));
        self.send(anchor, to)
    }

    fn send(&self, anchor: Vec2, to: Vec2) -> Order {
        Order::AttackMove { units: self.group(anchor), to, queued: false }
    }

    fn group_size(&self) -> usize {
        (self.army.len() / GROUPS).max(SMALLEST_GROUP)
    }

    /// The group nearest to `anchor`, in which idle soldiers count as four times as near.
    fn group(&self, anchor: Vec2) -> Selection {
        let size = self.group_size();
        let remoteness = |unit: &UnitView| {
            unit.at.distance_squared(anchor).raw()
                >> if self.battle.is_idle(unit.id) { 4 } else { 0 }
        };
        let mut group: Vec<_> = self.army.iter().map(|unit| (remoteness(unit), unit.id)).collect();
        if group.len() > size {
            group.select_nth_unstable(size);
            if self.version != Version::First {
                // Rounding must not leave out those on the rim.
                let radius = Fx::from_raw(group[size].0 + 1).sqrt() + Fx::EPSILON;
                let who = only::SOLDIERS | only::FREE;
                let circle = |radius| Region::Circle(anchor, radius);
                return Selection::within([
                    (circle(radius), who),
                    (circle(radius * fx!(4)), who | only::IDLE),
                ]);
            }
            group.truncate(size);
        }
        self.battle.select(group.into_iter().map(|(_, id)| id))
    }

    fn raider(&self) -> Option<Vec2> {
        self.side.keep.and_then(|_| self.enemy_near(self.side.site, ALARM_RANGE))
    }

    fn enemy_near(&self, point: Vec2, range: Fx) -> Option<Vec2> {
        let (world, enemies) = (&self.battle.world, Filter::ANY.enemies_of(team_of(self.seat)));
        let enemy = world.position(world.nearest(point, range, enemies.layers(SOLDIERS))?)?;
        self.side.sees(enemy).then_some(enemy)
    }

    /// An enemy soldier in sight, if a few draws find one.
    fn any_enemy(&mut self) -> Option<UnitView> {
        let ids = self.battle.world.ids();
        (0..16)
            .filter_map(|_| ids.id_at(self.rng.range(0..ids.slot_count() as u32)))
            .filter_map(|id| self.battle.unit(id))
            .find(|it| it.seat != self.seat && it.kind.is_soldier() && self.side.sees(it.at))
    }

    /// The gate of the nearest enemy keep. With none left, its own.
    fn objective(&self, from: Vec2) -> Vec2 {
        let rivals = self.battle.seats().zip(&self.battle.sides);
        let rivals = rivals.filter(|(seat, side)| *seat != self.seat && side.keep.is_some());
        let gates = rivals.map(|(_, side)| side.gate);
        gates.min_by_key(|gate| gate.distance_squared(from)).unwrap_or(self.side.gate)
    }

    /// A point behind `enemy`, short of any wall.
    fn beyond(&self, from: Vec2, enemy: Vec2) -> Vec2 {
        let far = enemy + (enemy - from).with_length(FOLLOW_THROUGH);
        let wall = self.battle.world.terrain().ray(enemy, far);
        self.on_map(wall.map_or(far, |wall| wall.move_towards(enemy, Fx::ONE)))
    }

    fn on_map(&self, point: Vec2) -> Vec2 {
        let terrain = self.battle.world.terrain();
        point.clamp(Vec2::ZERO, Vec2::from_ints(terrain.width() as i32, terrain.height() as i32))
    }
}
