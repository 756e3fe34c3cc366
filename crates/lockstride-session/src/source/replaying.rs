//! A match from a file: its ticks in order, checked against their hashes, and seeking among them.

use std::time::Duration;

use lockstride_proto::{
    Blob, Control, LoadedState, PeerTask, Progress, Provenance, Seat, SeatInfo, TickInput,
    Violation, invariant,
};
use lockstride_replay::{Entry, FileError, Header, Segment, TickReader};

use super::pace::Pace;
use crate::error::SessionError;
use crate::files::{Replay, convert};
use crate::machine::{StateMachine, machine};
use crate::notice::Notice;
use crate::origin::Origin;
use crate::snapshot::join_state;
use crate::stats::SeatView;
use crate::status::Status;

/// A replay has no seat to name as the one that paused it.
const VIEWER: Seat = Seat::new(0);

/// How a replay gets to a tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seek {
    /// From the nearest keyframe before it.
    ByKeyframes,
    /// By running every tick from the file's first, and so checking every hash. A gap or a dispute is
    /// an error.
    ByEveryTick,
}

pub(crate) struct Replaying {
    pub(super) pace: Pace,
    replay: Replay,
    /// Until the game has been given it.
    setup: Option<Blob>,
    /// Of the state that the game has, or is about to make.
    position: Position,
    cursor: Cursor,
    /// Where a seek is going. It lasts to the end of the frame that gets there, which shows that state.
    target: Option<Position>,
    /// How the last seek goes there.
    way: Seek,
    /// Whether every tick from the file's first has been run to make the state.
    is_verified: bool,
    /// The hash that the file has for the state being made.
    expected_hash: Option<u64>,
    /// Of the state that the game has.
    hash: u64,
    /// A frame skips one gap at most, as each costs a load.
    has_skipped_gap: bool,
    next_message: usize,
    seats: Vec<SeatInfo>,
    /// Of the newest tick.
    rate: u32,
    notices: Vec<Notice>,
    error: Option<SessionError>,
}

/// A state's place in a file. They compare in the order of playback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    segment: usize,
    /// How many ticks it has run.
    tick: u64,
}

enum Cursor {
    /// The game has yet to be told to start or load the state at the position.
    Entering(PeerTask),
    /// Ticks follow, from this run once one is open.
    Reading(Option<TickReader>),
    /// The state has an outcome, so no tick of this segment follows.
    Finished,
}

machine!("Replay", Cursor: Entering, Reading, Finished);

impl Replaying {
    pub(crate) fn new(replay: Replay) -> Result<Self, SessionError> {
        let origin = Origin::new(&replay.file().setup()?, None)?;
        let mut replaying = Self {
            pace: Pace::local(replay.tick_rate()),
            rate: replay.tick_rate(),
            replay,
            setup: Some(origin.blob().clone()),
            position: Position { segment: 0, tick: 0 },
            cursor: Cursor::Reading(None),
            target: None,
            way: Seek::ByKeyframes,
            is_verified: false,
            expected_hash: None,
            hash: 0,
            has_skipped_gap: false,
            next_message: 0,
            seats: Vec::new(),
            notices: Vec::new(),
            error: None,
        };
        replaying.rewind()?;
        Ok(replaying)
    }

    /// Goes on from the file's first state.
    fn rewind(&mut self) -> Result<(), FileError> {
        self.jump(0, self.segments()[0].first_entry())?;
        self.is_verified = true;
        Ok(())
    }

    /// Goes on from this state, in place of any that waits to be made.
    fn jump(&mut self, segment: usize, entry: Entry) -> Result<(), FileError> {
        let file = self.replay.file();
        let task = match file.start(entry)? {
            Some(record) => {
                self.expected_hash = record.hash;
                let start = convert::read_start(record);
                self.seats = start.seats.clone();
                PeerTask::Start(start)
            }
            None => {
                let (keyframe, snapshot) = file.keyframe(entry)?;
                self.expected_hash = None;
                self.seats = keyframe.seats.into_iter().map(convert::read_seat).collect();
                let state = join_state(keyframe.hash, &snapshot);
                PeerTask::LoadState(LoadedState {
                    state,
                    provenance: Provenance::Foreign,
                    inputs: Vec::new(),
                })
            }
        };
        self.position = Position { segment, tick: entry.tick };
        self.is_verified = false;
        self.cursor.enter(Cursor::Entering(task));
        Ok(())
    }

