//! A peer's turns: those that wait to run, and the latest, to hand back to a restarted relay.

use std::collections::VecDeque;

use super::types::TickInput;
use crate::invariant;
use crate::invariant::{Violation, Watermark};
use crate::seat::SeatSet;
use crate::text::{InvalidValue, ensure};
use crate::wire::{self, Change, Ledger, Link, PastTurn, PeerMessage, Tempo, Turn};

/// An honest relay has a peer resync long before this much waits.
const MAX_WAITING_BYTES: usize = 64 * 1024 * 1024;
/// A peer that lacks more than the tail resyncs.
const MAX_TAIL_TURNS: usize = 256;
const MAX_TAIL_BYTES: usize = 128 * 1024;

pub(super) struct TurnBuffer {
    /// After the newest turn that has come.
    received: Ledger,
    /// After the newest turn that has begun to run.
    executed: Ledger,
    /// Of that turn.
    ticks_left: u8,
    waiting: VecDeque<Waiting>,
    waiting_bytes: usize,
    /// The latest turns, which some other seat may lack.
    tail: VecDeque<PastTurn>,
    tail_bytes: usize,
    checked_received: Watermark,
    checked_executed: Watermark,
}

struct Waiting {
    turn: Turn,
    link: Link,
    tempo: Tempo,
    bytes: usize,
}

impl TurnBuffer {
    pub(super) fn new(ledger: Ledger) -> Self {
        Self {
            received: ledger.clone(),
            executed: ledger,
            ticks_left: 0,
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            tail: VecDeque::new(),
            tail_bytes: 0,
            checked_received: Watermark::default(),
            checked_executed: Watermark::default(),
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
        match self.waiting.front() {
            Some(next) if self.ticks_left == 0 => next.tempo,
            _ => self.executed.tempo,
        }
    }

    pub(super) fn receive(&mut self, bytes: Vec<u8>, tag: [u8; 8]) -> Result<&Turn, InvalidValue> {
        let turn = wire::decode(&bytes).ok_or_else(|| InvalidValue::new("a malformed turn"))?;
        self.received.check_turn(&turn)?;
        let held = size_of::<Waiting>() + bytes.len() + turn.heap_overhead();
        ensure(self.waiting_bytes + held <= MAX_WAITING_BYTES, || {
            "too many turns wait to run".into()
        })?;
        self.waiting_bytes += held;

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

    /// What a relay needs to rebuild the match.
    pub(super) fn hand_back(&self) -> impl Iterator<Item = PeerMessage> {
        let turns = self.tail.iter().rev().cloned().map(PeerMessage::PastTurn);
        std::iter::once(PeerMessage::Ledger(Box::new(self.received.clone()))).chain(turns)
    }

    pub(super) fn take_tick(&mut self) -> Option<TickInput> {
        let mut input =
            if self.ticks_left == 0 { self.begin_turn()? } else { TickInput::default() };
        input.tick = self.executed.tick - u64::from(self.ticks_left);
        input.rate = self.executed.tempo.rate;
        self.ticks_left -= 1;
        Some(input)
    }

    pub(super) fn check_invariants(&mut self) -> Result<(), Violation> {
        let Self { received, executed, waiting, tail, .. } = &*self;
        let ticks: u64 = waiting.iter().map(|next| u64::from(next.turn.ticks)).sum();
        invariant!(
            executed.turn + waiting.len() as u64 == received.turn
                && executed.tick + ticks == received.tick
                && waiting.back().map_or(executed.link, |last| last.link) == received.link,
            "a peer's waiting turns don't lead from turn {} to turn {}",
            executed.turn,
            received.turn
        );
        let bytes: usize = waiting.iter().map(|next| next.bytes).sum();
        invariant!(
            bytes == self.waiting_bytes && bytes <= MAX_WAITING_BYTES,
            "a peer's waiting turns take {bytes} bytes, and are counted as {}",
            self.waiting_bytes
        );
        let bytes: usize = tail.iter().map(|past| past.turn.len()).sum();
        invariant!(
            bytes == self.tail_bytes && bytes <= MAX_TAIL_BYTES && tail.len() <= MAX_TAIL_TURNS,
            "a peer keeps {} turns of {bytes} bytes for a rebuild",
            tail.len()
        );
        invariant!(
            tail.back()
                .is_none_or(|last| last.before.chain_after(&last.turn) == received.link.chain),
            "the turns that a peer keeps for a rebuild don't lead to its ledger"
        );
        self.checked_received.check("a peer's received turns", self.received.turn)?;
        self.checked_executed.check("a peer's executed turns", self.executed.turn)
    }

    /// Starts the next turn, and gives the seats and commands of its first tick.
    fn begin_turn(&mut self) -> Option<TickInput> {
        let Waiting { turn, link, bytes, .. } = self.waiting.pop_front()?;
        self.waiting_bytes -= bytes;
        self.executed.apply(&turn, link);
        self.ticks_left = turn.ticks;

        let mut changed = SeatSet::EMPTY;
        for change in &turn.changes {
            if let Change::Seat(seat, _) = change {
                changed.insert(*seat);
            }
        }
        let mut input = TickInput::default();
        let is_first = self.executed.turn == 1;
        for (seat, record) in self.executed.roster.iter() {
            if is_first || changed.contains(seat) {
                input.seats.push((seat, record.info.clone()));
            }
        }
        for batch in turn.batches {
            for command in batch.commands {
                input.commands.push((batch.seat, command.into_vec()));
            }
        }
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
