//! The ring: a match's latest states, in reused buffers, with the inputs between them. It reaches
//! back to the newest state that all agree on, so that a desync can be explained.

use std::collections::VecDeque;

use lockstride_proto::{CHECKPOINT_TICKS, TickInput, Violation, invariant};

use crate::snapshot::Snapshot;

/// Hashes are small, so they are kept for a peer that is found out long after.
const MAX_HASHES: usize = MAX_INPUTS;
/// Beyond either of these, the oldest state goes even though no newer one is agreed.
const MAX_INPUTS: usize = 64 * 1024;
const MAX_INPUT_BYTES: usize = 16 * 1024 * 1024;

/// States are named by how many ticks they have run.
pub(crate) struct Ring {
    limit_bytes: usize,
    /// Oldest first. The oldest is pinned.
    states: VecDeque<Snapshot>,
    state_bytes: usize,
    spare: Vec<Vec<u8>>,
    /// Of every tick since the oldest state.
    inputs: VecDeque<TickInput>,
    input_bytes: usize,
    hashes: VecDeque<(u64, u64)>,
    /// The newest state that is known to be everyone's.
    sound: Option<u64>,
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
    pub(crate) fn load(&mut self, state: Snapshot) {
        *self = Self { sound: Some(state.tick), ..Self::new(self.limit_bytes) };
        self.push(state);
    }

    /// An empty buffer for the next state. If the ring is full, an older state gives way.
    pub(crate) fn buffer(&mut self) -> Vec<u8> {
        let size = self.newest().map_or(0, |state| state.bytes.len());
        while self.state_bytes + size > self.limit_bytes && self.states.len() > 1 {
            // A checkpoint is the likeliest to be pinned next, and to be held by the other side.
            let is_minor = |state: &Snapshot| !state.tick.is_multiple_of(CHECKPOINT_TICKS);
            self.release(1 + self.states.range(1..).position(is_minor).unwrap_or(0));
        }
        let mut buffer = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(size + size / 16));
        buffer.clear();
        buffer
    }

    pub(crate) fn push(&mut self, state: Snapshot) {
        if self.hashes.len() == MAX_HASHES {
            self.hashes.pop_front();
        }
        self.hashes.push_back((state.tick, state.hash));
        self.state_bytes += state.bytes.len();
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

    pub(crate) fn newest(&self) -> Option<&Snapshot> {
        self.states.back()
    }

    pub(crate) fn state_at(&self, tick: u64) -> Option<&Snapshot> {
        self.state_before(Some(tick)).filter(|state| state.tick == tick)
    }

    /// The newest state that has run at most so many ticks, or else the oldest.
    pub(crate) fn state_before(&self, tick: Option<u64>) -> Option<&Snapshot> {
        self.states
            .get(self.states.partition_point(|state| Some(state.tick) <= tick).saturating_sub(1))
    }

    /// The chained hash as it stood after so many ticks, if that is known.
    pub(crate) fn hash_at(&self, tick: u64) -> Option<u64> {
        let (_, hash) = self.hashed_before(tick)?;
        (tick <= self.reached()?).then_some(hash)
    }

    /// How many ticks its newest state or input leads to.
    pub(crate) fn reached(&self) -> Option<u64> {
        let by_inputs = self.inputs.back().map(|input| input.tick + 1);
        by_inputs.max(self.hashes.back().map(|&(tick, _)| tick))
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

    pub(crate) fn check_invariants(&self) -> Result<(), Violation> {
        let ticks = self.states.iter().map(|state| state.tick);
        invariant!(ticks.is_sorted_by(|a, b| a < b), "the ring's states are out of order");
        let bytes: usize = self.states.iter().map(|state| state.bytes.len()).sum();
        invariant!(
            bytes == self.state_bytes,
            "the ring counts {} of its {bytes} bytes",
            self.state_bytes
        );
        let newest = self.newest().map(|state| (state.tick, state.hash));
        invariant!(newest == self.hashes.back().copied(), "the ring's newest hash has no state");
        invariant!(self.hashes.len() <= MAX_HASHES, "the ring has {} hashes", self.hashes.len());

        // The pinned state and the newest are held whatever they take, with the inputs between them.
        let before_newest = bytes - self.newest().map_or(0, |state| state.bytes.len());
        invariant!(
            self.states.len() <= 2 || before_newest <= self.limit_bytes,
            "the ring's states take {bytes} bytes"
        );
        let count = self.inputs.len();
        invariant!(
            self.states.len() <= 1 || count <= MAX_INPUTS && self.input_bytes <= MAX_INPUT_BYTES,
            "the ring has {count} inputs of {} bytes",
            self.input_bytes
        );

        if let (Some(first), Some(last)) = (self.inputs.front(), self.inputs.back()) {
            let (first, last) = (first.tick, last.tick);
            invariant!(
                last.checked_sub(first) == Some(count as u64 - 1),
                "the ring has {count} inputs for the ticks {first} to {last}"
            );
            let oldest = self.states.front().map_or(first, |state| state.tick);
            invariant!(first <= oldest, "the ring has no inputs from state {oldest} to {first}");
        }
        Ok(())
    }

    fn release(&mut self, index: usize) {
        if let Some(state) = self.states.remove(index) {
            self.state_bytes -= state.bytes.len();
            self.spare.push(state.bytes);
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
            ring.push(Snapshot { tick, hash: tick, bytes: snapshot });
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
    fn a_missing_input_or_a_state_out_of_order_breaks_an_invariant() {
        let (mut gapped, mut disordered) = (ring(600, 35), ring(600, 35));
        assert_eq!(gapped.check_invariants(), Ok(()));
        gapped.inputs.remove(7);
        assert!(
            gapped.check_invariants().unwrap_err().0.contains("35 inputs for the ticks 0 to 35")
        );
        disordered.states.swap(1, 2);
        assert!(disordered.check_invariants().unwrap_err().0.contains("out of order"));
    }

    #[test]
    fn inputs_do_not_pile_up_while_nothing_is_agreed() {
        let ring = ring(600, 3 * MAX_INPUTS as u64);
        assert!(ring.inputs.len() <= MAX_INPUTS && ring.hashes.len() == MAX_HASHES);
        assert_eq!(ring.inputs[0].tick, ring.states[0].tick);
    }
}
