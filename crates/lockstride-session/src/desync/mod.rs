//! This peer's part in a desync.
//!
//! If the vote is tied, each side reruns its ticks to see whether its hash repeats. The side that
//! loses goes back to its last right state, runs the ticks since, and writes a report of what has
//! come out otherwise. If it gets the wrong hash again, it resyncs, and a reference peer compares a
//! log of its hashes with its own states for the report.

mod comparison;
mod report;
mod rerun;

use std::time::Duration;

use lockstride_proto::{Dispute, Mismatch};

use crate::machine::{StateMachine, machine};
use crate::request::Request;
use crate::ring::Ring;
use crate::snapshot::Snapshot;
use crate::source::Source;
pub(crate) use comparison::compare;
pub(crate) use report::PendingReport;
use rerun::{Rerun, RerunProgress};

#[derive(Default)]
pub(crate) struct Desyncs {
    standing: Standing,
    rerun: Option<Rerun>,
    /// It outlasts the resync, as the comparison comes after the state.
    report: Option<PendingReport>,
    repairs: u32,
}

/// What the votes have said of the main timeline since its last load.
#[derive(Clone, Copy, Debug, Default)]
enum Standing {
    #[default]
    Trusted,
    /// It is being repaired. The states up to this one were right, or none of them.
    Outvoted { sound_until: Option<u64> },
}

machine!("Standing", Standing: Trusted, Outvoted);

/// A tied vote.
impl Desyncs {
    pub(crate) fn begin_rerun(
        &mut self,
        ring: &Ring,
        agreed: Option<u64>,
        checkpoint: u64,
        source: &mut Source,
    ) {
        self.rerun = Rerun::new(ring, agreed, checkpoint);
        tracing::debug!(
            checkpoint,
            is_possible = self.rerun.is_some(),
            "rerunning for a tied vote"
        );
        if let (None, Some(peer)) = (&self.rerun, source.peer()) {
            peer.answer_rerun(checkpoint, None);
        }
    }

    /// Gives a rerun its share of a frame.
    pub(crate) fn allow_rerun(&mut self, tick_cost: Duration) {
        if let Some(rerun) = &mut self.rerun {
            rerun.allow_ticks(tick_cost);
        }
    }

    /// Finishes the rerun's last request, and says whether it has another in this frame.
    pub(crate) fn advance_rerun(&mut self, source: &mut Source) -> bool {
        let Some(rerun) = &mut self.rerun else { return false };
        match rerun.advance(source.snapshot_interval()) {
            RerunProgress::Working => return true,
            RerunProgress::Resting => {}
            RerunProgress::Ended(hash) => self.end_rerun(hash, source),
        }
        false
    }

    pub(crate) fn rerun_request(&mut self) -> Option<Request<'_>> {
        self.rerun.as_mut()?.request()
    }

    /// Tells the relay which hash it has got, if any.
    pub(crate) fn end_rerun(&mut self, hash: Option<u64>, source: &mut Source) {
        if let (Some(rerun), Some(peer)) = (self.rerun.take(), source.peer()) {
            tracing::debug!(checkpoint = rerun.checkpoint, hash, "the rerun has ended");
            peer.answer_rerun(rerun.checkpoint, hash);
        }
    }

    pub(crate) fn cancel_rerun(&mut self) {
        self.rerun = None;
    }

    pub(crate) fn is_rerunning(&self) -> bool {
        self.rerun.is_some()
    }
}

/// A lost vote.
impl Desyncs {
    /// Keeps the ring as it stood. Gives the state to go back to, unless the peer has another plan.
    pub(crate) fn begin_repair(
        &mut self,
        mismatch: Mismatch,
        ring: Ring,
        source: &mut Source,
    ) -> Option<Snapshot> {
        self.repairs += 1;
        self.cancel_rerun();
        // A second mismatch before any load knows less than the first did.
        if let Standing::Trusted = self.standing {
            self.standing
                .enter(Standing::Outvoted { sound_until: mismatch.agreed.max(ring.sound()) });
        }
        let report = self.report.insert(PendingReport::new(mismatch, ring));
        let sound = report.sound_state();
        let goes_back = source.peer()?.repair_from(sound.map(|state| state.tick));
        sound.filter(|_| goes_back).cloned()
    }

    /// The main timeline has a new state.
    pub(crate) fn note_state(&mut self, state: &Snapshot) {
        if let Some(report) = &mut self.report {
            report.note_repeated(state);
        }
    }

    /// The ticks have run again, as far as the lost vote. Sends the wrong hashes to a reference peer.
    pub(crate) fn end_repair(&mut self, is_repaired: bool, source: &mut Source) {
        if is_repaired {
            self.standing.enter(Standing::Trusted);
        }
        if let (Some(report), Some(peer)) = (&mut self.report, source.peer()) {
            peer.send_hash_log(report.end_repair(is_repaired));
        }
    }

    /// The main timeline loads another peer's state. Gives the newest of the ring's states that was right.
    pub(crate) fn note_load(&mut self, ring: &Ring) -> Option<u64> {
        self.cancel_rerun();
        let sound_until = match self.standing {
            Standing::Outvoted { sound_until } => sound_until,
            // What was never agreed may be wrong all the same, or of a history that wasn't kept.
            Standing::Trusted => ring.sound().or(Some(0)),
        };
        self.standing.enter(Standing::Trusted);
        sound_until
    }

    /// Takes the reference peer's answer, or goes without.
    pub(crate) fn take_comparison(&mut self, comparison: Option<&[u8]>) -> Option<Dispute> {
        self.report.as_mut()?.take_comparison(comparison)
    }

    /// Finishes the report's last request, and says whether it is complete.
    pub(crate) fn advance_report(&mut self) -> bool {
        self.report.as_mut().is_some_and(PendingReport::advance)
    }

    pub(crate) fn report_request(&mut self) -> Option<Request<'_>> {
        self.report.as_mut()?.request()
    }

    pub(crate) fn take_report(&mut self) -> Option<PendingReport> {
        self.report.take()
    }

    pub(crate) fn is_reporting(&self) -> bool {
        self.report.is_some()
    }

    pub(crate) fn is_idle(&self) -> bool {
        !self.is_rerunning() && !self.is_reporting()
    }

    /// How many votes it has lost.
    pub(crate) fn repairs(&self) -> u32 {
        self.repairs
    }
}
