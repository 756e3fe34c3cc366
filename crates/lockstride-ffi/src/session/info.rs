//! Where a session stands, who sits in its seats, and who watches.

#![allow(clippy::disallowed_types, reason = "the one float is for drawing")]

use std::ffi::{CString, c_char};
use std::mem::offset_of;

use lockstride::{SeatView, SessionError, Status};

use super::reach::{LsReach, from_reach};
use super::{Session, micros};
use crate::error::{
    Failure, LS_OK, LS_REFUSAL_NONE, LsRefusal, LsResult, refusal_code, session_code,
};
use crate::handles::{ask, call};
use crate::memory::{Loans, write_grown, write_sized};
use crate::types::{from_seat, from_seat_status, from_seats, to_seat};
use crate::{LS_NO_SEAT, LsBool, LsBytes, LsSeat, LsSeatStatus, LsSeats, LsSession};

/// What a session is doing: one of `LS_STATUS_*`. Each is a state to show, and none is an error.
pub type LsStatus = u32;
/// Something that has no number of its own.
pub const LS_STATUS_OTHER: LsStatus = 0;
/// It is reaching the relay for the first time.
pub const LS_STATUS_CONNECTING: LsStatus = 1;
/// It is in a room whose match has not started.
pub const LS_STATUS_LOBBY: LsStatus = 2;
/// It is getting the match from another player: see `loaded_bytes`.
pub const LS_STATUS_LOADING: LsStatus = 3;
/// Ticks run on time.
pub const LS_STATUS_PLAYING: LsStatus = 4;
/// Ticks run as fast as they can, on the way back to the present: see `ticks_left`.
pub const LS_STATUS_CATCHING_UP: LsStatus = 5;
/// A tick is due, and its turn has not come: see `waiting_for`.
pub const LS_STATUS_WAITING: LsStatus = 6;
/// The match is paused: see `paused_by`.
pub const LS_STATUS_PAUSED: LsStatus = 7;
/// It has lost the relay, and tries to get back. Commands queue meanwhile.
pub const LS_STATUS_RECONNECTING: LsStatus = 8;
/// The match has ended here. The other players' final hashes are yet to be compared.
pub const LS_STATUS_FINISHING: LsStatus = 9;
/// The match is over, and nobody needs this session any more: see `is_agreed` and `is_disputed`.
pub const LS_STATUS_FINISHED: LsStatus = 10;
/// A replay is on its way to the tick that was sought: see `ticks_left`.
pub const LS_STATUS_SEEKING: LsStatus = 11;
/// A replay has played its last tick, and can still seek: see `is_complete`.
pub const LS_STATUS_REPLAY_ENDED: LsStatus = 12;
/// The session has failed or left: see `error`. A failed host's relay goes on serving its guests.
pub const LS_STATUS_ENDED: LsStatus = 13;
/// Its host or its relay is gone, and the match is moving to another. Commands queue meanwhile.
pub const LS_STATUS_MIGRATING: LsStatus = 14;

/// Where a session stands.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsSessionInfo {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// What it is doing.
    pub status: LsStatus,
    /// How many ticks the state has run.
    pub tick: u64,
    /// The hash of all states up to this one. Peers at the same tick have the same.
    pub hash: u64,
    /// How far to draw from the previous state (0) towards the newest (1).
    pub alpha: f32,
    /// Its player's own seat, and none of those that it has added or adopted.
    pub seat: LsSeat,
    /// All the seats that it holds.
    pub local_seats: LsSeats,
    /// How many seats the match has; 0 until the room is known.
    pub seat_count: u32,
    /// How many notices the last frame has, for `ls_session_notice`.
    pub notice_count: u32,
    /// Whether the match has started here, so that the game has a state.
    pub has_state: LsBool,
    /// Whether the spare state is still needed. The game may free it otherwise.
    pub needs_spare: LsBool,
    /// While loading: how much has come.
    pub loaded_bytes: u64,
    /// Of how much; 0 until that is known.
    pub total_bytes: u64,
    /// While catching up or seeking: how many ticks are left.
    pub ticks_left: u64,
    /// While waiting: the seats that hold the turn up; none if it is the link to the relay.
    pub waiting_for: LsSeats,
    /// While paused: by whom.
    pub paused_by: LsSeat,
    /// When finished: whether every player that was present had the same final hash, nothing was
    /// disputed, and it is no fork.
    pub is_agreed: LsBool,
    /// When a replay has ended: whether its file was closed properly.
    pub is_complete: LsBool,
    /// Whether a tick has ended the match. A repair or a seek can take that back.
    pub has_outcome: LsBool,
    /// What that tick gave to `ls_session_finish`.
    pub outcome: LsBytes,
    /// What others need to join or watch; empty unless the room is on a network relay. It changes when
    /// the match moves, or a port is mapped. With migration on a transport, it may be the host's address.
    pub invite: *const c_char,
    /// Why it has ended, in words for a player; empty if it hasn't.
    pub error_message: *const c_char,
    /// Why it has ended; `LS_OK` if it hasn't.
    pub error: LsResult,
    /// For `LS_ERROR_REFUSED`: why.
    pub refusal: LsRefusal,
    /// Whether a game's loop can stop: it is finished, a replay has ended, or it has failed or left.
    /// An outcome comes sooner, while the other players may still need this session.
    pub is_over: LsBool,
    /// Where a replay has failed. For `LS_ERROR_MISMATCH` it is the tick that gave another state, for
    /// `LS_ERROR_GAP` where the gap begins, and for `LS_ERROR_DISPUTED` the tick after which the
    /// sides differed.
    pub error_tick: u64,
    /// For `LS_ERROR_DISPUTED`: the seats whose state was not the one that the rules give here; none
    /// if the replay can't tell.
    pub wrong_seats: LsSeats,
    /// Whether the match is disputed, so that its outcome may not be the one that the rules give. Once
    /// it is, it stays so. See `LS_NOTICE_DISPUTED`.
    pub is_disputed: LsBool,
    /// Whether it plays a fork, so that the match may be going on elsewhere too, or have another end
    /// there. See `LS_NOTICE_FORKED`.
    pub is_fork: LsBool,
    /// Who can reach its relay.
    pub reach: LsReach,
}

