//! What the battlefield is given to show in one frame.

use archers_rules::{Battle, Colour, Event, Setup};
use lockstride::{Blend, Emitted, Seat};

/// One frame of a match.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// The match's setup.
    pub setup: &'a Setup,
    /// The state one tick before the newest, or the newest again.
    pub previous: &'a Battle,
    /// The newest state.
    pub current: &'a Battle,
    /// How to draw from the one to the other.
    pub blend: Blend,
    /// How many ticks the newest state has run.
    pub tick: u64,
    /// The seat that is played; none for a spectator, who sees all and orders nothing.
    pub seat: Option<Seat>,
    /// Each seat's colour, by seat.
    pub colours: &'a [Colour],
    /// What this frame's ticks emitted.
    pub events: &'a [Emitted<Event>],
}
