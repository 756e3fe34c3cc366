//! A session's own figures.

use std::ffi::c_char;
use std::mem::offset_of;

use super::{Session, micros};
use crate::handles::{ask, call};
use crate::memory::{write_grown, write_sized};
use crate::{LsResult, LsSession};

/// A session's own figures. Totals count from its opening.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsStats {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Ticks a second now.
    pub tick_rate: u32,
    /// The length of the newest turn.
    pub ticks_per_turn: u32,
    /// The speed now, with any slowing down for a slow machine.
    pub speed_percent: u32,
    /// The round trip to the relay.
    pub round_trip_us: u64,
    /// How long the jitter buffer holds a turn that comes on time.
    pub jitter_buffer_us: u64,
    /// What a whole tick costs lately: the step, the snapshot and its hash.
    pub tick_cost_us: u64,
    /// The mean time between the recent frames.
    pub frame_time_us: u64,
    /// The total time after the start in which a tick was due and its turn had not come.
    pub stalled_us: u64,
    /// The size of the newest snapshot.
    pub snapshot_bytes: u64,
    /// The total protocol bytes sent.
    pub bytes_up: u64,
    /// The total protocol bytes received.
    pub bytes_down: u64,
    /// How many ticks it has run, whatever it has loaded or sought between them.
    pub ticks_run: u64,
    /// How often another player's state or a keyframe was loaded, for any reason.
    pub loads: u32,
    /// How often that was to repair a desync.
    pub repairs: u32,
    /// How long its commands have lately taken to show, once prediction has been on.
    pub felt_latency_us: u64,
    /// How many ticks the drawn state is ahead of the confirmed one.
    pub prediction_depth: u32,
    /// How many ticks a command waits before it is predicted.
    pub input_delay: u32,
    /// How often a prediction was wrong.
    pub rollbacks: u64,
    /// How many predicted ticks that has thrown away.
    pub ticks_rerun: u64,
    /// How many of its commands were predicted.
    pub commands_predicted: u64,
    /// How many of those ran on another tick.
    pub commands_displaced: u64,
}

/// Gives a session's own figures. `ls_session_seat` has the other players'.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_stats(session: LsSession, stats: *mut LsStats) -> LsResult {
    call(session, |Session { played, .. }: &mut Session| {
        let own = played.stats();
        write_grown("the LsStats", stats, offset_of!(LsStats, felt_latency_us), || {
            Ok(LsStats {
                size: 0,
                tick_rate: own.tick_rate,
                ticks_per_turn: own.ticks_per_turn,
                speed_percent: own.speed_percent,
                round_trip_us: micros(own.round_trip),
                jitter_buffer_us: micros(own.jitter_buffer),
                tick_cost_us: micros(own.tick_cost),
                frame_time_us: micros(played.frame_stats().mean_frame_time()),
                stalled_us: micros(own.stalled),
                snapshot_bytes: own.snapshot_bytes,
                bytes_up: own.bytes_up,
                bytes_down: own.bytes_down,
                ticks_run: own.ticks_run,
                loads: own.loads,
                repairs: own.repairs,
                felt_latency_us: micros(own.felt_latency),
                prediction_depth: own.prediction_depth,
                input_delay: own.input_delay,
                rollbacks: own.rollbacks,
                ticks_rerun: own.ticks_rerun,
                commands_predicted: own.commands_predicted,
                commands_displaced: own.commands_displaced,
            })
        })
    })
}

/// How a session's frames have been timed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsFrameStats {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// How many frames have begun.
    pub frames: u64,
    /// How many ticks they have taken.
    pub ticks: u64,
    /// The game time that was given up, as it could not be caught up with.
    pub dropped_time_us: u64,
    /// The time spent waiting for a tick that was due.
    pub blocked_time_us: u64,
    /// The mean time between the recent frames.
    pub mean_frame_time_us: u64,
    /// The time that the given share of the recent frames stayed within.
    pub frame_time_percentile_us: u64,
}

/// Says how a session's frames have been timed. A `percent` of 50 asks for the median, and 100 for the worst.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_frame_stats(
    session: LsSession,
    percent: u8,
    stats: *mut LsFrameStats,
) -> LsResult {
    call(session, |Session { played, .. }: &mut Session| {
        let own = played.frame_stats();
        write_sized("the LsFrameStats", stats, || {
            Ok(LsFrameStats {
                size: 0,
                frames: own.frames(),
                ticks: own.ticks(),
                dropped_time_us: micros(own.dropped_time()),
                blocked_time_us: micros(own.blocked_time()),
                mean_frame_time_us: micros(own.mean_frame_time()),
                frame_time_percentile_us: micros(own.frame_time_percentile(percent)),
            })
        })
    })
}

/// Lends the name of what the session's connection runs over, such as "WebSocket"; empty if it has none on
/// the network.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_carrier(
    session: LsSession,
    name: *mut *const c_char,
) -> LsResult {
    ask(session, name, |Session { played, loans, .. }: &mut Session| {
        Ok(loans.text(played.stats().carrier.unwrap_or_default()))
    })
}