/// One seat, for a lobby or a list of players.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsSeatView {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Its status as of the newest state; open for every seat in the lobby.
    pub status: LsSeatStatus,
    /// Its player's name. It holds no control characters.
    pub name: *const c_char,
    /// What its player has chosen. They may be any bytes, or none.
    pub settings: LsBytes,
    /// Whether a peer holds it.
    pub is_taken: LsBool,
    /// Whether this session holds it.
    pub is_local: LsBool,
    /// In the lobby: whether its peer has the setup and agrees to start.
    pub is_ready: LsBool,
    /// Whether it owns the room.
    pub is_owner: LsBool,
    /// Whether the following are known, as the relay saw them within the last second.
    pub has_stats: LsBool,
    /// Whether the relay hears from its peer.
    pub is_present: LsBool,
    /// Its round trip to the relay.
    pub round_trip_us: u64,
    /// What one tick costs its machine.
    pub tick_cost_us: u64,
    /// The share of datagrams that it misses, in thousandths.
    pub loss_permille: u32,
    /// How far its state is behind the newest turn that can have reached it.
    pub ticks_behind: u32,
    /// The protocol bytes that it sends.
    pub up_bytes_per_s: u32,
    /// The protocol bytes that it is sent.
    pub down_bytes_per_s: u32,
    /// The name of who sat here in the save that the match resumes; otherwise empty.
    pub saved_name: *const c_char,
    /// Who its player is, by the ticket that the relay has checked; empty on a relay without tickets.
    pub identity: *const c_char,
}

/// Someone who watches, without a seat.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsSpectator {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// What the owner removes it by.
    pub id: u64,
    /// Its name, which may be empty. It holds no control characters.
    pub name: *const c_char,
}

/// Says where a session stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_info(session: LsSession, info: *mut LsSessionInfo) -> LsResult {
    call(session, |session: &mut Session| {
        let first_new = offset_of!(LsSessionInfo, error_tick);
        write_grown("the LsSessionInfo", info, first_new, || Ok(session.info()))
    })
}

/// Lends what the session is doing in words for a player, such as whom it waits for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_status_text(
    session: LsSession,
    text: *mut *const c_char,
) -> LsResult {
    ask(session, text, |Session { played, loans, .. }: &mut Session| {
        Ok(loans.text(&played.status().to_string()))
    })
}

/// Describes a seat below `LsSessionInfo.seat_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_seat(
    session: LsSession,
    seat: LsSeat,
    view: *mut LsSeatView,
) -> LsResult {
    call(session, |Session { played, seats, loans, .. }: &mut Session| {
        write_grown("the LsSeatView", view, offset_of!(LsSeatView, saved_name), || {
            let (seat, seats) = (to_seat(seat)?, seats.get_or_insert_with(|| played.seats()));
            let view = seats.get(seat.index()).map(|view| describe(view, loans));
            view.ok_or_else(|| Failure::argument(format!("the session knows of no {seat}")))
        })
    })
}

/// Says how many spectators the room has, this session included if it is one of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_spectator_count(
    session: LsSession,
    count: *mut u32,
) -> LsResult {
    ask(session, count, |session: &mut Session| Ok(session.played.spectators().len() as u32))
}

/// Describes a spectator, by an index below `ls_session_spectator_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_spectator(
    session: LsSession,
    index: u32,
    spectator: *mut LsSpectator,
) -> LsResult {
    call(session, |Session { played, loans, .. }: &mut Session| {
        write_sized("the LsSpectator", spectator, || {
            let Some(found) = played.spectators().get(index as usize) else {
                return Err(Failure::argument(format!(
                    "the session knows of no spectator {index}"
                )));
            };
            Ok(LsSpectator { size: 0, id: found.id.to_bits(), name: loans.text(&found.name) })
        })
    })
}

