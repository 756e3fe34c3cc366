//! The matches that the player has neither finished nor left, and can go back into.

use std::time::Duration;

use lockstride::Resumable;
use lockstride::net::RelayUrl;

use crate::platform::{Storage, TicketSlot};
use crate::stored::{self, Ticket};

/// An invite leads back into a match for so long. After that, a room of the same name is more likely
/// to be another match.
const SAME_MATCH: Duration = Duration::from_secs(60 * 60);

pub(crate) enum Interrupted {
    Journal(Box<Resumable>),
    /// The first release has left it.
    Ticket(Ticket, TicketSlot),
}

impl Interrupted {
    /// Those that no other window is playing, the last played first.
    pub(crate) fn list(storage: &Storage) -> Vec<Self> {
        let journals = storage.builder().resumable().into_iter();
        let ticket = storage.orphaned_ticket();
        let ticket = ticket.and_then(|(text, slot)| Some(Self::Ticket(stored::read(&text)?, slot)));
        journals.map(|it| Self::Journal(Box::new(it))).chain(ticket).collect()
    }

    /// The last that was played in this invite's room, however long ago.
    pub(crate) fn in_room(storage: &Storage, invite: &str) -> Option<Self> {
        let room = invite.parse::<RelayUrl>().ok()?;
        let is_there = |it: &Self| it.invite().parse().is_ok_and(|it: RelayUrl| it == room);
        Self::list(storage).into_iter().find(is_there)
    }

    pub(crate) fn is_recent(&self) -> bool {
        match self {
            Self::Journal(journal) => journal.age() < SAME_MATCH,
            Self::Ticket(..) => true,
        }
    }

    pub(crate) fn forget(self, storage: &Storage) {
        match self {
            Self::Journal(journal) => storage.builder().discard(&journal),
            Self::Ticket(_, slot) => slot.discard(),
        }
    }

    fn invite(&self) -> &str {
        match self {
            Self::Journal(journal) => journal.invite().unwrap_or_default(),
            Self::Ticket(ticket, _) => &ticket.invite,
        }
    }
}
