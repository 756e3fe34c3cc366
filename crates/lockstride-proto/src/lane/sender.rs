//! A lane's sending half: decides which bytes go into the next datagram.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use super::format::{ACK_DELAY, ACK_SPAN, Ack, MAX_PAYLOAD_BYTES, MAX_WINDOW_BYTES, Malformed};
use super::path::Path;
use crate::invariant;
use crate::invariant::{Violation, Watermark};

/// An echo this soon after a datagram is cheaper than a deeper jitter buffer.
const ECHO_INTERVAL: Duration = Duration::from_millis(15);
const MIN_WINDOW_BYTES: u64 = 2 * MAX_PAYLOAD_BYTES;
const FIRST_WINDOW_BYTES: u64 = 4 * MAX_PAYLOAD_BYTES;
/// Bounds the bookkeeping for an end that has stopped answering.
const MAX_PIECES: usize = 192;
const MAX_REMEMBERED_DATAGRAMS: usize = 512;
/// A datagram counts for the loss rate once this many later ones are known of, so that
/// reordering isn't taken for loss.
const LOSS_COUNTING_AGE: u64 = 8;
/// So little is repeated until it is acknowledged, however often it has gone, against bursts.
const CHEAP_BYTES: u64 = 96;
const MAX_PROBE_DOUBLINGS: u32 = 3;
/// Beyond two round trips, so long without an acknowledged byte is more than a loss or two.
const STUCK_TIME: Duration = Duration::from_millis(250);

/// How soon and how surely a frame is to arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    /// It rides with the next datagram.
    Idle,
    /// One of a steady flow: sent at once unless the link is narrow, and echoed if it is lossy.
    Steady,
    /// Nothing may follow it for a while: sent at once, and echoed.
    Pressing,
}

/// The bytes that one datagram carried for the first time.
#[derive(Clone, Debug)]
struct Piece {
    range: Range<u64>,
    delivered: bool,
    sends: u32,
    last_datagram: u64,
    last_sent: Duration,
}

#[derive(Clone, Debug)]
pub(super) struct Sender {
    /// The most that one datagram carries.
    payload_bytes: u64,
    /// Everything from `acked` on.
    buffer: VecDeque<u8>,
    acked: u64,
    /// Since when the byte at `acked` has been awaited.
    awaited_since: Duration,
    /// The first byte that was never sent.
    fresh: u64,
    /// When the fresh bytes are due, and the most urgent of them.
    due: Option<(Duration, Urgency)>,
    last_fresh_at: Duration,
    pieces: VecDeque<Piece>,
    /// When each of the latest datagrams went, and what it carried.
    datagrams: VecDeque<(Duration, Range<u64>)>,
    last_number: u64,
    newest_acked: u64,
    echoes_left: u32,
    echo_at: Duration,
    window: u64,
    probes: u32,
    checked_acked: Watermark,
    checked_newest_acked: Watermark,
}

impl Sender {
    pub(super) fn new(payload_bytes: u64) -> Self {
        Self {
            payload_bytes,
            buffer: VecDeque::new(),
            acked: 0,
            awaited_since: Duration::ZERO,
            fresh: 0,
            due: None,
            last_fresh_at: Duration::ZERO,
            pieces: VecDeque::new(),
            datagrams: VecDeque::new(),
            last_number: 0,
            newest_acked: 0,
            echoes_left: 0,
            echo_at: Duration::ZERO,
            window: FIRST_WINDOW_BYTES,
            probes: 0,
            checked_acked: Watermark::default(),
            checked_newest_acked: Watermark::default(),
        }
    }

    pub(super) fn push(
        &mut self,
        now: Duration,
        prefix: &[u8],
        frame: &[u8],
        urgency: Urgency,
        path: &Path,
    ) {
        self.buffer.extend(prefix);
        self.buffer.extend(frame);
        let waiting = self.acked + self.buffer.len() as u64 - self.fresh;
        let at = match urgency {
            Urgency::Idle => now + ACK_DELAY + path.spacing(),
            Urgency::Steady => now.max(self.last_fresh_at + path.spacing_for(waiting)),
            Urgency::Pressing => now,
        };
        let (earlier_at, earlier_urgency) = self.due.unwrap_or((at, urgency));
        self.due = Some((at.min(earlier_at), urgency.max(earlier_urgency)));
    }

    pub(super) fn backlog(&self) -> usize {
        self.buffer.len()
    }

    /// The first byte that has been sent and not acknowledged.
    pub(super) fn awaited(&self) -> Option<u64> {
        (self.acked < self.fresh).then_some(self.acked)
    }

    pub(super) fn is_stuck(&self, now: Duration, path: &Path) -> bool {
        self.awaited().is_some()
            && now >= self.awaited_since + 2 * path.high_round_trip() + STUCK_TIME
    }

    /// No bytes, at the end of those that have been sent.
    pub(super) fn nothing(&self) -> Range<u64> {
        self.fresh..self.fresh
    }

