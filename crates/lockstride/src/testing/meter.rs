//! What a tick costs on a rig's machine.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lockstride_session::{Stopwatch, SystemStopwatch, Timed};

/// A stopwatch that reports a virtual cost, and the real one too only in real time.
#[derive(Clone, Default)]
pub(super) struct Meter(Arc<Mutex<Readings>>);

#[derive(Default)]
pub(super) struct Readings {
    pub(super) tick_cost: Duration,
    pub(super) frame_cost: Duration,
    pub(super) is_real_time: bool,
    stopwatch: SystemStopwatch,
    pub(super) real_costs: Option<Vec<Duration>>,
    /// What predicting has taken since the last confirmed tick.
    predicting: Duration,
}

impl Meter {
    pub(super) fn lock(&self) -> MutexGuard<'_, Readings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Stopwatch for Meter {
    fn start(&mut self) {
        let readings = &mut *self.lock();
        if readings.is_real_time || readings.real_costs.is_some() {
            readings.stopwatch.start();
        }
    }

    fn stop(&mut self, timed: Timed) -> Duration {
        let readings = &mut *self.lock();
        let real = readings.stopwatch.stop(timed);
        if timed == Timed::Prediction {
            readings.predicting += real;
        } else if let Some(costs) = &mut readings.real_costs {
            costs.push(real + std::mem::take(&mut readings.predicting));
        }
        let cost = if timed == Timed::Confirmation { Duration::ZERO } else { readings.tick_cost };
        readings.frame_cost += cost;
        cost + if readings.is_real_time { real } else { Duration::ZERO }
    }
}
