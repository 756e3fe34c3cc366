//! The four game loops behind one interface, each as a stepper and as a runner.

use core::ops::ControlFlow;
use core::time::Duration;

use crate::{Clock, FixedStep, Step};

/// The three phases of a frame, which a [`GameLoop`] calls in this order.
pub trait App {
    /// Reads the input that has come, without waiting for any; keep it in an
    /// [`InputQueue`](crate::InputQueue) for the next update. `timing` is there to pause, step or
    /// change speed. [`ControlFlow::Break`] ends the loop.
    fn input(&mut self, timing: &mut FixedStep) -> ControlFlow<()>;

    /// Whether the tick that is due can run, which in lockstep needs its turn to have come.
    fn can_update(&mut self) -> bool {
        true
    }

    /// Advances the game by one step.
    fn update(&mut self, step: Step);

    /// Draws the game, `alpha` of the way from its previous state to its current one.
    fn render(&mut self, alpha: f32);
}

/// Decides when an [`App`] updates, and by how much. The default is [`fixed`](Self::fixed) at 60 Hz.
///
/// | loop | game speed | same result on every machine | sleeps |
/// | --- | --- | --- | --- |
/// | [`unbounded`](Self::unbounded) | the machine's | yes | no |
/// | [`capped`](Self::capped) | right, or slower on a slow machine | yes | yes |
/// | [`variable`](Self::variable) | right | no | no |
/// | [`fixed`](Self::fixed) | right | yes | no |
#[derive(Clone, Debug)]
pub struct GameLoop {
    kind: Kind,
    timing: FixedStep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Unbounded,
    Capped,
    Variable,
    Fixed,
}

impl GameLoop {
    /// One update of 1/`rate` s and one render a frame, as fast as the machine goes. It ignores speed.
    ///
    /// # Panics
    /// If `rate` is zero.
    pub fn unbounded(rate: u32) -> Self {
        Self { kind: Kind::Unbounded, timing: FixedStep::offline(rate) }
    }

    /// One update of 1/`rate` s and one render a frame, then sleep for what is left of that time.
    ///
    /// # Panics
    /// If `rate` is zero.
    pub fn capped(rate: u32) -> Self {
        let mut timing = FixedStep::offline(rate);
        timing.set_max_ticks_per_frame(Some(1));
        Self { kind: Kind::Capped, timing }
    }

    /// One update a frame, as long as the last frame took, up to a quarter of a second. A single step
    /// is 1/60 s.
    pub fn variable() -> Self {
        Self { kind: Kind::Variable, timing: FixedStep::offline(60) }
    }

    /// As many updates of one length as `timing` finds due, then a render between the last two states.
    pub fn fixed(timing: FixedStep) -> Self {
        Self { kind: Kind::Fixed, timing }
    }

    /// Runs one frame at `now`, for an engine or a browser that owns the thread.
    ///
    /// Unless the app has quit, it gives the time from `now` for which there is nothing to do. That
    /// is zero but for the capped loop, which a caller may also call early: it then only draws.
    pub fn frame(&mut self, now: Duration, app: &mut impl App) -> ControlFlow<(), Duration> {
        let mut variable_duration = None;
        match self.kind {
            Kind::Capped | Kind::Fixed => self.timing.begin_frame(now),
            Kind::Unbounded => _ = self.timing.open_frame(now),
            Kind::Variable => variable_duration = Some(self.timing.begin_variable_frame(now)),
        }
        app.input(&mut self.timing)?;
        if matches!(self.kind, Kind::Unbounded | Kind::Variable) {
            self.timing.owe_one_tick();
        }
        self.update(variable_duration.filter(|_| !self.timing.is_paused()), app);
        let alpha = self.timing.end_frame();
        app.render(if self.kind == Kind::Fixed { alpha } else { 1.0 });
        ControlFlow::Continue(self.idle_time())
    }

    /// Owns the thread, and runs frames until the app quits.
    pub fn run(&mut self, clock: &impl Clock, app: &mut impl App) {
        loop {
            let start = clock.now();
            let ControlFlow::Continue(idle) = self.frame(start, app) else { return };
            let left = idle.saturating_sub(clock.now().saturating_sub(start));
            if !left.is_zero() {
                clock.sleep(left);
            }
        }
    }

    /// The loop's timing and statistics.
    pub fn timing(&self) -> &FixedStep {
        &self.timing
    }

    /// The loop's timing, to pause, step, or change the speed or the rate.
    pub fn timing_mut(&mut self) -> &mut FixedStep {
        &mut self.timing
    }

    fn update(&mut self, variable_duration: Option<Duration>, app: &mut impl App) {
        // Games divide by a step's duration.
        if variable_duration == Some(Duration::ZERO) {
            return;
        }
        while self.timing.is_tick_due() {
            if !app.can_update() {
                self.timing.block();
            } else if let Some(step) = self.timing.take_tick() {
                app.update(Step { duration: variable_duration.unwrap_or(step.duration), ..step });
            }
        }
    }

    fn idle_time(&self) -> Duration {
        if self.kind != Kind::Capped {
            return Duration::ZERO;
        }
        // Input is read at the tick rate also while paused, blocked or in slow motion.
        let longest = self.timing.next_tick_duration() + Duration::from_nanos(1);
        let next_tick = self.timing.until_next_tick().filter(|_| !self.timing.is_blocked());
        next_tick.map_or(longest, |time| time.min(longest))
    }
}

impl Default for GameLoop {
    fn default() -> Self {
        Self::fixed(FixedStep::offline(60))
    }
}
