//! What a connection can ask a relay without entering a room.

use serde::{Deserialize, Serialize};

use super::succession::Site;
use super::turn::Tenure;
use crate::ids::{MemberId, RoomId};
use crate::keys::PublicKey;
use crate::listing::{Properties, RoomPage, check_properties};
use crate::options::Identity;
use crate::refusal::Refusal;
use crate::text::{InvalidValue, MAX_NAME_BYTES, check_text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Question {
    /// Whether the relay has this member's match, which has come as far as this term.
    /// `lead`: the relay's own player says at which other it plays.
    Where {
        room: RoomId,
        member: MemberId,
        term: u32,
        lead: Option<Site>,
    },
    Rooms(Search),
    Ping,
}

/// Asks for a page of the listed rooms that this game can join, and that have these properties.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Search {
    pub(crate) game: Identity,
    pub(crate) wanted: Properties,
    /// The last name on the page before.
    pub(crate) after: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Answer {
    /// `process` tells relays apart that share their keys. `lead`: where its own player plays the match.
    Where {
        relay: PublicKey,
        process: u64,
        whereabouts: Whereabouts,
        lead: Option<Site>,
    },
    Rooms(RoomPage),
    /// Why the relay would make no room now, if that is so.
    Pong {
        refusal: Option<Refusal>,
    },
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

impl Search {
    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        self.game.check()?;
        check_text("the room's name", self.after.as_deref().unwrap_or_default(), MAX_NAME_BYTES)?;
        check_properties(&self.wanted)
    }
}
