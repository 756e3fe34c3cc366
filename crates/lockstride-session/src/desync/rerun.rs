//! Running the ticks since the last agreed state again, on a spare timeline, to see if they repeat.

use std::collections::VecDeque;
use std::time::Duration;

use lockstride_loop::Playback;
use lockstride_proto::TickInput;

use crate::error::SessionError;
use crate::request::{Request, StateId};
use crate::ring::Ring;
use crate::snapshot::Snapshot;
use crate::timeline::{Done, LoadFrom, Timeline};

/// A rerun takes about this much of each frame, or one tick.
const TIME_PER_FRAME: Duration = Duration::from_millis(6);
const MAX_TICKS_PER_FRAME: u128 = 20;

pub(super) struct Rerun {
    pub(super) checkpoint: u64,
    timeline: Timeline,
    /// The state to begin from, until the timeline has been given it.
    base: Option<Snapshot>,
    inputs: VecDeque<TickInput>,
    /// How many more ticks it may run in this frame.
    ticks_allowed: u32,
    /// The last snapshot's, for the next.
    buffer: Vec<u8>,
}

pub(super) enum RerunProgress {
    /// A request is out.
    Working,
    /// The frame has had its share.
    Resting,
    /// With the hash that it has got; none if the game has failed.
    Ended(Option<u64>),
}

impl Rerun {
    /// None if the ring no longer leads to the checkpoint.
    pub(super) fn new(ring: &Ring, agreed: Option<u64>, checkpoint: u64) -> Option<Self> {
        let base = ring.state_before(agreed.max(ring.sound()))?;
        let (end, _) = ring.hashed_before(checkpoint)?;
        (base.tick <= end).then(|| Self {
            checkpoint,
            timeline: Timeline::new(StateId::Spare),
            base: Some(base.clone()),
            inputs: ring.inputs(base.tick, end).cloned().collect(),
            ticks_allowed: 0,
            buffer: Vec::new(),
        })
    }

    pub(super) fn allow_ticks(&mut self, tick_cost: Duration) {
        let ticks = TIME_PER_FRAME.as_nanos() / tick_cost.as_nanos().max(1);
        self.ticks_allowed = ticks.clamp(1, MAX_TICKS_PER_FRAME) as u32;
    }

    /// Finishes the last request, and begins the next.
    pub(super) fn advance(&mut self, snapshot_interval: u32) -> RerunProgress {
        self.try_advance(snapshot_interval).unwrap_or(RerunProgress::Ended(None))
    }

    pub(super) fn request(&mut self) -> Option<Request<'_>> {
        self.timeline.request()
    }

    fn try_advance(&mut self, snapshot_interval: u32) -> Result<RerunProgress, SessionError> {
        if let Some(base) = self.base.take() {
            self.timeline.load(base.hash, base.bytes, LoadFrom::Match)?;
            return Ok(RerunProgress::Working);
        }
        let done = self.timeline.finish(snapshot_interval, || std::mem::take(&mut self.buffer));
        if let Some(Done::Loaded(snapshot) | Done::Stepped(_, Some(snapshot))) = done {
            self.buffer = snapshot.bytes;
            self.buffer.clear();
        }
        if self.timeline.is_busy() {
            return Ok(RerunProgress::Working);
        }
        if self.inputs.is_empty() || self.timeline.outcome().is_some() {
            return Ok(RerunProgress::Ended(Some(self.timeline.hash())));
        }
        if self.ticks_allowed > 0
            && let Some(input) = self.inputs.pop_front()
        {
            self.ticks_allowed -= 1;
            self.timeline.step(input, Playback::Seeking, false)?;
            return Ok(RerunProgress::Working);
        }
        Ok(RerunProgress::Resting)
    }
}
