//! This peer's part in a desync.
//!
//! If the vote is tied, each side reruns its ticks to see whether its hash repeats. The side that
//! loses sends a log of its hashes and resyncs. A reference peer compares that log with its own
//! states, and from the comparison the loser writes a report.

mod comparison;
mod report;
mod rerun;

use std::time::Duration;

use lockstride_proto::Mismatch;

use crate::machine::{StateMachine, machine};
use crate::request::Request;
use crate::ring::Ring;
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
    /// A load will follow. The states up to this one were right, or none of them.
    Outvoted { sound_until: Option<u64> },
}

machine!("Standing", Standing: Trusted, Outvoted);

/// A tied vote.
impl Desyncs {
    pub(crate) fn begin_rerun(&mut self, ring: &Ring, agreed: Option<u64>, checkpoint: u64) {
        self.rerun = Rerun::new(ring, agreed, checkpoint);
        tracing::debug!(
            checkpoint,
            is_possible = self.rerun.is_some(),
            "rerunning for a tied vote"
        );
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
            RerunProgress::Ended { repeats } => self.end_rerun(repeats, source),
        }
        false
    }

    pub(crate) fn rerun_request(&mut self) -> Option<Request<'_>> {
        self.rerun.as_mut()?.request()
    }

    /// Tells the relay whether the hash has repeated.
    pub(crate) fn end_rerun(&mut self, repeats: bool, source: &mut Source) {
        if let (Some(rerun), Some(peer)) = (self.rerun.take(), source.peer()) {
            tracing::debug!(checkpoint = rerun.checkpoint, repeats, "the rerun has ended");
            peer.answer_rerun(rerun.checkpoint, repeats);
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
    /// Keeps the ring as it stood, and sends its hashes for a reference peer to compare.
    pub(crate) fn begin_report(&mut self, mismatch: Mismatch, ring: Ring, source: &mut Source) {
        self.repairs += 1;
        self.cancel_rerun();
        // A second mismatch before any load knows less than the first did.
        if let Standing::Trusted = self.standing {
            self.standing
                .enter(Standing::Outvoted { sound_until: mismatch.agreed.max(ring.sound()) });
        }
        if let Some(peer) = source.peer() {
            peer.send_hash_log(comparison::hash_log(&ring, &mismatch));
        }
        self.report = Some(PendingReport::new(mismatch, ring, source.local_seats()));
    }

    /// The main timeline has loaded a state. Gives the newest of the ring's states that was right.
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
    pub(crate) fn take_comparison(&mut self, comparison: Option<&[u8]>) {
        if let Some(report) = &mut self.report {
            report.take_comparison(comparison);
        }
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
