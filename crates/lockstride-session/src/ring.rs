//! The ring: a match's latest states, in reused buffers, with the inputs between them. It reaches
//! back to the newest state that all agree on, so that a desync can be explained.

use std::collections::VecDeque;

use lockstride_proto::{CHECKPOINT_TICKS, TickInput};

/// Hashes are small, so they are kept for a peer that is found out long after.
const MAX_HASHES: usize = 8192;
/// Beyond either of these, the oldest state goes even though no newer one is agreed.
const MAX_INPUTS: usize = 16 * 1024;
const MAX_INPUT_BYTES: usize = 16 * 1024 * 1024;

/// States are named by how many ticks they have run.
pub(crate) struct Ring {
    limit_bytes: usize,
    /// Oldest first. The oldest is pinned.
    states: VecDeque<State>,
    state_bytes: usize,
    spare: Vec<Vec<u8>>,
    /// Of every tick since the oldest state.
    inputs: VecDeque<TickInput>,
    input_bytes: usize,
    hashes: VecDeque<(u64, u64)>,
    /// The newest state that is known to be everyone's.
    sound: Option<u64>,
}

pub(crate) struct State {
    pub(crate) tick: u64,
    pub(crate) hash: u64,
    pub(crate) snapshot: Vec<u8>,
}

impl Ring {
    pub(crate) fn new(limit_bytes: usize) -> Self {
        Self {
            limit_bytes,
            states: VecDeque::new(),
            state_bytes: 0,
            spare: Vec::new(),
            inputs: VecDeque::new(),
            input_bytes: 0,
            hashes: VecDeque::new(),
            sound: None,
        }
    }

    /// Gives all that it holds, and starts afresh.
    pub(crate) fn take(&mut self) -> Self {
        self.spare.clear();
        std::mem::replace(self, Self::new(self.limit_bytes))
    }

    /// Starts afresh from a state that others vouch for.
    pub(crate) fn load(&mut self, state: State) {
        *self = Self { sound: Some(state.tick), ..Self::new(self.limit_bytes) };
        self.push(state);
    }

    /// An empty buffer for the next state. If the ring is full, an older state gives way.
    pub(crate) fn buffer(&mut self) -> Vec<u8> {
        let size = self.newest().map_or(0, |state| state.snapshot.len());
        while self.state_bytes + size > self.limit_bytes && self.states.len() > 1 {
            // A checkpoint is the likeliest to be pinned next, and to be held by the other side.
            let is_minor = |state: &State| !state.tick.is_multiple_of(CHECKPOINT_TICKS);
            self.release(1 + self.states.range(1..).position(is_minor).unwrap_or(0));
        }
        let mut buffer = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(size + size / 16));
        buffer.clear();
        buffer
    }

    pub(crate) fn push(&mut self, state: State) {
        if self.hashes.len() == MAX_HASHES {
            self.hashes.pop_front();
        }
        self.hashes.push_back((state.tick, state.hash));
        self.state_bytes += state.snapshot.len();
        self.states.push_back(state);
    }

    pub(crate) fn push_input(&mut self, input: TickInput) {
        self.input_bytes += bytes_of(&input);
        self.inputs.push_back(input);
        while (self.inputs.len() > MAX_INPUTS || self.input_bytes > MAX_INPUT_BYTES)
            && self.states.len() > 1
        {
            self.release(0);
        }
    }

    /// Lets go of all before the newest state that has run at most so many ticks.
    pub(crate) fn settle(&mut self, tick: u64) {
        self.sound = self.sound.max(Some(tick));
        while self.states.get(1).is_some_and(|next| next.tick <= tick) {
            self.release(0);
        }
    }

    pub(crate) fn sound(&self) -> Option<u64> {
        self.sound
    }

    pub(crate) fn newest(&self) -> Option<&State> {
        self.states.back()
    }

    pub(crate) fn state_at(&self, tick: u64) -> Option<&State> {
        self.state_before(Some(tick)).filter(|state| state.tick == tick)
    }

    /// The newest state that has run at most so many ticks, or else the oldest.
    pub(crate) fn state_before(&self, tick: Option<u64>) -> Option<&State> {
        self.states
            .get(self.states.partition_point(|state| Some(state.tick) <= tick).saturating_sub(1))
    }

    /// The chained hash as it stood after so many ticks, if that is known.
    pub(crate) fn hash_at(&self, tick: u64) -> Option<u64> {
        let (_, hash) = self.hashed_before(tick)?;
        let reached = self.inputs.back().map_or(0, |input| input.tick + 1);
        (tick <= reached.max(self.hashes.back()?.0)).then_some(hash)
    }

    /// The newest state that was hashed and has run at most so many ticks, with its hash.
    pub(crate) fn hashed_before(&self, tick: u64) -> Option<(u64, u64)> {
        let index = self.hashes.partition_point(|&(at, _)| at <= tick).checked_sub(1)?;
        Some(self.hashes[index])
    }

    /// The states that were hashed, oldest first, each with its hash.
    pub(crate) fn hashes(&self) -> impl Iterator<Item = (u64, u64)> {
        self.hashes.iter().copied()
    }

    /// The inputs that lead from one state to another.
    pub(crate) fn inputs(&self, from: u64, to: u64) -> impl Iterator<Item = &TickInput> {
        self.inputs.iter().filter(move |input| (from..to).contains(&input.tick))
    }

    fn release(&mut self, index: usize) {
        if let Some(state) = self.states.remove(index) {
            self.state_bytes -= state.snapshot.len();
            self.spare.push(state.snapshot);
        }
        let oldest = self.states.front().map_or(0, |state| state.tick);
        while let Some(input) = self.inputs.pop_front_if(|input| input.tick < oldest) {
            self.input_bytes -= bytes_of(&input);
        }
    }
}

fn bytes_of(input: &TickInput) -> usize {
    input.commands.iter().map(|command| size_of_val(command) + command.1.len()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ring(limit_bytes: usize, ticks: u64) -> Ring {
        let mut ring = Ring::new(limit_bytes);
        for tick in 0..=ticks {
            let mut snapshot = ring.buffer();
            snapshot.resize(100, 0);
            ring.push(State { tick, hash: tick, snapshot });
            ring.push_input(TickInput { tick, ..TickInput::default() });
        }
        ring
    }

    fn held(ring: &Ring) -> Vec<u64> {
        ring.states.iter().map(|state| state.tick).collect()
    }

    #[test]
    fn a_full_ring_keeps_the_pinned_state_the_checkpoints_and_the_newest() {
        assert_eq!(held(&ring(600, 35)), [0, 10, 20, 30, 34, 35]);
        assert_eq!(held(&ring(0, 35)), [0, 35]);
    }

    #[test]
    fn settling_pins_the_newest_agreed_state_and_its_buffers_are_reused() {
        let mut ring = ring(600, 35);
        ring.settle(25);
        assert_eq!(held(&ring), [20, 30, 34, 35]);
        assert_eq!(ring.inputs(0, 99).next().unwrap().tick, 20);
        assert_eq!((ring.spare.len(), ring.hash_at(3), ring.hash_at(37)), (2, Some(3), None));
    }

    #[test]
    fn inputs_do_not_pile_up_while_nothing_is_agreed() {
        let ring = ring(600, 3 * MAX_INPUTS as u64);
        assert!(ring.inputs.len() <= MAX_INPUTS && ring.hashes.len() == MAX_HASHES);
        assert_eq!(ring.inputs[0].tick, ring.states[0].tick);
    }
}
