//! A peer's journal: its token, its last right state and the turns since, kept so that a new process
//! can go on with the match. The peer says what to keep, and a store keeps it.

#[cfg(any(test, all(target_family = "wasm", target_os = "unknown")))]
mod browser;
mod disk;
mod memory;
mod resumable;
mod store;

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use lockstride_proto::{
    Blob, BlobInfo, Identity, JournalCursor, PROTOCOL_VERSION, Peer, PeerConfig, Recovered,
    SeatToken,
};
use lockstride_replay::{Cover, JournalBody, RoomStage};

use crate::error::SessionError;
use crate::files::{convert, plain_name};
use crate::machine::{StateMachine, machine};
use crate::notice::Notice;
use crate::switchboard::Bearings;
pub use disk::DiskJournals;
pub use memory::MemoryJournals;
pub use resumable::Resumable;
pub use store::{JOURNAL_LIFE, JournalFile, JournalStore, JournalWrite, MAX_JOURNALS};
use store::{JournalBytes, Opening, SetupChange};

/// With the time that a write takes, a crash loses less than two seconds.
const WRITE_INTERVAL: Duration = Duration::from_millis(500);
/// After a write has failed, as on a full disk.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// The page's storage.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) fn default_journals() -> Option<Arc<dyn JournalStore>> {
    Some(Arc::new(browser::BrowserJournals))
}

/// The folder `LOCKSTRIDE_JOURNALS`, or else `journals` in the state folder.
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) fn default_journals() -> Option<Arc<dyn JournalStore>> {
    let named = std::env::var_os("LOCKSTRIDE_JOURNALS").filter(|name| !name.is_empty());
    let folder = named
        .map(Into::into)
        .or_else(|| Some(lockstride_replay::state_folder()?.join("journals")))?;
    Some(Arc::new(DiskJournals(folder)))
}

/// Whether and how a session keeps a journal.
#[derive(Default)]
pub struct JournalOptions {
    /// None for no journal.
    pub store: Option<Arc<dyn JournalStore>>,

    /// Whether it is an error if another session has the token's journal open.
    pub is_exclusive: bool,
}

pub(crate) struct Journal {
    store: Arc<dyn JournalStore>,
    identity: Identity,
    bearings: Bearings,
    /// Of the journal that it has open, or last had.
    name: Option<String>,
    file: Option<Box<dyn JournalFile>>,
    stage: Stage,
    /// What the file was last begun with.
    begun: Option<(SeatToken, Option<BlobInfo>, RoomStage)>,
    cursor: JournalCursor,
    /// Whether the game has been told that writes fail.
    is_failing: bool,
}

enum Stage {
    /// An earlier process's journal is being read. The peer waits for it.
    Reading,
    /// The next write is due then.
    Resting(Duration),
    /// Once this write is done, the journal has so many turns.
    Writing {
        turns: Option<u64>,
        next_at: Duration,
    },
    Closed,
}

machine!("Journal", Stage: Reading, Resting, Writing, Closed);

/// What becomes of a journal when its session ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// There is no match to come back to.
    Remove,
    /// It is brought up to date, for a new process.
    Flush,
    /// It stays as it was last written.
    Keep,
    /// The game can't load what it held, so only its token stays.
    KeepToken,
}

impl Journal {
    /// None if the session keeps none. A spectator has nothing to come back to.
    pub(crate) fn new(
        options: JournalOptions,
        config: &PeerConfig,
    ) -> Result<Option<Self>, SessionError> {
        let Some(store) = options.store.filter(|_| config.is_referee || !config.claims.is_empty())
        else {
            return Ok(None);
        };
        let name = config.token.map(|token| token.journal_name());
        let file = name.as_ref().map(|name| store.open(&plain_name(&config.identity.game), name));
        if options.is_exclusive && file.as_ref().is_some_and(|file| file.is_taken()) {
            return Err(SessionError::Invalid("another session has resumed that match".into()));
        }
        Ok(Some(Self {
            store,
            identity: config.identity.clone(),
            bearings: Bearings::default(),
            stage: if file.is_some() { Stage::Reading } else { Stage::Resting(Duration::ZERO) },
            name,
            file,
            begun: None,
            cursor: JournalCursor::default(),
            is_failing: false,
        }))
    }

    /// The next write says where the match is now.
    pub(crate) fn set_bearings(&mut self, bearings: &Bearings) {
        self.bearings = bearings.clone();
        self.begun = None;
    }

    pub(crate) fn is_reading(&self) -> bool {
        matches!(self.stage, Stage::Reading)
    }

    /// Gives the peer what an earlier process has left. False while that is being read.
    pub(crate) fn recover(&mut self, peer: &mut Peer) -> bool {
        let (Stage::Reading, Some(file)) = (&self.stage, &mut self.file) else { return true };
        let Poll::Ready(JournalBytes { setup, journal }) = file.read() else { return false };
        let is_own = |cover: &Cover| {
            cover.room == peer.room_name()
                && Resumable::of(cover.clone(), Duration::ZERO, &self.identity).is_some()
        };
        if let Some(cover) = Cover::read(&journal).filter(is_own)
            && let JournalBody { setup: Some(setup), base, entries } =
                JournalBody::read(&setup, &journal)
        {
            peer.recover(Recovered {
                setup: Blob::new(setup),
                base: base.map(Blob::new),
                entries,
                has_started: cover.stage == RoomStage::Started,
            });
        }
        self.stage.enter(Stage::Resting(Duration::ZERO));
        true
    }

