//! A session: one machine's part in a match.

mod controls;
mod frame;
mod prediction;
#[cfg(not(target_family = "wasm"))]
mod thread;

use std::time::Duration;

use lockstride_loop::{AlphaClock, FrameStats};
use lockstride_proto::{
    CommandId, Reach, Seat, SeatSet, SeatToken, SendError, Spectator, Violation,
};
use lockstride_session::{Match, SeatView, SessionError, Signature, StateId, Stats, Status};

use crate::simulation::{Options, Simulation};
use crate::{Game, Save, SessionBuilder};
pub use frame::Frame;
#[cfg(not(target_family = "wasm"))]
pub use thread::SessionThread;

/// One machine's part in a match, from the lobby to the outcome.
///
/// Call [`update`](Self::update) once a frame and draw what it returns. No method waits for the
/// network, but for a moment when a session ends. Dropping it keeps its seats, to [resume](SessionBuilder::resume)
/// the match: only [`leave`](Self::leave) gives them up.
/// It is `Send` and `Sync` if the game's types are.
///
/// ```
/// use lockstride::game_loop::{Clock, SystemClock};
/// use lockstride::{Blend, Game, Session, SessionError};
///
/// fn play<G: Game>(mut session: Session<G>, draw: fn(&G, &G, Blend)) -> Result<(), SessionError> {
///     let clock = SystemClock::new();
///     while !session.status().is_over() {
///         let frame = session.update(clock.now())?;
///         if let Some((previous, current)) = frame.states() {
///             draw(previous, current, frame.blend());
///         }
///     }
///     Ok(())
/// }
/// ```
pub struct Session<G: Game> {
    pub(crate) played: Match,
    pub(crate) simulation: Simulation<G>,
    outcome: Option<G::Outcome>,
    alpha: Option<AlphaClock>,
    now: Duration,
}

impl<G: Game> Session<G> {
    /// Starts to describe a session.
    pub fn builder() -> SessionBuilder<G> {
        SessionBuilder::new()
    }

    pub(crate) fn new(played: Match, options: Options<G>) -> Self {
        Self {
            simulation: Simulation::new(options, played.rules_revision(), played.is_replay()),
            played,
            outcome: None,
            alpha: None,
            now: Duration::ZERO,
        }
    }

    /// Sends a command for this session's own seat.
    ///
    /// If this returns an id, the command runs exactly once, on the same tick on every peer, unless
    /// the match or this session's part in it ends first. While the match is paused or the relay is
    /// away it waits, up to the [limits](crate::limits). One that serde would read back as anything
    /// else is refused.
    pub fn send(&mut self, command: G::Command) -> Result<CommandId, SendError> {
        self.send_as(self.played.acting_seat()?, command)
    }

    /// Sends a command for any of this session's seats.
    pub fn send_as(&mut self, seat: Seat, command: G::Command) -> Result<CommandId, SendError> {
        self.send_ref(seat, &command)
    }

    pub(crate) fn send_ref(
        &mut self,
        seat: Seat,
        command: &G::Command,
    ) -> Result<CommandId, SendError> {
        self.played.send(seat, self.simulation.write_command(command)?)
    }

    /// The newest confirmed state; none until the match has started here. A [`Frame`] has the one to
    /// draw, which is another while the session predicts.
    pub fn current(&self) -> Option<&G> {
        self.simulation.states.main.as_ref()
    }

    /// The setup, once it has come.
    pub fn setup(&self) -> Option<&G::Setup> {
        self.simulation.setup.as_ref()
    }

    /// How the match ended, once it has.
    pub fn outcome(&self) -> Option<&G::Outcome> {
        self.outcome.as_ref()
    }

    /// Whether the match is [disputed](crate::Notice::Disputed), so that its outcome may not be the one
    /// that the rules give. Once it is, it stays so.
    pub fn is_disputed(&self) -> bool {
        self.played.is_disputed()
    }

    /// Whether the room has a [referee](SessionBuilder::referee), whose state outranks the players'. It
    /// may be away at the moment.
    pub fn has_referee(&self) -> bool {
        self.played.has_referee()
    }

    /// The relay's signature on the match, once that is [finished](Status::Finished) and agreed or
    /// disputed. The recording has it too: see [`Replay::check_signature`](crate::Replay::check_signature).
    pub fn signature(&self) -> Option<Signature> {
        self.played.signature()
    }

