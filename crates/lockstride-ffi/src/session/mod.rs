//! A session: one machine's part in a match.

mod controls;
mod info;
mod notices;
mod requests;
mod stats;

use std::ffi::CString;
use std::time::Duration;

use lockstride::SeatView;
use lockstride_session::Match;

use crate::LsHandle;
use crate::error::{Failure, Fallible};
use crate::handles::Kind;
use crate::memory::Loans;
use crate::revision::RequestRevision;
pub use controls::*;
pub use info::*;
pub use notices::*;
pub use requests::*;
pub use stats::*;

/// One machine's part in a match, from the lobby to the outcome. `ls_session_open` makes one.
///
/// The game owns its state, and the session tells it what to do with it. Each frame is one
/// `ls_session_begin_frame`, and then `ls_session_next_request` until that gives `LS_REQUEST_NONE`.
/// Whatever a session lends lasts until the next call to either.
pub type LsSession = LsHandle;

pub(crate) struct Session {
    played: Match,
    invite: CString,
    stage: Stage,
    /// The kind of request that the game is carrying out.
    asked: LsRequestKind,
    /// Held while a request is out.
    revision: Option<RequestRevision>,
    /// Whether the game has carried out a start or a load.
    has_state: bool,
    /// Heeded with the next request, as heeding it frees what the failed one has lent.
    has_failed_chore: bool,
    now: Duration,
    #[allow(clippy::disallowed_types, reason = "it is for drawing")]
    alpha: f32,
    arrays: requests::Arrays,
    loans: Loans,
    /// Made once for all the calls that ask for one seat each.
    seats: Option<Vec<SeatView<Vec<u8>>>>,
    leaves_on_drop: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    BetweenFrames,
    Requests,
    Chores,
}

impl Kind for Session {
    const NAME: &str = "LsSession";
}

impl Session {
    pub(crate) fn new(played: Match) -> Self {
        Self {
            invite: CString::new(played.invite().unwrap_or_default()).unwrap_or_default(),
            played,
            stage: Stage::BetweenFrames,
            asked: LS_REQUEST_NONE,
            revision: None,
            has_state: false,
            has_failed_chore: false,
            now: Duration::ZERO,
            alpha: 0.0,
            arrays: requests::Arrays::default(),
            loans: Loans::default(),
            seats: None,
            leaves_on_drop: true,
        }
    }

    /// The match, to act on. A tick must not: it runs on every peer, and again after a desync.
    fn between_frames(&mut self) -> Fallible<&mut Match> {
        if self.stage != Stage::BetweenFrames {
            return Err(Failure::sequence(
                "the frame has not ended: take its requests until there is none",
            ));
        }
        self.seats = None;
        Ok(&mut self.played)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.leaves_on_drop {
            self.played.leave();
        }
    }
}

fn micros(time: Duration) -> u64 {
    u64::try_from(time.as_micros()).unwrap_or(u64::MAX)
}
