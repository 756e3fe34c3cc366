//! What has happened outside the simulation in a frame.

use std::ffi::c_char;

use lockstride::Notice;
use lockstride_session::Match;

use super::{Session, micros};
use crate::error::{Failure, Fallible, LsResult};
use crate::file::File;
use crate::handles::{ask, call, create, with};
use crate::memory::{Loans, write_sized};
use crate::types::{from_audience, from_seat, from_seat_status, from_seats};
use crate::{LS_NO_SEAT, LsBytes, LsFile, LsSeat, LsSeatStatus, LsSeats, LsSession};

/// What a notice tells of: one of `LS_NOTICE_*`. Skip a kind that the game doesn't know.
pub type LsNoticeKind = u32;
/// Something that has no number of its own.
pub const LS_NOTICE_OTHER: LsNoticeKind = 0;
/// A line of chat, the session's own included: `text`, from `seat` to `seats`.
pub const LS_NOTICE_CHAT: LsNoticeKind = 1;
/// A message of the game's own, the session's included: `bytes`, from `seat` to `seats`.
pub const LS_NOTICE_MESSAGE: LsNoticeKind = 2;
/// `seat` has the new `seat_status`.
pub const LS_NOTICE_SEAT_CHANGED: LsNoticeKind = 3;
/// The session's command `sequence` for `seat` has run here, `latency_us` after it was sent.
pub const LS_NOTICE_COMMAND_RAN: LsNoticeKind = 4;
/// A control was not carried out, and `text` says why.
pub const LS_NOTICE_DENIED: LsNoticeKind = 5;
/// The peer of `seats` had another state than the majority by `tick`. It is repaired, and plays on.
pub const LS_NOTICE_DESYNC: LsNoticeKind = 6;
/// This session was the one that diverged, after `tick`. `text` has a line for each field that
/// differs, `path` is where the report was written, and `ls_session_report` gives all of it.
pub const LS_NOTICE_DESYNC_REPORT: LsNoticeKind = 7;
/// The recording has stopped, and `text` says why. The match goes on, and what was written plays.
pub const LS_NOTICE_RECORDING_STOPPED: LsNoticeKind = 8;
/// The state was replaced by another player's, an earlier one or a keyframe, of `tick`, so the view
/// may jump.
pub const LS_NOTICE_LOADED: LsNoticeKind = 9;
/// Nobody can tell whether the state that has run `tick` ticks is the one that the rules give: two
/// sides each repeat a result of their own, or a player had to take one other's state on trust. Play
/// goes on, and the match stays disputed for good. `LS_CONTROL_PLAY_TO` on its replay finds who was wrong.
pub const LS_NOTICE_DISPUTED: LsNoticeKind = 10;
/// The journal can't be written, and `text` says why. The match goes on, and so do the tries.
pub const LS_NOTICE_JOURNAL_FAILED: LsNoticeKind = 11;
/// The session's command `sequence` for `seat` is in the drawn state, `latency_us` after it was given.
/// It comes once for each command, held ones too, but only over a relay and once prediction has been on.
pub const LS_NOTICE_COMMAND_SHOWN: LsNoticeKind = 12;
/// A successor or a fallback relay carries the match now. `text` is what leads to it: an invite, or on a
/// game's own transport the new host's address.
pub const LS_NOTICE_MOVED: LsNoticeKind = 13;
/// The same, where this session is the new host.
pub const LS_NOTICE_MOVED_HERE: LsNoticeKind = 14;
/// Too few of the players can reach each other here to rule out that the match goes on elsewhere too.
/// Play goes on as a fork, whose outcome may not be the match's.
pub const LS_NOTICE_FORKED: LsNoticeKind = 15;
/// The fork is over: enough players have come to it, or this session has gone back to the match itself.
pub const LS_NOTICE_REUNITED: LsNoticeKind = 16;

/// Something that has happened outside the simulation. Its kind says which fields it uses.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsNotice {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// What it tells of.
    pub kind: LsNoticeKind,
    /// A seat; `LS_NO_SEAT` for a spectator.
    pub seat: LsSeat,
    /// A seat's status.
    pub seat_status: LsSeatStatus,
    /// Some seats, or `LS_EVERYONE`.
    pub seats: LsSeats,
    /// A tick.
    pub tick: u64,
    /// What `ls_session_send` gave.
    pub sequence: u64,
    /// How long a command took.
    pub latency_us: u64,
    /// Words for a player; never null.
    pub text: *const c_char,
    /// The game's own bytes.
    pub bytes: LsBytes,
    /// A file's path; empty if none was written.
    pub path: *const c_char,
    /// Why the file could not be written; empty if it was, or if there is no folder for it.
    pub path_error: *const c_char,
}

