//! A peer's turns: those that wait to run, and those that have run and may be needed again, to go
//! back to an earlier state or for a peer or a relay that lacks them.

use std::collections::VecDeque;

use super::types::{Guess, TickInput};
use crate::invariant;
use crate::invariant::Violation;
use crate::seat::{Seat, SeatSet};
use crate::text::{InvalidValue, ensure};
use crate::wire::{
    self, Batch, Change, Holder, Ledger, Link, PastTurn, PeerMessage, Tempo, Transcript, Turn,
};

/// An honest relay has a peer resync long before this much waits.
const MAX_WAITING_BYTES: usize = 64 * 1024 * 1024;
/// The tail is what a restarted relay is handed. A peer that lacks more asks another for it.
const MAX_TAIL_TURNS: u64 = 256;
const MAX_TAIL_BYTES: usize = 128 * 1024;
/// Counting all turns at every check would take most of a long test's time.
const RECOUNT_TURNS: u64 = 100;

pub(super) struct TurnBuffer {
    /// After the newest turn that has come.
    received: Ledger,
    /// After the newest turn that has begun to run.
    executed: Ledger,
    /// Of that turn.
    ticks_left: u8,
    /// Of the ticks that have been taken.
    transcript: Transcript,
    /// Its commands that have yet to run, each with its tick.
    batches: VecDeque<(u64, Batch)>,
    /// They end with the newest.
    kept: VecDeque<Kept>,
    /// What those before and from `executed` take.
    past_bytes: usize,
    waiting_bytes: usize,
    /// Every seat has received this many turns.
    stable: u64,
    recounted_at: u64,
}

struct Kept {
    past: PastTurn,
    tempo: Tempo,
    ticks: u8,
}

impl Kept {
    fn bytes(&self) -> usize {
        size_of::<Self>() + self.past.turn.len()
    }
}

