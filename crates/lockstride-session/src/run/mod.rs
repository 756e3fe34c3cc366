//! Running a match frame by frame.

mod controls;
mod deferred;
mod own_seat;
mod play;
mod predicting;

use std::time::Duration;

use lockstride_loop::{AlphaClock, FrameStats};
use lockstride_proto::{Claim, Peer, PeerConfig, RoomOptions, SeatSet, Violation, invariant};
use lockstride_state::Layout;

use crate::context::Context;
use crate::error::SessionError;
use crate::files::Replay;
use crate::journal::Journal;
use crate::machine::{StateMachine, machine};
use crate::notice::Notice;
use crate::options::MatchOptions;
use crate::origin::Origin;
use crate::request::Request;
use crate::source::{Online, Parting, Replaying, Solo, Source};
use crate::stats::{SeatView, Stats};
use crate::status::Status;
use crate::switchboard::Ways;
use deferred::Deferred;
use own_seat::OwnSeat;
use play::{Play, Work};

/// A match over opaque bytes.
///
/// Each frame is [`Match::begin_frame`], then [`Match::next_request`] until there is none, and then
/// [`Match::end_frame`].
pub struct Match {
    source: Source,
    play: Play,
    phase: Phase,
    /// It is final: no tick runs once there is one.
    error: Option<SessionError>,
    own_seat: OwnSeat,
    notices: Vec<Notice>,
    deferred: Vec<Deferred>,
    /// Of the last frame.
    now: Duration,
}

/// How far a frame has come, and so whose request is out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    BetweenFrames,
    /// No request has been taken yet.
    Opening,
    /// The game is reading a setup.
    Preparing,
    /// It is working on the main timeline.
    Playing,
    /// It is working on a predicted state.
    Predicting,
    /// It is working on a desync's rerun.
    Rerunning,
    /// It is listing a state for a desync's report.
    Reporting,
    /// There are no more requests.
    Closing,
}

machine!("Frame", Phase: BetweenFrames, Opening, Preparing, Playing, Predicting, Rerunning, Reporting, Closing);

/// Making one.
impl Match {
    /// A match on this machine alone.
    pub fn solo(
        room: RoomOptions,
        claims: &[Claim],
        seed: u64,
        origin: &Origin,
        options: MatchOptions,
    ) -> Result<Self, SessionError> {
        let solo = Solo::new(room, claims, seed, origin)?;
        Self::new(Source::Solo(Box::new(solo)), OwnSeat::of(claims, None), options)
    }

    /// A match over a relay.
    pub fn online(
        config: PeerConfig,
        ways: Ways,
        mut options: MatchOptions,
    ) -> Result<Self, SessionError> {
        let own_seat = OwnSeat::of(&config.claims, config.token);
        let journal = Journal::new(std::mem::take(&mut options.journal), &config)?;
        let mut peer = Peer::new(config)?;
        // Until the first write is done, a crash loses every turn that comes.
        peer.note_journaled(journal.is_some().then_some(0));
        let online = Online::new(peer, ways, journal);
        Self::new(Source::Online(Box::new(online)), own_seat, options)
    }

    /// A match from a file, whose game the caller has checked.
    pub fn replay(replay: Replay, mut options: MatchOptions) -> Result<Self, SessionError> {
        if options.record.is_some() {
            return Err(SessionError::Invalid("a replay can't be recorded: copy its file".into()));
        }
        // Its states are of the file's revision, and so is any save that is made of them.
        options.identity.rules_revision = replay.header().identity.rules_revision;
        Self::new(Source::Replay(Box::new(Replaying::new(replay)?)), OwnSeat::default(), options)
    }

    fn new(source: Source, own_seat: OwnSeat, options: MatchOptions) -> Result<Self, SessionError> {
        let prediction = options.prediction;
        prediction.check()?;
        let play = Play::new(options)?;
        let mut played = Self {
            source,
            play,
            phase: Phase::BetweenFrames,
            error: None,
            own_seat,
            notices: Vec::new(),
            deferred: Vec::new(),
            now: Duration::ZERO,
        };
        played.set_prediction(prediction).expect("it has been checked");
        Ok(played)
    }
}

/// A frame.
impl Match {
    /// Starts a frame at `now`, the time since any fixed origin.
    pub fn begin_frame(&mut self, now: Duration) {
        self.notices.clear();
        self.now = self.now.max(now);
        self.play.begin_frame(now);
        match &mut self.source {
            source if self.error.is_none() => source.begin_frame(now),
            // Whatever has become of a host, its guests play on.
            Source::Online(online) => online.serve(now),
            Source::Solo(_) | Source::Replay(_) => {}
        }
        self.enter(Phase::Opening);
    }

