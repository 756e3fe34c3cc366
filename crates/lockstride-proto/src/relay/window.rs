//! The window: a room's latest turns, bounded in bytes.

use std::collections::VecDeque;
use std::time::Duration;

use crate::wire::{Ledger, Link, PastTurn};

pub(super) struct Window {
    turns: VecDeque<Sealed>,
    /// The number of the turn after the newest.
    end: u64,
    /// The link after the newest turn.
    head: Link,
    bytes: usize,
    limit: usize,
}

pub(super) struct Sealed {
    pub(super) past: PastTurn,
    pub(super) tag: [u8; 8],
    pub(super) at: Duration,
}

impl Sealed {
    fn bytes(&self) -> usize {
        size_of::<Self>() + self.past.turn.len()
    }
}

impl Window {
    pub(super) fn new(ledger: &Ledger, limit_bytes: u32) -> Self {
        let limit = limit_bytes as usize;
        Self { turns: VecDeque::new(), end: ledger.turn, head: ledger.link, bytes: 0, limit }
    }

    pub(super) fn push(&mut self, mut turn: Vec<u8>, after: Link, at: Duration) {
        turn.shrink_to_fit();
        let sealed = Sealed { past: PastTurn { before: self.head, turn }, tag: after.tag, at };
        self.bytes += sealed.bytes();
        // The newest turn stays whatever its size, or it could never be sent.
        while self.bytes > self.limit
            && let Some(oldest) = self.turns.pop_front()
        {
            self.bytes -= oldest.bytes();
        }
        self.turns.push_back(sealed);
        (self.end, self.head) = (self.end + 1, after);
    }

    /// Adds a turn that a peer handed back, if the chain shows it to be the one before the oldest.
    pub(super) fn prepend(&mut self, past: PastTurn, at: Duration) {
        let after = self.turns.front().map_or(self.head, |oldest| oldest.past.before);
        let sealed = Sealed { past, tag: after.tag, at };
        let fits = self.bytes + sealed.bytes() <= self.limit && self.start() > 0;
        if fits && sealed.past.before.chain_after(&sealed.past.turn) == after.chain {
            self.bytes += sealed.bytes();
            self.turns.push_front(sealed);
        }
    }

    pub(super) fn start(&self) -> u64 {
        self.end - self.turns.len() as u64
    }

    pub(super) fn get(&self, turn: u64) -> Option<&Sealed> {
        self.turns.get(usize::try_from(turn.checked_sub(self.start())?).ok()?)
    }

    /// Whether a peer that has come to this turn by this chain can go on from the window. It can't
    /// if it is too far back, or has turns that a later epoch didn't keep.
    pub(super) fn continues(&self, turn: u64, chain: &[u8; 32]) -> bool {
        let head = (turn == self.end).then_some(&self.head);
        let link = self.get(turn).map(|sealed| &sealed.past.before).or(head);
        link.is_some_and(|link| link.chain == *chain)
    }
}
