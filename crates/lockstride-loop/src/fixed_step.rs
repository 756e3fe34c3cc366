//! The fixed-step stepper: which ticks are due in a frame, and how far between two ticks to draw.

use core::time::Duration;

use crate::frame_timer::FrameTimer;
use crate::{AlphaClock, FrameStats, Playback, Speed, Step};

const NS_PER_SECOND: u128 = 1_000_000_000;
const NORMAL_PPM: u128 = Speed::NORMAL.ppm() as u128;

/// One tick of debt. Debt is nanoseconds × speed in ppm × ticks a second, so no frame rounds it.
const TICK: u128 = NS_PER_SECOND * NORMAL_PPM;
const MOST_DEBT: u128 = u64::MAX as u128 * TICK;

/// The real time that a frame makes up for by default, and how late a tick may be yet count as live.
const CATCH_UP: Duration = Duration::from_millis(250);

/// Turns the passing of real time into ticks of one length.
///
/// Each frame is [`begin_frame`](Self::begin_frame), then [`take_tick`](Self::take_tick) for as long
/// as one is due, then [`end_frame`](Self::end_frame), which gives the `alpha` to draw with.
///
/// ```
/// use std::time::Duration;
/// use lockstride_loop::FixedStep;
///
/// let mut timing = FixedStep::lockstep(20);
/// let mut turns_received = 2;
/// timing.begin_frame(Duration::ZERO);
///
/// timing.begin_frame(Duration::from_millis(175));
/// while timing.is_tick_due() {
///     if turns_received == 0 {
///         timing.block();
///     } else {
///         turns_received -= 1;
///         timing.take_tick();
///     }
/// }
/// assert_eq!(timing.end_frame(), 1.0); // Drawing holds at the newest state.
/// assert_eq!(timing.ticks_owed(), 1); // The third tick still waits for its turn.
/// ```
#[derive(Clone, Debug)]
pub struct FixedStep {
    rate: u32,
    speed: Speed,
    drops_time: bool,
    max_ticks_per_frame: Option<u32>,
    timer: FrameTimer,
    /// Game time that has passed and has not been simulated, in units of [`TICK`].
    debt: u128,
    /// The next tick's place within its game second.
    tick_in_second: u32,
    ticks_this_frame: u32,
    blocked: bool,
    paused: bool,
    single_steps: u32,
    /// The greatest alpha given out since the last tick. It can't fall, whatever the debt does.
    alpha: f32,
    stats: FrameStats,
}

impl FixedStep {
    /// A stepper at `rate` ticks a second that drops the time a frame can't catch up with.
    ///
    /// # Panics
    /// If `rate` is zero.
    pub fn offline(rate: u32) -> Self {
        Self { drops_time: true, ..Self::lockstep(rate) }
    }

    /// A stepper at `rate` ticks a second that never drops one: what a frame can't run stays owed.
    ///
    /// # Panics
    /// If `rate` is zero.
    pub fn lockstep(rate: u32) -> Self {
        Self {
            rate: checked_rate(rate),
            speed: Speed::NORMAL,
            drops_time: false,
            max_ticks_per_frame: None,
            timer: FrameTimer::default(),
            debt: 0,
            tick_in_second: 0,
            ticks_this_frame: 0,
            blocked: false,
            paused: false,
            single_steps: 0,
            alpha: 0.0,
            stats: FrameStats::new(),
        }
    }

    /// Starts a frame at `now`, the time since any fixed origin. The first frame only sets that origin.
    ///
    /// A clock that stands still or goes back adds no time.
    pub fn begin_frame(&mut self, now: Duration) {
        let elapsed = self.open_frame(now);
        self.set_debt(self.debt.saturating_add(self.debt_of(elapsed)));
        if self.drops_time {
            // At one tick a frame, jitter alone makes a second one owed now and then.
            self.drop_ticks_beyond(self.max_ticks_per_frame().max(2).into());
        }
    }

    /// Whether a tick should run now: one is owed, and this frame is neither blocked nor full.
    pub fn is_tick_due(&self) -> bool {
        let wanted = if self.paused { self.single_steps > 0 } else { self.debt >= TICK };
        wanted && !self.blocked && self.ticks_this_frame < self.max_ticks_per_frame()
    }

