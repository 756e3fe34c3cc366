//! What a session asks of its game.

use std::ffi::c_char;

use crate::{LsBool, LsBytes, LsRng, LsSeat, LsSeatStatus, LsSpan};

/// What a session needs its game to do: one of `LS_REQUEST_*`. A kind that a game doesn't know is
/// only ever made if the game has set an option that asks for it.
pub type LsRequestKind = u32;
/// Nothing: the frame has ended.
pub const LS_REQUEST_NONE: LsRequestKind = 0;
/// Read the setup in `bytes`, and keep it. It comes from another player, so check it. In the lobby
/// it may come again.
pub const LS_REQUEST_PREPARE: LsRequestKind = 1;
/// Make the first state, from the setup, `players`, `seed`, `rng` and `span.rate`. A repair may ask for
/// it again, in place of the state that there is.
pub const LS_REQUEST_START: LsRequestKind = 2;
/// Replace the state, if there is one, with that in `bytes`. It may come from another player or a
/// file, so check it, and keep the old state if you refuse it.
pub const LS_REQUEST_LOAD: LsRequestKind = 3;
/// Run one tick: the `commands` in order, then the changes in `players`, then the rules. The result
/// may depend on nothing but the setup, the state and the request, without its `playback`,
/// `is_drawn` and `is_repeat`.
pub const LS_REQUEST_STEP: LsRequestKind = 4;
/// Give the whole state to `ls_session_write`. It is hashed, so equal states must give equal bytes
/// on every machine: no pointers, no padding, and one byte order.
pub const LS_REQUEST_SAVE: LsRequestKind = 5;
/// Name the fields of the saved state in `bytes`, for a desync report, and give them to
/// `ls_session_provide_listing`. No state changes. Without an answer the report names no field.
pub const LS_REQUEST_LIST: LsRequestKind = 6;
/// Only with prediction: make `state`, which may not exist yet, equal to `source`. Each predicted tick
/// begins so, so make it quick, as with `ls_world_copy`. Saving and loading will do too.
pub const LS_REQUEST_COPY: LsRequestKind = 7;
/// Only with prediction, in place of a step: `tick` has come as it was predicted, so swap `state` and
/// the main state. With `is_drawn`, the old main state is the one to keep to draw from.
pub const LS_REQUEST_CONFIRM: LsRequestKind = 8;

/// One of a game's states, as an index into an array of them. The spare one is apart from these.
pub type LsState = u32;
/// The confirmed state, and the only one without prediction. The predicted ones are only ever copied,
/// stepped and confirmed.
pub const LS_STATE_MAIN: LsState = 0;
/// Every `LsState` is below this.
pub const LS_STATE_COUNT: u32 = 65;

/// The tick runs on time.
pub const LS_PLAYBACK_LIVE: u32 = 0;
/// The tick runs late, on the way back to the present.
pub const LS_PLAYBACK_CATCHING_UP: u32 = 1;
/// The tick runs on the way to a chosen one, or on the spare state.
pub const LS_PLAYBACK_SEEKING: u32 = 2;

/// What a player has ordered.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LsCommand {
    /// What was sent. Any peer may send any bytes, so check them.
    pub bytes: LsBytes,
    /// Who sent it.
    pub seat: LsSeat,
}

/// A seat as the rules see it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LsPlayer {
    /// Which seat.
    pub seat: LsSeat,
    /// Who plays it. One that is open has no peer: play it within the ticks, or leave it.
    pub status: LsSeatStatus,
    /// Its player's name. It holds no control characters.
    pub name: *const c_char,
    /// What its player has chosen. They may be any bytes, or none.
    pub settings: LsBytes,
}

/// Something for the game to do. The fields that its kind doesn't use are 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsRequest {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// What to do.
    pub kind: LsRequestKind,
    /// Load, step or save a second state that nobody sees, and leave the match's alone. After a
    /// desync, ticks are run again on it to find out who was wrong. It begins with a load.
    pub is_spare: LsBool,
    /// For a step: one of `LS_PLAYBACK_*`, so that the view can skip its sounds and effects.
    pub playback: u32,
    /// The setup or a state.
    pub bytes: LsBytes,
    /// For a start: the match's seed.
    pub seed: u64,
    /// For a step: its number, from 0. The tick rate may change, so measure time by `span`.
    pub tick: u64,
    /// For a step: the game time that it covers. A start has the rate.
    pub span: LsSpan,
    /// For a step: the match's random numbers, which the session saves and loads. Draw from them in
    /// place. A start has numbers of its own.
    pub rng: *mut LsRng,
    /// For a step: the commands. One seat's are in the order sent, and the seat that goes first
    /// rotates from turn to turn.
    pub commands: *const LsCommand,
    /// How many commands there are.
    pub command_count: usize,
    /// For a start: every seat. For a step: those whose player has joined, come back, resigned,
    /// left, or been dropped or kicked with this tick.
    pub players: *const LsPlayer,
    /// How many players there are.
    pub player_count: usize,
    /// For a step: every seat's status.
    pub seat_statuses: *const LsSeatStatus,
    /// How many statuses there are.
    pub seat_count: usize,
    /// For a step: it is this frame's last, so the state before it is worth keeping to draw from.
    pub is_drawn: LsBool,
    /// Always 0.
    pub padding: u32,
    /// For a step: it has run here before with the same commands, as in a repair or on the spare
    /// state, so tell the view of nothing that happens in it. Go by this and not by `tick`: a match
    /// that is taken back runs the same numbers with other commands.
    pub is_repeat: LsBool,
    /// The state to step, to copy into or to confirm. A step of another than the main one is only
    /// predicted, so tell the view of its events by `ls_session_emit` alone.
    pub state: LsState,
    /// For a copy: the state to copy from.
    pub source: LsState,
    /// For each of `players`: who it is, by the ticket that the relay has checked; empty on a relay without
    /// tickets.
    pub identities: *const *const c_char,
}
