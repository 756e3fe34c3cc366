//! What a rig's handle stands for.

use std::ffi::c_char;
use std::time::Duration;

use lockstride::testing::{Link, Pace, Testbed};

use crate::error::{Failure, Fallible, LsResult};
use crate::handles::{Kind, call, exists, ls_destroy, with};
use crate::memory::{Loans, optional_text};
use crate::session::Session;
use crate::{LsHandle, LsSession};

/// Far below where a drifting clock overflows.
const MAX_TIME: Duration = Duration::from_secs(10 * 366 * 86_400);

pub(super) struct Rig {
    pub(super) testbed: Testbed,
    /// By peer. The game may have destroyed any of them.
    pub(super) sessions: Vec<LsSession>,
    /// The peers that have yet to get their frame within one of the game's.
    pub(super) due: Option<std::vec::IntoIter<usize>>,
    /// The frame that was begun last, until the testbed has been told of its end.
    frame: Option<(usize, Pace)>,
    pub(super) tickets: Option<std::sync::Arc<super::tickets::Tickets>>,
    pub(super) loans: Loans,
}

impl Kind for Rig {
    const NAME: &str = "LsRig";
}

/// Runs the body of an exported function that changes the rig, which only one between frames may.
pub(super) fn act(rig: LsHandle, body: impl FnOnce(&mut Rig) -> Fallible) -> LsResult {
    call(rig, |rig: &mut Rig| rig.end_frame().and_then(|()| body(rig)))
}

impl Rig {
    pub(super) fn new(testbed: Testbed) -> Self {
        let (sessions, due, frame, tickets, loans) = Default::default();
        Self { testbed, sessions, due, frame, tickets, loans }
    }

    pub(super) fn peer(&self, peer: u32) -> Fallible<usize> {
        within("peer", peer, self.sessions.len())
    }

    pub(super) fn relay(&self, relay: u32) -> Fallible<usize> {
        within("relay", relay, self.testbed.relays())
    }

    pub(super) fn begin_frame(&mut self, peer: usize, pace: Pace) -> Fallible<LsSession> {
        let (session, now) = (self.sessions[peer], self.testbed.begin_frame(peer, pace));
        with(session, |session: &mut Session| session.begin_frame(now))?;
        self.frame = Some((peer, pace));
        Ok(session)
    }

    fn end_frame(&mut self) -> Fallible {
        if let Some((peer, pace)) = self.frame.filter(|&(peer, _)| exists(self.sessions[peer])) {
            with(self.sessions[peer], |session: &mut Session| {
                session.between_frames().map(|played| self.testbed.end_frame(peer, pace, played))
            })?;
        }
        self.frame = None;
        Ok(())
    }

    pub(super) fn kill(&mut self, peer: usize) {
        let session = std::mem::take(&mut self.sessions[peer]);
        let crash = |session: &mut Session| {
            session.played.crash();
            Ok(())
        };
        if with(session, crash).is_ok() {
            ls_destroy(session);
        }
    }
}

fn within(what: &str, number: u32, count: usize) -> Fallible<usize> {
    let index = Some(number as usize).filter(|&index| index < count);
    index.ok_or_else(|| Failure::argument(format!("the rig has no {what} {number}")))
}

pub(super) unsafe fn read_link(link: *const c_char) -> Fallible<Link> {
    optional_text("the link", link)?.unwrap_or_default().parse().map_err(Failure::argument)
}

pub(super) fn to_time(micros: u64) -> Fallible<Duration> {
    let time = Some(Duration::from_micros(micros)).filter(|&time| time <= MAX_TIME);
    time.ok_or_else(|| Failure::argument("a rig's time can't be negative, or over ten years"))
}
