//! The page's storage: the profile, the journals of unfinished matches, and the replays.

use std::io;

use archers_rules::Battle;
use lockstride::{Session, SessionBuilder};

use super::recording::Recording;
use super::script::{self, beside};
use crate::platform::files::{Listed, Pending};

const PROFILE: &str = "archers.profile";
const TICKET: &str = "archers.ticket";

pub(crate) struct Storage;

/// The session storage of a tab in which the first release has left a ticket.
pub(crate) struct TicketSlot(web_sys::Storage);

impl Storage {
    pub(crate) fn of_user() -> Self {
        Self
    }

    pub(crate) fn profile(&self) -> Option<String> {
        site_storage()?.get_item(PROFILE).ok()?
    }

    /// If this fails, the player only has to type their name again.
    pub(crate) fn store_profile(&self, text: &str) {
        let _ = site_storage().map(|storage| storage.set_item(PROFILE, text));
    }

    /// Its sessions keep their journals in the page's storage.
    pub(crate) fn builder(&self) -> SessionBuilder<Battle> {
        Session::builder()
    }

    pub(crate) fn orphaned_ticket(&self) -> Option<(String, TicketSlot)> {
        let storage = web_sys::window()?.session_storage().ok()??;
        Some((storage.get_item(TICKET).ok()??, TicketSlot(storage)))
    }

    pub(crate) fn new_recording(&mut self) -> io::Result<Recording> {
        Ok(Recording::new())
    }

    /// The newest first.
    pub(crate) fn replays(&self) -> Pending<Vec<Listed<Recording>>> {
        beside(Recording::list())
    }

    /// Where replays are, in words.
    pub(crate) fn about_replays(&self) -> String {
        script::about()
    }
}

impl TicketSlot {
    pub(crate) fn discard(self) {
        // One that stays is refused by its relay, and discarded then.
        let _ = self.0.remove_item(TICKET);
    }
}

fn site_storage() -> Option<web_sys::Storage> {
    web_sys::window()?.local_storage().ok()?
}
