//! A match's tick rate, speed and pause, and the stepper that they drive. Every source has one.

use lockstride_loop::{FixedStep, Speed};
use lockstride_proto::{Seat, Tempo, Violation, invariant};

/// Catching up is bounded by a frame's time budget; this bounds it where ticks cost nothing.
const MAX_TICKS_PER_FRAME: u32 = 500;
const MILLION: i64 = 1_000_000;

/// A relay sets the tempo of a match over it, and this machine that of any other.
pub(crate) struct Pace {
    /// Says when a tick is due.
    pub(crate) timing: FixedStep,
    /// None until a relay has sent one.
    tempo: Option<Tempo>,
}

impl Pace {
    /// For a match on this machine alone, where time that is lost is dropped.
    pub(super) fn local(tick_rate: u32) -> Self {
        Self { timing: FixedStep::offline(tick_rate), tempo: Some(Tempo::new(tick_rate)) }
    }

    /// For a match over a relay, where time that is lost is made up for.
    pub(super) fn networked() -> Self {
        let mut timing = FixedStep::lockstep(1);
        timing.set_max_ticks_per_frame(Some(MAX_TICKS_PER_FRAME));
        Self { timing, tempo: None }
    }

    /// Takes a relay's tempo. Its pause needs no stopping here, as no turns come during it.
    pub(super) fn note_tempo(&mut self, tempo: Option<Tempo>) {
        self.tempo = tempo;
    }

    /// Has time pass at the tempo's speed, or so many parts per million faster.
    pub(super) fn run(&mut self, correction_ppm: i64) {
        let Some(tempo) = self.tempo else { return };
        let ppm = i64::from(tempo.speed_ppm()) * (MILLION + correction_ppm) / MILLION;
        self.timing.set_rate(tempo.rate);
        self.timing.set_speed(Speed::from_ppm(ppm as u32));
    }

    pub(super) fn set_tick_rate(&mut self, rate: u32) {
        self.change(|tempo| tempo.rate = rate);
    }

    pub(super) fn set_speed(&mut self, percent: u32) {
        self.change(|tempo| tempo.speed_percent = percent);
    }

    pub(super) fn set_paused(&mut self, is_paused: bool, by: Seat) {
        self.change(|tempo| tempo.paused_by = is_paused.then_some(by));
        if is_paused { self.timing.pause() } else { self.timing.resume() }
    }

    /// Pauses, and makes one tick due.
    pub(super) fn single_step(&mut self, by: Seat) {
        self.set_paused(true, by);
        self.timing.single_step();
    }

    pub(super) fn paused_by(&self) -> Option<Seat> {
        self.tempo?.paused_by
    }

    pub(super) fn tick_rate(&self) -> u32 {
        self.tempo.map_or(0, |tempo| tempo.rate)
    }

    /// With any slowing down for a slow machine.
    pub(super) fn speed_percent(&self) -> u32 {
        self.tempo.map_or(100, |tempo| tempo.speed_ppm() / 10_000)
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        invariant!(
            !self.timing.is_paused() || self.paused_by().is_some(),
            "time stands still, and nobody has paused the match"
        );
        Ok(())
    }

    fn change(&mut self, change: impl FnOnce(&mut Tempo)) {
        if let Some(tempo) = &mut self.tempo {
            change(tempo);
        }
        self.run(0);
    }
}
