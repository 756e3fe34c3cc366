//! When a networked match's ticks are due on this machine.

use std::time::Duration;

use lockstride_loop::{FixedStep, Speed};
use lockstride_proto::{Peer, Tempo};

use crate::jitter::{Arrival, JitterBuffer, Nanos, duration, nanos};

/// A peer that is further behind than this catches up at once; a nearer one runs a little faster.
const CATCH_UP_FROM: Nanos = 300_000_000;
/// Being this far off changes the speed by the most, which is a tenth.
const FULL_CORRECTION_AT: Nanos = 50_000_000;
const MAX_CORRECTION_PPM: Nanos = 100_000;
/// Catching up is bounded by a frame's time budget; this bounds it where ticks cost nothing.
const MAX_TICKS_PER_FRAME: u32 = 500;

pub(crate) struct Playout {
    pub(crate) timing: FixedStep,
    pub(crate) jitter: JitterBuffer,
    /// The timeline has a gap, so the next tick's time is set afresh and not drifted towards.
    is_rephasing: bool,
}

impl Playout {
    pub(crate) fn new() -> Self {
        let mut timing = FixedStep::lockstep(1);
        timing.set_max_ticks_per_frame(Some(MAX_TICKS_PER_FRAME));
        Self { timing, jitter: JitterBuffer::default(), is_rephasing: true }
    }

    pub(crate) fn note_turn(&mut self, arrival: Arrival, length: Duration, after_break: bool) {
        self.jitter.note_turn(arrival, length, after_break);
        self.is_rephasing |= after_break;
    }

    /// Sets how fast this frame's time passes, and how many ticks it owes.
    pub(crate) fn steer(&mut self, now: Duration, peer: &Peer) {
        let Some(tempo) = peer.tempo() else { return };
        self.timing.set_rate(tempo.rate);
        let ready = peer.ticks_ready();
        // In strict pacing the peers' clocks set the relay's, and not the other way round.
        let overdue =
            self.jitter.overdue(now, tempo.duration_of(ready)).filter(|_| !peer.is_awaited());
        let mut correction = 0;
        if let Some(overdue) = overdue {
            let speed = Nanos::from(tempo.speed_ppm());
            let wanted = nanos(tick_length(&tempo)) + overdue * speed / 1_000_000;
            let error = (wanted - nanos(self.timing.time_owed())) * 1_000_000 / speed;
            if ready > 0 && (self.is_rephasing || error.abs() > CATCH_UP_FROM) {
                self.timing.set_time_owed(duration(wanted));
            } else {
                correction = error.clamp(-FULL_CORRECTION_AT, FULL_CORRECTION_AT)
                    * MAX_CORRECTION_PPM
                    / FULL_CORRECTION_AT;
            }
        }
        self.is_rephasing &= ready == 0;
        let ppm = Nanos::from(tempo.speed_ppm()) * (1_000_000 + correction) / 1_000_000;
        self.timing.set_speed(Speed::from_ppm(ppm as u32));
    }

    /// The tick that is due has no turn. Game time waits for it, and [`Playout::steer`] makes up
    /// for that afterwards where the relay's clock ran on.
    pub(crate) fn block(&mut self) {
        self.timing.block();
        self.timing.set_time_owed(tick_length(&Tempo::new(self.timing.rate())));
    }
}

/// In game time, rounded up.
fn tick_length(tempo: &Tempo) -> Duration {
    Duration::from_nanos(1_000_000_000_u64.div_ceil(tempo.rate.into()))
}
