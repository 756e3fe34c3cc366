//! A frame: taking a session's requests, and answering them.

use std::ffi::c_char;
use std::mem::offset_of;
use std::time::Duration;

use lockstride::SessionError;
use lockstride_session::Request;

use super::requests::*;
use super::{Exchange, Session};
use crate::error::{Failure, Fallible, LsResult};
use crate::handles::call;
use crate::memory::{array, text, write_grown};
use crate::revision::RequestRevision;
use crate::{LsListing, LsSession, listing};

/// Begins a frame at `now_us`, the microseconds since any fixed origin on a clock that never goes
/// back. Catching up takes about 30 ms of a frame, or one tick if that is longer. Where the game's
/// own part of a frame is long, it takes 1.5 times as long as that, up to 250 ms.
#[unsafe(no_mangle)]
pub extern "C" fn ls_session_begin_frame(session: LsSession, now_us: u64) -> LsResult {
    call(session, |session: &mut Session| session.begin_frame(Duration::from_micros(now_us)))
}

/// Takes the next request, and so says that the last one is done.
///
/// The call that gives `LS_REQUEST_NONE` ends the frame. If the session has failed, that call
/// returns why, in this frame and in every later one. The game's last state is still there to draw
/// and to save, and a host's relay serves its guests for as long as its frames go on. Waiting,
/// stalling and reconnecting are no errors: see `LsSessionInfo.status`.
///
/// Make and load a match's worlds within its requests, on the thread that took them. They then
/// follow the rules revision of the match, which in a replay is that of its file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_next_request(
    session: LsSession,
    request: *mut LsRequest,
) -> LsResult {
    call(session, |session: &mut Session| {
        let first_new = offset_of!(LsRequest, is_repeat);
        write_grown("the LsRequest", request, first_new, || session.next_request())
    })
}

/// Answers `LS_REQUEST_SAVE`: appends to the snapshot. Call it as often as suits the state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_write(
    session: LsSession,
    data: *const u8,
    len: usize,
) -> LsResult {
    call(session, |session: &mut Session| {
        let Some(Request::Save(_, buffer)) = session.request() else {
            return Err(Failure::not_asked("SAVE"));
        };
        buffer.extend_from_slice(array("the data", data, len)?);
        Ok(())
    })
}

/// Within `LS_REQUEST_STEP`: ends the match after this tick, with an outcome in the game's own
/// bytes. If it is called again, the first outcome stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_finish(
    session: LsSession,
    outcome: *const u8,
    len: usize,
) -> LsResult {
    call(session, |session: &mut Session| {
        let Some(Request::Step(_, step)) = session.request() else {
            return Err(Failure::not_asked("STEP"));
        };
        step.context.finish(array("the outcome", outcome, len)?.into());
        Ok(())
    })
}

/// Answers `LS_REQUEST_LIST`. The listing stays the caller's to destroy.
#[unsafe(no_mangle)]
pub extern "C" fn ls_session_provide_listing(session: LsSession, listing: LsListing) -> LsResult {
    call(session, |session: &mut Session| {
        let Some(Request::List(_, place)) = session.request() else {
            return Err(Failure::not_asked("LIST"));
        };
        *place = Some(listing::finish(listing)?);
        Ok(())
    })
}

/// Says that the game can't carry out the request, in words for a player. Go on taking requests.
///
/// The session then fails with `LS_ERROR_SETUP` or `LS_ERROR_STATE`, unless the request was for a
/// listing, or for the spare state or a predicted one. It keeps its seats. After a failed step, the error
/// names the tick, a recording ends with that tick, and the state can't be saved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_fail(session: LsSession, reason: *const c_char) -> LsResult {
    call(session, |session: &mut Session| {
        let reason = text("the reason", reason)?;
        let Exchange::Out { kind, .. } = session.exchange else {
            return Err(Failure::sequence("there is no request to fail"));
        };
        session.exchange = Exchange::Failed(match kind {
            LS_REQUEST_PREPARE | LS_REQUEST_START => SessionError::Setup(reason.into()),
            LS_REQUEST_STEP => {
                let tick = session.played.tick();
                SessionError::State(format!("the rules failed in tick {tick}: {reason}"))
            }
            _ => SessionError::State(reason.into()),
        });
        Ok(())
    })
}

impl Session {
    fn next_request(&mut self) -> Fallible<LsRequest> {
        if self.played.is_between_frames() {
            return Err(Failure::sequence("no frame has begun: call ls_session_begin_frame"));
        }
        self.take_back_rng();
        let is_done = matches!(self.exchange, Exchange::Out { .. });
        self.cues.end_request(if is_done { self.played.request() } else { None });
        match std::mem::replace(&mut self.exchange, Exchange::None) {
            Exchange::Out { kind: LS_REQUEST_START | LS_REQUEST_LOAD, .. } => self.has_state = true,
            Exchange::Failed(error) => self.played.fail_request(error),
            Exchange::Out { .. } | Exchange::None => {}
        }
        self.loans.release();
        self.seats = None;
        let Some(request) = self.played.next_request() else { return self.end_frame() };
        let request = self.arrays.describe(request, &mut self.loans);
        let revision = RequestRevision::begin(self.played.rules_revision());
        self.exchange = Exchange::Out { kind: request.kind, _revision: revision };
        Ok(request)
    }

    fn end_frame(&mut self) -> Fallible<LsRequest> {
        self.played.end_frame();
        self.cues.end_frame(self.played.open_ticks());
        self.alpha = self.played.alpha_clock().alpha_at(self.now);
        match self.played.error() {
            Some(error) => Err(error.clone().into()),
            None => Ok(LsRequest::default()),
        }
    }

    /// The request that is out.
    fn request(&mut self) -> Option<Request<'_>> {
        match self.exchange {
            Exchange::Out { .. } => self.played.request(),
            Exchange::None | Exchange::Failed(_) => None,
        }
    }

    /// A step draws from a copy of the match's random numbers.
    fn take_back_rng(&mut self) {
        let drawn = self.arrays.rng.0.first().map(|rng| rng.checked());
        if let (Some(drawn), Some(Request::Step(_, step))) = (drawn, self.request()) {
            match drawn {
                Ok(rng) => *step.context.rng() = rng,
                Err(_) => {
                    let reason = "a tick has overwritten the match's random numbers with 0";
                    self.exchange = Exchange::Failed(SessionError::State(reason.into()));
                }
            }
        }
    }
}
