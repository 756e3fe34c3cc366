//! A match from a file: its ticks in order, checked against their hashes, and seeking among them.

use std::collections::VecDeque;
use std::time::Duration;

use lockstride_loop::{FixedStep, FrameStats, Speed};
use lockstride_proto::{
    CommandId, Control, PeerTask, Progress, Seat, SeatInfo, SeatSet, SendError, TickInput,
};
use lockstride_replay::{FileError, Replay, Segment, SegmentOrigin, TickReader};

use crate::origin::join_state;
use crate::{Notice, Origin, SeatView, Seek, SessionError, Source, Stats, Status};

pub(crate) struct Playing {
    replay: Replay,
    segment: usize,
    /// The next tick, and the run that it is read from.
    tick: u64,
    reader: Option<TickReader>,
    /// The hash that the file has for the state being made.
    expected_hash: Option<u64>,
    /// The segment and the tick that are being sought.
    target: Option<(usize, u64)>,
    is_finished: bool,
    /// A frame skips one gap at most, as each costs a load.
    has_skipped: bool,
    next_message: usize,
    seats: Vec<SeatInfo>,
    rate: u32,
    speed_percent: u32,
    timing: FixedStep,
    duties: VecDeque<PeerTask>,
    notices: Vec<Notice>,
    error: Option<SessionError>,
}

impl Playing {
    pub(crate) fn new(replay: Replay) -> Result<Self, SessionError> {
        let origin = Origin::new(&replay.file().setup()?, None)?;
        let mut playing = Self {
            timing: FixedStep::offline(replay.tick_rate()),
            rate: replay.tick_rate(),
            replay,
            segment: 0,
            tick: 0,
            reader: None,
            expected_hash: None,
            target: None,
            is_finished: false,
            has_skipped: false,
            next_message: 0,
            seats: Vec::new(),
            speed_percent: 100,
            duties: [PeerTask::LoadSetup(origin.blob().clone())].into(),
            notices: Vec::new(),
            error: None,
        };
        playing.enter(0, playing.segments()[0].origin_before(0))?;
        Ok(playing)
    }

    fn segments(&self) -> &[Segment] {
        self.replay.file().segments()
    }

    fn is_segment_over(&self) -> bool {
        self.is_finished || self.tick >= self.segments()[self.segment].span().1
    }

    fn is_over(&self) -> bool {
        self.is_segment_over() && self.segment + 1 == self.segments().len()
    }

    /// Goes on from this state, in place of any that waits to be made.
    fn enter(&mut self, segment: usize, origin: (u64, SegmentOrigin)) -> Result<(), FileError> {
        let (file, (tick, origin)) = (self.replay.file(), origin);
        let (duty, seats, expected_hash) = match file.start(origin)? {
            Some(record) => {
                (PeerTask::Start(record.start.clone()), record.start.seats, record.hash)
            }
            None => {
                let (keyframe, snapshot) = file.keyframe(origin)?;
                (PeerTask::LoadState(join_state(keyframe.hash, &snapshot)), keyframe.seats, None)
            }
        };
        self.duties.retain(|duty| matches!(duty, PeerTask::LoadSetup(_)));
        self.duties.push_back(duty);
        (self.segment, self.tick, self.reader, self.is_finished) = (segment, tick, None, false);
        (self.seats, self.expected_hash) = (seats, expected_hash);
        Ok(())
    }

    fn read_tick(&mut self) -> Result<Option<TickInput>, FileError> {
        if self.reader.as_ref().is_none_or(|reader| reader.ticks().is_empty()) {
            self.reader =
                self.replay.file().ticks_from(&self.segments()[self.segment], self.tick)?;
        }
        let Some(reader) = &mut self.reader else { return Ok(None) };
        let (input, hash) = reader.next_tick()?;
        for (seat, info) in &input.seats {
            if let Some(old) = self.seats.get_mut(seat.index()) {
                old.clone_from(info);
            }
        }
        (self.tick, self.expected_hash) = (self.tick + 1, hash);
        Ok(Some(input))
    }

    fn unless_damaged<T>(&mut self, result: Result<T, FileError>) -> Option<T> {
        result.map_err(|error| self.error.get_or_insert(error.into())).ok()
    }
}

impl Source for Playing {
    fn begin_frame(&mut self, now: Duration) {
        self.has_skipped = false;
        self.timing.begin_frame(now);
    }

    fn next_task(&mut self) -> Option<PeerTask> {
        // A seek that ends where a segment does stays before the gap until time moves on.
        let goes_on = self.is_seeking() || self.target.is_none() && self.timing.is_tick_due();
        let is_due = self.duties.is_empty() && self.is_segment_over() && !self.is_over();
        if is_due && goes_on && !std::mem::replace(&mut self.has_skipped, true) {
            let next = self.segment + 1;
            let entered = self.enter(next, self.segments()[next].origin_before(0));
            self.unless_damaged(entered);
        }
        self.duties.pop_front().filter(|_| self.error.is_none())
    }

