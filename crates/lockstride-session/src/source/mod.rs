//! Where a match's ticks come from: this machine alone, a relay, or a file.

mod felt;
mod horizon;
mod jitter;
mod lead;
mod online;
mod pace;
mod playout;
mod replaying;
mod solo;

use std::time::Duration;

use lockstride_loop::Playback;
use lockstride_proto::{
    Dispute, Peer, PeerTask, Progress, SeatSet, SeatToken, SignedResult, TickInput, Violation,
};

use crate::error::SessionError;
use crate::notice::Notice;
use crate::stats::{SeatView, Stats};
use crate::status::Status;
pub(crate) use horizon::{Moment, TICK, moments_in};
pub(crate) use online::{Online, Parting};
use pace::Pace;
pub(crate) use replaying::Replaying;
pub use replaying::Seek;
pub(crate) use solo::Solo;

/// Decides which ticks run, with what commands, and when.
///
/// Each frame is `begin_frame`, then `next_task` and `take_due_tick` until neither has anything,
/// with `note_progress` after each start, load and tick, and then `end_frame`.
pub(crate) enum Source {
    Solo(Box<Solo>),
    Online(Box<Online>),
    Replay(Box<Replaying>),
}

/// A tick that is to run now.
pub(crate) struct DueTick {
    pub(crate) input: TickInput,
    pub(crate) playback: Playback,
    /// Whether another is due after it, and has come.
    pub(crate) has_more: bool,
}

/// What is fixed for a match about its ticks.
#[derive(Clone, Copy)]
pub(crate) struct Cadence {
    /// Its own rate, whatever a slow machine makes of it.
    pub(crate) tick_rate: u32,
    pub(crate) snapshot_interval: u32,
}

/// Calls the method of this name on whichever kind of source it is.
macro_rules! dispatch {
    ($source:expr, $($call:tt)+) => {
        match $source {
            Source::Solo(solo) => solo.$($call)+,
            Source::Online(online) => online.$($call)+,
            Source::Replay(replaying) => replaying.$($call)+,
        }
    };
}

/// A frame.
impl Source {
    /// Takes in what has happened since the last frame.
    pub(crate) fn begin_frame(&mut self, now: Duration) {
        dispatch!(self, begin_frame(now));
    }

    /// What the simulation has to do before its next tick.
    pub(crate) fn next_task(&mut self) -> Option<PeerTask> {
        dispatch!(self, next_task())
    }

    /// The next tick, if it is due and has come.
    pub(crate) fn take_due_tick(&mut self) -> Option<DueTick> {
        // The ticks of a seek are due whatever the time.
        let is_seeking = matches!(self, Self::Replay(replaying) if replaying.is_short_of_target());
        let is_overdue = self.has_overdue_tick();
        if !is_seeking && !is_overdue && !self.pace().timing.is_tick_due() {
            return None;
        }
        let input = dispatch!(self, take_tick())?;
        let timing = &mut self.pace_mut().timing;
        let playback = if is_seeking {
            Playback::Seeking
        } else if is_overdue {
            Playback::CatchingUp
        } else {
            timing.take_tick().map_or(Playback::Live, |step| step.playback())
        };
        let is_another_due = is_seeking || timing.is_tick_due() || self.has_overdue_tick();
        let has_more = is_another_due && dispatch!(self, has_tick());
        Some(DueTick { input, playback, has_more })
    }

    fn has_overdue_tick(&self) -> bool {
        matches!(self, Self::Online(online) if online.has_overdue_tick())
    }

    /// Says where the simulation stands.
    pub(crate) fn note_progress(&mut self, progress: Progress) {
        dispatch!(self, note_progress(progress));
    }

    /// Sends what the frame has left to send, and adds what has happened to `notices`.
    pub(crate) fn end_frame(&mut self, notices: &mut Vec<Notice>) {
        dispatch!(self, end_frame(notices));
    }

    /// Ends this process's part. `token` is what a new one would come back with.
    pub(crate) fn part(&mut self, parting: Parting<'_>, token: Option<SeatToken>) {
        match self {
            Self::Solo(solo) => solo.leave(),
            Self::Online(online) => online.part(parting, token),
            Self::Replay(_) => {}
        }
    }

    /// What takes the answers to tasks, in a match over a relay.
    pub(crate) fn peer(&mut self) -> Option<&mut Peer> {
        match self {
            Self::Online(online) => Some(online.peer()),
            Self::Solo(_) | Self::Replay(_) => None,
        }
    }

