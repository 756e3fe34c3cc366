//! The state of a match, and the order of a tick.

use lockstride::world::World;
use lockstride::{Game, GameTime, Seat, SeatStatus, SetupError, Start, Tick, TickSpan, Vec2};
use serde::{Deserialize, Serialize};

use crate::arrows::Arrows;
use crate::combat::Scratch;
use crate::units::Units;
use crate::{Colour, Command, Kind, Setup, Side, bot, deploy};

const BOT_PERIOD: GameTime = GameTime::from_secs(1);
const FOG_PERIOD: GameTime = GameTime::from_millis(250);

/// A match of Archers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Battle {
    pub(crate) world: World,
    pub(crate) units: Units,
    pub(crate) arrows: Arrows,
    pub(crate) sides: Vec<Side>,
    pub(crate) now: GameTime,
    tick_rate: u32,
    pub(crate) outcome: Option<Outcome>,
    #[serde(skip)]
    pub(crate) scratch: Scratch,
}

/// What a tick tells the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A soldier has died, or a building has been knocked down.
    Fell {
        /// Whose it was.
        seat: Seat,
        /// What it was.
        kind: Kind,
        /// Where it stood.
        at: Vec2,
    },
    /// From this tick on there are so many ticks a second, because of a slow machine.
    TickRate(u32),
}

/// How a match ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// This seat's keep was the last one standing.
    Won(Seat),
    /// The last keeps fell together, or the ticks ran out first.
    Drawn,
}

impl Game for Battle {
    const NAME: &str = "archers";
    const VERSION: u32 = 1;
    type Setup = Setup;
    type SeatSettings = Option<Colour>;
    type Command = Command;
    type Event = Event;
    type Outcome = Outcome;

    fn check(setup: &Setup) -> Result<(), SetupError> {
        deploy::check_limits(setup)
    }

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        let mut battle = Self {
            world: World::with_path_budget(&start.setup().map, start.setup().path_budget()),
            units: Units::default(),
            arrows: Arrows::default(),
            sides: Vec::new(),
            now: GameTime::ZERO,
            tick_rate: start.tick_rate(),
            outcome: None,
            scratch: Scratch::default(),
        };
        deploy::deploy(&mut battle, start.setup(), start.players().len() as u8, &mut start.rng())?;
        Ok(battle)
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        self.take_orders(tick);
        tick.end_phase("orders", self);
        self.run_keeps(tick);
        tick.end_phase("keeps", self);
        self.choose_targets(tick.span());
        tick.end_phase("targets", self);
        self.fight(tick.span());
        self.land_arrows(tick.span());
        self.bury(tick);
        tick.end_phase("combat", self);
        self.world.step(tick.span());
        tick.end_phase("movement", self);
        self.lift_fog(tick.span());
        tick.end_phase("fog", self);
        self.keep_time(tick);
        self.judge(tick);
    }

    fn restore(&mut self, setup: &Setup) -> Result<(), SetupError> {
        self.world.attach(&setup.map)?;
        let has_side = |id| self.owner(id).is_some_and(|seat| seat.index() < self.sides.len());
        let is_whole = (1..=lockstride::limits::MAX_SEATS.into()).contains(&self.sides.len())
            && self.units.fits(self.world.ids().slot_count())
            && self.arrows.is_whole()
            && self.sides.iter().all(|side| side.tally.is_whole())
            && self.world.ids().iter().all(has_side);
        is_whole.then_some(()).ok_or_else(|| SetupError::new("the battle's tables don't match"))
    }
}

impl Battle {
    /// Steps the world on `count` threads, from 1 to 64. It changes no result, and is no part of the state.
    #[cfg(feature = "threads")]
    pub fn set_threads(&mut self, count: usize) {
        self.world.set_threads(count);
    }

    pub(crate) fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        (0..self.sides.len() as u8).map(Seat::new)
    }

    fn take_orders(&mut self, tick: &mut Tick<Self>) {
        self.forgive_effort(tick.span());
        for (seat, command) in tick.commands() {
            if let Some(side) = self.sides.get_mut(seat.index()) {
                side.tally.note(command.sequence);
                self.carry_out(seat, &command.order, tick);
            }
        }
        for seat in self.seats() {
            match tick.seat_status(seat) {
                SeatStatus::Playing => {}
                SeatStatus::Resigned => self.scratch.fallen.extend(self.sides[seat.index()].keep),
                _ if self.is_turn_of(seat, BOT_PERIOD, tick.span()) => {
                    let order = bot::decide(self, seat, tick.rng());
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

    fn judge(&mut self, tick: &mut Tick<Self>) {
        let mut standing = self.seats().filter(|seat| self.sides[seat.index()].keep.is_some());
        let verdict = match (standing.next(), standing.next()) {
            (None, _) => Some(Outcome::Drawn),
            // A lone player has nobody to beat.
            (Some(last), None) if self.sides.len() > 1 => Some(Outcome::Won(last)),
            _ => None,
        };
        self.outcome = self.outcome.or(verdict);
        let is_over = match tick.setup().ticks {
            Some(ticks) => tick.number() >= ticks.saturating_sub(1),
            None => self.outcome.is_some(),
        };
        if is_over {
            tick.finish(self.outcome.unwrap_or(Outcome::Drawn));
        }
    }
}

impl Clone for Battle {
    fn clone(&self) -> Self {
        Self {
            world: self.world.clone(),
            units: self.units.clone(),
            arrows: self.arrows.clone(),
            sides: self.sides.clone(),
            scratch: Scratch::default(),
            ..*self
        }
    }

    /// Reuses this battle's memory, as the session copies it once a frame.
    fn clone_from(&mut self, source: &Self) {
        let Self { world, units, arrows, sides, now, tick_rate, outcome, scratch: _ } = source;
        self.world.clone_from(world);
        self.units.clone_from(units);
        self.arrows.clone_from(arrows);
        self.sides.clone_from(sides);
        (self.now, self.tick_rate, self.outcome) = (*now, *tick_rate, *outcome);
    }
}
