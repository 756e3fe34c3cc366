//! Conversions between the simulation's numbers and the floats of drawing and input.
#![expect(
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "the edge of the simulation"
)]

use crate::{Angle, Fx, GameTime, Vec2};

const STEPS: f64 = Fx::ONE.raw() as f64;

impl Fx {
    /// The nearest `f32`, for drawing.
    #[inline]
    pub const fn to_f32(self) -> f32 {
        self.raw() as f32 / STEPS as f32
    }

    /// The nearest `f64`, for drawing. It is exact below 2³⁷.
    #[inline]
    pub const fn to_f64(self) -> f64 {
        self.raw() as f64 / STEPS
    }

    /// The nearest value, for turning input into a command. It saturates, and NaN becomes 0.
    #[inline]
    pub const fn from_f32(value: f32) -> Self {
        Self::from_f64(value as f64)
    }

    /// The nearest value, for turning input into a command. It saturates, and NaN becomes 0.
    #[inline]
    pub const fn from_f64(value: f64) -> Self {
        let half_steps = (value * (2.0 * STEPS)) as i128;
        Self::saturated(half_steps / 2 + half_steps % 2)
    }
}

impl Vec2 {
    /// `[x, y]`, for drawing.
    #[inline]
    pub const fn to_f32(self) -> [f32; 2] {
        [self.x.to_f32(), self.y.to_f32()]
    }

    /// `[x, y]`, for drawing.
    #[inline]
    pub const fn to_f64(self) -> [f64; 2] {
        [self.x.to_f64(), self.y.to_f64()]
    }

    /// The nearest vector, for turning input into a command.
    #[inline]
    pub const fn from_f32([x, y]: [f32; 2]) -> Self {
        Self::new(Fx::from_f32(x), Fx::from_f32(y))
    }
}

impl Angle {
    /// Radians from -π to π, for drawing.
    #[inline]
    pub const fn to_radians_f32(self) -> f32 {
        self.to_radians_f64() as f32
    }

    /// Radians from -π to π, for drawing.
    #[inline]
    pub const fn to_radians_f64(self) -> f64 {
        self.raw() as f64 * (core::f64::consts::PI / (1u32 << 31) as f64)
    }
}

impl GameTime {
    /// Seconds, for drawing.
    #[inline]
    pub const fn as_secs_f64(self) -> f64 {
        self.as_nanos() as f64 / 1e9
    }
}

#[cfg(feature = "mint")]
macro_rules! into_mint {
    ($($target:ty: $convert:ident),*) => {$(
        impl From<Vec2> for $target {
            #[inline]
            fn from(vector: Vec2) -> Self {
                vector.$convert().into()
            }
        }
    )*};
}

#[cfg(feature = "mint")]
into_mint!(
    mint::Vector2<f32>: to_f32,
    mint::Point2<f32>: to_f32,
    mint::Vector2<f64>: to_f64,
    mint::Point2<f64>: to_f64
);
