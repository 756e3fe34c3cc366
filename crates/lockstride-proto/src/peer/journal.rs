//! A peer's turns: those that wait to run, and the latest, to hand back to a restarted relay.

use std::collections::VecDeque;

use super::TickInput;
use crate::text::{InvalidValue, ensure};
use crate::wire::{self, Change, Ledger, Link, PastTurn, Request, Tempo, Turn};

/// An honest relay has a peer take a snapshot long before this much waits.
const MAX_WAITING_BYTES: usize = 64 * 1024 * 1024;
/// A peer that lacks more than the tail takes a snapshot.
const MAX_TAIL_TURNS: usize = 256;
const MAX_TAIL_BYTES: usize = 128 * 1024;

pub(super) struct Journal {
    /// After the newest turn that has come.
    received: Ledger,
    /// After the newest turn that has begun to run.
    executed: Ledger,
    ticks_left: u8,
    waiting: VecDeque<Waiting>,
    waiting_bytes: usize,
    tail: VecDeque<PastTurn>,
    tail_bytes: usize,
}

struct Waiting {
    turn: Turn,
    link: Link,
    tempo: Tempo,
    bytes: usize,
}

impl Journal {
    pub(super) fn new(ledger: Ledger) -> Self {
        Self {
            received: ledger.clone(),
            executed: ledger,
            ticks_left: 0,
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            tail: VecDeque::new(),
            tail_bytes: 0,
        }
    }

    pub(super) fn received(&self) -> &Ledger {
        &self.received
    }

    pub(super) fn executed(&self) -> &Ledger {
        &self.executed
    }

    /// The ledger that goes with the state, if that is between two turns.
    pub(super) fn boundary(&self) -> Option<&Ledger> {
        (self.ticks_left == 0).then_some(&self.executed)
    }

    pub(super) fn ticks_ready(&self) -> u64 {
        self.received.tick - self.executed.tick + u64::from(self.ticks_left)
    }

    pub(super) fn next_tempo(&self) -> Tempo {
        let next = self.waiting.front().filter(|_| self.ticks_left == 0);
        next.map_or(self.executed.tempo, |waiting| waiting.tempo)
    }

    pub(super) fn receive(&mut self, bytes: Vec<u8>, tag: [u8; 8]) -> Result<&Turn, InvalidValue> {
        let turn = wire::decode(&bytes).ok_or_else(|| InvalidValue::new("a malformed turn"))?;
        self.received.check_turn(&turn)?;
        let held = size_of::<Waiting>() + bytes.len() + turn.heap_overhead();
        self.waiting_bytes += held;
        ensure(self.waiting_bytes <= MAX_WAITING_BYTES, || "too many turns wait to run".into())?;

        let before = self.received.link;
        let link = Link { chain: before.chain_after(&bytes), tag };
        self.received.apply(&turn, link);
        self.tail_bytes += bytes.len();
        self.tail.push_back(PastTurn { before, turn: bytes });
        self.trim_tail(MAX_TAIL_TURNS);
        self.waiting.push_back(Waiting { turn, link, tempo: self.received.tempo, bytes: held });
        Ok(&self.waiting[self.waiting.len() - 1].turn)
    }

    /// Every seat has received this many turns, so none will need them from this peer.
    pub(super) fn note_stable(&mut self, turns: u64) {
        let unstable = self.received.turn.saturating_sub(turns);
        self.trim_tail(usize::try_from(unstable).unwrap_or(usize::MAX));
    }

    pub(super) fn hand_back(&self) -> impl Iterator<Item = Request> {
        let turns = self.tail.iter().rev().cloned().map(Request::PastTurn);
        std::iter::once(Request::Ledger(Box::new(self.received.clone()))).chain(turns)
    }

    pub(super) fn take_tick(&mut self) -> Option<TickInput> {
        let mut input = TickInput::default();
        if self.ticks_left == 0 {
            let Waiting { turn, link, bytes, .. } = self.waiting.pop_front()?;
            self.waiting_bytes -= bytes;
            self.executed.apply(&turn, link);
            self.ticks_left = turn.ticks;
            let is_first = self.executed.turn == 1;
            let has_changed = |seat| {
                turn.changes
                    .iter()
                    .any(|change| matches!(change, Change::Seat(at, _) if *at == seat))
            };
            if is_first || !turn.changes.is_empty() {
                let seats =
                    self.executed.roster.iter().filter(|&(seat, _)| is_first || has_changed(seat));
                input.seats = seats.map(|(seat, record)| (seat, record.info.clone())).collect();
            }
            for batch in turn.batches {
                input
                    .commands
                    .extend(batch.commands.into_iter().map(|bytes| (batch.seat, bytes.into_vec())));
            }
        }
        input.tick = self.executed.tick - u64::from(self.ticks_left);
        input.rate = self.executed.tempo.rate;
        self.ticks_left -= 1;
        Some(input)
    }

    fn trim_tail(&mut self, turns: usize) {
        while (self.tail.len() > turns || self.tail_bytes > MAX_TAIL_BYTES)
            && let Some(oldest) = self.tail.pop_front()
        {
            self.tail_bytes -= oldest.turn.len();
        }
    }
}