    /// Says that the last request is done, and gives the next thing for the game to do in this frame.
    pub fn next_request(&mut self) -> Option<Request<'_>> {
        let next = self.next_phase();
        self.enter(next);
        self.request()
    }

    /// What [`Match::next_request`] gave last, for an adapter that can't hold on to it.
    pub fn request(&mut self) -> Option<Request<'_>> {
        match self.phase {
            Phase::BetweenFrames | Phase::Opening | Phase::Closing => None,
            Phase::Preparing => self.play.setup().map(Request::Prepare),
            Phase::Playing => self.play.timeline.request(),
            Phase::Predicting => self.play.prediction.request(),
            Phase::Rerunning => self.play.desyncs.rerun_request(),
            Phase::Reporting => self.play.desyncs.report_request(),
        }
    }

    /// The game could not carry out the request. The match goes on if that only served to predict, or
    /// to explain a desync.
    pub fn fail_request(&mut self, error: SessionError) {
        match self.phase {
            Phase::Rerunning => self.play.desyncs.end_rerun(None, &mut self.source),
            Phase::Predicting => self.play.prediction.abandon_request(),
            Phase::Reporting => {}
            _ => self.fail(error),
        }
    }

    /// Ends the frame, and sends what it has left to send.
    pub fn end_frame(&mut self) {
        if self.error.is_none() {
            self.send_deferred();
            self.play.flush_held_unpredicted(&mut self.source);
            self.source.end_frame(&mut self.notices);
            if let Some(error) = self.source.error() {
                self.fail(error);
            }
        }
        if let (Source::Online(online), true) = (&mut self.source, self.play.desyncs.is_rerunning())
        {
            online.note_rerunning();
        }
        if self.error.is_some() || self.source.is_cut_off() {
            self.play.give_up_on_desyncs(&self.source, &mut self.notices);
        }
        let is_over = matches!(self.status(), Status::Finished { .. } | Status::Ended);
        self.play.end_frame(is_over, &self.source, &mut self.notices);
        if self.context().is_some() {
            self.own_seat.settle(&self.source);
        }
        let token = self.seat_token();
        if let (Source::Online(online), None) = (&mut self.source, &self.error) {
            online.keep_journal(is_over, token, &mut self.notices);
        }
        self.enter(Phase::BetweenFrames);
    }

    /// The match can't go on here. The seat is kept for a new process.
    pub fn fail(&mut self, error: SessionError) {
        self.play.abandon_request(&self.source, &mut self.notices);
        self.part(Parting::Failed(&error));
        if self.error.is_none() {
            tracing::debug!(%error, "the match has ended here");
            self.error = Some(error);
        }
    }

    /// Leaves for good, and closes what it writes.
    pub fn leave(&mut self) {
        self.part(Parting::Left);
        self.fail(SessionError::Left);
        self.play.close_files(&self.source, &mut self.notices);
    }

    /// Ends without a word to the relay or a last write to the journal, as a killed process would.
    pub fn crash(&mut self) {
        self.part(Parting::Crashed);
        self.fail(SessionError::Left);
    }

    fn part(&mut self, parting: Parting<'_>) {
        let token = self.seat_token();
        self.source.part(parting, token);
    }

    /// Play comes first, then prediction, then a rerun's share of the frame, then a report.
    fn next_phase(&mut self) -> Phase {
        let Self { source, play, notices, .. } = self;
        match self.phase {
            Phase::BetweenFrames | Phase::Closing => return self.phase,
            Phase::Opening | Phase::Preparing | Phase::Playing if self.error.is_none() => {
                match play.advance(source, notices) {
                    Ok(Work::Setup) => return Phase::Preparing,
                    Ok(Work::Timeline) => return Phase::Playing,
                    Ok(Work::None) if play.begin_predicting(source) => return Phase::Predicting,
                    Ok(Work::None) => {}
                    Err(error) => self.fail(error),
                }
            }
            Phase::Predicting if self.error.is_none() && play.advance_prediction(source) => {
                return Phase::Predicting;
            }
            _ => {}
        }
        let Self { source, play, notices, .. } = self;
        if self.phase != Phase::Reporting && play.desyncs.advance_rerun(source) {
            Phase::Rerunning
        } else if play.advance_report(source, notices) {
            Phase::Reporting
        } else {
            Phase::Closing
        }
    }

    fn enter(&mut self, next: Phase) {
        self.phase.enter(next);
        debug_assert_eq!(self.check_own_invariants(), Ok(()));
    }

    /// Checks what must hold between any two calls, of this match, its peer and a relay within it.
    pub fn check_invariants(&mut self) -> Result<(), Violation> {
        self.check_own_invariants()?;
        match &mut self.source {
            Source::Online(online) => online.check_protocol_invariants(),
            Source::Solo(_) | Source::Replay(_) => Ok(()),
        }
    }

    /// These are cheap, so a build with debug assertions checks them after every request.
    fn check_own_invariants(&self) -> Result<(), Violation> {
        let Self { phase, play, .. } = self;
        let is_busy = play.timeline.is_busy();
        invariant!(
            !is_busy || *phase == Phase::Playing,
            "the main timeline has a request out while the frame is {phase:?}"
        );
        invariant!(
            !play.prediction.is_busy() || *phase == Phase::Predicting,
            "the predicted timeline has a request out while the frame is {phase:?}"
        );
        invariant!(
            !play.timeline.is_torn() || self.error.is_some(),
            "the match goes on from half a tick"
        );
        invariant!(
            play.desyncs.is_idle() || matches!(self.source, Source::Online(_)),
            "a match without peers is explaining a desync"
        );
        self.source.check_invariants()?;
        if self.error.is_none() {
            play.check_invariants()?;
        }
        Ok(())
    }
}