/// Lends the text that a new session needs for `LS_TEXT_SEAT_TOKEN`, to take this one's place after
/// a crash; empty until a relay has let it in. Its journal has it too. Keep it from other players.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_seat_token(
    session: LsSession,
    token: *mut *const c_char,
) -> LsResult {
    ask(session, token, |Session { played, loans, .. }: &mut Session| {
        Ok(loans.text(&played.seat_token().map(|token| token.to_string()).unwrap_or_default()))
    })
}

impl Session {
    fn info(&mut self) -> LsSessionInfo {
        let Self { played, loans, .. } = self;
        let invite = played.invite().unwrap_or_default();
        if invite.as_bytes() != self.invite.as_bytes() {
            self.invite = CString::new(invite).unwrap_or_default();
        }
        let (context, error) = (played.context(), played.error());
        let outcome = context.and_then(|context| context.outcome());
        let seat_count = context.map_or_else(|| played.seats().len(), |it| it.seats().len());
        let (error_tick, wrong_seats) = match error {
            Some(&SessionError::Disputed { tick, wrong, .. }) => (tick, from_seats(wrong)),
            Some(&SessionError::Mismatch { tick, .. } | &SessionError::Gap { from: tick, .. }) => {
                (tick, 0)
            }
            _ => (0, 0),
        };
        LsSessionInfo {
            tick: played.tick(),
            hash: played.hash(),
            alpha: self.alpha,
            seat: from_seat(played.seat()),
            local_seats: from_seats(played.local_seats()),
            seat_count: seat_count as u32,
            notice_count: played.notices().len() as u32,
            has_state: self.has_state.into(),
            needs_spare: played.needs_spare().into(),
            has_outcome: outcome.is_some().into(),
            outcome: outcome.unwrap_or_default().into(),
            invite: self.invite.as_ptr(),
            error_message: loans.text(&error.map(ToString::to_string).unwrap_or_default()),
            error: error.map_or(LS_OK, session_code),
            refusal: error.map_or(LS_REFUSAL_NONE, refusal_code),
            is_over: played.status().is_over().into(),
            error_tick,
            wrong_seats,
            is_disputed: played.is_disputed().into(),
            is_fork: played.is_fork().into(),
            reach: from_reach(played.reach()),
            ..with_status(played.status())
        }
    }
}

fn with_status(status: Status) -> LsSessionInfo {
    let of = |status| LsSessionInfo { status, paused_by: LS_NO_SEAT, ..LsSessionInfo::default() };
    match status {
        Status::Connecting => of(LS_STATUS_CONNECTING),
        Status::Lobby => of(LS_STATUS_LOBBY),
        Status::Loading { bytes, total, .. } => {
            LsSessionInfo { loaded_bytes: bytes, total_bytes: total, ..of(LS_STATUS_LOADING) }
        }
        Status::Playing => of(LS_STATUS_PLAYING),
        Status::CatchingUp { ticks, .. } => {
            LsSessionInfo { ticks_left: ticks, ..of(LS_STATUS_CATCHING_UP) }
        }
        Status::Waiting { seats, .. } => {
            LsSessionInfo { waiting_for: from_seats(seats), ..of(LS_STATUS_WAITING) }
        }
        Status::Paused { by, .. } => {
            LsSessionInfo { paused_by: from_seat(by), ..of(LS_STATUS_PAUSED) }
        }
        Status::Reconnecting => of(LS_STATUS_RECONNECTING),
        Status::Migrating => of(LS_STATUS_MIGRATING),
        Status::Finishing => of(LS_STATUS_FINISHING),
        Status::Finished { agreed, .. } => {
            LsSessionInfo { is_agreed: agreed.into(), ..of(LS_STATUS_FINISHED) }
        }
        Status::Seeking { ticks, .. } => {
            LsSessionInfo { ticks_left: ticks, ..of(LS_STATUS_SEEKING) }
        }
        Status::ReplayEnded { complete, .. } => {
            LsSessionInfo { is_complete: complete.into(), ..of(LS_STATUS_REPLAY_ENDED) }
        }
        Status::Ended => of(LS_STATUS_ENDED),
        _ => of(LS_STATUS_OTHER),
    }
}

fn describe(view: &SeatView<Vec<u8>>, loans: &mut Loans) -> LsSeatView {
    let stats = view.stats.map(|stats| LsSeatView {
        has_stats: true.into(),
        is_present: stats.is_present.into(),
        round_trip_us: micros(stats.round_trip),
        tick_cost_us: micros(stats.tick_cost),
        loss_permille: stats.loss_permille,
        ticks_behind: stats.ticks_behind,
        up_bytes_per_s: stats.up_bytes_per_s,
        down_bytes_per_s: stats.down_bytes_per_s,
        ..LsSeatView::default()
    });
    LsSeatView {
        status: from_seat_status(view.status),
        name: loans.text(&view.name),
        settings: loans.bytes(&view.settings),
        is_taken: view.is_taken.into(),
        is_local: view.is_local.into(),
        is_ready: view.is_ready.into(),
        is_owner: view.is_owner.into(),
        saved_name: loans.text(&view.saved_name),
        identity: loans.text(view.identity.as_deref().unwrap_or_default()),
        ..stats.unwrap_or_default()
    }
}
