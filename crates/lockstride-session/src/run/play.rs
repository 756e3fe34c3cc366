//! Playing on the main timeline: what it does next, and who hears of what it has done.

use std::time::Duration;

use lockstride_loop::Playback;
use lockstride_proto::{
    LoadedState, MatchStart, PeerTask, Progress, Provenance, Seat, SeatInfo, TickInput, Violation,
    invariant,
};
use lockstride_replay::Arrival;

use crate::budget::TickBudget;
use crate::desync::Desyncs;
use crate::error::SessionError;
use crate::files::Writer;
use crate::held::{HeldInputs, release_absent};
use crate::notice::Notice;
use crate::options::MatchOptions;
use crate::origin::Setup;
use crate::predict::{Means, Prediction};
use crate::request::{Confirm, StateId};
use crate::ring::Ring;
use crate::snapshot::{Snapshot, split_state};
use crate::source::Source;
use crate::stats::Stats;
use crate::timeline::{Done, LoadFrom, Timeline};

pub(super) struct Play {
    pub(super) timeline: Timeline,
    pub(super) prediction: Prediction,
    pub(super) held: HeldInputs,
    pub(super) desyncs: Desyncs,
    pub(super) files: Writer,
    neutral: Option<Vec<u8>>,
    setup: Option<Setup>,
    ring: Ring,
    budget: TickBudget,
    /// Of the state that the timeline is making or loading.
    recorded: Recorded,
    /// As the turn lists them for the tick that runs. The game gets only changes of status, and a
    /// signature covers them all.
    listed_seats: Vec<(Seat, SeatInfo)>,
    /// Whether its first state was the match's first.
    has_seen_start: bool,
    /// Whether the game and the recording have been told of a dispute.
    is_disputed: bool,
    /// And what they were last told of a fork.
    is_fork: bool,
    ticks_run: u64,
    loads: u32,
    snapshot_bytes: u64,
}

/// How a state goes into the recording that no tick has made.
enum Recorded {
    /// This process has had it before.
    AsRewind,
    /// What came before it was right up to so many ticks.
    Whole { sound_until: Option<u64> },
}

impl Default for Recorded {
    fn default() -> Self {
        Self::Whole { sound_until: None }
    }
}

/// What the game has to work on.
pub(super) enum Work {
    /// Nothing more in this frame.
    None,
    Setup,
    Timeline,
}

impl Play {
    pub(super) fn new(mut options: MatchOptions) -> Result<Self, SessionError> {
        Ok(Self {
            timeline: Timeline::new(StateId::Main),
            desyncs: Desyncs::default(),
            files: Writer::new(&mut options)?,
            prediction: Prediction::new(options.prediction),
            held: HeldInputs::default(),
            neutral: options.neutral,
            setup: None,
            ring: Ring::new(options.ring_bytes),
            budget: TickBudget::new(options.stopwatch),
            recorded: Recorded::default(),
            listed_seats: Vec::new(),
            has_seen_start: false,
            is_disputed: false,
            is_fork: false,
            ticks_run: 0,
            loads: 0,
            snapshot_bytes: 0,
        })
    }

    pub(super) fn begin_frame(&mut self, now: Duration) {
        self.budget.begin_frame(now);
        self.desyncs.allow_rerun(self.budget.tick_cost());
        self.files.begin_frame(now);
    }

