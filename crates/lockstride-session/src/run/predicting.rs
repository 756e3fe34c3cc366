//! What an adapter needs of a match beyond the requests, to offer prediction and held input.

use std::ops::Range;

use lockstride_proto::{MAX_COMMAND_BYTES, QUEUED_COMMAND_BYTES, QUEUED_COMMANDS, Seat, SendError};

use super::Match;
use super::deferred::Deferred;
use crate::held::Change;
use crate::notice::Notice;
use crate::options::PredictionOptions;
use crate::predict::{Fate, IdSighting};
use crate::request::StateId;
use crate::source::Source;

impl Match {
    /// How it predicts.
    pub fn prediction(&self) -> PredictionOptions {
        self.play.prediction.options
    }

    /// Changes that. The drawn timeline gets to its new lead by running a little fast or slow.
    pub fn set_prediction(&mut self, options: PredictionOptions) -> Result<(), SendError> {
        options.check()?;
        self.play.prediction.options = options;
        if let (Source::Online(online), true) = (&mut self.source, options.is_on) {
            online.tell_of_shown_commands();
        }
        Ok(())
    }

    /// How many ticks the drawn state is ahead of the main one.
    pub fn depth(&self) -> usize {
        self.play.prediction.depth()
    }

    /// The state that is so many ticks ahead of the main one, up to [`Match::depth`].
    pub fn state_ahead(&self, ticks: usize) -> StateId {
        self.play.prediction.state_at(ticks)
    }

    /// Follows whether that state comes true.
    pub fn sighting(&self, ticks: usize) -> IdSighting {
        self.play.prediction.sighting(ticks)
    }

    /// The game can free the predicted states from this number on.
    pub fn predicted_states(&self) -> u8 {
        self.play.prediction.slots()
    }

    /// The ticks that are predicted and not confirmed. Once no more will run, it lies beyond all ticks.
    pub fn open_ticks(&self) -> Range<u64> {
        if self.error.is_some() || self.play.timeline.outcome().is_some() {
            return u64::MAX..u64::MAX;
        }
        self.tick()..self.tick() + self.depth() as u64
    }

    /// The main state was changed behind the match's back, as by a test.
    pub fn discard_prediction(&mut self) {
        self.play.prediction.discard();
    }

    /// Says what a seat holds now, as a command that sets it in the state. Only changes are sent, at
    /// most one a tick, and each change of a bit in `buttons` lasts for a tick at least.
    pub fn hold(&mut self, seat: Seat, command: Vec<u8>, buttons: u64) -> Result<(), SendError> {
        self.check_command(seat, &command)?;
        self.play.held.set(seat, Change { command, buttons, at: self.now })?;
        self.play.flush_held_unpredicted(&mut self.source);
        Ok(())
    }

    /// Sends a command once what it names is confirmed, which may be now. If that is cancelled
    /// instead, a [`Notice::Denied`] says so.
    pub fn send_after(
        &mut self,
        sighting: &IdSighting,
        seat: Seat,
        command: Vec<u8>,
    ) -> Result<(), SendError> {
        match sighting.fate() {
            Fate::Confirmed => return self.send(seat, command).map(drop),
            Fate::Cancelled => return Err(SendError::Mispredicted),
            Fate::Open => self.check_command(seat, &command)?,
        }
        let bytes = self.deferred.iter().map(|it| it.command.len()).sum::<usize>() + command.len();
        if self.deferred.len() >= QUEUED_COMMANDS || bytes > QUEUED_COMMAND_BYTES as usize {
            return Err(SendError::QueueFull);
        }
        self.deferred.push(Deferred { sighting: sighting.clone(), seat, command });
        Ok(())
    }

    pub(super) fn send_deferred(&mut self) {
        let decided = self.deferred.extract_if(.., |it| it.sighting.fate() != Fate::Open);
        for Deferred { sighting, seat, command } in decided.collect::<Vec<_>>() {
            if let Err(error) = self.send_after(&sighting, seat, command) {
                self.notices.push(Notice::denied(error));
            }
        }
    }

    /// Refuses now what could not be sent later.
    fn check_command(&self, seat: Seat, command: &[u8]) -> Result<(), SendError> {
        if self.error.is_some() || self.play.timeline.outcome().is_some() {
            Err(SendError::Ended)
        } else if self.context().is_none() {
            Err(SendError::NotStarted)
        } else if !self.local_seats().contains(seat) {
            Err(SendError::NotPlaying(seat))
        } else {
            SendError::check_size(command.len(), MAX_COMMAND_BYTES)
        }
    }
}