    /// Takes the tick that is due, if there is one. The caller must then run it.
    pub fn take_tick(&mut self) -> Option<Step> {
        if !self.is_tick_due() {
            return None;
        }
        let mut playback = Playback::Live;
        if self.paused {
            self.single_steps -= 1;
            // Whoever steps wants to see the tick's result.
            self.alpha = 1.0;
        } else {
            self.debt -= TICK;
            self.alpha = 0.0;
            if self.debt > self.debt_of(CATCH_UP).max(TICK) {
                playback = Playback::CatchingUp;
            }
        }
        let step = Step { tick: self.stats.ticks, duration: self.next_tick_duration(), playback };
        self.tick_in_second = (self.tick_in_second + 1) % self.rate;
        self.ticks_this_frame += 1;
        self.stats.ticks += 1;
        Some(step)
    }

    /// Reports that the tick that is due can't run yet. No tick is due for the rest of this frame.
    ///
    /// A lockstep stepper owes the time that passes meanwhile; an offline one drops it.
    pub fn block(&mut self) {
        self.blocked |= self.is_tick_due();
        if self.blocked && self.drops_time {
            self.drop_ticks_beyond(1);
        }
    }

    /// Ends the frame's ticks and gives `alpha`: how far to draw from the previous state (0) towards
    /// the current one (1). It holds at 1 while a tick is owed, and falls only when a tick is taken.
    pub fn end_frame(&mut self) -> f32 {
        self.alpha = self.alpha.max(ticks_in(self.debt.min(TICK)));
        self.alpha
    }

    /// The `alpha` of [`end_frame`](Self::end_frame), as a value that another thread can carry
    /// forward on the same clock.
    pub fn alpha_clock(&mut self) -> AlphaClock {
        let per_second = if self.paused { 0 } else { self.debt_of(Duration::from_secs(1)) };
        AlphaClock {
            at: self.timer.latest(),
            least: self.end_frame(),
            ticks_owed: ticks_in(self.debt.min(TICK)),
            ticks_per_second: ticks_in(per_second),
        }
    }

    /// Whether [`block`](Self::block) stopped this frame's ticks.
    pub fn is_blocked(&self) -> bool {
        self.blocked
    }

    /// Whole ticks whose time has come and that have not been taken.
    pub fn ticks_owed(&self) -> u64 {
        (self.debt / TICK) as u64
    }

    /// The game time that has passed and has not been simulated, parts of a tick included.
    pub fn time_owed(&self) -> Duration {
        self.game_time_of(self.debt)
    }

    /// Makes `ticks` more ticks owed, as for a peer that finds itself behind.
    pub fn add_ticks(&mut self, ticks: u64) {
        self.set_debt(self.debt + u128::from(ticks) * TICK);
    }

    /// Forgives up to `ticks` owed ticks, and keeps the moment within a tick at which ticks fall due.
    pub fn forgive_ticks(&mut self, ticks: u64) {
        self.debt -= u128::from(ticks.min(self.ticks_owed())) * TICK;
    }

    /// Replaces the debt with `time` of game time, which also moves the moment at which ticks fall
    /// due. After a stall, one tick's worth restarts the rhythm from now.
    pub fn set_time_owed(&mut self, time: Duration) {
        self.set_debt(time.as_nanos().saturating_mul(NORMAL_PPM * u128::from(self.rate)));
    }

    /// The real time from this frame's `now` until a tick is owed: zero if one is, and `None` while
    /// game time stands still.
    pub fn until_next_tick(&self) -> Option<Duration> {
        if self.paused {
            return (self.single_steps > 0).then_some(Duration::ZERO);
        }
        match (TICK.saturating_sub(self.debt), self.debt_of(Duration::from_nanos(1))) {
            (0, _) => Some(Duration::ZERO),
            (_, 0) => None,
            (missing, per_ns) => Some(Duration::from_nanos(missing.div_ceil(per_ns) as u64)),
        }
    }

    /// Ticks a game second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Changes the ticks a game second, from the next tick on, also in the middle of a frame. The game
    /// time owed stays the same.
    ///
    /// # Panics
    /// If `rate` is zero.
    pub fn set_rate(&mut self, rate: u32) {
        let (old, new) = (u128::from(self.rate), u128::from(checked_rate(rate)));
        let whole = (self.debt / old).saturating_mul(new);
        self.set_debt(whole.saturating_add(self.debt % old * new / old));
        self.tick_in_second = (u128::from(self.tick_in_second) * new / old) as u32;
        self.rate = rate;
    }

