//! What a player does in a match beside its frames, and what each kind of source makes of that.

use lockstride_proto::{
    Audience, CommandId, Control, Hope, Message, Payload, Reach, Seat, SeatToken, SendError,
    Spectator, Tempo,
};

use super::Match;
use crate::files::Signature;
use crate::origin::Origin;
use crate::source::{Seek, Source};

impl Match {
    /// The player's own seat, and none of those that it has added or adopted.
    pub fn seat(&self) -> Option<Seat> {
        self.own_seat.among(&self.source)
    }

    /// The same, or why there is none to send a command for.
    pub fn acting_seat(&self) -> Result<Seat, SendError> {
        let has_started = self.context().is_some();
        self.seat().ok_or(if has_started { SendError::NoSeat } else { SendError::NotStarted })
    }

    /// What a new process needs to take this one's place.
    pub fn seat_token(&self) -> Option<SeatToken> {
        let Source::Online(online) = &self.source else { return None };
        // With one seat there is no doubt, and the token stays as it was first stored.
        let own_seat = if self.local_seats().len() > 1 { self.seat() } else { None };
        Some(online.token()?.with_seat(own_seat))
    }

    /// What others need to join or watch, if the room is on a network relay.
    pub fn invite(&self) -> Option<&str> {
        let Source::Online(online) = &self.source else { return None };
        online.invite()
    }

    /// Who can reach the relay in this process, while that carries the match on the network.
    pub fn reach(&self) -> Option<Reach> {
        let Source::Online(online) = &self.source else { return None };
        online.reach()
    }

    /// Whether its relay has said that the players there have one final hash, even in a fork.
    pub fn is_end_agreed(&self) -> bool {
        matches!(&self.source, Source::Online(online) if online.is_end_agreed())
    }

    /// Whether the match may be going on elsewhere too.
    pub fn is_fork(&self) -> bool {
        match &self.source {
            Source::Online(online) => online.is_fork(),
            Source::Replay(replaying) => replaying.is_fork(),
            Source::Solo(_) => false,
        }
    }

    /// Whether its room has a referee.
    pub fn has_referee(&self) -> bool {
        matches!(&self.source, Source::Online(online) if online.has_referee())
    }

    /// The relay's signature on the match, once that is finished.
    pub fn signature(&self) -> Option<Signature> {
        self.source.signed_result().copied().map(Signature)
    }

    /// Who watches, in a match over a relay.
    pub fn spectators(&self) -> &[Spectator] {
        let Source::Online(online) = &self.source else { return &[] };
        online.spectators()
    }

    /// Queues a command.
    pub fn send(&mut self, seat: Seat, command: Vec<u8>) -> Result<CommandId, SendError> {
        match &mut self.source {
            Source::Solo(solo) => solo.send(seat, command),
            Source::Online(online) => {
                let tick = self.play.prediction.hoped_tick(self.play.timeline.tick());
                online.send(seat, command, Hope { tick, is_spaced: false }, self.now)
            }
            Source::Replay(_) => Err(SendError::NoSeat),
        }
    }

    /// Gives up a seat, after the commands already sent for it.
    pub fn resign(&mut self, seat: Seat) -> Result<(), SendError> {
        match &mut self.source {
            Source::Solo(solo) => solo.resign(seat),
            Source::Online(online) => online.send_with(|peer| peer.resign(seat)),
            Source::Replay(_) => Err(SendError::NoSeat),
        }
    }

    /// Asks for something outside the simulation.
    pub fn control(&mut self, control: Control) -> Result<(), SendError> {
        if let Control::Speed(percent) = control {
            Tempo::check_speed(percent)?;
        }
        self.check_alive()?;
        match &mut self.source {
            Source::Solo(solo) => solo.control(control),
            Source::Online(online) => online.send_with(|peer| peer.control(control))?,
            Source::Replay(replaying) => replaying.control(control),
        }
        Ok(())
    }

    /// Sends a line of chat, or a message of the game's own.
    pub fn say(&mut self, to: Audience, payload: Payload) -> Result<(), SendError> {
        self.control(Control::Say(Message::new(self.seat(), to, payload)?))
    }

    /// In the lobby: replaces the setup.
    pub fn set_setup(&mut self, origin: &Origin) -> Result<(), SendError> {
        let Source::Online(online) = &mut self.source else {
            return Err(SendError::Invalid("this match has no lobby".into()));
        };
        online.send_with(|peer| peer.set_setup(origin.blob().clone()))
    }

    /// In the lobby: agrees to start, or takes that back.
    pub fn set_ready(&mut self, ready: bool) {
        if let Some(peer) = self.source.peer() {
            peer.set_ready(ready);
        }
    }

    /// Runs one tick and pauses.
    pub fn single_step(&mut self) -> Result<(), SendError> {
        match &mut self.source {
            Source::Solo(solo) => solo.single_step(),
            Source::Replay(replaying) => replaying.single_step(),
            Source::Online(_) => {
                return Err(SendError::Invalid(
                    "a match with other players can't be stepped".into(),
                ));
            }
        }
        Ok(())
    }

    /// In a replay: goes to the state that has run so many ticks.
    pub fn seek(&mut self, tick: u64, way: Seek) -> Result<(), SendError> {
        self.check_alive()?;
        let Source::Replay(replaying) = &mut self.source else {
            return Err(SendError::Invalid("only a replay can seek".into()));
        };
        replaying.seek(tick, way);
        Ok(())
    }

    fn check_alive(&self) -> Result<(), SendError> {
        if self.error.is_some() { Err(SendError::Ended) } else { Ok(()) }
    }
}
