//! What champions do in a tick: come out, ride, charge and strike.

use lockstride::world::{Filter, Layers, UnitId};
use lockstride::{Fx, Seat, SeatStatus, Tick, TickSpan, Vec2, fx};

use crate::kind::{SOLDIERS, team_of};
use crate::{Battle, Champion, Event, Kind, Reins, UnitView};

/// A charge tramples soldiers whose centres are this near his,
const HOOVES: Fx = fx!(1.4);
/// and does so many times the damage of his blows, for as long as it touches them.
const TRAMPLING: Fx = fx!(3);
/// How hard soldiers are thrown back, in cells a second.
const KNOCK: Fx = fx!(6);

impl Battle {
    pub(crate) fn ride_champions(&mut self, tick: &mut Tick<Self>) {
        for seat in self.seats() {
            // A save may hold the reins of a seat that nobody has taken again.
            if tick.seat_status(seat) != SeatStatus::Playing {
                self.champions[seat.index()].reins = Reins::default();
            }
            self.call_champion(seat);
            if let Some(rider) = self.champions[seat.index()].unit.and_then(|id| self.unit(id)) {
                self.pace_charge(seat, rider.id, tick.span());
                self.steer(seat, rider.id);
                self.trample(seat, &rider, tick.span());
                self.strike(seat, &rider, tick);
            }
        }
    }

    fn call_champion(&mut self, seat: Seat) {
        let (Champion { unit, reins, returns, .. }, side) =
            (self.champions[seat.index()], &self.sides[seat.index()]);
        if reins.calls && unit.is_none() && returns <= self.now && side.keep.is_some() {
            let at = self.heart_of_army(seat).unwrap_or(side.gate);
            self.champions[seat.index()].unit = self.spawn(seat, Kind::Champion, at);
        }
    }

    /// Where the soldier stands who is nearest to their middle. The keep can be a long ride from there.
    fn heart_of_army(&self, seat: Seat) -> Option<Vec2> {
        let is_afield =
            |it: &UnitView| it.seat == seat && it.kind.is_soldier() && self.world.is_on_map(it.id);
        let army: Vec<_> = self.units().filter(is_afield).map(|it| it.at).collect();
        let mean = |along: fn(&Vec2) -> Fx| {
            Fx::from_raw(
                army.iter().map(|at| along(at).raw()).sum::<i64>() / army.len().max(1) as i64,
            )
        };
        let middle = Vec2::new(mean(|at| at.x), mean(|at| at.y));
        army.into_iter().min_by_key(|at| at.distance_squared(middle))
    }

    /// Nobody stops a charge, so it collides with no one.
    fn pace_charge(&mut self, seat: Seat, id: UnitId, span: TickSpan) {
        let (champion, now) = (&mut self.champions[seat.index()], span.start());
        let (speed, collides_with) = if champion.charge_ends.take_if(|end| *end <= now).is_some() {
            (Kind::Champion.traits().speed, SOLDIERS)
        } else if champion.reins.charges && champion.next_charge <= now {
            champion.charge_ends = Some(now + Champion::CHARGE_TIME);
            champion.next_charge = now + Champion::CHARGE_PERIOD;
            (Champion::CHARGE_SPEED, Layers::NONE)
        } else {
            return;
        };
        self.world.set_speed(id, speed);
        self.world.set_layers(id, SOLDIERS, collides_with);
    }

    fn steer(&mut self, seat: Seat, id: UnitId) {
        let champion = &self.champions[seat.index()];
        let [x, y] = champion.reins.way;
        let way = ([x, y] != [0; 2]).then(|| Vec2::from_ints(x.into(), y.into()).angle());
        // The world keeps him to the speed that he has now.
        let speed =
            if way.is_some() || champion.is_charging() { Champion::CHARGE_SPEED } else { Fx::ZERO };
        if let Some(direction) = way.or(self.world.facing(id)) {
            self.world.drive(id, direction, speed);
        }
    }

    fn trample(&mut self, seat: Seat, rider: &UnitView, span: TickSpan) {
        if !self.champions[seat.index()].is_charging() {
            return;
        }
        for victim in self.enemies_near(rider, HOOVES).iter().filter(|it| !it.kind.is_building()) {
            let damage = Kind::Champion.damage_per_second(victim.kind) * TRAMPLING;
            self.smite(rider, victim, span.per_second(damage));
        }
    }

    /// A blow sweeps all round him, as keys aim poorly.
    fn strike(&mut self, seat: Seat, rider: &UnitView, tick: &mut Tick<Self>) {
        let (champion, span) = (&mut self.champions[seat.index()], tick.span());
        if !champion.reins.strikes || champion.next_blow >= span.end() {
            return;
        }
        champion.next_blow = span.start().max(champion.next_blow) + Champion::BLOW_PERIOD;
        tick.emit(Event::Struck { seat, at: rider.at });
        for victim in self.enemies_near(rider, Kind::Champion.range(Kind::Keep)) {
            if rider.at.is_within(victim.at, Kind::Champion.range(victim.kind))
                && self.has_clear_run(rider.id, rider.at, victim.at, victim.kind)
            {
                let damage = Kind::Champion.damage_per_second(victim.kind);
                self.smite(rider, &victim, damage * Champion::BLOW_PERIOD.as_secs_fx());
            }
        }
    }

    fn smite(&mut self, rider: &UnitView, victim: &UnitView, damage: Fx) {
        self.hurt(victim.id, damage);
        if victim.kind.is_soldier() {
            self.world.impulse(victim.id, (victim.at - rider.at).with_length(KNOCK));
        }
    }

    fn enemies_near(&self, rider: &UnitView, radius: Fx) -> Vec<UnitView> {
        let (enemies, mut found) = (Filter::ANY.enemies_of(team_of(rider.seat)), Vec::new());
        self.world.units_in_circle(rider.at, radius, enemies, &mut found);
        found.into_iter().filter_map(|id| self.unit(id)).collect()
    }
}
