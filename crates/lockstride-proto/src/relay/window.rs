//! The window: a room's latest turns, bounded in bytes.

use std::collections::VecDeque;
use std::time::Duration;

use crate::invariant;
use crate::invariant::Violation;
use crate::wire::{Ledger, Link, PastTurn};

/// Counting a full window at every check would take most of a long test's time.
const RECOUNT_TURNS: u64 = 100;

pub(super) struct Window {
    turns: VecDeque<Sealed>,
    /// The number of the turn after the newest.
    end: u64,
    /// The link after the newest turn.
    head: Link,
    bytes: usize,
    limit: usize,
    /// The chain has been checked up to this turn.
    checked_end: u64,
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
        Self {
            turns: VecDeque::new(),
            end: ledger.turn,
            head: ledger.link,
            bytes: 0,
            limit,
            checked_end: 0,
        }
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
        self.end += 1;
        self.head = after;
    }

    /// Adds a turn that a peer handed back, if the chain shows it to be the one before the oldest.
    pub(super) fn prepend(&mut self, past: PastTurn, at: Duration) {
        let Some(after) = self.link_before(self.start()) else { return };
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
        self.link_before(turn).is_some_and(|link| link.chain == *chain)
    }

    pub(super) fn link_before(&self, turn: u64) -> Option<Link> {
        if turn == self.end { Some(self.head) } else { Some(self.get(turn)?.past.before) }
    }

    pub(super) fn check_invariants(&mut self, ledger: &Ledger) -> Result<(), Violation> {
        invariant!(
            self.end == ledger.turn && self.head == ledger.link && self.end >= self.checked_end,
            "the window ends at turn {}, and the ledger at turn {}",
            self.end,
            ledger.turn
        );
        for turn in self.checked_end.max(self.start())..self.end {
            let led_to =
                self.get(turn).map(|it| (it.past.before.chain_after(&it.past.turn), it.tag));
            let next = self.link_before(turn + 1).map(|link| (link.chain, link.tag));
            invariant!(led_to == next, "turn {turn} doesn't lead to the next");
        }
        if self.checked_end / RECOUNT_TURNS != self.end / RECOUNT_TURNS {
            let bytes: usize = self.turns.iter().map(Sealed::bytes).sum();
            invariant!(bytes == self.bytes, "the window's bytes are miscounted");
        }
        self.checked_end = self.end;
        let Self { bytes, limit, .. } = *self;
        invariant!(
            bytes <= limit || self.turns.len() == 1,
            "the window holds {bytes} bytes, and its limit is {limit}"
        );
        Ok(())
    }
}
