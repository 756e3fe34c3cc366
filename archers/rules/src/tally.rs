//! Which of a seat's commands have run.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// Bounds the state for a sender whose numbers jump about.
const MAX_RUNS: usize = 256;
/// And what listing them takes.
const MAX_LISTED: u64 = 1 << 22;

/// The sequence numbers of a seat's commands, in the order that they ran. It is state, so a peer
/// that joins late knows it too, and a command that is lost or runs twice shows.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    count: u64,
    runs: Vec<RangeInclusive<u32>>,
}

impl Clone for Tally {
    fn clone(&self) -> Self {
        Self { runs: self.runs.clone(), ..*self }
    }

    fn clone_from(&mut self, Self { count, runs }: &Self) {
        self.count = *count;
        self.runs.clone_from(runs);
    }
}

impl Tally {
    /// How many commands have run.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their numbers. The oldest are forgotten once the numbers have jumped 256 times, and all
    /// after every four million.
    pub fn sequences(&self) -> impl DoubleEndedIterator<Item = u32> + '_ {
        self.runs.iter().flat_map(RangeInclusive::clone)
    }

    /// The number that follows the last one.
    pub fn next_sequence(&self) -> u32 {
        self.runs.last().map_or(0, |run| run.end().wrapping_add(1))
    }

    /// Whether a loaded one could have come about, so that listing it takes bounded time and memory.
    pub(crate) fn is_whole(&self) -> bool {
        let length =
            |run: &RangeInclusive<u32>| u64::from(run.end().saturating_sub(*run.start())) + 1;
        self.runs.len() <= MAX_RUNS
            && self.runs.iter().map(length).sum::<u64>() <= self.count.min(MAX_LISTED)
    }

    pub(crate) fn note(&mut self, sequence: u32) {
        self.count = self.count.saturating_add(1);
        match self.runs.last_mut() {
            Some(run) if run.end().checked_add(1) == Some(sequence) => {
                *run = *run.start()..=sequence
            }
            _ => self.runs.push(sequence..=sequence),
        }
        self.runs.drain(..self.runs.len().saturating_sub(MAX_RUNS));
        if self.count.is_multiple_of(MAX_LISTED) {
            self.runs = vec![sequence..=sequence];
        }
    }
}
