//! Game time, in nanoseconds since the match began, and timers that count it.

use lockstride::{GameTime, Timer};

use crate::error::{Failure, LsResult, guard};
use crate::math::read_span;
use crate::memory::{input, output};
use crate::{LsBool, LsSpan};

/// Fires at set instants of game time, so it never drifts. With all fields 0 it is stopped. To start it, set
/// them; to postpone it, add to `due_ns`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LsTimer {
    /// When it fires next, which is not before one period has passed.
    pub due_ns: u64,
    /// How often it fires from then on; 0 for once.
    pub period_ns: u64,
    /// Whether it will fire.
    pub is_running: LsBool,
    /// Always 0.
    pub padding: u32,
}

/// Gives the game time at which a tick begins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_span_start(span: *const LsSpan, time_ns: *mut u64) -> LsResult {
    guard(|| {
        output("the place for the time", time_ns)?.write(read_span(span)?.start().as_nanos());
        Ok(())
    })
}

/// Gives the game time at which it ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_span_end(span: *const LsSpan, time_ns: *mut u64) -> LsResult {
    guard(|| {
        output("the place for the time", time_ns)?.write(read_span(span)?.end().as_nanos());
        Ok(())
    })
}

/// Says how many times something happens within a tick, if it does so once in each period.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_span_every(
    span: *const LsSpan,
    period_ns: u64,
    times: *mut u32,
) -> LsResult {
    guard(|| {
        let period = GameTime::from_nanos(period_ns);
        output("the place for the count", times)?.write(read_span(span)?.every(period));
        Ok(())
    })
}

/// Says how many times a timer has fired since it was last polled, up to the end of the span, and moves it on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_timer_poll(
    timer: *mut LsTimer,
    span: *const LsSpan,
    times: *mut u32,
) -> LsResult {
    guard(|| {
        let raw = input("the timer", timer)?;
        let mut running = match raw.due_ns.checked_sub(raw.period_ns) {
            _ if raw.is_running == 0 => Timer::STOPPED,
            Some(start) => {
                Timer::repeating(GameTime::from_nanos(start), GameTime::from_nanos(raw.period_ns))
            }
            None => return Err(Failure::argument("the timer is due before its first period ends")),
        };
        output("the place for the count", times)?.write(running.poll(read_span(span)?));
        let moved = running.due().map(|due| LsTimer { due_ns: due.as_nanos(), ..raw });
        output("the timer", timer)?.write(moved.unwrap_or_default());
        Ok(())
    })
}
