//! Running a match frame by frame.

mod budget;
mod controls;
mod files;
mod inquiry;
mod options;
mod own_seat;
mod ticking;

use std::time::Duration;

use lockstride_loop::Playback;
use lockstride_proto::{Blob, Claim, MatchStart, Peer, PeerConfig, RoomOptions, TickInput};
use lockstride_replay::{Machine, Replay};
use lockstride_state::Listing;

use crate::desync::{Case, Rerun};
use crate::online::Online;
use crate::playback::Playing;
use crate::recording::Recording;
use crate::ring::Ring;
use crate::solo::Solo;
use crate::{Carrier, Context, Notice, Origin, SessionError, Source, Stats, Status};
use budget::FrameBudget;
pub use options::{MatchOptions, RecordTo};
use own_seat::OwnSeat;
use ticking::{Asked, Soundness};

/// What a match needs its game to do. Asking for the next request says that it is done.
pub enum Request<'a> {
    /// Read this setup, and keep it.
    Prepare(&'a [u8]),
    /// Make the first state.
    Start(&'a MatchStart),
    /// Replace the state with these bytes.
    Load(&'a [u8]),
    /// Run one tick.
    Step(Step<'a>),
    /// Append the state to this buffer.
    Save(&'a mut Vec<u8>),
    /// List the fields of the state in these bytes, if they can be read. No state changes.
    List(&'a [u8], &'a mut Option<Listing>),
}

/// One tick to run.
pub struct Step<'a> {
    /// Its commands, and the seats whose status changes with it.
    pub input: &'a TickInput,
    /// The engine's part of the state.
    pub context: &'a mut Context,
    /// How it comes to run.
    pub playback: Playback,
    /// It is this frame's last, so the state before it is worth keeping to draw from.
    pub is_drawn: bool,
}

/// A match over opaque bytes.
///
/// Each frame is [`Match::begin_frame`], every [`Match::next_request`], every [`Match::next_chore`],
/// and then [`Match::end_frame`].
pub struct Match {
    source: Box<dyn Source>,
    options: MatchOptions,
    machine: Machine,
    own_seat: OwnSeat,
    invite: Option<String>,
    origin: Option<Blob>,
    /// What the first state was made from, unless it was loaded.
    start: Option<MatchStart>,
    context: Option<Context>,
    hash: u64,
    /// Those two as they were before the last start or load, which the game may refuse.
    replaced: (Option<Context>, u64),
    /// The game has failed within a tick, so its state is none that a match could go on from.
    is_torn: bool,
    ring: Ring,
    /// Whether the ring's newest state is the current one.
    is_snapshot_current: bool,

    asked: Asked,
    /// The input of the tick that is running, and the buffer of the state that is being saved.
    input: TickInput,
    buffer: Vec<u8>,
    now: Duration,
    tick_cost: Duration,
    budget: FrameBudget,
    is_frame_full: bool,

    recording: Option<Recording>,
    soundness: Soundness,
    rerun: Option<Rerun>,
    case: Option<Case>,

    /// The figures that don't come from the source.
    stats: Stats,
    error: Option<SessionError>,
    notices: Vec<Notice>,
}

impl Match {
    /// A match on this machine alone.
    pub fn solo(
        room: RoomOptions,
        claims: &[Claim],
        seed: u64,
        origin: &Origin,
        options: MatchOptions,
    ) -> Result<Self, SessionError> {
        let source = Box::new(Solo::new(room, claims, seed, origin)?);
        Self::new(source, OwnSeat::of(claims, None), None, options)
    }

    /// A match over a relay.
    pub fn online(
        config: PeerConfig,
        carrier: Carrier,
        invite: Option<String>,
        options: MatchOptions,
    ) -> Result<Self, SessionError> {
        let own_seat = OwnSeat::of(&config.claims, config.token);
        Self::new(Box::new(Online::new(Peer::new(config)?, carrier)), own_seat, invite, options)
    }

    /// A match from a file, whose game the caller has checked.
    pub fn replay(replay: Replay, mut options: MatchOptions) -> Result<Self, SessionError> {
        if options.record.is_some() {
            return Err(SessionError::Invalid("a replay can't be recorded: copy its file".into()));
        }
        // Its states are of the file's revision, and so is any save that is made of them.
        options.identity.rules_revision = replay.header().identity.rules_revision;
        Self::new(Box::new(Playing::new(replay)?), OwnSeat::default(), None, options)
    }

    fn new(
        source: Box<dyn Source>,
        own_seat: OwnSeat,
        invite: Option<String>,
        mut options: MatchOptions,
    ) -> Result<Self, SessionError> {
        options.identity.check()?;
        Ok(Self {
            source,
            machine: options.machine()?,
            own_seat,
            invite,
            origin: None,
            start: None,
            context: None,
            hash: 0,
            replaced: (None, 0),
            is_torn: false,
            ring: Ring::new(options.ring_bytes),
            is_snapshot_current: false,
            asked: Asked::Nothing,
            input: TickInput::default(),
            buffer: Vec::new(),
            now: Duration::ZERO,
            tick_cost: Duration::ZERO,
            budget: FrameBudget::default(),
            is_frame_full: false,
            recording: options.open_recording()?,
            soundness: Soundness::Unchallenged,
            rerun: None,
            case: None,
            stats: Stats::default(),
            error: None,
            notices: Vec::new(),
            options,
        })
    }

    /// Starts a frame at `now`, the time since any fixed origin.
    pub fn begin_frame(&mut self, now: Duration) {
        self.notices.clear();
        (self.now, self.is_frame_full) = (now, false);
        self.budget.begin_frame(now);
        self.allow_chores();
        if self.error.is_none() {
            self.source.begin_frame(now);
        }
    }

    /// Ends the frame, and sends what it has left to send.
    pub fn end_frame(&mut self) {
        if self.error.is_none() {
            self.source.end_frame(&mut self.notices);
            self.error = self.source.error();
        }
        if self.error.is_some() || self.source.is_cut_off() {
            self.rerun = None;
            self.close_case();
        }
        self.record_frame();
        if self.context.is_some() {
            self.own_seat.settle(self.source.local_seats());
        }
    }

    /// The game could not carry out a request, so the match can't go on here.
    pub fn fail(&mut self, error: SessionError) {
        match std::mem::replace(&mut self.asked, Asked::Nothing) {
            // The game still has its old state, which can then be saved.
            Asked::Start | Asked::Load { .. } => {
                (self.context, self.hash) = std::mem::take(&mut self.replaced)
            }
            Asked::Step(_) => self.is_torn = true,
            _ => {}
        }
        // A state that won't load may be its donor's fault, and another try may go better.
        self.source.leave(matches!(error, SessionError::State(_)));
        self.error.get_or_insert(error);
    }

    /// Leaves for good, and closes what it writes.
    pub fn leave(&mut self) {
        self.fail(SessionError::Left);
        self.close_case();
        self.close_recording();
    }

    /// What decides the ticks, and takes commands and controls.
    pub fn source(&self) -> &dyn Source {
        self.source.as_ref()
    }

    /// The same, to act on.
    pub fn source_mut(&mut self) -> &mut dyn Source {
        self.source.as_mut()
    }

    /// The revision of the rules that the game must run under: a replay's own, or else the newest.
    pub fn rules_revision(&self) -> u32 {
        self.options.identity.rules_revision
    }

    /// The engine's part of the state, once there is one.
    pub fn context(&self) -> Option<&Context> {
        self.context.as_ref()
    }

    /// How many ticks the state has run.
    pub fn tick(&self) -> u64 {
        self.context.as_ref().map_or(0, |context| context.clock().tick())
    }

    /// The chained hash of the states so far.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// What has happened in this frame.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// Why it can't go on, if it can't.
    pub fn error(&self) -> Option<&SessionError> {
        self.error.as_ref()
    }

    /// What it is doing.
    pub fn status(&self) -> Status {
        match self.source.status() {
            _ if self.error.is_some() => Status::Ended,
            // The other side's state may still be on its way.
            Status::Finished { .. } if self.case.is_some() => Status::Finishing,
            status => status,
        }
    }

    /// Its figures.
    pub fn stats(&self) -> Stats {
        let Stats { snapshot_bytes, ticks_run, loads, repairs, .. } = self.stats;
        let tick_cost = self.tick_cost;
        Stats { tick_cost, snapshot_bytes, ticks_run, loads, repairs, ..self.source.stats() }
    }

    fn snapshot_interval(&self) -> u32 {
        self.source.cadence().map_or(1, |(_, interval)| interval)
    }
}

impl Drop for Match {
    fn drop(&mut self) {
        self.close_case();
        // After a panic the recording stays as a crash leaves it, with all that was played.
        match std::thread::panicking() {
            true => drop(self.recording.as_mut().map(|recording| recording.flush(Duration::MAX))),
            false => self.close_recording(),
        }
    }
}
