//! Running a match frame by frame: which request comes next, and the snapshots and hashes between.

use std::time::Duration;

use lockstride_loop::Playback;
use lockstride_proto::{
    Blob, Claim, Duty, Identity, MatchStart, Peer, PeerConfig, Progress, RoomOptions, SeatInfo,
    TickInput,
};
use lockstride_replay::{Keyframe, SaveFile};
use lockstride_state::snapshot;

use crate::online::Online;
use crate::origin::Parts;
use crate::solo::Solo;
use crate::{Carrier, Context, Notice, Origin, SessionError, Source, Stats, Status, Stopwatch};

/// A frame starts no further tick that would take it past this, so that a window keeps answering
/// while it catches up.
const FRAME_BUDGET: Duration = Duration::from_millis(30);
/// The tick cost is an average over about this many ticks.
const COST_MEMORY: u32 = 8;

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
/// Each frame is [`Match::begin_frame`], then every [`Match::next_request`], then [`Match::end_frame`].
pub struct Match {
    source: Box<dyn Source>,
    stopwatch: Box<dyn Stopwatch>,
    origin: Option<Blob>,
    context: Option<Context>,
    /// The newest snapshot, in a buffer that is reused.
    snapshot: Vec<u8>,
    is_snapshot_current: bool,
    hash: u64,
    /// The request that the game is carrying out.
    asked: Asked,
    tick_cost: Duration,
    frame_cost: Duration,
    is_frame_full: bool,
    is_timing: bool,
    loads: u32,
    error: Option<SessionError>,
    notices: Vec<Notice>,
}

enum Asked {
    Nothing,
    Prepare,
    Start(MatchStart),
    /// The game's part of the snapshot begins at this offset.
    Load(usize),
    Step(TickInput, Playback),
    Save(Purpose),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Hash,
    Capture,
}

impl Match {
    /// A match on this machine alone.
    pub fn solo(
        options: RoomOptions,
        claims: &[Claim],
        seed: u64,
        origin: &Origin,
        stopwatch: Box<dyn Stopwatch>,
    ) -> Result<Self, SessionError> {
        Ok(Self::new(Box::new(Solo::new(options, claims, seed, origin)?), stopwatch))
    }

    /// A match over a relay.
    pub fn online(
        config: PeerConfig,
        carrier: Carrier,
        stopwatch: Box<dyn Stopwatch>,
    ) -> Result<Self, SessionError> {
        Ok(Self::new(Box::new(Online::new(Peer::new(config)?, carrier)), stopwatch))
    }

    fn new(source: Box<dyn Source>, stopwatch: Box<dyn Stopwatch>) -> Self {
        Self {
            source,
            stopwatch,
            origin: None,
            context: None,
            snapshot: Vec::new(),
            is_snapshot_current: false,
            hash: 0,
            asked: Asked::Nothing,
            tick_cost: Duration::ZERO,
            frame_cost: Duration::ZERO,
            is_frame_full: false,
            is_timing: false,
            loads: 0,
            error: None,
            notices: Vec::new(),
        }
    }

    /// Starts a frame at `now`, the time since any fixed origin.
    pub fn begin_frame(&mut self, now: Duration) {
        self.notices.clear();
        (self.frame_cost, self.is_frame_full) = (Duration::ZERO, false);
        if self.error.is_none() {
            self.source.begin_frame(now);
        }
    }

