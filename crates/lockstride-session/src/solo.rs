//! A match on one machine: a command runs on the next tick, and time that is lost is dropped.

use std::collections::VecDeque;
use std::time::Duration;

use lockstride_loop::{FixedStep, FrameStats, Speed};
use lockstride_proto::{
    Claim, CommandId, Control, MAX_COMMAND_BYTES, MatchStart, PeerTask, Progress,
    QUEUED_COMMAND_BYTES, QUEUED_COMMANDS, RoomOptions, Seat, SeatInfo, SeatSet, SeatStatus,
    SendError, Tempo, TickInput, seat_claims,
};

use crate::{Notice, Origin, SeatView, SessionError, Source, Stats, Status};

pub(crate) struct Solo {
    options: RoomOptions,
    seats: Vec<Place>,
    timing: FixedStep,
    tempo: Tempo,
    /// A resumed save may have another rate than the match's own, for this many more ticks.
    ticks_to_own_rate: u32,
    now: Duration,
    progress: Progress,
    has_left: bool,
    duties: VecDeque<PeerTask>,
    notices: Vec<Notice>,
}

#[derive(Default)]
struct Place {
    info: SeatInfo,
    is_held: bool,
    /// The next tick tells the game of its status.
    has_changed: bool,
    next_sequence: u64,
    commands: Vec<(CommandId, Duration, Vec<u8>)>,
    command_bytes: usize,
}

impl Solo {
    pub(crate) fn new(
        options: RoomOptions,
        claims: &[Claim],
        seed: u64,
        origin: &Origin,
    ) -> Result<Self, SessionError> {
        options.check()?;
        claims.iter().try_for_each(Claim::check)?;
        let place = |_| Place { has_changed: true, ..Place::default() };
        let mut seats: Vec<Place> = (0..options.seats).map(place).collect();
        for (seat, claim) in
            seat_claims(claims, options.seats, SeatSet::EMPTY).map_err(SessionError::Refused)?
        {
            let place = &mut seats[seat.index()];
            (place.info, place.is_held) = (claim.info(SeatStatus::Playing), true);
        }
        let opening = origin.opening(&options);
        let start = MatchStart {
            seed,
            rate: opening.rate,
            seats: seats.iter().map(|place| place.info.clone()).collect(),
        };
        Ok(Self {
            options,
            seats,
            timing: FixedStep::offline(opening.rate),
            tempo: Tempo::new(opening.rate),
            ticks_to_own_rate: (opening.rate - opening.tick_in_second) % opening.rate,
            now: Duration::ZERO,
            progress: Progress::default(),
            has_left: false,
            duties: [PeerTask::LoadSetup(origin.blob().clone()), PeerTask::Start(start)].into(),
            notices: Vec::new(),
        })
    }

    fn playing(&mut self, seat: Seat) -> Result<&mut Place, SendError> {
        if !self.has_tick() {
            return Err(SendError::Ended);
        }
        let place = self.seats.get_mut(seat.index());
        place
            .filter(|place| place.info.status == SeatStatus::Playing)
            .ok_or(SendError::NotPlaying(seat))
    }

    fn places(&self) -> impl Iterator<Item = (Seat, &Place)> {
        (0..=u8::MAX).map(Seat::new).zip(&self.seats)
    }
}

impl Source for Solo {
    fn begin_frame(&mut self, now: Duration) {
        self.now = self.now.max(now);
        self.timing.begin_frame(now);
    }

    fn next_task(&mut self) -> Option<PeerTask> {
        self.duties.pop_front()
    }

    fn take_tick(&mut self) -> Option<TickInput> {
        if !self.has_tick() {
            return None;
        }
        match self.ticks_to_own_rate.checked_sub(1) {
            Some(left) => self.ticks_to_own_rate = left,
            None => self.tempo.rate = self.options.tick_rate,
        }
        let (tick, count) = (self.progress.tick, self.seats.len() as u64);
        let mut input = TickInput { tick, rate: self.tempo.rate, ..TickInput::default() };
        // The same rotation as in a networked match.
        for seat in (0..count).map(|place| Seat::new(((tick % count + place) % count) as u8)) {
            let place = &mut self.seats[seat.index()];
            if std::mem::take(&mut place.has_changed) {
                input.seats.push((seat, place.info.clone()));
            }
            place.command_bytes = 0;
            for (id, sent_at, command) in place.commands.drain(..) {
                self.notices.push(Notice::CommandRan { id, latency: self.now - sent_at });
                input.commands.push((seat, command));
            }
        }
        input.seats.sort_by_key(|&(seat, _)| seat);
        Some(input)
    }