    pub(super) fn bytes(&self, range: Range<u64>) -> impl Iterator<Item = &u8> {
        self.buffer.range((range.start - self.acked) as usize..(range.end - self.acked) as usize)
    }

    /// What is worth a datagram of its own now: something lost, something fresh, or an echo.
    pub(super) fn due_range(&mut self, now: Duration, path: &Path) -> Option<Range<u64>> {
        let lost = self.resends(path).find(|&(at, _)| now >= at);
        if let Some((_, lost)) = lost {
            self.probes += u32::from(self.pieces[lost].last_datagram > self.newest_acked);
            return Some(self.run_from(lost));
        }
        if self.fresh_due().is_some_and(|at| now >= at) {
            return Some(self.take_fresh(now, path));
        }
        if self.echo_due().is_some_and(|at| now >= at) {
            self.echoes_left -= 1;
            self.echo_at = now + ECHO_INTERVAL;
            let start = self.repeat_from(path.echo_bytes(), path);
            return (start < self.fresh).then_some(start..self.fresh);
        }
        None
    }

    /// What rides with a datagram that has to go anyway.
    pub(super) fn filler(&mut self, now: Duration, path: &Path) -> Range<u64> {
        match self.fresh_due() {
            Some(_) => self.take_fresh(now, path),
            None => self.repeat_from(path.repeat_bytes(), path)..self.fresh,
        }
    }

    /// Notes that a datagram leaves with these bytes, and numbers it.
    pub(super) fn record(&mut self, now: Duration, range: Range<u64>) -> u64 {
        self.last_number += 1;
        for piece in self.pieces.iter_mut().filter(|piece| covers(&range, &piece.range)) {
            (piece.last_datagram, piece.last_sent) = (self.last_number, now);
            piece.sends += 1;
        }
        if self.datagrams.len() == MAX_REMEMBERED_DATAGRAMS {
            self.datagrams.pop_front();
        }
        self.datagrams.push_back((now, range));
        self.last_number
    }

    pub(super) fn next_wake(&self, path: &Path) -> Option<Duration> {
        self.resends(path).map(|(at, _)| at).chain(self.fresh_due()).chain(self.echo_due()).min()
    }

    pub(super) fn acknowledge(
        &mut self,
        now: Duration,
        ack: Ack,
        path: &mut Path,
    ) -> Result<(), Malformed> {
        if ack.newest > self.last_number || ack.bytes > self.fresh {
            return Err(Malformed);
        }
        if ack.newest > self.newest_acked {
            self.measure(now, ack, path);
            self.newest_acked = ack.newest;
            self.probes = 0;
        }
        if ack.bytes > self.acked {
            self.awaited_since = now;
        }
        self.release(ack.bytes, path);
        if !self.pieces.is_empty() {
            self.mark_delivered(ack);
        }
        let needed = (self.last_number - self.newest_acked) as usize + ACK_SPAN as usize;
        self.datagrams.drain(..self.datagrams.len().saturating_sub(needed));
        Ok(())
    }

    pub(super) fn check_invariants(&mut self) -> Result<(), Violation> {
        self.checked_acked.check("a lane's acknowledged bytes", self.acked)?;
        self.checked_newest_acked.check("a lane's acknowledged datagram", self.newest_acked)?;
        let (acked, fresh) = (self.acked, self.fresh);
        let pushed = acked + self.buffer.len() as u64;
        invariant!(
            acked <= fresh && fresh <= pushed && self.newest_acked <= self.last_number,
            "a lane has {acked} bytes acknowledged, {fresh} sent and {pushed} pushed"
        );
        invariant!(fresh - acked <= MAX_WINDOW_BYTES, "a lane has sent beyond its window");
        invariant!(self.due.is_some() == (fresh < pushed), "a lane's unsent bytes are not due");
        invariant!(
            self.pieces.len() <= MAX_PIECES && self.datagrams.len() <= MAX_REMEMBERED_DATAGRAMS,
            "a lane remembers too much of what it has sent"
        );
        let mut end = acked;
        for piece in &self.pieces {
            invariant!(piece.range.start == end, "a lane's pieces have a gap at byte {end}");
            end = piece.range.end;
        }
        invariant!(end == fresh, "a lane's pieces end at byte {end}, not at {fresh}");
        Ok(())
    }

    fn measure(&self, now: Duration, ack: Ack, path: &mut Path) {
        if let Some((sent, _)) = self.datagram(ack.newest)
            && ack.held_ms < u8::MAX
        {
            let held = Duration::from_millis(ack.held_ms.into());
            path.note_round_trip(now, now.saturating_sub(*sent).saturating_sub(held));
        }
        let ages =
            LOSS_COUNTING_AGE..(LOSS_COUNTING_AGE + ack.newest - self.newest_acked).min(ACK_SPAN);
        for age in ages.take_while(|&age| age < ack.newest) {
            path.note_datagram(ack.missing & (1 << (age - 1)) != 0);
        }
    }

