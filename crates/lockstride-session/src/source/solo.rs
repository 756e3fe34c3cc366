//! A match on one machine: a command runs on the next tick, and time that is lost is dropped.

use std::time::Duration;

use lockstride_proto::{
    Blob, Claim, CommandId, Control, MAX_COMMAND_BYTES, MatchStart, PeerTask, Progress,
    QUEUED_COMMAND_BYTES, QUEUED_COMMANDS, RoomOptions, Seat, SeatInfo, SeatSet, SeatStatus,
    SendError, TickInput, Violation, invariant, seat_claims,
};

use super::pace::Pace;
use crate::error::SessionError;
use crate::machine::{StateMachine, machine};
use crate::notice::Notice;
use crate::origin::Origin;
use crate::stats::SeatView;
use crate::status::Status;

pub(crate) struct Solo {
    pub(super) pace: Pace,
    stage: Stage,
    options: RoomOptions,
    seats: Vec<SoloSeat>,
    saved_names: Vec<String>,
    /// The rate of the newest tick. A resumed save may have another than the match's own.
    rate: u32,
    /// How many more ticks keep it, to finish the save's second.
    ticks_to_own_rate: u32,
    now: Duration,
    notices: Vec<Notice>,
}

enum Stage {
    /// The game has yet to be given the setup.
    Preparing(Blob, MatchStart),
    /// It has yet to be told to start.
    Starting(MatchStart),
    Playing {
        next_tick: u64,
    },
    Finished,
    Left,
}

machine!("Solo", Stage: Preparing, Starting, Playing, Finished, Left);

#[derive(Default)]
struct SoloSeat {
    info: SeatInfo,
    is_held: bool,
    /// The next tick tells the game of its status.
    has_changed: bool,
    next_sequence: u64,
    queue: Vec<Queued>,
    queued_bytes: usize,
}