    /// How many ticks the newest confirmed state has run.
    pub fn tick(&self) -> u64 {
        self.played.tick()
    }

    /// The hash of all states up to the newest. Peers at the same tick have the same one.
    pub fn hash(&self) -> u64 {
        self.played.hash()
    }

    /// What the session is doing.
    pub fn status(&self) -> Status {
        self.played.status()
    }

    /// Why it has [ended](Status::Ended), if it has.
    pub fn error(&self) -> Option<&SessionError> {
        self.played.error()
    }

    /// This session's own seat: its player's, and none of those that it has added or adopted. A
    /// spectator has none.
    pub fn seat(&self) -> Option<Seat> {
        self.played.seat()
    }

    /// All the seats that this session holds.
    pub fn local_seats(&self) -> SeatSet {
        self.played.local_seats()
    }

    /// Every seat, for a lobby or a list of players; none until the room is known.
    pub fn seats(&self) -> Vec<SeatView<G::SeatSettings>> {
        let (seats, read_settings) =
            (self.played.seats().into_iter(), self.simulation.types().read_settings);
        seats.map(|seat| seat.map(|settings| read_settings(&settings))).collect()
    }

    /// Who watches, this session included if it is one of them.
    pub fn spectators(&self) -> &[Spectator] {
        self.played.spectators()
    }

    /// This session's own figures.
    pub fn stats(&self) -> Stats {
        self.played.stats()
    }

    /// How its frames have been timed.
    pub fn frame_stats(&self) -> &FrameStats {
        self.played.frame_stats()
    }

    /// What others need to join or watch, if the room is on a network relay. Whoever has it can. It
    /// changes when the match [moves](crate::Notice::Moved), or a port is mapped.
    pub fn invite(&self) -> Option<&str> {
        self.played.invite()
    }

    /// Who can reach this session's relay, while it hosts on the network.
    pub fn reach(&self) -> Option<Reach> {
        self.played.reach()
    }

    /// Whether it plays a [fork](crate::Notice::Forked), so that the match may be going on elsewhere too.
    pub fn is_fork(&self) -> bool {
        self.played.is_fork()
    }

    /// Whether the players at its relay have one final hash, even in a fork. For the simulator.
    #[doc(hidden)]
    pub fn is_end_agreed(&self) -> bool {
        self.played.is_end_agreed()
    }

    /// What a new session needs to take this one's place after a crash, once the relay has let it
    /// in. Its journal has it too. Keep it from other players.
    pub fn seat_token(&self) -> Option<SeatToken> {
        self.played.seat_token()
    }

    /// A save of the newest state. It works in a replay, and after an error too, as when the host has quit.
    /// Half a tick is refused, and so is a state that would not load as it is.
    pub fn save(&self) -> Result<Save, SessionError> {
        self.played.check_whole()?;
        let mut snapshot = self.played.begin_snapshot();
        self.simulation.save_and_read_back(&mut snapshot)?;
        self.played.save(&snapshot).map(Save)
    }

    pub(crate) fn snapshot(&self) -> Result<Vec<u8>, SessionError> {
        let mut snapshot = self.played.begin_snapshot();
        self.simulation.save(StateId::Main, &mut snapshot).map(|()| snapshot)
    }

    /// Leaves the match for good, and removes its journal. The commands that have been sent still run, unless the relay is
    /// away or more than 128 KiB of them wait. A host hands the match on to a guest, or tells them all that it has quit.
    pub fn leave(&mut self) {
        self.played.leave();
    }

    /// Goes without leaving, as dropping it does: its seats and its journal are kept, and nobody waits
    /// for it. The commands that have been sent still run.
    pub fn disconnect(self) {}

    /// Ends as a killed process would.
    pub(crate) fn crash(mut self) {
        self.played.crash();
    }

    /// Checks what must hold of the engine between any two calls. For tests and fuzzers.
    #[doc(hidden)]
    pub fn check_invariants(&mut self) -> Result<(), Violation> {
        self.played.check_invariants()
    }
}

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Match>();
};

impl<G: Game> std::fmt::Debug for Session<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Session");
        fields
            .field("game", &G::NAME)
            .field("status", &self.status())
            .field("tick", &self.tick())
            .finish_non_exhaustive()
    }
}
