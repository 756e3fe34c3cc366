//! The plugin that updates a session and sends its commands.

use std::fmt;
use std::marker::PhantomData;

use bevy_app::{App, Plugin, PostUpdate, PreUpdate};
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use lockstride::{SendError, Session};

use crate::messages::Delivery;
use crate::{
    ActiveSession, BevyGame, GameCue, GameEvent, SendCommand, SendFailed, SessionFailed,
    SessionNotice,
};

/// Drives the [`ActiveSession`] of a game, whenever there is one.
///
/// It follows `Time<Real>`, so the app needs Bevy's `TimePlugin`, which `DefaultPlugins` and
/// `MinimalPlugins` have. Pausing or scaling `Time<Virtual>` doesn't touch the match: ask the
/// session to [`pause`](lockstride::Session::pause) or
/// [`set_speed`](lockstride::Session::set_speed).
pub struct LockstridePlugin<G>(PhantomData<fn() -> G>);

/// Where the plugins' systems run. `Update` lies between them, so a system there sees this frame's
/// state, and its commands leave in this frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LockstrideSystems {
    /// In `PreUpdate`: runs the ticks that are due, and writes their events, the cues and the notices.
    Advance,
    /// In `PreUpdate`, after that: spawns, despawns and moves the units' entities.
    Mirror,
    /// In `PostUpdate`: sends each [`SendCommand`].
    Send,
}

impl<G: BevyGame> Plugin for LockstridePlugin<G> {
    fn build(&self, app: &mut App) {
        app.add_message::<SendCommand<G>>()
            .add_message::<SendFailed<G>>()
            .add_message::<GameEvent<G>>()
            .add_message::<GameCue<G>>()
            .add_message::<SessionNotice<G>>()
            .add_message::<SessionFailed<G>>()
            .configure_sets(PreUpdate, LockstrideSystems::Advance.before(LockstrideSystems::Mirror))
            .add_systems(PreUpdate, advance::<G>.in_set(LockstrideSystems::Advance))
            .add_systems(PostUpdate, send::<G>.in_set(LockstrideSystems::Send));
    }

    fn finish(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<Time<Real>>(),
            "LockstridePlugin needs Bevy's TimePlugin"
        );
    }
}

fn advance<G: BevyGame>(
    session: Option<ResMut<ActiveSession<G>>>,
    time: Res<Time<Real>>,
    mut events: MessageWriter<GameEvent<G>>,
    mut cues: MessageWriter<GameCue<G>>,
    mut notices: MessageWriter<SessionNotice<G>>,
    mut failures: MessageWriter<SessionFailed<G>>,
) {
    let Some(mut session) = session else { return };
    let error = session.advance(time.elapsed());
    // The frame that fails may still have run ticks, and say why it failed.
    let (frame, game) = (session.frame(), PhantomData);
    events.write_batch(frame.events().map(|emitted| GameEvent { emitted: emitted.clone() }));
    cues.write_batch(frame.cues().iter().map(|cue| GameCue { cue: cue.clone() }));
    notices
        .write_batch(frame.notices().iter().cloned().map(|notice| SessionNotice { notice, game }));
    failures.write_batch(error.map(|error| SessionFailed { error, game }));
}

fn send<G: BevyGame>(
    mut session: Option<ResMut<ActiveSession<G>>>,
    mut commands: MessageReader<SendCommand<G>>,
    mut failures: MessageWriter<SendFailed<G>>,
) {
    for message in commands.read() {
        let sent = session
            .as_mut()
            .map_or(Err(SendError::NotStarted), |session| deliver(session, message));
        if let Err(error) = sent {
            failures.write(SendFailed { unsent: message.clone(), error });
        }
    }
}

fn deliver<G: BevyGame>(
    session: &mut Session<G>,
    message: &SendCommand<G>,
) -> Result<(), SendError> {
    let command = message.command.clone();
    match (&message.delivery, message.seat) {
        (Delivery::Now, None) => session.send(command).map(drop),
        (Delivery::Now, Some(seat)) => session.send_as(seat, command).map(drop),
        (&Delivery::Held { buttons }, None) => session.hold(command, buttons),
        (&Delivery::Held { buttons }, Some(seat)) => session.hold_as(seat, command, buttons),
        (Delivery::After(sighting), None) => session.send_after(sighting, command),
        (Delivery::After(sighting), Some(seat)) => session.send_after_as(seat, sighting, command),
    }
}

impl<G> Default for LockstridePlugin<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<G> fmt::Debug for LockstridePlugin<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LockstridePlugin")
    }
}
