//! The battle as the engine sees it: how it starts, and the order of a tick.

use lockstride::world::{Groups, World};
use lockstride::{Game, GameTime, OldVersion, Seat, SeatStatus, SetupError, Start, Tick, TickSpan};

use crate::arrows::Arrows;
use crate::combat::Scratch;
use crate::units::Units;
use crate::version::Version;
use crate::{
    Battle, Champion, Colour, Command, Event, Order, Outcome, Reins, Setup, bot, deploy, ground,
    version1,
};

const BOT_PERIOD: GameTime = GameTime::from_secs(1);
const FOG_PERIOD: GameTime = GameTime::from_millis(250);

impl Game for Battle {
    const NAME: &str = "archers";
    const VERSION: u32 = 2;
    type Setup = Setup;
    type SeatSettings = Option<Colour>;
    type Command = Command;
    type Event = Event;
    type Outcome = Outcome;

    fn check(setup: &Setup) -> Result<(), SetupError> {
        deploy::check_limits(setup)
    }

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        let mut world = World::with_path_budget(&start.setup().map, start.setup().path_budget());
        let mut battle = Self {
            class: ground::prepare(&mut world, &start.setup().map),
            world,
            units: Units::default(),
            arrows: Arrows::default(),
            garrisons: Vec::new(),
            sides: Vec::new(),
            groups: vec![Groups::default(); start.players().len()],
            champions: vec![Champion::default(); start.players().len()],
            now: GameTime::ZERO,
            tick_rate: start.tick_rate(),
            outcome: None,
            scratch: Scratch::default(),
        };
        deploy::deploy(&mut battle, start.setup(), start.players().len() as u8, &mut start.rng())?;
        Ok(battle)
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        self.scratch.version = Version::numbered(tick.version());
        self.take_orders(tick);
        tick.end_phase("orders", self);
        self.run_keeps(tick);
        tick.end_phase("keeps", self);
        self.choose_targets(tick.span());
        tick.end_phase("targets", self);
        self.ride_champions(tick);
        self.fight(tick.span());
        self.land_arrows(tick.span());
        self.bury(tick);
        tick.end_phase("combat", self);
        self.world.step(tick.span());
        self.admit_archers();
        tick.end_phase("movement", self);
        self.lift_fog(tick.span());
        tick.end_phase("fog", self);
        self.keep_time(tick);
        self.decide_outcome(tick);
    }

    fn neutral() -> Option<Command> {
        Some(Reins::default().into())
    }

    fn restore(&mut self, setup: &Setup) -> Result<(), SetupError> {
        self.world.attach(&setup.map)?;
        let has_side = |id| self.owner(id).is_some_and(|seat| seat.index() < self.sides.len());
        let is_whole = (1..=lockstride::limits::MAX_SEATS.into()).contains(&self.sides.len())
            && self.units.fits(self.world.ids().slot_count())
            && self.arrows.is_whole()
            && self.groups.len() == self.sides.len()
            && self.champions.len() == self.sides.len()
            && self.are_garrisons_whole()
            && self.sides.iter().all(|side| side.tally.is_whole())
            && self.world.ids().iter().all(has_side);
        is_whole.then_some(()).ok_or_else(|| SetupError::new("the battle's tables don't match"))
    }

    /// The view reads only the units' positions and the time there.
    fn copy_for_drawing(&self, previous: &mut Self) {
        previous.world.copy_positions_from(&self.world);
        previous.units.grow_as(&self.units);
        previous.now = self.now;
    }

    // So that the code which reads those types is compiled beside that for today's, and only there.
    #[inline]
    fn old_version(version: u32) -> Option<OldVersion<Self>> {
        (version == 1).then(OldVersion::of::<version1::Battle>)
    }
}

impl Battle {
    fn take_orders(&mut self, tick: &mut Tick<Self>) {
        self.forgive_effort(tick.span());
        for (seat, command) in tick.commands() {
            let Some(side) = self.sides.get_mut(seat.index()) else { continue };
            match command.order {
                // It costs no effort, so that letting go always works.
                Order::Ride(reins) => self.champions[seat.index()].reins = reins,
                _ => {
                    side.tally.note(command.sequence);
                    self.carry_out(seat, &command.order, tick);
                }
            }
        }
        for seat in self.seats() {
            match tick.seat_status(seat) {
                SeatStatus::Playing => {}
                SeatStatus::Resigned => self.scratch.fallen.extend(self.sides[seat.index()].keep),
                _ if self.is_turn_of(seat, BOT_PERIOD, tick.span()) => {
                    let order = bot::decide_as(self.scratch.version, self, seat, tick.rng());
                    self.carry_out(seat, &order, tick);
                }
                _ => {}
            }
        }
    }

    fn lift_fog(&mut self, span: TickSpan) {
        for seat in self.seats() {
            if self.is_turn_of(seat, FOG_PERIOD, span)
                && let Some(fog) = &mut self.sides[seat.index()].fog
            {
                fog.update(&self.world);
            }
        }
    }

    fn keep_time(&mut self, tick: &mut Tick<Self>) {
        let span = tick.span();
        self.now = span.end();
        if std::mem::replace(&mut self.tick_rate, span.rate()) != span.rate() {
            tick.emit(Event::TickRate(span.rate()));
        }
    }

    /// True once a `period` for each seat, and for different seats at different times.
    fn is_turn_of(&self, seat: Seat, period: GameTime, span: TickSpan) -> bool {
        let period = period.as_nanos();
        let shift = period * u64::from(seat.number()) / self.sides.len() as u64;
        let periods = |time: GameTime| time.as_nanos().saturating_add(shift) / period;
        periods(span.start()) != periods(span.end())
    }

    fn decide_outcome(&mut self, tick: &mut Tick<Self>) {
        let mut standing = self.seats().filter(|seat| self.sides[seat.index()].keep.is_some());
        let result = match (standing.next(), standing.next()) {
            (None, _) => Some(Outcome::Drawn),
            // A lone player has nobody to beat.
            (Some(last), None) if self.sides.len() > 1 => Some(Outcome::Won(last)),
            _ => None,
        };
        self.outcome = self.outcome.or(result);
        let is_over = match tick.setup().ticks {
            Some(ticks) => tick.number() >= ticks.saturating_sub(1),
            None => self.outcome.is_some(),
        };
        if is_over {
            tick.finish(self.outcome.unwrap_or(Outcome::Drawn));
        }
    }
}
