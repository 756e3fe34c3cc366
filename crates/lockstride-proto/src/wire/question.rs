//! What a connection can ask a relay without entering a room.

use serde::{Deserialize, Serialize};

use super::succession::Site;
use super::turn::Tenure;
use crate::ids::{MemberId, RoomId};
use crate::keys::PublicKey;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Question {
    /// Whether the relay has this member's match, which has come as far as this term.
    /// `lead`: the relay's own player says at which other it plays.
    Where { room: RoomId, member: MemberId, term: u32, lead: Option<Site> },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Answer {
    /// `process` tells relays apart that share their keys. `lead`: where its own player plays the match.
    Where { relay: PublicKey, process: u64, whereabouts: Whereabouts, lead: Option<Site> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Whereabouts {
    /// The relay doesn't have the match, and won't take it.
    Unwilling,
    /// It would take it. So many other players wait there for that.
    Gathering(u8),
    /// It has the match; with no tenure, one that has never had a charter.
    Open(Option<Tenure>),
    Over,
}
