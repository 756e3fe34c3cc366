//! When a networked match's ticks are due on this machine.

use std::time::Duration;

use lockstride_proto::Peer;

use super::jitter::{Arrival, JitterBuffer, Nanos, duration, nanos};
use super::pace::Pace;

/// A peer that is further behind than this catches up at once; a nearer one runs a little faster.
const CATCH_UP_FROM: Nanos = 300_000_000;
/// Being this far off changes the speed by the most, which is a tenth.
const FULL_CORRECTION_AT: Nanos = 50_000_000;
const MAX_CORRECTION_PPM: Nanos = 100_000;

pub(super) struct Playout {
    pub(super) jitter: JitterBuffer,
    /// The relay's clock has stood still, so the next tick's time is set afresh and not drifted towards.
    is_rephasing: bool,
}

impl Playout {
    pub(super) fn new() -> Self {
        Self { jitter: JitterBuffer::default(), is_rephasing: true }
    }

    pub(super) fn note_turn(&mut self, arrival: Arrival, length: Duration, after_break: bool) {
        self.jitter.note_turn(arrival, length, after_break);
        self.is_rephasing |= after_break;
    }

    /// Sets how fast this frame's time passes, and how many ticks it owes.
    pub(super) fn steer(&mut self, now: Duration, peer: &Peer, pace: &mut Pace) {
        let Some(tempo) = peer.tempo() else { return };
        pace.run(0);
        let ready = peer.ticks_ready() - peer.ticks_overdue();
        // In strict pacing the peers' clocks set the relay's, and not the other way round.
        if !peer.is_awaited()
            && let Some(overdue) = self.jitter.overdue(now, tempo.duration_of(ready))
        {
            let speed = Nanos::from(tempo.speed_ppm());
            let wanted = nanos(tick_length(tempo.rate)) + overdue * speed / 1_000_000;
            let error = (wanted - nanos(pace.timing.time_owed())) * 1_000_000 / speed;
            if ready > 0 && (self.is_rephasing || error.abs() > CATCH_UP_FROM) {
                pace.timing.set_time_owed(duration(wanted));
            } else {
                let error = error.clamp(-FULL_CORRECTION_AT, FULL_CORRECTION_AT);
                pace.run((error * MAX_CORRECTION_PPM / FULL_CORRECTION_AT) as i64);
            }
        }
        if ready > 0 {
            self.is_rephasing = false;
        }
    }
}

/// The tick that is due has no turn. Game time waits for it, and [`Playout::steer`] makes up for
/// that afterwards where the relay's clock ran on.
pub(super) fn wait_for_turn(pace: &mut Pace) {
    pace.timing.block();
    pace.timing.set_time_owed(tick_length(pace.timing.rate()));
}

/// In game time, rounded up.
fn tick_length(rate: u32) -> Duration {
    Duration::from_nanos(1_000_000_000_u64.div_ceil(rate.into()))
}