    /// The next thing for the game to do in this frame.
    pub fn next_request(&mut self) -> Option<Request<'_>> {
        let done = std::mem::replace(&mut self.asked, Asked::Nothing);
        if self.error.is_none() {
            match self.after(done).map_or_else(|| self.choose(), Ok) {
                Ok(asked) => self.asked = asked,
                Err(error) => self.fail(error),
            }
        }
        Some(match &self.asked {
            Asked::Nothing => return None,
            Asked::Prepare => Request::Prepare(Parts::of(self.origin.as_ref()?).ok()?.setup),
            Asked::Start(start) => Request::Start(start),
            Asked::Load(offset) => Request::Load(&self.snapshot[*offset..]),
            Asked::Step(input, playback) => {
                let (context, is_drawn) = (self.context.as_mut()?, self.is_frame_full);
                Request::Step(Step { input, context, playback: *playback, is_drawn })
            }
            Asked::Save(_) => {
                self.snapshot.clear();
                self.context.as_ref()?.write(&mut self.snapshot);
                Request::Save(&mut self.snapshot)
            }
        })
    }

    /// Ends the frame, and sends what it has left to send.
    pub fn end_frame(&mut self) {
        if self.error.is_none() {
            self.source.end_frame(&mut self.notices);
            self.error = self.source.error();
        }
    }

    /// The game could not carry out a request, so the match can't go on here.
    pub fn fail(&mut self, error: SessionError) {
        // A state that won't load may be its donor's fault, and another try may go better.
        self.source.leave(matches!(error, SessionError::State(_)));
        self.error.get_or_insert(error);
    }

    /// Leaves for good.
    pub fn leave(&mut self) {
        self.fail(SessionError::Left);
    }

    /// What decides the ticks, and takes commands and controls.
    pub fn source(&self) -> &dyn Source {
        self.source.as_ref()
    }

    /// The same, to act on.
    pub fn source_mut(&mut self) -> &mut dyn Source {
        self.source.as_mut()
    }

    /// The engine's part of the state, once there is one.
    pub fn context(&self) -> Option<&Context> {
        self.context.as_ref()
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
        if self.error.is_some() { Status::Ended } else { self.source.status() }
    }

    /// Its figures.
    pub fn stats(&self) -> Stats {
        let snapshot_bytes = self.snapshot.len() as u64;
        Stats {
            tick_cost: self.tick_cost,
            snapshot_bytes,
            loads: self.loads,
            ..self.source.stats()
        }
    }

    /// A save of the current state, of which `game` is the game's part.
    pub fn save(&self, identity: Identity, game: &[u8]) -> Option<SaveFile> {
        let mut snapshot = Vec::new();
        self.context.as_ref()?.write(&mut snapshot);
        snapshot.extend_from_slice(game);
        let seats = self.source.seats().into_iter();
        Some(SaveFile {
            identity,
            tick_rate: self.source.cadence()?.0,
            seats: seats
                .map(|seat| SeatInfo {
                    status: seat.status,
                    name: seat.name,
                    settings: seat.settings,
                })
                .collect(),
            setup: Parts::of(self.origin.as_ref()?).ok()?.setup.to_vec(),
            keyframe: Keyframe { hash: self.hash, snapshot },
        })
    }

    /// Finishes what the game has just done, and says what has to follow it at once.
    fn after(&mut self, done: Asked) -> Option<Asked> {
        match done {
            Asked::Nothing | Asked::Prepare => {}
            Asked::Start(_) => return Some(Asked::Save(Purpose::Hash)),
            Asked::Load(_) => self.report(),
            Asked::Step(..) => {
                let context = self.context.as_mut()?;
                context.end_tick();
                let interval = self.source.cadence().map_or(1, |(_, interval)| interval);
                if context.clock().tick().is_multiple_of(interval.into())
                    || context.outcome().is_some()
                {
                    return Some(Asked::Save(Purpose::Hash));
                }
                self.report();
            }
            Asked::Save(Purpose::Hash) => {
                self.hash = snapshot::chain(self.hash, snapshot::hash(&self.snapshot));
                self.is_snapshot_current = true;
                self.report();
            }
            Asked::Save(Purpose::Capture) => self.is_snapshot_current = true,
        }
        None
    }

    fn choose(&mut self) -> Result<Asked, SessionError> {
        while let Some(duty) = self.source.next_duty() {
            match duty {
                Duty::Prepare(origin) => {
                    Parts::of(self.origin.insert(origin))?;
                    return Ok(Asked::Prepare);
                }
                Duty::Start(start) => return self.start(start),
                Duty::Load(state) => {
                    let asked = self.load(state)?;
                    self.loads += 1;
                    self.notices.extend(
                        self.context()
                            .map(|context| Notice::Loaded { tick: context.clock().tick() }),
                    );
                    return Ok(asked);
                }
                Duty::Capture if !self.is_snapshot_current => {
                    return Ok(Asked::Save(Purpose::Capture));
                }
                Duty::Capture => {
                    self.source.provide_state(&Keyframe::join(self.hash, &self.snapshot))
                }
            }
        }
        self.next_tick()
    }

    fn start(&mut self, start: MatchStart) -> Result<Asked, SessionError> {
        let resumed =
            self.origin.as_ref().map(Parts::of).transpose()?.and_then(|parts| parts.keyframe);
        if let Some(keyframe) = resumed {
            return self.load(keyframe.to_vec());
        }
        (self.context, self.hash) = (Some(Context::new(&start)), 0);
        Ok(Asked::Start(start))
    }

    fn load(&mut self, state: Vec<u8>) -> Result<Asked, SessionError> {
        let keyframe = Keyframe::from_bytes(state);
        let keyframe =
            keyframe.ok_or_else(|| SessionError::State("the snapshot is empty".into()))?;
        let (context, game) = Context::split(&keyframe.snapshot)?;
        let offset = keyframe.snapshot.len() - game.len();
        (self.context, self.hash, self.snapshot) =
            (Some(context), keyframe.hash, keyframe.snapshot);
        self.is_snapshot_current = true;
        Ok(Asked::Load(offset))
    }

    fn next_tick(&mut self) -> Result<Asked, SessionError> {
        let is_due = !self.is_frame_full && self.source.timing().is_tick_due();
        let Some(context) = self.context.as_mut().filter(|_| is_due) else {
            return Ok(Asked::Nothing);
        };
        let Some(mut input) = self.source.take_tick() else { return Ok(Asked::Nothing) };
        let playback =
            self.source.timing().take_tick().map_or(Playback::Live, |step| step.playback());
        context.begin_tick(&mut input)?;
        let changes = input
            .seats
            .iter()
            .map(|(seat, info)| Notice::SeatChanged { seat: *seat, status: info.status });
        self.notices.extend(changes);
        let has_more = self.source.timing().is_tick_due() && self.source.has_tick();
        self.is_frame_full = !has_more || self.frame_cost + 2 * self.tick_cost > FRAME_BUDGET;
        self.is_snapshot_current = false;
        self.stopwatch.start();
        self.is_timing = true;
        Ok(Asked::Step(input, playback))
    }

    fn report(&mut self) {
        if std::mem::take(&mut self.is_timing) {
            let cost = self.stopwatch.stop();
            self.frame_cost += cost;
            // One long tick, as when the process was suspended within it, doesn't make a slow machine.
            let counted = cost.min(4 * self.tick_cost + Duration::from_millis(50));
            self.tick_cost = (self.tick_cost * (COST_MEMORY - 1) + counted) / COST_MEMORY;
            self.is_frame_full |= self.frame_cost > FRAME_BUDGET;
        }
        if let Some(context) = &self.context {
            let (tick, finished) = (context.clock().tick(), context.outcome().is_some());
            self.source.note_progress(Progress {
                tick,
                hash: self.hash,
                finished,
                tick_cost: self.tick_cost,
            });
        }
    }
}
