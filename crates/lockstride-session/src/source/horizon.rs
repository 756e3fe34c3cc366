//! Where a predicting peer's present lies, among the ticks.

use std::time::Duration;

use lockstride_proto::Tempo;

/// A place among the ticks, in millionths of one. At `n * TICK`, the state that has run `n` is due.
pub(crate) type Moment = i64;

pub(crate) const TICK: Moment = 1_000_000;
/// A match would take a century to get here, but a save may claim to have. Later moments could overflow.
pub(super) const LAST_TICK: u64 = 1 << 40;

/// What a source tells the predicted timeline in each frame.
#[derive(Clone, Copy)]
pub(crate) struct Horizon {
    /// Where the main timeline is.
    pub(crate) confirmed: Moment,
    /// Where a timeline has to be so that a command for its next tick reaches the relay in time.
    pub(crate) aim: Moment,
    pub(crate) tempo: Tempo,
    pub(crate) has_new_turns: bool,
    pub(crate) has_seats: bool,
}

/// How far this real time goes. An hour is more than any use has for.
pub(crate) fn moments_in(time: Duration, tempo: Tempo) -> Moment {
    let micros = time.min(Duration::from_secs(3600)).as_micros() as u64;
    let game_micros = micros * u64::from(tempo.speed_ppm()) / 1_000_000;
    (game_micros * u64::from(tempo.rate)) as Moment
}