/// Gives the last frame's notice at an index below `LsSessionInfo.notice_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_notice(
    session: LsSession,
    index: u32,
    notice: *mut LsNotice,
) -> LsResult {
    call(session, |Session { played, loans, .. }: &mut Session| {
        write_sized("the LsNotice", notice, || Ok(describe(notice_at(played, index)?, loans)))
    })
}

/// Lends the whole notice at an index in words for a player, whatever its kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_notice_text(
    session: LsSession,
    index: u32,
    text: *mut *const c_char,
) -> LsResult {
    ask(session, text, |Session { played, loans, .. }: &mut Session| {
        Ok(loans.text(&notice_at(played, index)?.to_string()))
    })
}

/// Makes a file of the report in the `LS_NOTICE_DESYNC_REPORT` at this index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_report(
    session: LsSession,
    index: u32,
    report: *mut LsFile,
) -> LsResult {
    create(report, || {
        with(session, |session: &mut Session| match notice_at(&session.played, index)? {
            Notice::DesyncReport { report, .. } => Ok(File::new(report.clone())),
            _ => Err(Failure::argument(format!("notice {index} is no desync report"))),
        })
    })
}

fn notice_at(played: &Match, index: u32) -> Fallible<&Notice> {
    let notice = played.notices().get(index as usize);
    notice.ok_or_else(|| Failure::argument(format!("the frame has no notice {index}")))
}

fn describe(notice: &Notice, loans: &mut Loans) -> LsNotice {
    let empty = c"".as_ptr();
    let of = |kind| LsNotice {
        kind,
        seat: LS_NO_SEAT,
        text: empty,
        path: empty,
        path_error: empty,
        ..LsNotice::default()
    };
    let said =
        |kind, from, to| LsNotice { seat: from_seat(from), seats: from_audience(to), ..of(kind) };
    match notice {
        Notice::Chat { from, to, text, .. } => {
            LsNotice { text: loans.text(text), ..said(LS_NOTICE_CHAT, *from, *to) }
        }
        Notice::Message { from, to, bytes, .. } => {
            LsNotice { bytes: loans.bytes(bytes), ..said(LS_NOTICE_MESSAGE, *from, *to) }
        }
        Notice::SeatChanged { seat, status, .. } => LsNotice {
            seat: from_seat(*seat),
            seat_status: from_seat_status(*status),
            ..of(LS_NOTICE_SEAT_CHANGED)
        },
        Notice::CommandRan { id, latency, .. } => LsNotice {
            seat: from_seat(id.seat()),
            sequence: id.sequence(),
            latency_us: micros(*latency),
            ..of(LS_NOTICE_COMMAND_RAN)
        },
        Notice::CommandShown { id, latency, .. } => LsNotice {
            seat: from_seat(id.seat()),
            sequence: id.sequence(),
            latency_us: micros(*latency),
            ..of(LS_NOTICE_COMMAND_SHOWN)
        },
        Notice::Denied { reason, .. } => {
            LsNotice { text: loans.text(reason), ..of(LS_NOTICE_DENIED) }
        }
        Notice::Desync { tick, seats, .. } => {
            LsNotice { tick: *tick, seats: from_seats(*seats), ..of(LS_NOTICE_DESYNC) }
        }
        Notice::DesyncReport { report, file, .. } => LsNotice {
            tick: report.desync().map_or(0, |desync| desync.tick()),
            text: report.desync().map_or(empty, |desync| loans.text(&desync.to_string())),
            path: file
                .iter()
                .flatten()
                .next()
                .map_or(empty, |path| loans.text(&path.to_string_lossy())),
            path_error: file.as_ref().err().map_or(empty, |reason| loans.text(reason)),
            ..of(LS_NOTICE_DESYNC_REPORT)
        },
        Notice::RecordingStopped { reason, .. } => {
            LsNotice { text: loans.text(reason), ..of(LS_NOTICE_RECORDING_STOPPED) }
        }
        Notice::Loaded { tick, .. } => LsNotice { tick: *tick, ..of(LS_NOTICE_LOADED) },
        Notice::Disputed { tick, .. } => LsNotice { tick: *tick, ..of(LS_NOTICE_DISPUTED) },
        Notice::JournalFailed { reason, .. } => {
            LsNotice { text: loans.text(reason), ..of(LS_NOTICE_JOURNAL_FAILED) }
        }
        Notice::Moved { invite, is_host, .. } => LsNotice {
            text: loans.text(invite.as_deref().unwrap_or_default()),
            ..of(if *is_host { LS_NOTICE_MOVED_HERE } else { LS_NOTICE_MOVED })
        },
        Notice::Forked => of(LS_NOTICE_FORKED),
        Notice::Reunited => of(LS_NOTICE_REUNITED),
        _ => of(LS_NOTICE_OTHER),
    }
}
