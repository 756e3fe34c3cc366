//! Predicting during a match, held input, and commands that name what was only predicted.

use std::hash::Hash;

use lockstride_proto::{Seat, SendError};
use lockstride_session::{IdSighting, PredictionOptions};

use crate::{Game, Session};

impl<G: Game> Session<G> {
    /// Turns [prediction](crate::SessionBuilder::predict) on or off. The drawn state gets to its new
    /// place by running up to a quarter faster or slower, so nothing jumps.
    pub fn set_predicting(&mut self, is_on: bool)
    where
        G::Event: Clone + Hash,
    {
        self.simulation.options.give_cues();
        let options = PredictionOptions { is_on, ..self.played.prediction() };
        self.played.set_prediction(options).expect("its numbers are as they were");
    }

    /// Whether prediction is on.
    pub fn is_predicting(&self) -> bool {
        self.played.prediction().is_on
    }

    /// Changes the [input delay](crate::SessionBuilder::input_delay).
    pub fn set_input_delay(&mut self, ticks: u8) -> Result<(), SendError> {
        self.played
            .set_prediction(PredictionOptions { input_delay: ticks, ..self.played.prediction() })
    }

    /// Changes the [cap on the prediction's depth](crate::SessionBuilder::max_prediction).
    pub fn set_max_prediction(&mut self, ticks: u8) -> Result<(), SendError> {
        self.played.set_prediction(PredictionOptions {
            max_depth: Some(ticks),
            ..self.played.prediction()
        })
    }

    /// Says what this session's player holds now. Call it in every frame, with prediction or without.
    ///
    /// `command` sets the stick and the buttons in the state, where they stay until the next one. It
    /// is sent only when it changes, and at most once a tick, so a newer one may take its place.
    /// `buttons` has a bit for each button that is down in it. A change of such a bit always runs,
    /// and lasts a tick at least. See also [`Game::neutral`].
    pub fn hold(&mut self, command: G::Command, buttons: u64) -> Result<(), SendError> {
        self.hold_as(self.played.acting_seat()?, command, buttons)
    }

    /// The same for any of this session's seats.
    pub fn hold_as(
        &mut self,
        seat: Seat,
        command: G::Command,
        buttons: u64,
    ) -> Result<(), SendError> {
        self.played.hold(seat, self.simulation.write_command(&command)?, buttons)
    }

    /// Sends a command that names units which a player has [seen](crate::Frame::sighting).
    ///
    /// If they are still only predicted, it is sent once they are confirmed, after any commands
    /// given meanwhile. If a rollback takes them back, it never is: this returns
    /// [`SendError::Mispredicted`], or a [`Notice::Denied`](crate::Notice::Denied) follows.
    pub fn send_after(
        &mut self,
        sighting: &IdSighting,
        command: G::Command,
    ) -> Result<(), SendError> {
        self.send_after_as(self.played.acting_seat()?, sighting, command)
    }

    /// The same for any of this session's seats.
    pub fn send_after_as(
        &mut self,
        seat: Seat,
        sighting: &IdSighting,
        command: G::Command,
    ) -> Result<(), SendError> {
        self.played.send_after(sighting, seat, self.simulation.write_command(&command)?)
    }
}
