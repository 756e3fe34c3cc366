//! The session as a resource, and what it takes for a game to be one.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bevy_ecs::resource::Resource;
use lockstride::{DrawTime, Game, Notice, Session, SessionError};

/// A [`Game`] whose types Bevy's threads can share, and whose commands and events can be copied
/// into messages. Every such game has this trait by itself.
pub trait BevyGame:
    Game<
        Setup: Send + Sync,
        Command: Clone + Send + Sync,
        Event: Clone + Send + Sync,
        Outcome: Send + Sync,
    > + Send
    + Sync
{
}

impl<G> BevyGame for G where
    G: Game<
            Setup: Send + Sync,
            Command: Clone + Send + Sync,
            Event: Clone + Send + Sync,
            Outcome: Send + Sync,
        > + Send
        + Sync
{
}

/// The session that [`LockstridePlugin`](crate::LockstridePlugin) drives. It dereferences to the
/// [`Session`], for the state, the lobby, chat, pausing and seeking; leave
/// [`update`](Session::update) to the plugin.
///
/// While it predicts, [`frame`](Session::frame) has the state that is drawn and mirrored, and
/// [`current`](Session::current) is the confirmed one.
///
/// Insert it to play, insert another to change matches, and remove it to stop, at any time. The player
/// then keeps the seat, to [resume](lockstride::SessionBuilder::resume) the match: only
/// [`leave`](Session::leave) gives it up.
#[derive(Resource)]
pub struct ActiveSession<G: BevyGame> {
    session: Session<G>,
    /// The tick and the hash after the last update, which show a session that was swapped in place.
    left_at: Option<(u64, u64)>,
    history: History,
}

/// Names an unbroken run of ticks. In another, the same id may be another unit's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct History(u64);

impl History {
    fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Names one state of one session.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Moment {
    pub(crate) history: History,
    /// The drawn tick, which can come again with other contents after a rollback.
    tick: u64,
    rollbacks: u64,
    confirmed_hash: u64,
}

impl<G: BevyGame> ActiveSession<G> {
    /// Wraps a session from [`Session::builder`].
    pub fn new(session: Session<G>) -> Self {
        Self { session, left_at: None, history: History::new() }
    }

    /// Gives the session back.
    pub fn into_inner(self) -> Session<G> {
        self.session
    }

    /// Updates the session, and gives its error if that is new. One that has failed is updated too, as
    /// a host's relay may work within that.
    pub(crate) fn advance(&mut self, now: Duration) -> Option<SessionError> {
        let session = &mut self.session;
        let had_failed = session.error().is_some();
        let was_swapped = self.left_at != Some((session.tick(), session.hash()));
        let error = session.update(now).err();
        let has_loaded =
            session.frame().notices().iter().any(|notice| matches!(notice, Notice::Loaded { .. }));
        if was_swapped || has_loaded {
            self.history = History::new();
        }
        self.left_at = Some((session.tick(), session.hash()));
        error.filter(|_| !had_failed)
    }

    /// None without a state.
    pub(crate) fn moment(&self) -> Option<Moment> {
        let DrawTime { tick, rollbacks, .. } = self.frame().draw_time();
        self.current().map(|_| Moment {
            history: self.history,
            tick,
            rollbacks,
            confirmed_hash: self.hash(),
        })
    }
}

impl<G: BevyGame> Deref for ActiveSession<G> {
    type Target = Session<G>;

    fn deref(&self) -> &Session<G> {
        &self.session
    }
}

impl<G: BevyGame> DerefMut for ActiveSession<G> {
    fn deref_mut(&mut self) -> &mut Session<G> {
        &mut self.session
    }
}

impl<G: BevyGame> std::fmt::Debug for ActiveSession<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.session.fmt(f)
    }
}
