//! A session: one machine's part in a match.

mod arrays;
mod controls;
mod cues;
mod events;
mod frame;
mod info;
mod notices;
mod prediction;
mod reach;
mod requests;
mod signature;
mod stats;

use std::ffi::CString;
use std::time::Duration;

use lockstride::{DrawTime, SeatView, SessionError};
use lockstride_session::Match;

use crate::LsHandle;
use crate::error::{Failure, Fallible};
use crate::handles::Kind;
use crate::memory::Loans;
use crate::revision::{self, RequestRevision};
pub use controls::*;
pub use cues::*;
pub use frame::*;
pub use info::*;
pub use notices::*;
pub use prediction::*;
pub use reach::*;
pub use requests::*;
pub use signature::*;
pub use stats::*;

/// One machine's part in a match, from the lobby to the outcome. `ls_session_open` makes one.
///
/// The game owns its state, and the session tells it what to do with it. Each frame is one
/// `ls_session_begin_frame`, and then `ls_session_next_request` until that gives `LS_REQUEST_NONE`.
/// Whatever a session lends lasts until the next call to either.
pub type LsSession = LsHandle;

pub(crate) struct Session {
    pub(crate) played: Match,
    /// The one that was last lent, which stays where it is until the invite changes.
    invite: CString,
    exchange: Exchange,
    /// Whether the game has carried out a start or a load.
    has_state: bool,
    now: Duration,
    #[allow(clippy::disallowed_types, reason = "it is for drawing")]
    alpha: f32,
    arrays: arrays::Arrays,
    cues: events::Events,
    loans: Loans,
    /// Made once for all the calls that ask for one seat each.
    seats: Option<Vec<SeatView<Vec<u8>>>>,
}

/// How the request stands that the game took last.
enum Exchange {
    None,
    Out {
        kind: LsRequestKind,
        _revision: RequestRevision,
    },
    /// The match hears of it when the next is taken, as that frees what this one has lent.
    Failed(SessionError),
}

impl Kind for Session {
    const NAME: &str = "LsSession";
}

impl Session {
    pub(crate) fn new(played: Match) -> Self {
        Self {
            invite: CString::default(),
            played,
            exchange: Exchange::None,
            has_state: false,
            now: Duration::ZERO,
            alpha: 0.0,
            arrays: arrays::Arrays::default(),
            cues: events::Events::new(),
            loans: Loans::default(),
            seats: None,
        }
    }

    pub(crate) fn begin_frame(&mut self, now: Duration) -> Fallible {
        self.between_frames()?.begin_frame(now);
        self.now = now;
        self.cues.begin_frame();
        Ok(())
    }

    pub(crate) fn draw_time(&self) -> DrawTime {
        let tick = self.played.tick() + self.played.depth() as u64;
        DrawTime::new(tick, self.alpha, self.now, self.played.stats().rollbacks)
    }

    /// The match, to act on. A tick must not: it runs on every peer, and again after a desync.
    pub(crate) fn between_frames(&mut self) -> Fallible<&mut Match> {
        if !self.played.is_between_frames() {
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
        if let Exchange::Failed(error) = std::mem::replace(&mut self.exchange, Exchange::None) {
            self.played.fail_request(error);
        }
        revision::release_memory();
    }
}

pub(crate) fn micros(time: Duration) -> u64 {
    u64::try_from(time.as_micros()).unwrap_or(u64::MAX)
}