    pub(super) fn next_task(&mut self) -> Option<PeerTask> {
        if let Some(setup) = self.setup.take() {
            return self.error.is_none().then_some(PeerTask::LoadSetup(setup));
        }
        if self.wants_next_segment() {
            self.cross_gap();
        }
        if self.error.is_some() || !matches!(self.cursor, Cursor::Entering(_)) {
            return None;
        }
        match self.cursor.enter(Cursor::Reading(None)) {
            Cursor::Entering(task) => Some(task),
            Cursor::Reading(_) | Cursor::Finished => None,
        }
    }

    fn cross_gap(&mut self) {
        self.has_skipped_gap = true;
        let next = self.position.segment + 1;
        let entry = self.segments()[next].first_entry();
        let crossed = if self.is_verifying() {
            self.verify_entry(next, entry)
        } else {
            self.jump(next, entry).map_err(SessionError::from)
        };
        if let Err(error) = crossed {
            self.fail(error);
        }
    }

    /// Goes on into the next segment without loading its first state, if the ticks have led to that.
    fn verify_entry(&mut self, segment: usize, entry: Entry) -> Result<(), SessionError> {
        let tick = self.position.tick;
        if entry.tick != tick {
            return Err(SessionError::Gap { from: tick, to: entry.tick });
        }
        if self.replay.file().keyframe(entry)?.0.hash != self.hash {
            return Err(SessionError::Mismatch { tick: tick.saturating_sub(1) });
        }
        self.position.segment = segment;
        if let Cursor::Reading(run) = &mut self.cursor {
            *run = None;
        }
        Ok(())
    }

    /// Fails once verifying has come to the dispute, or as near as the file gets.
    fn verify_dispute(&mut self) {
        let Some(dispute) = self.replay.file().dispute().filter(|_| self.is_verifying()) else {
            return;
        };
        let tick = self.position.tick;
        // A final hash is voted on under the next checkpoint.
        let is_there = tick == dispute.tick
            || (tick < dispute.tick && matches!(self.cursor, Cursor::Finished));
        if is_there || tick > dispute.tick || self.is_over() {
            let is_wrong = |(_, hash): &&(u64, Option<u64>)| {
                is_there && hash.is_some_and(|it| it != self.hash)
            };
            let wrong =
                dispute.sides.iter().filter(is_wrong).fold(0, |all, (seats, _)| all | seats);
            let tick = if is_there { tick } else { dispute.tick }.saturating_sub(1);
            self.fail(SessionError::Disputed { tick, wrong: convert::read_seats(wrong) });
        }
    }

    fn is_verifying(&self) -> bool {
        self.target.is_some() && self.way == Seek::ByEveryTick
    }

    pub(super) fn note_progress(&mut self, progress: Progress) {
        self.pace.set_tick_rate(self.rate);
        let ends_early = progress.finished && self.position.tick < self.segment_end();
        let differs = self.expected_hash.take().is_some_and(|expected| expected != progress.hash);
        if differs || ends_early {
            self.fail(SessionError::Mismatch { tick: self.position.tick.saturating_sub(1) });
        }
        if progress.finished {
            self.cursor.enter(Cursor::Finished);
        }
        self.hash = progress.hash;
        self.verify_dispute();
    }

    pub(super) fn begin_frame(&mut self, now: Duration) {
        self.has_skipped_gap = false;
        self.pace.timing.begin_frame(now);
    }

    pub(super) fn take_tick(&mut self) -> Option<TickInput> {
        if !self.has_tick() {
            return None;
        }
        self.read_tick().unwrap_or_else(|error| {
            self.fail(error.into());
            None
        })
    }

    pub(super) fn has_tick(&self) -> bool {
        let is_at_target = self.target.is_some() && !self.is_short_of_target();
        self.error.is_none() && !self.is_segment_over() && !is_at_target
    }

    pub(super) fn end_frame(&mut self, notices: &mut Vec<Notice>) {
        let messages = self.replay.file().messages();
        let due = if self.is_over() {
            messages.len()
        } else {
            messages.partition_point(|message| message.tick <= self.position.tick)
        };
        // What a seek passes over goes unheard.
        if self.target.is_none() {
            let heard = messages.get(self.next_message..due).unwrap_or_default();
            notices.extend(heard.iter().map(Notice::of_record));
        }
        self.next_message = due;
        if !self.is_short_of_target() {
            self.target = None;
        }
        notices.append(&mut self.notices);
    }

    pub(crate) fn control(&mut self, control: Control) {
        match control {
            Control::Pause(is_paused) => self.pace.set_paused(is_paused, VIEWER),
            Control::Speed(percent) => self.pace.set_speed(percent),
            _ => self.notices.push(Notice::denied("a replay can't be changed")),
        }
    }

