//! Journals: where they are kept, and going back into a match by one.

use std::path::PathBuf;
use std::sync::Arc;

use lockstride_session::{DiskJournals, JournalStore, Resumable, SessionError};

use super::SessionBuilder;
use crate::{Game, Session};

/// Coming back after a crash. A player's session keeps a journal of every match over a relay, until
/// that is finished or [left](Session::leave).
impl<G: Game> SessionBuilder<G> {
    /// The folder that journals are kept in; with none, the session keeps no journal. The game's
    /// newest 8 are kept there, for 7 days.
    ///
    /// The default is `LOCKSTRIDE_JOURNALS`, or else `lockstride/journals` beside the
    /// [reports](Self::report_folder). In a browser it is the page's storage.
    pub fn journal_folder(self, folder: Option<PathBuf>) -> Self {
        self.journals(folder.map(|folder| Arc::new(DiskJournals(folder)) as _))
    }

    /// The matches that can be [resumed](Self::resume), the last played first. Those that another
    /// copy of the game is playing are left out, and so are those of another version.
    ///
    /// ```
    /// use lockstride::{Game, Resumable, Session, SessionError};
    ///
    /// fn play<G: Game>(invite: &str, ask: fn(&Resumable) -> bool) -> Result<Session<G>, SessionError> {
    ///     let builder = Session::builder();
    ///     for interrupted in builder.resumable() {
    ///         if ask(&interrupted) {
    ///             return builder.resume(&interrupted);
    ///         }
    ///         builder.discard(&interrupted);
    ///     }
    ///     builder.join(invite)
    /// }
    /// ```
    pub fn resumable(&self) -> Vec<Resumable> {
        self.plan.resumable()
    }

    /// Goes back into a match, from the state and the turns in its journal. A host's relay starts
    /// again, with its old address and keys.
    ///
    /// On a game's own transport, give [`Resumable::seat_token`] to [`seat_token`](Self::seat_token)
    /// instead, and `join` or `host_on` as before.
    pub fn resume(self, interrupted: &Resumable) -> Result<Session<G>, SessionError> {
        self.open(|plan| plan.resume(interrupted))
    }

    /// Removes the journal of a match that the player doesn't want to go back to.
    pub fn discard(&self, interrupted: &Resumable) {
        self.plan.discard(interrupted);
    }

    pub(crate) fn journals(mut self, store: Option<Arc<dyn JournalStore>>) -> Self {
        self.plan.local.journal.store = store;
        self
    }
}
