//! The last half minute of the engine's figures.

use std::collections::VecDeque;
use std::time::Duration;

use archers_rules::Battle;
use lockstride::{Session, Stats};

use crate::words::Player;

const PERIOD: Duration = Duration::from_millis(250);
pub(super) const SAMPLES: usize = 120;
/// Bytes and rollbacks are counted over so many samples, as a quarter of a second has few.
const RATE_SAMPLES: usize = 4;

#[derive(Default)]
pub(super) struct Series(pub(super) VecDeque<f32>);

#[derive(Default)]
pub(crate) struct History {
    /// The longest frame of each period.
    pub(super) frame_ms: Series,
    pub(super) tick_ms: Series,
    pub(super) round_trip_ms: Series,
    pub(super) latency_ms: Series,
    pub(super) up_bytes_per_s: Series,
    pub(super) down_bytes_per_s: Series,
    pub(super) rollbacks_per_s: Series,
    /// The ticks that a recent rollback has run again, on average.
    pub(super) rollback_depth: Series,
    /// By seat.
    pub(super) ticks_behind: Vec<Series>,
    /// How long the last command took to show, while predicting.
    pub(crate) felt_latency: Option<Duration>,
    last_frame: Option<Duration>,
    longest_frame: Duration,
    last_latency: Option<Duration>,
    /// The last few samples.
    totals: VecDeque<(Duration, Stats)>,
}

impl Series {
    pub(super) fn last(&self) -> Option<f32> {
        self.0.back().copied()
    }

    fn push(&mut self, value: f32) {
        self.0.push_back(value);
        self.0.drain(..self.0.len().saturating_sub(SAMPLES));
    }

    fn push_ms(&mut self, time: Duration) {
        self.push(time.as_secs_f32() * 1000.0);
    }
}

impl History {
    pub(crate) fn note_command(&mut self, latency: Duration) {
        self.last_latency = Some(latency);
    }

    pub(crate) fn note(&mut self, now: Duration, session: &Session<Battle>, players: &[Player]) {
        let frame = now - self.last_frame.replace(now).unwrap_or(now);
        if session.tick() == 0 {
            return;
        }
        self.longest_frame = self.longest_frame.max(frame);
        if self.totals.back().is_some_and(|&(at, ..)| now - at < PERIOD) {
            return;
        }
        let stats = session.stats();
        self.frame_ms.push_ms(std::mem::take(&mut self.longest_frame));
        self.tick_ms.push_ms(stats.tick_cost);
        self.round_trip_ms.push_ms(stats.round_trip);
        self.last_latency.into_iter().for_each(|latency| self.latency_ms.push_ms(latency));
        if let Some((at, then)) = self.totals.front() {
            let rate =
                |total: u64, then| total.saturating_sub(then) as f32 / (now - *at).as_secs_f32();
            self.up_bytes_per_s.push(rate(stats.bytes_up, then.bytes_up));
            self.down_bytes_per_s.push(rate(stats.bytes_down, then.bytes_down));
            let rollbacks = rate(stats.rollbacks, then.rollbacks);
            self.rollbacks_per_s.push(rollbacks);
            let rerun = rate(stats.ticks_rerun, then.ticks_rerun);
            self.rollback_depth.push(if rollbacks > 0.0 { rerun / rollbacks } else { 0.0 });
        }
        self.totals.push_back((now, stats));
        self.totals.drain(..self.totals.len().saturating_sub(RATE_SAMPLES));
        self.ticks_behind.resize_with(players.len(), Series::default);
        for (series, player) in self.ticks_behind.iter_mut().zip(players) {
            player.stats.into_iter().for_each(|stats| series.push(stats.ticks_behind as f32));
        }
    }
}
