//! Where a match's ticks come from: this machine alone, a relay, or a file.

use std::time::Duration;

use lockstride_loop::{FixedStep, FrameStats};
use lockstride_proto::{
    Blob, CommandId, Control, Peer, PeerTask, Progress, Seat, SeatSet, SeatToken, SendError,
    TickInput,
};

use crate::{Notice, SeatView, SessionError, Stats, Status};

/// How a replay gets to a tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seek {
    /// From the nearest keyframe before it.
    ByKeyframes,
    /// By running every tick, and so checking every hash.
    ByEveryTick,
}

/// Decides which ticks run, with what commands, and when.
pub trait Source: Send + Sync {
    /// Takes in what has happened since the last frame.
    fn begin_frame(&mut self, now: Duration);

    /// What the simulation has to do before its next tick.
    fn next_task(&mut self) -> Option<PeerTask>;

    /// What takes the answers to duties, in a match over a relay.
    fn peer(&mut self) -> Option<&mut Peer> {
        None
    }

    /// States before this tick will never help to explain a desync.
    fn settled_tick(&self) -> Option<u64> {
        Some(u64::MAX)
    }

    /// Whether nothing more will come from other peers.
    fn is_cut_off(&self) -> bool {
        false
    }

    /// Whether ticks are due whatever the time.
    fn is_seeking(&self) -> bool {
        false
    }

    /// Goes to the state that has run so many ticks.
    fn seek(&mut self, _tick: u64, _way: Seek) -> Result<(), SendError> {
        Err(SendError::Invalid("only a replay can seek".into()))
    }

    /// The next tick if it has come. Called only while one is due.
    fn take_tick(&mut self) -> Option<TickInput>;

    /// Whether another tick could be taken.
    fn has_tick(&self) -> bool;

    /// Where the simulation stands, after each start, load and tick.
    fn note_progress(&mut self, progress: Progress);

    /// Sends what the frame has left to send, and adds what has happened to `notices`.
    fn end_frame(&mut self, notices: &mut Vec<Notice>);

    /// The stepper that says when a tick is due.
    fn timing(&mut self) -> &mut FixedStep;

    /// That stepper's figures.
    fn frame_stats(&self) -> &FrameStats;

    /// Queues a command.
    fn send(&mut self, seat: Seat, command: Vec<u8>) -> Result<CommandId, SendError>;

    /// Gives up a seat, after the commands already sent for it.
    fn resign(&mut self, seat: Seat) -> Result<(), SendError>;

    /// Asks for something outside the simulation.
    fn control(&mut self, control: Control) -> Result<(), SendError>;

    /// Runs one tick and pauses.
    fn single_step(&mut self) -> Result<(), SendError> {
        Err(SendError::Invalid("a match with other players can't be stepped".into()))
    }

    /// In the lobby: replaces the setup.
    fn set_setup(&mut self, _setup: Blob) -> Result<(), SendError> {
        Err(SendError::Invalid("this match has no lobby".into()))
    }

    /// In the lobby: agrees to start, or takes that back.
    fn set_ready(&mut self, _ready: bool) {}

    /// Leaves, for good unless the seat is to be kept for a new process.
    fn leave(&mut self, keeps_seat: bool);

    /// What the match is doing.
    fn status(&self) -> Status;

    /// Why it can't go on, if it can't.
    fn error(&self) -> Option<SessionError>;

    /// Every seat; none before the room is known.
    fn seats(&self) -> Vec<SeatView<Vec<u8>>>;

    /// The seats that this machine holds.
    fn local_seats(&self) -> SeatSet;

    /// The match's own tick rate and its snapshot interval, once they are known.
    fn cadence(&self) -> Option<(u32, u32)>;

    /// What a new process needs to take this one's place.
    fn token(&self) -> Option<SeatToken> {
        None
    }

    /// The figures that it knows of.
    fn stats(&self) -> Stats;
}