    fn release(&mut self, acked: u64, path: &Path) {
        let gained = acked.saturating_sub(self.acked);
        if self.fresh - self.acked >= self.window / 2 {
            let window = match path.is_queueing() {
                true => self.window.saturating_sub(gained / 2),
                false => self.window + gained,
            };
            self.window = window.clamp(MIN_WINDOW_BYTES, MAX_WINDOW_BYTES - MAX_PAYLOAD_BYTES);
        }
        self.acked += gained;
        self.buffer.drain(..gained as usize);
        while self.pieces.front().is_some_and(|piece| piece.range.end <= self.acked) {
            self.pieces.pop_front();
        }
        if let Some(piece) = self.pieces.front_mut() {
            piece.range.start = self.acked;
        }
    }

    fn mark_delivered(&mut self, ack: Ack) {
        let arrived = |&age: &u64| age == 0 || ack.missing & (1 << (age - 1)) == 0;
        for age in (0..ack.newest.min(ACK_SPAN)).filter(arrived) {
            let Some((_, range)) = self.datagram(ack.newest - age).cloned() else { break };
            if range.end > self.acked {
                let carried = self.pieces.iter_mut().filter(|piece| covers(&range, &piece.range));
                carried.for_each(|piece| piece.delivered = true);
            }
        }
    }

    fn datagram(&self, number: u64) -> Option<&(Duration, Range<u64>)> {
        let age = usize::try_from(self.last_number - number).ok()?;
        self.datagrams.get(self.datagrams.len().checked_sub(age.checked_add(1)?)?)
    }

    /// When each piece is to go again: a round trip on if a later datagram has overtaken it, and
    /// for the oldest alone, as a probe, if nothing is heard at all.
    fn resends(&self, path: &Path) -> impl Iterator<Item = (Duration, usize)> {
        let round_trip = path.high_round_trip();
        let probe_wait = (round_trip + 2 * ACK_DELAY) * (1 << self.probes.min(MAX_PROBE_DOUBLINGS));
        let waiting = self.pieces.iter().enumerate().filter(|(_, piece)| !piece.delivered);
        waiting.filter_map(move |(index, piece)| {
            if piece.last_datagram < self.newest_acked {
                Some((piece.last_sent + round_trip + ECHO_INTERVAL, index))
            } else {
                (index == 0).then_some((piece.last_sent + probe_wait, index))
            }
        })
    }

    /// This piece and the undelivered ones after it that fit in its datagram.
    fn run_from(&self, first: usize) -> Range<u64> {
        let start = self.pieces[first].range.start;
        let run = self
            .pieces
            .range(first..)
            .take_while(|piece| !piece.delivered && piece.range.end - start <= self.payload_bytes);
        start..run.last().map_or(start, |piece| piece.range.end)
    }

    fn fresh_due(&self) -> Option<Duration> {
        let has_room = self.fresh - self.acked < self.window && self.pieces.len() < MAX_PIECES;
        self.due.filter(|_| has_room).map(|(at, _)| at)
    }

    fn echo_due(&self) -> Option<Duration> {
        (self.echoes_left > 0).then_some(self.echo_at)
    }

    fn take_fresh(&mut self, now: Duration, path: &Path) -> Range<u64> {
        let pushed = self.acked + self.buffer.len() as u64;
        if self.awaited().is_none() {
            self.awaited_since = now;
        }
        let length = (pushed - self.fresh).min(self.payload_bytes);
        let start = self.repeat_from(path.repeat_bytes().min(self.payload_bytes - length), path);
        let range = self.fresh..self.fresh + length;
        self.pieces.push_back(Piece {
            range,
            delivered: false,
            sends: 0,
            last_datagram: 0,
            last_sent: now,
        });
        self.fresh += length;
        if let Some((_, urgency)) = self.due.filter(|&(_, urgency)| urgency != Urgency::Idle) {
            self.echoes_left = path.echoes(urgency == Urgency::Pressing);
            self.echo_at = now + ECHO_INTERVAL;
        }
        self.due = self.due.filter(|_| self.fresh < pushed);
        self.last_fresh_at = now;
        start..self.fresh
    }

    /// The start of the newest undelivered pieces that together fit the budget.
    fn repeat_from(&self, budget: u64, path: &Path) -> u64 {
        let budget = budget.min(self.payload_bytes);
        let fitting = self.pieces.iter().rev().take_while(|piece| {
            let bytes = self.fresh - piece.range.start;
            let is_worth_it = piece.sends < path.useful_sends() || bytes <= CHEAP_BYTES;
            !piece.delivered && bytes <= budget && is_worth_it
        });
        fitting.last().map_or(self.fresh, |piece| piece.range.start)
    }
}

fn covers(outer: &Range<u64>, inner: &Range<u64>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