    fn has_tick(&self) -> bool {
        !self.progress.finished && !self.has_left
    }

    fn note_progress(&mut self, progress: Progress) {
        self.progress = progress;
        self.timing.set_rate(self.tempo.rate);
    }

    fn end_frame(&mut self, notices: &mut Vec<Notice>) {
        notices.append(&mut self.notices);
    }

    fn timing(&mut self) -> &mut FixedStep {
        &mut self.timing
    }

    fn frame_stats(&self) -> &FrameStats {
        self.timing.stats()
    }

    fn send(&mut self, seat: Seat, command: Vec<u8>) -> Result<CommandId, SendError> {
        let now = self.now;
        let place = self.playing(seat)?;
        SendError::check_size(command.len(), MAX_COMMAND_BYTES)?;
        let bytes = place.command_bytes + command.len();
        if place.commands.len() >= QUEUED_COMMANDS || bytes > QUEUED_COMMAND_BYTES as usize {
            return Err(SendError::QueueFull);
        }
        let id = CommandId::new(seat, place.next_sequence);
        place.commands.push((id, now, command));
        (place.command_bytes, place.next_sequence) = (bytes, place.next_sequence + 1);
        Ok(id)
    }

    fn resign(&mut self, seat: Seat) -> Result<(), SendError> {
        let place = self.playing(seat)?;
        (place.info.status, place.has_changed) = (SeatStatus::Resigned, true);
        Ok(())
    }

    fn control(&mut self, control: Control) -> Result<(), SendError> {
        match control {
            Control::Say(message) => self.notices.extend(Notice::of_message(message)),
            Control::Pause(true) => self.timing.pause(),
            Control::Pause(false) => self.timing.resume(),
            Control::Speed(percent) => {
                self.tempo.speed_percent = percent;
                self.timing.set_speed(Speed::from_percent(percent));
            }
            Control::Adopt(seat) => match self.seats.get_mut(seat.index()) {
                Some(place) if place.is_held => {}
                Some(place) => {
                    (place.info.status, place.is_held, place.has_changed) =
                        (SeatStatus::Playing, true, true);
                }
                None => self.notices.push(Notice::denied(format!("the match has no {seat}"))),
            },
            _ => {
                self.notices.push(Notice::denied("a solo match has no lobby and no other players"))
            }
        }
        Ok(())
    }

    fn single_step(&mut self) -> Result<(), SendError> {
        self.timing.single_step();
        Ok(())
    }

    fn leave(&mut self, _: bool) {
        self.has_left = true;
    }

    fn status(&self) -> Status {
        if self.progress.finished {
            Status::Finished { agreed: true }
        } else if self.timing.is_paused() {
            Status::Paused { by: self.local_seats().first().unwrap_or(Seat::new(0)) }
        } else {
            Status::Playing
        }
    }

    fn error(&self) -> Option<SessionError> {
        self.has_left.then_some(SessionError::Left)
    }

    fn seats(&self) -> Vec<SeatView<Vec<u8>>> {
        let (held, none) = (self.local_seats(), SeatSet::EMPTY);
        let view = |(seat, place): (Seat, &Place)| SeatView {
            is_owner: held.first() == Some(seat),
            ..SeatView::new(seat, &place.info, [held, held, none])
        };
        self.places().map(view).collect()
    }

    fn local_seats(&self) -> SeatSet {
        self.places().filter(|(_, place)| place.is_held).map(|(seat, _)| seat).collect()
    }

    fn cadence(&self) -> Option<(u32, u32)> {
        Some((self.options.tick_rate, self.options.snapshot_interval))
    }

    fn stats(&self) -> Stats {
        let Tempo { rate, speed_percent, .. } = self.tempo;
        Stats { tick_rate: rate, ticks_per_turn: 1, speed_percent, ..Stats::default() }
    }
}
