//! Which request comes next, and the snapshots and hashes between.

use std::time::Duration;

use lockstride_loop::Playback;
use lockstride_proto::{MatchStart, PeerTask, Progress};
use lockstride_replay::Arrival;
use lockstride_state::snapshot;

use super::{Match, Request, Step};
use crate::origin::{Parts, join_state, split_state};
use crate::ring::State;
use crate::{Context, Notice, SessionError};

/// The tick cost is an average over about this many ticks.
const COST_MEMORY: u32 = 8;

/// The request that the game is carrying out.
#[derive(Clone, Copy)]
pub(super) enum Asked {
    Nothing,
    Prepare,
    Start,
    Load {
        /// Where the game's part of the snapshot begins.
        offset: usize,
        sound_until: Option<u64>,
    },
    Step(Playback),
    Save(Purpose),
}

/// How much of what has been recorded the next load leaves standing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Soundness {
    /// No ruling has gone against this peer since the last load.
    Unchallenged,
    /// The states up to this one, or none of them.
    Until(Option<u64>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    FirstState,
    Tick,
    Capture,
}

impl Match {
    /// The next thing for the game to do in this frame.
    pub fn next_request(&mut self) -> Option<Request<'_>> {
        let done = std::mem::replace(&mut self.asked, Asked::Nothing);
        if self.error.is_none() {
            match self.after(done).map_or_else(|| self.choose(), Ok) {
                Ok(asked) => self.asked = asked,
                Err(error) => self.fail(error),
            }
        }
        if let Asked::Save(purpose) = self.asked {
            if purpose != Purpose::Capture {
                self.buffer = self.ring.buffer();
            }
            self.context.as_ref()?.write(&mut self.buffer);
        }
        self.request()
    }

    /// What [`Match::next_request`] gave last, for an adapter that can't hold on to it.
    pub fn request(&mut self) -> Option<Request<'_>> {
        Some(match self.asked {
            Asked::Nothing => return None,
            Asked::Prepare => Request::Prepare(Parts::of(self.origin.as_ref()?).ok()?.setup),
            Asked::Start => Request::Start(self.start.as_ref()?),
            Asked::Load { offset, .. } => Request::Load(&self.ring.newest()?.snapshot[offset..]),
            Asked::Step(playback) => {
                let (context, is_drawn) = (self.context.as_mut()?, self.is_frame_full);
                Request::Step(Step { input: &self.input, context, playback, is_drawn })
            }
            Asked::Save(_) => Request::Save(&mut self.buffer),
        })
    }

    /// Finishes what the game has just done, and says what has to follow it at once.
    fn after(&mut self, done: Asked) -> Option<Asked> {
        match done {
            Asked::Nothing | Asked::Prepare => {}
            Asked::Start => return Some(Asked::Save(Purpose::FirstState)),
            Asked::Load { sound_until, .. } => {
                self.record_state(Some(Arrival::Loaded { sound_until }));
                self.report_progress();
            }
            Asked::Step(_) => {
                let (interval, context) = (self.snapshot_interval(), self.context.as_mut()?);
                context.end_tick();
                if context.is_hashed(interval) {
                    return Some(Asked::Save(Purpose::Tick));
                }
                self.end_tick(false);
            }
            Asked::Save(Purpose::FirstState) => {
                self.hash_state();
                self.record_state(None);
                self.report_progress();
            }
            Asked::Save(Purpose::Tick) => {
                self.hash_state();
                self.end_tick(true);
            }
            Asked::Save(Purpose::Capture) => {
                let state = join_state(self.hash, &std::mem::take(&mut self.buffer));
                self.source.peer()?.provide_state(&state);
            }
        }
        None
    }

    fn choose(&mut self) -> Result<Asked, SessionError> {
        while let Some(duty) = self.source.next_task() {
            match duty {
                PeerTask::LoadSetup(origin) => {
                    Parts::of(self.origin.insert(origin))?;
                    return Ok(Asked::Prepare);
                }
                PeerTask::Start(start) => {
                    // A replay that seeks back to its first state makes it anew.
                    let is_replaced = self.context.is_some();
                    let asked = self.begin(start)?;
                    self.notices.extend(is_replaced.then(|| Notice::Loaded { tick: self.tick() }));
                    return Ok(asked);
                }
                PeerTask::LoadState(state) => {
                    let asked = self.load(state)?;
                    self.stats.loads += 1;
                    self.notices.push(Notice::Loaded { tick: self.tick() });
                    return Ok(asked);
                }
                PeerTask::SaveState => {
                    let state = self.ring.newest().filter(|_| self.is_snapshot_current);
                    let Some((state, peer)) = state.zip(self.source.peer()) else {
                        return Ok(Asked::Save(Purpose::Capture));
                    };
                    peer.provide_state(&join_state(state.hash, &state.snapshot));
                }
                other => self.inquire(other),
            }
        }
        self.next_tick()
    }

    fn begin(&mut self, start: MatchStart) -> Result<Asked, SessionError> {
        let resumed =
            self.origin.as_ref().map(Parts::of).transpose()?.and_then(|parts| parts.state);
        if let Some(state) = resumed {
            return self.load(state.to_vec());
        }
        self.ring.take();
        self.replace_context(Context::new(&start), 0);
        self.start = Some(start);
        Ok(Asked::Start)
    }

    fn load(&mut self, state: Vec<u8>) -> Result<Asked, SessionError> {
        let (hash, snapshot) = split_state(state)?;
        let (context, game) = Context::split(&snapshot)?;
        let (offset, tick) = (snapshot.len() - game.len(), context.clock().tick());
        let sound_until = match std::mem::replace(&mut self.soundness, Soundness::Unchallenged) {
            Soundness::Until(state) => state,
            // What was never agreed may be wrong all the same, or of a history that wasn't kept.
            Soundness::Unchallenged => self.ring.sound().or(Some(0)),
        };
        self.ring.load(State { tick, hash, snapshot });
        self.replace_context(context, hash);
        self.is_snapshot_current = true;
        (self.rerun, self.stats.snapshot_bytes) = (None, self.newest_bytes());
        Ok(Asked::Load { offset, sound_until })
    }

    fn replace_context(&mut self, context: Context, hash: u64) {
        self.replaced = (self.context.replace(context), std::mem::replace(&mut self.hash, hash));
    }

    fn next_tick(&mut self) -> Result<Asked, SessionError> {
        let is_seeking = self.source.is_seeking();
        let is_due = !self.is_frame_full && (is_seeking || self.source.timing().is_tick_due());
        let Some(context) = self.context.as_mut().filter(|_| is_due) else {
            return Ok(Asked::Nothing);
        };
        let Some(input) = self.source.take_tick() else { return Ok(Asked::Nothing) };
        let playback = match is_seeking {
            true => Playback::Seeking,
            false => {
                self.source.timing().take_tick().map_or(Playback::Live, |step| step.playback())
            }
        };
        self.input = input;
        context.begin_tick(&mut self.input)?;
        let changes = self.input.seats.iter().filter(|_| !is_seeking);
        self.notices.extend(
            changes.map(|(seat, info)| Notice::SeatChanged { seat: *seat, status: info.status }),
        );
        let has_more = (is_seeking || self.source.timing().is_tick_due()) && self.source.has_tick();
        self.is_frame_full = !has_more || !self.budget.allows(2 * self.tick_cost);
        self.is_snapshot_current = false;
        self.options.stopwatch.start();
        Ok(Asked::Step(playback))
    }

    fn hash_state(&mut self) {
        let snapshot = std::mem::take(&mut self.buffer);
        self.hash = snapshot::chain(self.hash, snapshot::hash(&snapshot));
        self.ring.push(State { tick: self.tick(), hash: self.hash, snapshot });
        (self.is_snapshot_current, self.stats.snapshot_bytes) = (true, self.newest_bytes());
    }

    fn newest_bytes(&self) -> u64 {
        self.ring.newest().map_or(0, |state| state.snapshot.len() as u64)
    }

    fn end_tick(&mut self, is_hashed: bool) {
        self.record_tick(is_hashed);
        self.ring.push_input(std::mem::take(&mut self.input));
        if let Some(settled) = self.source.settled_tick() {
            self.ring.settle(settled);
        }
        let cost = self.options.stopwatch.stop();
        self.budget.spend(cost);
        // One long tick, as when the process was suspended within it, doesn't make a slow machine.
        let counted = cost.min(4 * self.tick_cost + Duration::from_millis(50));
        self.tick_cost = (self.tick_cost * (COST_MEMORY - 1) + counted) / COST_MEMORY;
        self.is_frame_full |= !self.budget.allows(Duration::ZERO);
        self.stats.ticks_run += 1;
        self.report_progress();
    }

    fn report_progress(&mut self) {
        let finished = self.context.as_ref().is_some_and(|context| context.outcome().is_some());
        let (tick, hash, tick_cost) = (self.tick(), self.hash, self.tick_cost);
        self.source.note_progress(Progress { tick, hash, finished, tick_cost });
    }
}
