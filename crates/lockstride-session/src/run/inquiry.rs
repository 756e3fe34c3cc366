//! A match's part in explaining a desync, and the chores that this gives its game.

use std::time::Duration;

use lockstride_proto::{Mismatch, PeerTask};
use lockstride_replay::{FileKind, Replay};

use super::ticking::Soundness;
use super::{Match, Request};
use crate::desync::{self, Case, Rerun};
use crate::{Notice, SessionError};

/// A rerun takes about this much of each frame, or one tick.
const RERUN_TIME: Duration = Duration::from_millis(6);
const MAX_RERUN_TICKS: u128 = 20;

impl Match {
    /// The next thing for the game to do in this frame with a spare state, after all requests. The
    /// spare state can be dropped whenever [`Match::has_chores`] is false.
    pub fn next_chore(&mut self) -> Option<Request<'_>> {
        if let Some(repeats) = self.rerun.as_mut().and_then(Rerun::advance) {
            self.answer_rerun(repeats);
        }
        if self.rerun.as_ref().is_some_and(|rerun| !rerun.is_resting()) {
            return self.rerun.as_mut()?.request();
        }
        if self.case.as_ref().is_some_and(Case::is_ready) {
            self.close_case();
        }
        self.case.as_mut()?.next_request()
    }

    /// What [`Match::next_chore`] gave last, for an adapter that can't hold on to it.
    pub fn chore(&mut self) -> Option<Request<'_>> {
        match &mut self.rerun {
            Some(rerun) if !rerun.is_resting() => rerun.request(),
            _ => self.case.as_mut()?.request(),
        }
    }

    /// The game could not load, step or save its spare state. The match goes on.
    pub fn fail_chore(&mut self) {
        self.answer_rerun(false);
    }

    /// Whether the spare state is still needed.
    pub fn has_chores(&self) -> bool {
        self.rerun.is_some()
    }

    pub(super) fn allow_chores(&mut self) {
        if let Some(rerun) = &mut self.rerun {
            let ticks = RERUN_TIME.as_nanos() / self.tick_cost.as_nanos().max(1);
            rerun.ticks_allowed = ticks.clamp(1, MAX_RERUN_TICKS) as u32;
        }
    }

    /// Does a duty that concerns a desync.
    pub(super) fn inquire(&mut self, duty: PeerTask) {
        match duty {
            PeerTask::Rerun { checkpoint, agreed } => {
                self.rerun = Rerun::new(&self.ring, (agreed, checkpoint), self.snapshot_interval());
                self.allow_chores();
            }
            PeerTask::SendHashLog(ruling) => self.open_case(ruling),
            PeerTask::Compare(summons, trail) => {
                if let Some(peer) = self.source.peer() {
                    peer.provide_comparison(
                        summons,
                        desync::testify(&self.ring, &trail, &self.machine),
                    );
                }
            }
            PeerTask::ReportDesync(evidence) => {
                self.case.iter_mut().for_each(|case| case.conclude(evidence.as_deref()));
            }
            PeerTask::LoadSetup(_)
            | PeerTask::Start(_)
            | PeerTask::LoadState(_)
            | PeerTask::SaveState => {}
        }
    }

    /// Writes the report with what is known by now.
    pub(super) fn close_case(&mut self) {
        let Some(case) = self.case.take() else { return };
        match self.write_report(&case) {
            Ok(report) => {
                let folder = self.options.report_folder.as_deref();
                let stored = folder.map(|folder| desync::store(folder, &report));
                let file = stored.transpose().map_err(|error| error.to_string());
                self.notices.push(Notice::DesyncReport { report, file });
            }
            Err(error) => self.notices.push(Notice::denied(format!("no desync report: {error}"))),
        }
    }

    fn open_case(&mut self, ruling: Mismatch) {
        self.close_case();
        self.stats.repairs += 1;
        // A second ruling before any load knows less than the first did.
        if self.soundness == Soundness::Unchallenged {
            self.soundness = Soundness::Until(ruling.agreed.max(self.ring.sound()));
        }
        let (ring, seats) = (self.ring.take(), self.source.local_seats());
        (self.rerun, self.is_snapshot_current) = (None, false);
        if let Some(peer) = self.source.peer() {
            peer.send_hash_log(desync::trail(&ring, &ruling));
        }
        self.case = Some(Case::new(ruling, ring, seats));
    }

    fn write_report(&self, case: &Case) -> Result<Replay, SessionError> {
        let mut draft = self.draft(FileKind::Report).ok_or_else(SessionError::not_started)?;
        case.write(&mut draft, &self.machine, self.seat_infos(), self.start.as_ref());
        draft.end(None);
        Ok(Replay::from_bytes(draft.into_bytes()?)?)
    }

    fn answer_rerun(&mut self, repeats: bool) {
        if let Some((rerun, peer)) = self.rerun.take().zip(self.source.peer()) {
            peer.answer_rerun(rerun.checkpoint, repeats);
        }
    }
}