impl TurnBuffer {
    pub(super) fn new(ledger: Ledger) -> Self {
        Self {
            transcript: ledger.transcript(),
            received: ledger.clone(),
            executed: ledger,
            ticks_left: 0,
            batches: VecDeque::new(),
            kept: VecDeque::new(),
            past_bytes: 0,
            waiting_bytes: 0,
            stable: 0,
            recounted_at: 0,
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

    pub(super) fn transcript(&self) -> Transcript {
        self.transcript
    }

    /// The number of the next tick to run.
    pub(super) fn next_tick(&self) -> u64 {
        self.executed.tick - u64::from(self.ticks_left)
    }

    pub(super) fn ticks_ready(&self) -> u64 {
        self.received.tick - self.next_tick()
    }

    pub(super) fn next_tempo(&self) -> Tempo {
        match self.get(self.executed.turn) {
            Some(next) if self.ticks_left == 0 => next.tempo,
            _ => self.executed.tempo,
        }
    }

    /// The memory that the turns take which have run.
    pub(super) fn past_bytes(&self) -> usize {
        self.past_bytes
    }

    pub(super) fn receive(&mut self, bytes: Vec<u8>, tag: [u8; 8]) -> Result<Turn, InvalidValue> {
        ensure(self.waiting_bytes + bytes.len() <= MAX_WAITING_BYTES, || {
            "too many turns wait to run".into()
        })?;
        let before = self.received.link;
        let turn = self.received.follow(&bytes, tag)?;
        let kept = Kept {
            past: PastTurn { before, turn: bytes },
            tempo: self.received.tempo,
            ticks: turn.ticks,
        };
        self.waiting_bytes += kept.bytes();
        self.kept.push_back(kept);
        Ok(turn)
    }

    pub(super) fn take_tick(&mut self) -> Option<TickInput> {
        let mut input =
            if self.ticks_left == 0 { self.begin_turn()? } else { TickInput::default() };
        input.tick = self.next_tick();
        input.rate = self.executed.tempo.rate;
        while let Some((_, batch)) = self.batches.pop_front_if(|(tick, _)| *tick == input.tick) {
            input.commands.extend(batch.commands.into_iter().map(|it| (batch.seat, it.into_vec())));
        }
        let seats = input.seats.iter().map(|(seat, info)| (*seat, info));
        self.transcript.add_tick(
            input.rate,
            seats,
            input.commands.iter().map(|(seat, it)| (*seat, &it[..])),
        );
        self.ticks_left -= 1;
        Some(input)
    }

    /// A tick that has come and has not been taken, as [`Self::take_tick`] will give it.
    pub(super) fn peek(&self, tick: u64, me: Holder) -> Guess {
        let mut guess = Guess::default();
        guess.input.tick = tick;
        guess.input.rate = self.executed.tempo.rate;
        let add = |guess: &mut Guess, batch: &Batch| {
            guess.input.commands.extend(batch.commands.iter().map(|it| (batch.seat, it.to_vec())));
            if self.received.roster.holder(batch.seat) == Some(me) {
                guess.note_own(batch.seat, batch.next_sequence);
            }
        };
        self.batches.iter().filter(|it| it.0 == tick).for_each(|it| add(&mut guess, &it.1));
        let mut first = self.executed.tick;
        for kept in (self.executed.turn..self.received.turn).flat_map(|turn| self.get(turn)) {
            let Some(offset) = tick.checked_sub(first) else { break };
            first += u64::from(kept.ticks);
            if tick < first {
                let turn: Turn =
                    wire::decode(&kept.past.turn).expect("it was decoded when it came");
                guess.input.rate = kept.tempo.rate;
                for change in turn.changes.iter().filter(|_| offset == 0) {
                    if let Change::Seat(seat, record) = change {
                        guess.input.seats.push((*seat, record.info.clone()));
                    }
                }
                let batches = turn.into_batches().filter(|it| u64::from(it.0) == offset);
                batches.for_each(|it| add(&mut guess, &it.1));
            }
        }
        guess
    }

    /// The length of the newest turn.
    pub(super) fn newest_ticks(&self) -> u8 {
        self.kept.back().map_or(1, |kept| kept.ticks)
    }

    /// The sequence number after this process's last input for a seat that has been taken to run.
    pub(super) fn next_to_run(&self, seat: Seat, me: Holder) -> u64 {
        let is_mine = self.executed.roster.holder(seat) == Some(me);
        let later = self.batches.iter().filter(|(_, batch)| is_mine && batch.seat == seat);
        let later: usize = later.map(|(_, batch)| batch.commands.len()).sum();
        self.executed.next_sequence(seat, me).saturating_sub(later as u64)
    }

    /// Has the ticks from this one on run again. `base` is a ledger among the turns that are kept,
    /// and no later than the tick.
    pub(super) fn go_back(&mut self, base: &Ledger, tick: u64) {
        let again: usize =
            (base.turn..self.executed.turn).flat_map(|it| self.get(it)).map(Kept::bytes).sum();
        self.past_bytes -= again;
        self.waiting_bytes += again;
        self.executed = base.clone();
        self.transcript = base.transcript();
        self.ticks_left = 0;
        self.batches.clear();
        while self.next_tick() < tick && self.take_tick().is_some() {}
    }

    /// The ledger before this turn, which is `base` or a later one that has come.
    pub(super) fn ledger_before(&self, base: &Ledger, turn: u64) -> Ledger {
        let mut ledger = base.clone();
        for (bytes, tag) in self.since(base.turn).take((turn - base.turn) as usize) {
            ledger.follow(bytes, tag).expect("it was followed when it came");
        }
        ledger
    }

    /// Forgets the turns from this ledger on. None of them may have run.
    pub(super) fn cut_off(&mut self, ledger: Ledger) {
        for _ in ledger.turn..self.received.turn {
            self.waiting_bytes -= self.kept.pop_back().expect("it is kept").bytes();
        }
        self.received = ledger;
    }

    /// Whether the turns that are kept pass through this point of a chain.
    pub(super) fn passes(&self, turn: u64, chain: &[u8; 32]) -> bool {
        self.link_before(turn).is_some_and(|link| link.chain == *chain)
    }

    /// Each turn from this one on, with its tag.
    pub(super) fn since(&self, turn: u64) -> impl Iterator<Item = (&[u8], [u8; 8])> {
        (turn..self.received.turn).map_while(|turn| {
            Some((&self.get(turn)?.past.turn[..], self.link_before(turn + 1)?.tag))
        })
    }

    pub(super) fn note_stable(&mut self, turns: u64) {
        self.stable = turns;
    }

    /// Forgets the turns before this one, but for the tail.
    pub(super) fn forget_before(&mut self, turn: u64) {
        let first = turn.min(self.received.turn - self.tail(self.stable).count() as u64);
        while self.first_turn() < first
            && let Some(oldest) = self.kept.pop_front()
        {
            self.past_bytes -= oldest.bytes();
        }
    }

    /// The newest ledger, and the turns since this one or since the stable ones.
    pub(super) fn hand_back(&self, since: u64) -> impl Iterator<Item = PeerMessage> {
        let turns = self.tail(since.min(self.stable)).cloned().map(PeerMessage::PastTurn);
        std::iter::once(PeerMessage::Ledger(Box::new(self.received.clone()))).chain(turns)
    }

    /// `base`: the oldest turn that has to be kept.
    pub(super) fn check_invariants(&mut self, base: &Ledger) -> Result<(), Violation> {
        let Self { received, executed, .. } = &*self;
        let is_passed = |ledger: &Ledger| self.link_before(ledger.turn) == Some(ledger.link);
        invariant!(
            is_passed(base) && is_passed(executed) && base.turn <= executed.turn,
            "a peer's turns don't lead from turn {} by turn {} to turn {}",
            base.turn,
            executed.turn,
            received.turn
        );
        invariant!(
            base.turn - self.first_turn() <= MAX_TAIL_TURNS,
            "a peer keeps {} turns for a rebuild",
            base.turn - self.first_turn()
        );
        if self.recounted_at != received.turn / RECOUNT_TURNS {
            let bytes = |turns: std::ops::Range<u64>| -> usize {
                turns.flat_map(|turn| self.get(turn)).map(Kept::bytes).sum()
            };
            invariant!(
                bytes(self.first_turn()..executed.turn) == self.past_bytes
                    && bytes(executed.turn..received.turn) == self.waiting_bytes,
                "the bytes of a peer's turns are miscounted"
            );
            self.recounted_at = received.turn / RECOUNT_TURNS;
        }
        Ok(())
    }

    /// Starts the next turn, and gives the seats of its first tick.
    fn begin_turn(&mut self) -> Option<TickInput> {
        let kept = self.get(self.executed.turn)?;
        let turn: Turn = wire::decode(&kept.past.turn).expect("it was decoded when it came");
        let (bytes, link) = (kept.bytes(), self.link_before(self.executed.turn + 1)?);
        self.waiting_bytes -= bytes;
        self.past_bytes += bytes;
        let first = self.executed.tick;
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
        self.batches
            .extend(turn.into_batches().map(|(offset, it)| (first + u64::from(offset), it)));
        Some(input)
    }

    /// The latest of the turns since this one, newest first.
    fn tail(&self, since: u64) -> impl Iterator<Item = &PastTurn> {
        let unstable = self.received.turn.saturating_sub(since).min(MAX_TAIL_TURNS);
        let mut bytes = 0;
        self.kept.iter().rev().take(unstable as usize).map(|kept| &kept.past).take_while(
            move |past| {
                bytes += past.turn.len();
                bytes <= MAX_TAIL_BYTES
            },
        )
    }

    fn first_turn(&self) -> u64 {
        self.received.turn - self.kept.len() as u64
    }

    fn get(&self, turn: u64) -> Option<&Kept> {
        self.kept.get(usize::try_from(turn.checked_sub(self.first_turn())?).ok()?)
    }

    fn link_before(&self, turn: u64) -> Option<Link> {
        if turn == self.received.turn {
            Some(self.received.link)
        } else {
            Some(self.get(turn)?.past.before)
        }
    }
}