    /// How fast game time passes.
    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// Sets the speed for the time since this frame began. It may change every frame: nothing is rounded.
    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
    }

    /// The most ticks that one frame runs.
    pub fn max_ticks_per_frame(&self) -> u32 {
        self.max_ticks_per_frame.unwrap_or_else(|| {
            // Two at least, or a frame could never gain on the debt.
            self.debt_of(CATCH_UP).div_ceil(TICK).clamp(2, u32::MAX.into()) as u32
        })
    }

    /// Bounds the ticks in one frame, to one at least. `None`, the default, allows those of a quarter
    /// of a real second.
    pub fn set_max_ticks_per_frame(&mut self, ticks: Option<u32>) {
        self.max_ticks_per_frame = ticks.map(|ticks| ticks.max(1));
    }

    /// Snaps frame times to whole multiples of the display's `period`, which takes the clock's jitter
    /// out of motion. Game time then strays from real time by one period at most. `None` turns it off.
    pub fn snap_to_display(&mut self, period: Option<Duration>) {
        self.timer.set_display_period(period);
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops ticks and game time. What is owed stays owed.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Ends a pause, and forgets single steps that have not run.
    pub fn resume(&mut self) {
        self.paused = false;
        self.single_steps = 0;
    }

    /// Pauses, and makes one tick due.
    pub fn single_step(&mut self) {
        self.paused = true;
        self.single_steps = self.single_steps.saturating_add(1);
    }

    /// Frame statistics.
    pub fn stats(&self) -> &FrameStats {
        &self.stats
    }

    /// Starts a frame for a loop with a variable step, and gives the game time that it should cover.
    pub(crate) fn begin_variable_frame(&mut self, now: Duration) -> Duration {
        let elapsed = self.open_frame(now);
        let excess = self.debt_of(elapsed.saturating_sub(CATCH_UP)).min(MOST_DEBT);
        self.count_as_dropped(excess);
        self.game_time_of(self.debt_of(elapsed.min(CATCH_UP)))
    }

    /// For the loops that update once a frame, however long it was.
    pub(crate) fn owe_one_tick(&mut self) {
        self.debt = TICK;
    }

    /// Starts a frame without adding to the debt, and gives the real time that counts towards ticks.
    pub(crate) fn open_frame(&mut self, now: Duration) -> Duration {
        let was_blocked = core::mem::take(&mut self.blocked);
        self.ticks_this_frame = 0;
        self.stats.frames += 1;
        let Some(elapsed) = self.timer.measure(now) else { return Duration::ZERO };
        self.stats.record_frame_time(elapsed);
        if was_blocked {
            self.stats.blocked = self.stats.blocked.saturating_add(elapsed);
        }
        if self.paused { Duration::ZERO } else { self.timer.snap(elapsed) }
    }

    fn drop_ticks_beyond(&mut self, kept: u64) {
        let dropped = u128::from(self.ticks_owed().saturating_sub(kept)) * TICK;
        self.debt -= dropped;
        self.count_as_dropped(dropped);
    }

    fn count_as_dropped(&mut self, debt: u128) {
        self.stats.dropped = self.stats.dropped.saturating_add(self.game_time_of(debt));
    }

    /// A difference of running totals, so that a second's ticks add up to exactly a second.
    pub(crate) fn next_tick_duration(&self) -> Duration {
        let start_of = |tick| Duration::from_secs(1) * tick / self.rate;
        start_of(self.tick_in_second + 1) - start_of(self.tick_in_second)
    }

    fn set_debt(&mut self, debt: u128) {
        self.debt = debt.min(MOST_DEBT);
    }

    fn debt_of(&self, real_time: Duration) -> u128 {
        real_time.as_nanos().saturating_mul(u128::from(self.speed.ppm()) * u128::from(self.rate))
    }

    fn game_time_of(&self, debt: u128) -> Duration {
        Duration::from_nanos_u128(debt / (NORMAL_PPM * u128::from(self.rate)))
    }
}

fn checked_rate(rate: u32) -> u32 {
    assert!(rate > 0, "the tick rate must be at least one tick a second");
    rate
}

fn ticks_in(debt: u128) -> f32 {
    (debt as f64 / TICK as f64) as f32
}