struct Queued {
    id: CommandId,
    sent_at: Duration,
    command: Vec<u8>,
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
        let open = |_| SoloSeat { has_changed: true, ..SoloSeat::default() };
        let mut seats: Vec<SoloSeat> = (0..options.seats).map(open).collect();
        let granted = seat_claims(claims, options.seats, SeatSet::EMPTY, origin.saved_names());
        for (seat, claim) in granted.map_err(SessionError::Refused)? {
            seats[seat.index()].info = claim.info(SeatStatus::Playing);
            seats[seat.index()].is_held = true;
        }
        let opening = origin.opening(&options);
        let infos = seats.iter().map(|seat| seat.info.clone()).collect();
        let start = MatchStart { seed, rate: opening.rate, seats: infos };
        Ok(Self {
            pace: Pace::local(opening.rate),
            stage: Stage::Preparing(origin.blob().clone(), start),
            options,
            seats,
            saved_names: origin.saved_names().to_vec(),
            rate: opening.rate,
            ticks_to_own_rate: (opening.rate - opening.tick_in_second) % opening.rate,
            now: Duration::ZERO,
            notices: Vec::new(),
        })
    }

    pub(super) fn next_task(&mut self) -> Option<PeerTask> {
        let (next, task) = match &self.stage {
            Stage::Preparing(setup, start) => {
                (Stage::Starting(start.clone()), PeerTask::LoadSetup(setup.clone()))
            }
            Stage::Starting(start) => {
                (Stage::Playing { next_tick: 0 }, PeerTask::Start(start.clone()))
            }
            Stage::Playing { .. } | Stage::Finished | Stage::Left => return None,
        };
        self.stage.enter(next);
        Some(task)
    }

    pub(super) fn note_progress(&mut self, progress: Progress) {
        if progress.finished {
            self.stage.enter(Stage::Finished);
        } else if let Stage::Playing { next_tick } = &mut self.stage {
            *next_tick = progress.tick;
        }
        self.pace.set_tick_rate(self.rate);
    }

    pub(super) fn leave(&mut self) {
        self.stage.enter(Stage::Left);
    }

    pub(super) fn begin_frame(&mut self, now: Duration) {
        self.now = self.now.max(now);
        self.pace.timing.begin_frame(now);
    }

    pub(super) fn take_tick(&mut self) -> Option<TickInput> {
        let Stage::Playing { next_tick: tick } = self.stage else { return None };
        if self.ticks_to_own_rate > 0 {
            self.ticks_to_own_rate -= 1;
        } else {
            self.rate = self.options.tick_rate;
        }
        let mut input = TickInput { tick, rate: self.rate, ..TickInput::default() };
        // The seat that goes first rotates, as in a networked match.
        let count = self.seats.len();
        let first = (tick % count as u64) as usize;
        for index in (first..count).chain(0..first) {
            let (number, seat) = (Seat::new(index as u8), &mut self.seats[index]);
            if std::mem::take(&mut seat.has_changed) {
                input.seats.push((number, seat.info.clone()));
            }
            seat.queued_bytes = 0;
            for Queued { id, sent_at, command } in seat.queue.drain(..) {
                self.notices.push(Notice::CommandRan { id, latency: self.now - sent_at });
                input.commands.push((number, command));
            }
        }
        input.seats.sort_by_key(|&(seat, _)| seat);
        Some(input)
    }

    pub(super) fn has_tick(&self) -> bool {
        matches!(self.stage, Stage::Playing { .. })
    }

    pub(super) fn end_frame(&mut self, notices: &mut Vec<Notice>) {
        notices.append(&mut self.notices);
    }

    pub(crate) fn send(&mut self, seat: Seat, command: Vec<u8>) -> Result<CommandId, SendError> {
        let sent_at = self.now;
        let sender = self.playing_seat(seat)?;
        SendError::check_size(command.len(), MAX_COMMAND_BYTES)?;
        let bytes = sender.queued_bytes + command.len();
        if sender.queue.len() >= QUEUED_COMMANDS || bytes > QUEUED_COMMAND_BYTES as usize {
            return Err(SendError::QueueFull);
        }
        let id = CommandId::new(seat, sender.next_sequence);
        sender.queue.push(Queued { id, sent_at, command });
        sender.queued_bytes = bytes;
        sender.next_sequence += 1;
        Ok(id)
    }

    pub(crate) fn resign(&mut self, seat: Seat) -> Result<(), SendError> {
        self.playing_seat(seat)?.set_status(SeatStatus::Resigned);
        Ok(())
    }

    pub(crate) fn control(&mut self, control: Control) {
        match control {
            Control::Say(message) => self.notices.extend(Notice::of_message(message)),
            Control::Pause(is_paused) => self.pace.set_paused(is_paused, self.owner()),
            Control::Speed(percent) => self.pace.set_speed(percent),
            Control::Adopt(seat) => match self.seats.get_mut(seat.index()) {
                Some(adopted) if adopted.is_held => {}
                Some(adopted) => {
                    adopted.is_held = true;
                    adopted.set_status(SeatStatus::Playing);
                }
                None => self.notices.push(Notice::denied(format!("the match has no {seat}"))),
            },
            _ => {
                self.notices.push(Notice::denied("a solo match has no lobby and no other players"));
            }
        }
    }

    pub(crate) fn single_step(&mut self) {
        self.pace.single_step(self.owner());
    }

    pub(super) fn status(&self) -> Status {
        match (&self.stage, self.pace.paused_by()) {
            (Stage::Finished, _) => {
                Status::Finished { agreed: true, disputed: false, forked: false }
            }
            (Stage::Left, _) => Status::Ended,
            (_, Some(by)) => Status::Paused { by },
            (_, None) => Status::Playing,
        }
    }

    pub(super) fn seats(&self) -> Vec<SeatView<Vec<u8>>> {
        let held = self.local_seats();
        let mut views = SeatView::list(self.seats.iter().map(|seat| &seat.info), &self.saved_names);
        for view in &mut views {
            view.is_taken = held.contains(view.seat);
            view.is_local = view.is_taken;
            view.is_owner = held.first() == Some(view.seat);
        }
        views
    }

    pub(super) fn local_seats(&self) -> SeatSet {
        let held = self.seats.iter().enumerate().filter(|(_, seat)| seat.is_held);
        held.map(|(index, _)| Seat::new(index as u8)).collect()
    }

    pub(super) fn saved_names(&self) -> &[String] {
        &self.saved_names
    }

    pub(super) fn options(&self) -> &RoomOptions {
        &self.options
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        for (index, seat) in self.seats.iter().enumerate() {
            let (count, bytes) = (seat.queue.len(), seat.queued_bytes);
            invariant!(
                count <= QUEUED_COMMANDS && bytes <= QUEUED_COMMAND_BYTES as usize,
                "seat {index} has queued {count} commands of {bytes} bytes"
            );
            invariant!(
                seat.is_held == (seat.info.status != SeatStatus::Open),
                "seat {index} is {}, which doesn't fit whether it is held",
                seat.info.status
            );
        }
        Ok(())
    }

    fn owner(&self) -> Seat {
        self.local_seats().first().unwrap_or(Seat::new(0))
    }

    fn playing_seat(&mut self, seat: Seat) -> Result<&mut SoloSeat, SendError> {
        if matches!(self.stage, Stage::Finished | Stage::Left) {
            return Err(SendError::Ended);
        }
        match self.seats.get_mut(seat.index()) {
            Some(found) if found.info.status == SeatStatus::Playing => Ok(found),
            _ => Err(SendError::NotPlaying(seat)),
        }
    }
}

impl SoloSeat {
    fn set_status(&mut self, status: SeatStatus) {
        self.info.status = status;
        self.has_changed = true;
    }
}
