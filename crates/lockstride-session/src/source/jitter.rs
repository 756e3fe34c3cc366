//! The jitter buffer: how long after its place in the match's schedule a turn can be counted on.
//!
//! A turn's *transit* is its arrival here less the length of all turns before it. That is the
//! link's delay plus the offset between the two clocks, so following it corrects drift as well.

use std::collections::VecDeque;
use std::time::Duration;

/// Times are signed nanoseconds here, as the two clocks have unrelated origins.
pub(super) type Nanos = i128;

const MILLISECOND: Nanos = 1_000_000;
/// The quickest transit within this while stands for the link's own delay.
const PERIOD: Duration = Duration::from_secs(1);
/// The worst lateness of each period is remembered for this many.
const PERIODS: usize = 40;
/// So many of the worst periods are taken for accidents: a hiccup, or a change of route.
const ACCIDENTS: usize = 2;
/// But so much more depth is worth it against any of them.
const CHEAP: Nanos = 20 * MILLISECOND;
/// The lateness that so many periods have had is the link's habit.
const HABIT_PERIODS: usize = 10;
/// Lateness this far beyond the habit, as from an outage, counts only for a few periods: 40 s of
/// such a delay would cost more than another stall.
const FAR_BEYOND: Nanos = 120 * MILLISECOND;
const RECENT_PERIODS: usize = 3;
/// Until the link has shown itself.
const FIRST_DEPTH: Nanos = 40 * MILLISECOND;
const FIRST_PERIODS: usize = 8;
const MAX_DEPTH: Nanos = 1000 * MILLISECOND;
/// What is added for lateness that the link has not shown yet.
const HEADROOM: Nanos = 6 * MILLISECOND;
const MARGIN: Nanos = MILLISECOND;
/// What comes during a longer frame says little of when it came.
const LONGEST_UNSEEN: Duration = Duration::from_millis(20);
/// This many late turns in a row show that the delay has grown.
const STREAK: usize = 4;

/// When a turn came, as far as a peer can tell that looks once a frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    /// The last frame, unless that was long ago. Counting from then lets a tick run in the very frame
    /// that first sees its turn.
    at: Duration,
    /// How much sooner still it may have come. That wait was this machine's own hitch, which no
    /// buffer can hide, so it isn't held against the link.
    unseen: Duration,
}

impl Arrival {
    pub(super) fn between(last_frame: Duration, now: Duration) -> Self {
        let at = last_frame.max(now.saturating_sub(LONGEST_UNSEEN));
        Self { at, unseen: at - last_frame }
    }
}

#[derive(Default)]
pub(super) struct JitterBuffer {
    /// The length of all turns so far.
    elapsed: Nanos,
    /// The last period's arrivals that no later one has undercut, with their transits.
    quickest: VecDeque<(Duration, Nanos)>,
    latest: VecDeque<Nanos>,
    worst: VecDeque<Nanos>,
    period_ends: Duration,
    depth: Nanos,
}

pub(super) fn nanos(time: Duration) -> Nanos {
    time.as_nanos() as Nanos
}

pub(super) fn duration(time: Nanos) -> Duration {
    Duration::from_nanos(time.clamp(0, u64::MAX.into()) as u64)
}

impl JitterBuffer {
    pub(super) fn note_turn(&mut self, arrival: Arrival, length: Duration, after_break: bool) {
        let now = arrival.at;
        let transit = nanos(now) - self.elapsed;
        self.elapsed += nanos(length);
        if after_break {
            self.quickest.clear();
            self.latest.clear();
        }
        // Long turns are rarer than the period, and the one before still counts.
        let memory = PERIOD.max(2 * length);
        while self.quickest.pop_front_if(|(at, _)| now.saturating_sub(*at) > memory).is_some() {}
        while self.quickest.pop_back_if(|(_, earlier)| *earlier >= transit).is_some() {}
        self.quickest.push_back((now, transit));
        self.latest.truncate(STREAK - 1);
        self.latest.push_front(transit);
        self.note_lateness(now, (transit - nanos(arrival.unseen) - self.quickest[0].1).max(0));
    }

    /// How long a turn that comes on time is held.
    pub(super) fn depth(&self) -> Duration {
        duration(self.depth)
    }

    /// How long ago a tick should have begun, if turns worth `ready` have come from it on.
    pub(super) fn overdue(&self, now: Duration, ready: Duration) -> Option<Nanos> {
        let (&(_, quickest), &lately) = (self.quickest.front()?, self.latest.iter().min()?);
        let transit = (quickest + self.depth).max(lately) + MARGIN;
        Some(nanos(now) - (self.elapsed - nanos(ready) + transit))
    }

    /// How long ago the next turn would have come, at the link's quickest.
    pub(super) fn next_turn_overdue(&self, now: Duration) -> Option<Nanos> {
        Some(nanos(now) - (self.elapsed + self.quickest.front()?.1))
    }

    fn note_lateness(&mut self, now: Duration, lateness: Nanos) {
        if now >= self.period_ends {
            self.period_ends = now + PERIOD;
            self.worst.truncate(PERIODS - 1);
            self.worst.push_front(0);
        } else if lateness <= self.worst[0] {
            return;
        }
        self.worst[0] = lateness;
        let habit_rank = HABIT_PERIODS.min(self.worst.len().div_ceil(2));
        let habit = sorted(self.worst.iter().copied())[PERIODS - habit_rank];
        let sorted = sorted(self.worst.iter().enumerate().map(|(age, &worst)| {
            let is_over = age >= RECENT_PERIODS && worst > habit + FAR_BEYOND;
            if is_over { habit } else { worst }
        }));
        let usual = sorted[PERIODS - 1].min(sorted[PERIODS - 1 - ACCIDENTS] + CHEAP);
        let headroom = (usual / 2).min(HEADROOM);
        let least = if self.worst.len() < FIRST_PERIODS { FIRST_DEPTH.max(2 * usual) } else { 0 };
        self.depth = (usual + headroom).max(least).min(MAX_DEPTH);
    }
}

/// Lowest first, with 0 for each period that has yet to pass.
fn sorted(periods: impl Iterator<Item = Nanos>) -> [Nanos; PERIODS] {
    let mut sorted = [0; PERIODS];
    for (place, worst) in sorted.iter_mut().zip(periods) {
        *place = worst;
    }
    sorted.sort_unstable();
    sorted
}
