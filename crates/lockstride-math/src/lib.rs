//! Deterministic fixed-point maths, random numbers and game time.
//!
//! Integers define every result, so it is the same on every target, in debug and in release.
//! Nothing here panics on overflow or on division by zero, and a mirrored input gives a mirrored
//! result.
//!
//! ```
//! use lockstride_math::{Fx, GameClock, Vec2, fx};
//!
//! let (speed, goal) = (fx!(2.5), Vec2::from_ints(10, 0));
//! let mut position = Vec2::ZERO;
//! let mut clock = GameClock::new(60);
//! for _ in 0..120 {
//!     position = position.move_towards(goal, clock.span().per_second(speed));
//!     clock.advance();
//! }
//! assert_eq!(position.x, Fx::from_int(5));
//! ```
#![no_std]
#![warn(missing_debug_implementations)]

mod angle;
mod clock;
mod decimal;
mod encoding;
mod float;
mod fx;
mod integer;
mod operators;
mod rng;
mod sqrt;
mod time;
mod timer;
mod vec2;

pub use angle::Angle;
pub use clock::{GameClock, RateError, TickSpan};
pub use decimal::ParseFxError;
pub use fx::Fx;
pub use rng::{Rng, SampleRange};
pub use time::GameTime;
pub use timer::Timer;
pub use vec2::Vec2;