    pub(crate) fn single_step(&mut self) {
        if self.is_over() {
            self.pace.set_paused(true, VIEWER);
        } else {
            self.pace.single_step(VIEWER);
        }
    }

    pub(crate) fn seek(&mut self, tick: u64, way: Seek) {
        let segments = self.segments();
        // A tick in a gap is found at the gap's end.
        let segment =
            segments.partition_point(|segment| segment.span().1 < tick).min(segments.len() - 1);
        let (first, last) = segments[segment].span();
        let target = Position { segment, tick: tick.clamp(first, last) };
        let entry = segments[segment].entry_before(target.tick);
        let is_past_target = self.position > target;
        let is_entry_nearer = self.position < Position { segment, tick: entry.tick };
        let jumped = match way {
            Seek::ByKeyframes if is_past_target || is_entry_nearer => self.jump(segment, entry),
            // Playing on has passed a dispute that verifying must stop at.
            Seek::ByEveryTick if is_past_target || !self.is_verified || self.is_disputed() => {
                self.rewind()
            }
            _ => Ok(()),
        };
        if let Err(error) = jumped {
            self.fail(error.into());
        }
        if let (Seek::ByEveryTick, Some(gap)) = (way, self.replay.file().opening_gap()) {
            self.fail(SessionError::Gap { from: gap.start, to: gap.end });
        }
        self.target = Some(target);
        self.way = way;
    }

    /// Whether a seek has ticks left to run.
    pub(super) fn is_short_of_target(&self) -> bool {
        self.target.is_some_and(|target| self.position < target) && !self.is_over()
    }

    pub(super) fn status(&self) -> Status {
        if let Some(target) = self.target {
            Status::Seeking { ticks: target.tick.saturating_sub(self.position.tick) }
        } else if self.is_over() {
            Status::ReplayEnded { complete: self.replay.is_complete() }
        } else if let Some(by) = self.pace.paused_by() {
            Status::Paused { by }
        } else {
            Status::Playing
        }
    }

    pub(super) fn error(&self) -> Option<SessionError> {
        self.error.clone()
    }

    pub(super) fn seats(&self) -> Vec<SeatView<Vec<u8>>> {
        SeatView::list(&self.seats, &[])
    }

    pub(super) fn is_disputed(&self) -> bool {
        self.replay.is_disputed()
    }

    pub(crate) fn is_fork(&self) -> bool {
        self.replay.is_fork()
    }

    pub(super) fn header(&self) -> &Header {
        self.replay.header()
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        for position in [Some(self.position), self.target].into_iter().flatten() {
            let span = self.segments().get(position.segment).map(Segment::span);
            invariant!(
                span.is_some_and(|(first, last)| (first..=last).contains(&position.tick)),
                "the replay has no state at {position:?}"
            );
        }
        Ok(())
    }

    fn read_tick(&mut self) -> Result<Option<TickInput>, FileError> {
        let Cursor::Reading(run) = &mut self.cursor else { return Ok(None) };
        if run.as_ref().is_none_or(|run| run.ticks().is_empty()) {
            let file = self.replay.file();
            *run = file.ticks_from(&file.segments()[self.position.segment], self.position.tick)?;
        }
        let Some(run) = run else { return Ok(None) };
        let record = run.next_tick()?;
        self.position.tick += 1;
        self.expected_hash = record.hash;
        self.rate = record.tick_rate;
        let input = convert::read_tick(record);
        for (seat, info) in &input.seats {
            if let Some(old) = self.seats.get_mut(seat.index()) {
                old.clone_from(info);
            }
        }
        Ok(Some(input))
    }

    fn wants_next_segment(&self) -> bool {
        let is_at_gap = self.is_segment_over()
            && !self.is_over()
            && !matches!(self.cursor, Cursor::Entering(_));
        // A seek that ends where a segment does stays before the gap until time moves on.
        let goes_on = match self.target {
            Some(_) => self.is_short_of_target(),
            None => self.pace.timing.is_tick_due(),
        };
        is_at_gap && goes_on && !self.has_skipped_gap
    }

    fn fail(&mut self, error: SessionError) {
        self.error.get_or_insert(error);
    }

    fn segments(&self) -> &[Segment] {
        self.replay.file().segments()
    }

    fn segment_end(&self) -> u64 {
        self.segments()[self.position.segment].span().1
    }

    fn is_segment_over(&self) -> bool {
        matches!(self.cursor, Cursor::Finished) || self.position.tick >= self.segment_end()
    }

    fn is_over(&self) -> bool {
        self.is_segment_over() && self.position.segment + 1 == self.segments().len()
    }
}