    /// Finishes the last request, and begins the next: the source's tasks first, then a tick.
    pub(super) fn advance(
        &mut self,
        source: &mut Source,
        notices: &mut Vec<Notice>,
    ) -> Result<Work, SessionError> {
        if let Some(done) = self.timeline.finish(source.snapshot_interval(), || self.ring.buffer())
        {
            self.pass_on(done, source);
        }
        while !self.timeline.is_busy() {
            match source.next_task() {
                Some(PeerTask::LoadSetup(blob)) => {
                    let setup = Setup::read(blob)?;
                    self.files.note_setup(setup.clone());
                    self.setup = Some(setup);
                    return Ok(Work::Setup);
                }
                Some(PeerTask::Start(start)) => self.start(start, notices)?,
                Some(PeerTask::LoadState(LoadedState { state, provenance, mut inputs })) => {
                    inputs.iter_mut().for_each(|it| release_absent(it, self.neutral.as_deref()));
                    if provenance != Provenance::Own {
                        self.held.note_load();
                    }
                    self.loads += u32::from(provenance == Provenance::Foreign);
                    let recorded = if provenance == Provenance::Own {
                        Recorded::AsRewind
                    } else {
                        self.give_up_state(&inputs)
                    };
                    let (hash, bytes) = split_state(state)?;
                    self.load(hash, bytes, recorded, notices)?;
                }
                Some(PeerTask::SaveState) => match self.current_snapshot() {
                    Some(snapshot) => donate(snapshot, source),
                    None => self.timeline.save()?,
                },
                Some(PeerTask::Rerun { checkpoint, agreed }) => {
                    self.desyncs.begin_rerun(&self.ring, agreed, checkpoint, source);
                    self.desyncs.allow_rerun(self.budget.tick_cost());
                }
                Some(PeerTask::Repair(mismatch)) => {
                    self.write_report(source, notices);
                    if let Some(sound) =
                        self.desyncs.begin_repair(mismatch, self.ring.take(), source)
                    {
                        self.load(sound.hash, sound.bytes, Recorded::AsRewind, notices)?;
                    }
                }
                Some(PeerTask::SendHashLog { is_repaired }) => {
                    self.desyncs.end_repair(is_repaired, source)
                }
                Some(PeerTask::Compare(id, hash_log)) => {
                    let comparison =
                        crate::desync::compare(&self.ring, &hash_log, self.files.machine());
                    if let Some(peer) = source.peer() {
                        peer.provide_comparison(id, comparison);
                    }
                }
                Some(PeerTask::ReportDesync(comparison)) => {
                    // It tells more exactly than the vote where a dispute began.
                    let dispute = self.desyncs.take_comparison(comparison.as_deref());
                    if let Some(dispute) = dispute.filter(|_| source.dispute().is_some()) {
                        self.files.record_dispute(&dispute);
                    }
                }
                None => return self.begin_tick(source, notices),
            }
        }
        Ok(Work::Timeline)
    }

    /// After the main timeline's ticks. Says whether the game has a predicted state to work on.
    pub(super) fn begin_predicting(&mut self, source: &mut Source) -> bool {
        self.prediction.is_wanted()
            && self.predict(source, |prediction, means| {
                prediction.plan(means);
                prediction.advance(means)
            })
    }

    /// The same after each of its requests.
    pub(super) fn advance_prediction(&mut self, source: &mut Source) -> bool {
        self.predict(source, Prediction::advance)
    }

