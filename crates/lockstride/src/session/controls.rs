//! What a session does outside the simulation: the lobby, chat, pausing and the owner's powers.

use lockstride_proto::{Audience, Control, Payload, Seat, SendError, SpectatorId, Target};
use lockstride_session::Seek;

use crate::{Game, SeatClaim, Session, SessionBuilder};

/// Requests to the relay, which a solo match and a replay carry out themselves where they apply.
/// One that isn't carried out comes back as a [`Notice::Denied`](crate::Notice::Denied). Together
/// they are limited to 10 a second, or 40 at once.
impl<G: Game> Session<G> {
    /// In the lobby: agrees to start, or takes that back. After it has been false once, a new setup
    /// makes it false again.
    pub fn set_ready(&mut self, ready: bool) {
        self.played.set_ready(ready);
    }

    /// In the lobby: changes the name and the settings of one of this session's seats.
    pub fn set_player(
        &mut self,
        seat: Seat,
        name: &str,
        settings: G::SeatSettings,
    ) -> Result<(), SendError> {
        self.played
            .control(Control::Describe(SeatClaim::new(name).at(seat).settings(settings).encode()?))
    }

    /// The owner, in the lobby: replaces the setup, which is then sent to everyone. A room that was
    /// to resume a save starts afresh.
    pub fn set_setup(&mut self, setup: &G::Setup) -> Result<(), SendError> {
        let origin = SessionBuilder::<G>::origin(setup)
            .map_err(|error| SendError::Invalid(error.to_string()))?;
        self.played.set_setup(&origin)
    }

    /// The owner: starts the match with the seats that are taken, if the others are all ready.
    pub fn start(&mut self) -> Result<(), SendError> {
        self.played.control(Control::Start)
    }

    /// The owner: throws out this seat's peer, with all its seats. For a seat that the owner has
    /// adopted, that is the dropped player who could take it back.
    pub fn kick(&mut self, seat: Seat) -> Result<(), SendError> {
        self.played.control(Control::Kick(Target::Seat(seat)))
    }

    /// The owner: [kicks](Self::kick), and shuts that peer's address out of the room. Other players
    /// who already have seats stay, whatever their address.
    pub fn ban(&mut self, seat: Seat) -> Result<(), SendError> {
        self.played.control(Control::Ban(Target::Seat(seat)))
    }

    /// The owner: throws out one of the [spectators](Self::spectators).
    pub fn kick_spectator(&mut self, spectator: SpectatorId) -> Result<(), SendError> {
        self.played.control(Control::Kick(Target::Spectator(spectator)))
    }

    /// The owner: the same, and shuts its address out as [`ban`](Self::ban) does.
    pub fn ban_spectator(&mut self, spectator: SpectatorId) -> Result<(), SendError> {
        self.played.control(Control::Ban(Target::Spectator(spectator)))
    }

    /// The owner: takes over a seat that is open or whose player is gone, to run a bot on it with
    /// [`send_as`](Self::send_as). A dropped player who comes back takes it again, and the commands
    /// that were still on their way for it don't run.
    pub fn adopt(&mut self, seat: Seat) -> Result<(), SendError> {
        self.played.control(Control::Adopt(seat))
    }

    /// Gives up one of this session's seats, after the commands already sent for it. The session
    /// goes on watching.
    pub fn resign(&mut self, seat: Seat) -> Result<(), SendError> {
        self.played.resign(seat)
    }

    /// Pauses the match, on the same tick for everyone, within the player's
    /// [budget](SessionBuilder::pause_budget).
    pub fn pause(&mut self) -> Result<(), SendError> {
        self.played.control(Control::Pause(true))
    }

    /// Ends a pause.
    pub fn resume(&mut self) -> Result<(), SendError> {
        self.played.control(Control::Pause(false))
    }

    /// In a solo match or a replay: pauses, and has the next [`update`](Self::update) run one tick.
    pub fn single_step(&mut self) -> Result<(), SendError> {
        self.played.single_step()
    }

    /// In a replay: goes to the state that has run so many ticks, or to the nearest that it has, from
    /// the keyframe before it. The [status](crate::Status::Seeking) tells when the next updates are there.
    pub fn seek(&mut self, tick: u64) -> Result<(), SendError> {
        self.go_to(tick, Seek::ByKeyframes)
    }

    /// Verifies a replay up to there: runs every tick from its first, and checks every hash. A gap or a
    /// dispute on the way ends the session with [`SessionError::Gap`](crate::SessionError::Gap) or
    /// [`SessionError::Disputed`](crate::SessionError::Disputed).
    pub fn play_to(&mut self, tick: u64) -> Result<(), SendError> {
        self.go_to(tick, Seek::ByEveryTick)
    }

    /// The owner: sets the speed, from 10 to 800 percent.
    pub fn set_speed(&mut self, percent: u32) -> Result<(), SendError> {
        self.played.control(Control::Speed(percent))
    }

    /// Sends a line of chat: up to 1,024 bytes, without control characters.
    pub fn chat(&mut self, to: Audience, text: &str) -> Result<(), SendError> {
        self.played.say(to, Payload::Chat(text.into()))
    }

    /// Sends up to 1,024 bytes that the game gives meaning to, such as a ping on the map. They
    /// arrive outside the simulation, so they must not affect it.
    pub fn send_message(&mut self, to: Audience, bytes: &[u8]) -> Result<(), SendError> {
        self.played.say(to, Payload::Data(bytes.into()))
    }

    fn go_to(&mut self, tick: u64, way: Seek) -> Result<(), SendError> {
        self.played.seek(tick, way)?;
        self.simulation.events.rewind(0);
        Ok(())
    }
}