    fn take_tick(&mut self) -> Option<TickInput> {
        let read = self.has_tick().then(|| self.read_tick())?;
        let input = self.unless_damaged(read)??;
        self.rate = input.rate;
        Some(input)
    }

    fn has_tick(&self) -> bool {
        // The frame that ends a seek shows the tick that was sought.
        self.error.is_none()
            && !self.is_segment_over()
            && (self.target.is_none() || self.is_seeking())
    }

    fn is_seeking(&self) -> bool {
        self.target.is_some_and(|target| (self.segment, self.tick) < target) && !self.is_over()
    }

    fn note_progress(&mut self, progress: Progress) {
        self.is_finished = progress.finished;
        self.timing.set_rate(self.rate);
        let ends_early = progress.finished && self.tick < self.segments()[self.segment].span().1;
        if self.expected_hash.take().is_some_and(|expected| expected != progress.hash) || ends_early
        {
            self.error.get_or_insert(SessionError::Mismatch { tick: self.tick.saturating_sub(1) });
        }
    }

    fn end_frame(&mut self, notices: &mut Vec<Notice>) {
        let messages = self.replay.file().messages();
        let (tick, is_over) = (self.tick, self.is_over());
        let due = messages.partition_point(|&(at, _)| at <= tick || is_over);
        if self.target.is_none() {
            let heard = messages.get(self.next_message..due).unwrap_or_default();
            notices.extend(
                heard.iter().filter_map(|(_, message)| Notice::of_message(message.clone())),
            );
        }
        self.next_message = due;
        self.target = self.target.filter(|_| self.is_seeking());
        notices.append(&mut self.notices);
    }

    fn timing(&mut self) -> &mut FixedStep {
        &mut self.timing
    }

    fn frame_stats(&self) -> &FrameStats {
        self.timing.stats()
    }

    fn send(&mut self, _: Seat, _: Vec<u8>) -> Result<CommandId, SendError> {
        Err(SendError::NoSeat)
    }

    fn resign(&mut self, _: Seat) -> Result<(), SendError> {
        Err(SendError::NoSeat)
    }

    fn control(&mut self, control: Control) -> Result<(), SendError> {
        match control {
            Control::Pause(true) => self.timing.pause(),
            Control::Pause(false) => self.timing.resume(),
            Control::Speed(percent) => {
                self.speed_percent = percent;
                self.timing.set_speed(Speed::from_percent(percent));
            }
            _ => self.notices.push(Notice::denied("a replay can't be changed")),
        }
        Ok(())
    }

    fn single_step(&mut self) -> Result<(), SendError> {
        if self.is_over() {
            self.timing.pause()
        } else {
            self.timing.single_step()
        }
        Ok(())
    }

    fn seek(&mut self, tick: u64, way: Seek) -> Result<(), SendError> {
        let segments = self.segments();
        // A tick in a gap is found at the gap's end.
        let index =
            segments.partition_point(|segment| segment.span().1 < tick).min(segments.len() - 1);
        let (first, last) = segments[index].span();
        let target = tick.clamp(first, last);
        let origin =
            segments[index].origin_before(if way == Seek::ByKeyframes { target } else { 0 });
        let is_ahead = (self.segment, self.tick) <= (index, target);
        let is_nearer = (self.segment, self.tick) >= (index, origin.0);
        if !(is_ahead && (is_nearer || way == Seek::ByEveryTick)) {
            let entered = self.enter(index, origin);
            self.unless_damaged(entered);
        }
        self.target = Some((index, target));
        Ok(())
    }

    fn leave(&mut self, _: bool) {
        self.error.get_or_insert(SessionError::Left);
    }

    fn status(&self) -> Status {
        match self.target {
            Some((_, target)) => Status::Seeking { ticks: target.saturating_sub(self.tick) },
            None if self.is_over() => Status::ReplayEnded { complete: self.replay.is_complete() },
            None if self.timing.is_paused() => Status::Paused { by: Seat::new(0) },
            None => Status::Playing,
        }
    }

    fn error(&self) -> Option<SessionError> {
        self.error.clone()
    }

    fn seats(&self) -> Vec<SeatView<Vec<u8>>> {
        let seats = (0..=u8::MAX).map(Seat::new).zip(&self.seats);
        seats.map(|(seat, info)| SeatView::new(seat, info, [SeatSet::EMPTY; 3])).collect()
    }

    fn local_seats(&self) -> SeatSet {
        SeatSet::EMPTY
    }

    fn cadence(&self) -> Option<(u32, u32)> {
        Some((self.replay.tick_rate(), self.replay.header().snapshot_interval))
    }

    fn stats(&self) -> Stats {
        let (tick_rate, speed_percent) = (self.timing.rate(), self.speed_percent);
        Stats { tick_rate, ticks_per_turn: 1, speed_percent, ..Stats::default() }
    }
}
