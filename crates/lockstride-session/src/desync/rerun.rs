//! Running the ticks since the last agreed state again, on a spare copy, to see if they repeat.

use std::collections::VecDeque;

use lockstride_loop::Playback;
use lockstride_proto::TickInput;
use lockstride_state::snapshot;

use crate::ring::Ring;
use crate::{Context, Request, Step};

pub(crate) struct Rerun {
    pub(crate) checkpoint: u64,
    /// How many more ticks it may run in this frame.
    pub(crate) ticks_allowed: u32,
    snapshot_interval: u32,
    expected_hash: u64,
    hash: u64,
    context: Context,
    /// The first state's game part; later, each state that is hashed.
    buffer: Vec<u8>,
    inputs: VecDeque<TickInput>,
    stage: Stage,
}

/// What the spare copy was last asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Fresh,
    Load,
    Step,
    Save,
    /// Nothing, as the frame has had its share.
    Rest,
}

impl Rerun {
    /// None if the ring no longer leads to the checkpoint.
    pub(crate) fn new(
        ring: &Ring,
        (agreed, checkpoint): (Option<u64>, u64),
        snapshot_interval: u32,
    ) -> Option<Self> {
        let base = ring.state_before(agreed.max(ring.sound()))?;
        let (end, expected_hash) = ring.hashed_before(checkpoint)?;
        let (context, game) = Context::split(&base.snapshot).ok().filter(|_| base.tick <= end)?;
        Some(Self {
            checkpoint,
            ticks_allowed: 0,
            snapshot_interval,
            expected_hash,
            hash: base.hash,
            context,
            buffer: game.to_vec(),
            inputs: ring.inputs(base.tick, end).cloned().collect(),
            stage: Stage::Fresh,
        })
    }

    /// Finishes what was last asked for. At the end, says whether the hash has repeated.
    pub(crate) fn advance(&mut self) -> Option<bool> {
        match self.stage {
            Stage::Fresh => {
                self.stage = Stage::Load;
                return None;
            }
            Stage::Load | Stage::Rest => {}
            Stage::Step => {
                self.inputs.pop_front();
                self.context.end_tick();
                if self.context.is_hashed(self.snapshot_interval) {
                    self.stage = Stage::Save;
                    self.buffer.clear();
                    self.context.write(&mut self.buffer);
                    return None;
                }
            }
            Stage::Save => self.hash = snapshot::chain(self.hash, snapshot::hash(&self.buffer)),
        }
        let input = self.inputs.front_mut().filter(|_| self.context.outcome().is_none());
        let Some(input) = input else { return Some(self.hash == self.expected_hash) };
        self.stage = Stage::Rest;
        if let Some(left) = self.ticks_allowed.checked_sub(1) {
            (self.ticks_allowed, self.stage) = (left, Stage::Step);
            return self.context.begin_tick(input).err().map(|_| false);
        }
        None
    }

    pub(crate) fn is_resting(&self) -> bool {
        self.stage == Stage::Rest
    }

    pub(crate) fn request(&mut self) -> Option<Request<'_>> {
        match self.stage {
            Stage::Fresh | Stage::Rest => None,
            Stage::Load => Some(Request::Load(&self.buffer)),
            Stage::Step => Some(Request::Step(Step {
                input: self.inputs.front()?,
                context: &mut self.context,
                playback: Playback::Seeking,
                is_drawn: false,
            })),
            Stage::Save => Some(Request::Save(&mut self.buffer)),
        }
    }
}
