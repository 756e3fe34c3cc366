//! The predicted timeline: states ahead of the confirmed one, run on a guess of their ticks' inputs.
//!
//! Each predicted tick runs on a copy of the state before it, and its result is kept. When the tick
//! comes as it was guessed, that result becomes the main state, so it is computed only once. When it
//! comes otherwise, it and those after it are thrown away and run again.

mod allowance;
mod clock;
mod cues;
mod sighting;

use std::collections::VecDeque;
use std::sync::OnceLock;
use std::time::Duration;

use lockstride_loop::{AlphaClock, Playback};
use lockstride_proto::{Guess, TickInput, Violation, invariant};

use crate::budget::TickBudget;
use crate::context::Context;
use crate::held::{HeldInputs, release_absent};
use crate::machine::{StateMachine, machine};
use crate::options::{MAX_PREDICTION_DEPTH, PredictionOptions};
use crate::request::{Request, StateId, Step};
use crate::source::{Moment, Online, TICK, moments_in};
use crate::stats::Stats;
use crate::timeline::Timeline;
use allowance::Allowance;
use clock::Clock;
pub use cues::{Cue, CueId, CueStage, Cues};
pub use sighting::{Fate, IdSighting};

/// How far ahead it may run, unless the game says.
const DEFAULT_DEPTH: Duration = Duration::from_millis(500);
/// The lead has this much to spare, so a clock that is short of it by less delays no command.
const TOLERATED_SHORTFALL: Duration = Duration::from_millis(25);
/// Whatever ticks turn out to cost, a frame begins no predicted one after this.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

pub(crate) struct Prediction {
    pub(crate) options: PredictionOptions,
    /// One for each tick from the main state's on.
    ticks: VecDeque<Predicted>,
    work: Work,
    /// How many predicted states the game holds, and those of them that no tick has now.
    slots: u8,
    free: Vec<u8>,
    clock: Clock,
    /// Whether the clock is this timeline's own. If not, the main timeline's is drawn by.
    is_leading: bool,
    allowance: Allowance,
    /// How many ticks after the next drawn one a command hopes for.
    delay: u64,
    /// The ticks before this one have been drawn, so held input is too late for them.
    first_fresh: u64,
    /// Nothing is predicted from a state before this one.
    resumes_at: u64,
    rollbacks: u64,
    ticks_rerun: u64,
}

/// A tick that has run on a guess.
pub(crate) struct Predicted {
    /// Holds the state after it.
    pub(crate) slot: u8,
    pub(crate) context: Context,
    pub(crate) cost: Duration,
    guess: TickInput,
    sighting: OnceLock<IdSighting>,
}

#[derive(Default)]
enum Work {
    #[default]
    Resting,
    /// `input` has only the seats whose status changes.
    Copying {
        tick: Predicted,
        input: TickInput,
    },
    Stepping {
        tick: Predicted,
        input: TickInput,
    },
}

machine!("Prediction", Work: Resting, Copying, Stepping);

/// What a frame lends to predict with.
pub(crate) struct Means<'a> {
    pub(crate) main: &'a Timeline,
    pub(crate) online: &'a mut Online,
    pub(crate) budget: &'a mut TickBudget,
    pub(crate) held: &'a mut HeldInputs,
    pub(crate) neutral: Option<&'a [u8]>,
}

/// Running ahead.
impl Prediction {
    pub(crate) fn new(options: PredictionOptions) -> Self {
        Self {
            options,
            ticks: VecDeque::new(),
            work: Work::Resting,
            slots: 0,
            free: Vec::new(),
            clock: Clock::default(),
            is_leading: false,
            allowance: Allowance::new(),
            delay: 0,
            first_fresh: 0,
            resumes_at: 0,
            rollbacks: 0,
            ticks_rerun: 0,
        }
    }

    /// Whether it has anything to do in a frame.
    pub(crate) fn is_wanted(&self) -> bool {
        self.options.is_on || self.slots > 0 || self.is_leading
    }