    pub(crate) fn pace_mut(&mut self) -> &mut Pace {
        match self {
            Self::Solo(solo) => &mut solo.pace,
            Self::Online(online) => &mut online.pace,
            Self::Replay(replaying) => &mut replaying.pace,
        }
    }
}

/// How it stands.
impl Source {
    pub(crate) fn pace(&self) -> &Pace {
        match self {
            Self::Solo(solo) => &solo.pace,
            Self::Online(online) => &online.pace,
            Self::Replay(replaying) => &replaying.pace,
        }
    }

    pub(crate) fn status(&self) -> Status {
        dispatch!(self, status())
    }

    /// Why it can't go on, if it can't.
    pub(crate) fn error(&self) -> Option<SessionError> {
        match self {
            Self::Solo(_) => None,
            Self::Online(online) => online.error(),
            Self::Replay(replaying) => replaying.error(),
        }
    }

    /// Why a match over a relay is disputed, if it is.
    pub(crate) fn dispute(&self) -> Option<&Dispute> {
        match self {
            Self::Online(online) => online.dispute(),
            Self::Solo(_) | Self::Replay(_) => None,
        }
    }

    /// The relay's signature on the end that this peer has come to.
    pub(crate) fn signed_result(&self) -> Option<&SignedResult> {
        match self {
            Self::Online(online) => online.signed_result(),
            Self::Solo(_) | Self::Replay(_) => None,
        }
    }

    pub(crate) fn is_disputed(&self) -> bool {
        self.dispute().is_some()
            || matches!(self, Self::Replay(replaying) if replaying.is_disputed())
    }

    /// Who sat where in the save that it resumes.
    pub(crate) fn saved_names(&self) -> &[String] {
        match self {
            Self::Solo(solo) => solo.saved_names(),
            Self::Online(online) => online.saved_names(),
            Self::Replay(_) => &[],
        }
    }

    /// Whether nothing more will come from other peers.
    pub(crate) fn is_cut_off(&self) -> bool {
        matches!(self, Self::Online(online) if online.is_cut_off())
    }

    /// States before this tick will never help to explain a desync.
    pub(crate) fn settled_tick(&self) -> Option<u64> {
        match self {
            Self::Online(online) => online.settled_tick(),
            Self::Solo(_) | Self::Replay(_) => Some(u64::MAX),
        }
    }

    /// Every seat; none before the room is known.
    pub(crate) fn seats(&self) -> Vec<SeatView<Vec<u8>>> {
        dispatch!(self, seats())
    }

    /// The seats that this machine holds.
    pub(crate) fn local_seats(&self) -> SeatSet {
        match self {
            Self::Solo(solo) => solo.local_seats(),
            Self::Online(online) => online.local_seats(),
            Self::Replay(_) => SeatSet::EMPTY,
        }
    }

    /// The seats that were adopted from dropped players.
    pub(crate) fn lent_seats(&self) -> SeatSet {
        match self {
            Self::Online(online) => online.lent_seats(),
            Self::Solo(_) | Self::Replay(_) => SeatSet::EMPTY,
        }
    }

    /// None before the room is known.
    pub(crate) fn cadence(&self) -> Option<Cadence> {
        let options = match self {
            Self::Solo(solo) => solo.options(),
            Self::Online(online) => online.options()?,
            Self::Replay(replaying) => {
                let header = replaying.header();
                return Some(Cadence {
                    tick_rate: header.tick_rate,
                    snapshot_interval: header.snapshot_interval,
                });
            }
        };
        Some(Cadence { tick_rate: options.tick_rate, snapshot_interval: options.snapshot_interval })
    }

    pub(crate) fn snapshot_interval(&self) -> u32 {
        self.cadence().map_or(1, |cadence| cadence.snapshot_interval)
    }

    /// The figures that it knows of.
    pub(crate) fn stats(&self) -> Stats {
        let stats = match self {
            Self::Online(online) => online.stats(),
            Self::Solo(_) | Self::Replay(_) => Stats { ticks_per_turn: 1, ..Stats::default() },
        };
        Stats {
            tick_rate: self.pace().tick_rate(),
            speed_percent: self.pace().speed_percent(),
            ..stats
        }
    }

    pub(crate) fn check_invariants(&self) -> Result<(), Violation> {
        self.pace().check_invariants()?;
        match self {
            Self::Solo(solo) => solo.check_invariants(),
            Self::Online(_) => Ok(()),
            Self::Replay(replaying) => replaying.check_invariants(),
        }
    }
}
