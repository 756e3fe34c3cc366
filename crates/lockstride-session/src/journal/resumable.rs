//! The matches that a user's journals lead back into.

use std::fmt;
use std::time::Duration;

use lockstride_proto::{Identity, PROTOCOL_VERSION, SeatToken, SignedTicket};
use lockstride_replay::{Cover, HostRecord, RoomStage};

use super::store::JournalStore;
use crate::files::{convert, plain_name};

/// A match that this user's game has neither finished nor left, and that no running copy of the
/// game is playing. None of its texts holds a control character.
#[derive(Clone)]
pub struct Resumable {
    cover: Cover,
    token: SeatToken,
    age: Duration,
}

impl Resumable {
    /// Those of this build of a game, the last played first.
    #[doc(hidden)]
    pub fn list(store: &dyn JournalStore, game: &Identity) -> Vec<Self> {
        // A host's lobby is gone with it, unless a guest can hand it back.
        let is_gone = |cover: &Cover| cover.host.is_some() && cover.stage == RoomStage::Alone;
        let covers = store.list(&plain_name(&game.game)).into_iter().filter(|it| !is_gone(&it.0));
        let mut found: Vec<Self> =
            covers.filter_map(|(cover, age)| Self::of(cover, age, game)).collect();
        found.sort_by_key(|it| it.age);
        found
    }

    /// The one that this token leads to, even if a session has it open.
    #[doc(hidden)]
    pub fn find(store: &dyn JournalStore, game: &Identity, token: SeatToken) -> Option<Self> {
        let cover = store.open(&plain_name(&game.game), &token.journal_name()).cover()?;
        Self::of(cover, Duration::ZERO, game)
    }

    /// Removes its journal, unless a session has it open.
    #[doc(hidden)]
    pub fn remove(&self, store: &dyn JournalStore) {
        store.open(&plain_name(&self.cover.identity.game), &self.token.journal_name()).remove();
    }

    pub(super) fn of(cover: Cover, age: Duration, game: &Identity) -> Option<Self> {
        let fits = cover.protocol == PROTOCOL_VERSION
            && cover.identity == convert::store_identity(game)
            && (cover.layout == game.layout || cover.layout == 0 || game.layout == 0);
        let token = cover.token.parse().ok().filter(|_| fits)?;
        Some(Self { cover, token, age })
    }

    /// The players' names, by seat. That of a free seat is empty.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.cover.names.iter().map(String::as_str)
    }

    /// How long it had been played, to within about ten seconds.
    pub fn time_played(&self) -> Duration {
        Duration::from_secs(self.cover.tick / u64::from(self.cover.tick_rate))
    }

    /// How long ago it was last played here.
    pub fn age(&self) -> Duration {
        self.age
    }

    /// The room's invite. On a game's own transport it is the host's address, if the game has
    /// host migration.
    pub fn invite(&self) -> Option<&str> {
        self.cover.invite.as_deref()
    }

    /// The room's name, for a `Route` over a game's own transport.
    pub fn room(&self) -> &str {
        &self.cover.room
    }

    /// Whether its relay ran in this game.
    pub fn is_hosted(&self) -> bool {
        self.cover.host.is_some()
    }

    /// The token of its seats. A session that is given it goes on from the journal.
    pub fn seat_token(&self) -> SeatToken {
        self.token
    }

    #[doc(hidden)]
    pub fn ticket(&self) -> Option<SignedTicket> {
        self.cover.ticket.as_deref().map(SignedTicket::new)
    }

    #[doc(hidden)]
    pub fn host(&self) -> Option<&HostRecord> {
        self.cover.host.as_ref()
    }

    #[doc(hidden)]
    pub fn standby(&self) -> Option<&HostRecord> {
        self.cover.standby.as_ref()
    }
}

/// It leaves out the token, the invite and the keys.
impl fmt::Debug for Resumable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Resumable");
        fields.field("names", &self.cover.names).field("age", &self.age).finish_non_exhaustive()
    }
}
