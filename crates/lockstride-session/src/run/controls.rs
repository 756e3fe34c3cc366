//! What a player does in a match beside its frames, and the seat that it does so for.

use lockstride_proto::{Audience, Control, Message, Payload, Seat, SeatToken, SendError, Tempo};

use super::Match;
use crate::Seek;

impl Match {
    /// The player's own seat, and none of those that it has added or adopted.
    pub fn seat(&self) -> Option<Seat> {
        self.own_seat.among(self.source.local_seats())
    }

    /// The same, or why there is none to send a command for.
    pub fn acting_seat(&self) -> Result<Seat, SendError> {
        let has_started = self.context.is_some();
        self.seat().ok_or(if has_started { SendError::NoSeat } else { SendError::NotStarted })
    }

    /// What a new process needs to take this one's place.
    pub fn seat_token(&self) -> Option<SeatToken> {
        // With one seat there is no doubt, and the token stays as it was first stored.
        let has_several = self.source.local_seats().iter().nth(1).is_some();
        Some(self.source.token()?.with_seat(self.seat().filter(|_| has_several)))
    }

    /// What others need to join or watch, if the room is on a network relay.
    pub fn invite(&self) -> Option<&str> {
        self.invite.as_deref()
    }

    /// Asks for something outside the simulation.
    pub fn control(&mut self, control: Control) -> Result<(), SendError> {
        if let Control::Speed(percent) = control {
            Tempo::check_speed(percent)?;
        }
        self.check_alive()?;
        self.source.control(control)
    }

    /// Sends a line of chat, or a message of the game's own.
    pub fn say(&mut self, to: Audience, payload: Payload) -> Result<(), SendError> {
        self.control(Control::Say(Message::new(self.seat(), to, payload)?))
    }

    /// In a replay: goes to the state that has run so many ticks.
    pub fn seek(&mut self, tick: u64, way: Seek) -> Result<(), SendError> {
        self.check_alive()?;
        self.source.seek(tick, way)
    }

    fn check_alive(&self) -> Result<(), SendError> {
        if self.error.is_some() { Err(SendError::Ended) } else { Ok(()) }
    }
}
