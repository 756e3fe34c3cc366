//! A relay's life in a fleet, one round of calls at a time.
//!
//! Each round compares the `GameServer` with what it should be, so whatever a failed call or a
//! restarted sidecar has lost is done again.

use std::time::Duration;

use anyhow::Result;
use tracing::info;

use super::bookings::Bookings;
use super::sidecar::{GameServer, Sidecar, State};

/// How long a change may take to show in the `GameServer`.
pub(super) const SETTLE_TIME: Duration = Duration::from_secs(5);

pub(super) struct Life {
    url: String,
    /// How long an allocation may take to become a room.
    wait: Duration,
    phase: Phase,
    bookings: Bookings,
    last_allocated: Option<String>,
    /// Until then, the players of the latest allocation may still come.
    expects_players_until: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// It has last said that it is ready at this time.
    Starting(Option<Duration>),
    Ready,
    Allocated,
    /// It was empty, and has had no capacity since this time. An allocation that was under way is
    /// still served.
    Closed(Duration),
}

/// What the relay is to do after a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Next {
    Serve,
    Drain,
}

#[derive(Clone, Copy)]
pub(super) struct Load {
    pub(super) rooms: u32,
    pub(super) is_draining: bool,
}

impl Life {
    pub(super) fn new(url: String, wait: Duration) -> Self {
        Self {
            url,
            wait,
            phase: Phase::Starting(None),
            bookings: Bookings::default(),
            last_allocated: None,
            expects_players_until: Duration::ZERO,
        }
    }

    pub(super) fn round(
        &mut self,
        now: Duration,
        sidecar: &impl Sidecar,
        load: Load,
    ) -> Result<Next> {
        let server = sidecar.game_server()?;
        if server.state == State::Ending {
            return Ok(Next::Drain);
        }
        if load.is_draining {
            close(sidecar, &server)?;
            return Ok(Next::Drain);
        }
        self.follow(now, &server);
        if server.url.as_ref() != Some(&self.url) {
            // Before it is ready, so that every allocation's answer has it.
            sidecar.publish_url(&self.url)?;
            return Ok(Next::Serve);
        }

        let is_empty = load.rooms == 0 && now >= self.expects_players_until;
        match self.phase {
            // Said again too soon, it could undo an allocation that has yet to show here.
            Phase::Starting(Some(said)) if now < said + SETTLE_TIME => {}
            Phase::Starting(_) => {
                self.phase = Phase::Starting(Some(now));
                sidecar.ready()?;
            }
            Phase::Allocated if is_empty => {
                close(sidecar, &server)?;
                info!("the relay is empty again, and takes no more allocations");
                self.phase = Phase::Closed(now);
            }
            Phase::Ready | Phase::Allocated if server.has_counter => {
                self.count(now, sidecar, load.rooms)?;
            }
            Phase::Ready | Phase::Allocated => {}
            Phase::Closed(since) => {
                if close(sidecar, &server)? {
                    self.phase = Phase::Closed(now);
                } else if is_empty && now >= since + SETTLE_TIME {
                    return Ok(Next::Drain);
                }
            }
        }
        Ok(Next::Serve)
    }

    fn follow(&mut self, now: Duration, server: &GameServer) {
        let phase = match (self.phase, server.state) {
            (Phase::Starting(_) | Phase::Ready, State::Allocated) => Phase::Allocated,
            (Phase::Starting(_), State::Waiting) => Phase::Ready,
            (phase, _) => phase,
        };
        let is_first = phase == Phase::Allocated && self.phase != phase;
        if is_first || server.last_allocated != self.last_allocated {
            self.last_allocated.clone_from(&server.last_allocated);
            self.expects_players_until = now.saturating_add(self.wait);
        }
        if phase != self.phase {
            info!("Agones has the relay as {phase:?}");
            self.phase = phase;
        }
    }

    fn count(&mut self, now: Duration, sidecar: &impl Sidecar, rooms: u32) -> Result<()> {
        let counter = sidecar.counter()?;
        let count = self.bookings.settle(now, self.wait, counter, rooms);
        if count != counter.count {
            sidecar.add_to_count(i64::from(count) - i64::from(counter.count))?;
            self.bookings.note_count(count);
        }
        Ok(())
    }
}

/// Keeps the allocator away, and says whether that took a change.
fn close(sidecar: &impl Sidecar, server: &GameServer) -> Result<bool> {
    let is_open = server.has_counter && sidecar.counter()?.capacity > 0;
    if is_open {
        sidecar.remove_capacity()?;
    }
    Ok(is_open)
}
