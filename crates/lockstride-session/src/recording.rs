//! Recording a match as it goes: what goes into the file, and when it is handed to the writer.

use std::io::Write;
use std::time::Duration;

use lockstride_proto::{Message, TickInput};
use lockstride_replay::{Draft, Recorder};

use crate::SessionError;

/// A crash loses at most this much real time or a second of game time, plus what is being written.
const FLUSH_INTERVAL: Duration = Duration::from_secs(1);
/// A seek runs at most this many ticks.
const KEYFRAME_TICKS: u64 = 600;
/// The newest of the lobby's messages are kept until there is a file to put them in.
const MAX_EARLY_MESSAGES: usize = 256;

pub(crate) struct Recording {
    recorder: Recorder,
    /// None until the match has a state here.
    draft: Option<Draft>,
    early_messages: Vec<Message>,
    has_keyframes: bool,
    keyframe_tick: u64,
    flushed_at: Duration,
    is_due: bool,
}

impl Recording {
    pub(crate) fn new(
        sink: Box<dyn Write + Send>,
        has_keyframes: bool,
    ) -> Result<Self, SessionError> {
        Ok(Self {
            recorder: Recorder::new(sink).map_err(SessionError::Recording)?,
            draft: None,
            early_messages: Vec::new(),
            has_keyframes,
            keyframe_tick: 0,
            flushed_at: Duration::ZERO,
            is_due: false,
        })
    }

    pub(crate) fn has_draft(&self) -> bool {
        self.draft.is_some()
    }

    pub(crate) fn begin(&mut self, tick: u64, mut draft: Draft) {
        self.early_messages.drain(..).for_each(|message| draft.message(tick, &message));
        self.draft = Some(draft);
    }

    /// Has a state of this tick added, which playback can start from.
    pub(crate) fn add_state(&mut self, tick: u64, add: impl FnOnce(&mut Draft)) {
        if let Some(draft) = &mut self.draft {
            add(draft);
        }
        (self.keyframe_tick, self.is_due) = (tick, true);
    }

    /// Whether the next state that is hashed would be too late for a keyframe.
    pub(crate) fn wants_keyframe(&self, tick: u64, snapshot_interval: u32) -> bool {
        self.has_keyframes
            && tick + u64::from(snapshot_interval) > self.keyframe_tick + KEYFRAME_TICKS
    }

    pub(crate) fn add_tick(&mut self, input: &TickInput, hash: Option<u64>) {
        if let Some(draft) = &mut self.draft {
            draft.tick(input, hash);
            self.is_due |= draft.open_ticks() >= input.rate;
        }
    }

    pub(crate) fn add_message(&mut self, tick: u64, message: Message) {
        match &mut self.draft {
            Some(draft) => draft.message(tick, &message),
            None => {
                self.early_messages.push(message);
                self.early_messages
                    .drain(..self.early_messages.len().saturating_sub(MAX_EARLY_MESSAGES));
            }
        }
    }

    pub(crate) fn flush(&mut self, now: Duration) -> Result<(), String> {
        let is_due =
            std::mem::take(&mut self.is_due) || now.abs_diff(self.flushed_at) >= FLUSH_INTERVAL;
        let Some(draft) = self.draft.as_mut().filter(|_| is_due) else { return Ok(()) };
        self.flushed_at = now;
        self.recorder.write(draft)
    }

    /// Ends the file, and waits until it is written.
    pub(crate) fn close(mut self, outcome: Option<&[u8]>) -> Result<(), String> {
        if let Some(draft) = &mut self.draft {
            draft.end(outcome);
            self.recorder.write(draft)?;
        }
        self.recorder.close()
    }
}