    /// After the main timeline's ticks: throws away what the turns contradict, and lets time pass.
    pub(crate) fn plan(&mut self, means: &mut Means<'_>) {
        let main_tick = means.main.tick();
        let may_predict = main_tick >= self.resumes_at && means.main.outcome().is_none();
        let horizon = means.online.horizon(main_tick).filter(|_| may_predict);
        let is_on = self.options.is_on && horizon.is_some_and(|it| it.has_seats);
        let Some(horizon) = horizon.filter(|_| is_on || self.is_leading) else {
            self.discard();
            if !self.options.is_on {
                self.slots = 0;
                self.free.clear();
            }
            return;
        };
        if horizon.has_new_turns {
            let is_wrong = |tick: &Predicted| {
                means.guess(tick.guess.tick).is_none_or(|now| now.input != tick.guess)
            };
            if let Some(right) = self.ticks.iter().position(is_wrong) {
                self.roll_back(right);
            }
        }

        let (now, tempo) = (means.online.now(), horizon.tempo);
        let cap = self.options.max_depth.map_or(tempo.ticks_in(DEFAULT_DEPTH).max(2), u64::from);
        let cap = cap.min(MAX_PREDICTION_DEPTH.into());
        let (spent, cost) = (means.budget.total_spent(), means.budget.tick_cost());
        let depth = cap.min(self.allowance.review(now, spent, cost, self.ticks.len() as u64));
        let input_delay = Moment::from(self.options.input_delay) * TICK;
        // A little short of the depth, so that time doesn't stop at it between two confirmations.
        let deepest = horizon.confirmed + depth as Moment * TICK - TICK / 4;
        let goal = if is_on { deepest.min(horizon.aim - input_delay) } else { 0 };
        if std::mem::replace(&mut self.is_leading, true) {
            self.clock.run(now, tempo, goal);
        } else {
            self.clock.set(now, horizon.confirmed);
        }
        self.clock.keep_from(horizon.confirmed);
        if !is_on && self.clock.moment() == horizon.confirmed {
            return self.discard();
        }
        // A cap that was lowered is slowed down to.
        self.clock.stop_at(
            (main_tick + cap)
                .max(self.first_fresh.min(main_tick + u64::from(MAX_PREDICTION_DEPTH))),
        );

        let shortfall = horizon.aim - self.clock.moment() - moments_in(TOLERATED_SHORTFALL, tempo);
        self.delay = (shortfall.max(input_delay) as u64).div_ceil(TICK as u64);
    }

    /// Finishes the last request, and begins the next. Says whether one is out.
    pub(crate) fn advance(&mut self, means: &mut Means<'_>) -> bool {
        let done = self.work.change(|work| match work {
            Work::Copying { tick, input } => (Work::Stepping { tick, input }, None),
            Work::Stepping { tick, .. } => (Work::Resting, Some(tick)),
            Work::Resting => (Work::Resting, None),
        });
        if let Some(mut tick) = done {
            tick.context.end_tick();
            tick.cost = means.budget.end_prediction();
            self.ticks.push_back(tick);
        }
        if self.is_leading && matches!(self.work, Work::Resting) && self.begin_tick(means).is_none()
        {
            self.first_fresh = means.main.tick() + self.ticks.len() as u64;
            self.clock.stop_at(self.first_fresh);
        }
        self.is_busy()
    }

    /// None if no tick is due, or none can run.
    fn begin_tick(&mut self, means: &mut Means<'_>) -> Option<()> {
        let before = self.ticks.back().map(|tick| &tick.context).or(means.main.context())?;
        let number = before.clock().tick();
        let is_due = (number as Moment) < self.clock.moment() / TICK;
        if !is_due || before.outcome().is_some() || means.budget.frame_spent() > LONGEST_FRAME {
            return None;
        }
        if number >= self.first_fresh {
            means.online.flush_held(means.held, number, number + self.delay);
        }
        let Guess { input: guess, own } = means.guess(number)?;
        let (mut context, mut input) = (before.clone(), guess.clone());
        context.begin_tick(&mut input).ok()?;
        means.online.note_shown(&own, number);
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots += 1;
            self.slots - 1
        });
        means.budget.begin_prediction();
        let tick =
            Predicted { slot, context, cost: Duration::ZERO, guess, sighting: OnceLock::new() };
        self.work.enter(Work::Copying { tick, input });
        Some(())
    }

    pub(crate) fn request(&mut self) -> Option<Request<'_>> {
        let from = self.state_at(self.ticks.len());
        match &mut self.work {
            Work::Resting => None,
            Work::Copying { tick, .. } => {
                Some(Request::Copy { from, to: StateId::Predicted(tick.slot) })
            }
            Work::Stepping { tick, input } => {
                let (context, playback) = (&mut tick.context, Playback::Live);
                let step = Step { input, context, playback, is_drawn: false };
                Some(Request::Step(StateId::Predicted(tick.slot), step))
            }
        }
    }

    /// The game has failed on a tick that may never happen. The main timeline finds out whether it does.
    pub(crate) fn abandon_request(&mut self) {
        if let Work::Copying { tick, .. } | Work::Stepping { tick, .. } =
            self.work.enter(Work::Resting)
        {
            self.resumes_at = self.resumes_at.max(tick.guess.tick + 1);
            self.free.push(tick.slot);
            self.discard();
        }
    }
}

