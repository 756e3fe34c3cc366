//! Whether a peer that has a state gets the turns that follow from it.

use std::time::Duration;

use crate::state::State;
use crate::wire::Mismatch;

/// A rebuild without a ledger lasts 10 s, so the others get about a drop time-out.
const OUTVOTED_TRIES: u8 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subscription {
    /// It asks for the turns as soon as it has a connection.
    Unsubscribed,
    /// It has asked.
    Subscribing,
    /// Turns come, and inputs and reports go.
    Subscribed {
        /// Strict pacing: the newest turn for which all inputs have been sent.
        inputs_done: Option<u64>,
        report_at: Duration,
    },
    /// The relay's turns don't lead on from its state, so it fetches what it lacks. Its own is
    /// sound, so it tries that again on the next connection.
    Resyncing,
    /// Its state has lost a vote. It runs the ticks since its last right one again.
    Repairing(Mismatch),
    /// It gets the wrong hash again, so it fetches a state, on so many more connections that find none.
    Outvoted { checkpoint: u64, tries_left: u8 },
}

pub(super) enum Event {
    Asked,
    Accepted,
    ToldToResync,
    /// It has gone back to before the turns that a rebuild didn't keep.
    WentBack,
    LostVote(Mismatch),
    Repaired,
    NotRepaired,
    StateLoaded,
    /// The relay has no other state to give, and has ended the connection.
    NoDonor,
    ConnectionLost,
    Welcomed,
}

impl State for Subscription {
    const MACHINE: &str = "subscription";

    fn name(&self) -> &'static str {
        match self {
            Self::Unsubscribed => "Unsubscribed",
            Self::Subscribing => "Subscribing",
            Self::Subscribed { .. } => "Subscribed",
            Self::Resyncing => "Resyncing",
            Self::Repairing(_) => "Repairing",
            Self::Outvoted { .. } => "Outvoted",
        }
    }
}

impl Subscription {
    /// Every transition. Says whether there was one for this event.
    pub(super) fn on(&mut self, event: Event) -> bool {
        let (next, cause) = match (*self, event) {
            (Self::Unsubscribed, Event::Asked) => (Self::Subscribing, "it asks for the turns"),
            (Self::Subscribing, Event::Accepted) => (
                Self::Subscribed { inputs_done: None, report_at: Duration::ZERO },
                "the relay sends the turns",
            ),
            (Self::Subscribing | Self::Subscribed { .. }, Event::ConnectionLost) => {
                (Self::Unsubscribed, "the connection is lost")
            }
            (Self::Subscribing | Self::Subscribed { .. }, Event::ToldToResync) => {
                (Self::Resyncing, "the turns don't lead on from its state")
            }
            (Self::Subscribing, Event::WentBack) => (Self::Unsubscribed, "it has gone back"),
            (Self::Subscribed { .. }, Event::LostVote(mismatch)) => {
                (Self::Repairing(mismatch), "its hash has lost a vote")
            }
            (Self::Repairing(_), Event::Repaired) => (Self::Unsubscribed, "it has the right hash"),
            (Self::Repairing(Mismatch { checkpoint, .. }), Event::NotRepaired) => (
                Self::Outvoted { checkpoint, tries_left: OUTVOTED_TRIES },
                "it can't compute the hash that was kept",
            ),
            (Self::Resyncing | Self::Outvoted { .. }, Event::StateLoaded) => {
                (Self::Unsubscribed, "a state has come")
            }
            (Self::Resyncing, Event::Welcomed) => (Self::Unsubscribed, "it has a new connection"),
            (Self::Outvoted { checkpoint, tries_left }, Event::NoDonor) if tries_left > 1 => {
                (Self::Outvoted { checkpoint, tries_left: tries_left - 1 }, "there is no donor")
            }
            (Self::Outvoted { .. }, Event::NoDonor) => {
                (Self::Resyncing, "with no other state left, its own is better than none")
            }
            _ => return false,
        };
        self.enter(next, cause);
        true
    }

    pub(super) fn is_subscribed(self) -> bool {
        matches!(self, Self::Subscribed { .. })
    }

    /// Whether no tick may run until another state has come.
    pub(super) fn needs_state(self) -> bool {
        matches!(self, Self::Resyncing | Self::Outvoted { .. })
    }
}
