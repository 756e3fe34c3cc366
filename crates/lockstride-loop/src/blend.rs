//! Chooses what to draw from two ticks' states and `alpha`.

use crate::{Interpolate, Motion};

/// How motion is drawn between ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Smoothing {
    /// Between the previous state and the current one: never wrong, and one tick behind.
    #[default]
    Interpolate,
    /// Up to one tick beyond the current state: not behind, and it overshoots where a unit stops.
    Extrapolate,
    /// The current state as it is.
    Off,
}

/// One frame's way of drawing: a [`Smoothing`] and an `alpha`.
///
/// ```
/// use lockstride_loop::{Blend, Smoothing};
///
/// let (previous, current) = ([0.0, 10.0], [4.0, 10.0]);
/// assert_eq!(Blend::new(0.25).value(&previous, &current), [1.0, 10.0]);
/// assert_eq!(Blend::with_smoothing(Smoothing::Extrapolate, 0.25).value(&previous, &current), [5.0, 10.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    t: f32,
}

impl Blend {
    /// Interpolation at `alpha`.
    pub fn new(alpha: f32) -> Self {
        Self::with_smoothing(Smoothing::default(), alpha)
    }

    /// `smoothing` at `alpha`, which is kept within 0 to 1.
    pub fn with_smoothing(smoothing: Smoothing, alpha: f32) -> Self {
        let alpha = if alpha.is_nan() { 1.0 } else { alpha.clamp(0.0, 1.0) };
        let t = match smoothing {
            Smoothing::Interpolate => alpha,
            Smoothing::Extrapolate => 1.0 + alpha,
            Smoothing::Off => 1.0,
        };
        Self { t }
    }

    /// How far to go from the previous state to the current one, 0 to 2: for a shader's `mix`.
    pub fn factor(self) -> f32 {
        self.t
    }

    /// What to draw for a value that exists in both states.
    pub fn value<T: Interpolate>(self, previous: &T, current: &T) -> T::Drawn {
        previous.interpolate(current, self.t)
    }

    /// What to draw for a unit: nothing once it has died, and exactly its current value if it has
    /// just appeared or teleported.
    pub fn unit<T: Interpolate>(self, motion: Motion<T>) -> Option<T::Drawn> {
        match motion {
            Motion::Moved(previous, current) => Some(self.value(&previous, &current)),
            Motion::Appeared(at) | Motion::Teleported(at) => Some(self.value(&at, &at)),
            Motion::Died(_) => None,
        }
    }
}
