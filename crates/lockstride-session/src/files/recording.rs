//! Recording a match as it goes: what goes into the file, and when it is handed to the writer.

use std::collections::VecDeque;
use std::io::Write;
use std::time::Duration;

use lockstride_proto::{Violation, invariant};
use lockstride_replay::{
    DisputeRecord, Draft, MessageRecord, Recorder, SignatureRecord, TickRecord,
};

use crate::machine::{StateMachine, machine};

/// A crash loses at most this much real time or a second of game time, plus what is being written.
const FLUSH_INTERVAL: Duration = Duration::from_secs(1);
/// A seek runs at most this many ticks.
const KEYFRAME_TICKS: u64 = 600;
/// The newest of the lobby's messages are kept until there is a file to put them in.
const MAX_EARLY_MESSAGES: usize = 256;

/// Its errors are in words for a player.
pub(super) struct Recording {
    recorder: Recorder,
    stage: Stage,
    has_keyframes: bool,
    flushed_at: Duration,
}

enum Stage {
    /// The match has no state here yet.
    Waiting { messages: VecDeque<MessageRecord> },
    Writing {
        draft: Draft,
        /// Of the newest state that playback can begin at.
        entry_tick: u64,
        is_flush_due: bool,
    },
}

machine!("Recording", Stage: Waiting, Writing);

impl Recording {
    pub(super) fn new(sink: Box<dyn Write + Send>, has_keyframes: bool) -> Result<Self, String> {
        Ok(Self {
            recorder: Recorder::new(sink)?,
            stage: Stage::Waiting { messages: VecDeque::new() },
            has_keyframes,
            flushed_at: Duration::ZERO,
        })
    }

    pub(super) fn is_waiting(&self) -> bool {
        matches!(self.stage, Stage::Waiting { .. })
    }

    /// Begins the file, whose first state has run so many ticks.
    pub(super) fn begin(&mut self, tick: u64, mut draft: Draft) {
        let Stage::Waiting { messages } = &mut self.stage else { return };
        for message in messages.drain(..) {
            draft.message(&MessageRecord { tick, ..message });
        }
        self.stage.enter(Stage::Writing { draft, entry_tick: tick, is_flush_due: false });
    }

    /// Has a state of this tick added, which playback can begin at.
    pub(super) fn add_entry(&mut self, tick: u64, add: impl FnOnce(&mut Draft)) {
        if let Stage::Writing { draft, entry_tick, is_flush_due } = &mut self.stage {
            add(draft);
            *entry_tick = tick;
            *is_flush_due = true;
        }
    }

    /// Takes back what follows the state of this tick, or the first state's hash and all after.
    pub(super) fn rewind(&mut self, tick: Option<u64>) {
        if let Stage::Writing { draft, entry_tick, .. } = &mut self.stage {
            draft.rewind(tick);
            if Some(*entry_tick) > tick {
                *entry_tick = entry_tick.saturating_sub(KEYFRAME_TICKS);
            }
        }
    }

    pub(super) fn add_dispute(&mut self, dispute: &DisputeRecord) {
        if let Stage::Writing { draft, is_flush_due, .. } = &mut self.stage {
            draft.dispute(dispute);
            *is_flush_due = true;
        }
    }

    pub(super) fn add_signature(&mut self, signature: &SignatureRecord) {
        if let Stage::Writing { draft, .. } = &mut self.stage {
            draft.signature(signature);
        }
    }

    pub(super) fn set_fork(&mut self, is_fork: bool) {
        if let Stage::Writing { draft, is_flush_due, .. } = &mut self.stage {
            draft.fork(is_fork);
            *is_flush_due = true;
        }
    }

    /// Whether the next state that is hashed would be too late for a keyframe.
    pub(super) fn wants_keyframe(&self, tick: u64, snapshot_interval: u32) -> bool {
        let Stage::Writing { entry_tick, .. } = self.stage else { return false };
        self.has_keyframes && tick + u64::from(snapshot_interval) > entry_tick + KEYFRAME_TICKS
    }

    pub(super) fn add_tick(&mut self, tick: &TickRecord) {
        if let Stage::Writing { draft, is_flush_due, .. } = &mut self.stage {
            draft.tick(tick);
            *is_flush_due |= draft.open_ticks() >= tick.tick_rate;
        }
    }

    pub(super) fn add_message(&mut self, message: MessageRecord) {
        match &mut self.stage {
            Stage::Writing { draft, .. } => draft.message(&message),
            Stage::Waiting { messages } => {
                if messages.len() == MAX_EARLY_MESSAGES {
                    messages.pop_front();
                }
                messages.push_back(message);
            }
        }
    }

    pub(super) fn flush_if_due(&mut self, now: Duration) -> Result<(), String> {
        let Stage::Writing { is_flush_due, .. } = &mut self.stage else { return Ok(()) };
        if std::mem::take(is_flush_due) || now.abs_diff(self.flushed_at) >= FLUSH_INTERVAL {
            self.flushed_at = now;
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), String> {
        match &mut self.stage {
            Stage::Writing { draft, .. } => self.recorder.write(draft),
            Stage::Waiting { .. } => Ok(()),
        }
    }

    /// Ends the file, and waits until it is written.
    pub(super) fn close(mut self, outcome: Option<&[u8]>) -> Result<(), String> {
        if let Stage::Writing { draft, .. } = &mut self.stage {
            draft.end(outcome);
        }
        self.cut_off()
    }

    /// Waits until all is written, and leaves the file without an end.
    pub(super) fn cut_off(mut self) -> Result<(), String> {
        self.flush()?;
        self.recorder.close()
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        if let Stage::Waiting { messages } = &self.stage {
            let count = messages.len();
            invariant!(count <= MAX_EARLY_MESSAGES, "{count} messages wait for the recording");
        }
        Ok(())
    }
}