/// Following the main timeline.
impl Prediction {
    /// The main timeline is to run this tick. Gives its result, if that has been predicted.
    pub(crate) fn confirm(&mut self, input: &TickInput) -> Option<Predicted> {
        // Its events have been told, so it must not be predicted if a repair runs it again.
        self.resumes_at = self.resumes_at.max(input.tick + 1);
        if self.ticks.front()?.guess != *input {
            self.roll_back(0);
            return None;
        }
        let tick = self.ticks.pop_front()?;
        tick.decide(Fate::Confirmed);
        self.free.push(tick.slot);
        Some(tick)
    }

    /// The main state is being replaced, or there is nothing to predict from.
    pub(crate) fn discard(&mut self) {
        self.keep(0);
        self.is_leading = false;
        self.first_fresh = 0;
    }

    fn roll_back(&mut self, right: usize) {
        self.rollbacks += 1;
        self.ticks_rerun += (self.ticks.len() - right) as u64;
        self.keep(right);
    }

    fn keep(&mut self, count: usize) {
        for tick in self.ticks.drain(count..) {
            tick.decide(Fate::Cancelled);
            self.free.push(tick.slot);
        }
    }
}

/// How it stands.
impl Prediction {
    pub(crate) fn is_busy(&self) -> bool {
        !matches!(self.work, Work::Resting)
    }

    /// How many ticks the drawn state is ahead of the main one.
    pub(crate) fn depth(&self) -> usize {
        self.ticks.len()
    }

    /// The state that is so many ticks ahead.
    pub(crate) fn state_at(&self, ahead: usize) -> StateId {
        ahead
            .checked_sub(1)
            .map_or(StateId::Main, |index| StateId::Predicted(self.ticks[index].slot))
    }

    pub(crate) fn sighting(&self, ahead: usize) -> IdSighting {
        match ahead.checked_sub(1) {
            None => IdSighting::new(Fate::Confirmed),
            Some(index) => {
                self.ticks[index].sighting.get_or_init(|| IdSighting::new(Fate::Open)).clone()
            }
        }
    }

    pub(crate) fn slots(&self) -> u8 {
        self.slots
    }

    /// The tick that a command hopes for if it is given now; 0 for any.
    pub(crate) fn hoped_tick(&self, main_tick: u64) -> u64 {
        if self.is_leading { main_tick + self.ticks.len() as u64 + self.delay } else { 0 }
    }

    pub(crate) fn alpha_clock(&self) -> Option<AlphaClock> {
        self.is_leading.then(|| self.clock.alpha_clock())
    }

    pub(crate) fn add_stats(&self, stats: Stats) -> Stats {
        Stats {
            rollbacks: self.rollbacks,
            ticks_rerun: self.ticks_rerun,
            prediction_depth: self.ticks.len() as u32,
            input_delay: if self.is_leading { self.delay as u32 } else { 0 },
            ..stats
        }
    }

    pub(crate) fn check_invariants(&self, main_tick: u64) -> Result<(), Violation> {
        let depth = self.ticks.len();
        invariant!(
            self.ticks.iter().map(|tick| tick.guess.tick).eq(main_tick..main_tick + depth as u64),
            "the predicted ticks don't follow from state {main_tick}"
        );
        invariant!(self.is_leading || depth == 0, "{depth} predicted ticks have no clock");
        invariant!(
            depth + self.free.len() + usize::from(self.is_busy()) == self.slots.into()
                && self.slots <= MAX_PREDICTION_DEPTH,
            "{depth} predicted ticks have {} states",
            self.slots
        );
        Ok(())
    }
}

impl Drop for Prediction {
    fn drop(&mut self) {
        self.keep(0);
    }
}

impl Predicted {
    fn decide(&self, fate: Fate) {
        self.sighting.get().into_iter().for_each(|sighting| sighting.decide(fate));
    }
}

impl Means<'_> {
    fn guess(&self, tick: u64) -> Option<Guess> {
        let mut guess = self.online.guess(tick)?;
        release_absent(&mut guess.input, self.neutral);
        Some(guess)
    }
}
