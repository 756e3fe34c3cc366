//! Which ticks have run in this process before, with the same commands. Those emit no events again.

use std::collections::VecDeque;

use crate::wire::Ledger;

/// More than any history holds.
const MAX_TURNS: usize = 128 * 1024;

#[derive(Default)]
pub(super) struct Repeats {
    /// The start of the chain after each of the latest turns that have begun to run.
    chains: VecDeque<[u8; 8]>,
    /// The number of the turn after the newest of them.
    end: u64,
    /// The ticks before this one have run.
    next_tick: u64,
}

impl Repeats {
    /// Notes that a tick runs, of the turn that has led to this ledger. Says whether it is a repeat.
    pub(super) fn note(&mut self, tick: u64, ledger: &Ledger) -> bool {
        let chain = std::array::from_fn(|i| ledger.link.chain[i]);
        let later = self.end.checked_sub(ledger.turn).map_or(usize::MAX, |it| it as usize);
        if self.chains.iter().nth_back(later) != Some(&chain) {
            // The turn is new, or takes the place of one that a rebuild didn't keep.
            if self.end + 1 != ledger.turn {
                self.chains.truncate(self.chains.len().saturating_sub(later.saturating_add(1)));
            }
            if self.chains.len() == MAX_TURNS {
                self.chains.pop_front();
            }
            self.chains.push_back(chain);
            self.end = ledger.turn;
            self.next_tick = tick;
        }
        let is_repeat = tick < self.next_tick;
        self.next_tick = self.next_tick.max(tick + 1);
        is_repeat
    }
}