    /// Writes what is due. `token` is the peer's, with the player's own seat.
    pub(crate) fn advance(
        &mut self,
        now: Duration,
        peer: &mut Peer,
        token: Option<SeatToken>,
        notices: &mut Vec<Notice>,
    ) {
        if let (&Stage::Writing { turns, next_at }, Some(file)) = (&self.stage, &mut self.file)
            && let Poll::Ready(result) = file.poll_write(now)
        {
            peer.note_journaled(result.is_ok().then(|| turns.unwrap_or(0)));
            if turns.is_some() || result.is_err() {
                peer.set_journal_due(false);
            }
            let next_at = if result.is_ok() { next_at } else { now + RETRY_INTERVAL };
            let was_failing = std::mem::replace(&mut self.is_failing, result.is_err());
            if let Err(reason) = result {
                self.begun = None;
                notices.extend((!was_failing).then_some(Notice::JournalFailed { reason }));
            }
            self.stage.enter(Stage::Resting(next_at));
        }
        if let (&Stage::Resting(due), Some(token)) = (&self.stage, token)
            && (now >= due
                || (!self.is_failing
                    && (self.needs_opening(peer, token) || peer.is_journal_urgent(self.cursor))))
        {
            self.write(now, peer, token);
        }
    }

    /// Lets go of the journal. It can still be removed afterwards.
    pub(crate) fn close(
        &mut self,
        ending: Ending,
        now: Duration,
        peer: &mut Peer,
        token: Option<SeatToken>,
    ) {
        let is_open = matches!(self.stage, Stage::Resting(_) | Stage::Writing { .. });
        match (ending, token) {
            (Ending::Remove, _) => self.remove(),
            (Ending::Flush, Some(token)) if is_open => self.write(now, peer, token),
            (Ending::KeepToken, Some(token)) if is_open => {
                let cover = self.cover(peer, token);
                let opening =
                    cover.map(|cover| Opening { cover, setup: SetupChange::Remove, base: None });
                if let Some(file) = self.file.as_mut().filter(|_| opening.is_some()) {
                    file.write(now, JournalWrite { opening, entries: Vec::new() });
                }
            }
            _ => {}
        }
        self.file = None;
        self.stage.enter(Stage::Closed);
        peer.note_journaled(None);
    }

    fn needs_opening(&self, peer: &Peer, token: SeatToken) -> bool {
        self.begun != Some((token, peer.setup().map(Blob::info), stage_of(peer)))
            || peer.is_journal_outdated(self.cursor)
    }

    fn write(&mut self, now: Duration, peer: &mut Peer, token: SeatToken) {
        let mut opening = None;
        if self.needs_opening(peer, token) {
            // Until it is let in, there is nothing newer than what the file has.
            let Some(cover) = self.cover(peer, token) else { return };
            self.open(token);
            let info = peer.setup().map(Blob::info);
            let setup = match self.begun.replace((token, info, cover.stage)) {
                Some((earlier, stored, _)) if (earlier, stored) == (token, info) => {
                    SetupChange::Keep
                }
                _ => peer.setup().cloned().map_or(SetupChange::Remove, SetupChange::Replace),
            };
            self.cursor = JournalCursor::default();
            opening = Some(Opening { cover, setup, base: None });
        }
        let (mut entries, mut turns) = (Vec::new(), None);
        if let Some(update) = peer.journal_update(&mut self.cursor) {
            opening.iter_mut().for_each(|opening| opening.base.clone_from(&update.base));
            (entries, turns) = (update.entries, Some(update.turns));
        }
        let next_at = now + WRITE_INTERVAL;
        match self.file.as_mut().filter(|_| opening.is_some() || turns.is_some()) {
            Some(file) => {
                file.write(now, JournalWrite { opening, entries });
                self.stage.enter(Stage::Writing { turns, next_at });
            }
            None => drop(self.stage.enter(Stage::Resting(next_at))),
        }
    }

    /// A peer that has started over in a lobby has another place, and so another journal.
    fn open(&mut self, token: SeatToken) {
        let name = token.journal_name();
        if self.name.as_ref() != Some(&name) {
            self.remove();
            self.file = Some(self.store.open(&plain_name(&self.identity.game), &name));
            self.name = Some(name);
        }
    }

    fn remove(&mut self) {
        if let Some(name) = self.name.take() {
            let reopen = || self.store.open(&plain_name(&self.identity.game), &name);
            self.file.take().unwrap_or_else(reopen).remove();
        }
    }

    fn cover(&self, peer: &Peer, token: SeatToken) -> Option<Cover> {
        let room = peer.room().filter(|_| peer.was_let_in())?;
        Some(Cover {
            protocol: PROTOCOL_VERSION,
            identity: convert::store_identity(&self.identity),
            layout: self.identity.layout,
            token: token.to_string(),
            room: peer.room_name().into(),
            ticket: peer.ticket().map(|ticket| ticket.as_str().into()),
            invite: self.bearings.invite.clone(),
            host: self.bearings.host.clone(),
            standby: self.bearings.standby.clone(),
            names: room.seats().map(|seat| seat.name.clone()).collect(),
            tick: peer.newest_tick(),
            tick_rate: room.options().tick_rate,
            stage: stage_of(peer),
        })
    }
}

fn stage_of(peer: &Peer) -> RoomStage {
    match peer.room() {
        _ if peer.has_started() => RoomStage::Started,
        Some(room) if room.taken() != room.mine() => RoomStage::Lobby,
        _ => RoomStage::Alone,
    }
}