    fn predict(
        &mut self,
        source: &mut Source,
        work: fn(&mut Prediction, &mut Means<'_>) -> bool,
    ) -> bool {
        let Source::Online(online) = source else { return false };
        let Self { timeline: main, budget, held, neutral, prediction, .. } = self;
        work(prediction, &mut Means { main, online, budget, held, neutral: neutral.as_deref() })
    }

    /// With no predicted tick to wait for, a change of held input leaves as soon as it may.
    pub(super) fn flush_held_unpredicted(&mut self, source: &mut Source) {
        if let (Source::Online(online), 0) = (source, self.prediction.depth()) {
            let tick = self.timeline.tick();
            online.flush_held(&mut self.held, tick, self.prediction.hoped_tick(tick));
        }
    }

    /// Says whether the game has a state to list. Writes the report once it is complete.
    pub(super) fn advance_report(&mut self, source: &Source, notices: &mut Vec<Notice>) -> bool {
        if self.desyncs.advance_report() {
            self.write_report(source, notices);
        }
        self.desyncs.report_request().is_some()
    }

    pub(super) fn end_frame(&mut self, is_over: bool, source: &Source, notices: &mut Vec<Notice>) {
        if let Some(dispute) = source.dispute().filter(|_| self.timeline.context().is_some())
            && !std::mem::replace(&mut self.is_disputed, true)
        {
            self.files.record_dispute(dispute);
            notices.push(Notice::Disputed { tick: dispute.tick });
        }
        if let Source::Online(online) = source
            && self.timeline.context().is_some()
            && online.is_fork() != self.is_fork
        {
            self.is_fork = online.is_fork();
            self.files.record_fork(self.is_fork);
            notices.push(if self.is_fork { Notice::Forked } else { Notice::Reunited });
        }
        self.files.end_frame(self.timeline.tick(), notices);
        if is_over {
            self.files.close_recording(self.timeline.outcome(), source, notices);
        }
    }

    /// Nothing more will come from other peers, so a report makes do with what is known.
    pub(super) fn give_up_on_desyncs(&mut self, source: &Source, notices: &mut Vec<Notice>) {
        self.desyncs.cancel_rerun();
        self.write_report(source, notices);
    }

    /// The request that is out will never be done. A tick that has failed is the recording's last, so
    /// that playing it fails again.
    pub(super) fn abandon_request(&mut self, source: &Source, notices: &mut Vec<Notice>) {
        self.prediction.abandon_request();
        self.prediction.discard();
        if let Some(input) = self.timeline.abandon() {
            self.files.record_tick(&input, None, source);
            self.files.abandon_recording(notices);
        }
    }

    pub(super) fn close_files(&mut self, source: &Source, notices: &mut Vec<Notice>) {
        self.write_report(source, notices);
        self.files.close_recording(self.timeline.outcome(), source, notices);
    }

    /// The game's setup, once it has come.
    pub(super) fn setup(&self) -> Option<&[u8]> {
        self.setup.as_ref().map(Setup::game)
    }

    /// Adds the figures that a source doesn't know.
    pub(super) fn add_stats(&self, stats: Stats) -> Stats {
        self.prediction.add_stats(Stats {
            tick_cost: self.budget.tick_cost(),
            snapshot_bytes: self.snapshot_bytes,
            ticks_run: self.ticks_run,
            loads: self.loads,
            repairs: self.desyncs.repairs(),
            ..stats
        })
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        self.files.check_invariants()?;
        // The ring may have given up its newest state for the buffer that is being filled.
        if self.timeline.is_busy() {
            return Ok(());
        }
        self.ring.check_invariants()?;
        let (tick, hash) = (self.timeline.tick(), self.timeline.hash());
        self.prediction.check_invariants(tick)?;
        if let Some(reached) = self.ring.reached() {
            invariant!(
                reached == tick,
                "the ring leads to state {reached}, and the timeline is at {tick}"
            );
        }
        if let Some(newest) = self.ring.newest() {
            invariant!(
                newest.hash == hash,
                "the hash isn't that of the newest snapshot, of state {}",
                newest.tick
            );
        }
        Ok(())
    }

    fn start(&mut self, start: MatchStart, notices: &mut Vec<Notice>) -> Result<(), SessionError> {
        // A peer that goes back to the first state makes it anew, and so does a replay.
        let replaces_state = self.timeline.context().is_some();
        self.prediction.discard();
        let foreign = self.give_up_state(&[]);
        self.recorded = if self.has_seen_start { Recorded::AsRewind } else { foreign };
        self.has_seen_start |= !replaces_state;
        match self.setup.as_ref().and_then(Setup::saved_state) {
            Some(state) => {
                let (hash, bytes) = split_state(state.to_vec())?;
                self.timeline.load(hash, bytes, LoadFrom::Save)?;
            }
            None => {
                self.ring.take();
                self.timeline.start(start);
            }
        }
        if replaces_state {
            notices.push(Notice::Loaded { tick: self.timeline.tick() });
        }
        Ok(())
    }

    /// Another state is to take the place of the present one. `inputs` are the last that lead to it.
    fn give_up_state(&mut self, inputs: &[TickInput]) -> Recorded {
        let sound_until = self.desyncs.note_load(&self.ring).map(|it| it.min(self.timeline.tick()));
        let has_state = self.timeline.context().is_some();
        let sound_until =
            if has_state { self.files.record_bridge(sound_until, inputs) } else { sound_until };
        Recorded::Whole { sound_until }
    }

    fn load(
        &mut self,
        hash: u64,
        bytes: Vec<u8>,
        recorded: Recorded,
        notices: &mut Vec<Notice>,
    ) -> Result<(), SessionError> {
        self.timeline.load(hash, bytes, LoadFrom::Match)?;
        self.prediction.discard();
        self.desyncs.cancel_rerun();
        self.recorded = recorded;

        notices.push(Notice::Loaded { tick: self.timeline.tick() });
        Ok(())
    }

    fn begin_tick(
        &mut self,
        source: &mut Source,
        notices: &mut Vec<Notice>,
    ) -> Result<Work, SessionError> {
        if self.budget.is_frame_full() || self.timeline.context().is_none() {
            return Ok(Work::None);
        }
        if source.pace().timing.is_tick_due()
            && let Source::Solo(solo) = source
        {
            let tick = self.timeline.tick();
            self.held
                .flush(tick, |seat, change, _| solo.send(seat, change.command.clone()).map(drop));
        }
        let Some(mut due) = source.take_due_tick() else { return Ok(Work::None) };
        if !matches!(source, Source::Replay(_)) {
            release_absent(&mut due.input, self.neutral.as_deref());
        }
        self.listed_seats.clone_from(&due.input.seats);
        let is_news = due.playback != Playback::Seeking && !due.input.is_repeat;
        let predicted = self.prediction.confirm(&due.input);
        self.budget.begin_tick(due.has_more, predicted.as_ref().map(|tick| tick.cost));
        let (tick, playback, is_drawn) =
            (due.input.tick, due.playback, self.budget.is_frame_full());
        match predicted {
            Some(predicted) => {
                let confirm =
                    Confirm { state: StateId::Predicted(predicted.slot), tick, playback, is_drawn };
                self.timeline.confirm(due.input, predicted.context, confirm);
            }
            None => self.timeline.step(due.input, playback, is_drawn)?,
        }
        if is_news {
            self.timeline.input().into_iter().for_each(|input| self.held.note_tick(input));
            for (seat, info) in self.timeline.input().iter().flat_map(|input| &input.seats) {
                notices.push(Notice::SeatChanged { seat: *seat, status: info.status });
            }
        }
        Ok(Work::Timeline)
    }

    /// Gives what the timeline has done to the recording, the ring and the source.
    fn pass_on(&mut self, done: Done, source: &mut Source) {
        match done {
            Done::Started(start, first) => {
                self.record_state(&first, Some(start), source);
                self.ring.push(first);
            }
            Done::Loaded(snapshot) => {
                self.record_state(&snapshot, None, source);
                self.ring.load(snapshot);
            }
            Done::Stepped(input, snapshot) => return self.end_tick(input, snapshot, source),
            Done::Saved(snapshot) => return donate(&snapshot, source),
        }
        self.note_progress(source);
    }

    fn record_state(&mut self, state: &Snapshot, start: Option<MatchStart>, source: &Source) {
        self.snapshot_bytes = state.bytes.len() as u64;
        match (std::mem::take(&mut self.recorded), start) {
            (Recorded::AsRewind, _) => {
                self.desyncs.note_state(state);
                self.files.record_rewind(state.tick);
            }
            (_, Some(start)) if self.has_seen_start => {
                self.files.record_start(start, state, source)
            }
            (Recorded::Whole { sound_until }, _) => {
                self.files.record_keyframe(state, Arrival::Loaded { sound_until }, source)
            }
        }
    }

    fn end_tick(&mut self, input: TickInput, snapshot: Option<Snapshot>, source: &mut Source) {
        let input = TickInput { seats: std::mem::take(&mut self.listed_seats), ..input };
        self.files.record_tick(&input, snapshot.as_ref(), source);
        if let Some(snapshot) = snapshot {
            self.snapshot_bytes = snapshot.bytes.len() as u64;
            self.desyncs.note_state(&snapshot);
            self.ring.push(snapshot);
        }
        self.ring.push_input(input);
        if let Some(settled) = source.settled_tick() {
            self.ring.settle(settled);
        }
        self.note_progress(source);
        // Keeping the state, as for the journal, is part of what this tick costs.
        if source.peer().is_some_and(|peer| peer.is_state_due())
            && let Some(snapshot) = self.current_snapshot()
        {
            donate(snapshot, source);
        }
        self.budget.end_tick();
        self.ticks_run += 1;
    }

    fn note_progress(&self, source: &mut Source) {
        if let (Some(outcome), Some(peer)) = (self.timeline.outcome(), source.peer()) {
            peer.note_outcome(outcome, self.neutral.as_deref());
        }
        source.note_progress(Progress {
            tick: self.timeline.tick(),
            hash: self.timeline.hash(),
            finished: self.timeline.outcome().is_some(),
            tick_cost: self.budget.tick_cost(),
        });
    }

    fn current_snapshot(&self) -> Option<&Snapshot> {
        self.ring.newest().filter(|newest| newest.tick == self.timeline.tick())
    }

    /// Writes the report that is in the making, if there is one, with what is known by now.
    fn write_report(&mut self, source: &Source, notices: &mut Vec<Notice>) {
        if let Some(report) = self.desyncs.take_report() {
            notices.push(self.files.write_report(&report, source));
        }
    }
}

/// Gives the current state to the peer, for its history or a state transfer.
fn donate(snapshot: &Snapshot, source: &mut Source) {
    if let Some(peer) = source.peer() {
        peer.provide_state(&[&snapshot.hash.to_le_bytes(), &snapshot.bytes]);
    }
}
