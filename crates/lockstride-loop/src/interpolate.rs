//! Values that can be drawn between two ticks, or beyond the second.

use core::f32::consts::{PI, TAU};

/// A value that moves in a line from one tick to the next.
///
/// It is implemented for floats, [`Radians`], arrays and pairs, and with the feature `math` for
/// `Fx`, `Vec2` and `Angle`.
pub trait Interpolate {
    /// What the renderer gets.
    type Drawn;

    /// The value `t` of the way from `self` to `next`. Extrapolation passes `t` up to 2.
    fn interpolate(&self, next: &Self, t: f32) -> Self::Drawn;
}

/// An angle that turns the short way round, and is drawn in the range −π to π.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Radians(pub f32);

impl Interpolate for f64 {
    type Drawn = f64;

    fn interpolate(&self, next: &f64, t: f32) -> f64 {
        // From the nearer end, so that both ends are exact and a value at rest doesn't shimmer.
        let (t, change) = (f64::from(t), next - self);
        if t < 0.5 { self + change * t } else { next + change * (t - 1.0) }
    }
}

impl Interpolate for f32 {
    type Drawn = f32;

    fn interpolate(&self, next: &f32, t: f32) -> f32 {
        f64::from(*self).interpolate(&f64::from(*next), t) as f32
    }
}

impl Interpolate for Radians {
    type Drawn = f32;

    fn interpolate(&self, next: &Self, t: f32) -> f32 {
        let wrap = |angle: f32| (angle + PI).rem_euclid(TAU) - PI;
        wrap(self.0 + wrap(next.0 - self.0) * t)
    }
}

impl<T: Interpolate, const N: usize> Interpolate for [T; N] {
    type Drawn = [T::Drawn; N];

    fn interpolate(&self, next: &Self, t: f32) -> Self::Drawn {
        core::array::from_fn(|axis| self[axis].interpolate(&next[axis], t))
    }
}

impl<A: Interpolate, B: Interpolate> Interpolate for (A, B) {
    type Drawn = (A::Drawn, B::Drawn);

    fn interpolate(&self, next: &Self, t: f32) -> Self::Drawn {
        (self.0.interpolate(&next.0, t), self.1.interpolate(&next.1, t))
    }
}

impl<T: Interpolate + ?Sized> Interpolate for &T {
    type Drawn = T::Drawn;

    fn interpolate(&self, next: &Self, t: f32) -> T::Drawn {
        T::interpolate(self, next, t)
    }
}

#[cfg(feature = "math")]
mod math {
    use lockstride_math::{Angle, Fx, Vec2};

    use super::Interpolate;

    impl Interpolate for Fx {
        type Drawn = f32;

        fn interpolate(&self, next: &Self, t: f32) -> f32 {
            self.to_f64().interpolate(&next.to_f64(), t) as f32
        }
    }

    impl Interpolate for Vec2 {
        type Drawn = [f32; 2];

        fn interpolate(&self, next: &Self, t: f32) -> [f32; 2] {
            [self.x, self.y].interpolate(&[next.x, next.y], t)
        }
    }

    /// Turns the short way round, and is drawn in radians from −π to π.
    impl Interpolate for Angle {
        type Drawn = f32;

        fn interpolate(&self, next: &Self, t: f32) -> f32 {
            let turned = f64::from(next.raw().wrapping_sub(self.raw())) * f64::from(t);
            Self::from_raw(self.raw().wrapping_add(turned as i64 as i32)).to_radians_f32()
        }
    }
}
