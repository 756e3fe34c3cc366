//! What a tick costs on a rig's machine.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lockstride_session::{Stopwatch, SystemStopwatch};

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

    fn stop(&mut self) -> Duration {
        let readings = &mut *self.lock();
        let real = readings.stopwatch.stop();
        if let Some(costs) = &mut readings.real_costs {
            costs.push(real);
        }
        readings.frame_cost += readings.tick_cost;
        readings.tick_cost + if readings.is_real_time { real } else { Duration::ZERO }
    }
}
