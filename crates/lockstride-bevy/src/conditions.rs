//! Run conditions. None needs a session to be there.

use bevy_ecs::prelude::*;
use lockstride::Status;

use crate::{ActiveSession, BevyGame};

/// True while the session is in a room whose match has not started.
pub fn in_lobby<G: BevyGame>() -> impl SystemCondition<()> {
    IntoSystem::into_system(|session: Option<Res<ActiveSession<G>>>| {
        session.is_some_and(|session| session.status() == Status::Lobby)
    })
}

/// True from the first state until the match has an outcome or the session is over, through pauses
/// and stalls. It holds for a spectator and a replay too, which have no seat to send from.
pub fn in_match<G: BevyGame>() -> impl SystemCondition<()> {
    IntoSystem::into_system(|session: Option<Res<ActiveSession<G>>>| {
        session.is_some_and(|session| {
            session.current().is_some()
                && session.outcome().is_none()
                && !session.status().is_over()
        })
    })
}

/// True if there is a state, and it is another than when this condition last ran: after a tick, be it
/// predicted or confirmed, a rollback, a load or a change of sessions. For work that needn't be done
/// every frame, such as health bars.
pub fn state_changed<G: BevyGame>() -> impl SystemCondition<()> {
    let mut seen = None;
    IntoSystem::into_system(move |session: Option<Res<ActiveSession<G>>>| {
        let moment = session.and_then(|session| session.moment());
        std::mem::replace(&mut seen, moment) != moment && moment.is_some()
    })
}