/// How it stands.
impl Match {
    /// Whether the last frame has ended.
    pub fn is_between_frames(&self) -> bool {
        self.phase == Phase::BetweenFrames
    }

    /// Whether the game still needs its spare state.
    pub fn needs_spare(&self) -> bool {
        self.play.desyncs.is_rerunning()
    }

    /// The revision of the rules that the game must run under: a replay's own, or else the newest.
    pub fn rules_revision(&self) -> u32 {
        self.play.files.rules_revision()
    }

    /// Whether its ticks come from a file.
    pub fn is_replay(&self) -> bool {
        matches!(self.source, Source::Replay(_))
    }

    /// The engine's part of the state, once there is one.
    pub fn context(&self) -> Option<&Context> {
        self.play.timeline.context()
    }

    /// How many ticks the state has run.
    pub fn tick(&self) -> u64 {
        self.play.timeline.tick()
    }

    /// The chained hash of the states so far.
    pub fn hash(&self) -> u64 {
        self.play.timeline.hash()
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
        if self.error.is_some() {
            return Status::Ended;
        }
        match self.source.status() {
            // The other side's state may still be on its way.
            Status::Finished { .. } if self.play.desyncs.is_reporting() => Status::Finishing,
            status => status,
        }
    }

    /// Whether nobody can tell that its state is the one that the rules give.
    pub fn is_disputed(&self) -> bool {
        self.source.is_disputed()
    }

    /// Every seat; none before the room is known.
    pub fn seats(&self) -> Vec<SeatView<Vec<u8>>> {
        self.source.seats()
    }

    /// The seats that this machine holds.
    pub fn local_seats(&self) -> SeatSet {
        self.source.local_seats()
    }

    /// Its figures.
    pub fn stats(&self) -> Stats {
        self.play.add_stats(self.source.stats())
    }

    /// How its frames have been timed.
    pub fn frame_stats(&self) -> &FrameStats {
        self.source.pace().timing.stats()
    }

    /// After a frame: what says how far to draw between its two states.
    pub fn alpha_clock(&mut self) -> AlphaClock {
        let confirmed = self.source.pace_mut().timing.alpha_clock();
        self.play.prediction.alpha_clock().unwrap_or(confirmed)
    }

    /// The engine's part of a snapshot of the current state. The game's follows it.
    pub fn begin_snapshot(&self) -> Vec<u8> {
        let mut snapshot = Vec::new();
        if let Some(context) = self.context() {
            context.write(&mut snapshot);
        }
        snapshot
    }

    /// Refuses a state that a tick has left half done.
    pub fn check_whole(&self) -> Result<(), SessionError> {
        if self.play.timeline.is_torn() {
            let reason =
                format!("tick {} failed halfway, so there is no state to save", self.tick());
            return Err(SessionError::State(reason));
        }
        Ok(())
    }

    /// A save of the current state, from its snapshot.
    pub fn save(&self, snapshot: &[u8]) -> Result<Replay, SessionError> {
        self.check_whole()?;
        self.play.files.save(&self.play.timeline, snapshot, &self.source)
    }

    /// The same with the layout that this state shows, in place of the game's own.
    pub fn save_with(&mut self, snapshot: &[u8], layout: Layout) -> Result<Replay, SessionError> {
        let own = self.play.files.replace_layout(Some(layout));
        let save = self.save(snapshot);
        self.play.files.replace_layout(own);
        save
    }
}

impl Drop for Match {
    fn drop(&mut self) {
        self.play.abandon_request(&self.source, &mut self.notices);
        // With an outcome there is nothing to come back for.
        let has_outcome = self.error.is_none() && self.play.timeline.outcome().is_some();
        self.part(if has_outcome { Parting::Left } else { Parting::Dropped });
        if std::thread::panicking() {
            self.play.files.abandon_recording(&mut self.notices);
        }
        self.play.close_files(&self.source, &mut self.notices);
    }
}
