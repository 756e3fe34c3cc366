//! Whether a peer that has a state gets the turns that follow from it.

use std::time::Duration;

use crate::state::State;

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
    /// The relay's turns don't lead on from its state, so it fetches another. Its own is sound,
    /// so it tries that again on the next connection.
    Resyncing,
    /// Its state has lost a vote. It fetches another, on so many more connections that find none.
    Outvoted { tries_left: u8 },
}

pub(super) enum Event {
    Asked,
    Accepted,
    ToldToResync,
    LostVote,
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
            (_, Event::ToldToResync) if !self.needs_state() => {
                (Self::Resyncing, "the turns don't lead on from its state")
            }
            (_, Event::LostVote) if !self.needs_state() => {
                (Self::Outvoted { tries_left: OUTVOTED_TRIES }, "its hash has lost a vote")
            }
            (_, Event::StateLoaded) => (Self::Unsubscribed, "a state has come"),
            (Self::Resyncing, Event::Welcomed) => (Self::Unsubscribed, "it has a new connection"),
            (Self::Outvoted { tries_left }, Event::NoDonor) if tries_left > 1 => {
                (Self::Outvoted { tries_left: tries_left - 1 }, "there is no donor")
            }
            (Self::Outvoted { .. }, Event::NoDonor) => {
                (Self::Resyncing, "with no other state left, a wrong one is better than none")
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
