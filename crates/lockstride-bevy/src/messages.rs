//! The messages that go to a session and come from it. Each names its game, so that an app can
//! play several.

use std::fmt;
use std::marker::PhantomData;

use bevy_ecs::message::Message;
use lockstride::{Cue, Emitted, IdSighting, Notice, Seat, SendError, SessionError};

use crate::BevyGame;

/// Write this to send a command. It is sent once, in the next
/// [`LockstrideSystems::Send`](crate::LockstrideSystems::Send), to the session that is there then,
/// however many ticks the frame has run. If it can't be, it comes back in a [`SendFailed`].
#[derive(Message, Clone)]
#[non_exhaustive]
pub struct SendCommand<G: BevyGame> {
    /// The command.
    pub command: G::Command,
    /// The seat that it is for; none for the session's own.
    pub seat: Option<Seat>,
    pub(crate) delivery: Delivery,
}

#[derive(Clone, Debug)]
pub(crate) enum Delivery {
    Now,
    Held { buttons: u64 },
    After(IdSighting),
}

impl<G: BevyGame> SendCommand<G> {
    /// A command for the session's own seat.
    pub fn new(command: G::Command) -> Self {
        Self { command, seat: None, delivery: Delivery::Now }
    }

    /// A command for any of the session's seats, such as a bot's.
    pub fn for_seat(seat: Seat, command: G::Command) -> Self {
        Self { command, seat: Some(seat), delivery: Delivery::Now }
    }

    /// Makes it what the player [holds](lockstride::Session::hold), to be written in every frame. It is
    /// sent only when it changes. `buttons` has a bit for each button that is down in it.
    #[must_use]
    pub fn held(self, buttons: u64) -> Self {
        Self { delivery: Delivery::Held { buttons }, ..self }
    }

    /// Has it [wait](lockstride::Session::send_after) instead until the units that it names are confirmed.
    #[must_use]
    pub fn after(self, sighting: IdSighting) -> Self {
        Self { delivery: Delivery::After(sighting), ..self }
    }
}

/// A [`SendCommand`] was not sent.
#[derive(Message, Clone)]
#[non_exhaustive]
pub struct SendFailed<G: BevyGame> {
    /// What was written. Write it again to try again.
    pub unsent: SendCommand<G>,
    /// Why. With no session, it is [`SendError::NotStarted`].
    pub error: SendError,
}

/// A confirmed tick has emitted an event. A peer gets those of each tick that it runs, whichever player
/// they concern; it skips ticks when it loads a snapshot. The ticks that a repair runs again emit nothing.
#[derive(Message, Clone)]
#[non_exhaustive]
pub struct GameEvent<G: BevyGame> {
    /// The event, its tick, and whether that ran live.
    pub emitted: Emitted<G::Event>,
}

/// An event has been predicted, confirmed or cancelled. These come once the session's builder has had
/// [`predict`](lockstride::SessionBuilder::predict), even with `false`, or prediction has been switched.
#[derive(Message, Clone)]
#[non_exhaustive]
pub struct GameCue<G: BevyGame> {
    /// The event, its lasting id, and what is new of it.
    pub cue: Cue<G::Event>,
}

/// Something has happened outside the simulation, such as chat, a player leaving, a desync or a dispute.
#[derive(Message, Clone)]
pub struct SessionNotice<G: BevyGame> {
    /// What has happened.
    pub notice: Notice,
    pub(crate) game: PhantomData<G>,
}

/// The session has ended with an error. This is written once, and never for its own
/// [`leave`](lockstride::Session::leave). The resource stays, with its last state, and a host's
/// relay serves its guests until it is removed.
#[derive(Message, Clone)]
pub struct SessionFailed<G: BevyGame> {
    /// Why, in words for a player.
    pub error: SessionError,
    pub(crate) game: PhantomData<G>,
}

/// A derived `Debug` would ask for that of the game's whole state.
macro_rules! debug_fields {
    ($message:ident { $($field:ident),+ } $($bound:tt)*) => {
        impl<G: BevyGame> fmt::Debug for $message<G> $($bound)* {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($message))$(.field(stringify!($field), &self.$field))+.finish()
            }
        }
    };
}

debug_fields!(SendCommand { command, seat, delivery } where G::Command: fmt::Debug);
debug_fields!(SendFailed { unsent, error } where G::Command: fmt::Debug);
debug_fields!(GameEvent { emitted } where G::Event: fmt::Debug);
debug_fields!(GameCue { cue } where G::Event: fmt::Debug);
debug_fields!(SessionNotice { notice });
debug_fields!(SessionFailed { error });
