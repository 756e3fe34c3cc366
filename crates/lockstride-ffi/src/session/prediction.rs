//! Prediction: which states to draw, held input, and naming units that are only predicted.

use lockstride::{Fate, IdSighting};
use lockstride_session::{Match, StateId};

use super::Session;
use super::arrays::from_state;
use crate::error::{Failure, Fallible, LsResult};
use crate::handles::{Kind, ask, call, create, with};
use crate::memory::{array, write_sized};
use crate::types::to_optional_seat;
use crate::{LsBool, LsHandle, LsSeat, LsSession, LsState};

/// What to draw after a frame. It serves a session that doesn't predict too, whose depth is 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsDrawn {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Whether prediction is on. The depth takes about a second to follow.
    pub is_predicting: LsBool,
    /// How many ticks the drawn state is ahead of the main one, which is the confirmed one.
    pub depth: u32,
    /// The state to draw towards, by `LsSessionInfo.alpha`.
    pub current: LsState,
    /// The state to draw from. At depth 0 it is the main one too, so draw from what `is_drawn` had you keep.
    pub previous: LsState,
    /// The states from this number on are not in use, and can be freed.
    pub state_count: u32,
    /// How many ticks the drawn state has run. A rollback can bring the same tick with other contents.
    pub tick: u64,
    /// How many cues the frame has, for `ls_session_cue`.
    pub cue_count: usize,
}

/// Says what to draw. `ls_session_info` tells only of the confirmed state, but for its `alpha`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_drawn(session: LsSession, drawn: *mut LsDrawn) -> LsResult {
    call(session, |Session { played, cues, .. }: &mut Session| {
        write_sized("the LsDrawn", drawn, || {
            let depth = played.depth();
            Ok(LsDrawn {
                size: 0,
                is_predicting: played.prediction().is_on.into(),
                depth: depth as u32,
                current: from_state(played.state_ahead(depth)),
                previous: from_state(played.state_ahead(depth.saturating_sub(1))),
                state_count: from_state(StateId::Predicted(played.predicted_states())),
                tick: played.tick() + depth as u64,
                cue_count: cues.len(),
            })
        })
    })
}

/// Gives the state that is so many ticks ahead of the main one, up to `LsDrawn.depth`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_state_ahead(
    session: LsSession,
    ticks: u32,
    state: *mut LsState,
) -> LsResult {
    ask(session, state, |Session { played, .. }: &mut Session| {
        Ok(from_state(played.state_ahead(within_depth(played, ticks)?)))
    })
}

/// Says what one of the session's seats holds now, or with `LS_NO_SEAT` its own. Call it in every
/// frame, with or without prediction.
///
/// The command sets the stick and the buttons in the state, where they stay until the next one. It is
/// sent only when it changes, and at most once a tick. `buttons` has a bit for each button that is down
/// in it: a change of such a bit always runs, and lasts a tick at least. See also `LS_BYTES_NEUTRAL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_hold(
    session: LsSession,
    seat: LsSeat,
    command: *const u8,
    len: usize,
    buttons: u64,
) -> LsResult {
    call(session, |session: &mut Session| {
        let (played, command) = (session.between_frames()?, array("the command", command, len)?);
        let seat = to_optional_seat(seat)?.map_or_else(|| played.acting_seat(), Ok)?;
        Ok(played.hold(seat, command.into(), buttons)?)
    })
}

/// Tells whether units that were seen in a predicted state keep their ids, which a rollback may give
/// to others. Keep it with the ids that a player has picked. It follows its session by itself.
pub type LsIdSighting = LsHandle;

/// What has become of an `LsIdSighting`: one of `LS_FATE_*`. Only an open one ever changes.
pub type LsFate = u32;
/// The tick that made the units is still only predicted.
pub const LS_FATE_OPEN: LsFate = 0;
/// It has been confirmed, so their ids are theirs for good.
pub const LS_FATE_CONFIRMED: LsFate = 1;
/// It was rolled back, so their ids may be others' now.
pub const LS_FATE_CANCELLED: LsFate = 2;

/// Takes a sighting. `ticks` is the least for which `ls_session_state_ahead` has all the units.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_sighting(
    session: LsSession,
    ticks: u32,
    sighting: *mut LsIdSighting,
) -> LsResult {
    create(sighting, || {
        with(session, |session: &mut Session| {
            let played = session.between_frames()?;
            Ok(played.sighting(within_depth(played, ticks)?))
        })
    })
}

/// Gives what has become of it, as of its session's last frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_sighting_fate(sighting: LsIdSighting, fate: *mut LsFate) -> LsResult {
    ask(sighting, fate, |sighting: &mut IdSighting| {
        Ok(match sighting.fate() {
            Fate::Open => LS_FATE_OPEN,
            Fate::Confirmed => LS_FATE_CONFIRMED,
            Fate::Cancelled => LS_FATE_CANCELLED,
        })
    })
}

/// Sends a command that names a sighting's units: now if they are confirmed, or else once they are,
/// even if the sighting is destroyed meanwhile. If a rollback takes them back it is never sent: this
/// returns `LS_ERROR_MISPREDICTED`, or an `LS_NOTICE_DENIED` follows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_send_after(
    session: LsSession,
    sighting: LsIdSighting,
    seat: LsSeat,
    command: *const u8,
    len: usize,
) -> LsResult {
    call(session, |session: &mut Session| {
        let sighting = with(sighting, |sighting: &mut IdSighting| Ok(sighting.clone()))?;
        let (played, command) = (session.between_frames()?, array("the command", command, len)?);
        let seat = to_optional_seat(seat)?.map_or_else(|| played.acting_seat(), Ok)?;
        Ok(played.send_after(&sighting, seat, command.into())?)
    })
}

impl Kind for IdSighting {
    const NAME: &str = "LsIdSighting";
}

fn within_depth(played: &Match, ticks: u32) -> Fallible<usize> {
    let depth = played.depth();
    Some(ticks as usize).filter(|&ticks| ticks <= depth).ok_or_else(|| {
        Failure::argument(format!("no state is {ticks} ticks ahead: the depth is {depth}"))
    })
}
