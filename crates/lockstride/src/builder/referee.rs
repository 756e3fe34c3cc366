//! Making a session its room's referee.

use super::SessionBuilder;
use crate::Game;

/// Refereeing.
impl<G: Game> SessionBuilder<G> {
    /// Makes the session its room's referee: it takes no seat, runs every tick, and its state
    /// outranks any number of players'. End with [`create`](Self::create), [`join`](Self::join),
    /// [`join_or_create`](Self::join_or_create) or `host`.
    ///
    /// On a relay that takes tickets it needs a referee's. On any other it has to make the room.
    /// Nobody waits for it, but for its word on the end.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use lockstride::game_loop::{Clock, SystemClock};
    /// use lockstride::{Game, Session, SessionError};
    ///
    /// fn referee<G: Game>(room: &str, setup: G::Setup) -> Result<Session<G>, SessionError> {
    ///     let builder = Session::builder().referee().ranked().record("match.lockstride");
    ///     let (mut session, clock) = (builder.create(room, setup)?, SystemClock::new());
    ///     while !session.update(clock.now())?.status().is_over() {
    ///         clock.sleep(Duration::from_millis(20));
    ///     }
    ///     Ok(session) // It has the `outcome` and the `signature`.
    /// }
    /// ```
    pub fn referee(mut self) -> Self {
        self.plan.is_referee = true;
        self.keep_previous(false)
    }
}
