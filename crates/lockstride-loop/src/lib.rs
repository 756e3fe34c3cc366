//! Game loops, double buffers and interpolation.
//!
//! Time is always an argument, a [`Duration`](core::time::Duration) since any origin, and is counted
//! in integers. Floats appear only in what is drawn.
//!
//! | to | use |
//! | --- | --- |
//! | run input, update and render | [`GameLoop`] and [`App`] |
//! | find which ticks are due, inside another engine's loop | [`FixedStep`] |
//! | deliver input and events exactly once | [`InputQueue`], [`EventQueue`] |
//! | read one state while writing the next | [`DoubleBuffer`], or [`Buffered`] for single fields |
//! | draw between ticks | [`Blend`], with [`Motion`] for units that appear, die or teleport |
//! | hide the corrections of a prediction | [`Smoother`] |
//! | draw on another thread | [`handoff()`] and [`AlphaClock`] |
//!
//! ```
//! use std::ops::ControlFlow;
//! use std::time::Duration;
//! use lockstride_loop::{App, Blend, DoubleBuffer, FixedStep, GameLoop, Step};
//!
//! struct Ball { x: DoubleBuffer<f32>, drawn_at: f32 }
//!
//! impl App for Ball {
//!     fn input(&mut self, _: &mut FixedStep) -> ControlFlow<()> {
//!         ControlFlow::Continue(())
//!     }
//!     fn update(&mut self, _: Step) {
//!         *self.x.split_copied().1 += 8.0;
//!         self.x.swap();
//!     }
//!     fn render(&mut self, alpha: f32) {
//!         self.drawn_at = Blend::new(alpha).value(self.x.previous(), self.x.current());
//!     }
//! }
//!
//! let mut ball = Ball { x: DoubleBuffer::new(0.0), drawn_at: 0.0 };
//! let mut game_loop = GameLoop::fixed(FixedStep::offline(20));
//! // Or hand over the thread: game_loop.run(&SystemClock::new(), &mut ball).
//! for now_ms in [0, 60, 125] {
//!     let _ = game_loop.frame(Duration::from_millis(now_ms), &mut ball);
//! }
//! assert_eq!(ball.drawn_at, 12.0);
//! ```

#![warn(missing_debug_implementations)]
#![allow(
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "floats are for drawing and statistics, and never decide when a tick runs"
)]

mod alpha_clock;
mod blend;
mod buffered;
mod clock;
mod double_buffer;
mod events;
mod fixed_step;
mod frame_timer;
mod game_loop;
mod handoff;
mod input;
mod interpolate;
mod motion;
mod smoother;
mod speed;
mod stats;
mod step;

pub use alpha_clock::AlphaClock;
pub use blend::{Blend, Smoothing};
pub use buffered::{Buffered, Flipper};
pub use clock::{Clock, SystemClock, VirtualClock};
pub use double_buffer::DoubleBuffer;
pub use events::{Emitted, EventQueue, Playback};
pub use fixed_step::FixedStep;
pub use game_loop::{App, GameLoop};
pub use handoff::{FrameReader, FrameWriter, handoff};
pub use input::{InputQueue, QueueFull};
pub use interpolate::{Interpolate, Radians};
pub use motion::{Motion, pair_by_id};
pub use smoother::{DrawTime, Smoother};
pub use speed::Speed;
pub use stats::FrameStats;
pub use step::Step;
