//! Fitting the match to its players: the length of a turn to the worst round trip, and the tick
//! rate or the speed to the slowest machine. Both give way at once and recover slowly.

use std::time::Duration;

use crate::options::{MAX_TICKS_PER_TURN, Pacing, RoomOptions, SlowMachine};
use crate::wire::{Ledger, Tempo};

/// Four ticks at 20 Hz.
const FIRST_STRICT_TURN: Duration = Duration::from_millis(200);
const LONGEST_STRICT_TURN: Duration = Duration::from_secs(2);
/// Beyond the round trip, a peer needs a frame to answer.
const STRICT_MARGIN: Duration = Duration::from_millis(25);
/// A strict turn shrinks by one tick after being too long for this while.
const SHRINK_AFTER: Duration = Duration::from_secs(2);
/// Whatever a room asks for, it can't keep the relay sealing.
const SHORTEST_TURN: Duration = Duration::from_millis(8);
/// Realtime turns come no more often than about this many a second.
const REALTIME_TURN_RATE: u32 = 30;
/// A machine is too slow if ticks take more than this share of its time.
const OVERLOAD_PERCENT: u64 = 90;
/// It is then brought down to this share, which leaves it time to catch up.
const RELIEF_PERCENT: u64 = 75;
const RECOVER_AFTER: Duration = Duration::from_secs(3);

pub(super) struct Governor {
    strict_turn: Duration,
    too_long_since: Option<Duration>,
    too_slow_since: Option<Duration>,
}

/// The worst that the active players report.
#[derive(Clone, Copy, Default)]
pub(super) struct Strain {
    pub(super) round_trip: Duration,
    pub(super) tick_cost_us: u32,
}

impl Governor {
    pub(super) fn new() -> Self {
        Self { strict_turn: FIRST_STRICT_TURN, too_long_since: None, too_slow_since: None }
    }

    /// Adjusts the next turn's tempo, and says how many ticks it has.
    pub(super) fn plan(
        &mut self,
        now: Duration,
        ledger: &Ledger,
        tempo: &mut Tempo,
        strain: Strain,
    ) -> u8 {
        let options = &ledger.room.options;
        let mut rate = options.tick_rate;
        match options.slow_machine {
            SlowMachine::FallsBehind => {}
            SlowMachine::SlowsMatch => {
                let load =
                    load_ppm(strain.tick_cost_us, &Tempo { throttle_percent: 100, ..*tempo });
                let range = (Tempo::MIN_THROTTLE_PERCENT, 100);
                tempo.throttle_percent = self.ease(now, tempo.throttle_percent, range, load);
            }
            SlowMachine::LowersRateTo(lowest) => {
                let load = load_ppm(strain.tick_cost_us, &Tempo { rate, ..*tempo });
                rate = self.ease(now, tempo.rate, (lowest, rate), load);
            }
        }
        if ledger.tick_in_second == 0 {
            tempo.rate = rate;
        }
        let mut ticks = match options.ticks_per_turn {
            Some(fixed) => fixed.into(),
            None => self.turn_ticks(now, options, tempo, strain, ledger.turn),
        };
        ticks = ticks.max(tempo.ticks_in(SHORTEST_TURN));
        // A new rate waits for a whole second, so a turn has to end on one. It is made longer for
        // that where it can be, as a short one would stall strict peers.
        let left = u64::from(tempo.rate - ledger.tick_in_second);
        if rate != tempo.rate && left < 2 * ticks {
            ticks = left;
        }
        ticks.clamp(1, MAX_TICKS_PER_TURN.into()) as u8
    }

    fn turn_ticks(
        &mut self,
        now: Duration,
        options: &RoomOptions,
        tempo: &Tempo,
        strain: Strain,
        turn: u64,
    ) -> u64 {
        if options.pacing == Pacing::Realtime {
            let ticks_a_second = tempo.ticks_in(Duration::from_secs(1));
            return ticks_a_second / u64::from(REALTIME_TURN_RATE);
        }
        let covering =
            |time: Duration| tempo.ticks_in(time.saturating_sub(Duration::from_micros(1))) + 1;
        let needed = covering((strain.round_trip + STRICT_MARGIN).min(LONGEST_STRICT_TURN));
        let mut ticks = covering(self.strict_turn);
        if turn > 0 && needed >= ticks {
            ticks = needed;
            self.too_long_since = None;
        } else if now - *self.too_long_since.get_or_insert(now) >= SHRINK_AFTER {
            ticks -= 1;
            self.too_long_since = Some(now);
        }
        self.strict_turn = tempo.duration_of(ticks);
        ticks
    }

    /// The value for a dial that stands at `current`, given the load at its highest setting.
    fn ease(
        &mut self,
        now: Duration,
        current: u32,
        (lowest, highest): (u32, u32),
        load_ppm: u64,
    ) -> u32 {
        let at_load = |percent: u64| u64::from(highest) * percent * 10_000 / load_ppm.max(1);
        let fitting = at_load(RELIEF_PERCENT).clamp(lowest.into(), highest.into()) as u32;
        if fitting <= current {
            self.too_slow_since = None;
            let is_overloaded = u64::from(current) > at_load(OVERLOAD_PERCENT);
            return if is_overloaded { fitting } else { current };
        }
        let has_recovered = now - *self.too_slow_since.get_or_insert(now) >= RECOVER_AFTER;
        if has_recovered { fitting } else { current }
    }
}

pub(super) fn is_overloaded(tick_cost_us: u32, tempo: &Tempo) -> bool {
    load_ppm(tick_cost_us, tempo) > OVERLOAD_PERCENT * 10_000
}

/// The share of real time that ticks take, in parts per million.
fn load_ppm(tick_cost_us: u32, tempo: &Tempo) -> u64 {
    u64::from(tick_cost_us) * u64::from(tempo.rate) * u64::from(tempo.speed_ppm()) / 1_000_000
}
