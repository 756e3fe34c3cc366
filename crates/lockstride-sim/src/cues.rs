//! Checks what a peer's view is told of its events.

use std::collections::BTreeMap;

use lockstride::{CueId, CueStage, Frame};

use crate::{Event, Tally};

/// Follows one process's cues, frame by frame.
#[derive(Default)]
pub(crate) struct CueCheck {
    /// Predicted, and neither confirmed nor cancelled yet.
    open: BTreeMap<CueId, Event>,
    newest: Option<CueId>,
    pub(crate) cancelled: u64,
    /// The first promise that was broken.
    pub(crate) breach: Option<String>,
}

impl CueCheck {
    /// For the process that takes another's place.
    pub(crate) fn after(last: &mut Self) -> Self {
        Self { cancelled: last.cancelled, breach: last.breach.take(), ..Self::default() }
    }

    pub(crate) fn follow(&mut self, frame: Frame<'_, Tally>) {
        if self.breach.is_none() {
            self.breach = self.check(frame).err();
        }
    }

    fn check(&mut self, frame: Frame<'_, Tally>) -> Result<(), String> {
        for cue in frame.cues() {
            let is_right = if cue.is_new() {
                self.newest.replace(cue.id) < Some(cue.id)
            } else {
                self.open.remove(&cue.id) == Some(cue.event)
            };
            if !is_right {
                return Err(format!("{cue:?} doesn't follow from the cues before it"));
            }
            if cue.stage == CueStage::Predicted {
                self.open.insert(cue.id, cue.event);
            }
            self.cancelled += u64::from(cue.stage == CueStage::Cancelled);
        }
        let certain = frame.cues().iter().filter(|cue| cue.is_certain());
        if !certain
            .map(|cue| (cue.tick, cue.event))
            .eq(frame.events().map(|it| (it.tick, it.event)))
        {
            return Err(format!("{:?} are not the confirmed events", frame.cues()));
        }
        match self.open.first_key_value() {
            Some(open) if frame.status().is_over() => Err(format!("{open:?} was never settled")),
            _ => Ok(()),
        }
    }
}
